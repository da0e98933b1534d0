# Compares the CPU time of a lasso path through R with that of the library alone.
# From the repository's root, after `cargo build --release` and with the package installed:
#
#     Rscript bindings/r/tools/overhead.R DATA.svm

library(proxfit)
file <- commandArgs(TRUE)[1]
lambdas <- 100
ratio <- 0.01

alone <- tempfile()
stopifnot(system2("cc", c("-Iinclude bindings/r/tools/overhead.c target/release/libproxfit.a",
                          "-lpthread -ldl -lm -o", alone)) == 0)

lines <- readLines(file)
rows <- lapply(strsplit(chartr(":", " ", lines), " ", fixed = TRUE), as.numeric)
y <- vapply(rows, `[`, 0, 1)
pairs <- matrix(unlist(lapply(rows, `[`, -1)), 2)
x <- sparseMatrix(rep(seq_along(rows), lengths(rows) %/% 2), pairs[1, ], x = pairs[2, ])
colnames(x) <- paste0("feature", seq_len(ncol(x)))
rm(lines, rows, pairs)
forms <- list(dgCMatrix = x, dgRMatrix = as(x, "RsparseMatrix"))

seconds <- replicate(5, {
  reference <- scan(text = system2(alone, c(shQuote(file), lambdas, ratio), TRUE), quiet = TRUE)
  c(library = reference[1], vapply(forms, FUN.VALUE = 0, function(x) {
    time <- system.time(fit <- proxfit(x, y, "lasso", nlambda = lambdas, lambda.min.ratio = ratio,
                                       standardize = FALSE))
    # R reads some decimals one unit in the last place off, so the fits agree only within the gap.
    stopifnot(abs(fit$objective[lambdas] - reference[2]) <= fit$gap[lambdas])
    time[["user.self"]] + time[["sys.self"]]
  }))
})
medians <- apply(seconds, 1, median)
print(cbind(seconds, median = medians, ratio = medians / medians[1]), digits = 3)
