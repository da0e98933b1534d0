# Settings: the values of a few options that one cross-validation compares.

comparable_options <- c("penalty", "q", "alpha", "group.ratio")

# For where settings cannot be compared. `values` has an element for each comparable option.
check_one_setting <- function(values, advice) {
  counts <- lengths(values)
  at <- match(TRUE, counts > 1)
  if (!is.na(at)) fail(comparable_options[at], " has ", counts[at], " values; ", advice)
}

# `scale` turns the library's measure into R's.
settings_of <- function(found, scale) {
  if (length(found$setting_chosen) == 0) return(NULL)
  data.frame(
    penalty = enumeration("penalty")[found$setting_penalty + 1],
    q = found$setting_q,
    alpha = found$setting_alpha,
    group.ratio = found$setting_group_ratio,
    lambda.min = found$setting_lambda,
    cvm = scale * found$setting_cv_mean,
    cvsd = scale * found$setting_cv_se,
    nonzeros = as.integer(found$setting_nonzeros),
    has.warnings = found$setting_has_warnings == 1,
    chosen = found$setting_chosen == 1
  )
}

# A call of proxfit() with the chosen setting, and without what only the other settings took.
with_chosen_setting <- function(call, options) {
  if (is.null(call)) return(NULL)
  parts <- as.list(match.call(proxfit, call))
  for (name in intersect(comparable_options, names(parts))) parts[[name]] <- options[[name]]
  # The library may have chosen these.
  if (options$penalty == "lq") parts$q <- options$q
  if (options$solver != "auto") parts$solver <- options$solver
  unused <- c(setdiff(c("groups", "p", "by"), names(options)), if (!options$unpowered) "unpowered")
  as.call(parts[!names(parts) %in% unused])
}

print_settings <- function(settings, digits, ...) {
  cat("\nEach setting at its best lambda, on the same examples:\n\n")
  table <- data.frame(
    Penalty = settings$penalty, settings[c("q", "alpha", "group.ratio")],
    Lambda = settings$lambda.min, Measure = settings$cvm, SE = settings$cvsd,
    Weights = settings$nonzeros,
    Note = ifelse(settings$chosen, "chosen", ifelse(settings$has.warnings, "has warnings", ""))
  )
  is_idle <- c(q = all(is.na(table$q)), alpha = all(table$alpha == 1),
               group.ratio = all(is.na(table$group.ratio)))
  print(table[!names(table) %in% names(which(is_idle))], digits = digits, ...)
}
