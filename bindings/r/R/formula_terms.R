# The terms of a formula.

# The parts of a right-hand side that + and - join, with the sign of each as its name.
summands <- function(code) {
  parts <- list()
  while (is.call(code) && length(code) == 3 && deparse1(code[[1]]) %in% c("+", "-")) {
    parts <- c(stats::setNames(list(code[[3]]), deparse1(code[[1]])), parts)
    code <- code[[2]]
  }
  c("+" = code, parts)
}

# The columns that a dot stands for, if it is only added to the other terms and only plain lists are
# taken from it. Otherwise NULL. terms() would take time and memory for every pair of them.
added_columns <- function(formula, columns) {
  parts <- summands(formula[[3]])
  dot <- match(TRUE, names(parts) == "+" & vapply(parts, identical, NA, quote(.)))
  if (is.na(dot) || sum(all.names(formula[[3]]) == ".") > 1) return(NULL)
  is_list <- function(part) all(all.names(part) %in% c(all.vars(part), "+", "("))
  taken <- which(names(parts) == "-")
  if (any(taken < dot) || !all(vapply(parts[taken], is_list, NA))) return(NULL)
  setdiff(columns, unlist(lapply(parts[taken], all.vars)))
}

# A bound on the terms of a right-hand side whose dot stands for `width` columns.
term_bound <- function(code, width) {
  of_part <- function(part) {
    if (!is.call(part)) return(if (identical(part, quote(.))) width else 1)
    of <- function(at) term_bound(part[[at]], width)
    switch(deparse1(part[[1]]),
      "(" = of(2),
      "*" = (of(2) + 1) * (of(3) + 1) - 1,
      ":" = of(2) * of(3),
      "/" = of(2) + of(3),
      "%in%" = of(2),
      "^" = sum(choose(of(2), seq_len(part[[3]]))),
      1
    )
  }
  parts <- summands(code)
  sum(vapply(parts[names(parts) == "+"], of_part, 0))
}

# terms() takes seconds for this many, and minutes and gigabytes for four times as many.
most_expanded_terms <- 10000

expanded_terms <- function(formula, data, columns) {
  if (term_bound(formula[[3]], length(columns)) > most_expanded_terms) {
    fail("with a dot for ", length(columns), " columns, the formula has over ", most_expanded_terms,
         " terms; only add the dot, as in y ~ . - id + a:b, or give the features as a matrix")
  }
  dotted <- names(data) %in% c(columns, all.vars(formula[[2]]))
  stats::terms(formula, data = as.data.frame(data)[0, dotted, drop = FALSE])
}

label_of <- function(code) if (is.name(code)) as.character(code) else deparse1(code)

# The name of the function that some code calls, without its package.
called_name <- function(code) if (is.call(code)) sub("^[[:alnum:].]+:::?", "", label_of(code[[1]]))

check_response_is_no_feature <- function(response, features) {
  is_factor <- any(called_name(response) %in% c("factor", "as.factor"))
  both <- intersect(vapply(c(response, if (is_factor) response[[2]]), label_of, ""), features)
  if (length(both) > 0) {
    fail(quoted(both[1]), " is the response, so leave it out of the right-hand side")
  }
}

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
    parsed <- expanded_terms(formula, data, columns)
    variables <- as.list(attr(parsed, "variables"))[-1]
  }
  labels <- vapply(variables, label_of, "")
  factors <- attr(parsed, "factors")
  terms <- lapply(seq_along(attr(parsed, "order")), function(at) labels[factors[, at] > 0])
  terms <- lapply(terms, function(term) if (identical(term, ".")) as.list(added) else list(term))
  terms <- unique(unlist(terms, recursive = FALSE))
  if (length(terms) == 0) fail("the formula has no features")
  used <- unique(unlist(terms))
  check_response_is_no_feature(formula[[2]], used)
  known <- c(stats::setNames(variables, labels), sapply(added, as.name, simplify = FALSE))
  list(
    response = formula[[2]], offsets = offsets, variables = known[used],
    terms = unname(split(match(unlist(terms), used), rep(seq_along(terms), lengths(terms)))),
    mentioned = setdiff(labels[vapply(variables, is.name, NA)], "."),
    intercept = attr(parsed, "intercept") == 1
  )
}
