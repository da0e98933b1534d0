# New data for a fit to a formula, worked out by the fit's coding.

# A data frame of a list of columns, or of a matrix. If the formula's features all come from one
# matrix, as in y ~ x, a matrix stands for that one.
as_new_frame <- function(x, coding, name) {
  if (is.data.frame(x)) return(x)
  if (is.matrix(x)) {
    source <- intersect(unlist(lapply(coding$variables, all.vars)), coding$columns)
    if (length(source) != 1 || !source %in% coding$matrices) return(as.data.frame(x))
    x <- stats::setNames(list(x), source)
  }
  if (!is.list(x) || is.null(names(x))) {
    fail(name, " must be a data frame, to work out the formula in")
  }
  rows <- max(0L, unlist(lapply(x[names(x) %in% coding$columns], NROW)))
  structure(x, class = "data.frame", row.names = .set_row_names(rows))
}

# The values of a list of a coding's code. `remedy` is for code that the fit could not keep.
new_values <- function(code, x, coding, name, remedy) {
  lost <- match(TRUE, vapply(code, is.character, NA))
  if (!is.na(lost)) {
    fail("cannot work out ", quoted(names(code)[lost]), " for ", name, ": ", code[[lost]], "; ",
         remedy)
  }
  x <- as_new_frame(x, coding, name)
  columns <- intersect(unlist(lapply(code, all.vars)), coding$columns)
  given <- unmangled(names(x), coding$columns)
  absent <- setdiff(columns, given)
  if (length(absent) > 0) fail(name, " lacks the columns ", quoted(absent))
  values <- stats::setNames(as.list(x)[order_by_name(given, columns, name, "columns")], columns)
  # A factor in place of text would index a table by its codes.
  was_text <- columns %in% coding$texts & vapply(values, is.factor, NA)
  values[was_text] <- lapply(values[was_text], as.character)
  values_of(code, list2env(values, parent = baseenv()), nrow(x))
}

# The blocks of a data frame that hold the `needed` features.
formula_blocks <- function(x, coding, name, needed) {
  terms <- coding$terms[unique(coding$term[needed])]
  used <- unique(unlist(terms))
  values <- new_values(coding$variables[used], x, coding, name,
                       "make it a column of the data, and fit again")
  blocks <- vector("list", length(coding$variables))
  blocks[used] <- Map(block_of, values, as_feature_names(names(values)), coding$levels[used], name)
  lapply(terms, function(term) Reduce(crossed, blocks[term]))
}

# The sum of some code's values, or NULL if there is none. `argument` can give it instead.
new_sum <- function(code, x, coding, name, argument) {
  if (length(code) > 0) Reduce(`+`, new_values(code, x, coding, name, paste("give", argument)))
}

argument_code <- function(coding, argument) coding$arguments[names(coding$arguments) == argument]

# Weights for these examples as the training data had them, or NULL if it had none.
new_weights <- function(x, coding, name, argument) {
  new_sum(argument_code(coding, "weights"), x, coding, name, argument)
}
