\name{read_svmlight}
\alias{read_svmlight}
\title{Read an Svmlight File}
\description{
Reads the format of svmlight and libsvm. Each line has a label, and then \code{index:value} pairs. A line
that cannot be read is an error that gives its number and the cause.
}
\usage{
read_svmlight(file, features = NULL, zero.based = FALSE, multi.label = FALSE)
}
\arguments{
\item{file}{a path. The file may be compressed with gzip, bzip2 or xz. Its last line must then end with a line
  break, since R does not tell when an archive is cut short.}
\item{features}{the number of columns; by default, the largest index. Give that of the training data for a test
  file. Features beyond it are left out with a message.}
\item{zero.based}{whether indices start at 0. Otherwise they start at 1, unless the file has scikit-learn's
  comment that says so.}
\item{multi.label}{whether each line starts with a set of labels, such as \code{3,7}.}
}
\value{
A list of \code{x}, a \code{dgCMatrix}, and \code{y}. The labels are numbers if all are, and otherwise
text. Sets of labels give a sparse 0/1 matrix with a named column for each label.
}
\examples{
file <- tempfile()
writeLines(c("spam 1:0.5 4:2", "ham 2:1", "spam 4:1"), file)
data <- read_svmlight(file)
coef(proxfit(data$x, data$y, lambda = 0.1))
unlink(file)
}
\keyword{file}
