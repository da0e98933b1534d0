# Reads the data that runs.py has written to the folder in the first argument.
arguments <- commandArgs(TRUE)
path <- function(name) file.path(arguments[1], name)
read <- function(name) readBin(path(name), "double", file.size(path(name)) / 8)

shape <- read("shape")
x <- if (file.exists(path("starts"))) {
  Matrix::sparseMatrix(i = read("rows"), p = read("starts"), x = read("values"), dims = shape, index1 = FALSE)
} else {
  matrix(read("values"), shape[1])
}
y <- factor(read("labels"))

# A column for each non-zero coefficient: the fit, the feature (0 for an intercept), the class and the value.
entries_of <- function(coefficients, first = 0) {
  unlist(lapply(seq_along(coefficients), function(column) {
    stored <- Matrix::summary(methods::as(coefficients[[column]], "CsparseMatrix"))
    rbind(first + stored$j - 1, stored$i - 1, column - 1, stored$x)
  }))
}
