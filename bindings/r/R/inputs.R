# Examples, labels, weights and offsets, in the form that src/inputs.c borrows. A double matrix, a
# dgCMatrix and a dgRMatrix are never copied.

frame_as_matrix <- function(x, name) {
  fits <- vapply(x, is_number, NA)
  if (!all(fits)) {
    fail(name, " has columns that are not numeric: ", quoted(names(x)[!fits]))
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

unchecked_view <- function(x, name) {
  if (inherits(x, "sparseMatrix")) sparse_view(x) else dense_view(x, name)
}

checked_view <- function(view, name) {
  check_finite_view(view, name)
  c(view, rows = as.double(view$shape[1]), columns = as.double(view$shape[2]))
}

as_view <- function(x, name) checked_view(unchecked_view(plain_numbers(x, name), name), name)

# These rows of a view, which may repeat.
view_of_rows <- function(view, rows) {
  x <- view$values
  if (view$layout != "dense") {
    places <- entry_places(view, seq_along(x))
    x <- Matrix::sparseMatrix(places[, 1], places[, 2], x = x, dims = view$shape,
                              dimnames = view$names)
  }
  as_view(x[rows, , drop = FALSE], "x")
}

as_feature_names <- function(names) {
  if (length(names) == 0) return(NULL)
  if (anyNA(names)) names[is.na(names)] <- ""
  as_utf8(names, "the column names")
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

as_training_data <- function(x, y, weights = NULL, offset = NULL, multi.label = FALSE,
                             every.level = FALSE, family = NULL) {
  x <- as_view(x, "x")
  if (x$rows == 0) fail("x has no rows")
  y <- if (multi.label) {
    training_label_sets(y, x$rows)
  } else if (is_label_table(y)) {
    training_counts(y, x$rows, family)
  } else {
    training_labels(y, x$rows, every.level)
  }
  one_row_for_each_count(c(y, list(
    x = x,
    multi.label = multi.label,
    features = as_feature_names(x$names[[2]]),
    weights = as_weights(weights, x$rows),
    offsets = as_offsets(offset, "offset", x$rows, y$classes, multi.label)
  )))
}
