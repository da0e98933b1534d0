\name{proxfit_caret}
\alias{proxfit_caret}
\title{Use proxfit with caret and broom}
\description{
\code{proxfit_caret} makes a model for the \code{method} of \code{caret::train}, which tunes \code{alpha} and
\code{lambda}. The default grid has \code{alpha = 1}, and \code{tuneLength} lambdas from within the default path.
Each resample fits one path for each \code{alpha}.

\code{broom::tidy} and \code{broom::glance} take the results of \code{\link{proxfit}} and
\code{\link{cv.proxfit}}, and give the columns that they give for glmnet. \code{tidy} takes
\code{return_zeros} for a plain fit.
}
\usage{
proxfit_caret(penalty = "exclusive", ...)
}
\arguments{
\item{penalty, ...}{arguments of \code{\link{proxfit}}, other than \code{alpha}, \code{lambda} and
  \code{weights}.}
}
\value{
A list in the form that caret asks of a model.
}
\examples{
\donttest{
if (requireNamespace("caret", quietly = TRUE)) {
  caret::train(Species ~ ., iris, method = proxfit_caret("lasso"), tuneLength = 5,
               trControl = caret::trainControl("cv", 3))
}
}
}
\keyword{models}
