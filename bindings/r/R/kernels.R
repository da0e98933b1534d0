# Penalties, norms, losses and the Lq operators, as plain functions. A vector is one column.

as_dense <- function(w, name) {
  w <- plain_numbers(w, name)
  if (isS4(w) || is.data.frame(w)) w <- as.matrix(w)
  if (length(dim(w)) > 2) fail(name, " must be a vector or a matrix")
  as_finite(w, name)
}

by_row <- function(w) if (is.matrix(w)) t(w) else w

# Values that come row after row, for these rows and columns of w, in its shape and with its names.
shaped_like <- function(w, values, rows = seq_len(NROW(w)), columns = seq_len(NCOL(w))) {
  if (is.matrix(w)) w[rows, columns] <- matrix(values, nrow(w), byrow = TRUE) else w[rows] <- values
  w
}

matrix_kernel <- function(kernel, w, options, numbers = list()) {
  value <- .Call(C_matrix_kernel, c(numbers, list(
    kernel = kernel, w = by_row(w), columns = as.double(NCOL(w)), options = options
  )))$value
  if (kernel %in% c("prox", "project", "dual-maximiser")) shaped_like(w, value) else value
}

penalty_options <- c("penalty", "p", "q", "by", "unpowered", "alpha", "groups", "group.ratio",
                     "lower.limits", "upper.limits")

# A kernel of the penalty that the arguments in a frame describe.
penalty_kernel <- function(kernel, frame, numbers = list()) {
  w <- as_dense(frame$w, "w")
  arguments <- mget(intersect(penalty_options, names(frame)), frame)
  rows <- list(x = list(columns = NROW(w)), features = as_feature_names(rownames(as.matrix(w))))
  options <- in_feature_order(as_options(arguments), arguments, rows, "row of w")
  matrix_kernel(kernel, w, options, numbers)
}

penalty_value <- function(w, penalty = "exclusive", p = NULL, q = NULL, by = NULL,
                          unpowered = FALSE, alpha = 1, groups = NULL, group.ratio = NULL,
                          lower.limits = NULL, upper.limits = NULL) {
  penalty_kernel("penalty", environment())
}

penalty_prox <- function(w, strength, penalty = "exclusive", p = NULL, q = NULL, by = NULL,
                         unpowered = FALSE, alpha = 1, groups = NULL, group.ratio = NULL,
                         lower.limits = NULL, upper.limits = NULL) {
  penalty_kernel("prox", environment(), as_numbers(strength = strength))
}

penalty_conjugate <- function(w, strength = 1, penalty = "exclusive", p = NULL, q = NULL, by = NULL,
                              unpowered = FALSE, alpha = 1, groups = NULL, group.ratio = NULL,
                              lower.limits = NULL, upper.limits = NULL) {
  penalty_kernel("conjugate", environment(), as_numbers(strength = strength))
}

norm_value <- function(w, p = NULL, q = NULL, by = NULL, penalty = "mixed", groups = NULL,
                       group.ratio = NULL) {
  penalty_kernel("norm", environment())
}

norm_dual <- function(w, p = NULL, q = NULL, by = NULL, penalty = "mixed", groups = NULL,
                      group.ratio = NULL) {
  penalty_kernel("dual", environment())
}

as_mixed_norm <- function(p, q, by) as_options(list(penalty = "mixed", p = p, q = q, by = by))

norm_dual_maximiser <- function(w, p = 1, q = 2, by = "class") {
  matrix_kernel("dual-maximiser", as_dense(w, "w"), as_mixed_norm(p, q, by))
}

norm_project <- function(w, radius, p = 1, q = 2, by = "class") {
  matrix_kernel("project", as_dense(w, "w"), as_mixed_norm(p, q, by), as_numbers(radius = radius))
}

as_loss <- function(loss, margin, nu) as_options(list(loss = loss, margin = margin, nu = nu))

check_columns <- function(values, name, classes, multi.label = FALSE) {
  if (length(classes) < 2 && !multi.label) {
    fail("y has one class; make it a factor with a level for each class")
  }
  columns <- weight_columns(classes, multi.label)
  if (NCOL(values) != columns) {
    fail(name, " has ", counted(NCOL(values), "column"), ", and the ", length(classes),
         if (multi.label) " labels" else " classes", " of y need ", columns)
  }
}

