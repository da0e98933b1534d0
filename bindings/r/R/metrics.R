# How well a fit predicts, and how sparse it is.

# What the library is to judge: for a model, its fits at `s` on one set of examples.
trial_of_model <- function(object, newx, newy, s, weights, newoffset, family) {
  if (is.null(s) && inherits(object, "cv.proxfit")) s <- default_s(object)
  at <- fits_at(as_lambdas(s, object), path_of(object))
  check_family(family, length(at$fit$classes), at$fit$multi.label)
  data <- as_trial_data(at$fit, newx, newy, weights, newoffset, "new",
                        features_at(at$fit, at$index))
  c(at, list(data = data, labels = names(at$index)))
}

# Scores as examples by columns by lambdas. A matrix has a column for each lambda, unless there are
# more than two classes.
as_scores <- function(scores, classes) {
  scores <- as_finite(scores, "object")
  if (length(dim(scores)) == 3) return(scores)
  scores <- as.matrix(scores)
  shape <- if (classes > 2) c(1, 2, NA) else c(1, NA, 2)
  array(scores, replace(dim(scores)[shape], is.na(shape), 1), dimnames(scores)[shape])
}

# The classes of some labels. A factor's unused levels count only if there would be too few without.
classes_in <- function(y) {
  if (is_label_table(y)) return(if (is.null(colnames(y))) seq_len(ncol(y)) else colnames(y))
  y <- as_label_vector(y, "newy", NROW(y))
  classes_of(if (is.factor(y) && length(unique(y)) > 1) droplevels(y) else y)$classes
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
  classes <- label_text(classes_in(newy))
  scores <- as_scores(scores, length(classes))
  columns <- dim(scores)[2]
  multi.label <- columns > 1 && is_label_table(newy) && identical(family, "binomial")
  if (columns > 1 && !is.null(dimnames(scores)[[2]])) classes <- dimnames(scores)[[2]]
  if (columns != weight_columns(classes, multi.label) || length(classes) < 2) {
    fail("object has ", counted(columns, "score"), " for each example and lambda, for ",
         counted(length(classes), "class", "classes"))
  }
  fit <- empty_model(classes, multi.label, family)
  rows <- dim(scores)[1]
  data <- as_trial_data(fit, matrix(0, rows), newy, weights, matrix(0, rows, columns), "new")
  list(fit = fit, index = 1, data = data, labels = dimnames(scores)[[3]], scores = scores)
}

as_trial <- function(object, newx, newy, s, weights, newoffset, family) {
  family <- as_family(family)
  if (!is.numeric(object)) return(trial_of_model(object, newx, newy, s, weights, newoffset, family))
  if (!is.null(newx) || !is.null(s) || !is.null(newoffset)) {
    fail("object holds predictions, so newx, s and newoffset do not go with it; name newy")
  }
  trial_of_scores(object, newy, weights, family)
}

# One of the library's tables, for each lambda of a trial.
tables_of <- function(trial, table) {
  judge <- function(data) {
    .Call(C_assess, list(table = table, model = trial$fit$model, index = unname(trial$index) - 1,
                         data = data))$value
  }
  scores <- trial$scores
  if (is.null(scores)) return(judge(trial$data))
  rows <- for_each_count(seq_len(dim(scores)[1]), trial$data)
  lapply(seq_len(dim(scores)[3]), function(at) {
    judge(replace(trial$data, "offsets", list(t(matrix(scores[rows, , at], length(rows))))))[[1]]
  })
}

# As in glmnet, a list by lambda unless there is only one.
by_lambda <- function(results, trial) {
  if (length(results) == 1) results[[1]] else stats::setNames(results, trial$labels)
}

assess.proxfit <- function(object, newx = NULL, newy = NULL, s = NULL, weights = NULL,
                           newoffset = NULL, ..., family = NULL) {
  refuse_extra(..., .known = names(formals(assess.proxfit)))
  trial <- as_trial(object, newx, newy, s, weights, newoffset, family)
  fit <- trial$fit
  of_predictions <- c("accuracy", "macro.precision", "macro.recall", "macro.f1", "log.loss", "auc")
  of_weights <- c("sparsity", "std.class", "std.feature")
  of_label_sets <- c("micro.precision", "micro.recall", "micro.f1", "hamming.loss")
  table <- do.call(rbind, tables_of(trial, "measures"))
  colnames(table) <- c(of_predictions, of_weights, of_label_sets, "deviance", "mse", "mae")
  table <- cbind(table, class = table[, "hamming.loss"])
  is_model <- is.null(trial$scores)
  shown <- c(of_predictions, if (is_model) of_weights, if (fit$multi.label) of_label_sets,
             "deviance", "class", "mse", "mae")
  table <- data.frame(table[, shown, drop = FALSE], row.names = NULL)
  if (is_model) cbind(lambda = fit$lambda[trial$index], df = fit$df[trial$index], table) else table
}

confusion.proxfit <- function(object, newx = NULL, newy = NULL, s = NULL, weights = NULL,
                              newoffset = NULL, ..., family = NULL) {
  refuse_extra(..., .known = names(formals(confusion.proxfit)))
  trial <- as_trial(object, newx, newy, s, weights, newoffset, family)
  if (trial$fit$multi.label) {
    fail("a multi-label model has no confusion matrix; class_metrics() judges each label")
  }
  classes <- trial$data$classes
  by_lambda(lapply(tables_of(trial, "confusion"), function(counts) {
    as.table(matrix(counts, length(classes), dimnames = list(Predicted = classes, True = classes)))
  }), trial)
}

roc.proxfit <- function(object, newx = NULL, newy = NULL, s = NULL, weights = NULL,
                        newoffset = NULL, ...) {
  refuse_extra(..., .known = names(formals(roc.proxfit)))
  trial <- as_trial(object, newx, newy, s, weights, newoffset, NULL)
  by_lambda(lapply(tables_of(trial, "roc"), function(rates) {
    data.frame(FPR = rates[c(TRUE, FALSE)], TPR = rates[c(FALSE, TRUE)])
  }), trial)
}

class_metrics <- function(object, newx, newy = NULL, s = NULL, weights = NULL, newoffset = NULL) {
  trial <- trial_of_model(object, newx, newy, one_s(s, object), weights, newoffset, NULL)
  table <- matrix(tables_of(trial, "classes")[[1]], ncol = 4, byrow = TRUE,
                  dimnames = list(NULL, c("examples", "precision", "recall", "f1")))
  data.frame(class = trial$data$classes, table)
}

deviance.proxfit <- function(object, ...) {
  refuse_extra(..., .known = "object")
  fit <- path_of(object)
  if (!has_likelihood(fit$options)) fail("a deviance needs the log loss, without margin or nu")
  if (is.na(fit$nulldev)) {
    fail("the fit does not hold the total weight of its examples, as one from a file does not; ",
         "$loss is half the deviance of each")
  }
  (1 - fit$dev.ratio) * fit$nulldev
}

deviance.cv.proxfit <- deviance.proxfit
