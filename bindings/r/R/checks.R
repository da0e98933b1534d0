# The checks of single arguments.

refuse_argument <- function(name, advice) {
  fail("there is no argument ", quoted(name), if (!is.null(advice)) "; ", advice)
}

# Every argument that would be swallowed by `...` is an error.
refuse_extra <- function(..., .known) {
  if (...length() == 0) return(invisible())
  name <- c(...names(), "")[1]
  if (is.na(name) || name == "") fail("there are too many unnamed arguments; give their names")
  known <- setdiff(.known, "...")
  distance <- utils::adist(name, known, ignore.case = TRUE)[1, ]
  near <- known[distance == min(distance) & distance <= nchar(name) / 3 | startsWith(known, name)]
  advice <- glmnet_advice(name)
  if (is.null(advice) && length(near) > 0) {
    advice <- paste0("did you mean ", paste(near, collapse = " or "), "?")
  }
  refuse_argument(name, advice)
}

as_number <- function(value, name) {
  value <- plain_numbers(value, name)
  if (!is.numeric(value) || length(value) != 1 || is.na(value)) fail(name, " must be one number")
  as.double(value)
}

as_count <- function(value, name, least = 1, most = .Machine$integer.max) {
  value <- as_number(value, name)
  if (value != round(value) || value < least || value > most) {
    fail(name, " is ", value, "; it must be a whole number from ", least, " to ", most)
  }
  value
}

as_flag <- function(value, name) {
  value <- plain_numbers(value, name)
  fits <- (is.logical(value) || is.numeric(value)) && length(value) == 1 && value %in% 0:1
  if (!fits) fail(name, " must be TRUE or FALSE")
  as.logical(value)
}

# One of the choices, or the start of only one. All of them, as in a default, mean the first.
as_choice <- function(value, name, choices) {
  if (identical(value, choices)) return(choices[1])
  is_word <- is.character(value) && length(value) == 1
  found <- if (is_word) pmatch(value, choices) else NA
  if (is.na(found)) {
    fail(name, if (is_word) paste0(" is ", quoted(value), "; it"), " must be one of ",
         quoted(choices, Inf))
  }
  choices[found]
}

enumeration <- function(name) .Call(C_enumerations, list())[[name]]

# The library's number for a name.
as_code <- function(value, name) {
  choices <- enumeration(name)
  match(as_choice(value, name, choices), choices) - 1
}

position <- function(values, at) {
  if (!is.matrix(values)) return(sprintf("position %.0f", at))
  where <- arrayInd(at, dim(values))
  sprintf("row %d, column %d", where[1], where[2])
}

# Finite doubles, in the shape that they came in.
as_finite <- function(values, name, least = -Inf) {
  values <- plain_numbers(values, name)
  if (!is.numeric(values)) fail(name, " must be numeric, not ", class(values)[1])
  at <- match(FALSE, is.finite(values) & values >= least)
  if (!is.na(at)) {
    fail(name, " is ", values[at], " at ", position(values, at), "; it must be finite",
         if (least > -Inf) paste(" and at least", least))
  }
  storage.mode(values) <- "double"
  values
}

check_length <- function(values, name, expected, per = "row of x") {
  if (length(values) != expected) {
    fail(name, " has ", counted(length(values), "value"), "; it needs ", expected,
         ", one for each ", per)
  }
}

is_c_locale <- function() Sys.getlocale("LC_CTYPE") %in% c("C", "POSIX")

# Text for the library. The C locale gives no meaning to bytes past ASCII, so UTF-8 is assumed.
as_utf8 <- function(text, name) {
  if (length(text) > 0 && is_c_locale()) {
    Encoding(text) <- sub("unknown", "UTF-8", Encoding(text), fixed = TRUE)
  }
  at <- match(FALSE, validEnc(text))
  if (!is.na(at)) fail(name, " include ", quoted(text[at]), ", which is not valid text")
  enc2utf8(text)
}
