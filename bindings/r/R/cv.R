# Cross-validation, in this process or over a cluster.

# glmnet's names for the library's measures. The deviance is twice the log loss.
measures <- data.frame(
  type = c("default", "deviance", "class", "f1", "auc", "micro-f1", "mse", "mae"),
  library = c("auto", "log-loss", "error", "macro-f1", "auc", "micro-f1", "mse", "mae"),
  title = c(NA, "Deviance", "Misclassification error", "Macro F1", "AUC", "Micro F1",
            "Mean-squared error", "Mean absolute error"),
  scale = c(NA, 2, 1, 1, 1, 1, 1, 1)
)

cv.proxfit <- function(x, y, ..., nfolds = 10, foldid = NULL,
                       type.measure = c("default", "deviance", "class", "f1", "auc", "micro-f1",
                                        "mse", "mae"),
                       validation = NULL, cluster = NULL, keep = FALSE) {
  call <- respelt_call(match.call(), cv_arguments())
  if (!identical(names(call), names(match.call()))) return(eval(call, parent.frame()))
  problem <- problem_of(x, y, ...)
  selection <- as_selection(problem$data, if (!missing(nfolds)) nfolds, foldid, validation)
  type <- as_choice(type.measure, "type.measure", measures$type)
  selection$measure <- as_code(measures$library[measures$type == type], "measure")
  selection$keep <- as.double(as_flag(keep, "keep"))
  if (is.null(validation)) {
    if (!is.null(problem$filter)) selection <- with_fold_exclusions(selection, problem)
  } else if (selection$keep == 1) {
    fail("keep does not go with validation; predict() gives the scores of its examples")
  }
  found <- if (is.null(cluster)) {
    run_fit(problem, selection)
  } else {
    run_on_cluster(problem, selection, cluster)
  }
  if (found$folds == 0) fail("trace.it stopped the cross-validation before it had a result")
  call <- recorded_call(call, "cv.proxfit", length(given_rows(problem$data)))
  result <- new_cv(found, problem$data, call)
  warn_of_new_fit(result$proxfit.fit, found)
  warn_of_separation(result$proxfit.fit, problem$data)
  for (doubt in result$warnings) warn(doubt)
  result
}

cv_arguments <- function() union(names(formals(proxfit)), names(formals(cv.proxfit)))

# Matches arguments as proxfit() does, with its defaults.
problem_of <- function(...) {
  check <- proxfit
  body(check) <- quote({
    refuse_extra(..., .known = cv_arguments())
    as_problem(environment())
  })
  check(...)
}

as_selection <- function(data, nfolds, foldid, validation) {
  if (!is.null(validation)) {
    if (!is.null(nfolds) || !is.null(foldid)) fail("validation does not go with nfolds or foldid")
    return(list(folds = 0, seed = 0, validation = as_validation(validation, data)))
  }
  if (!is.null(nfolds)) nfolds <- as_count(nfolds, "nfolds", least = 2)
  if (!is.null(foldid)) {
    return(list(folds = 0, seed = 0, fold_ids = as_fold_ids(foldid, nfolds, data)))
  }
  examples <- if (is.null(data$weights)) data$x$rows else sum(data$weights > 0)
  if (!is.null(data$observations)) examples <- length(unique(data$observations[data$weights > 0]))
  list(folds = if (is.null(nfolds)) min(10, examples) else nfolds, seed = random_seed())
}

random_seed <- function() as.double(sample.int(.Machine$integer.max, 1))

