\name{read_proxfit}
\alias{read_proxfit}
\alias{write_proxfit}
\title{Model Files}
\description{
Reads and writes the model files of the \command{proxfit} command and the C, C++ and Rust libraries.
Within R, \code{\link{saveRDS}} serves as well.
}
\usage{
read_proxfit(file)
write_proxfit(object, file)
}
\arguments{
\item{file}{a path. An existing model file or empty file is replaced atomically. Any other file is left
  alone, with an error.}
\item{object}{a result of \code{\link{proxfit}} or \code{\link{cv.proxfit}}.}
}
\details{
A file holds nothing about single examples, and so no \code{foldid}. Nor does it hold \code{call},
\code{nobs} or \code{checksum}, and logical labels come back as text. The first column of \code{x} is
the first feature of a data file, whether that counts from 0 or from 1.

A file records a cross-validation's default lambda, so it predicts the same in every interface. That is
\code{lambda.1se} if R made the model, and \code{lambda.min} if another interface made it with its
defaults, or if the file records none.
}
\value{
\code{read_proxfit} returns a \code{"cv.proxfit"} if the model was cross-validated, and otherwise a
\code{"proxfit"}. \code{write_proxfit} returns \code{object}, invisibly.
}
\seealso{
\code{\link{export_proxfit}} writes one fit alone.
}
\examples{
file <- tempfile()
write_proxfit(proxfit(iris[1:4], iris$Species, lambda = 0.1), file)
read_proxfit(file)
}
\keyword{file}
