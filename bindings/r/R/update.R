# formula() and update().

# As for lm(), a dot is written out.
formula.proxfit <- function(x, ...) {
  coding <- path_of(x, "x")$coding
  if (is.null(coding)) fail("the fit has no formula")
  written <- function(code) {
    unname(Map(function(one, label) if (is.name(one)) one else str2lang(label), code, names(code)))
  }
  joined_by <- function(parts, operator) Reduce(function(a, b) call(operator, a, b), parts)
  variables <- written(coding$variables)
  terms <- c(if (!coding$intercept) 0,
             lapply(coding$terms, function(term) joined_by(variables[term], ":")),
             lapply(written(coding$offsets), function(offset) call("offset", offset)))
  eval(call("~", written(coding$response)[[1]], joined_by(terms, "+")), parent.frame())
}

formula.cv.proxfit <- formula.proxfit

# A fit keeps no environment, so a changed formula gets the caller's, as the other arguments do.
update.proxfit <- function(object, ..., evaluate = TRUE) {
  request <- match.call()
  request[[1]] <- quote(stats::update.default)
  request[c("object", "evaluate")] <- list(object, FALSE)
  call <- eval(request, parent.frame())
  if (inherits(call[["formula"]], "formula")) attributes(call[["formula"]]) <- NULL
  # A fit at listed lambdas would not choose q, so it gets the one that this fit chose.
  keeps_q <- "lambda" %in% names(request) && !any(c("penalty", "q", "solver") %in% names(request))
  chosen <- path_of(object, "object")$options[c("q", "solver")]
  if (keeps_q && identical(chosen$solver, "lasso-start")) call[c("q", "solver")] <- chosen
  if (evaluate) eval(call, parent.frame()) else call
}

update.cv.proxfit <- update.proxfit
