\name{loss_value}
\alias{loss_value}
\alias{loss_mean}
\title{Losses and Their Gradients}
\description{
The losses of \code{\link{proxfit}}, for use in your own algorithms.
}
\usage{
loss_value(scores, y, loss = "log", margin = NULL, nu = NULL)
loss_mean(x, y, w, b = numeric(NCOL(w)), weights = NULL, offset = NULL,
          loss = "log", margin = NULL, nu = NULL, multi.label = FALSE)
}
\arguments{
\item{scores}{a matrix of examples by classes. For two classes, the second one's scores.}
\item{y}{the labels. Every level of a factor is a class, whether it is used or not. With
  \code{multi.label = TRUE}, a 0/1 matrix with a column for each column of \code{w}.}
\item{w, b}{weights, features by classes, and intercepts. Two classes have one column.}
\item{x, weights, offset, loss, margin, nu, multi.label}{as for \code{\link{proxfit}}.}
}
\details{
Rows and columns that are named after the features and classes may be in any order.
}
\value{
\code{loss_value} returns a list of each example's \code{value}, and the \code{gradient} in the
scores. \code{loss_mean} returns a list of the weighted mean \code{value}, \code{w.gradient} and
\code{b.gradient}.
}
\examples{
loss_value(c(-1000, 0, 2), c(1, 0, 1))

# Proximal gradient descent
x <- scale(iris[1:4])
w <- matrix(0, 4, 3)
for (step in 1:100) {
  w <- penalty_prox(w - 0.5 * loss_mean(x, iris$Species, w)$w.gradient, 0.5 * 0.1)
}
w
}
\keyword{optimize}
