# Coefficients and predictions, in glmnet's shapes.

predict.proxfit <- function(object, newx, s = NULL,
                            type = c("link", "response", "class", "coefficients", "nonzero"), ...,
                            newoffset = NULL, newdata, exact = FALSE, x = NULL, y = NULL,
                            weights = NULL, offset = NULL) {
  refuse_extra(..., .known = names(formals(predict.proxfit)))
  fit <- path_of(object)
  type <- as_choice(type, "type", eval(formals(predict.proxfit)$type))
  lambdas <- as_lambdas(s, object)
  has_data <- any(lengths(list(x, y, weights, offset)) > 0)
  is_new <- is.na(places_on_path(lambdas, fit))
  again <- NULL
  if (!as_flag(exact, "exact")) {
    if (has_data) {
      fail("x, y, weights and offset go with exact = TRUE; new examples are newx and newoffset")
    }
  } else if (has_data || any(is_new)) {
    data <- as_original_data(fit, x, y, weights, offset)
    if (any(is_new)) again <- refit(fit, lambdas[is_new], data)
  }
  if (!type %in% weight_types) {
    if (missing(newx) == missing(newdata)) fail("give the examples as newx, or else as newdata")
    if (missing(newx)) newx <- newdata
  }
  results <- function(fit, at = TRUE) results_at(fit, lambdas[at], type, newx, newoffset)
  if (is.null(again)) return(results(fit))
  if (all(is_new)) return(results(again))
  # Lambdas on the path keep their fits, since another start may give another support.
  joined(Map(results, list(fit, again)[1 + is_new], seq_along(lambdas)), names(lambdas), type, fit)
}

# These types need no examples.
weight_types <- c("coefficients", "nonzero")

results_at <- function(fit, lambdas, type, newx, newoffset) {
  at <- fits_at(lambdas, fit, "To fit it, add exact = TRUE, x = and y =")
  fit <- at$fit
  index <- at$index
  if (type == "coefficients") return(per_column(fit, coefficients_at, index))
  if (type == "nonzero") return(per_column(fit, nonzero_at, index))
  predictions(fit, newx, newoffset, index, type)
}

# The results at single lambdas, in the shape of those at several.
joined <- function(parts, labels, type, fit) {
  if (type %in% weight_types) {
    bind <- if (type == "nonzero") c else cbind
    return(if (is.list(fit$beta)) do.call(Map, c(bind, parts)) else do.call(bind, parts))
  }
  kept <- if (fit$multi.label) 1:2 else -length(dim(parts[[1]]))
  array(unlist(parts), c(dim(parts[[1]])[kept], length(parts)),
        c(dimnames(parts[[1]])[kept], list(labels)))
}

predict.cv.proxfit <- function(object, newx, s, ...) {
  predict.proxfit(object, newx, if (missing(s)) default_s(object) else s, ...)
}

coef.proxfit <- function(object, s = NULL, ...) {
  predict.proxfit(object, s = s, type = "coefficients", ...)
}

coef.cv.proxfit <- function(object, s, ...) {
  coef.proxfit(object, if (missing(s)) default_s(object) else s, ...)
}

# The weights as a list by class, also for two classes, where they are those of the second.
weights_by_class <- function(fit) {
  if (is.list(fit$beta)) fit$beta else stats::setNames(list(fit$beta), fit$classnames[2])
}

feature_labels <- function(fit, features) {
  if (is.null(fit$featurenames)) sprintf("V%d", features) else fit$featurenames[features]
}

# One result for two classes, and otherwise a list of them by class.
per_column <- function(fit, extract, index) {
  results <- extract(fit, index)
  if (is.list(fit$beta)) results else results[[1]]
}

coefficients_at <- function(fit, index) {
  intercepts <- rbind(fit$a0)
  rows <- if (is.null(fit$featurenames)) {
    .Call(C_row_names, list(features = as.numeric(fit$dim[1])))$value
  } else {
    c("(Intercept)", fit$featurenames)
  }
  beta <- weights_by_class(fit)
  # Matrix's own subsetting and binding take time for every row, so the slots are filled here.
  Map(function(weights, column) {
    places <- lapply(index, entries_at, weights = weights)
    values <- Map(function(b, at) c(b[b != 0], weights@x[at]), intercepts[column, index], places)
    heads <- lapply(as.integer(intercepts[column, index] != 0), integer)
    joined <- methods::new("dgCMatrix")
    joined@Dim <- c(weights@Dim[1] + 1L, length(index))
    joined@p <- c(0L, cumsum(lengths(values, use.names = FALSE)))
    joined@i <- unlist(Map(function(head, at) c(head, weights@i[at] + 1L), heads, places),
                       use.names = FALSE)
    joined@x <- unlist(values, use.names = FALSE)
    joined@Dimnames <- list(rows, names(index))
    joined
  }, beta, seq_along(beta))
}

# The places in the slots of a dgCMatrix of one column's entries.
entries_at <- function(weights, index) weights@p[index] + seq_len(diff(weights@p[index + 0:1]))

nonzero_at <- function(fit, index) {
  lapply(weights_by_class(fit), function(weights) {
    lapply(index, function(at) weights@i[entries_at(weights, at)] + 1L)
  })
}

# Predictions, with NA for each row that lacks a feature which the fit at that lambda uses.
with_missing_rows <- function(value, x, fit, index) {
  dim(value) <- c(x$rows, length(value) / x$rows / length(index), length(index))
  for (at in seq_along(index)) {
    value[x$missing[x$missing[, 2] %in% features_at(fit, index[at]), 1], , at] <- NA
  }
  as.vector(value)
}

predictions <- function(fit, newx, newoffset, index, type) {
  x <- as_new_view(newx, fit, "newx", features_at(fit, index), lists_missing = TRUE)
  value <- .Call(C_predict, list(
    model = fit$model, index = index - 1, type = type, x = x,
    offsets = as_new_offsets(newoffset, "newoffset", newx, x$rows, fit)
  ))$value
  if (length(x$missing) > 0) value <- with_missing_rows(value, x, fit, index)
  names_classes <- type == "class" && !fit$multi.label
  if (names_classes) value <- fit$classes[value + 1L]
  by_class <- !names_classes && is.list(fit$beta)
  dim(value) <- c(x$rows, if (by_class) length(fit$classes), length(index))
  dimnames(value) <- c(list(x$names[[1]]), if (by_class) list(fit$classnames), list(names(index)))
  is_label_matrix <- type == "class" && fit$multi.label && length(index) == 1
  if (is_label_matrix) array(value, dim(value)[1:2], dimnames(value)[1:2]) else value
}
