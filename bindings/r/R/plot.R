# The plot methods, the coefficient path and the map of the support.

plot.proxfit <- function(x, xvar = c("lambda", "norm", "dev", "size"), label = FALSE, ...,
                         type = c("path", "support", "curve"), s = NULL, top = NULL,
                         type.coef = c("coef", "2norm")) {
  refuse_glmnet_arguments(...)
  fit <- path_of(x)
  if (!is.null(top)) top <- as_count(top, "top", most = Inf)
  type <- as_choice(type, "type", c("path", "support", "curve"))
  if (type != "path" && !missing(type.coef)) fail('type.coef goes with type = "path"')
  if (type == "support") {
    if (!missing(xvar) || !missing(label)) fail('xvar and label go with type = "path"')
    at <- one_fit_at(s, x)
    return(plot_support(at$fit, at$index, c(top, 60)[1], list(...)))
  }
  if (!is.null(s)) fail('s goes with type = "support"')
  xvar <- as_choice(xvar, "xvar", c("lambda", "norm", "dev", "size"))
  warn_unless_converged(fit)
  if (type == "path") {
    type.coef <- as_choice(type.coef, "type.coef", c("coef", "2norm"))
    plot_path(fit, type.coef, xvar, as_flag(label, "label"), c(top, 500)[1], list(...))
  } else {
    if (!missing(label) || !is.null(top)) fail('label and top do not go with type = "curve"')
    plot_curve(curve_of(x), fit, xvar, list(...))
  }
  invisible()
}

plot.cv.proxfit <- function(x, ..., type = c("curve", "path", "support")) {
  plot.proxfit(x, ..., type = as_choice(type, "type", c("curve", "path", "support")))
}

# Calls a plotting function. The user's settings replace the defaults in `...`.
draw <- function(plotter, settings, ...) do.call(plotter, utils::modifyList(list(...), settings))

log_lambda <- function(lambda) {
  if (all(lambda == 0)) fail("lambda = 0 has no place on a logarithmic axis")
  if (any(lambda == 0)) message("Leaving lambda = 0 off the logarithmic axis")
  ifelse(lambda > 0, log(lambda), NA)
}

# Each fit's place on the horizontal axis, and the axis's title.
path_axis <- function(fit, xvar) {
  norms <- function(weights) colSums(abs(weights))
  switch(xvar,
    lambda = list(at = log_lambda(fit$lambda), title = "log(lambda)"),
    norm = list(at = Reduce(`+`, lapply(weights_by_class(fit), norms)), title = "L1 norm"),
    dev = list(at = fit$dev.ratio, title = "Share of the loss explained"),
    size = list(at = weight_counts(fit), title = "Non-zero weights")
  )
}

feature_axis <- function(at, features) {
  shown <- unique(round(seq(1, length(at), length.out = 12)))
  graphics::axis(3, at[shown], features[shown], tick = FALSE, mgp = c(0, 0.2, 0), cex.axis = 0.8)
}

# A panel for each class, twelve to a page, or one for the Euclidean norms of the features' weights.
plot_path <- function(fit, type.coef, xvar, label, top, settings) {
  beta <- weights_by_class(fit)
  titles <- paste(if (fit$multi.label) "Label" else "Class", encodeString(names(beta)))
  if (type.coef == "2norm") {
    beta <- list(sqrt(Reduce(`+`, lapply(beta, `^`, 2))))
    titles <- "The norm of each feature's weights"
  }
  axis <- path_axis(fit, xvar)
  if (length(beta) > 1) {
    old <- graphics::par(c("mfrow", "cex", "mar", "mgp", "ask"))
    on.exit(graphics::par(old))
    graphics::par(mfrow = rev(grDevices::n2mfrow(min(length(beta), 12))), mar = c(3, 3, 3, 1),
                  mgp = c(1.8, 0.6, 0), ask = length(beta) > 12 && grDevices::dev.interactive())
  }
  used <- unique(unlist(lapply(beta, function(weights) unique(weights@i)), use.names = FALSE)) + 1L
  scales <- feature_scales(fit, used)
  for (at in seq_along(beta)) {
    features <- beta[[at]]@i + 1L
    ranked <- unique(features[order(-abs(beta[[at]]@x) * scales[match(features, used)])])
    plot_class(fit, beta[[at]], ranked, titles[at], axis, label, top, settings)
  }
}

