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
  check_s_is_no_weights(s, match.call(function(...) NULL), object, newx)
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
                        newoffset = NULL, ..., family = NULL) {
  refuse_extra(..., .known = names(formals(roc.proxfit)))
  trial <- as_trial(object, newx, newy, s, weights, newoffset, family)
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
