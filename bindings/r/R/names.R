# Matching names with the model's features and classes. Each *_order() function returns the places
# in the argument of the features or classes, in the model's order.

order_by_name <- function(given, wanted, name, what) {
  if (identical(given, wanted)) return(seq_along(wanted))
  absent <- setdiff(wanted, given)
  if (length(absent) > 0) {
    fail(name, " lacks the ", what, " ", quoted(absent), "; remove its names to match by place")
  }
  repeated <- intersect(c(wanted[duplicated(wanted)], given[duplicated(given)]), wanted)
  if (length(repeated) > 0) {
    fail("the ", what, " of ", name, " cannot be matched by name, because these names repeat: ",
         quoted(repeated))
  }
  match(wanted, given)
}

# The names that make.names() gave, as data.frame() and read.csv() do, turned back into the wanted
# ones. X1, X2 and so on in order stay, because data.frame() also makes those up.
unmangled <- function(given, wanted) {
  if (length(given) > 1 && identical(given, paste0("X", seq_along(given)))) return(given)
  mangled <- make.names(wanted)
  at <- match(given, mangled, incomparables = c(wanted, mangled[duplicated(mangled)]))
  ifelse(is.na(at), given, wanted[at])
}

# Whether one prefix and one suffix turn each wanted name into the given one.
has_affixes <- function(given, wanted) {
  if (anyDuplicated(wanted) || wanted[1] == "") return(FALSE)
  starts <- gregexpr(wanted[1], given[1], fixed = TRUE)[[1]]
  any(vapply(starts[starts > 0], function(start) {
    suffix <- substring(given[1], start + nchar(wanted[1]))
    all(given == paste0(substr(given[1], 1, start - 1), wanted, suffix))
  }, NA))
}

# Whether the names confirm the order. Some may be blank, or all may have a prefix, as those of
# coef(glm(y ~ x)) have, or a suffix, as those of data.frame(predict(fit, x)) have.
is_in_order <- function(given, wanted) {
  if (all(given == wanted | given == "")) return(TRUE)
  if (any(given %in% wanted)) return(FALSE)
  # What make.names() does to a name before a suffix, and after a prefix.
  spellings <- list(wanted, sub("X$", "", make.names(paste0(wanted, "X"))),
                    sub("^X", "", make.names(paste0("X", wanted))))
  all(endsWith(given, wanted)) || any(vapply(spellings, has_affixes, NA, given = given))
}

# Whether names such as V2 or X2 put a column in another's place. With a number beyond the last
# column, they are left over from a wider matrix.
moves_columns <- function(given) {
  places <- grep("^\\s*[VvX][0-9]+\\s*$", given)
  numbers <- as.numeric(gsub("[^0-9]", "", given[places]))
  all(numbers <= length(given)) && any(numbers != places)
}

# For one value for each feature. Without column names the features are V1, V2 and so on, as in
# coef().
feature_order <- function(given, data, name) {
  by_place <- seq_len(data$x$columns)
  given <- as_feature_names(given)
  if (all(given == "") || identical(given, data$features)) return(by_place)
  if (is.null(data$features) && !moves_columns(given)) return(by_place)
  wanted <- if (is.null(data$features)) sprintf("V%d", by_place) else data$features
  given <- unmangled(given, wanted)
  if (is_in_order(given, wanted)) by_place else order_by_name(given, wanted, name, "features")
}

# Text as a reader would take it: without case, spaces or invisible characters.
folded <- function(text) tolower(gsub("[\\p{Z}\\p{C}]", "", text, perl = TRUE))

# Whether any name is a class, or holds one as whole words.
mentions_class <- function(given, classnames) {
  words <- function(text) folded(gsub("[[:punct:][:space:]]+", ".", paste0(".", text, ".")))
  phrases <- setdiff(words(c(classnames, make.names(classnames))), ".")
  text <- paste(words(given), collapse = " ")
  any(folded(given) %in% folded(classnames)) || any(vapply(phrases, grepl, NA, text, fixed = TRUE))
}

# Whether the names only count the columns, as off.1, off.2, off.3 and o, o.1, o.2 do. If the
# classes are those same numbers, the first kind may as well name them.
counts_columns <- function(given, classnames) {
  if (any(given %in% classnames)) return(FALSE)
  numbered <- paste0(sub("1$", "", given[1]), seq_along(given))
  identical(given, make.unique(rep(given[1], length(given)))) ||
    identical(given, numbered) && !setequal(classnames, seq_along(given))
}

# For one column for each class, or the single column of the second of two. Names that mention no
# class, such as those that cbind() and data.frame() make up, leave the columns in their places.
class_order <- function(given, classnames, name, multi.label = FALSE) {
  if (is.null(given)) return(seq_len(weight_columns(classnames, multi.label)))
  given <- unmangled(as_feature_names(given), classnames)
  if (is_binary(classnames, multi.label)) {
    if (identical(given, classnames[1])) {
      fail(name, " is named after the class ", quoted(given), ", but it must be for the second, ",
           quoted(classnames[2]))
    }
    return(1L)
  }
  by_place <- is_in_order(given, classnames) || counts_columns(given, classnames) ||
    !mentions_class(given, classnames)
  if (by_place) seq_along(classnames) else order_by_name(given, classnames, name, "classes")
}
