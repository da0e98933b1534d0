# Examples, labels, weights and offsets, in the form that src/inputs.c borrows. A double matrix, a
# dgCMatrix and a dgRMatrix are never copied.

frame_as_matrix <- function(x, name) {
  fits <- vapply(x, function(column) is.numeric(column) || is.logical(column), NA)
  if (!all(fits)) {
    fail(name, " has columns that are not numeric: ", quoted(names(x)[!fits]),
         "; model.matrix() makes numbers of them")
  }
  as.matrix(x)
}

is_plain_vector <- function(x) is.vector(x) && is.atomic(x)

dense_view <- function(x, name) {
  if (is.data.frame(x)) x <- frame_as_matrix(x, name)
  if (inherits(x, "Matrix") || is_plain_vector(x)) x <- as.matrix(x)
  if (!is.matrix(x) || !(is.numeric(x) || is.logical(x))) {
    fail(name, " must be a numeric matrix, a sparse Matrix or a numeric data frame")
  }
  if (!is.double(x)) storage.mode(x) <- "double"
  list(layout = "dense", values = x, shape = dim(x), names = dimnames(x))
}

sparse_view <- function(x) {
  by_row <- methods::is(x, "dgRMatrix")
  if (!by_row && !methods::is(x, "dgCMatrix")) {
    for (form in c("CsparseMatrix", "generalMatrix", "dMatrix")) x <- methods::as(x, form)
  }
  list(layout = if (by_row) "csr" else "csc", values = x@x, starts = x@p,
       indices = if (by_row) x@j else x@i, shape = x@Dim, names = x@Dimnames)
}

# The rows and columns of these places among the values.
entry_places <- function(view, at) {
  switch(view$layout,
    dense = arrayInd(at, view$shape),
    csc = cbind(view$indices[at] + 1, findInterval(at - 1, view$starts)),
    csr = cbind(findInterval(at - 1, view$starts), view$indices[at] + 1)
  )
}

entry_text <- function(view, at) {
  where <- entry_places(view, at)
  column <- view$names[[2]][where[2]]
  sentence(view$values[at], sprintf(" at row %d, column %d", where[1], where[2]),
           if (!is.null(column)) paste0(" (", quoted(column), ")"))
}

check_finite_view <- function(view, name) {
  if (is.finite(sum(view$values))) return()
  at <- match(FALSE, is.finite(view$values))
  if (!is.na(at)) fail(name, " is ", entry_text(view, at), "; it must be finite")
}

as_view <- function(x, name) {
  x <- plain_numbers(x, name)
  view <- if (inherits(x, "sparseMatrix")) sparse_view(x) else dense_view(x, name)
  check_finite_view(view, name)
  c(view, rows = as.double(view$shape[1]), columns = as.double(view$shape[2]))
}

as_feature_names <- function(names) {
  if (length(names) == 0) return(NULL)
  if (anyNA(names)) names[is.na(names)] <- ""
  as_utf8(names, "the column names")
}

# The model's features, by name if both sides have names.
in_model_order <- function(x, fit, name) {
  wanted <- fit$featurenames
  # A matrix within a data frame gets its columns' names here.
  if (is.data.frame(x) && any(vapply(x, is.matrix, NA))) x <- frame_as_matrix(x, name)
  if (is.data.frame(x) && !all(wanted %in% names(x))) x <- with_indicators(x, fit, name)
  given <- if (!is.null(wanted)) as_feature_names(colnames(x))
  if (!is.null(given) && !identical(given, wanted)) {
    x <- x[, order_by_name(unmangled(given, wanted), wanted, name, "columns"), drop = FALSE]
  }
  if (is.data.frame(x)) with_truths(x) else x
}

# Examples for a fitted model. A vector is one example, unless there is only one feature.
as_new_view <- function(x, fit, name) {
  features <- fit$dim[1]
  x <- plain_numbers(x, name)
  if (is_plain_vector(x) && features > 1) x <- t(x)
  view <- as_view(in_model_order(x, fit, name), name)
  if (view$columns != features) {
    fail(name, " has ", counted(view$columns, "column"), ", but the model has ",
         counted(features, "feature"))
  }
  view
}

# Two classes share one column of weights. Two labels of a multi-label model do not.
is_binary <- function(classes, multi.label) length(classes) == 2 && !multi.label

weight_columns <- function(classes, multi.label) {
  if (is_binary(classes, multi.label)) 1L else length(classes)
}

as_weights <- function(weights, rows) {
  if (is.null(weights)) return(NULL)
  weights <- plain_numbers(weights, "weights")
  check_length(weights, "weights", rows, "row")
  as_finite(as.vector(weights), "weights", least = 0)
}

# Row after row. Columns that are named after the classes may be in any order.
as_offsets <- function(offset, name, rows, classnames, multi.label) {
  if (is.null(offset)) return(NULL)
  offset <- as_finite(as.matrix(plain_numbers(offset, name)), name)
  columns <- weight_columns(classnames, multi.label)
  if (nrow(offset) != rows || ncol(offset) != columns) {
    each <- paste(", with a column for each", if (multi.label) "label" else "class")
    fail(name, " is ", nrow(offset), " x ", ncol(offset), "; it must be ", rows, " x ", columns,
         if (is_binary(classnames, multi.label)) ", for the second class" else each)
  }
  t(offset[, class_order(colnames(offset), classnames, name, multi.label), drop = FALSE])
}

as_new_offsets <- function(offset, name, rows, fit) {
  if (fit$offset && is.null(offset)) fail("the model was fitted with an offset, so it needs ", name)
  if (!fit$offset && !is.null(offset)) fail("the model has no offset, so it takes no ", name)
  as_offsets(offset, name, rows, fit$classnames, fit$multi.label)
}

as_training_data <- function(x, y, weights = NULL, offset = NULL, multi.label = FALSE,
                             every.level = FALSE) {
  x <- as_view(x, "x")
  if (x$rows == 0) fail("x has no rows")
  y <- if (multi.label) training_label_sets(y, x$rows) else training_labels(y, x$rows, every.level)
  c(y, list(
    x = x,
    multi.label = multi.label,
    features = as_feature_names(x$names[[2]]),
    weights = as_weights(weights, x$rows),
    offsets = as_offsets(offset, "offset", x$rows, y$classes, multi.label)
  ))
}

# Labelled examples for a fitted model. `prefix` starts the arguments' names in messages.
as_trial_data <- function(fit, x, y, weights = NULL, offset = NULL, prefix = "") {
  x <- as_new_view(x, fit, paste0(prefix, "x"))
  if (x$rows == 0) fail(prefix, "x has no rows")
  labels_of <- if (fit$multi.label) trial_label_sets else trial_labels
  c(labels_of(y, paste0(prefix, "y"), x$rows, fit), list(
    x = x,
    multi.label = fit$multi.label,
    numeric = 0,
    weights = as_weights(weights, x$rows),
    offsets = as_new_offsets(offset, paste0(prefix, "offset"), x$rows, fit)
  ))
}
