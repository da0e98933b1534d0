# Portable code: a part of a formula that needs only base R, packages and the columns of new data.
# The formula's environment may hold the training data, and may change, so a fit never keeps it.
#
# `training` has the `scope` in which the formula was worked out, its `rows`, and its `columns`.

# The names that some code looks up.
free_names <- function(code) {
  if (!is.call(code)) return(all.vars(code))
  suppressWarnings(codetools::findGlobals(as.function(list(code))))
}

columns_in <- function(code, training) intersect(all.vars(code), training$columns)

plain_attributes <- c("names", "dim", "dimnames", "row.names", "class", "levels", "tzone", "units")

# Inf for anything that could hide more than its values.
value_count <- function(value) {
  if (!all(names(attributes(value)) %in% plain_attributes)) return(Inf)
  if (is.list(value)) return(sum(vapply(unclass(value), value_count, 0)))
  if (is.null(value) || is.atomic(value)) length(value) else Inf
}

# More values than this, or than half the rows, may be training data.
most_constant_values <- 1000

is_small <- function(value, rows) value_count(value) <= max(1, min(most_constant_values, rows / 2))

is_own_name <- function(name, value, owner) {
  exists(name, owner, inherits = FALSE) && identical(value, get(name, owner))
}

# Code that finds a package's function when it is used, so that it is of the release at hand, or
# NULL. An S4 generic such as Matrix's mean() does not have its package as its environment.
package_lookup <- function(name, value) {
  if (is_own_name(name, value, baseenv())) return(as.name(name))
  if (!is.function(value)) return(NULL)
  for (package in .packages()) {
    if (is_own_name(name, value, as.environment(paste0("package:", package)))) {
      return(call("::", as.name(package), as.name(name)))
    }
  }
  owner <- environment(value)
  if (isNamespace(owner) && is_own_name(name, value, owner)) {
    call(":::", as.name(getNamespaceName(owner)), as.name(name))
  }
}

most_closure_depth <- 10

# A small constant, or a portable function.
portable_value <- function(value, name, rows, depth = 0) {
  if (is.primitive(value) || is_small(value, rows)) return(value)
  if (!is.function(value) || depth > most_closure_depth) {
    fail("it needs ", quoted(name), ", which a fit does not keep as it may hold training data")
  }
  portable_function(value, name, rows, depth)
}

# A function without its source file, in an environment that has only what it looks up.
portable_function <- function(value, name, rows, depth) {
  home <- environment(value)
  scope <- new.env(parent = baseenv())
  value <- as.function(c(code_only(formals(value)), list(code_only(body(value)))), scope)
  looked_up <- suppressWarnings(codetools::findGlobals(value, merge = FALSE))
  for (inner in setdiff(unlist(looked_up), c(name, "..."))) {
    mode <- if (inner %in% looked_up$variables) "any" else "function"
    if (!exists(inner, home, mode = mode)) next
    found <- get(inner, home, mode = mode)
    lookup <- package_lookup(inner, found)
    if (is.null(lookup)) assign(inner, portable_value(found, inner, rows, depth + 1), scope)
    if (is.call(lookup)) makeActiveBinding(inner, as.function(list(lookup), baseenv()), scope)
  }
  assign(name, value, scope)
}

portable_name <- function(name, training, mode = "any") {
  value <- get(name, training$scope, mode = mode)
  lookup <- package_lookup(name, value)
  if (is.null(lookup)) portable_value(value, name, training$rows) else lookup
}

# These keep their training values, as in I(a - mean(a)).
summary_functions <- c("mean", "median", "sd", "var", "mad", "IQR", "quantile", "min", "max",
                       "range", "sum")

# A call such as poly() or scale(), with the parameters that it found in the training data.
with_parameters <- function(call, written, training) {
  call[[1]] <- as.name(called_name(written))
  tryCatch(stats::makepredictcall(eval(written, training$scope), call),
           error = function(cause) call)
}

# Whether a call is to have its training value for all new data.
is_fixed <- function(call, training) {
  called_name(call) %in% c("function", summary_functions) ||
    length(columns_in(if (called_name(call) == "$") call[[2]] else call, training)) == 0
}

# The code with values in place of all that is not a column.
inlined <- function(code, training) {
  if (is.name(code)) {
    name <- as.character(code)
    return(if (name %in% c("", training$columns)) code else portable_name(name, training))
  }
  if (!is.call(code)) return(portable_value(code, "<value>", training$rows))
  if (called_name(code) %in% c("::", ":::")) return(code)
  if (is_fixed(code, training)) {
    value <- eval(code, training$scope)
    if (is.function(value) || is_small(value, training$rows)) {
      return(portable_value(value, "<function>", training$rows))
    }
  }
  inlined_call(code, training)
}

inlined_call <- function(code, training) {
  parts <- as.list(code)
  arguments <- if (called_name(code) == "$") 2 else seq_along(parts)[-1]
  parts[arguments] <- lapply(parts[arguments], inlined, training)
  call <- with_parameters(as.call(parts), code, training)
  call[[1]] <- if (is.name(code[[1]])) {
    portable_name(as.character(code[[1]]), training, "function")
  } else {
    inlined(code[[1]], training)
  }
  call
}

as_plain_matrix <- function(values) unclass(as.matrix(plain_numbers(values, "data")))

is_same_matrix <- function(found, expected) {
  identical(dim(found), dim(expected)) && all(colnames(found) == colnames(expected)) &&
    isTRUE(all.equal(as.vector(found), as.vector(expected)))
}

# Fails unless the code gives the training values again: for the rows in reverse, and for each of
# some telling rows without the others.
check_row_by_row <- function(code, values, training) {
  columns <- mget(columns_in(code, training), training$scope, inherits = TRUE)
  values <- as_plain_matrix(values)
  is_repeated <- function(rows) {
    some <- lapply(lapply(columns, rows_of, rows), function(column) {
      if (is.factor(column) && length(rows) < training$rows) droplevels(column) else column
    })
    is_same_matrix(as_plain_matrix(eval(code, some, baseenv())), values[rows, , drop = FALSE])
  }
  ranked <- order(values[, 1], method = "radix")
  incomplete <- lapply(Filter(is.atomic, columns), function(column) {
    utils::head(which(!stats::complete.cases(column)), 1)
  })
  telling <- unique(c(1, training$rows, ranked[c(1, training$rows)], unlist(incomplete)))
  # A row goes twice, as poly() takes a single number for a degree. An error, as from relevel()
  # without its level, would not pass unseen in new data either.
  is_repeated_alone <- function(row) tryCatch(is_repeated(c(row, row)), error = function(e) TRUE)
  if (!is_repeated(training$rows:1) || !all(vapply(telling, is_repeated_alone, NA))) {
    fail("its value for a row depends on the other rows, or on the order of a factor's levels")
  }
}

no_column <- "it uses no column of the data"

# Code that gives new data what this gave the training data, which is `values`. If there is none,
# the reason as text: the fit is sound, so only a use of this code is an error.
portable_code <- function(code, values, training) {
  if (is.name(code)) return(code)
  tryCatch(error = conditionMessage, suppressWarnings({
    if (!any(free_names(code) %in% training$columns)) fail(no_column)
    code <- inlined(code, training)
    check_row_by_row(code, values, training)
    code
  }))
}
