# Writes glmnet's relaxed fits up to a budget of weights, for each lambda and each usual gamma.
source(file.path(dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))), "inputs.R"))
library(glmnet)
budget <- as.numeric(arguments[2])

# A relaxed fit has a weight for every class on each of its features, so only those with few are wanted.
# Without `path`, those fits often fail to converge.
fit <- glmnet(
  x, y, family = "multinomial", standardize = FALSE, dfmax = budget, pmax = min(shape[2], 3 * budget),
  nlambda = 200, lambda.min.ratio = 1e-3, relax = TRUE, path = TRUE, maxp = budget / nlevels(y)
)
gammas <- c(1, 0.75, 0.5, 0.25, 0)
entries <- lapply(seq_along(gammas), function(at) entries_of(coef(fit, gamma = gammas[at]), at * length(fit$lambda)))
writeBin(as.numeric(unlist(entries)), path("entries"))
