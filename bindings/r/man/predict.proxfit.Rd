\name{predict.proxfit}
\alias{predict.proxfit}
\alias{predict.cv.proxfit}
\alias{coef.proxfit}
\alias{coef.cv.proxfit}
\title{Coefficients and Predictions}
\description{
Coefficients, scores, probabilities or classes at some lambdas, in glmnet's shapes.
}
\usage{
\method{predict}{proxfit}(object, newx, s = NULL,
        type = c("link", "response", "class", "coefficients", "nonzero"), ...,
        newoffset = NULL, newdata, exact = FALSE, x = NULL, y = NULL,
        weights = NULL, offset = NULL)
\method{predict}{cv.proxfit}(object, newx, s, ...)
\method{coef}{proxfit}(object, s = NULL, ...)
\method{coef}{cv.proxfit}(object, s, ...)
}
\arguments{
\item{object}{a result of \code{\link{proxfit}} or \code{\link{cv.proxfit}}.}
\item{newx, newdata}{new examples under either name, in any form that \code{x} may take. A vector is
  one example. If they and the model both have column names, columns are matched by name and others
  are ignored; only those that the fit uses at \code{s} are needed. A row with an \code{NA} in one of those
  predicts \code{NA}. For a model of a formula, a data frame or a table, give a data frame like that.}
\item{s}{lambdas, \code{"lambda.1se"} or \code{"lambda.min"}. \code{NULL} is the whole path. A
  cross-validation uses its \code{default}, which \code{\link{cv.proxfit}} sets to \code{"lambda.1se"}.
  Between two lambdas of a convex path, the coefficients are interpolated linearly. From \code{lambda.max} up
  they are those of the empty model. Any other lambda off the path is an error unless \code{exact} is set.}
\item{type}{see \sQuote{Value}.}
\item{...}{the other arguments of \code{predict.proxfit}.}
\item{newoffset}{the offset of the new examples, if the fit had one.}
\item{exact, x, y, weights, offset}{with \code{exact = TRUE} and the original data, lambdas off the
  path are fitted. For a formula, \code{x} is the data frame and \code{y} is not needed. The rows may be in any order, and other data is an error. A refitted model
  is refitted there too, at its own \code{relax.strength}. A fit that is over the model's budget is an
  error.}
}
\value{
For \eqn{n} examples, \eqn{K} classes and \eqn{L} lambdas:
\tabular{lll}{
\bold{type} \tab \bold{two classes} \tab \bold{more} \cr
\code{"link"} \tab \eqn{n} by \eqn{L} scores of the second class \tab \eqn{n} by \eqn{K} by \eqn{L} \cr
\code{"response"} \tab \eqn{n} by \eqn{L} probabilities of the second class \tab \eqn{n} by \eqn{K} by \eqn{L} \cr
\code{"class"} \tab \eqn{n} by \eqn{L} labels \tab the same \cr
\code{"coefficients"} \tab a sparse matrix of \eqn{L} columns, intercept first \tab a list of those by class \cr
\code{"nonzero"} \tab a list of \eqn{L} vectors of column numbers \tab a list of those by class
}
Labels have the type that \code{y} had, except that a factor's are character. Using a fit that has
not converged gives a warning.

A multi-label model has the shapes under \sQuote{more}, whatever its number of labels \eqn{K}.
\code{"response"} is each label's own probability. \code{"class"} is 1 where a row has a label and 0
elsewhere: an \eqn{n} by \eqn{K} matrix for one lambda, and \eqn{n} by \eqn{K} by \eqn{L} for several.
}
\examples{
x <- iris[1:4]
fit <- proxfit(x, iris$Species, "lasso", lambda = c(0.1, 0.03))
coef(fit, s = 0.05)
predict(fit, x[c(1, 51), ], s = 0.03, type = "response")
predict(fit, s = 0.05, type = "nonzero", exact = TRUE, x = x, y = iris$Species)
}
\keyword{models}