plot_class <- function(fit, weights, features, title, axis, label, top, settings) {
  if (length(features) > top) title <- sprintf("%s (strongest %d)", title, top)
  features <- features[seq_len(min(top, length(features)))]
  paths <- if (length(features) > 0) t(as.matrix(weights[features, , drop = FALSE])) else 0 * fit$df
  # A feature has one colour in every panel.
  colours <- grDevices::hcl((137.5 * c(features, 0)) %% 360, 70, 52)
  last <- max(which(!is.na(axis$at)))
  rightwards <- axis$at[last] >= axis$at[1]
  room <- if (label) 0.22 * diff(range(axis$at, na.rm = TRUE)) else 0
  draw(graphics::matplot, settings, x = axis$at, y = paths, type = if (last > 1) "l" else "p",
       lty = 1, pch = 20, col = colours, xlab = axis$title, ylab = "Weight", main = title,
       xlim = range(axis$at, na.rm = TRUE) + room * (rightwards - 1:0))
  feature_axis(axis$at, diff(weights@p))
  if (label && length(features) > 0) {
    ends <- paths[last, ]
    shown <- without_overlap(ends, graphics::strheight("X", cex = 0.8))
    names <- encodeString(feature_labels(fit, features[shown]))
    graphics::text(axis$at[last], ends[shown], names, cex = 0.7,
                   pos = if (rightwards) 4 else 2, offset = 0.2, col = colours[shown], xpd = NA)
  }
}

# The labels that have room, with the stronger features first.
without_overlap <- function(heights, gap) {
  shown <- integer()
  for (at in seq_along(heights)) {
    if (all(abs(heights[shown] - heights[at]) > gap)) shown <- c(shown, at)
  }
  shown
}

# The weights and their effects, classes by features. Each class's largest effects are taken in
# turn, and each feature stands with the class that it affects most.
support_maps <- function(fit, index, top) {
  support <- support_at(fit, index)
  rank <- sequence(tabulate(support$class, nlevels(support$class)))
  features <- unique(support$column[order(rank, -abs(support$effect))])
  features <- features[seq_len(min(top, length(features)))]
  support <- support[support$column %in% features, ]
  maps <- lapply(support[c("weight", "effect")], function(values) {
    map <- matrix(0, nlevels(support$class), length(features),
                  dimnames = list(levels(support$class), feature_labels(fit, features)))
    replace(map, cbind(as.integer(support$class), match(support$column, features)), values)
  })
  owner <- max.col(t(abs(maps$effect)), "first")
  columns <- order(owner, -maps$effect[cbind(owner, seq_along(features))])
  lapply(maps, function(map) map[, columns, drop = FALSE])
}

plot_support <- function(fit, index, top, settings) {
  maps <- support_maps(fit, index, top)
  map <- maps$weight
  if (ncol(map) == 0) fail("every weight is zero at lambda ", signif(fit$lambda[index], 6))
  lines <- function(text) {
    min(1.5 + max(graphics::strwidth(text, "inches", cex = 0.75)) / graphics::par("csi"), 9)
  }
  names <- lapply(dimnames(map), encodeString)
  old <- graphics::par(mar = c(lines(names[[2]]), lines(names[[1]]), 4, 1))
  on.exit(graphics::par(old))
  # The square root, and a pale end that is not white, keep small weights apart from zeros.
  depth <- sqrt(abs(maps$effect) / max(abs(maps$effect), .Machine$double.xmin))
  shade <- sign(map) * pmax(depth, .Machine$double.eps)
  shade[map == 0] <- NA
  ramp <- function(from, to) grDevices::colorRampPalette(c(from, to))(32)
  rows <- rev(seq_len(nrow(map)))
  draw(graphics::image, settings, x = 0:ncol(map) + 0.5, y = 0:nrow(map) + 0.5,
       z = t(shade[rows, , drop = FALSE]), zlim = c(-1, 1), axes = FALSE, xlab = "", ylab = "",
       col = c(ramp("#08306B", "#C6DBEF"), ramp("#FCC5B0", "#99000D")),
       main = sprintf("%s %s chosen at lambda %.3g",
                      if (ncol(map) < fit$df[index]) paste(ncol(map), "of the") else "The",
                      counted(fit$df[index], "feature"), fit$lambda[index]))
  graphics::abline(h = rows + 0.5, col = "grey85")
  graphics::box()
  graphics::axis(1, seq_len(ncol(map)), names[[2]], FALSE, -0.6, las = 2, cex.axis = 0.7,
                 gap.axis = 0)
  graphics::axis(2, rows, names[[1]], FALSE, -0.6, las = 1, cex.axis = 0.75, gap.axis = 0)
  graphics::mtext("Red is positive, blue negative, white zero; stronger features are darker",
                  line = 0.3, cex = 0.75)
  invisible(map)
}
