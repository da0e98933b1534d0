# tidy() and glance(), with the columns that broom gives for glmnet.

as_tibble <- function(table) {
  structure(table, row.names = seq_len(nrow(table)), class = c("tbl_df", "tbl", "data.frame"))
}

tidy_path <- function(x, return_zeros = FALSE, ...) {
  refuse_extra(..., .known = c("x", "return_zeros"))
  fit <- path_of(x)
  return_zeros <- as_flag(return_zeros, "return_zeros")
  warn_unless_converged(fit)
  steps <- seq_along(fit$lambda)
  of_class <- function(coefficients, class) {
    term <- coefficients@i + 1L
    step <- rep(steps, diff(coefficients@p))
    estimate <- coefficients@x
    if (return_zeros) {
      term <- rep(seq_len(nrow(coefficients)), length(steps))
      step <- rep(steps, each = nrow(coefficients))
      estimate <- as.vector(coefficients)
    }
    data.frame(
      class = rep(class, length(term)), term = rownames(coefficients)[term], step = as.double(step),
      estimate = estimate, lambda = fit$lambda[step], dev.ratio = fit$dev.ratio[step]
    )[order(term, step), ]
  }
  by_class <- coefficients_at(fit, steps)
  table <- do.call(rbind, unname(Map(of_class, by_class, names(by_class))))
  as_tibble(if (is.list(fit$beta)) table else table[-1])
}

tidy_cv <- function(x, ...) {
  refuse_extra(..., .known = "x")
  cv <- upgraded(x)
  as_tibble(data.frame(lambda = cv$lambda, estimate = cv$cvm, std.error = cv$cvsd,
                       conf.low = cv$cvlo, conf.high = cv$cvup, nzero = cv$nzero))
}

glance_path <- function(x, ...) {
  refuse_extra(..., .known = "x")
  fit <- path_of(x)
  as_tibble(data.frame(nulldev = fit$nulldev, npasses = as.integer(sum(fit$iterations)),
                       nobs = fit$nobs))
}

glance_cv <- function(x, ...) {
  refuse_extra(..., .known = "x")
  cv <- upgraded(x)
  as_tibble(data.frame(lambda.min = cv$lambda.min, lambda.1se = cv$lambda.1se,
                       nobs = path_of(cv)$nobs))
}
