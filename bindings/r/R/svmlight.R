# Reading svmlight files.

bytes_per_read <- 2^24

# gzfile() reads plain files, and those of gzip, bzip2 and xz.
bytes_of <- function(file) {
  if (!utils::file_test("-f", file)) fail("there is no file ", quoted(file))
  connection <- gzfile(file, "rb")
  on.exit(close(connection))
  damaged <- function(cause) fail("cannot read ", quoted(file), ": ", conditionMessage(cause))
  parts <- list(raw())
  repeat {
    part <- withCallingHandlers(readBin(connection, raw(), bytes_per_read), warning = damaged)
    if (length(part) == 0) break
    parts[[length(parts) + 1]] <- part
  }
  bytes <- unlist(parts)
  # R takes a gzip or bzip2 file that is cut short for a shorter one.
  if (length(bytes) != file.size(file) && !isTRUE(bytes[length(bytes)] %in% charToRaw("\r\n"))) {
    fail(quoted(file),
         " is compressed, and does not end with a whole line, so it may be cut short; ",
         "if it is complete, unpack it first")
  }
  bytes
}

# The labels that C_read_svmlight found: a vector, or a 0/1 matrix.
labels_read <- function(found, rows) {
  if (is.null(found[["label_starts"]])) return(classes_from_file(found)[found$labels + 1])
  sets <- Matrix::sparseMatrix(j = found$labels + 1, p = found$label_starts,
                               dims = c(rows, length(found$classes)),
                               dimnames = list(NULL, found$classes))
  methods::as(sets, "dMatrix")
}

read_svmlight <- function(file, features = NULL, zero.based = FALSE, multi.label = FALSE) {
  file <- as_file(file)
  if (!is.null(features)) features <- as_count(features, "features")
  arguments <- list(zero_based = as.double(as_flag(zero.based, "zero.based")),
                    multi_label = as.double(as_flag(multi.label, "multi.label")),
                    text = bytes_of(file))
  found <- withCallingHandlers(.Call(C_read_svmlight, arguments), error = function(cause) {
    flags <- unquoted("(?:--|the (?=zero-based option))(zero|multi)-(based|label)(?: option)?")
    fail(quoted(file), ": ", gsub(flags, "\\1.\\2 = TRUE", conditionMessage(cause), perl = TRUE))
  })
  rows <- length(found$starts) - 1L
  x <- Matrix::sparseMatrix(j = found$indices, p = found$starts, x = found$values, index1 = FALSE,
                            dims = c(rows, max(found$features, features)))
  if (!is.null(features) && features < ncol(x)) {
    message("Leaving out the file's features after the first ", features, " of ", ncol(x))
    x <- x[, seq_len(features), drop = FALSE]
  }
  list(x = x, y = labels_read(found, rows))
}
