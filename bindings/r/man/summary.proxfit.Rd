\name{summary.proxfit}
\alias{summary.proxfit}
\alias{summary.cv.proxfit}
\alias{print.summary.proxfit}
\alias{print.proxfit}
\alias{print.cv.proxfit}
\title{Print a Fit, and the Features That Each Class Chose}
\description{
\code{print} lists the path: the features in use, the share of the null loss that is explained, the
duality gap, and the status if any fit did not converge. For a cross-validation it lists the chosen
lambdas, and any settings and strengths of refit that were compared. With \code{max.nonzeros} and
several columns of weights, both also count the non-zero weights. \code{summary} lists each class's
features at one lambda.
}
\usage{
\method{summary}{proxfit}(object, s = NULL, ...)
\method{summary}{cv.proxfit}(object, s = NULL, ...)
\method{print}{summary.proxfit}(x, top = 8, digits = 3, ...)
\method{print}{proxfit}(x, digits = max(3, getOption("digits") - 3), ...)
\method{print}{cv.proxfit}(x, digits = max(3, getOption("digits") - 3), ...)
}
\arguments{
\item{object, x}{a fit, a cross-validation or a summary.}
\item{s}{one lambda. The default is a cross-validation's \code{default}, or the last
  lambda of a fit that was given \code{lambda} or \code{lambda.min.ratio}, or that ended at its
  budget. Any other path needs \code{s}.}
\item{top}{the most features to print for each class.}
\item{digits}{significant digits.}
\item{...}{for a fit or a cross-validation, \code{print} passes them to
  \code{\link{print.data.frame}}.}
}
\value{
\code{summary} returns a list of \code{description}, \code{lambda}, \code{status}, \code{objective},
\code{gap}, \code{relax.strength} and \code{features}. The last is a data frame of \code{class},
\code{feature}, \code{column} and \code{weight}, with each class's strongest features first.
A feature's strength is the size of its weight times its standard deviation in the training data, so its
unit does not matter. A model that was saved without deviations is ranked by its weights alone.
}
\examples{
fit <- proxfit(digits$x, digits$y, lambda = c(0.5, 0.1))
fit
summary(fit)
head(summary(fit)$features)
}
\keyword{print}
