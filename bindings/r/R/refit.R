# exact = TRUE: fitting lambdas that are not on the path, to the data that the path was fitted to.

checksum_of <- function(data) .Call(C_checksum, list(data = data))$checksum

other_data <- "x, y, weights and offset are not those that the model was fitted to"

# A model from a file has no checksum, but its last fit must still have the loss that it had.
as_original_data <- function(fit, x, y, weights, offset) {
  if (is.null(x) || is.null(y) && is.null(fit[["coding"]])) {
    fail("exact = TRUE needs the x and y that the model was fitted to",
         if (!is.null(fit[["coding"]])) "; for a formula, give the data frame as x")
  }
  data <- as_trial_data(fit, x, y, weights, offset)
  data[c("as_given", "features", "coding")] <- list(fit$classes, fit$featurenames, fit[["coding"]])
  if (!is.null(fit$featurenames)) data$indicators <- indicators_of(fit)
  is_same <- identical(data$classes, fit$classnames) &&
    if (is.na(fit$checksum)) same_loss(fit, data) else checksum_of(data) == fit$checksum
  if (!is_same) fail(other_data)
  data
}

# The relative difference in a loss or an objective that rounding may explain.
rounding_slack <- 1e-6

# The losses of several labels add up, and a label that is constant stays out of the objective.
example_losses <- function(fit, data, scores, weights) {
  options <- as_options(fit$options[intersect(c("loss", "margin", "nu"), names(fit$options))])
  losses <- function(scores, labels) {
    .Call(C_loss_value, list(scores = scores, labels = as.double(labels), options = options))$value
  }
  if (!fit$multi.label) return(losses(by_row(scores), data$labels))
  has_label <- label_indicators(data)
  varies <- colSums(has_label[weights > 0, , drop = FALSE]) %% sum(weights > 0) != 0
  rowSums(matrix(losses(scores, has_label), data$x$rows)[, varies, drop = FALSE])
}

same_loss <- function(fit, data) {
  last <- length(fit$lambda)
  scores <- .Call(C_predict, list(
    model = fit$model, index = last - 1, type = "link", x = data$x, offsets = data$offsets
  ))$value
  weights <- objective_weights(data, fit$options[["class.weights"]])
  losses <- example_losses(fit, data, matrix(scores, data$x$rows), weights)
  loss <- stats::weighted.mean(losses, weights)
  isTRUE(abs(loss - fit$loss[last]) <= rounding_slack * fit$objective[last])
}

# Fits the path again as far as these lambdas, and with them. The old lambdas give the same warm
# starts as before, and their objectives show a change in the features that the last fit left out.
refit <- function(fit, lambdas, data) {
  if (!is.null(fit$options[["norm.bound"]])) fail("a fit with norm.bound has no path to refit")
  old <- seq_len(min(sum(fit$lambda > min(lambdas)) + 1, length(fit$lambda)))
  extent <- c("lambda", "nlambda", "lambda.min.ratio", budget_options)
  options <- with_strength_of(fit$options[!names(fit$options) %in% extent], fit)
  options <- as_fit_options(c(options, list(lambda = c(fit$lambda[old], lambdas))), data)
  found <- run_fit(list(data = data, options = options))
  again <- new_fit(found, data)
  # A warm start may have led a non-convex fit to other minima, so go on from those.
  if (anyNA(fit$gap) && !same_objectives(fit, again, old)) {
    found <- run_fit(list(data = data, options = options, start = fit$model))
    again <- new_fit(found, data)
  }
  if (!same_objectives(fit, again, old)) fail(other_data)
  warn_if_cut_short(again, found)
  check_budget(budget_of(fit), again, places_on_path(lambdas, again))
  again
}

# A non-convex fit has no gap, and can be compared only before the first new lambda.
same_objectives <- function(fit, again, old) {
  new <- match(fit$lambda[old], again$lambda)
  slack <- fit$gap[old] + again$gap[new]
  slack[is.na(slack) & new == old] <- 0
  if (is_relaxed(fit)) slack[!is_retraced(fit, old, new)] <- NA
  difference <- abs(fit$objective[old] - again$objective[new])
  all(difference <= slack + rounding_slack * fit$objective[old], na.rm = TRUE)
}

# A refit's objective jumps when one weight enters, which the start of a fit may decide. So it is
# evidence only where the path was walked as before, and only if there is no checksum. The last fit
# may have come from the search for a budget, or from an export.
is_retraced <- function(fit, old, new) is.na(fit$checksum) & new == old & old < length(fit$lambda)
