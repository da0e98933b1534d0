# Features that a fit leaves out: those of `exclude`, and those with an infinite penalty factor.

# The places of features that are given by place, by name, or by TRUE and FALSE.
as_features <- function(features, name, data) {
  count <- data$x$columns
  if (length(features) == 0) return(integer())
  if (is.factor(features)) features <- as.character(features)
  if (is.character(features)) {
    unknown <- setdiff(features, data$features)
    if (length(unknown) > 0) fail(name, " has ", quoted(unknown), ", and no feature has that name")
    return(which(data$features %in% features))
  }
  if (is.logical(features) && !anyNA(features)) {
    check_length(features, name, count, "feature")
    return(unname(which(as.vector(features))))
  }
  features <- as.vector(as_finite(features, name))
  wrong <- match(FALSE, features == round(features) & features >= 1 & features <= count)
  if (!is.na(wrong)) {
    fail(name, " has ", features[wrong], "; features are numbered from 1 to ", count)
  }
  features
}

rows_of <- function(values, rows) {
  if (length(dim(values)) == 2) values[rows, , drop = FALSE] else values[rows]
}

# A function from some rows, or NULL for all, to the library's list of the features to leave out of
# a fit to them. `given` has x, y and weights as the user knows them.
exclusion_rule <- function(exclude, factors, given, data) {
  always <- which(factors == Inf)
  if (!is.function(exclude)) always <- c(always, as_features(exclude, "exclude", data))
  function(rows = NULL) {
    found <- NULL
    if (is.function(exclude)) {
      if (is.null(given$weights)) given$weights <- rep(1, NROW(given$y))
      if (!is.null(rows)) given <- lapply(given, rows_of, rows)
      found <- exclude(x = given$x, y = given$y, weights = given$weights)
      found <- as_features(found, "the result of exclude", data)
    }
    sort(unique(c(always, found))) - 1
  }
}

# The options, with the features to leave out as the library takes them.
with_exclusions <- function(options, excluded) {
  factors <- options[["penalty-factors"]]
  if (!is.null(factors)) options[["penalty-factors"]] <- replace(factors, factors == Inf, 1)
  options$excluded <- if (length(excluded) > 0) as.double(excluded)
  options
}

# A selection in which each fold has the features that a function chose without seeing it.
with_fold_exclusions <- function(selection, problem) {
  data <- problem$data
  if (is.null(selection$fold_ids)) {
    dealt <- .Call(C_assign_folds, list(
      data = data, options = list(), selection = c(selection[c("folds", "seed")], measure = 0)
    ))
    selection[c("folds", "seed", "fold_ids")] <- list(0, 0, dealt$ids + 1L)
  }
  ids <- selection$fold_ids[given_rows(data)]
  lists <- lapply(seq_len(max(ids)), function(fold) problem$filter(which(ids != fold)))
  c(selection, list(excluded = as.integer(unlist(lists)),
                    excluded_starts = cumsum(c(0, lengths(lists)))))
}
