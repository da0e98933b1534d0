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

check_finite_view <- function(view, name) {
  if (is.finite(sum(view$values))) return()
  at <- match(FALSE, is.finite(view$values))
  if (is.na(at)) return()
  where <- switch(view$layout,
    dense = arrayInd(at, view$shape),
    csc = c(view$indices[at] + 1, findInterval(at - 1, view$starts)),
    csr = c(findInterval(at - 1, view$starts), view$indices[at] + 1)
  )
  column <- view$names[[2]][where[2]]
  fail(name, " is ", view$values[at], sprintf(" at row %d, column %d", where[1], where[2]),
       if (!is.null(column)) paste0(" (", quoted(column), ")"), "; it must be finite")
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

weight_columns <- function(classes) if (length(classes) == 2) 1L else length(classes)

as_weights <- function(weights, rows) {
  if (is.null(weights)) return(NULL)
  weights <- plain_numbers(weights, "weights")
  check_length(weights, "weights", rows, "row")
  as_finite(as.vector(weights), "weights", least = 0)
}

# Row after row. Columns that are named after the classes may be in any order.
as_offsets <- function(offset, name, rows, classnames) {
  if (is.null(offset)) return(NULL)
  offset <- as_finite(as.matrix(plain_numbers(offset, name)), name)
  columns <- weight_columns(classnames)
  if (nrow(offset) != rows || ncol(offset) != columns) {
    fail(name, " is ", nrow(offset), " x ", ncol(offset), "; it must be ", rows, " x ", columns,
         if (columns == 1) ", for the second class" else ", with a column for each class")
  }
  t(offset[, class_order(colnames(offset), classnames, name), drop = FALSE])
}

as_new_offsets <- function(offset, name, rows, fit) {
  if (fit$offset && is.null(offset)) fail("the model was fitted with an offset, so it needs ", name)
  if (!fit$offset && !is.null(offset)) fail("the model has no offset, so it takes no ", name)
  as_offsets(offset, name, rows, fit$classnames)
}

as_training_data <- function(x, y, weights = NULL, offset = NULL, every.level = FALSE) {
  x <- as_view(x, "x")
  if (x$rows == 0) fail("x has no rows")
  y <- as_label_vector(y, "y", x$rows)
  declared <- levels(y)
  if (!every.level) y <- drop_unused_levels(y)
  labels <- classes_of(y)
  classnames <- label_text(labels$classes)
  list(
    x = x,
    labels = labels$codes - 1L,
    classes = classnames,
    as_given = labels$classes,
    levels = declared,
    numeric = as.double(is.numeric(y)),
    is_text = is.character(y),
    features = as_feature_names(x$names[[2]]),
    weights = as_weights(weights, x$rows),
    offsets = as_offsets(offset, "offset", x$rows, classnames)
  )
}

# Labelled examples for a fitted model: its classes, and then any others. `prefix` starts the
# arguments' names in messages.
as_trial_data <- function(fit, x, y, weights = NULL, offset = NULL, prefix = "") {
  x <- as_new_view(x, fit, paste0(prefix, "x"))
  if (x$rows == 0) fail(prefix, "x has no rows")
  y <- as_label_vector(y, paste0(prefix, "y"), x$rows, fit$classnames)
  given <- unique(as.vector(y))
  known <- known_classes(given, fit, paste0(prefix, "y"))
  if (anyNA(known)) check_no_stray_word(y, fit, paste0(prefix, "y"))
  classes <- c(fit$classnames, label_text(given[is.na(known)]))
  known[is.na(known)] <- seq_along(classes)[-seq_along(fit$classnames)]
  list(
    x = x,
    labels = known[match(y, given)] - 1L,
    classes = classes,
    numeric = 0,
    weights = as_weights(weights, x$rows),
    offsets = as_new_offsets(offset, paste0(prefix, "offset"), x$rows, fit)
  )
}
