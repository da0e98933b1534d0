\name{assess.proxfit}
\alias{assess.proxfit}
\alias{confusion.proxfit}
\alias{roc.proxfit}
\alias{class_metrics}
\title{Judge a Fit on Labelled Examples}
\description{
Accuracy, precision, recall, F1, log loss and AUC as scikit-learn defines them, glmnet's measures, and
sparsity.
}
\usage{
assess.proxfit(object, newx = NULL, newy = NULL, s = NULL, weights = NULL,
               newoffset = NULL, ..., family = NULL)
confusion.proxfit(object, newx = NULL, newy = NULL, s = NULL, weights = NULL,
                  newoffset = NULL, ..., family = NULL)
roc.proxfit(object, newx = NULL, newy = NULL, s = NULL, weights = NULL,
            newoffset = NULL, ...)
class_metrics(object, newx, newy = NULL, s = NULL, weights = NULL, newoffset = NULL)
}
\arguments{
\item{object}{a result of \code{\link{proxfit}} or \code{\link{cv.proxfit}}. Except in
  \code{class_metrics}, it may also be scores of the type \code{"link"}, as from \code{predict} or in
  \code{fit.preval}. A single score is that of the second class of \code{newy}.}
\item{newx, newoffset}{as for \code{\link{predict.proxfit}}, but an \code{NA} in a feature that is used
  is an error.}
\item{newy}{the true labels. One that the model lacks counts as a class that is never predicted. One
  that only respells a class, as \code{"Setosa"} does \code{"setosa"}, is an error. For a multi-label
  model, a 0/1 matrix with a column for each of its labels, matched by name if both have names.
  It may also be a matrix of counts. For a formula, it is taken from \code{newx} if it is not given.}
\item{s}{lambdas; only one for \code{class_metrics}. A cross-validation uses its \code{default}, and a
  plain fit its whole path. There \code{class_metrics} uses the last lambda if the fit was given
  \code{lambda} or \code{lambda.min.ratio} or ended at its budget, and otherwise needs \code{s}.}
\item{...}{must be empty.}
\item{family}{as for \code{\link{proxfit}}. With scores for each column of a 0/1 \code{newy},
  \code{"binomial"} says that they are multi-label.}
\item{weights}{a weight for each row.}
}
\value{
\code{assess.proxfit} returns a data frame with a row for each lambda: \code{lambda}, \code{df},
\code{accuracy}, \code{macro.precision}, \code{macro.recall}, \code{macro.f1}, \code{log.loss},
\code{auc}, \code{sparsity} (the share of weights that are zero), \code{std.class} (the deviation over
features of the share of classes that use each) and \code{std.feature} (the converse). Then come glmnet's
\code{deviance}, \code{class} (the error), \code{mse} and \code{mae}, as in \code{\link{cv.proxfit}}. Scores
have no \code{lambda}, \code{df} or sparsity. A number that
does not apply is \code{NA}. A multi-label model also gets \code{micro.precision},
\code{micro.recall}, \code{micro.f1} and \code{hamming.loss} (the share of wrong decisions on a label).
Its \code{accuracy} is the share of rows with every label right.

\code{confusion.proxfit} returns a table of predicted by true classes. A multi-label model has none.
\code{roc.proxfit} needs two classes, and returns a data frame of \code{FPR} and \code{TPR}: the rates of
false and true positives, for a threshold at each distinct score. For several lambdas, both return a list.

\code{class_metrics} returns a data frame of \code{class}, \code{examples}, \code{precision},
\code{recall} and \code{f1}.
}
\examples{
train <- c(TRUE, FALSE)
fit <- proxfit(iris[train, 1:4], iris$Species[train], lambda = c(0.1, 0.01))
test <- iris[!train, ]
assess.proxfit(fit, test, test$Species)
confusion.proxfit(fit, test, test$Species, s = 0.01)
class_metrics(fit, test, test$Species)

set.seed(1)
cv <- cv.proxfit(am ~ hp + wt + qsec, mtcars, "lasso", nfolds = 4, keep = TRUE)
plot(roc.proxfit(cv$fit.preval, newy = mtcars$am)[[cv$index["min", ]]], type = "s")

y <- mtcars[c("vs", "am")]
fit <- proxfit(mtcars[1:7], y, multi.label = TRUE, lambda = 0.1)
assess.proxfit(fit, mtcars, y)
class_metrics(fit, mtcars, y)
}
\keyword{models}