loss_value <- function(scores, y, loss = "log", margin = NULL, nu = NULL) {
  scores <- as_dense(scores, "scores")
  y <- as_label_vector(y, "y", NROW(scores))
  labels <- classes_of(y)
  check_columns(scores, "scores", labels$classes)
  columns <- class_order(colnames(scores), label_text(labels$classes), "scores")
  found <- .Call(C_loss_value, list(
    scores = by_row(as.matrix(scores)[, columns, drop = FALSE]), labels = labels$codes - 1,
    options = as_loss(loss, margin, nu)
  ))
  list(value = found$value, gradient = shaped_like(scores, found$gradient, columns = columns))
}

loss_mean <- function(x, y, w, b = numeric(NCOL(w)), weights = NULL, offset = NULL, loss = "log",
                      margin = NULL, nu = NULL, multi.label = FALSE) {
  multi.label <- as_flag(multi.label, "multi.label")
  data <- as_training_data(x, y, weights, offset, multi.label, every.level = TRUE)
  w <- as_dense(w, "w")
  check_columns(w, "w", data$classes, multi.label)
  if (NROW(w) != data$x$columns) {
    fail("w has ", counted(NROW(w), "row"), ", and x has ", counted(data$x$columns, "column"))
  }
  b <- as_finite(b, "b")
  check_length(b, "b", NCOL(w), "column of w")
  rows <- feature_order(rownames(as.matrix(w)), data, "w")
  columns <- class_order(colnames(w), data$classes, "w", multi.label)
  intercepts <- columns
  if (!is.null(names(b))) intercepts <- class_order(names(b), data$classes, "b", multi.label)
  found <- .Call(C_loss_mean, list(
    data = data, w = by_row(as.matrix(w)[rows, columns, drop = FALSE]), b = b[intercepts],
    options = as_loss(loss, margin, nu)
  ))
  list(value = found$value, w.gradient = shaped_like(w, found$w, rows, columns),
       b.gradient = found$b[order(intercepts)])
}

# `...` is the point and the parameter of a scalar function, by name. Either may be one number.
lq_kernel <- function(kernel, ..., q = NULL) {
  pair <- Map(as_finite, list(...), ...names())
  sizes <- lengths(pair)
  if (sizes[1] != sizes[2] && !1 %in% sizes) {
    fail(paste(names(pair), collapse = " and "), " must have the same length, or one of them 1")
  }
  result <- pair[[if (sizes[1] == 1 && sizes[2] != 1) 2 else 1]]
  result[] <- .Call(C_lq_kernel, list(
    kernel = kernel, at = rep_len(pair[[1]], length(result)),
    touch = rep_len(pair[[2]], length(result)), q = if (!missing(q)) as_number(q, "q")
  ))$value
  result
}

lq_smoothing <- function(w, gamma, q = 0.5) lq_kernel("smoothing", w = w, gamma = gamma, q = q)

lq_quadratic_bound <- function(w, eta, q = 0.5) lq_kernel("quadratic", w = w, eta = eta, q = q)

lq_linear_bound <- function(w, eta, q = 0.5) lq_kernel("linear", w = w, eta = eta, q = q)

lq_jaakkola_jordan_bound <- function(z, xi) lq_kernel("jaakkola-jordan", z = z, xi = xi)

lq_update <- function(x, y, lambda, q = 0.5, state = NULL, intercept = TRUE, weights = NULL,
                      offset = NULL) {
  data <- as_training_data(x, y, weights, offset)
  features <- data$x$columns
  if (is.null(state)) state <- list(w = numeric(features), b = 0, eta = rep(1, features))
  if (!is.list(state)) fail("state must be a list of w, b and eta")
  state <- lapply(state, plain_numbers, "state")
  check_length(state[["w"]], "state$w", features, "column of x")
  check_length(state[["eta"]], "state$eta", features, "column of x")
  places <- feature_order(names(state$w), data, "state$w")
  found <- .Call(C_lq_update, c(as_numbers(lambda = lambda, q = q), list(
    data = data, w = as_finite(state$w, "state$w")[places],
    eta = as_finite(state$eta, "state$eta")[places],
    b = if (as_flag(intercept, "intercept")) as_number(state[["b"]], "state$b")
  )))
  list(w = stats::setNames(found$w, data$features), b = c(found[["b"]], 0)[1], eta = found$eta,
       objective = found$objective)
}
