# Calls that were written for glmnet.

# What to do in place of each argument that no function here takes.
glmnet_arguments <- c(
  thresh = "use tol, the relative duality gap",
  type.multinomial = 'use penalty = "group" for grouped coefficients, and "lasso" for ungrouped',
  parallel = "use threads or cluster",
  gamma = "there is none like it: relax = TRUE replaces the fits by refits, with relax.strength",
  maxp = "use dfmax to limit the size of the refits",
  path = "there is none like it, since refits converge without it",
  type.logistic = "there is none like it, since the solver is chosen for the data",
  type.gaussian = "there is none like it, since proxfit fits only classifiers",
  standardize.response = "there is none like it, since proxfit fits only classifiers",
  cox.ties = "there is none like it, since proxfit fits only classifiers",
  control = "use tol, maxit, dfmax, pmax and lambda.min.ratio",
  alignment = "there is none like it, since the folds are always fitted at the same lambdas",
  grouped = "there is none like it, since standard errors are always over the folds",
  sign.lambda = "use xlim, from the larger value to the smaller",
  se.bands = "there is none like it, since the plot always has its error bars",
  subset = "give those rows as data",
  na.action = "give na.omit(data) to leave out the rows that have an NA"
)

# What to do about an argument that this function lacks, and glmnet's has.
glmnet_advice <- function(name) {
  if (name %in% names(glmnet_arguments)) return(glmnet_arguments[[name]])
  if (name %in% c("penalty.factor", "exclude", limit_options)) {
    return("it goes with proxfit(), and the fit remembers it")
  }
  if (name %in% c("nfolds", "foldid", "type.measure", "keep")) "it goes with cv.proxfit()"
}

# For functions that hand their other arguments on to a plot.
refuse_glmnet_arguments <- function(...) {
  name <- intersect(...names(), names(glmnet_arguments))[1]
  if (length(name) > 0 && !is.na(name)) refuse_argument(name, glmnet_advice(name))
}

# R would take the start of these names in a call of glmnet, as in nfold = 5 or type = "class".
abbreviable <- c("family", "weights", "offset", "alpha", "nlambda", "lambda.min.ratio",
                 "standardize", "intercept", "dfmax", "pmax", "exclude", "penalty.factor",
                 "lower.limits", "upper.limits", "maxit", "relax", "trace.it", "type.measure",
                 "nfolds", "foldid", "keep")

# A matched call with the names that the fitters know. R matches only whole names after `...`, and
# gives y the argument that follows a formula, though the data may be named.
respelt_call <- function(call, known) {
  given <- names(call)
  whole <- intersect(abbreviable, known)
  # Shorter starts are as likely to be slips.
  is_short <- !given %in% known & nchar(given) >= 3
  meant <- whole[pmatch(given, whole, duplicates.ok = TRUE)]
  given <- ifelse(is_short & !is.na(meant), meant, given)
  if ("formula" %in% given) {
    after <- setdiff(c("data", "penalty"), given)
    places <- match(c("x", "y"), given, 0)
    if (sum(places > 0) <= length(after)) {
      given[places] <- after[seq_len(sum(places > 0))]
      given[given == "formula"] <- "x"
    }
  } else if (all(c("y", "data") %in% given) && !"penalty" %in% given) {
    given[given == "y"] <- "penalty"
  }
  stats::setNames(call, given)
}

# "binomial" or "multinomial", also from R's own family.
as_family <- function(family) {
  if (is.null(family)) return(NULL)
  if (is.function(family)) family <- family()
  if (inherits(family, "family")) {
    if (family$family == "binomial" && family$link != "logit") {
      fail("family has the link ", quoted(family$link), ", and there is only the logit")
    }
    family <- family$family
  }
  as_choice(family, "family", c("binomial", "multinomial"))
}

# The labels decide the family, so this argument of glmnet's can only confirm it.
check_family <- function(family, classes, multi.label) {
  if (is.null(family)) return()
  if (multi.label && family != "binomial") {
    fail("family is ", quoted(family), ", but each of several labels is binomial; leave family out")
  }
  if (!multi.label && classes >= 2 && (classes == 2) != (family == "binomial")) {
    fail("family is ", quoted(family), ", but y has ", classes, " classes; leave family out")
  }
}

# Arguments that have glmnet's name or place, and another meaning.
check_glmnet_meanings <- function(arguments) {
  penalty <- arguments$penalty
  if (is.character(penalty) && any(penalty %in% c("binomial", "multinomial"))) {
    fail("the third argument is the penalty; write family = ", quoted(penalty),
         ', and penalty = "lasso" for that of glmnet')
  }
  if (!is.null(arguments[["gamma"]]) && isTRUE(arguments[["relax"]]) &&
        identical(arguments$solver, "auto")) {
    fail('gamma goes with solver = "smooth", and blends nothing; relax = TRUE replaces the fits ',
         "by refits, with relax.strength")
  }
}
