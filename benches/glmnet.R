# Fits a path with glmnet, or cross-validates if there are folds, and prints the best time.
source(file.path(dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))), "inputs.R"))
limits <- as.numeric(arguments[3:5])
family <- if (nlevels(y) == 2) "binomial" else "multinomial"
invisible(loadNamespace("glmnet"))

if (file.exists(path("folds"))) {
  time <- system.time(cv <- glmnet::cv.glmnet(x, y, family = family, foldid = read("folds")))
  writeBin(cv$glmnet.fit$lambda, path("lambdas"))
  cat(min(cv$cvm) / 2, time[["elapsed"]])
  quit()
}
lambda <- read("lambdas")

# It walks the whole path, and keeps room for only a few more features than it needs.
glmnet::glmnet.control(fdev = 0, devmax = 1)
times <- NULL
while (sum(times) < limits[2] && length(times) < limits[3]) {
  start <- Sys.time()
  fit <- glmnet::glmnet(
    x, y, family = family, lambda = lambda, standardize = FALSE, lower.limits = read("lower"),
    type.multinomial = if (arguments[2] == "group") "grouped" else "ungrouped",
    pmax = min(shape[2], ceiling(1.3 * limits[1]) + 50)
  )
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}

coefficients <- if (nlevels(y) == 2) list(coef(fit)) else coef(fit)
writeBin(as.numeric(entries_of(coefficients)), path("entries"))
cat(min(times))
