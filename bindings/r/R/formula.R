# Formulas. A fit keeps their `coding`, which makes the same features of new data.

# The parts of a right-hand side that + and - join, with the sign of each as its name.
summands <- function(code) {
  parts <- list()
  while (is.call(code) && length(code) == 3 && deparse1(code[[1]]) %in% c("+", "-")) {
    parts <- c(stats::setNames(list(code[[3]]), deparse1(code[[1]])), parts)
    code <- code[[2]]
  }
  c("+" = code, parts)
}

# The columns that a dot stands for, if it is only added to the other terms. Otherwise NULL. terms()
# would take time and memory for every pair of them.
added_columns <- function(formula, columns) {
  parts <- summands(formula[[3]])
  is_dot <- names(parts) == "+" & vapply(parts, identical, NA, quote(.))
  if (!any(is_dot) || sum(all.names(formula[[3]]) == ".") > 1) return(NULL)
  is_list <- function(part) all(all.names(part) %in% c(all.vars(part), "+", "("))
  setdiff(columns, unlist(lapply(Filter(is_list, parts[names(parts) == "-"]), all.vars)))
}

label_of <- function(code) if (is.name(code)) as.character(code) else deparse1(code)

# The variables that the terms use, and for each term those that it is the product of. A dot stands
# for the columns of `data` that are not in the response, in an offset or `reserved`.
parsed_formula <- function(formula, data, reserved) {
  if (length(formula) != 3) fail("the formula needs a response, as in y ~ .")
  if ("." %in% all.vars(formula) && is.null(data)) fail("a formula with a dot needs data")
  parsed <- stats::terms(formula, allowDotAsName = TRUE)
  variables <- as.list(attr(parsed, "variables"))[-1]
  offsets <- lapply(variables[attr(parsed, "offset")], `[[`, 2)
  columns <- setdiff(names(data), c(reserved, unlist(lapply(c(formula[[2]], offsets), all.vars))))
  added <- added_columns(formula, columns)
  if (is.null(added) && "." %in% all.vars(formula)) {
    dotted <- names(data) %in% c(columns, all.vars(formula[[2]]))
    parsed <- stats::terms(formula, data = as.data.frame(data)[0, dotted, drop = FALSE])
    variables <- as.list(attr(parsed, "variables"))[-1]
  }
  labels <- vapply(variables, label_of, "")
  factors <- attr(parsed, "factors")
  terms <- lapply(seq_along(attr(parsed, "order")), function(at) labels[factors[, at] > 0])
  terms <- lapply(terms, function(term) if (identical(term, ".")) as.list(added) else list(term))
  terms <- unique(unlist(terms, recursive = FALSE))
  if (length(terms) == 0) fail("the formula has no features")
  used <- unique(unlist(terms))
  known <- c(stats::setNames(variables, labels), sapply(added, as.name, simplify = FALSE))
  list(
    response = formula[[2]], offsets = offsets, variables = known[used],
    terms = unname(split(match(unlist(terms), used), rep(seq_along(terms), lengths(terms)))),
    mentioned = setdiff(labels[vapply(variables, is.name, NA)], "."),
    intercept = attr(parsed, "intercept") == 1
  )
}

# The value of some code, where a failure names the code.
evaluated <- function(code, scope) {
  withCallingHandlers(eval(code, scope), error = function(cause) {
    fail("cannot work out ", quoted(label_of(code)), ": ", conditionMessage(cause))
  })
}

values_of <- function(variables, scope, rows) {
  values <- lapply(variables, evaluated, scope)
  wrong <- match(FALSE, vapply(values, NROW, 0) == rows)
  if (!is.na(wrong)) {
    fail(quoted(label_of(variables[[wrong]])), " has ", counted(NROW(values[[wrong]]), "value"),
         "; it needs ", rows, ", one for each row")
  }
  values
}

# The names that some code looks up.
free_names <- function(code) {
  if (!is.call(code)) return(all.vars(code))
  suppressWarnings(codetools::findGlobals(as.function(list(code))))
}

most_closure_depth <- 10

# A function with an environment of its own that has only what it looks up.
portable_function <- function(value, name, rows, depth) {
  value <- utils::removeSource(value)
  inner <- setdiff(suppressWarnings(codetools::findGlobals(value)), name)
  if (depth == most_closure_depth) inner <- NULL
  environment(value) <- portable_scope(inner, environment(value), rows, depth + 1)
  assign(name, value, environment(value))
}

