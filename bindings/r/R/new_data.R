# Examples for a fitted model. Those features that are not `needed` may be absent from named data,
# or NA. Without that argument all are needed.

# The features that have a weight in any of these fits.
features_at <- function(fit, index) {
  of_class <- function(weights) weights@i[unlist(lapply(index, entries_at, weights = weights))]
  sort(unique(unlist(lapply(weights_by_class(fit), of_class), use.names = FALSE))) + 1L
}

# Named columns that are not yet the model's features, coded as the training data was.
coded <- function(x, fit, name, needed) {
  if (is.null(colnames(x)) || is.null(fit$featurenames)) return(x)
  if (is.null(needed)) needed <- seq_along(fit$featurenames)
  if (!is.null(fit[["coding"]]) && !all(fit$featurenames[needed] %in% colnames(x))) {
    return(with_formula(x, fit$coding, name, needed))
  }
  if (!is.data.frame(x)) return(x)
  x <- flattened(x, name)
  if (all(fit$featurenames[needed] %in% names(x))) x else with_indicators(x, fit, name, needed)
}

# A view of the columns `x`, which are these rising `features`, with zeros for the model's others.
widened_view <- function(x, features, fit, name) {
  if (is.data.frame(x)) x <- frame_as_matrix(x, name)
  view <- sparse_view(methods::as(x, "CsparseMatrix"))
  view$starts <- cumsum(replace(integer(fit$dim[1] + 1), features + 1, diff(view$starts)))
  view$shape[2] <- fit$dim[1]
  view$names[[2]] <- fit$featurenames
  view
}

with_frame_truths <- function(x) if (is.data.frame(x)) with_truths(x) else x

# The model's features, by name if both sides have names.
view_in_model_order <- function(x, fit, name, needed) {
  wanted <- fit$featurenames
  is_named <- NCOL(x) == 0 || !is.null(colnames(x))
  if (is.null(wanted) || !is_named) return(unchecked_view(with_frame_truths(x), name))
  given <- unmangled(as.character(as_feature_names(colnames(x))), wanted)
  usable <- if (is.data.frame(x)) given[vapply(x, is_number, NA)] else given
  columns <- function(features) {
    with_frame_truths(x[, order_by_name(given, wanted[features], name, "columns"), drop = FALSE])
  }
  if (!is.null(needed) && !all(wanted %in% usable)) {
    features <- which(wanted %in% wanted[needed])
    return(widened_view(columns(features), features, fit, name))
  }
  unchecked_view(if (identical(given, wanted)) with_frame_truths(x) else columns(TRUE), name)
}

# The view with 0 for an NA in a feature that is not needed. If it `lists_missing`, the others
# become 0 too, and `missing` has their rows and features.
without_missing <- function(view, needed, lists_missing) {
  if (is.null(needed) || !anyNA(view$values)) return(view)
  at <- which(is.na(view$values))
  places <- entry_places(view, at)
  is_needed <- places[, 2] %in% needed
  view$values[at[lists_missing | !is_needed]] <- 0
  c(view, list(missing = places[is_needed, , drop = FALSE]))
}

# A vector is one example, unless there is only one feature.
as_new_view <- function(x, fit, name, needed = NULL, lists_missing = FALSE) {
  features <- fit$dim[1]
  x <- plain_numbers(x, name)
  if (is_plain_vector(x) && features > 1) x <- t(x)
  view <- view_in_model_order(coded(x, fit, name, needed), fit, name, needed)
  view <- checked_view(without_missing(view, needed, lists_missing), name)
  if (view$columns != features) {
    fail(name, " has ", counted(view$columns, "column"), ", but the model has ",
         counted(features, "feature"))
  }
  view
}

# `x` is the examples as they were given, in which a formula's offset is worked out.
as_new_offsets <- function(offset, name, x, rows, fit) {
  terms <- fit[["coding"]]$offsets
  if (is.null(offset) && length(terms) > 0) {
    offset <- Reduce(`+`, new_values(terms, x, fit$coding, sub("offset$", "x", name)))
  }
  if (fit$offset && is.null(offset)) fail("the model was fitted with an offset, so it needs ", name)
  if (!fit$offset && !is.null(offset)) fail("the model has no offset, so it takes no ", name)
  as_offsets(offset, name, rows, fit$classnames, fit$multi.label)
}

# Labelled examples. `prefix` starts the arguments' names in messages.
as_trial_data <- function(fit, x, y, weights = NULL, offset = NULL, prefix = "", needed = NULL) {
  name <- function(argument) paste0(prefix, argument)
  view <- as_new_view(x, fit, name("x"), needed)
  if (view$rows == 0) fail(name("x"), " has no rows")
  if (is.null(y) && !is.null(fit[["coding"]])) {
    y <- new_values(list(fit$coding$response), x, fit$coding, name("x"))[[1]]
  }
  labels_of <- trial_labels
  if (is_label_table(y)) labels_of <- trial_counts
  if (fit$multi.label) labels_of <- trial_label_sets
  one_row_for_each_count(c(labels_of(y, name("y"), view$rows, fit), list(
    x = view,
    multi.label = fit$multi.label,
    numeric = 0,
    weights = as_weights(weights, view$rows),
    offsets = as_new_offsets(offset, name("offset"), x, view$rows, fit)
  )))
}
