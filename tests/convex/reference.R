# Prints glmnet's lambda_max, then its weights feature by feature, for reference.py.
arguments <- commandArgs(TRUE)
uses <- function(option) option %in% arguments[-(1:3)]
read <- function(name) as.matrix(read.table(file.path(arguments[1], name)))

labels <- factor(read("labels"))
settings <- list(
  x = read("x"), y = labels, thresh = 1e-20, maxit = 1e7,
  family = if (nlevels(labels) == 2) "binomial" else "multinomial",
  type.multinomial = if (arguments[2] == "group") "grouped" else "ungrouped",
  standardize = uses("standardize"), intercept = !uses("no-intercept"), alpha = if (uses("alpha")) 0.6 else 1
)
if (uses("weights")) settings$weights <- drop(read("weights"))
if (uses("offsets")) settings$offset <- drop(read("offsets"))
if (uses("factors")) settings$penalty.factor <- drop(read("factors"))

lambda_max <- do.call(glmnet::glmnet, c(settings, nlambda = 5, lambda.min.ratio = 0.5))$lambda[1]
beta <- do.call(glmnet::glmnet, c(settings, lambda = as.numeric(arguments[3])))$beta
weights <- if (is.list(beta)) t(sapply(beta, as.numeric)) else as.numeric(beta)
cat(sprintf("%.10g", c(lambda_max, weights)))
