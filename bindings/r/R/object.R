# The objects that fits return, and their files.
#
# Saved objects must open in every later release. To change their fields, raise this number, convert
# the older objects in path_of(), and add a fixture to the tests.
object_format <- 1L

status_names <- function(codes) enumeration("status")[codes + 1]

# The labels in their own type. Numbers that a double cannot tell apart stay text.
classes_from_file <- function(found) {
  values <- if (found$numeric_classes) as.numeric(found$classes)
  if (is.null(values) || anyDuplicated(values)) found$classes else values
}

# src/model.c wrote valid slots, so they are not checked again.
weight_matrices <- function(found, steps) {
  beta <- methods::new("dgCMatrix")
  beta@Dim <- c(as.integer(found$features), length(steps))
  beta@Dimnames <- list(found[["feature_names"]], steps)
  lapply(seq_along(found$rows), function(column) {
    beta@p <- c(0L, cumsum(found$counts[column, ]))
    beta@i <- found$rows[[column]]
    beta@x <- found$values[[column]]
    beta
  })
}

certificate_of <- function(found) {
  if (all(is.na(found$power_sum))) return(NULL)
  data.frame(
    stationarity = found$stationarity,
    coordinate.minimum = found$coordinate_minimum == 1,
    beats.null = found$beats_null == 1,
    min.eigenvalue = found$min_eigenvalue,
    power.sum = found$power_sum
  )
}

# `found` is from describe() in src/model.c. A model from a file has no data and no call.
new_fit <- function(found, data = NULL, call = NULL) {
  steps <- paste0("s", seq_along(found$lambda) - 1)
  beta <- weight_matrices(found, steps)
  binary <- length(found$classes) == 2
  by_class <- function(values) matrix(values, length(beta), dimnames = list(found$classes, steps))
  options <- options_of(found)
  structure(class = "proxfit", list(
    a0 = if (binary) stats::setNames(found$intercepts, steps) else by_class(found$intercepts),
    beta = if (binary) beta[[1]] else stats::setNames(beta, found$classes),
    lambda = found$lambda,
    lambda.max = found$lambda_max,
    df = found$used,
    dfmat = if (!binary) by_class(found$counts),
    dim = beta[[1]]@Dim,
    dev.ratio = if (found$null_loss > 0) 1 - found$loss / found$null_loss else 0 * found$loss,
    objective = found$objective,
    loss = found$loss,
    gap = found$gap,
    status = status_names(found$status),
    iterations = found$iterations,
    certificate = certificate_of(found),
    trace = if (options$keep.trace) found$traces,
    classes = if (is.null(data)) classes_from_file(found) else data$as_given,
    classnames = found$classes,
    featurenames = found[["feature_names"]],
    offset = found$has_offsets == 1,
    nobs = if (is.null(data)) NA_integer_ else length(data$labels),
    options = options,
    call = call,
    model = found$model,
    format = object_format
  ))
}

# The call that fits the same path without cross-validation.
path_call <- function(call) {
  if (is.null(call)) return(NULL)
  call[[1]] <- quote(proxfit)
  call[!names(call) %in% setdiff(names(formals(cv.proxfit)), c("x", "y"))]
}

new_cv <- function(found, data = NULL, call = NULL) {
  measure <- measures[measures$library == enumeration("measure")[found$measure + 1], ]
  cvm <- measure$scale * found$cv_mean
  cvsd <- measure$scale * found$cv_se
  index <- as.integer(c(found$best, found$one_se) + 1)
  structure(class = "cv.proxfit", list(
    lambda = found$lambda,
    cvm = cvm,
    cvsd = cvsd,
    cvup = cvm + cvsd,
    cvlo = cvm - cvsd,
    nzero = found$used,
    name = stats::setNames(measure$title, measure$type),
    lambda.min = found$lambda[index[1]],
    lambda.1se = found$lambda[index[2]],
    index = matrix(index, dimnames = list(c("min", "1se"), "Lambda")),
    foldid = if (!is.null(found[["fold_ids"]])) found$fold_ids + 1L,
    proxfit.fit = new_fit(found, data, path_call(call)),
    call = call,
    format = object_format
  ))
}

# The path in either kind of object. Every method starts here.
path_of <- function(object) {
  if (!inherits(object, c("proxfit", "cv.proxfit"))) {
    fail("object must come from proxfit(), cv.proxfit() or read_proxfit()")
  }
  if (!identical(object[["format"]], object_format)) {
    fail("the object is damaged, or needs a later release of proxfit: its format is ",
         deparse1(object[["format"]]))
  }
  if (inherits(object, "cv.proxfit")) path_of(object$proxfit.fit) else object
}

as_file <- function(file) {
  if (!is.character(file) || length(file) != 1 || is.na(file) || file == "") {
    fail("file must be one path")
  }
  as_utf8(path.expand(file), "the parts of the path")
}

read_proxfit <- function(file) {
  found <- .Call(C_load_model, list(file = as_file(file)))
  if (found$folds > 0) new_cv(found) else new_fit(found)
}

write_proxfit <- function(object, file) {
  .Call(C_save_model, list(model = path_of(object)$model, file = as_file(file)))
  invisible(object)
}
