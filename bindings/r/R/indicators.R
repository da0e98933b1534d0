# Text columns, for a model that the command fitted to a table.

# Each text as read.csv() would give it in a column of its own: "T" is TRUE, and "1.0" is 1.
as_read <- function(text) {
  distinct <- unique(text)
  converted <- function(one) as.character(utils::type.convert(one, as.is = TRUE))
  vapply(distinct, converted, "", USE.NAMES = FALSE)[match(text, distinct)]
}

level_codes <- function(values, levels, column, name) {
  text <- trimws(as_utf8(as.character(values), name))
  codes <- match(text, levels)
  codes[is.na(codes)] <- match(as_read(text[is.na(codes)]), as_read(levels), incomparables = NA)
  row <- match(NA, codes)
  if (!is.na(row)) {
    fail(name, " has ", quoted(text[row]), " at row ", row, " of column ", quoted(column),
         ", whose levels in training were ", quoted(levels))
  }
  codes
}

# The data frame, and a column for each of the model's indicators that it lacks.
with_indicators <- function(x, fit, name) {
  indicators <- .Call(C_indicators, list(model = fit$model))
  columns <- unique(indicators$column[!indicators$feature %in% names(x)])
  if (length(columns) == 0) return(x)
  given <- unmangled(as_feature_names(names(x)), columns)
  coded <- Map(function(column, place) {
    own <- which(indicators$column == column)
    codes <- level_codes(x[[place]], indicators$level[own], column, name)
    stats::setNames(lapply(seq_along(own), `==`, codes), indicators$feature[own])
  }, columns, order_by_name(given, columns, name, "columns"))
  coded <- do.call(c, unname(coded))
  x[names(coded)] <- coded
  x
}

# The command reads true and false in any case as 1 and 0, where read.csv() may leave them as text.
with_truths <- function(x) {
  is_text <- function(column) is.character(column) || is.factor(column)
  is_truth <- function(column) {
    is_text(column) && all(grepl("^ *(true|false) *$", column, ignore.case = TRUE, useBytes = TRUE))
  }
  truths <- which(vapply(x, is_truth, NA))
  for (at in truths) x[[at]] <- grepl("true", x[[at]], ignore.case = TRUE)
  x
}
