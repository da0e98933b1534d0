# Saying that a fit has not converged, when it is made and whenever it is used.

status_names <- function(codes) enumeration("status")[codes + 1]

remedies <- c(
  "max-iter" = "ran out of iterations; raise maxit or tol",
  stalled = "stalled; rounding lets no gap prove this tol",
  unbounded = paste("stalled; there may be no finite minimum,",
                    "or tol is below what rounding lets a gap prove"),
  stopped = "was stopped before it converged",
  "memory-limit" = "did not converge"
)

fit_at <- function(fit, at) {
  sentence("the fit at lambda ", signif(fit$lambda[at], 6), " (number ", at, ")")
}

# A penalty on every weight gives a finite minimum, and so do the hinges.
may_lack_a_minimum <- function(fit, at) {
  fit$options$loss == "log" && any(c(fit$lambda[at], fit$options$penalty.factor) == 0)
}

warn_of_separation <- function(fit, data) {
  if (!any(fit$options[["penalty.factor"]] == 0)) return()
  found <- .Call(C_separating_features,
                 list(data = data, options = as_fit_options(fit$options, data)))
  if (found$count == 0) return()
  warn("the feature ", quoted(feature_labels(fit, found$first + 1)),
       if (found$count > 1) sentence(" (and ", found$count - 1, " more)"),
       " has a penalty.factor of 0 and separates some classes from the rest, so the size of its ",
       "weight means nothing; give it a positive factor")
}

warn_unless_converged <- function(fit, index = seq_along(fit$lambda)) {
  if (all(fit$converged[index])) return()
  index <- sort(unique(index[!fit$converged[index]]))
  for (status in unique(fit$status[index])) {
    at <- index[fit$status[index] == status]
    if (status == "stalled" && may_lack_a_minimum(fit, at)) status <- "unbounded"
    warn(fit_at(fit, at[1]), if (length(at) > 1) sentence(" and ", length(at) - 1, " more"), " ",
         remedies[[status]], ". See $status and $gap")
  }
}

# A new fit that the user stopped needs no warning.
warn_of_new_fit <- function(fit, found) {
  warn_unless_converged(fit, which(fit$status != "stopped"))
  warn_if_cut_short(fit, found)
}

warn_if_cut_short <- function(fit, found) {
  if (found$ended_at_memory_limit == 1) {
    warn(fit_at(fit, length(fit$lambda)), " ends the path, since the next would pass memory.limit")
  }
}

# In objects of format 1 and their files, "memory-limit" may stand in place of another status.
status_text <- function(fit) {
  replace(fit$status, fit$status == "memory-limit" & !fit$converged, "memory-limit, not converged")
}
