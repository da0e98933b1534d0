\name{deviance.proxfit}
\alias{deviance.proxfit}
\alias{deviance.cv.proxfit}
\title{The Deviance along the Path}
\description{
Twice the weighted sum of the training examples' log losses, at each lambda. For counts, that of the
observed proportions is taken off.
}
\usage{
\method{deviance}{proxfit}(object, ...)
\method{deviance}{cv.proxfit}(object, ...)
}
\arguments{
\item{object}{a fit with the log loss, and without \code{margin} or \code{nu}. One from a model file has no
  deviance, since the file lacks the total weight.}
\item{...}{must be empty.}
}
\value{
A number for each lambda, which is \code{(1 - dev.ratio) * nulldev}.
}
\examples{
deviance(proxfit(am ~ hp + wt, mtcars, "lasso", lambda = c(0.1, 0)))
}
\keyword{models}
