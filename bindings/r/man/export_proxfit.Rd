\name{export_proxfit}
\alias{export_proxfit}
\title{Export One Fit}
\description{
Writes the fit at one lambda as a small model file, a C header or JSON.
}
\usage{
export_proxfit(object, file, s = NULL, format = NULL, prefix = NULL,
               precision = NULL)
}
\arguments{
\item{object}{a result of \code{\link{proxfit}} or \code{\link{cv.proxfit}}.}
\item{file}{a path. An empty file, or one that proxfit wrote in the same format, is replaced atomically.
  Any other file is left alone, with an error.}
\item{s}{one lambda, \code{"lambda.1se"} or \code{"lambda.min"}. The default is a
  cross-validation's \code{default}, or the last lambda of a fit that was given \code{lambda} or
  \code{lambda.min.ratio}, or that ended at its budget. Any other path needs \code{s}.}
\item{format}{\code{"model"}, \code{"c"} or \code{"json"}. The default is \code{"c"} for a file that
  ends in \file{.h} or another ending of C or C++, \code{"json"} for \file{.json}, and otherwise
  \code{"model"}.}
\item{prefix}{for a header, what every name in it starts with: up to 40 ASCII letters, digits and
  underscores, of which the first is a letter. The default is \code{"model"}.}
\item{precision}{for a header, the type of its numbers: \code{"double"}, the default, or
  \code{"float"}.}
}
\details{
A model file has the one lambda and no results of cross-validation. \code{\link{read_proxfit}} reads it.

A header is C99 and C++, needs no library and allocates nothing. With the default prefix,
\code{model_scores} and \code{model_predict} give the scores and the class of a dense row,
\code{model_scores_sparse} and \code{model_predict_sparse} those of a sparse one, and
\code{model_label} a class's label. A multi-label model has scores and labels alone.

JSON has the classes, an intercept for each, and the non-zero weights. Of two classes, the first has a
score of 0.

In a header and in JSON, classes and features count from 0, and weights are on the scale of \code{x}.
}
\value{
\code{object}, invisibly.
}
\examples{
fit <- proxfit(iris[1:4], iris$Species, max.nonzeros = 4, relax = TRUE)
export_proxfit(fit, tempfile(fileext = ".h"), prefix = "iris", precision = "float")

file <- tempfile(fileext = ".json")
export_proxfit(fit, file)
writeLines(readLines(file))
}
\keyword{file}
