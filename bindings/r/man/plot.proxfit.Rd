\name{plot.proxfit}
\alias{plot.proxfit}
\alias{plot.cv.proxfit}
\title{Plot the Path, the Cross-Validation Curve or the Support}
\description{
\code{"path"} draws the weights along the path, in a panel for each class. \code{"curve"} draws the
held-out measure with its standard error, or for a plain fit the share of the training loss that is
explained. The top axis of both counts features. \code{"support"} maps the weights at one lambda, by
class and feature.
}
\usage{
\method{plot}{proxfit}(x, xvar = c("lambda", "norm", "dev", "size"), label = FALSE, ...,
     type = c("path", "support", "curve"), s = NULL, top = NULL,
     type.coef = c("coef", "2norm"))
\method{plot}{cv.proxfit}(x, ..., type = c("curve", "path", "support"))
}
\arguments{
\item{x}{a result of \code{\link{proxfit}} or \code{\link{cv.proxfit}}.}
\item{xvar}{the horizontal axis of the path or the curve: log lambda, the l1 norm of all weights, the
  share of the loss explained, or the number of non-zero weights.}
\item{label}{whether to name the curves that have room.}
\item{...}{graphical parameters. For a cross-validation, also the arguments of \code{plot.proxfit}.}
\item{type}{what to draw.}
\item{type.coef}{\code{"2norm"} draws the path in one panel, with the Euclidean norm of each feature's
  weights.}
\item{s}{the map's lambda. The default is a cross-validation's \code{default}, or the last
  lambda of a fit that was given \code{lambda} or \code{lambda.min.ratio}, or that ended at its
  budget. Any other path needs \code{s}.}
\item{top}{the most features to draw: by default 500 in each panel of the path, and 60 in the map.
  They are ranked, and the map is shaded, as \code{\link{summary.proxfit}} ranks them. The title says
  when some are left out.}
}
\details{
The curve with \code{xvar = "size"} shows what each budget (\code{max.nonzeros}) would give. It draws
the best fit of each size, and rings those at \code{lambda.min} and \code{lambda.1se}. Sizes that span a
factor of over 20 get a logarithmic axis, which leaves out the empty model, unless that model was chosen.
\code{log = ""} or \code{log = "x"} sets the scale.
}
\value{
The map returns its weights as a matrix of classes by features, invisibly.
}
\examples{
plot(proxfit(iris[1:4], iris$Species, "lasso"), label = TRUE)
plot(proxfit(digits$x, digits$y, lambda = 0.02), type = "support")

set.seed(1)
cv <- cv.proxfit(digits$x, digits$y, max.nonzeros = 30, relax = TRUE, nfolds = 3)
plot(cv, xvar = "size")
}
\keyword{hplot}
