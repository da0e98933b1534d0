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
\item{file}{a path. An existing file is replaced atomically.}
\item{object}{a result of \code{\link{proxfit}} or \code{\link{cv.proxfit}}.}
}
\details{
A file holds neither \code{call} nor \code{nobs}, and logical labels come back as text. The first
column of \code{x} is the first feature of a data file, whether that counts from 0 or from 1.

Without a lambda, the command and the libraries use \code{lambda.min}, where R uses \code{lambda.1se}.
}
\value{
\code{read_proxfit} returns a \code{"cv.proxfit"} if the model was cross-validated, and otherwise a
\code{"proxfit"}. \code{write_proxfit} returns \code{object}, invisibly.
}
\examples{
file <- tempfile()
write_proxfit(proxfit(iris[1:4], iris$Species, lambda = 0.1), file)
read_proxfit(file)
}
\keyword{file}