as_fold_ids <- function(foldid, nfolds, data) {
  foldid <- plain_codes(foldid, "foldid")
  if (!is.atomic(foldid)) fail("foldid must be a vector")
  check_length(foldid, "foldid", length(given_rows(data)))
  if (anyNA(foldid)) fail("foldid is NA at position ", match(TRUE, is.na(foldid)))
  foldid <- for_each_count(foldid, data)
  folds <- sort(unique(as.vector(foldid)), method = "radix")
  if (length(folds) < 2) fail("foldid names one fold; at least 2 are needed")
  if (!is.null(nfolds) && nfolds != length(folds)) {
    fail("nfolds is ", nfolds, ", but foldid names ", length(folds), " folds")
  }
  ids <- match(as.vector(foldid), folds)
  weightless <- if (any(data$weights > 0)) folds[-ids[data$weights > 0]]
  if (length(weightless) > 0) {
    fail("fold ", if (is.character(folds)) quoted(weightless[1]) else weightless[1],
         " has a total weight of 0")
  }
  ids
}

as_validation <- function(validation, data) {
  if (is.data.frame(validation) && !is.null(data[["coding"]])) {
    validation <- list(x = validation, y = NULL)
  }
  parts <- names(validation)
  if (!is.list(validation) || !all(c("x", "y") %in% parts) ||
        !all(parts %in% c("x", "y", "weights", "offset"))) {
    fail("validation must be a list of x and y, and of weights and offset if there are any")
  }
  held_out <- as_trial_data(outline_of(data), validation$x, validation$y, validation$weights,
                            validation$offset, prefix = "validation$")
  unknown <- setdiff(held_out$classes, c(data$classes, data$levels))
  if (length(unknown) > 0) {
    fail("validation$y has labels that y lacks: ", quoted(unknown),
         if (!data$multi.label) "; if they are true classes, make y a factor with those levels")
  }
  held_out
}

# What a fit to this data will say of its features and classes.
outline_of <- function(data) {
  list(dim = data$x$columns, featurenames = data$features, classnames = data$classes,
       classes = data$as_given, offset = !is.null(data$offsets), multi.label = data$multi.label,
       coding = data[["coding"]], indicators = data[["indicators"]])
}

# The library's three steps: fit all the data, score each fold, and combine. Each node is sent the
# data once.
run_on_cluster <- function(problem, selection, cluster) {
  if (!inherits(cluster, "cluster")) fail("cluster must come from parallel::makeCluster()")
  if (!is.null(selection$validation)) fail("cluster does not go with validation")
  if (selection$keep == 1) fail("cluster does not go with keep; use threads")
  check_one_setting(problem$options[option_names[comparable_options]],
                    "to compare settings, use threads in place of cluster")
  study <- list(data = problem$data, options = problem$options, selection = selection)
  layout <- .Call(C_assign_folds, study)
  study$selection$width <- layout$width
  check_nodes(cluster)
  fitted <- run_fit(problem)
  if ("stopped" %in% status_names(fitted$status)) return(fitted)
  study$lambda <- fitted$lambda
  shares <- parallel::splitIndices(layout$folds, min(layout$folds, length(cluster)))
  results <- do.call(c, parallel::clusterApply(cluster, shares, score_folds, study))
  if (!all(vapply(results, is.list, NA))) fail(stale_cluster)
  gather <- function(part) unlist(lapply(results, `[[`, part))
  .Call(C_combine_folds, c(study, list(
    model = fitted$model, scores = gather("scores"), converged = gather("converged"),
    start = problem$start
  )))
}

score_folds <- function(folds, study) {
  lapply(folds, function(fold) .Call(C_score_fold, c(study, fold = fold - 1)))
}

stale_cluster <- "cluster is still answering an interrupted call; make a new one"

check_nodes <- function(cluster) {
  versions <- parallel::clusterEvalQ(cluster, {
    if (requireNamespace("proxfit", quietly = TRUE)) getNamespaceVersion("proxfit") else "none"
  })
  if (!all(vapply(versions, is.character, NA))) fail(stale_cluster)
  here <- getNamespaceVersion("proxfit")
  node <- match(FALSE, unlist(versions) == here)
  if (!is.na(node)) {
    fail("node ", node, " of cluster needs proxfit ", here, ", and has ", versions[[node]])
  }
}
