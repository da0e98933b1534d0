\name{proxfit}
\alias{proxfit}
\alias{proxfit-package}
\alias{formula.proxfit}
\alias{update.proxfit}
\title{Fit a Path of Sparse Linear Classifiers}
\description{
Minimises the weighted mean loss plus \code{lambda} times a penalty, for a falling sequence of
\code{lambda}. The weights \eqn{W} have a row for each feature and a column for each class. Two
classes have one column, for the second, but each label of multi-label data has its own. The
intercept is never penalised.
}
\usage{
proxfit(x, y, penalty = "exclusive", ..., weights = NULL, offset = NULL,
        alpha = 1, lambda = NULL, nlambda = NULL, lambda.min.ratio = NULL,
        standardize = TRUE, intercept = TRUE, penalty.factor = NULL,
        family = NULL, p = NULL, q = NULL, by = NULL, unpowered = FALSE,
        loss = "log", margin = NULL, nu = NULL, solver = "auto", tol = NULL,
        maxit = NULL, threads = 1, trace.it = FALSE, memory.limit = NULL,
        gamma = NULL, norm.bound = NULL, keep.trace = FALSE,
        check.curvature = FALSE, groups = NULL, group.ratio = NULL,
        lower.limits = NULL, upper.limits = NULL, class.weights = NULL,
        multi.label = FALSE, start = NULL, max.nonzeros = NULL, dfmax = NULL,
        relax = !is.null(relax.strength), relax.strength = NULL,
        pmax = NULL, exclude = NULL, data = NULL)
}
\arguments{
\item{x}{examples by features: a matrix, any \pkg{Matrix} class or a data frame. Or a formula; see
  \sQuote{Formulas and data frames}. A vector is one feature. A sparse matrix is never made dense. Here and in every other argument, a numeric class
  such as \code{integer64} is converted by its \code{as.double} method.}
\item{y}{a label for each row: a factor, or a character, logical or numeric vector. Classes are
  ordered by level, by value if all labels are numbers, and otherwise by bytes. Of two classes, the
  second is the positive one. Unused levels are dropped with a message. See \sQuote{Labels}.
  Or a matrix of counts or proportions with a column for each class, of which the second of two is the
  positive one. Unless every column has a name, the classes are \code{"column1"}, \code{"column2"} and so on.
  With \code{multi.label = TRUE}, a 0/1 matrix of examples by labels: numeric, logical or sparse.}
\item{penalty}{one of the names under \sQuote{Penalties}.}
\item{...}{must be empty. The arguments after it need their names. Those that glmnet has may be shortened to a start
  that fits no other.}
\item{weights}{a weight of at least 0 for each row. Only their ratios matter.}
\item{offset}{fixed terms added to the scores: a vector for two classes, and otherwise a matrix with
  a column for each class or label. Columns that are named after classes are matched by name.}
\item{alpha}{fits \code{alpha} times the penalty plus \code{1 - alpha} times \code{"ridge"}.}
\item{lambda}{the values to fit, in place of the default path.}
\item{nlambda}{the length of the path: by default 100, 20 where solutions are dense, 40 for
\code{"exclusive-lq"} with more than two classes, and more if
  that is needed to reach features of a far smaller scale or a far larger penalty factor.}
\item{lambda.min.ratio}{the last lambda over the first. Without it, the path ends once the training
  loss is nearly gone.}
\item{standardize}{whether to penalise as if each feature had a standard deviation of 1.
  Coefficients are always on the original scale. With \code{intercept = FALSE}, a constant column is
  then unpenalised, and acts as the intercept.}
\item{intercept}{whether to fit intercepts.}
\item{penalty.factor}{a factor \eqn{f \ge 0}{f >= 0} for each feature: the penalty sees
  \eqn{f w} in place of \eqn{w}. 0 leaves a feature unpenalised, and \code{Inf} leaves it out. If the factors and the columns of
  \code{x} both have names, they are matched by name.}
\item{family}{\code{"binomial"} or \code{binomial()} checks that \code{y} has two classes, and
  \code{"multinomial"} that it has more. It is needed only to say that a 0/1 matrix holds counts.}
\item{p, q, by, unpowered}{the parameters of the last three penalties.}
\item{loss}{\code{"log"}, \code{"hinge"} for the sum of one-against-the-rest hinges, or
  \code{"squared-hinge"} for the sum of their squares, as in liblinear. The hinges go with convex
  penalties, and give no probabilities.}
\item{margin, nu}{the log loss of scores \eqn{z} is
  \eqn{\log(1 + \sum_{k \ne y} e^{\nu (margin + z_k - z_y)}) / \nu}{log(1 + sum over k != y of
  exp(nu (margin + z_k - z_y))) / nu}. The defaults, 0 and 1, give logistic and multinomial
  regression.}
\item{solver}{\code{"auto"} picks the fastest. \code{"forward-backward"} and \code{"fista"} are plain
  proximal gradient methods. \code{"lasso-start"}, \code{"linear-bound"}, \code{"search"} and, for two classes,
  \code{"smooth"} and \code{"quadratic-bound"} fit \code{"lq"}.}
\item{tol}{a convex fit has converged when its duality gap is at most \code{tol} times its
  objective. The default is \code{1e-4}, or \code{1e-3} for the hinge loss.}
\item{maxit}{the most iterations at each lambda.}
\item{threads}{the threads to use. The result does not depend on it.}
\item{trace.it}{\code{TRUE} for a progress bar. Or a \code{function(done, total, lambda)}, called
  after each lambda and about every 0.2 seconds. If that returns \code{FALSE}, the fit ends with the
  lambdas so far, and an unfinished one has the status \code{"stopped"}.}
\item{memory.limit}{the bytes that the solver may keep for the path's weights, 2 GiB by default. A
  longer path ends early with a warning. The R object holds the weights twice.}
\item{gamma}{the smoothing constant of the solver \code{"smooth"}.}
\item{norm.bound}{for \code{"lq"}: in place of a path, the best model found whose Lq norm is at most
  this.}
\item{keep.trace}{whether to keep the objective after each iteration.}
\item{check.curvature}{for the Lq penalties: whether to find the least eigenvalue of the Hessian in
  the non-zero weights.}
\item{groups}{a vector or factor with a group label for each feature. Names are matched as those of
  \code{penalty.factor} are. \code{"columns"} groups the features of each column of a data frame, or of
  each term of a formula. See \sQuote{Groups and limits}.}
\item{group.ratio}{for \code{"lasso"} and \code{"exclusive"}: fits \code{1 - group.ratio} times the
  penalty plus \code{group.ratio} times \code{"group"}.}
\item{lower.limits, upper.limits}{bounds on the weights, on the scale of \code{x}: one number, or one
  for each feature. A lower limit is at most 0, an upper one is at least 0, and either may be infinite.}
\item{class.weights}{factors that multiply \code{weights}, named after classes. A class that is not
  named gets 1. \code{"balanced"} gives each class the same total weight. They also weigh the held-out
  rows of a cross-validation.}
\item{multi.label}{whether a row may have any number of labels. The loss adds up over the columns of
  \code{y}, which are the labels 1, 2 and so on if they have no names. A constant column gets only an
  intercept. It does not go with \code{class.weights} or the Lq penalties.}
\item{start}{an earlier fit or cross-validation with the same classes. Each fit starts from that
  model's fit at the nearest lambda, unless the path's own start is better. The result keeps no copy
  of it.}
\item{max.nonzeros, dfmax}{a budget: the most non-zero weights, and the most features that any class
  uses. Intercepts do not count. See \sQuote{Small models}.}
\item{pmax}{a budget of the features that any fit of the path has used so far.}
\item{exclude}{features to leave out: their numbers, their names, or \code{TRUE} for each. Or a
  \code{function(x, y, weights, ...)} that returns those. \code{\link{cv.proxfit}} calls it again with each
  fold's training rows. For a formula or a data frame with text, it gets the matrix of features as \code{x}.}
\item{data}{the data frame of a formula. It may also be the second argument.}
\item{relax}{whether to replace each fit by a refit of its non-zero weights under a weak ridge penalty.}
\item{relax.strength}{the lambda of that ridge penalty. It asks for refits, so it does not go with
  \code{relax = FALSE}. The default is about 0.1 over the number of rows, times the square of a
  feature's typical size. \code{\link{cv.proxfit}} chooses it.}
}
\section{Formulas and data frames}{
A numeric or logical column is one feature. A factor or a column of text has a feature for each level,
named \code{column=level}, with no baseline. New data is coded in the same way.

A formula may have interactions, functions such as \code{\link{poly}}, \code{offset()} terms, and
\code{0 +} for no intercept. \code{weights} and \code{offset} may use columns of the data. A dot stands
for every column that they, the offsets and the response do not use. Unless the dot is only added to and has
only columns taken from it, the formula is limited to 10,000 terms. \code{formula} gives a fit's formula with
the dot written out, and \code{\link{update}} can change it or the data.

For new data, \code{poly}, \code{scale}, splines and summaries such as \code{mean(age)} keep their training
values. The fit copies the formula's own functions and small constants. A term is fitted, but cannot be worked
out for new data, if it uses no column of the data, as \code{train$age} does, if it needs a large object, or if
it depends on other rows, as \code{rank(age)} does. Make it a column of the data.

A missing value or a blank text is an error. So is a column of text that is mostly numbers, or that has a
new text in most rows. A factor is exempt from those two checks. The response cannot also be a term, and no
column of text or factor may equal the labels.
}
\section{Labels}{
A factor is always taken as it is. Other labels are an error if they would make false classes:
\itemize{
\item Numbers that look like a continuous response, with many values and few rows for each,
  even if they are written as text.
\item Blank text, which is a missing label like \code{NA}.
\item Text in which a stray word such as \code{"None"} stands among numbers, or that has an invisible
  character.
\item Text with two codes of equal value, such as \code{"250.1"} and \code{"250.10"}. The spellings
  \code{"1"}, \code{"+1"} and \code{"1.0"} are one class.
}
Labels of class \code{integer64} become doubles, or text if a double cannot hold them.
}
\section{Penalties}{
\tabular{lll}{
\code{"exclusive"} \tab half the sum of the classes' squared l1 norms \tab a few features for each class \cr
\code{"lasso"} \tab the sum of \eqn{|w|} \tab few weights overall \cr
\code{"group"} \tab the sum of the features' l2 norms \tab few features, shared by all classes \cr
\code{"ridge"} \tab half the sum of \eqn{w^2} \tab no selection \cr
\code{"exclusive-feature"} \tab half the sum of the features' squared l1 norms \tab few classes for each feature \cr
\code{"group-class"} \tab the sum of the classes' l2 norms \tab whole classes \cr
\code{"mixed"} \tab \eqn{\|W\|^q / q}{norm^q / q} \tab depends on \code{p} and \code{q} \cr
\code{"lq"} \tab the sum of \eqn{|w|^q} \tab very few weights \cr
\code{"exclusive-lq"} \tab half the sum of the classes' squared sums of \eqn{|w|^q} \tab very few for each class
}
The mixed norm is the lq norm of the lp norms of the groups, which are \code{by = "class"} (the
default) or \code{"feature"}. \code{p} (default 1) and \code{q} (default 2) run from 1 to \code{Inf}.
With \code{unpowered = TRUE} or \code{q = Inf} the penalty is the plain norm.

The Lq penalties take \code{q} above 0 and up to 1. They are not convex, so their
fits have a \code{certificate} in place of a gap, and claim no global minimum. Given no \code{q},
\code{lambda}, \code{solver} or \code{norm.bound}, \code{"lq"} takes the solver \code{"lasso-start"}, and a \code{q}
from 0.85 to 0.97 that keeps about half of the lasso's weights or fewer. The fit's \code{options} have
both. Otherwise \code{q} is 0.5 by default, so give the \code{q} and \code{solver} that
\code{cv.proxfit} chose when you fit at its lambda.

A penalty such as \code{"exclusive"} never empties the model. Its path starts where the weights are
too small to matter, and its \code{lambda.max} is \code{NA}.
}
\section{Groups and limits}{
With \code{groups}, the penalty \code{"group"} keeps or drops each group whole. It is the sum over
groups of the l2 norm of their weights, times the square root of their number of features. Under
\code{"exclusive"}, features compete within each group and class. With \code{group.ratio}, the groups
apply to the \code{"group"} term alone, so \code{"lasso"} becomes the sparse group lasso.

Limits go with \code{"exclusive"}, \code{"lasso"}, \code{"group"}, \code{"ridge"} and
\code{"exclusive-feature"}. Groups, \code{group.ratio} and limits need the log or squared hinge loss,
and the default solver.
}
\section{Small models}{
With a budget, the path ends before its first fit that is over it. A few more lambdas are tried to get
near the budget, unless \code{lambda} is given. The last fit is then the default of the functions that
need one lambda. A budget that no fit meets is an error.

A penalty that selects few weights also shrinks them, and a refit undoes that. It keeps the fit's lambda
and its zeros. Its \code{objective}, \code{loss} and \code{gap} are those of the ridge problem on the
other weights, so the refit of an Lq fit has a gap and no \code{certificate}.

Budgets and refits need a penalty that sets weights to zero, and do not go with \code{norm.bound}.
Refits do not go with \code{loss = "hinge"} or \code{check.curvature}.
}
\section{Differences from glmnet}{
\itemize{
\item The default penalty is \code{"exclusive"}. glmnet's is \code{"lasso"}, and its
  \code{type.multinomial = "grouped"} is \code{"group"}. Lambda is on the same scale.
\item glmnet rescales \code{penalty.factor} to a mean of 1, and \code{proxfit} does not. Divide by
  the mean to get glmnet's lambdas.
\item With \code{alpha} below 1, a factor enters the ridge term squared. In glmnet it enters once.
\item \code{tol} replaces \code{thresh}, and \code{maxit} counts at each lambda.
\item The default path goes deeper, and its first lambda takes the limits into account.
\item No fit on the path is over \code{dfmax}.
\item An \code{s} below the path is an error, unless \code{exact = TRUE} fits it.
\item \code{relax = TRUE} returns the refits alone, with no blend by \code{gamma}.
\item An argument that is unknown, or would have no effect, is an error.
}
}
\value{
A list of class \code{"proxfit"}. It is ordinary data, and \code{\link{saveRDS}} keeps it for every
later release. Vectors have an element for each lambda.
\item{a0, beta}{the intercepts, and a sparse matrix of features by lambdas. For more than two
  classes or multi-label data, a matrix of classes by lambdas, and a list by class.}
\item{lambda, lambda.max}{the path, and the lambda from which every penalised weight is zero.}
\item{df, dfmat}{the features in use, and those of each class if \code{beta} is a list.}
\item{objective, loss, dev.ratio}{the objective, the mean training loss, and the share of the null
  model's loss that is explained. For counts, the loss of the observed proportions is first taken off both,
  except in a model from a file, which lacks it.}
\item{nulldev}{the null model's deviance. It is \code{NA} where \code{\link{deviance.proxfit}} gives
  none.}
\item{gap}{a bound on how far the objective is above its minimum; \code{NA} if it is not convex.}
\item{status, converged, iterations}{\code{"converged"}, \code{"max-iter"}, \code{"stalled"},
  \code{"memory-limit"} or \code{"stopped"}; whether the fit met its tolerance; and the iterations
  taken. Every function that uses an unconverged fit warns of it.}
\item{certificate}{for non-convex fits, a data frame of \code{stationarity} (the largest
  derivative in a non-zero weight), \code{coordinate.minimum} (no weight is moved by its own prox
  step), \code{beats.null}, \code{min.eigenvalue} and \code{power.sum} (the sum of \eqn{|w|^q}).}
\item{ended.at.budget}{whether the path ended because its next fit was over the budget.}
\item{relax.strength}{the strength of the refits, or \code{NULL} if the fits are not refits.}
\item{trace}{with \code{keep.trace}, a list of the objectives at each lambda.}
\item{classes, classnames, featurenames}{the labels in their own type and as text, and the column
  names of \code{x}.}
\item{coding}{for a formula, what makes the same features of new data.}
\item{multi.label}{whether the classes are labels of which a row may have several.}
\item{dim, nobs, offset, options}{the numbers of features and lambdas, the number of rows, whether
  there was an offset, and the options in force.}
\item{call}{the call. Data or functions that were put in it, as by \code{\link{do.call}}, are replaced
  by names such as \code{`<matrix>`}, so \code{\link{update}} must be given them again.}
\item{checksum}{one number for all the training data, by which \code{exact = TRUE} knows it again.}
\item{model, format}{the bytes of the model file, which predictions use, and the version of this
  list.}
}
\references{
Vatashsky and Crammer (2013), Multi Class Learning with Individual Sparsity.
}
\seealso{
\code{\link{cv.proxfit}}, \code{\link{predict.proxfit}}, \code{\link{summary.proxfit}},
\code{\link{plot.proxfit}}, \code{\link{assess.proxfit}}, \code{\link{certified_radii}},
\code{\link{export_proxfit}}, \code{\link{penalty_prox}}
}
\examples{
fit <- proxfit(iris[1:4], iris$Species, nlambda = 10)
fit
summary(fit, s = fit$lambda[4])

# Two classes and a non-convex penalty
fit <- proxfit(digits$x, digits$y == 0, "lq", lambda = c(0.02, 0.005))
summary(fit)

# At most 30 weights, refitted
summary(proxfit(digits$x, digits$y, max.nonzeros = 30, relax = TRUE))

# A factor's levels enter together
model <- vs ~ factor(cyl) + factor(gear) + wt + qsec
coef(proxfit(model, mtcars, "group", groups = "columns", lambda = 0.1))

# The sparse group lasso, with weights that are not negative
coef(proxfit(model, mtcars, "lasso", groups = "columns", group.ratio = 0.5,
             lower.limits = 0, lambda = 0.02))

# Counts of controls and of cases
coef(proxfit(cbind(ncontrols, ncases) ~ agegp + alcgp, esoph, "lasso"), s = 0.02)

# The squared hinge, with more weight on one class
summary(proxfit(iris[1:4], iris$Species, loss = "squared-hinge",
                class.weights = c(virginica = 3), lambda = 0.1))

# Several labels for each row
y <- cbind(even = digits$y \%in\% c(0, 2, 4, 6, 8), large = digits$y \%in\% 5:9)
fit <- proxfit(digits$x, y, "lasso", multi.label = TRUE, lambda = 0.01)
predict(fit, digits$x[1:5, ], type = "class")

# A warm start, once more rows have arrived
early <- proxfit(digits$x[1:1500, ], digits$y[1:1500], lambda = 0.05)
proxfit(digits$x, digits$y, lambda = 0.05, start = early)
}
\keyword{models}
\keyword{classif}
