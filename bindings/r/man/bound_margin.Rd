\name{bound_margin}
\alias{bound_margin}
\alias{bound_fitted_norm}
\alias{bound_fixed_norm}
\alias{bound_lq}
\alias{clipped_hinge_loss}
\alias{lq_sample_size}
\alias{gaussian_complexity}
\title{Bounds on the Loss on New Examples}
\description{
Each bound holds with probability \code{1 - delta} over a training set of independent draws, without
weights or offsets. They need many rows and few features that matter, and are usually vacuous on text
or gene data.
}
\usage{
bound_margin(object, x, y, s = NULL, delta = 0.05)
bound_fitted_norm(object, x, y, s = NULL, delta = 0.05, unit = 1)
bound_fixed_norm(object, x, y, norm.limit, x.limit, s = NULL, delta = 0.05)
bound_lq(object, x, y, q, norm.limit, x.limit, s = NULL, delta = 0.05)
clipped_hinge_loss(object, x, y, s = NULL, offset = NULL)
lq_sample_size(features, norm.limit, x.limit, epsilon, delta = 0.05)
gaussian_complexity(x, columns, norm = "exclusive", draws = 100)
}
\arguments{
\item{object}{a result of \code{\link{proxfit}} or \code{\link{cv.proxfit}}.}
\item{x, y, offset}{the training set.}
\item{s}{one lambda. The default is a cross-validation's \code{default}, or the last
  lambda of a fit that was given \code{lambda} or \code{lambda.min.ratio}, or that ended at its
  budget. Any other path needs \code{s}.}
\item{delta}{the probability that the bound fails.}
\item{unit}{each class's l1 norm is rounded up to \code{unit} times a power of 2.}
\item{norm.limit, x.limit}{limits on the norm of the weights and on \code{abs(x)} in the population.
  An intercept counts as a feature that is always 1. Fix both, and \code{unit}, before seeing the
  data.}
\item{q}{the exponent of the Lq norm.}
\item{features}{the number of features.}
\item{epsilon}{how near the least loss within the limits the fit must come.}
\item{columns}{the columns of the weights: 1 for two classes, and otherwise one for each.}
\item{norm}{the name of a convex penalty, or a list of a mixed norm's \code{p}, \code{q} and
  \code{by}.}
\item{draws}{the number of Monte Carlo draws. \code{\link{set.seed}} fixes them.}
}
\details{
\code{bound_margin} bounds the error of the predicted class, whatever loss trained the model.

\code{bound_fitted_norm} and \code{bound_fixed_norm} bound \code{clipped_hinge_loss}, the mean over
rows and classes of the one-against-the-rest hinge, cut off at 1. The second needs a limit on the l2
norm of the classes' l1 norms.

\code{bound_lq} bounds the logistic loss of two classes.
}
\value{
A bound is a list: its \code{value}, which is the sum of \code{empirical}, \code{complexity} and
\code{confidence}; the \code{error.rate} that follows; and \code{vacuous}, if that is 1 or more.

\code{lq_sample_size} returns a number of examples.

\code{gaussian_complexity} returns an \code{estimate} of the Gaussian complexity of the norm's unit
ball, its standard error \code{se}, and a proved \code{upper.bound} or \code{NA}.
}
\examples{
set.seed(1)
x <- matrix(runif(20000, -1, 1), ncol = 2)
y <- x[, 1] + rnorm(10000, sd = 0.1) > 0
fit <- proxfit(x, y, lambda = 0.01)
str(bound_margin(fit, x, y))
clipped_hinge_loss(fit, x, y)
bound_fitted_norm(fit, x, y)$value
bound_fixed_norm(fit, x, y, norm.limit = 10, x.limit = 1)$value
bound_lq(fit, x, y, q = 0.5, norm.limit = 10, x.limit = 1)$value
lq_sample_size(1000, norm.limit = 2, x.limit = 1, epsilon = 0.1)
str(gaussian_complexity(x, columns = 1))
}
\keyword{models}
