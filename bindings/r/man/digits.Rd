\name{digits}
\docType{data}
\alias{digits}
\title{Handwritten Digits}
\description{
1,797 images of handwritten digits, each of 8 by 8 pixel counts from 0 to 16.
}
\usage{digits}
\format{
A list of \code{x}, an integer matrix whose column \code{r2c5} is the pixel in row 2 and column 5,
and \code{y}, a factor of the digits.
}
\source{
E. Alpaydin and C. Kaynak, Optical Recognition of Handwritten Digits (the test part), UCI Machine
Learning Repository, as scikit-learn ships it. C. Kaynak, MSc thesis, Bogazici University, 1995.
}
\examples{
image(matrix(digits$x[4, ], 8)[, 8:1], col = gray(16:0 / 16), asp = 1, axes = FALSE)
}
\keyword{datasets}
