# Fits a path with glmnet, or cross-validates if there are folds, and prints the best time.
arguments <- commandArgs(TRUE)
path <- function(name) file.path(arguments[1], name)
read <- function(name) readBin(path(name), "double", file.size(path(name)) / 8)
limits <- as.numeric(arguments[3:5])

shape <- read("shape")
x <- if (file.exists(path("starts"))) {
  Matrix::sparseMatrix(i = read("rows"), p = read("starts"), x = read("values"), dims = shape, index1 = FALSE)
} else {
  matrix(read("values"), shape[1])
}
y <- factor(read("labels"))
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
entries <- lapply(seq_along(coefficients), function(column) {
  stored <- Matrix::summary(coefficients[[column]])
  rbind(stored$j - 1, stored$i - 1, column - 1, stored$x)
})
writeBin(as.numeric(unlist(entries)), path("entries"))
cat(min(times))
