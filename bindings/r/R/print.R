# Printing, and the summary of the features that each class chose.

print_call <- function(call) {
  if (is.null(call)) return()
  # A call may hold a long list of lambdas or penalty factors.
  lines <- deparse(call, width.cutoff = 70, nlines = 5)
  cat("Call: ", paste(c(utils::head(lines, 4), if (length(lines) > 4) "..."), collapse = "\n"),
      "\n\n", sep = "")
}

describe_model <- function(fit) {
  options <- fit$options
  details <- options[intersect(c("p", "q", "by", "alpha", "group.ratio"), names(options))]
  if (options$alpha == 1) details$alpha <- NULL
  details <- c(sprintf("%s = %s", names(details), details), if (options$unpowered) "unpowered",
               if (!is.null(options$groups)) counted(length(unique(options$groups)), "group"),
               if (any(is.finite(unlist(options[limit_options])))) "with limits")
  loss <- paste0(options$loss, " loss", if (!is.null(options$class.weights)) " with class weights")
  count <- length(fit$classes)
  refits <- if (is_relaxed(fit)) sprintf("; refitted at strength %g", fit$relax.strength) else ""
  sprintf("Penalty %s%s, %s; %s, %s%s", options$penalty,
          if (length(details) > 0) sprintf(" (%s)", toString(details)) else "", loss,
          if (fit$multi.label) counted(count, "label") else counted(count, "class", "classes"),
          counted(fit$dim[1], "feature"), refits)
}

# Where a budget counts weights, and they are not just the features.
shows_weights <- function(fit) is.list(fit$beta) && !is.null(fit$options[["max.nonzeros"]])

print.proxfit <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  fit <- path_of(x)
  digits <- plain_numbers(digits, "digits")
  print_call(fit$call)
  cat(describe_model(fit), "\n", describe_budget(fit), sep = "")
  if (!is.na(fit$lambda.max)) {
    cat("lambda.max = ", format(fit$lambda.max, digits = digits),
        ": from there up, every penalised weight is zero\n", sep = "")
  }
  table <- data.frame(
    Df = fit$df,
    "%Dev" = sprintf("%.2f", round(100 * fit$dev.ratio, 2) + 0),
    Lambda = formatC(fit$lambda, digits = digits, format = "g"),
    check.names = FALSE
  )
  if (fit$options$loss != "log") names(table)[2] <- "%Loss"
  if (shows_weights(fit)) table$Weights <- weight_counts(fit)
  if (!anyNA(fit$gap)) table$Gap <- formatC(fit$gap, digits = 1, format = "e")
  if (any(fit$status != "converged")) table$Status <- status_text(fit)
  cat("\n")
  print(table, ...)
  invisible(x)
}

print.cv.proxfit <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  cv <- upgraded(x)
  fit <- path_of(cv)
  digits <- plain_numbers(digits, "digits")
  print_call(cv$call)
  held_out <- if (is.na(cv$nfolds)) "on a validation set" else paste("in", cv$nfolds, "folds")
  cat(describe_model(fit), "\n", describe_budget(fit), "Measure: ", cv$name, ", ", held_out,
      "\nDefault: ", cv$default, "\n\n", sep = "")
  index <- cv$index[, 1]
  table <- data.frame(Lambda = cv$lambda[index], Index = index, Measure = cv$cvm[index],
                      SE = cv$cvsd[index], Nonzero = cv$nzero[index])
  if (shows_weights(fit)) table$Weights <- weight_counts(fit)[index]
  if (!all(fit$converged[index])) table$Status <- status_text(fit)[index]
  print(table, digits = digits, ...)
  if (!is.null(cv$refits)) print_refits(cv$refits, digits, ...)
  if (!is.null(cv$settings)) print_settings(cv$settings, digits, ...)
  unconverged <- if (!all(fit$converged)) {
    sentence(sum(!fit$converged), " of the path's ", counted(length(fit$lambda), "fit"),
             " did not converge (", toString(unique(fit$status[!fit$converged])), ")")
  }
  doubts <- c(unconverged, cv$warnings)
  if (length(doubts) > 0) cat("\n", paste0("Warning: ", encodeString(doubts), "\n"), sep = "")
  invisible(x)
}

# What multiplies these features' weights to make them comparable: their standard deviations in the
# training data, or 1 if the model has none.
feature_scales <- function(fit, features) {
  used <- unique(features)
  deviations <- .Call(C_deviations, list(model = fit$model, features = used - 1))$value
  if (anyNA(deviations)) rep(1, length(features)) else deviations[match(features, used)]
}

# The non-zero weights at one lambda: by class, and then from the largest effect on the scores down.
support_at <- function(fit, index) {
  beta <- weights_by_class(fit)
  entries <- lapply(beta, entries_at, index)
  gather <- function(slot) {
    unlist(Map(function(weights, at) methods::slot(weights, slot)[at], beta, entries), FALSE, FALSE)
  }
  column <- gather("i") + 1L
  support <- data.frame(
    class = factor(rep(names(beta), lengths(entries)), names(beta)),
    feature = feature_labels(fit, column),
    column = column,
    weight = gather("x"),
    effect = gather("x") * feature_scales(fit, column)
  )
  support <- support[order(support$class, -abs(support$effect)), ]
  `rownames<-`(support, NULL)
}

summary.proxfit <- function(object, s = NULL, ...) {
  refuse_extra(..., .known = c("object", "s"))
  at <- one_fit_at(s, object)
  fit <- at$fit
  index <- at$index
  structure(class = "summary.proxfit", list(
    description = describe_model(fit),
    lambda = fit$lambda[index],
    status = status_text(fit)[index],
    objective = fit$objective[index],
    gap = fit$gap[index],
    relax.strength = fit[["relax.strength"]],
    features = support_at(fit, index)[c("class", "feature", "column", "weight")]
  ))
}

summary.cv.proxfit <- summary.proxfit

print.summary.proxfit <- function(x, top = 8, digits = 3, ...) {
  refuse_extra(..., .known = c("x", "top", "digits"))
  top <- as_count(top, "top", most = Inf)
  digits <- plain_numbers(digits, "digits")
  number <- function(value) trimws(formatC(value, digits = digits, format = "g"))
  quality <- if (x$status == "interpolated") {
    "an estimate, since no fit was made at this lambda"
  } else if (is.na(x$gap)) {
    "not convex, so no global minimum is claimed"
  } else {
    paste0("at most ", number(x$gap), " above the ", if (is_relaxed(x)) "refit's ", "minimum")
  }
  cat(x$description, "\nAt lambda ", number(x$lambda), ": ",
      counted(nrow(x$features), "weight"), " on ",
      counted(length(unique(x$features$column)), "feature"), "\nObjective ", number(x$objective),
      ", ", quality, " (", x$status, ")\n", sep = "")
  by_class <- split(x$features, x$features$class)
  for (at in seq_along(by_class)) {
    chosen <- by_class[[at]]
    shown <- chosen[seq_len(min(top, nrow(chosen))), ]
    cat("\n", encodeString(names(by_class)[at]), ": ", counted(nrow(chosen), "feature"), "\n",
        sep = "")
    items <- c(sprintf("%s %s", encodeString(shown$feature), number(shown$weight)),
               if (nrow(chosen) > top) paste("and", nrow(chosen) - top, "more"))
    if (length(items) == 0) next
    cat(paste0(items, c(rep(",", length(items) - 1), "")), fill = TRUE, labels = " ")
  }
  invisible(x)
}
