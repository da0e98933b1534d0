# Finding the fits that `s` asks for. They may be interpolated, and are never clamped.

# Named lambdas. NULL is the whole path.
as_lambdas <- function(s, object) {
  fit <- path_of(object)
  if (is.null(s)) return(stats::setNames(fit$lambda, paste0("s", seq_along(fit$lambda) - 1)))
  if (length(s) == 0) fail("s is empty")
  if (is.character(s)) {
    if (!inherits(object, "cv.proxfit")) {
      fail("s is ", quoted(s), ", which needs the whole result of cv.proxfit()")
    }
    chosen <- vapply(s, as_choice, "", "s", c("lambda.1se", "lambda.min"), USE.NAMES = FALSE)
    return(unlist(object[chosen]))
  }
  s <- plain_numbers(s, "s")
  labels <- if (is.null(names(s))) paste0("s", seq_along(s)) else names(s)
  stats::setNames(as.vector(as_finite(s, "s", least = 0)), labels)
}

# Each lambda's place on the path, to a relative 1e-6 as in the library, or NA.
places_on_path <- function(lambdas, fit) {
  nearest <- vapply(lambdas, function(lambda) which.min(abs(fit$lambda - lambda)), 0L)
  replace(nearest, abs(fit$lambda[nearest] - lambdas) > 1e-6 * fit$lambda[nearest], NA)
}

# A fit that holds these lambdas, and their places in it. It warns if any has not converged, or is
# made from a fit that has not.
fits_at <- function(lambdas, fit,
                    remedy = "Fit it with lambda = s, or predict with exact = TRUE") {
  index <- places_on_path(lambdas, fit)
  above <- findInterval(-lambdas[is.na(index)], -fit$lambda)
  source <- fit
  sources <- c(index[!is.na(index)], above[above > 0], above + 1)
  if (anyNA(index)) {
    found <- withCallingHandlers(
      .Call(C_interpolate, list(model = fit$model, lambda = unname(lambdas))),
      error = function(cause) {
        fail(sub("^lambda ", "s = ", in_r_digits(conditionMessage(cause))), ". ", remedy)
      }
    )
    fit <- new_fit(found)
    fit[c("classes", "coding")] <- source[c("classes", "coding")]
    index <- places_on_path(lambdas, fit)
  }
  warn_unless_converged(source, sources)
  list(fit = fit, index = index)
}

# The one lambda to use when none is named: a cross-validation's default, or the end of a path if
# the user chose that end, as with a budget. A default path runs on until it overfits.
default_s <- function(object) {
  object <- upgraded(object)
  if (inherits(object, "cv.proxfit")) {
    return(as_choice(object$default, "the object's default", default_choices))
  }
  count <- length(object$lambda)
  has_given_end <- any(c("lambda", "lambda.min.ratio") %in% names(object$options),
                       object$ended.at.budget)
  if (count > 1 && !has_given_end) {
    fail("no lambda was chosen among the ", count, " of this path, and the last one usually ",
         "overfits; give s, or pass the whole result of cv.proxfit()")
  }
  min(object$lambda)
}

one_s <- function(s, object) {
  if (is.null(s)) s <- default_s(object)
  if (length(s) != 1) fail("s must be one lambda")
  s
}

one_fit_at <- function(s, object) {
  fits_at(unname(as_lambdas(one_s(s, object), object)), path_of(object))
}
