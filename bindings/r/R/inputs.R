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
  given <- if (!is.null(wanted)) as_feature_names(colnames(x))
  if (is.null(given) || identical(given, wanted)) return(x)
  absent <- setdiff(wanted, given)
  if (length(absent) > 0) {
    fail(name, " lacks the columns ", quoted(absent), "; remove its column names to match by place")
  }
  repeated <- intersect(c(wanted[duplicated(wanted)], given[duplicated(given)]), wanted)
  if (length(repeated) > 0) {
    fail("the columns of ", name, " differ from the model's and cannot be matched by name, ",
         "because these names repeat: ", quoted(repeated))
  }
  x[, match(wanted, given), drop = FALSE]
}

# Examples for a fitted model. A vector is one example, unless there is only one feature.
as_new_view <- function(x, fit, name) {
  features <- fit$dim[1]
  if (is_plain_vector(x) && features > 1) x <- t(x)
  view <- as_view(in_model_order(x, fit, name), name)
  if (view$columns != features) {
    fail(name, " has ", counted(view$columns, "column"), ", but the model has ",
         counted(features, "feature"))
  }
  view
}

as_label_vector <- function(y, name, rows) {
  if (length(dim(y)) == 2 && ncol(y) == 1) y <- as.data.frame(y)[[1]]
  if (length(dim(y)) > 1 || !any(is.factor(y), is.character(y), is.logical(y), is.numeric(y))) {
    fail(name, " must be one label for each row: a factor, or character, logical or numeric")
  }
  check_length(y, name, rows, "row")
  y <- if (is.factor(y)) y else as.vector(y)
  at <- match(TRUE, is.na(as.vector(y)) | is.infinite(y))
  if (!is.na(at)) fail(name, " is ", y[at], " at row ", at, "; every row needs a label")
  y
}

# Numbers are written so that they read back exactly, and whole ones without an exponent.
label_text <- function(labels) {
  if (!is.numeric(labels)) return(as_utf8(as.character(labels), "the labels"))
  text <- sprintf("%.15g", labels + 0)
  ifelse(as.numeric(text) == labels, text, sprintf("%.17g", labels))
}

# The distinct labels in order: by level, by value, or by bytes, whatever the locale.
classes_of <- function(y) {
  if (is.factor(y)) return(levels(y))
  classes <- unique(y)
  text <- label_text(classes)
  values <- suppressWarnings(as.numeric(text))
  classes[order(if (all(is.finite(values))) values else text, text, method = "radix")]
}

drop_unused_levels <- function(y) {
  unused <- if (is.factor(y)) levels(y)[tabulate(y, nlevels(y)) == 0]
  if (length(unused) == 0) return(y)
  message("Dropping the levels of y that no row has: ", quoted(unused))
  droplevels(y)
}

weight_columns <- function(classes) if (length(classes) == 2) 1L else length(classes)

as_weights <- function(weights, rows) {
  if (is.null(weights)) return(NULL)
  check_length(weights, "weights", rows, "row")
  as_finite(as.vector(weights), "weights", least = 0)
}

# Row after row. Columns that are named after the classes may be in any order.
as_offsets <- function(offset, name, rows, classnames) {
  if (is.null(offset)) return(NULL)
  offset <- as_finite(as.matrix(offset), name)
  columns <- weight_columns(classnames)
  if (nrow(offset) != rows || ncol(offset) != columns) {
    fail(name, " is ", nrow(offset), " x ", ncol(offset), "; it must be ", rows, " x ", columns,
         if (columns == 1) ", for the second class" else ", with a column for each class")
  }
  if (setequal(colnames(offset), classnames)) {
    offset <- offset[, match(classnames, colnames(offset)), drop = FALSE]
  }
  t(offset)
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
  if (!every.level) y <- drop_unused_levels(y)
  labels <- classes_of(y)
  classnames <- label_text(labels)
  list(
    x = x,
    labels = (if (is.factor(y)) as.integer(y) else match(y, labels)) - 1L,
    classes = classnames,
    as_given = labels,
    numeric = as.double(is.numeric(y)),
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
  y <- as.vector(as_label_vector(y, paste0(prefix, "y"), x$rows))
  given <- unique(y)
  text <- label_text(given)
  known <- match(text, fit$classnames)
  if (is.numeric(fit$classes) || is.numeric(y)) {
    values <- suppressWarnings(lapply(list(given, fit$classes), as.numeric))
    known <- ifelse(is.na(known), match(values[[1]], values[[2]], incomparables = NA), known)
  }
  if (all(is.na(known))) {
    fail(prefix, "y has the labels ", quoted(text), ", and the model has ", quoted(fit$classnames))
  }
  classes <- c(fit$classnames, text[is.na(known)])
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
