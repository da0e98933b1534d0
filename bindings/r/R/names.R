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

# Whether the names confirm the order. Some may be blank, or all may have a prefix, as those of
# coef(glm(y ~ x)) have.
is_in_order <- function(given, wanted) {
  all(given == wanted | given == "") || !any(given %in% wanted) && all(endsWith(given, wanted))
}

# For one value for each feature. Without column names the features are V1, V2 and so on, as in
# coef().
feature_order <- function(given, data, name) {
  by_place <- seq_len(data$x$columns)
  given <- as_feature_names(given)
  if (all(given == "")) return(by_place)
  wanted <- if (is.null(data$features)) sprintf("V%d", by_place) else data$features
  if (is.null(data$features) && !setequal(given, wanted)) return(by_place)
  if (is_in_order(given, wanted)) by_place else order_by_name(given, wanted, name, "features")
}

# Text as a reader would take it: without case, spaces or invisible characters.
folded <- function(text) tolower(gsub("[\\p{Z}\\p{C}]", "", text, perl = TRUE))

# For one column for each class, or the single column of the second of two. Names that mention no
# class, such as those that cbind() and data.frame() make up, leave the columns in their places.
class_order <- function(given, classnames, name) {
  if (is.null(given)) return(seq_len(weight_columns(classnames)))
  given <- as_feature_names(given)
  if (length(classnames) == 2) {
    if (identical(given, classnames[1])) {
      fail(name, " is named after the class ", quoted(given), ", but it must be for the second, ",
           quoted(classnames[2]))
    }
    return(1L)
  }
  words <- c(given, unlist(strsplit(given, "[[:punct:][:space:]]+")))
  by_place <- !any(folded(words) %in% folded(classnames)) || is_in_order(given, classnames)
  if (by_place) seq_along(classnames) else order_by_name(given, classnames, name, "classes")
}
