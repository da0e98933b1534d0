# R's arguments as the library's options, and back.

option_names <- c(
  penalty = "penalty", p = "p", q = "q", by = "by", unpowered = "unpowered", alpha = "alpha",
  penalty.factor = "penalty-factors", loss = "loss", margin = "margin", nu = "nu",
  intercept = "intercept", standardize = "standardize", lambda = "lambda", nlambda = "n-lambda",
  lambda.min.ratio = "lambda-min-ratio", solver = "solver", tol = "tol", maxit = "max-iter",
  threads = "threads", memory.limit = "memory-limit", gamma = "gamma", norm.bound = "norm-bound",
  keep.trace = "trace", check.curvature = "check-curvature"
)

named_options <- c("penalty", "by", "loss", "solver")
flag_options <- c("unpowered", "intercept", "standardize", "keep.trace", "check.curvature")
list_options <- c("lambda", "penalty.factor")
count_options <- c("nlambda", "maxit", "threads")

as_option <- function(value, name) {
  if (name %in% named_options) return(as_code(value, name))
  if (name %in% flag_options) return(as.double(as_flag(value, name)))
  if (name %in% count_options) return(as_count(value, name))
  if (name == "memory.limit") return(min(as_count(value, name, most = Inf), 2^63))
  if (!name %in% list_options) return(as_number(value, name))
  if (length(value) == 0) fail(name, " is empty")
  as.vector(as_finite(value, name, least = 0))
}

# NULL leaves an option at the library's default.
as_options <- function(arguments) {
  given <- arguments[!vapply(arguments, is.null, NA)]
  stats::setNames(Map(as_option, given, names(given)), option_names[names(given)])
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
  held
}
