\name{penalty_prox}
\alias{penalty_prox}
\alias{penalty_value}
\alias{penalty_conjugate}
\alias{norm_value}
\alias{norm_dual}
\alias{norm_dual_maximiser}
\alias{norm_project}
\title{Penalties, Norms and Their Operators}
\description{
The penalties of \code{\link{proxfit}} and the mixed norms, for use in your own algorithms.
}
\usage{
penalty_value(w, penalty = "exclusive", p = NULL, q = NULL, by = NULL,
              unpowered = FALSE, alpha = 1, groups = NULL, group.ratio = NULL,
              lower.limits = NULL, upper.limits = NULL)
penalty_prox(w, strength, penalty = "exclusive", p = NULL, q = NULL, by = NULL,
             unpowered = FALSE, alpha = 1, groups = NULL, group.ratio = NULL,
             lower.limits = NULL, upper.limits = NULL)
penalty_conjugate(w, strength = 1, penalty = "exclusive", p = NULL, q = NULL,
                  by = NULL, unpowered = FALSE, alpha = 1, groups = NULL,
                  group.ratio = NULL, lower.limits = NULL, upper.limits = NULL)
norm_value(w, p = NULL, q = NULL, by = NULL, penalty = "mixed", groups = NULL,
           group.ratio = NULL)
norm_dual(w, p = NULL, q = NULL, by = NULL, penalty = "mixed", groups = NULL,
          group.ratio = NULL)
norm_dual_maximiser(w, p = 1, q = 2, by = "class")
norm_project(w, radius, p = 1, q = 2, by = "class")
}
\arguments{
\item{w}{a matrix of features by classes. A vector is one class.}
\item{penalty, p, q, by, unpowered}{as for \code{\link{proxfit}}. A mixed norm is the lq norm of the
  lp norms of the columns (\code{by = "class"}) or of the rows (\code{"feature"}), by default with
  \code{p = 1} and \code{q = 2}. \code{norm_value} and \code{norm_dual} use the norm that a convex
  \code{penalty} is a power of.}
\item{groups, group.ratio, lower.limits, upper.limits}{as for \code{\link{proxfit}}, where the features
  are the rows of \code{w}. The penalty is infinite outside the limits. A norm takes \code{group.ratio}
  only with \code{"lasso"}.}
\item{alpha}{gives \code{alpha} times the penalty plus \code{1 - alpha} times \code{"ridge"}.}
\item{strength}{the multiple of the penalty.}
\item{radius}{the radius of the ball.}
}
\value{
\code{penalty_value}, \code{norm_value} and \code{norm_dual} return a number.
\code{penalty_conjugate} returns the supremum over \code{x} of
\code{sum(w * x) - strength * penalty(x)}, which may be infinite.

The others return something shaped like \code{w}. \code{penalty_prox}: the minimiser of
\code{sum((x - w)^2) / 2 + strength * penalty(x)}, with exact zeros; \code{"exclusive-lq"} has none.
\code{norm_project}: the nearest point of the ball, whose \code{norm_value} never exceeds
\code{radius}. \code{norm_dual_maximiser}: \code{d} of dual norm 1
for which \code{sum(d * w)} is the norm of \code{w}.
}
\examples{
w <- cbind(c(3, -1, 0.5), c(0, 2, -4))
penalty_value(w)
penalty_prox(w, 0.5)
penalty_prox(w, 0.5, "lq", q = 0.5)
penalty_prox(w, 0.5, "lasso", groups = c(1, 1, 2), group.ratio = 0.5, lower.limits = 0)
norm_dual(w, penalty = "group", groups = c(1, 1, 2))
penalty_conjugate(w, 2, "ridge")
norm_value(norm_project(w, 1, p = 3, q = Inf), p = 3, q = Inf)
norm_dual(norm_dual_maximiser(w))
}
\keyword{optimize}
