# Fitting a path.

proxfit <- function(x, y, penalty = "exclusive", ..., weights = NULL, offset = NULL, alpha = 1,
                    lambda = NULL, nlambda = NULL, lambda.min.ratio = NULL, standardize = TRUE,
                    intercept = TRUE, penalty.factor = NULL, family = NULL,
                    p = NULL, q = NULL, by = NULL, unpowered = FALSE,
                    loss = "log", margin = NULL, nu = NULL,
                    solver = "auto", tol = NULL, maxit = NULL, threads = 1, trace.it = FALSE,
                    memory.limit = NULL, gamma = NULL, norm.bound = NULL, keep.trace = FALSE,
                    check.curvature = FALSE, groups = NULL, group.ratio = NULL,
                    lower.limits = NULL, upper.limits = NULL, class.weights = NULL,
                    multi.label = FALSE, start = NULL, max.nonzeros = NULL, dfmax = NULL,
                    relax = !is.null(relax.strength), relax.strength = NULL) {
  refuse_extra(..., .known = names(formals(proxfit)))
  check_one_setting(mget(comparable_options), "give one, or compare them with cv.proxfit()")
  problem <- as_problem(environment())
  call <- recorded_call(match.call(), "proxfit", problem$data$x$rows)
  found <- run_fit(problem)
  fit <- new_fit(found, problem$data, call)
  warn_of_new_fit(fit, found)
  warn_of_separation(fit, problem$data)
  fit
}

# The checked arguments in a frame of proxfit().
as_problem <- function(frame) {
  multi.label <- as_flag(frame$multi.label, "multi.label")
  data <- as_training_data(frame$x, frame$y, frame$weights, frame$offset, multi.label)
  options <- as_fit_options(mget(names(option_names), frame), data)
  check_relax(options)
  check_family(frame$family, length(data$classes), multi.label)
  check_numbers_in_text(data)
  progress <- frame$trace.it
  if (!is.function(progress)) progress <- as_flag(progress, "trace.it")
  list(data = data, options = options, progress = progress, start = as_start(frame$start))
}

# The bytes of the model to start from.
as_start <- function(start) if (!is.null(start)) path_of(start, "start")$model

# A continuous response has rare values, so classes that all have this many rows need no check.
ample_class_size <- 10

# The library checks for a continuous response when it fits numeric classes. A model of text must
# keep its classes as text, in a file too, so they are checked by a fit with nothing to estimate.
check_numbers_in_text <- function(data) {
  decimal <- "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$"
  if (!data$is_text || min(tabulate(data$labels + 1L)) >= ample_class_size) return()
  if (!all(grepl(decimal, data$classes) & is.finite(value_of(data$classes)))) return()
  run_fit(list(
    data = list(x = as_view(numeric(data$x$rows), "x"), labels = data$labels,
                classes = data$classes, numeric = 1),
    options = as_options(list(penalty = "lasso", lambda = 1, intercept = FALSE))
  ))
}

# The labels decide the family, so this argument of glmnet's can only confirm it.
check_family <- function(family, classes, multi.label) {
  if (is.null(family)) return()
  family <- as_choice(family, "family", c("binomial", "multinomial"))
  if (multi.label && family != "binomial") {
    fail("family is ", quoted(family), ", but each of several labels is binomial; leave family out")
  }
  if (!multi.label && classes >= 2 && (classes == 2) != (family == "binomial")) {
    fail("family is ", quoted(family), ", but y has ", classes, " classes; leave family out")
  }
}

run_fit <- function(problem, selection = NULL) {
  progress <- problem$progress
  if (isTRUE(progress)) {
    bar <- utils::txtProgressBar(style = 3, file = stderr())
    on.exit(close(bar))
    progress <- function(done, total, lambda) utils::setTxtProgressBar(bar, done / max(total, 1))
  }
  found <- .Call(C_fit, list(
    data = problem$data, options = problem$options, selection = selection, start = problem$start,
    progress = if (is.function(progress)) progress
  ))
  # A path may end before its last lambda.
  if (isTRUE(problem$progress)) progress(1, 1)
  found
}
