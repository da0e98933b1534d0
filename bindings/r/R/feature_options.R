# The options that have a value for each feature.

limit_options <- c("lower.limits", "upper.limits")
feature_options <- c("penalty.factor", "groups", limit_options)

# A number for each distinct label.
as_groups <- function(groups) {
  groups <- plain_codes(groups, "groups")
  if (!is.atomic(groups)) fail("groups must be a vector or a factor, with a label for each feature")
  groups <- as.vector(groups)
  if (anyNA(groups)) {
    fail("groups is NA at position ", match(TRUE, is.na(groups)),
         "; give the feature a group of its own")
  }
  as.double(match(groups, unique(groups)))
}

# The features of one column of a data frame, or of one term of a formula, form a group.
groups_by_column <- function(examples) {
  if (is.null(examples[["term"]])) seq_len(NCOL(examples$x)) else examples$term
}

# An infinite factor leaves its feature out.
as_penalty_factors <- function(factors) {
  factors <- plain_numbers(factors, "penalty.factor")
  is_infinite <- if (is.numeric(factors)) factors %in% Inf else FALSE
  finite <- as_finite(replace(factors, is_infinite, 0), "penalty.factor", least = 0)
  replace(as.vector(finite), is_infinite, Inf)
}

as_limits <- function(limits, name) {
  limits <- plain_numbers(limits, name)
  if (!is.numeric(limits)) fail(name, " must be numeric, not ", class(limits)[1])
  is_lower <- name == "lower.limits"
  at <- match(TRUE, is.na(limits) | if (is_lower) limits > 0 else limits < 0)
  if (!is.na(at)) {
    fail(name, " is ", limits[at], if (length(limits) > 1) sentence(" at position ", at),
         "; it must be at ", if (is_lower) "most" else "least", " 0")
  }
  as.double(limits)
}

# The options, with those for each feature in the data's order. `arguments` still has their names.
in_feature_order <- function(options, arguments, data, per = "column of x") {
  for (name in feature_options[lengths(arguments[feature_options]) > 0]) {
    values <- options[[option_names[[name]]]]
    given <- names(drop(arguments[[name]]))
    # A single limit is for every feature, unless it is named after one.
    if (name %in% limit_options && length(values) == 1 && !any(given %in% data$features)) next
    check_length(values, name, data$x$columns, per)
    options[[option_names[[name]]]] <- values[feature_order(given, data, name)]
  }
  options
}
