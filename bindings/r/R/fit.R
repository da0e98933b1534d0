# Fitting a path.

proxfit <- function(x, y, penalty = "exclusive", ..., weights = NULL, offset = NULL, alpha = 1,
                    lambda = NULL, nlambda = NULL, lambda.min.ratio = NULL, standardize = TRUE,
                    intercept = TRUE, penalty.factor = NULL, family = NULL,
                    p = NULL, q = NULL, by = NULL, unpowered = FALSE,
                    loss = "log", margin = NULL, nu = NULL,
                    solver = "auto", tol = NULL, maxit = NULL, threads = 1, trace.it = FALSE,
                    memory.limit = NULL, gamma = NULL, norm.bound = NULL, keep.trace = FALSE,
                    check.curvature = FALSE) {
  refuse_extra(..., .known = names(formals(proxfit)))
  problem <- as_problem(environment())
  fit <- new_fit(run_fit(problem), problem$data, match.call())
  warn_unless_converged(fit)
  fit
}

# The checked arguments in a frame of proxfit().
as_problem <- function(frame) {
  options <- as_options(mget(names(option_names), frame))
  data <- as_training_data(frame$x, frame$y, frame$weights, frame$offset)
  if (!is.null(frame$penalty.factor)) {
    check_length(frame$penalty.factor, "penalty.factor", data$x$columns, "column of x")
  }
  check_family(frame$family, length(data$classes))
  progress <- frame$trace.it
  if (!is.function(progress)) progress <- as_flag(progress, "trace.it")
  list(data = data, options = options, progress = progress)
}

# The labels decide the family, so this argument of glmnet's can only confirm it.
check_family <- function(family, classes) {
  if (is.null(family)) return()
  family <- as_choice(family, "family", c("binomial", "multinomial"))
  if (classes >= 2 && (classes == 2) != (family == "binomial")) {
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
    data = problem$data, options = problem$options, selection = selection,
    progress = if (is.function(progress)) progress
  ))
  # A path may end before its last lambda.
  if (isTRUE(problem$progress)) progress(1, 1)
  found
}

remedies <- c(
  "max-iter" = "ran out of iterations; raise maxit or tol",
  stalled = "stalled; there may be no finite minimum, or tol is below rounding",
  "memory-limit" = "ends the path, since the next would pass memory.limit"
)

warn_unless_converged <- function(fit) {
  for (status in intersect(names(remedies), fit$status)) {
    at <- which(fit$status == status)
    warn("the fit at lambda ", signif(fit$lambda[at[1]], 6), " (number ", at[1], ") ",
         if (length(at) > 1) paste("and", length(at) - 1, "more "), remedies[[status]],
         ". See $status and $gap")
  }
}
