# Numbers whose class keeps something else in memory, as bit64's integer64 keeps an integer's bits
# in a double. Every numeric argument passes through here before its values are read.

# An object from a file has its class before the package that can read it is loaded.
class_packages <- c(integer64 = "bit64", booltype = "bit")

is_classed_number <- function(values) is.object(values) && is.numeric(values)

load_methods <- function(values, name) {
  for (package in class_packages[inherits(values, names(class_packages), which = TRUE) > 0]) {
    if (!requireNamespace(package, quietly = TRUE)) {
      fail(name, " has the class ", quoted(class(values)[1]), "; install the package ", package,
           " to read it")
    }
  }
}

# The values as plain doubles, with their shape and names. Anything else is left as it is.
plain_numbers <- function(values, name) {
  if (!is.object(values)) return(values)
  if (is.data.frame(values)) {
    classed <- vapply(values, is_classed_number, NA)
    if (!any(classed)) return(values)
    values <- as.data.frame(values)
    values[classed] <- lapply(values[classed], plain_numbers, name)
    return(values)
  }
  if (!is.numeric(values)) return(values)
  load_methods(values, name)
  # bit64 warns when it rounds to the nearest double. A vctrs class with no conversion of its own
  # stores its values as they are.
  plain <- tryCatch(suppressWarnings(as.double(values)),
                    vctrs_error_incompatible_type = function(refusal) as.double(unclass(values)))
  attributes(plain) <- if (is.null(dim(values))) {
    list(names = names(values))
  } else {
    list(dim = dim(values), dimnames = dimnames(values))
  }
  plain
}

# Labels and fold ids must stay distinct, so integers that a double would round become text.
plain_codes <- function(values, name) {
  plain <- plain_numbers(values, name)
  if (inherits(values, "integer64") && any(abs(plain) >= 2^53, na.rm = TRUE)) {
    plain[] <- as.character(values)
  }
  plain
}
