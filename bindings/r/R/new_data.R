# Examples for a fitted model. Those features that are not `needed` may be absent from named data,
# or NA. Without that argument all are needed.

# The features that have a weight in any of these fits.
features_at <- function(fit, index) {
  of_class <- function(weights) weights@i[unlist(lapply(index, entries_at, weights = weights))]
  sort(unique(unlist(lapply(weights_by_class(fit), of_class), use.names = FALSE))) + 1L
}

# Whether examples for a fit to a formula are its features already. Without names they can be so
# only if the formula transforms nothing.
holds_features <- function(x, fit, name, needed) {
  if (!is.null(colnames(x))) return(all(fit$featurenames[needed] %in% colnames(x)))
  if (is.list(x)) return(FALSE)
  if (!all(vapply(fit$coding$variables, is.name, NA))) {
    fail(name, " has no column names, which the formula needs; give a data frame or a named list")
  }
  TRUE
}

# Columns that are not yet the model's features, coded as the training data was. `uses` lists the
# features of each fit that is wanted.
coded <- function(x, fit, name, needed, uses) {
  if (is.null(fit$featurenames)) return(x)
  if (is.null(needed)) {
    needed <- seq_along(fit$featurenames)
    uses <- list(needed)
  }
  blocks <- NULL
  if (!is.null(fit[["coding"]]) && !holds_features(x, fit, name, needed)) {
    x <- as_new_frame(x, fit$coding, name)
    blocks <- formula_blocks(x, fit$coding, name, needed)
  } else if (is.data.frame(x)) {
    x <- flattened(x, name)
    if (!all(fit$featurenames[needed] %in% names(x))) {
      blocks <- indicator_blocks(x, fit, name, needed)
    }
  }
  if (is.null(blocks)) return(x)
  matrix_of(blocks, nrow(x), x, lapply(uses, function(features) fit$featurenames[features]))
}

# A view of the columns `x`, which are these rising `features`, with zeros for the model's others.
widened_view <- function(x, features, fit, name) {
  if (!inherits(x, "sparseMatrix")) x <- unclass(dense_view(x, name)$values)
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
as_new_view <- function(x, fit, name, needed = NULL, lists_missing = FALSE, uses = list(needed)) {
  features <- fit$dim[1]
  x <- plain_numbers(x, name)
  if (is_plain_vector(x) && features > 1) x <- t(x)
  view <- view_in_model_order(coded(x, fit, name, needed, uses), fit, name, needed)
  view <- checked_view(without_missing(view, needed, lists_missing), name)
  if (view$columns != features) {
    fail(name, " has ", counted(view$columns, "column"), ", but the model has ",
         counted(features, "feature"))
  }
  view
}

# `x` is the examples as they were given, in which a formula's offset is worked out.
as_new_offsets <- function(offset, name, x, rows, fit) {
  coding <- fit[["coding"]]
  if (is.null(offset)) {
    offset <- new_sum(c(coding$offsets, argument_code(coding, "offset")), x, coding,
                      sub("offset$", "x", name), name)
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
    y <- new_values(fit$coding$response, x, fit$coding, name("x"), paste("give", name("y")))[[1]]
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
