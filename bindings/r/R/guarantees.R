# Certified radii, the worst-case hinge loss and generalisation bounds.

# A norm is the name of a convex penalty, or a list of a mixed norm's p, q and by.
as_norm <- function(norm) {
  if (is.null(norm)) return(NULL)
  if (is.character(norm)) return(list(penalty = as_code(norm, "penalty")))
  if (!is.list(norm) || is.null(names(norm)) || !all(names(norm) %in% c("p", "q", "by"))) {
    fail("norm must be the name of a penalty, or a list of p, q and by")
  }
  as_options(c(list(penalty = "mixed"), norm))
}

# The arguments that pick one fit.
one_fit <- function(object, s) {
  at <- one_fit_at(s, object)
  list(model = at$fit$model, index = at$index - 1)
}

as_noise <- function(noise, norm) {
  noise <- as_choice(noise, "noise", c("linf", "l2", "per-class"))
  if (noise != "per-class" && !is.null(norm)) fail('norm goes with noise = "per-class"')
  list(noise = as_code(noise, "noise"), options = as_norm(norm))
}

as_query <- function(object, newx, newoffset) {
  fit <- path_of(object)
  x <- as_new_view(newx, fit, "newx")
  list(x = x, offsets = as_new_offsets(newoffset, "newoffset", newx, x$rows, fit))
}

like_weights <- function(values, fit) {
  classes <- names(weights_by_class(fit))
  matrix(values, ncol = length(classes), byrow = TRUE, dimnames = list(fit$featurenames, classes))
}

certified_radii <- function(object, newx, s = NULL, noise = c("linf", "l2", "per-class"),
                            norm = NULL, newoffset = NULL) {
  query <- as_query(object, newx, newoffset)
  radii <- .Call(C_certified_radii, c(one_fit(object, s), query, as_noise(noise, norm)))$value
  stats::setNames(radii, query$x$names[[1]])
}

weakest_direction <- function(object, newx, row = 1, s = NULL, noise = c("linf", "l2", "per-class"),
                              norm = NULL, newoffset = NULL) {
  fit <- path_of(object)
  query <- c(as_query(object, newx, newoffset), as_noise(noise, norm))
  query$row <- as_count(row, "row", most = query$x$rows) - 1
  direction <- .Call(C_weakest_direction, c(one_fit(object, s), query))$value
  if (query$noise == as_code("per-class", "noise")) return(like_weights(direction, fit))
  stats::setNames(direction, fit$featurenames)
}

certified_accuracy <- function(object, newx, newy, radius, s = NULL,
                               noise = c("linf", "l2", "per-class"), norm = NULL, weights = NULL,
                               newoffset = NULL) {
  if (length(radius) == 0) fail("radius is empty")
  .Call(C_certified_accuracy, c(one_fit(object, s), as_noise(noise, norm), list(
    data = as_trial_data(path_of(object), newx, newy, weights, newoffset, prefix = "new"),
    radius = as_finite(radius, "radius", least = 0)
  )))$value
}

trial <- function(object, x, y, s, offset = NULL) {
  data <- as_trial_data(path_of(object), x, y, offset = offset)
  if (!is.null(data$observations)) fail("y must be one label for each row, and not counts")
  c(one_fit(object, s), list(data = data))
}

robust_loss <- function(object, x, y, budget, s = NULL, noise.set = c("repaired", "paper"),
                        norm = NULL, offset = NULL) {
  found <- .Call(C_robust_loss, c(trial(object, x, y, s, offset), list(
    budget = as_number(budget, "budget"), noise.set = as_code(noise.set, "noise.set"),
    options = as_norm(norm)
  )))
  exact <- found$exact == 1
  list(
    value = found$value, exact = exact, nominal = found$nominal, regularised = found$regularised,
    rows = if (exact) as.integer(found$examples + 1),
    noise = if (exact) like_weights(found$noise, path_of(object))
  )
}

clipped_hinge_loss <- function(object, x, y, s = NULL, offset = NULL) {
  .Call(C_clipped_hinge_loss, trial(object, x, y, s, offset))$value
}

as_numbers <- function(...) Map(as_number, list(...), ...names())

bound <- function(kind, object, x, y, s, numbers) {
  if (path_of(object)$offset) fail("the bounds do not go with a model that has an offset")
  .Call(C_bound, c(trial(object, x, y, s), kind = kind, numbers))
}

bound_margin <- function(object, x, y, s = NULL, delta = 0.05) {
  bound("margin", object, x, y, s, as_numbers(delta = delta))
}

bound_fitted_norm <- function(object, x, y, s = NULL, delta = 0.05, unit = 1) {
  bound("fitted-norm", object, x, y, s, as_numbers(delta = delta, unit = unit))
}

bound_fixed_norm <- function(object, x, y, norm.limit, x.limit, s = NULL, delta = 0.05) {
  numbers <- as_numbers(norm.limit = norm.limit, x.limit = x.limit, delta = delta)
  bound("fixed-norm", object, x, y, s, numbers)
}

bound_lq <- function(object, x, y, q, norm.limit, x.limit, s = NULL, delta = 0.05) {
  numbers <- as_numbers(q = q, norm.limit = norm.limit, x.limit = x.limit, delta = delta)
  bound("lq", object, x, y, s, numbers)
}

lq_sample_size <- function(features, norm.limit, x.limit, epsilon, delta = 0.05) {
  .Call(C_lq_sample_size, c(
    as_numbers(norm.limit = norm.limit, x.limit = x.limit, epsilon = epsilon, delta = delta),
    features = as_count(features, "features", most = 2^52)
  ))$value
}

gaussian_complexity <- function(x, columns, norm = "exclusive", draws = 100) {
  if (is.null(norm)) fail("norm must be the name of a penalty, or a list of p, q and by")
  .Call(C_gaussian_complexity, list(
    x = as_view(x, "x"), columns = as_count(columns, "columns"), options = as_norm(norm),
    draws = as_count(draws, "draws", least = 2), seed = random_seed()
  ))
}
