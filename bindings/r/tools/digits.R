# Makes data/digits.rda from the command's copy of the data. Run it from the package's folder.

lines <- grep("^#", readLines("../cli/data/digits.txt"), value = TRUE, invert = TRUE)
counts <- strtoi(unlist(strsplit(substring(lines, 3), "")), base = 17)
pixels <- sprintf("r%dc%d", rep(1:8, each = 8), 1:8)
digits <- list(
  x = matrix(counts, ncol = 64, byrow = TRUE, dimnames = list(NULL, pixels)),
  y = factor(substring(lines, 1, 1))
)
save(digits, file = "data/digits.rda", compress = "xz", version = 3)
