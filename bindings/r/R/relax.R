# relax = TRUE: each fit is replaced by a refit of its non-zero weights.

is_relaxed <- function(fit) !is.null(fit[["relax.strength"]])

check_relax <- function(options) {
  if (identical(options[["relax"]], 0) && !is.null(options[["relax-strength"]])) {
    fail("relax.strength does not go with relax = FALSE")
  }
}

# The strengths that a cross-validation compared. `scale` turns the library's measure into R's.
refits_of <- function(found, scale) {
  if (length(found$refit_strength) == 0) return(NULL)
  data.frame(
    relax.strength = found$refit_strength,
    lambda.min = found$refit_lambda,
    cvm = scale * found$refit_cv_mean,
    cvsd = scale * found$refit_cv_se,
    nonzeros = as.integer(found$refit_nonzeros),
    chosen = found$refit_strength %in% found$relax_strength
  )
}

# Arguments of proxfit(), in a list or a call, with the strength that this fit has, or no refit.
with_strength_of <- function(arguments, fit) {
  if (is.null(arguments)) return(NULL)
  arguments <- arguments[!names(arguments) %in% c("relax", "relax.strength")]
  if (is_relaxed(fit)) arguments$relax.strength <- fit$relax.strength
  arguments
}

print_refits <- function(refits, digits, ...) {
  cat("\nEach strength of refit at its best lambda:\n\n")
  strength <- refits$relax.strength
  print(digits = digits, ..., data.frame(
    Strength = ifelse(is.na(strength), "no refit", sprintf("%g", strength)),
    Lambda = refits$lambda.min, Measure = refits$cvm, SE = refits$cvsd, Weights = refits$nonzeros,
    Note = ifelse(refits$chosen, "chosen", "")
  ))
}
