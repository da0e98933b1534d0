\name{cv.proxfit}
\alias{cv.proxfit}
\title{Choose Lambda by Cross-Validation}
\description{
Fits a path to all the data, and judges each of its lambdas on held-out rows. It can also
compare several penalties and their parameters.
}
\usage{
cv.proxfit(x, y, ..., nfolds = 10, foldid = NULL,
           type.measure = c("default", "deviance", "class", "f1", "auc", "micro-f1",
                            "mse", "mae"),
           validation = NULL, cluster = NULL, keep = FALSE)
}
\arguments{
\item{x, y, ...}{the arguments of \code{\link{proxfit}}, starting with \code{penalty}. The folds
  share its \code{threads}. \code{penalty}, \code{alpha}, \code{group.ratio} and \code{q} may be
  vectors. Only the fit to all the data uses \code{start}.}
\item{nfolds}{the number of folds. They are stratified by label, and \code{\link{set.seed}} fixes
  them. With under 10 rows, the default is one fold for each.}
\item{foldid}{your own fold for each row.}
\item{type.measure}{twice the mean log loss, the misclassification error, the mean of the classes'
  F1, the AUC of two classes, the F1 of all classes counted as one, or the squared or absolute errors of
  the probabilities, added up over the classes. The default is
  \code{"deviance"}, or \code{"class"} for the hinge losses. For multi-label data, \code{"class"} is
  the Hamming loss. In the deviance a probability counts as at least \code{1e-5}, as in glmnet. F1 is
  that of all the held-out predictions together.}
\item{validation}{in place of folds, a list of held-out \code{x} and \code{y}, and optionally
  \code{weights} and \code{offset}. Each label must be one of those of the training \code{y}, or one
  of its levels. For a formula, it may be a data frame, whose columns give the labels, weights and offset.}
\item{cluster}{a cluster from \code{\link[parallel]{makeCluster}} to spread the folds over. Each node
  needs this release of the package, and is sent the data once. \code{trace.it} then follows only the
  fit to all the data. It does not go with several settings, or with \code{keep}.}
\item{keep}{whether to return \code{fit.preval}.}
}
\details{
A setting is one combination of \code{penalty}, \code{alpha}, \code{group.ratio} and \code{q}. Given
vectors, every setting is judged on the same folds, and the result is that of the one with the best
mean. A parameter applies only to the penalties that take it.

Under \code{"lq"} with no \code{q} or \code{solver}, two settings are judged: the one that
\code{\link{proxfit}} would choose for its path, and \code{q = 0.5}. The second is kept only if it leads by more
than a standard error. A \code{cluster} then spreads the folds of just one.

With \code{max.nonzeros}, \code{dfmax} or \code{pmax}, the fit to all the data fixes the lambdas, and a fold may go
over the budget. With \code{relax = TRUE} and no \code{relax.strength}, refits at three strengths are
compared with no refit. The result has the fits and the scores of the best, and \code{lambda.1se} is
taken among those.

The path may end once the held-out scores have clearly turned. Give \code{lambda} or
\code{lambda.min.ratio} to fit a path in full.

Threads and clusters give identical results on one kind of processor. Across kinds, they agree to
within the tolerance of the fits, and a near tie can change where the path ends. A cluster fits the
whole path before it is cut, so it also reports an error from beyond the cut. With refits it fits all
the data once more at the end, which cannot be interrupted.

There is a warning if a fold is fitted without some class, if AUC leaves folds out, if a fit did not
converge, or if the best lambda is at an end of the path.
}
\value{
A list of class \code{"cv.proxfit"}.
\item{lambda, nzero}{the path, and the features that any class uses at each lambda.}
\item{cvm, cvsd, cvup, cvlo, name}{the mean measure, its standard error, the mean plus and minus
  that, and the measure's name.}
\item{lambda.min, lambda.1se, index}{the best lambda, the largest within a standard error of it, and
  their places on the path.}
\item{default}{the \code{s} that methods use when they are given none. It is \code{"lambda.1se"}, or
  what the file records for a model from \code{\link{read_proxfit}}.}
\item{warnings}{the reasons to doubt the choice, which \code{print} repeats.}
\item{nfolds, foldid}{the number of folds, and each row's fold from 1; \code{NA} and \code{NULL} with
  \code{validation}. Stratified folds tell something of the rows' labels, so a model file leaves them
  out. Share a model with \code{\link{write_proxfit}}.}
\item{fit.preval}{with \code{keep}, each row's scores from the fit that held it out, in the shape that
  \code{predict} gives for the whole path. \code{\link{assess.proxfit}} takes them. A model file leaves them
  out.}
\item{settings}{\code{NULL} for one setting. Otherwise a data frame with a row for each:
  \code{penalty}, \code{q}, \code{alpha}, \code{group.ratio}, its \code{lambda.min}, the \code{cvm},
  \code{cvsd} and number of non-zero weights (\code{nonzeros}) there, \code{has.warnings} and
  \code{chosen}. Run a setting alone to see its warnings.}
\item{refits}{\code{NULL} unless strengths of refit were compared. Otherwise a data frame with a row
  for each: \code{relax.strength} (\code{NA} for no refit), and \code{lambda.min}, \code{cvm},
  \code{cvsd}, \code{nonzeros} and \code{chosen} as in \code{settings}.}
\item{proxfit.fit}{the fit to all the data, with the options and the call of the chosen setting. Its
  \code{relax.strength} and its call have the chosen strength, or none if no refit was best.}
\item{call, format}{the call without its data, and the version of this list.}
}
\examples{
set.seed(1)
cv <- cv.proxfit(iris[1:4], iris$Species, nfolds = 5, nlambda = 30)
cv
plot(cv)
predict(cv, iris[c(1, 51, 101), ], s = "lambda.min", type = "class")

# At most 6 weights, refitted if that helps
small <- cv.proxfit(iris[1:4], iris$Species, max.nonzeros = 6, relax = TRUE, nfolds = 5)
small$refits

# Three settings: the lasso, an elastic net, and ridge
cv.proxfit(iris[1:4], iris$Species, c("lasso", "ridge"), alpha = c(1, 0.5),
           nfolds = 5, nlambda = 20)
}
\keyword{models}
