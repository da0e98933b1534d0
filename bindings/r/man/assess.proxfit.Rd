\name{assess.proxfit}
\alias{assess.proxfit}
\alias{confusion.proxfit}
\alias{class_metrics}
\title{Judge a Fit on Labelled Examples}
\description{
Accuracy, precision, recall, F1, log loss and AUC as scikit-learn defines them, and sparsity.
}
\usage{
assess.proxfit(object, newx, newy, s = NULL, weights = NULL, newoffset = NULL)
confusion.proxfit(object, newx, newy, s = NULL, weights = NULL, newoffset = NULL)
class_metrics(object, newx, newy, s = NULL, weights = NULL, newoffset = NULL)
}
\arguments{
\item{object, newx, newoffset}{as for \code{\link{predict.proxfit}}.}
\item{newy}{the true labels. One that the model lacks counts as a class that is never predicted. One
  that only respells a class, as \code{"Setosa"} does \code{"setosa"}, is an error. For a multi-label
  model, a 0/1 matrix with a column for each of its labels, matched by name if both have names.}
\item{s}{lambdas on the path; only one, except for \code{assess.proxfit}. A cross-validation uses its
  \code{default}. For a plain fit, \code{assess.proxfit} uses the whole path. The other two use the last
  lambda if the fit was given \code{lambda} or \code{lambda.min.ratio} or ended at its budget, and
  otherwise need \code{s}.}
\item{weights}{a weight for each row.}
}
\value{
\code{assess.proxfit} returns a data frame with a row for each lambda: \code{lambda}, \code{df},
\code{accuracy}, \code{macro.precision}, \code{macro.recall}, \code{macro.f1}, \code{log.loss},
\code{auc}, \code{sparsity} (the share of weights that are zero), \code{std.class} (the deviation over
features of the share of classes that use each) and \code{std.feature} (the converse). A number that
does not apply is \code{NA}. A multi-label model also gets \code{micro.precision},
\code{micro.recall}, \code{micro.f1} and \code{hamming.loss} (the share of wrong decisions on a label).
Its \code{accuracy} is the share of rows with every label right.

\code{confusion.proxfit} returns a table of predicted by true classes. A multi-label model has none.

\code{class_metrics} returns a data frame of \code{class}, \code{examples}, \code{precision},
\code{recall} and \code{f1}.
}
\examples{
train <- c(TRUE, FALSE)
fit <- proxfit(iris[train, 1:4], iris$Species[train], lambda = c(0.1, 0.01))
test <- iris[!train, ]
assess.proxfit(fit, test, test$Species)
confusion.proxfit(fit, test, test$Species)
class_metrics(fit, test, test$Species)

y <- mtcars[c("vs", "am")]
fit <- proxfit(mtcars[1:7], y, multi.label = TRUE, lambda = 0.1)
assess.proxfit(fit, mtcars, y)
class_metrics(fit, mtcars, y)
}
\keyword{models}