is_own_name <- function(name, value, owner) identical(value, get0(name, owner, inherits = FALSE))

# A new environment with what these names stand for in `home`, and nothing that has a value for each
# of the `rows`. A formula's own environment may hold the training data.
portable_scope <- function(names, home, rows, depth = 0) {
  scope <- new.env(parent = globalenv())
  for (name in setdiff(names, "...")) {
    value <- get0(name, home)
    if (is_own_name(name, value, baseenv())) next
    owner <- if (is.function(value)) environment(value)
    if (isNamespace(owner) && is_own_name(name, value, owner)) {
      # A package's function is looked up when it is used, so that it is of the release at hand.
      lookup <- call(":::", as.name(getNamespaceName(owner)), as.name(name))
      makeActiveBinding(name, as.function(list(lookup), baseenv()), scope)
    } else if (!is.null(owner)) {
      assign(name, portable_function(value, name, rows, depth), scope)
    } else if (NROW(value) != rows) {
      assign(name, value, scope)
    }
  }
  scope
}

as_formula_data <- function(data) {
  if (is.matrix(data)) data <- as.data.frame(data)
  if (!is.null(data) && (!is.list(data) || is.null(names(data)))) {
    fail("with a formula, data must be a data frame")
  }
  repeated <- names(data)[duplicated(names(data)) | names(data) %in% c("", NA)]
  if (length(repeated) > 0) {
    fail("each column of data needs a name of its own, and ", quoted(repeated[1]), " is not one")
  }
  data
}

# The training data that a formula describes. `side` has the code of those arguments, weights and
# offset, that name columns of the data.
formula_design <- function(formula, data, side) {
  parsed <- parsed_formula(formula, data, unlist(lapply(Filter(is.name, side), all.vars)))
  home <- if (is.null(environment(formula))) globalenv() else environment(formula)
  scope <- list2env(as.list(data), parent = home)
  lapply(setdiff(parsed$mentioned, names(data)), function(name) evaluated(as.name(name), scope))
  y <- evaluated(parsed$response, scope)
  rows <- NROW(y)
  if (rows == 0) fail("data has no rows")
  values <- values_of(parsed$variables, scope, rows)
  design <- design_of(values, parsed$terms, data, "data")
  variables <- parsed$variables
  is_call <- !vapply(variables, is.name, NA)
  variables[is_call] <- Map(stats::makepredictcall, values[is_call], variables[is_call])
  looked_up <- unique(unlist(lapply(c(variables[is_call], parsed$response, parsed$offsets),
                                    free_names)))
  outside <- setdiff(looked_up, names(data))
  kept <- portable_scope(outside, home, rows)
  is_column <- function(name) NROW(get0(name, home)) == rows && !is.function(get0(name, home))
  coding <- c(parsed[c("response", "offsets", "terms")], list(
    variables = variables, levels = design$levels, term = design$term, scope = kept,
    columns = unique(c(names(variables)[!is_call], intersect(looked_up, names(data)),
                       Filter(is_column, outside)))
  ))
  c(design, list(
    y = y, coding = coding, intercept = parsed$intercept, side = lapply(side, evaluated, scope),
    offset = Reduce(`+`, values_of(parsed$offsets, scope, rows)),
    label = if (is.name(parsed$response)) label_of(parsed$response)
  ))
}

# The values of some of a coding's code, in new data.
new_values <- function(code, x, coding, name) {
  if (is.matrix(x)) x <- as.data.frame(x)
  if (!is.data.frame(x)) fail(name, " must be a data frame, to work out the formula in")
  columns <- intersect(unlist(lapply(code, free_names)), coding$columns)
  absent <- setdiff(columns, names(x))
  if (length(absent) > 0) fail(name, " lacks the columns ", quoted(absent))
  values <- as.list(x)[order_by_name(names(x), columns, name, "columns")]
  values_of(code, list2env(values, parent = coding$scope), nrow(x))
}

# New data as a matrix of at least the `needed` features.
with_formula <- function(x, coding, name, needed) {
  terms <- coding$terms[unique(coding$term[needed])]
  used <- unique(unlist(terms))
  values <- new_values(coding$variables[used], x, coding, name)
  blocks <- vector("list", length(coding$variables))
  blocks[used] <- Map(block_of, values, as_feature_names(names(values)), coding$levels[used], name)
  matrix_of(lapply(terms, function(term) Reduce(crossed, blocks[term])), nrow(x), x)
}
