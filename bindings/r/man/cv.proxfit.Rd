\name{cv.proxfit}
\alias{cv.proxfit}
\title{Choose Lambda by Cross-Validation}
\description{
Fits a path to all the data, and judges each of its lambdas on held-out rows.
}
\usage{
cv.proxfit(x, y, ..., nfolds = 10, foldid = NULL,
           type.measure = c("default", "deviance", "class", "f1", "auc"),
           validation = NULL, cluster = NULL)
}
\arguments{
\item{x, y, ...}{the arguments of \code{\link{proxfit}}, starting with \code{penalty}. The folds
  share its \code{threads}.}
\item{nfolds}{the number of folds. They are stratified by class, and \code{\link{set.seed}} fixes
  them. With under 10 rows, the default is one fold for each.}
\item{foldid}{your own fold for each row.}
\item{type.measure}{twice the mean log loss, the misclassification error, the mean of the classes'
  F1, or the AUC of two classes. The default is \code{"deviance"}, or \code{"class"} for the hinge
  loss.}
\item{validation}{in place of folds, a list of held-out \code{x} and \code{y}, and optionally
  \code{weights} and \code{offset}.}
\item{cluster}{a cluster from \code{\link[parallel]{makeCluster}} to spread the folds over. Each node
  needs this release of the package, and is sent the data once. \code{trace.it} then follows only the
  fit to all the data.}
}
\details{
Threads and clusters give identical results on one kind of processor. Across kinds, they agree to
within the tolerance of the fits.

There is a warning if a class is too small for the folds, if a fit did not converge, or if the best
lambda is at an end of the path.
}
\value{
A list of class \code{"cv.proxfit"}. Its methods use \code{lambda.1se} unless they are given \code{s}.
\item{lambda, nzero}{the path, and the features that any class uses at each lambda.}
\item{cvm, cvsd, cvup, cvlo, name}{the mean measure, its standard error, the mean plus and minus
  that, and the measure's name.}
\item{lambda.min, lambda.1se, index}{the best lambda, the largest within a standard error of it, and
  their places on the path.}
\item{foldid}{each row's fold, from 1; \code{NULL} with \code{validation}.}
\item{proxfit.fit}{the fit to all the data.}
\item{call, format}{the call, and the version of this list.}
}
\examples{
set.seed(1)
cv <- cv.proxfit(iris[1:4], iris$Species, nfolds = 5, nlambda = 30)
cv
plot(cv)
predict(cv, iris[c(1, 51, 101), ], s = "lambda.min", type = "class")
}
\keyword{models}
