\name{certified_radii}
\alias{certified_radii}
\alias{weakest_direction}
\alias{certified_accuracy}
\alias{robust_loss}
\title{How Much Noise a Fit Withstands}
\description{
The least noise that changes each prediction, and the worst hinge loss that noise within a budget can
cause. Noise is on the original scale of the features.
}
\usage{
certified_radii(object, newx, s = NULL, noise = c("linf", "l2", "per-class"),
                norm = NULL, newoffset = NULL)
weakest_direction(object, newx, row = 1, s = NULL,
                  noise = c("linf", "l2", "per-class"), norm = NULL,
                  newoffset = NULL)
certified_accuracy(object, newx, newy, radius, s = NULL,
                   noise = c("linf", "l2", "per-class"), norm = NULL,
                   weights = NULL, newoffset = NULL)
robust_loss(object, x, y, budget, s = NULL, noise.set = c("repaired", "paper"),
            norm = NULL, offset = NULL)
}
\arguments{
\item{object}{a result of \code{\link{proxfit}} or \code{\link{cv.proxfit}}.}
\item{newx, newy, newoffset, x, y, offset, weights}{examples, with their labels, offset and weights.}
\item{s}{one lambda. The default is a cross-validation's \code{default}, or the last
  lambda of a fit that was given \code{lambda} or \code{lambda.min.ratio}, or that ended at its
  budget. Any other path needs \code{s}.}
\item{noise}{how noise is measured: by its largest entry, or by its length. With \code{"per-class"},
  each class sees its own column of a noise matrix, which is measured by the dual of \code{norm}.}
\item{norm}{the name of a convex penalty, or a list of a mixed norm's \code{p}, \code{q} and
  \code{by}. The default is the fit's penalty, or \code{"exclusive"} if that is not convex.}
\item{row}{a row of \code{newx}.}
\item{radius}{sizes of noise.}
\item{budget}{the size of the per-class noise that all examples share.}
\item{noise.set}{what the budget limits. \code{"repaired"}: the dual norm of the sum of the examples'
  absolute noise matrices. \code{"paper"}: the sum of their dual norms, as in Vatashsky and Crammer.}
}
\value{
\code{certified_radii}: for each row, the size below which no noise changes its class.

\code{weakest_direction}: noise of size 1 that changes the row's class when scaled past its radius.

\code{certified_accuracy}: for each radius, the share of rows that are right under all smaller noise.

\code{robust_loss}: a list. \code{nominal} is the mean hinge loss without noise, and
\code{regularised} is an upper bound with noise. If \code{exact} is true, \code{value} is the worst
case, which is attained when class \code{k} sees row \code{rows[k]} plus \code{noise[, k]}. Otherwise
it is the upper bound.
}
\examples{
x <- as.matrix(iris[1:4])
fit <- proxfit(x, iris$Species, lambda = 0.01)
radius <- certified_radii(fit, x)[51]
moved <- x[51, ] + 1.01 * radius * weakest_direction(fit, x, 51)
predict(fit, rbind(x[51, ], moved), type = "class")
certified_accuracy(fit, x, iris$Species, radius = c(0, 0.1, 0.2))
robust_loss(fit, x, iris$Species, budget = 1)
}
\keyword{robust}
