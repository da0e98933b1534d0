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
                    relax = !is.null(relax.strength), relax.strength = NULL,
                    pmax = NULL, exclude = NULL, data = NULL) {
  call <- respelt_call(match.call(), names(formals(proxfit)))
  if (!identical(names(call), names(match.call()))) return(eval(call, parent.frame()))
  refuse_extra(..., .known = names(formals(proxfit)))
  check_one_setting(mget(comparable_options), "give one, or compare them with cv.proxfit()")
  problem <- as_problem(environment())
  call <- recorded_call(call, "proxfit", length(given_rows(problem$data)))
  found <- run_fit(problem)
  fit <- new_fit(found, problem$data, call)
  warn_of_new_fit(fit, found)
  warn_of_separation(fit, problem$data)
  fit
}

# The examples in a frame of proxfit(): x, y, weights and offset. A formula or a data frame with
# text also gives what design_of() found.
examples_of <- function(frame) {
  if (inherits(frame$x, "formula")) return(examples_of_formula(frame))
  if (!is.null(frame$data)) fail("data goes with a formula")
  if (eval(quote(missing(y)), frame)) fail("y is missing; give the labels, or a formula as x")
  given <- list(y = frame$y, weights = frame$weights, offset = frame$offset)
  design <- frame_design(frame$x)
  c(given, if (is.null(design)) list(x = frame$x) else design)
}

# As in glm(), weights and offset may name columns of the data.
examples_of_formula <- function(frame) {
  has_y <- !eval(quote(missing(y)), frame)
  if (has_y && !is.null(frame$data)) fail("y does not go with a formula, which names the response")
  data <- as_formula_data(if (has_y) frame$y else frame$data)
  side <- eval(quote(list(weights = substitute(weights), offset = substitute(offset))), frame)
  is_column <- vapply(side, function(code) any(free_names(code) %in% names(data)), NA)
  design <- formula_design(frame$x, data, side[is_column])
  given <- c(design$side, mget(names(side)[!is_column], frame))
  if (!is.null(design$offset) && !is.null(given$offset)) {
    fail("the formula has an offset, so the argument offset does not go with it")
  }
  c(design[names(design) != "offset"], given["weights"],
    list(offset = if (is.null(given$offset)) design$offset else given$offset))
}

# The checked arguments in a frame of proxfit().
as_problem <- function(frame) {
  arguments <- mget(names(option_names), frame)
  check_glmnet_meanings(arguments)
  multi.label <- as_flag(frame$multi.label, "multi.label")
  family <- as_family(frame$family)
  given <- examples_of(frame)
  data <- c(as_training_data(given$x, given$y, given$weights, given$offset, multi.label,
                             family = family),
            given[intersect(c("coding", "indicators", "label"), names(given))])
  if (isFALSE(given$intercept)) arguments$intercept <- FALSE
  if (identical(arguments$groups, "columns")) arguments$groups <- groups_by_column(given)
  options <- as_fit_options(arguments[names(arguments) != "exclude"], data)
  rule <- exclusion_rule(arguments$exclude, options[["penalty-factors"]],
                         given[c("x", "y", "weights")], data)
  check_relax(options)
  check_family(family, length(data$classes), multi.label)
  check_numbers_in_text(data)
  progress <- frame$trace.it
  if (!is.function(progress)) progress <- as_flag(progress, "trace.it")
  list(data = data, options = with_exclusions(options, rule()), progress = progress,
       start = as_start(frame$start), filter = if (is.function(arguments$exclude)) rule)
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
