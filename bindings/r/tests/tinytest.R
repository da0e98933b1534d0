if (requireNamespace("tinytest", quietly = TRUE)) {
  tinytest::test_package("proxfit", verbose = 1, color = FALSE)
}
