# Multi-label data: a 0/1 matrix of examples by labels, as the library's sets of labels.

# The row and column of each 1, and the names of the columns.
as_label_matrix <- function(y, name, rows) {
  if (length(dim(y)) != 2 || ncol(y) == 0) {
    fail(name, " must be a 0/1 matrix with a column for each label, as the model is multi-label")
  }
  view <- as_view(y, name)
  if (view$rows != rows) {
    fail(name, " has ", counted(view$rows, "row"), "; it needs ", rows, ", one for each example")
  }
  present <- which(view$values != 0)
  wrong <- present[match(TRUE, view$values[present] != 1)]
  if (!is.na(wrong)) fail(name, " is ", entry_text(view, wrong), "; it must be 0 or 1")
  list(ones = entry_places(view, present), rows = rows, columns = view$columns,
       names = as_label_names(view$names[[2]], name))
}

as_label_names <- function(names, name) {
  if (length(names) == 0) return(NULL)
  names <- as_feature_names(names)
  if ("" %in% names) fail("column ", match("", names), " of ", name, " has no name, as others do")
  if (anyDuplicated(names)) {
    fail(name, " has more than one column named ", quoted(names[anyDuplicated(names)]))
  }
  names
}

# `places` is the place of each column among the classes.
label_sets <- function(y, places) {
  rows <- y$ones[, 1]
  labels <- places[y$ones[, 2]]
  list(labels = labels[order(rows, labels)] - 1L,
       label_starts = cumsum(c(0, tabulate(rows, y$rows))))
}

# The classes of a matrix with a column for each. Without names they are 1, 2 and so on.
classes_of_columns <- function(y) {
  classes <- if (is.null(y$names)) as.double(seq_len(y$columns)) else y$names
  list(classes = label_text(classes), as_given = classes, numeric = as.double(is.numeric(classes)),
       is_text = FALSE)
}

training_label_sets <- function(y, rows) {
  y <- as_label_matrix(y, "y", rows)
  c(label_sets(y, seq_len(y$columns)), classes_of_columns(y))
}

# The model's classes and then any others, and the place among them of each column of such a matrix.
# They go by name if both sides have names.
known_columns <- function(y, name, fit, noun, nouns) {
  known <- fit$classnames
  given <- if (!is.null(y$names)) unmangled(y$names, known)
  is_numbered <- identical(known, label_text(seq_along(known)))
  if (is.null(given) || is_numbered && !any(given %in% known)) {
    if (y$columns != length(known)) {
      fail(name, " has ", counted(y$columns, "column"), ", but the model has ",
           counted(length(known), noun, nouns))
    }
    given <- known
  }
  order_by_name(given, known, name, nouns)
  classes <- union(known, given)
  list(classes = classes, places = match(given, classes))
}

trial_label_sets <- function(y, name, rows, fit) {
  y <- as_label_matrix(y, name, rows)
  columns <- known_columns(y, name, fit, "label", "labels")
  c(label_sets(y, columns$places), columns["classes"])
}

# The sets as a dense 0/1 matrix again.
label_indicators <- function(data) {
  rows <- rep(seq_len(data$x$rows), diff(data$label_starts))
  replace(matrix(0, data$x$rows, length(data$classes)), cbind(rows, data$labels + 1), 1)
}
