# Data frames with text columns, which are coded as the command codes a table.

# Each matrix within a data frame as columns of its own, with the names that as.matrix() gives.
flattened <- function(x, name) {
  is_nested <- vapply(x, is.matrix, NA)
  if (!any(is_nested)) return(x)
  x <- as.data.frame(x)
  parts <- lapply(seq_along(x), function(at) {
    if (is_nested[at]) as.data.frame(frame_as_matrix(x[at], name)) else x[at]
  })
  do.call(cbind, parts)
}

# The design of a training data frame, or NULL if it is all numbers.
frame_design <- function(x) {
  if (!is.data.frame(x) || !any(vapply(x, is_text, NA)) || nrow(x) == 0) return(NULL)
  x <- flattened(plain_numbers(x, "x"), "x")
  if (anyDuplicated(names(x))) {
    fail("x has more than one column named ", quoted(names(x)[anyDuplicated(names(x))]))
  }
  design_of(as.list(x), as.list(seq_along(x)), x, "x")
}

# The place of each indicator among the features, its column and its level. The outline of a fit to
# come has no model.
indicators_of <- function(fit) {
  if (is.null(fit[["model"]])) return(fit[["indicators"]])
  found <- .Call(C_indicators, list(model = fit$model))
  replace(found, "feature", list(match(found$feature, fit$featurenames)))
}

# A data frame that lacks some `needed` indicators, as a matrix of at least the needed features.
with_indicators <- function(x, fit, name, needed) {
  indicators <- indicators_of(fit)
  wanted <- fit$featurenames
  is_absent <- indicators$feature %in% needed & !wanted[indicators$feature] %in% names(x)
  columns <- unique(indicators$column[is_absent])
  if (length(columns) == 0) return(x)
  plain <- wanted[setdiff(needed, indicators$feature[indicators$column %in% columns])]
  labels <- c(columns, plain)
  given <- unmangled(as_feature_names(names(x)), labels)
  values <- as.list(x)[order_by_name(given, labels, name, "columns")]
  is_plain <- seq_along(labels) > length(columns)
  values[is_plain] <- with_truths(values[is_plain])
  levels <- split(indicators$level, factor(indicators$column, columns))[seq_along(labels)]
  matrix_of(Map(block_of, values, labels, levels, name), nrow(x), x)
}

# The command reads true and false in any case as 1 and 0, where read.csv() may leave them as text.
with_truths <- function(x) {
  is_truth <- function(column) {
    is_text(column) && all(is.na(column) | grepl("^ *(true|false) *$", column, ignore.case = TRUE,
                                                 useBytes = TRUE))
  }
  for (at in which(vapply(x, is_truth, NA))) {
    x[[at]] <- replace(grepl("true", x[[at]], ignore.case = TRUE), is.na(x[[at]]), NA)
  }
  x
}
