# Budgets: the most non-zero weights, or features, that a fit may have.

budget_options <- c("max.nonzeros", "dfmax", "pmax")

budget_of <- function(fit) unlist(fit$options[intersect(budget_options, names(fit$options))])

# The non-zero weights at each lambda. `df` counts features.
weight_counts <- function(fit) if (is.null(fit$dfmat)) fit$df else unname(colSums(fit$dfmat))

# For fits that were made without the budget.
check_budget <- function(budget, fit, index) {
  sizes <- list(max.nonzeros = weight_counts(fit)[index], dfmax = fit$df[index],
                pmax = fit$df[index])
  nouns <- c(max.nonzeros = "non-zero weights", dfmax = "features", pmax = "features")
  for (name in names(budget)) {
    at <- match(TRUE, sizes[[name]] > budget[[name]])
    if (is.na(at)) next
    fail("the fit at s = ", signif(fit$lambda[index[at]], 8), " has ", sizes[[name]][at], " ",
         nouns[[name]], ", but ", name, " is ", budget[[name]],
         "; give a larger s, or fit with a larger budget")
  }
}

# A line for print, if there is a budget.
describe_budget <- function(fit) {
  budget <- budget_of(fit)
  if (is.null(budget)) return(NULL)
  sprintf("The path ends %s its budget (%s)\n", if (fit$ended.at.budget) "at" else "before",
          toString(sprintf("%s = %.0f", names(budget), budget)))
}
