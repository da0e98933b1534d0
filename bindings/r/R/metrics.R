# How well a fit predicts, and how sparse it is.

assess.proxfit <- function(object, newx, newy, s = NULL, weights = NULL, newoffset = NULL) {
  fit <- path_of(object)
  if (is.null(s) && inherits(object, "cv.proxfit")) s <- default_s(object)
  index <- unname(indices_of(as_lambdas(s, object), fit))
  data <- as_trial_data(fit, newx, newy, weights, newoffset, prefix = "new")
  value <- .Call(C_assess, list(model = fit$model, index = index - 1, data = data))$value
  columns <- c("accuracy", "macro.precision", "macro.recall", "macro.f1", "log.loss", "auc",
               "sparsity", "std.class", "std.feature")
  of_label_sets <- c("micro.precision", "micro.recall", "micro.f1", "hamming.loss")
  table <- matrix(value, length(index), byrow = TRUE,
                  dimnames = list(NULL, c(columns, of_label_sets)))
  data.frame(
    lambda = fit$lambda[index],
    df = fit$df[index],
    table[, c(columns, if (fit$multi.label) of_label_sets), drop = FALSE]
  )
}

# A table of the library's with a row for each class.
class_table <- function(table, object, newx, newy, s, weights, newoffset) {
  fit <- path_of(object)
  data <- as_trial_data(fit, newx, newy, weights, newoffset, prefix = "new")
  value <- .Call(C_assess_classes, list(
    table = table, model = fit$model, index = one_index(s, object) - 1, data = data
  ))$value
  matrix(value, length(data$classes), byrow = TRUE, dimnames = list(data$classes, NULL))
}

confusion.proxfit <- function(object, newx, newy, s = NULL, weights = NULL, newoffset = NULL) {
  if (path_of(object)$multi.label) {
    fail("a multi-label model has no confusion matrix; class_metrics() judges each label")
  }
  counts <- t(class_table("confusion", object, newx, newy, s, weights, newoffset))
  dimnames(counts) <- list(Predicted = colnames(counts), True = colnames(counts))
  as.table(counts)
}

class_metrics <- function(object, newx, newy, s = NULL, weights = NULL, newoffset = NULL) {
  table <- class_table("classes", object, newx, newy, s, weights, newoffset)
  colnames(table) <- c("examples", "precision", "recall", "f1")
  data.frame(class = rownames(table), table, row.names = NULL)
}
