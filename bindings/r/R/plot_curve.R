# How good the fits are, against lambda or against their size.

# The held-out measure of a cross-validation, or the training loss that a plain fit explains.
curve_of <- function(object) {
  if (!inherits(object, "cv.proxfit")) {
    return(list(y = object$dev.ratio, title = "Share of the training loss explained",
                cost = -object$dev.ratio))
  }
  is_loss <- names(object$name) %in% c("deviance", "class", "mse", "mae")
  list(y = object$cvm, low = object$cvlo, high = object$cvup, title = object$name,
       cost = if (is_loss) object$cvm else -object$cvm, chosen = object$index[, 1])
}

plot_curve <- function(curve, fit, xvar, settings) {
  axis <- path_axis(fit, xvar)
  shown <- seq_along(axis$at)
  if (xvar == "size") {
    if (is.null(settings[["log"]])) settings$log <- size_scale(axis$at, curve$chosen)
    if (is.list(fit$beta)) axis$title <- paste(axis$title, "(top axis: features)")
    shown <- best_of_each_size(axis$at, curve)
    if (grepl("x", settings$log)) shown <- shown[axis$at[shown] > 0]
  }
  at <- axis$at[shown]
  bars <- function() if (!is.null(curve$low)) error_bars(at, curve$low[shown], curve$high[shown])
  draw(plot, settings, x = at, y = curve$y[shown], xlab = axis$title, ylab = curve$title,
       ylim = range(curve$y[shown], curve$low[shown], curve$high[shown]), pch = 20, col = "#B2182B",
       panel.first = as.call(list(bars)), sub = curve_legend(curve, axis$at, xvar), cex.sub = 0.8)
  feature_axis(at, fit$df[shown])
  graphics::abline(v = axis$at[curve$chosen], lty = 2:3)
  if (xvar == "size") graphics::points(axis$at[curve$chosen], curve$y[curve$chosen], cex = 1.8)
}

# Sizes that span more than this factor get a logarithmic axis, unless it would hide a chosen fit.
widest_linear_span <- 20

size_scale <- function(sizes, chosen) {
  is_wide <- max(sizes) > widest_linear_span * min(sizes[sizes > 0], Inf)
  if (is_wide && all(sizes[chosen] > 0)) "x" else ""
}

# With the chosen fits, from the smallest up.
best_of_each_size <- function(sizes, curve) {
  ranked <- order(sizes, curve$cost)
  ranked[!duplicated(sizes[ranked]) | ranked %in% curve$chosen]
}

curve_legend <- function(curve, at, xvar) {
  if (is.null(curve$chosen)) return(NULL)
  marks <- c("Dashed: lambda.min", "Dotted: lambda.1se")
  if (xvar == "size") marks <- paste0(marks, ", ", vapply(at[curve$chosen], counted, "", "weight"))
  paste(marks, collapse = ". ")
}

error_bars <- function(at, low, high) {
  beside <- function(inches) {
    graphics::grconvertX(graphics::grconvertX(at, "user", "inches") + inches, "inches", "user")
  }
  graphics::segments(at, low, at, high, col = "grey60")
  graphics::segments(beside(-0.03), c(low, high), beside(0.03), c(low, high), col = "grey60")
}
