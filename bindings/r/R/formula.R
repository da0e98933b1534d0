# The training data of a formula, and its `coding`, which makes the same features of new data.

# The value of some code, where a failure names the code.
evaluated <- function(code, scope, label = label_of(code)) {
  withCallingHandlers(eval(code, scope), error = function(cause) {
    fail("cannot work out ", quoted(label), ": ", conditionMessage(cause))
  })
}

# `code` is a list with labels as its names.
values_of <- function(code, scope, rows) {
  values <- Map(function(one, label) evaluated(one, scope, label), code, names(code))
  wrong <- match(FALSE, vapply(values, NROW, 0) == rows)
  if (!is.na(wrong)) {
    fail(quoted(names(code)[wrong]), " has ", counted(NROW(values[[wrong]]), "value"),
         "; it needs ", rows, ", one for each row")
  }
  values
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

# Whether an argument such as `weights = 1 / w` is to be worked out in the data.
names_a_column <- function(code, data) any(free_names(code) %in% names(data))

# The list with labels as its names, which hold no data even if the code does.
labelled <- function(code, rows) {
  stats::setNames(code, vapply(lapply(code, recorded_argument, "data", rows), label_of, ""))
}

# The columns that new data has to bring for this code. A vector or a matrix from outside the data
# counts as one if it has a value for each row.
columns_of <- function(code, data, scope, rows) {
  names <- unique(unlist(lapply(code, all.vars), use.names = FALSE))
  values <- mget(names, scope, inherits = TRUE, ifnotfound = list(NULL))
  is_bare <- names %in% vapply(Filter(is.name, code), as.character, "")
  is_column <- is_bare | names %in% names(data) | vapply(values, is.atomic, NA)
  values[is_column & vapply(values, NROW, 0) == rows]
}

# `code` and `values` each have the same named lists: the parts of the formula, and its arguments.
coding_of <- function(code, values, data, scope, rows) {
  columns <- columns_of(unlist(unname(code), recursive = FALSE), data, scope, rows)
  training <- list(scope = scope, rows = rows, columns = names(columns))
  portable <- function(one, value) portable_code(one, value, training)
  c(Map(function(part, found) Map(portable, part, found), code, values[names(code)]), list(
    columns = names(columns), texts = names(Filter(is.character, columns)),
    matrices = names(Filter(is.matrix, columns))
  ))
}

# `arguments` has the code of those arguments, weights and offset, that name columns of the data.
formula_design <- function(formula, data, arguments) {
  parsed <- parsed_formula(formula, data, unlist(lapply(arguments, free_names)))
  home <- if (is.null(environment(formula))) globalenv() else environment(formula)
  scope <- list2env(as.list(data), parent = home)
  lapply(setdiff(parsed$mentioned, names(data)), function(name) evaluated(as.name(name), scope))
  y <- evaluated(parsed$response, scope)
  rows <- NROW(y)
  if (rows == 0) fail("data has no rows")
  code <- list(variables = parsed$variables, offsets = labelled(parsed$offsets, rows),
               arguments = arguments)
  values <- c(lapply(code, values_of, scope, rows), list(response = list(y)))
  code$response <- labelled(list(parsed$response), rows)
  check_labels_are_no_column(values$variables, y, "data")
  design <- design_of(values$variables, parsed$terms, data, "data")
  c(design, list(
    y = y, arguments = values$arguments, offset = Reduce(`+`, values$offsets),
    coding = c(coding_of(code, values, data, scope, rows), parsed[c("terms", "intercept")],
               design[c("levels", "term")]),
    intercept = parsed$intercept, label = if (is.name(parsed$response)) label_of(parsed$response)
  ))
}
