# The objects that fits return.
#
# Saved objects must open in every later release. To change their fields, raise this number, convert
# the older objects in upgraded(), and add a fixture to the tests.
object_format <- 4L

# The values of `s` for the library's default choices.
default_choices <- c("lambda.min", "lambda.1se")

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

has_likelihood <- function(options) options$loss == "log" && options$margin == 0 && options$nu == 1

# The null model's deviance, and the share of it that each fit explains. Without the data, the total
# weight is not known.
deviances_of <- function(found, data, options) {
  has_deviance <- !is.null(data) && has_likelihood(options)
  least <- if (has_deviance) saturated_loss(data, options[["class.weights"]]) else 0
  null <- found$null_loss - least
  total <- if (is.null(data$weights)) data$x$rows else sum(data$weights)
  list(null = if (has_deviance) 2 * total * null else NA_real_,
       ratio = if (null > 0) 1 - (found$loss - least) / null else 0 * found$loss)
}

# `found` is from describe() in src/model.c. A model from a file has no data and no call.
new_fit <- function(found, data = NULL, call = NULL) {
  steps <- paste0("s", seq_along(found$lambda) - 1)
  beta <- weight_matrices(found, steps)
  binary <- is_binary(found$classes, found$multi_label == 1)
  by_class <- function(values) matrix(values, length(beta), dimnames = list(found$classes, steps))
  options <- options_of(found)
  deviances <- deviances_of(found, data, options)
  structure(class = "proxfit", list(
    a0 = if (binary) stats::setNames(found$intercepts, steps) else by_class(found$intercepts),
    beta = if (binary) beta[[1]] else stats::setNames(beta, found$classes),
    lambda = found$lambda,
    lambda.max = found$lambda_max,
    df = found$used,
    dfmat = if (!binary) by_class(found$counts),
    dim = beta[[1]]@Dim,
    dev.ratio = deviances$ratio,
    nulldev = deviances$null,
    objective = found$objective,
    loss = found$loss,
    gap = found$gap,
    status = status_names(found$status),
    converged = found$converged == 1,
    iterations = found$iterations,
    certificate = certificate_of(found),
    ended.at.budget = found$ended_at_budget == 1,
    relax.strength = if (!is.na(found$relax_strength)) found$relax_strength,
    trace = if (options$keep.trace) found$traces,
    classes = if (is.null(data)) classes_from_file(found) else data$as_given,
    classnames = found$classes,
    multi.label = found$multi_label == 1,
    featurenames = found[["feature_names"]],
    coding = data[["coding"]],
    offset = found$has_offsets == 1,
    nobs = if (is.null(data)) NA_integer_ else length(given_rows(data)),
    checksum = if (is.null(data)) NA_real_ else found$checksum,
    options = options,
    call = call,
    model = found$model,
    format = object_format
  ))
}

# The held-out scores, in the shape of predict()'s.
prevalidated <- function(found, fit, data) {
  if (is.null(found[["held_out_scores"]])) return(NULL)
  rows <- given_rows(data)
  by_class <- is.list(fit$beta)
  scores <- found$held_out_scores
  dim(scores) <- c(data$x$rows, length(weights_by_class(fit)), length(fit$lambda))
  if (length(rows) < data$x$rows) scores <- scores[rows, , , drop = FALSE]
  dim(scores) <- dim(scores)[c(TRUE, by_class, TRUE)]
  dimnames(scores) <- c(list(data$x$names[[1]][rows]), if (by_class) list(fit$classnames),
                        list(names(as_lambdas(NULL, fit))))
  scores
}

new_cv <- function(found, data = NULL, call = NULL) {
  measure <- measures[measures$library == enumeration("measure")[found$measure + 1], ]
  cvm <- measure$scale * found$cv_mean
  cvsd <- measure$scale * found$cv_se
  index <- as.integer(c(found$best_mean, found$one_se) + 1)
  settings <- settings_of(found, measure$scale)
  refits <- refits_of(found, measure$scale)
  fit <- new_fit(found, data, path_call(call))
  if (!is.null(settings)) fit["call"] <- list(with_chosen_setting(fit$call, fit$options))
  if (!is.null(refits)) fit["call"] <- list(with_strength_of(fit$call, fit))
  if (fit$multi.label && measure$type == "class") measure$title <- "Hamming loss"
  ids <- found[["fold_ids"]]
  if (!is.null(data)) ids <- ids[given_rows(data)]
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
    default = default_choices[found$choice + 1],
    warnings = in_r_terms(found$warnings),
    nfolds = if (found$folds > 1) as.integer(found$folds) else NA_integer_,
    foldid = if (length(ids) > 0) ids + 1L,
    fit.preval = prevalidated(found, fit, data),
    settings = settings,
    refits = refits,
    proxfit.fit = fit,
    call = call,
    format = object_format
  ))
}

from_format_1 <- function(object) {
  if (inherits(object, "cv.proxfit")) {
    object$default <- "lambda.1se"
    object$warnings <- character()
    object$nfolds <- if (is.null(object$foldid)) NA_integer_ else max(object$foldid)
  } else {
    object$checksum <- NA_real_
    object$converged <- if ("memory-limit" %in% object$status) {
      .Call(C_describe_bytes, list(model = object$model))$converged == 1
    } else {
      object$status == "converged"
    }
  }
  replace(object, "format", 2L)
}

from_format_2 <- function(object) {
  if (inherits(object, "cv.proxfit")) {
    object[c("settings", "refits")] <- list(NULL)
  } else {
    object[c("multi.label", "ended.at.budget", "relax.strength")] <- list(FALSE, FALSE, NULL)
  }
  replace(object, "format", 3L)
}

from_format_3 <- function(object) {
  if (inherits(object, "cv.proxfit")) {
    object["fit.preval"] <- list(NULL)
  } else {
    object[c("nulldev", "coding")] <- list(NA_real_, NULL)
  }
  replace(object, "format", 4L)
}

# Either kind of object, with the fields of today's format. Every method starts here.
upgraded <- function(object, name = "object") {
  if (!inherits(object, c("proxfit", "cv.proxfit"))) {
    fail(name, " must come from proxfit(), cv.proxfit() or read_proxfit()")
  }
  if (identical(object[["format"]], 1L)) object <- from_format_1(object)
  if (identical(object[["format"]], 2L)) object <- from_format_2(object)
  if (identical(object[["format"]], 3L)) object <- from_format_3(object)
  if (!identical(object[["format"]], object_format)) {
    fail("the object is damaged, or needs a later release of proxfit: its format is ",
         deparse1(object[["format"]]))
  }
  object
}

# The path in either kind of object.
path_of <- function(object, name = "object") {
  object <- upgraded(object, name)
  if (inherits(object, "cv.proxfit")) upgraded(object$proxfit.fit) else object
}
