# A model for caret's train(), which tunes alpha and lambda as it does glmnet's.

proxfit_caret <- function(penalty = "exclusive", ...) {
  options <- list(penalty = as_choice(penalty, "penalty", enumeration("penalty")), ...)
  list(
    label = sprintf("proxfit (%s)", options$penalty),
    library = "proxfit",
    type = "Classification",
    parameters = data.frame(parameter = c("alpha", "lambda"), class = "numeric",
                            label = c("Mixing Percentage", "Regularization Parameter")),
    grid = caret_grid(options),
    loop = caret_loop,
    fit = caret_fit(options),
    predict = caret_predictor(function(fit, newdata, lambda, levels) {
      as.character(predict(fit, newdata, lambda, "class"))
    }),
    prob = caret_predictor(caret_probabilities),
    predictors = function(x, ...) feature_labels(x, features_at(x, 1)),
    varImp = function(object, ...) caret_importance(object),
    levels = function(x) x$obsLevels,
    sort = function(x) x[order(-x$lambda, -x$alpha), ]
  )
}

# Lambdas within the default path, without its ends: one is empty, and the other overfits.
caret_grid <- function(options) {
  force(options)
  function(x, y, len = NULL, search = "grid") {
    ends <- log(range(do.call(proxfit, c(list(x, y), options))$lambda))
    places <- if (search == "grid") seq_len(len) / (len + 1) else stats::runif(len)
    data.frame(alpha = 1, lambda = unique(exp(ends[1] + diff(ends) * places)))
  }
}

# One path for each alpha.
caret_loop <- function(grid) {
  lambdas <- lapply(split(grid$lambda, match(grid$alpha, grid$alpha)), sort)
  list(loop = data.frame(alpha = unique(grid$alpha), lambda = vapply(lambdas, min, 0)),
       submodels = lapply(unname(lambdas), function(all) data.frame(lambda = all[-1])))
}

# caret names a path's other lambdas only when it predicts. So the fit to a resample waits until
# then.
caret_fit <- function(options) {
  force(options)
  function(x, y, wts, param, last, ...) {
    further <- list(...)
    arguments <- c(list(x, y, weights = wts, alpha = param$alpha), options,
                   further[!names(further) %in% c("lev", "classProbs")])
    if (last) return(do.call(proxfit, c(arguments, lambda = param$lambda)))
    fit <- NULL
    list(fit_at = function(lambdas) {
      if (is.null(fit) || anyNA(places_on_path(lambdas, fit))) {
        fit <<- do.call(proxfit, c(arguments, list(lambda = lambdas)))
      }
      fit
    })
  }
}

caret_predictor <- function(at_lambda) {
  force(at_lambda)
  function(modelFit, newdata, submodels = NULL) { # nolint: object_name_linter. caret's name.
    lambdas <- c(modelFit$tuneValue$lambda, submodels$lambda)
    fit <- if (inherits(modelFit, "proxfit")) modelFit else modelFit$fit_at(lambdas)
    found <- lapply(lambdas, at_lambda, fit = fit, newdata = newdata, levels = modelFit$obsLevels)
    if (is.null(submodels)) found[[1]] else found
  }
}

# A resample may lack some of the `levels`.
caret_probabilities <- function(fit, newdata, lambda, levels) {
  found <- predict(fit, newdata, lambda, "response")
  found <- matrix(found, nrow(found))
  all <- matrix(0, nrow(found), length(levels), dimnames = list(NULL, levels))
  all[, fit$classnames] <- if (is.list(fit$beta)) found else cbind(1 - found, found)
  as.data.frame(all)
}

# The size of each weight times its feature's standard deviation.
caret_importance <- function(fit) {
  support <- support_at(fit, 1)
  classes <- if (is.list(fit$beta)) fit$classnames else "Overall"
  sizes <- matrix(0, fit$dim[1], length(classes),
                  dimnames = list(feature_labels(fit, seq_len(fit$dim[1])), classes))
  as.data.frame(replace(sizes, cbind(support$column, as.integer(support$class)),
                        abs(support$effect)))
}
