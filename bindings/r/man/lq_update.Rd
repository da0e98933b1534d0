\name{lq_update}
\alias{lq_update}
\alias{lq_smoothing}
\alias{lq_quadratic_bound}
\alias{lq_linear_bound}
\alias{lq_jaakkola_jordan_bound}
\title{Bounds and the Variational Update for the Lq Penalty}
\description{
The parts of the Lq solvers. The first four work element by element.
}
\usage{
lq_smoothing(w, gamma, q = 0.5)
lq_quadratic_bound(w, eta, q = 0.5)
lq_linear_bound(w, eta, q = 0.5)
lq_jaakkola_jordan_bound(z, xi)
lq_update(x, y, lambda, q = 0.5, state = NULL, intercept = TRUE,
          weights = NULL, offset = NULL)
}
\arguments{
\item{w, z}{where to evaluate.}
\item{gamma}{the smoothing constant.}
\item{eta, xi}{where the bound touches, up to sign.}
\item{q}{the exponent.}
\item{x, y, intercept, weights, offset}{as for \code{\link{proxfit}}, with two classes. Nothing is
  standardised.}
\item{lambda}{the multiple of the penalty.}
\item{state}{the result of the step before, or \code{NULL} to start.}
}
\value{
\code{lq_smoothing} is \code{(w^2 + gamma)^(q / 2)}. \code{lq_quadratic_bound} and
\code{lq_linear_bound} are upper bounds on \code{abs(w)^q}. \code{lq_jaakkola_jordan_bound} is the
quadratic upper bound on \code{log(1 + exp(-z))}.

\code{lq_update} moves to the minimum of the quadratic bounds on the mean logistic loss plus
\code{lambda * sum(abs(w)^q)}, and returns a list of \code{w}, \code{b}, \code{eta} and
\code{objective}. From the second step on, the objective never rises.
}
\examples{
w <- seq(-2, 2, length.out = 201)
matplot(w, type = "l", ylab = "", cbind(
  sqrt(abs(w)), lq_smoothing(w, 0.01), lq_linear_bound(w, 1), lq_quadratic_bound(w, 1)
))
lq_jaakkola_jordan_bound(-1:1, 1)

state <- NULL
for (step in 1:50) state <- lq_update(iris[1:4], iris$Species == "setosa", 0.05, state = state)
state
}
\keyword{optimize}
