# One fit alone, as a small model file, a C header or JSON.

export_proxfit <- function(object, file, s = NULL, format = NULL, prefix = NULL, precision = NULL) {
  file <- as_file(file)
  format <- as_choice(if (is.null(format)) format_named_by(file) else format, "format",
                      enumeration("format"))
  # The library cannot tell "double" from no precision.
  if (!is.null(precision) && format != "c") fail("precision does not go with format ", format)
  at <- one_fit_at(s, object)
  # Between two fits, the weights of both are there.
  check_budget(budget_of(at$fit), at$fit, at$index)
  .Call(C_export_fit, list(
    model = at$fit$model, index = at$index - 1,
    file = file, format = as_code(format, "format"), prefix = as_prefix(prefix),
    precision = as_code(if (is.null(precision)) "double" else precision, "precision")
  ))
  invisible(object)
}

format_named_by <- function(file) {
  ends_in <- function(endings) {
    grepl(sprintf("[.](%s)$", endings), file, ignore.case = TRUE, useBytes = TRUE)
  }
  if (ends_in("h|hh|hpp|hxx|c|cc|cpp|cxx")) "c" else if (ends_in("json")) "json" else "model"
}

as_prefix <- function(prefix) {
  is_word <- is.character(prefix) && length(prefix) == 1 && !is.na(prefix)
  if (!is.null(prefix) && !is_word) fail("prefix must be one string")
  prefix
}
