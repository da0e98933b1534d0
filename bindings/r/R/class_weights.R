# Class weights: "balanced", or factors that are named after classes.

# The library's options for them.
class_weight_options <- function(class.weights, data) {
  if (is.null(class.weights)) return(NULL)
  if (identical(class.weights, "balanced")) return(list("balanced-classes" = 1))
  list("class-weights" = class_factors(class.weights, data))
}

# A factor for each class, in order. A class that is not named gets 1.
class_factors <- function(class.weights, data) {
  labels <- as_feature_names(names(class.weights))
  if (!is.numeric(class.weights) || is.null(labels) || "" %in% setdiff(labels, data$classes)) {
    fail('class.weights must be "balanced", or numbers that are each named after a class')
  }
  factors <- as.vector(plain_numbers(class.weights, "class.weights"))
  places <- match(labels, data$classes)
  if (is.numeric(data$as_given)) {
    places[is.na(places)] <- match(value_of(labels[is.na(places)]), data$as_given)
  }
  if (anyNA(places)) {
    fail("class.weights names ", quoted(labels[is.na(places)]), ", but the classes of y are ",
         quoted(data$classes))
  }
  if (anyDuplicated(places)) {
    fail("class.weights names the class ", quoted(labels[anyDuplicated(places)]), " twice")
  }
  at <- match(FALSE, is.finite(factors) & factors > 0)
  if (!is.na(at)) {
    fail("class.weights is ", factors[at], " for ", quoted(labels[at]),
         "; it must be positive and finite")
  }
  replace(rep(1, length(data$classes)), places, factors)
}

# The weight that each example has in the objective, up to a common factor.
objective_weights <- function(data, class.weights) {
  weights <- if (is.null(data$weights)) rep(1, data$x$rows) else data$weights
  if (is.null(class.weights)) return(weights)
  if (identical(class.weights, "balanced")) {
    return(weights / stats::ave(weights, data$labels, FUN = sum))
  }
  weights * class_factors(class.weights, data)[data$labels + 1]
}
