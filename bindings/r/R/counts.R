# A response of counts or proportions: a matrix with a column for each class. The library gets a row
# for each count that is not 0, with the count as its weight, and is told which rows belong
# together.

is_label_table <- function(y) length(dim(y)) == 2 && ncol(y) > 1

# The row, column and value of each count, row after row. An empty row has one count of 0.
as_counts <- function(y, name, rows) {
  view <- as_view(y, name)
  if (view$rows != rows) {
    fail(name, " has ", counted(view$rows, "row"), "; it needs ", rows, ", one for each example")
  }
  negative <- match(TRUE, view$values < 0)
  if (!is.na(negative)) fail(name, " is ", entry_text(view, negative), "; it must be at least 0")
  present <- which(view$values > 0)
  places <- entry_places(view, present)
  empty <- setdiff(seq_len(rows), places[, 1])
  counts <- data.frame(row = c(places[, 1], empty), column = c(places[, 2], rep(1, length(empty))),
                       value = c(view$values[present], numeric(length(empty))))
  list(counts = counts[order(counts$row, counts$column), ], columns = view$columns,
       names = as_label_names(view$names[[2]], name))
}

# Columns without names are the classes 1, 2 and so on. Only a `family` tells counts of 0 and 1 from
# sets of labels.
training_counts <- function(y, rows, family) {
  y <- as_counts(y, "y", rows)
  is_one_hot <- nrow(y$counts) == rows && all(y$counts$value == 1)
  if (is.null(family) && !is_one_hot && all(y$counts$value %in% 0:1)) {
    fail("y is a 0/1 matrix whose rows do not each have one 1; give multi.label = TRUE for ",
         "sets of labels, or family for counts")
  }
  c(classes_of_columns(y), list(labels = as.integer(y$counts$column - 1), counts = y$counts))
}

trial_counts <- function(y, name, rows, fit) {
  y <- as_counts(y, name, rows)
  columns <- known_columns(y, name, fit, "class", "classes")
  list(labels = columns$places[y$counts$column] - 1L, classes = columns$classes, counts = y$counts)
}

# Data whose labels came with `counts`, with a row for each of those. `observations` has the row
# that each came from, counted from 0.
one_row_for_each_count <- function(data) {
  counts <- data[["counts"]]
  if (is.null(counts)) return(data)
  weights <- counts$value * if (is.null(data$weights)) 1 else data$weights[counts$row]
  x <- if (nrow(counts) == data$x$rows) data$x else view_of_rows(data$x, counts$row)
  data[c("x", "weights", "offsets", "observations", "counts")] <- list(
    x, weights, data$offsets[, counts$row, drop = FALSE], as.integer(counts$row - 1), NULL
  )
  data
}

# Values for the caller's rows, as values for the library's.
for_each_count <- function(values, data) {
  if (is.null(data$observations)) values else values[data$observations + 1]
}

# The library's row for each of the caller's.
given_rows <- function(data) {
  if (is.null(data$observations)) seq_len(data$x$rows) else which(!duplicated(data$observations))
}

# The mean loss of a model that gives each row its own proportions, which a deviance leaves out.
saturated_loss <- function(data, class.weights) {
  if (is.null(data$observations)) return(0)
  weights <- objective_weights(data, class.weights)
  proportions <- weights / rowsum(weights, data$observations)[data$observations + 1]
  -sum((weights * log(proportions))[weights > 0]) / sum(weights)
}
