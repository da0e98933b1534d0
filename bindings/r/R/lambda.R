# Finding the fits that `s` asks for. Nothing is interpolated or clamped.

# Named lambdas. NULL is the whole path.
as_lambdas <- function(s, object) {
  fit <- path_of(object)
  if (is.null(s)) return(stats::setNames(fit$lambda, paste0("s", seq_along(fit$lambda) - 1)))
  if (length(s) == 0) fail("s is empty")
  if (is.character(s)) {
    if (!inherits(object, "cv.proxfit")) fail("s is ", quoted(s), ", which needs cv.proxfit()")
    chosen <- vapply(s, as_choice, "", "s", c("lambda.1se", "lambda.min"), USE.NAMES = FALSE)
    return(unlist(object[chosen]))
  }
  labels <- if (is.null(names(s))) paste0("s", seq_along(s)) else names(s)
  stats::setNames(as.vector(as_finite(s, "s", least = 0)), labels)
}

# Each lambda's place on the path, to a relative 1e-6 as in the library, or NA.
places_on_path <- function(lambdas, fit) {
  nearest <- vapply(lambdas, function(lambda) which.min(abs(fit$lambda - lambda)), 0L)
  replace(nearest, abs(fit$lambda[nearest] - lambdas) > 1e-6 * fit$lambda[nearest], NA)
}

indices_of <- function(lambdas, fit, remedy = "Fit it with lambda = s") {
  index <- places_on_path(lambdas, fit)
  if (!anyNA(index)) return(index)
  lambda <- lambdas[is.na(index)][1]
  nearest <- utils::tail(utils::head(fit$lambda, max(sum(fit$lambda > lambda) + 1, 2)), 2)
  fail("s = ", lambda, " is not on the path; the nearest ",
       if (length(nearest) == 1) "is " else "are ", paste(signif(nearest, 8), collapse = " and "),
       ". ", remedy)
}

# One place on the path: by default lambda.1se, or the last lambda of a plain fit.
one_index <- function(s, object) {
  fit <- path_of(object)
  if (is.null(s)) s <- if (inherits(object, "cv.proxfit")) "lambda.1se" else min(fit$lambda)
  if (length(s) != 1) fail("s must be one lambda")
  unname(indices_of(as_lambdas(s, object), fit))
}

# Fits the path again as far as these lambdas, and with them. The old lambdas give the same warm
# starts as before, and their objectives show whether the data is the same.
refit <- function(fit, lambdas, x, y, weights, offset) {
  if (is.null(x) || is.null(y)) fail("exact = TRUE needs the x and y that the model was fitted to")
  if (!is.null(fit$options[["norm.bound"]])) fail("a fit with norm.bound has no path to refit")
  old <- seq_len(min(sum(fit$lambda > min(lambdas)) + 1, length(fit$lambda)))
  options <- fit$options[!names(fit$options) %in% c("lambda", "nlambda", "lambda.min.ratio")]
  data <- as_trial_data(fit, x, y, weights, offset)
  data[c("as_given", "features")] <- list(fit$classes, fit$featurenames)
  options <- as_options(c(options, list(lambda = c(fit$lambda[old], lambdas))))
  again <- new_fit(run_fit(list(data = data, options = options)), data)
  if (!identical(again$classnames, fit$classnames) || !same_objectives(fit, again, old)) {
    fail("x, y, weights and offset are not those that the model was fitted to")
  }
  warn_unless_converged(again)
  again
}

# A non-convex fit has no gap, and can be compared only before the first new lambda.
same_objectives <- function(fit, again, old) {
  new <- match(fit$lambda[old], again$lambda)
  slack <- fit$gap[old] + again$gap[new]
  slack[is.na(slack) & new == old] <- 0
  difference <- abs(fit$objective[old] - again$objective[new])
  all(difference <= slack + 1e-6 * fit$objective[old], na.rm = TRUE)
}
