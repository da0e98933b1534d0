# Predictions that are judged without their model.

# Whether a matrix of scores has a column for each class. Otherwise it has one for each lambda.
is_by_class <- function(scores, newy, family) {
  classes <- classes_in(newy)
  names <- colnames(scores)
  if (length(classes) > 2 || identical(family, "multinomial")) return(TRUE)
  if (ncol(scores) == 1) return(FALSE)
  if (!is.null(names)) return(any(classes %in% names, are_unnamed(names)))
  if (all(is.null(family), ncol(scores) > 2, ncol(scores) == nlevels(newy))) {
    fail("the ", ncol(scores), " columns of object could be classes or lambdas; give family")
  }
  FALSE
}

# Scores as examples by columns by lambdas.
as_scores <- function(scores, newy, family) {
  scores <- as_finite(scores, "object")
  if (length(dim(scores)) == 3) return(scores)
  scores <- as.matrix(scores)
  shape <- if (is_by_class(scores, newy, family)) c(1, 2, NA) else c(1, NA, 2)
  array(scores, replace(dim(scores)[shape], is.na(shape), 1), dimnames(scores)[shape])
}

# The classes of some labels, as text. A factor's unused levels count only if there would be too few
# without them, for so many `columns` of scores.
classes_in <- function(y, columns = 1) {
  if (is_label_table(y)) {
    return(if (has_all_names(colnames(y))) colnames(y) else unnamed_classes(ncol(y)))
  }
  y <- as_label_vector(y, "newy", NROW(y))
  if (is.factor(y) && length(unique(y)) >= max(2, columns)) y <- droplevels(y)
  label_text(classes_of(y)$classes)
}

# A model whose scores are its offsets.
empty_model <- function(classes, multi.label, family) {
  count <- length(classes)
  y <- if (multi.label) `colnames<-`(diag(count), classes) else factor(classes, classes)
  proxfit(numeric(count), y, "lasso", lambda = 1, intercept = FALSE, family = family,
          offset = matrix(0, count, weight_columns(classes, multi.label)),
          multi.label = multi.label)
}

# Predictions are judged as the offsets of a model with no weights.
trial_of_scores <- function(scores, newy, weights, family) {
  scores <- as_scores(scores, newy, family)
  rows <- dim(scores)[1]
  columns <- dim(scores)[2]
  classes <- classes_in(newy, columns)
  may_be_sets <- columns > 1 && is_label_table(newy)
  if (may_be_sets && is.null(family)) {
    check_not_label_sets(as_counts(newy, "newy", rows)$counts, rows, "newy",
                         'family = "binomial" for sets of labels, or "multinomial" for counts')
  }
  multi.label <- may_be_sets && identical(family, "binomial")
  if (columns > 1 && !is.null(dimnames(scores)[[2]])) classes <- dimnames(scores)[[2]]
  check_family(family, length(classes), multi.label)
  if (columns != weight_columns(classes, multi.label) || length(classes) < 2) {
    fail("object has ", counted(columns, "score"), " for each example and lambda, for ",
         counted(length(classes), "class", "classes"))
  }
  fit <- empty_model(classes, multi.label, family)
  data <- as_trial_data(fit, matrix(0, rows), newy, weights, matrix(0, rows, columns), "new")
  list(fit = fit, index = 1, data = data, labels = dimnames(scores)[[3]], scores = scores)
}
