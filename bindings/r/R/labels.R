# Labels, and the classes that they stand for.

# Blank text is a missing label, unless it is one of a model's `classnames`.
as_label_vector <- function(y, name, rows, classnames = NULL) {
  if (is.data.frame(y) && ncol(y) == 1) y <- y[[1]]
  y <- plain_codes(y, name)
  if (length(dim(y)) == 2 && ncol(y) == 1) y <- as.data.frame(y)[[1]]
  if (length(dim(y)) > 1 || !any(is.factor(y), is.character(y), is.logical(y), is.numeric(y))) {
    fail(name, " must be one label for each row: a factor, or character, logical or numeric")
  }
  check_length(y, name, rows, "row")
  y <- if (is.factor(y)) y else as.vector(y)
  check_no_missing_label(y, name, classnames)
  y
}

check_no_missing_label <- function(y, name, classnames) {
  is_missing <- is.na(as.vector(y)) | is.infinite(y)
  if (is.character(y)) {
    distinct <- setdiff(y, classnames)
    is_missing <- is_missing | y %in% distinct[grepl("^[ \t]*$", distinct, useBytes = TRUE)]
  }
  at <- match(TRUE, is_missing)
  if (is.na(at)) return()
  fail(name, " is ", if (is.character(y)) quoted(y[at]) else y[at], " at row ", at,
       "; every row needs a label")
}

# Numbers are written so that they read back exactly, and whole ones without an exponent.
label_text <- function(labels) {
  if (!is.numeric(labels)) return(as_utf8(as.character(labels), "the labels"))
  text <- sprintf("%.15g", labels + 0)
  ifelse(as.numeric(text) == labels, text, sprintf("%.17g", labels))
}

# The library reads text as it reads the labels of a file, and refuses those that are no class.
text_codes <- function(text) {
  distinct <- unique(text)
  .Call(C_classify_labels, list(labels = label_text(distinct)[match(text, distinct)]))$value + 1L
}

# The classes in order, whatever the locale, and the place of each label among them.
classes_of <- function(y) {
  if (is.factor(y)) return(list(classes = levels(y), codes = as.integer(y)))
  codes <- if (is.character(y)) text_codes(y) else match(y, sort(unique(y)))
  list(classes = y[match(seq_len(max(0L, codes)), codes)], codes = codes)
}

drop_unused_levels <- function(y) {
  unused <- if (is.factor(y)) levels(y)[tabulate(y, nlevels(y)) == 0]
  if (length(unused) == 0) return(y)
  message("Dropping the levels of y that no row has: ", quoted(unused))
  droplevels(y)
}

value_of <- function(labels) suppressWarnings(as.numeric(labels))

# Whether two spellings of a number are one class, as 1 and 1.0 are, and 2.1 and 2.10 are not.
is_one_class <- function(one, other) {
  tryCatch(all(text_codes(c(one, other)) == 1), error = function(refusal) FALSE)
}

# The place of each distinct label among the model's classes, or NA for a class that it lacks. A
# label that only respells a class is an error.
known_classes <- function(labels, fit, name) {
  text <- label_text(labels)
  known <- match(text, fit$classnames)
  if (!anyNA(known)) return(known)
  by_value <- match(value_of(labels), value_of(fit$classes), incomparables = NA)
  for (at in which(is.na(known) & !is.na(by_value))) {
    is_same <- !is.character(labels) || is_one_class(text[at], fit$classnames[by_value[at]])
    if (is_same) known[at] <- by_value[at]
  }
  meant <- ifelse(is.na(by_value), match(folded(text), folded(fit$classnames)), by_value)
  # Single letters in two cases often are two classes.
  is_letter <- nchar(text) == 1 & is.na(by_value)
  at <- match(TRUE, is.na(known) & !is.na(meant) & !is_letter)
  if (!is.na(at)) {
    fail(name, " has the label ", quoted(text[at]), ", which the model spells ",
         quoted(fit$classnames[meant[at]]))
  }
  if (all(is.na(known))) {
    fail(name, " has the labels ", quoted(text), ", and the model has ", quoted(fit$classnames))
  }
  known
}

# A word among classes that are numbers is a missing value or a header.
check_no_stray_word <- function(y, fit, name) {
  if (!is.character(y) || anyNA(value_of(fit$classnames))) return()
  at <- match(FALSE, is.finite(value_of(y)))
  if (!is.na(at)) {
    fail(name, " is ", quoted(y[at]), " at row ", at, ", but the model's classes are numbers")
  }
}

training_labels <- function(y, rows, every.level) {
  y <- as_label_vector(y, "y", rows)
  declared <- levels(y)
  if (!every.level) y <- drop_unused_levels(y)
  labels <- classes_of(y)
  list(labels = labels$codes - 1L, classes = label_text(labels$classes), as_given = labels$classes,
       levels = declared, numeric = as.double(is.numeric(y)), is_text = is.character(y))
}

# The classes are the model's, and then any others.
trial_labels <- function(y, name, rows, fit) {
  y <- as_label_vector(y, name, rows, fit$classnames)
  given <- unique(as.vector(y))
  known <- known_classes(given, fit, name)
  if (anyNA(known)) check_no_stray_word(y, fit, name)
  classes <- c(fit$classnames, label_text(given[is.na(known)]))
  known[is.na(known)] <- seq_along(classes)[-seq_along(fit$classnames)]
  list(labels = known[match(y, given)] - 1L, classes = classes)
}
