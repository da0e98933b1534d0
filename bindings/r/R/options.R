# R's arguments as the library's options, and back.

option_names <- c(
  penalty = "penalty", p = "p", q = "q", by = "by", unpowered = "unpowered", alpha = "alpha",
  penalty.factor = "penalty-factors", loss = "loss", margin = "margin", nu = "nu",
  intercept = "intercept", standardize = "standardize", lambda = "lambda", nlambda = "n-lambda",
  lambda.min.ratio = "lambda-min-ratio", solver = "solver", tol = "tol", maxit = "max-iter",
  threads = "threads", memory.limit = "memory-limit", gamma = "gamma", norm.bound = "norm-bound",
  keep.trace = "trace", check.curvature = "check-curvature", groups = "groups",
  group.ratio = "group-ratio", lower.limits = "lower", upper.limits = "upper",
  class.weights = "class-weights", max.nonzeros = "max-nonzeros", dfmax = "max-features",
  relax = "relax", relax.strength = "relax-strength", pmax = "max-path-features",
  exclude = "excluded"
)

named_options <- c("penalty", "by", "loss", "solver")
flag_options <- c("unpowered", "intercept", "standardize", "keep.trace", "check.curvature",
                  "relax")
list_options <- c("lambda", feature_options)
count_options <- c("nlambda", "maxit", "threads", budget_options)

as_option <- function(value, name) {
  if (name %in% named_options) return(as_code(value, name))
  if (name %in% flag_options) return(as.double(as_flag(value, name)))
  if (name %in% count_options) return(as_count(value, name))
  if (name == "exclude") return(value - 1)
  if (name == "memory.limit") return(min(as_count(value, name, most = Inf), 2^63))
  if (name %in% list_options) as_list_option(value, name) else as_number(value, name)
}

as_list_option <- function(value, name) {
  if (length(value) == 0) fail(name, " is empty")
  if (name == "penalty.factor") return(as_penalty_factors(value))
  if (name == "groups") return(as_groups(value))
  if (name %in% limit_options) return(as_limits(value, name))
  as.vector(as_finite(value, name, least = 0))
}

as_option_values <- function(values, name) {
  if (!name %in% comparable_options || length(values) < 2) return(as_option(values, name))
  vapply(plain_numbers(values, name), as_option, 0, name, USE.NAMES = FALSE)
}

# NULL leaves an option at the library's default.
as_options <- function(arguments, convert = as_option) {
  given <- arguments[!vapply(arguments, is.null, NA)]
  stats::setNames(Map(convert, given, names(given)), option_names[names(given)])
}

# The options of a fit to this data. Those that settings are made of may have several values.
as_fit_options <- function(arguments, data) {
  options <- as_options(arguments[names(arguments) != "class.weights"], as_option_values)
  c(in_feature_order(options, arguments, data),
    class_weight_options(arguments[["class.weights"]], data))
}

# The options that a model was fitted with, as arguments of proxfit().
options_of <- function(found) {
  held <- stats::setNames(found[paste0("option:", option_names)], names(option_names))
  held <- held[lengths(held) > 0 & names(held) != "threads"]
  for (name in intersect(named_options, names(held))) {
    held[[name]] <- enumeration(name)[held[[name]] + 1]
  }
  flags <- intersect(flag_options, names(held))
  held[flags] <- lapply(held[flags], as.logical)
  if (!is.null(held[["exclude"]])) held$exclude <- as.integer(held$exclude + 1)
  if (!held[["relax"]]) held[["relax"]] <- NULL
  if (!is.null(held[["class.weights"]])) names(held$class.weights) <- found$classes
  if (found[["option:balanced-classes"]] == 1) held$class.weights <- "balanced"
  held
}
