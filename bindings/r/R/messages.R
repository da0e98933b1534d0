# Errors and warnings, and the library's in R's terms. Positions in messages count from 1.

# The parts of a message as one text. NULL adds nothing, and a count has no exponent.
sentence <- function(...) {
  as_text <- function(part) {
    is_count <- is.numeric(part) && isTRUE(part == round(part) & abs(part) < 1e15)
    if (is_count) sprintf("%.0f", part + 0) else as.character(part)
  }
  paste(unlist(lapply(list(...), as_text)), collapse = "")
}

fail <- function(...) stop(sentence(...), call. = FALSE, domain = NA)

warn <- function(...) warning(sentence(...), call. = FALSE, domain = NA)

# Makes a pattern pass over the user's names, which messages put in quotes.
unquoted <- function(pattern) paste0('"(?:[^"\\\\]|\\\\.)*"(*SKIP)(*FAIL)|', pattern)

# Counts the positions in a message of the library's from 1.
renumbered <- function(message) {
  from_0 <- " \\(counting from 0\\)"
  places <- paste0("\\b(?:row|column) \\K\\d+(?=.*", from_0, ")|",
                   "\\b(?:indices|starts|labels)\\[\\K\\d+")
  found <- gregexpr(unquoted(places), message, perl = TRUE)
  regmatches(message, found) <- lapply(regmatches(message, found), function(place) {
    sprintf("%.0f", as.numeric(place) + 1)
  })
  gsub(unquoted(from_0), "", message, perl = TRUE)
}

# Respells the options in a message of the library's, leaving quoted names alone.
in_r_terms <- function(message) {
  spellings <- c(option_names, nfolds = "folds(?= is)", type.measure = "^measure",
                 norm.limit = "norm_limit", x.limit = "x_limit", start = "warm-start",
                 multi.label = "multi-label(?= does not)")
  # These are ordinary words too.
  words <- c(limit_options, "exclude")
  spellings[words] <- paste0("^", spellings[words], "(?= is| does| goes| has)")
  for (name in names(spellings)[names(spellings) != spellings]) {
    message <- gsub(unquoted(sprintf("\\b%s\\b", spellings[[name]])), name, message, perl = TRUE)
  }
  message
}

# Writes the library's numbers, such as 1e-2, as R does.
in_r_digits <- function(message) {
  found <- gregexpr("[0-9][0-9.]*e-?[0-9]+", message)
  regmatches(message, found) <- lapply(regmatches(message, found), function(numbers) {
    as.character(signif(as.numeric(numbers), 8))
  })
  message
}

fail_in_r_terms <- function(message) fail(in_r_terms(message))

# The library's words for R's data. A factor is taken as it is, whatever its levels.
data_terms <- c(
  "\\blabels(?=\\[)" = "y",
  "give them names that are not numbers|put a letter before each label" = "make y a factor"
)

fail_on_data <- function(message) {
  message <- renumbered(message)
  for (term in names(data_terms)) {
    message <- gsub(unquoted(term), data_terms[[term]], message, perl = TRUE)
  }
  fail(message)
}

# Names for a message: quoted, with control characters escaped, and cut short.
quoted <- function(names, most = 5) {
  shown <- encodeString(as.character(utils::head(names, most)), quote = '"')
  paste0(toString(shown), if (length(names) > most) sprintf(" and %d more", length(names) - most))
}

counted <- function(count, one, many = paste0(one, "s")) {
  paste(format(count, scientific = FALSE), if (count == 1) one else many)
}
