# From columns of numbers and factors to a matrix of features.
#
# A block is the features of one column, or of a product of columns. Its row i has values[i, k] in
# the feature starts[i] + steps[k], counted from 0, and zeros elsewhere.

is_text <- function(column) is.character(column) || is.factor(column)

is_number <- function(column) is.numeric(column) || is.logical(column)

# Text as the command reads a cell: trimmed, and missing if blank.
cell_text <- function(values, name) {
  values <- as.character(values)
  distinct <- unique(values)
  text <- trimws(as_utf8(distinct, name))
  replace(text, text %in% "", NA)[match(values, distinct)]
}

# A column of text with so many levels, and a new one in over this share of its rows, names them.
identifier_levels <- 5
identifier_share <- 3 / 4

# NULL for numbers. A factor keeps its levels, and other text has them in the order of their bytes.
levels_of <- function(values, column, name) {
  if (!is_text(values)) return(NULL)
  if (is.factor(values)) return(setdiff(cell_text(levels(values), name), NA))
  text <- cell_text(values, name)
  levels <- sort(unique(text), method = "radix")
  refuse <- function(...) {
    fail("the column ", quoted(column), " of ", name, ..., ", or make it a factor")
  }
  if (mean(is.finite(value_of(text))) >= 1 / 2) {
    word <- match(TRUE, is.na(value_of(text)) & !is.na(text))
    refuse(" is numbers as text",
           if (!is.na(word)) sentence(", with ", quoted(text[word]), " at row ", word),
           "; make it numeric")
  }
  if (length(levels) >= identifier_levels && length(levels) > identifier_share * length(text)) {
    refuse(" has ", length(levels), " different texts in ", length(text),
           " rows, as an identifier has; leave it out")
  }
  levels
}

# Each text as read.csv() would give it in a column of its own: "T" is TRUE, and "1.0" is 1.
as_read <- function(text) {
  distinct <- unique(text)
  converted <- function(one) as.character(utils::type.convert(one, as.is = TRUE))
  vapply(distinct, converted, "", USE.NAMES = FALSE)[match(text, distinct)]
}

level_codes <- function(values, levels, column, name) {
  text <- cell_text(values, name)
  codes <- match(text, levels)
  other <- which(is.na(codes) & !is.na(text))
  if (length(other) == 0) return(codes)
  codes[other] <- match(as_read(text[other]), as_read(levels), incomparables = NA)
  row <- other[match(NA, codes[other])]
  if (!is.na(row)) {
    fail(name, " has ", quoted(text[row]), " at row ", row, " of column ", quoted(column),
         ", whose levels in training were ", quoted(levels))
  }
  codes
}

# With `levels`, an indicator for each. Otherwise the column itself, or those of a matrix.
block_of <- function(values, column, levels, name) {
  if (!is.null(levels) && NCOL(values) == 1) {
    return(list(names = sprintf("%s=%s", column, levels), values = matrix(1, length(values)),
                starts = level_codes(values, levels, column, name) - 1, steps = 0))
  }
  values <- plain_numbers(values, name)
  if (!is_number(values)) {
    fail("the column ", quoted(column), " of ", name, " must be numeric, not ", class(values)[1])
  }
  count <- NCOL(values)
  parts <- if (count > 1) c(colnames(values), seq_len(count))[seq_len(count)]
  list(names = paste0(column, parts), values = matrix(as.double(values), ncol = count), starts = 0,
       steps = seq_len(count) - 1)
}

most_crossed_features <- 1e6

# The product of each feature of one block with each of another.
crossed <- function(one, other) {
  width <- length(one$names)
  if (as.double(width) * length(other$names) > most_crossed_features) {
    fail("the interaction with ", quoted(other$names[1]), " has over ", most_crossed_features,
         " features")
  }
  left <- rep(seq_along(one$steps), length(other$steps))
  right <- rep(seq_along(other$steps), each = length(one$steps))
  list(names = as.vector(outer(one$names, other$names, paste, sep = ":")),
       values = one$values[, left, drop = FALSE] * other$values[, right, drop = FALSE],
       starts = one$starts + width * other$starts,
       steps = one$steps[left] + width * other$steps[right])
}

# The entries that are not zero, of a block with so many features `before` it. A missing level
# leaves all the block's features missing.
entries_of <- function(block, before) {
  rows <- nrow(block$values)
  starts <- rep_len(block$starts, rows)
  at <- which((block$values != 0 | is.na(block$values)) & !is.na(starts)) - 1
  lost <- which(is.na(starts))
  list(i = c(at %% rows + 1, rep(lost, length(block$names))),
       j = before + c(starts[at %% rows + 1] + block$steps[at %/% rows + 1] + 1,
                      rep(seq_along(block$names), each = length(lost))),
       x = c(block$values[at + 1], rep(NA_real_, length(lost) * length(block$names))))
}

# The blocks side by side: sparse if any has indicators. `frame` gives the names of the rows.
matrix_of <- function(blocks, rows, frame) {
  part <- function(items, name) unlist(lapply(items, `[[`, name), use.names = FALSE)
  widths <- lengths(lapply(blocks, `[[`, "names"))
  has_row_names <- is.data.frame(frame) && .row_names_info(frame) > 0
  names <- list(if (has_row_names) rownames(frame), part(blocks, "names"))
  if (length(part(blocks, "steps")) == sum(widths) && !anyNA(part(blocks, "starts"))) {
    return(matrix(as.double(part(blocks, "values")), rows, sum(widths), dimnames = names))
  }
  entries <- Map(entries_of, blocks, cumsum(widths) - widths)
  Matrix::sparseMatrix(part(entries, "i"), part(entries, "j"), x = part(entries, "x"),
                       dims = c(rows, sum(widths)), dimnames = names)
}

check_complete <- function(block, column, name) {
  if (!anyNA(block$values) && !anyNA(block$starts)) return()
  row <- match(TRUE, is.na(rowSums(block$values) + block$starts))
  fail(name, " has no value at row ", row, " of column ", quoted(column),
       "; fill it in, or leave out such rows with na.omit()")
}

# The features of training data. Each of the `terms` lists the `columns` that it is the product of.
design_of <- function(columns, terms, frame, name) {
  labels <- as_feature_names(names(columns))
  levels <- Map(levels_of, columns, labels, name)
  # In a product, FALSE needs a feature as much as TRUE does.
  is_crossed <- seq_along(columns) %in% unlist(terms[lengths(terms) > 1])
  is_truth <- vapply(columns, function(values) is.logical(values) && NCOL(values) == 1, NA)
  levels[is_crossed & is_truth] <- list(c("FALSE", "TRUE"))
  blocks <- Map(block_of, columns, labels, levels, name)
  Map(check_complete, blocks, labels, name)
  blocks <- lapply(terms, function(term) Reduce(crossed, blocks[term]))
  widths <- lengths(lapply(blocks, `[[`, "names"))
  term <- rep(seq_along(terms), widths)
  first <- vapply(terms, `[`, 0, 1)
  is_factor <- lengths(terms) == 1 & lengths(levels)[first] > 0
  list(
    x = matrix_of(blocks, NROW(columns[[1]]), frame), term = term, levels = unname(levels),
    indicators = list(feature = which(is_factor[term]),
                      column = rep(labels[first[is_factor]], widths[is_factor]),
                      level = as.character(unlist(levels[first[is_factor]])))
  )
}
