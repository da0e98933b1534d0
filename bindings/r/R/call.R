# The call that a fit records. It names the training data and never holds it, although do.call(),
# bquote() and their kin put values in calls, and functions bring their environments and sources.

data_arguments <- c("x", "y", "data", "weights", "offset", "foldid", "validation")

# A name that no variable has, so update() stops if it is not given the value again.
placeholder <- function(what) as.name(paste0("<", what, ">"))

is_constant <- function(code) is.atomic(code) && length(code) == 1 && is.null(attributes(code))

# Deeper code, such as a formula of a thousand terms, would overflow the stack.
most_nesting <- 50

# Code without its attributes and source references, and with placeholders for what R's parser
# could not have put in it.
code_only <- function(code, depth = 0) {
  if (is.null(code) || is.name(code)) return(code)
  if (depth > most_nesting) return(placeholder("code"))
  if (is.call(code) || is.pairlist(code)) {
    parts <- lapply(as.list(unclass(code)), code_only, depth + 1)
    if (is.pairlist(code)) return(as.pairlist(parts))
    if (identical(parts[[1]], quote(`function`))) parts[4] <- list(NULL)
    return(as.call(parts))
  }
  if (is_constant(code)) code else placeholder(class(code)[1])
}

count_constants <- function(code) {
  if (is.call(code)) sum(vapply(as.list(code), count_constants, 0)) else as.double(is.atomic(code))
}

recorded_argument <- function(value, name, rows) {
  # The values of options are in the fit anyway.
  if (name %in% names(option_names) && is.atomic(value) && !is.null(value)) {
    return(stats::setNames(as.vector(plain_numbers(value, name)), names(value)))
  }
  code <- code_only(value)
  is_typed_out <- name %in% data_arguments && length(all.vars(code)) == 0 &&
    count_constants(code) >= rows
  if (is_typed_out) placeholder("data") else code
}

recorded_call <- function(call, fitter, rows) {
  parts <- as.list(call)
  called <- if (is.function(parts[[1]])) as.name(fitter) else code_only(parts[[1]])
  as.call(c(called, Map(recorded_argument, parts[-1], names(parts)[-1], rows)))
}

# The call that fits the same path without cross-validation.
path_call <- function(call) {
  if (is.null(call)) return(NULL)
  call[[1]] <- quote(proxfit)
  call[!names(call) %in% setdiff(names(formals(cv.proxfit)), c("x", "y"))]
}
