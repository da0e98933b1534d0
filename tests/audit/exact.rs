//! A case's objective and its dual, from their definitions, in 237 bits.

use crate::case::Case;
use crate::norm_term::NormTerm;
use crate::real::{Exponent, ONE, Real, ZERO, dot, exp, largest, ln_1p, real, sum};
use proxfit::{Loss, LossKind, Options, PathPoint, Penalty};

const TWO: Exponent = Exponent(2, 1);
/// A column whose values differ by at most this share of their size counts as constant.
const CONSTANT_SPREAD: f64 = 16.0 * f64::EPSILON;

/// The non-zero entries of a vector over the weights.
pub type Sparse = Vec<(usize, Real)>;

/// An example's loss is a function of some affine terms: the wrong classes' leads, or each
/// column's shortfall from the margin.
pub struct Example {
    pub constants: Vec<Real>,
    pub gradients: Vec<Sparse>,
    pub share: Real,
}

impl Example {
    /// `x` has the features, and then 1 or 0 for the intercept. Each label of a set is an example.
    fn all_of_row(case: &Case, row: usize, x: &[Real], share: Real) -> Vec<Self> {
        let (labels, columns) = (case.labels_of(row), case.columns());
        let against = |class: usize| if labels.contains(&(class as u32)) { -ONE } else { ONE };
        let shortfalls = (0..columns).map(|k| vec![(k, against(k))]);
        let new = |terms: Vec<Sparse>| Self::new(case, row, x, share, &terms);
        if case.starts.is_some() {
            return shortfalls.map(|term| new(vec![term])).collect();
        }
        let label = labels[0] as usize;
        vec![new(match (columns, case.options.loss().kind()) {
            (1, _) => vec![vec![(0, against(1))]],
            (_, LossKind::Log) => (0..columns)
                .filter(|&k| k != label)
                .map(|k| vec![(k, ONE), (label, -ONE)])
                .collect(),
            _ => shortfalls.collect(),
        })]
    }

    fn new(case: &Case, row: usize, x: &[Real], share: Real, terms: &[Sparse]) -> Self {
        let (columns, loss) = (case.columns(), case.options.loss());
        let offset = |k: usize| real(case.offsets.as_ref().map_or(0.0, |o| o[row * columns + k]));
        let margin = real(loss.margin().unwrap_or(1.0));
        let constant =
            |signs: &Sparse| margin + sum(signs.iter().map(|&(k, sign)| sign * offset(k)));
        let gradient = |signs: &Sparse| {
            let features = x.iter().enumerate().filter(|x| *x.1 != ZERO);
            features
                .flat_map(|(t, &x)| signs.iter().map(move |&(k, sign)| (t * columns + k, sign * x)))
                .collect()
        };
        Self {
            constants: terms.iter().map(constant).collect(),
            gradients: terms.iter().map(gradient).collect(),
            share,
        }
    }

    pub fn terms(&self, weights: &[Real]) -> Vec<Real> {
        let value = |(&constant, gradient): (&Real, &Sparse)| {
            gradient.iter().fold(constant, |total, &(at, x)| total + x * weights[at])
        };
        self.constants.iter().zip(&self.gradients).map(value).collect()
    }
}

/// Weights are a row for each feature and then the intercepts.
pub struct Exact {
    pub examples: Vec<Example>,
    pub columns: usize,
    /// The log loss's ν, or `None` for a hinge.
    pub nu: Option<Real>,
    pub is_squared: bool,
    /// The largest value in each column of the data, and then the intercept's.
    pub sizes: Vec<Real>,
    /// For each row of the weights: what the ridge term multiplies it by, lambda included.
    pub ridges: Vec<Real>,
    /// The penalty's own norm, and the group norm that a ratio mixes in.
    pub own: NormTerm,
    pub grouped: NormTerm,
    pub limits: Vec<Limit>,
}

/// `sign·w[at] ≤ reach`.
pub struct Limit {
    pub at: usize,
    pub sign: Real,
    pub reach: Real,
}

impl Limit {
    fn all(options: &Options, columns: usize) -> Vec<Self> {
        let mut limits = Vec::new();
        for (sign, bounds) in [(-ONE, options.lower()), (ONE, options.upper())] {
            let finite = bounds.unwrap_or_default().iter().enumerate().filter(|b| b.1.is_finite());
            for (feature, bound) in finite {
                let places = feature * columns..(feature + 1) * columns;
                limits.extend(places.map(|at| Self { at, sign, reach: real(bound.abs()) }));
            }
        }
        limits
    }

    pub fn excess(&self, weights: &[Real]) -> Real {
        self.sign * weights[self.at] - self.reach
    }
}

/// A point of the dual. Any is valid whose parts are each in their range.
pub struct Dual {
    /// For each term of each example: the probability of a wrong class, or a hinge's slope.
    pub of_examples: Vec<Vec<Real>>,
    /// A slope of the group norm, and a force of at least 0 for each limit.
    pub of_grouped: Vec<Real>,
    pub of_limits: Vec<Real>,
}

impl Exact {
    pub fn new(case: &Case) -> Self {
        let (options, columns) = (&case.options, case.columns());
        let rows: Vec<usize> = (0..case.rows()).filter(|&i| case.weights[i] > 0.0).collect();
        let total = sum(case.weights.iter().map(|&weight| real(weight)));
        let shares: Vec<Real> = rows.iter().map(|&i| real(case.weights[i]) / total).collect();
        let (mut x, mut factors) = (Vec::new(), Vec::new());
        for (feature, column) in case.x.iter().enumerate() {
            let mut column: Vec<Real> = rows.iter().map(|&i| real(column[i])).collect();
            let spread = largest(column.iter().copied()) + largest(column.iter().map(|&x| -x));
            let is_constant = spread <= real(CONSTANT_SPREAD) * column[0].abs();
            let mean = dot(&column, &shares);
            let squares: Vec<Real> = column.iter().map(|&x| (x - mean) * (x - mean)).collect();
            let deviation = if is_constant { ZERO } else { dot(&squares, &shares).sqrt() };
            let given = real(options.penalty_factors().map_or(1.0, |factors| factors[feature]));
            factors.push(given * if options.standardize() { deviation } else { ONE });
            if is_constant && options.intercept() {
                column.fill(ZERO);
            }
            x.push(column);
        }
        x.push(vec![real(u8::from(options.intercept()).into()); rows.len()]);
        factors.push(ZERO);
        let example = |(place, &row): (usize, &usize)| {
            Example::all_of_row(
                case,
                row,
                &x.iter().map(|column| column[place]).collect::<Vec<_>>(),
                shares[place],
            )
        };

        let (lambda, alpha) = (real(case.lambda), real(options.alpha()));
        let (ratio, ridge) =
            (real(options.group_ratio().unwrap_or(0.0)), (lambda * (ONE - alpha)).sqrt());
        let own_groups = options.groups().filter(|_| options.group_ratio().is_none());
        let term = |penalty, share: Real, groups| {
            NormTerm::new(penalty, lambda * alpha * share, groups, &factors, columns)
        };
        Self {
            examples: rows.iter().enumerate().flat_map(example).collect(),
            columns,
            nu: options.loss().nu().map(real),
            sizes: x.iter().map(|column| largest(column.iter().map(Real::abs))).collect(),
            ridges: factors.iter().map(|&factor| ridge * factor).collect(),
            is_squared: options.loss() == Loss::SQUARED_HINGE,
            own: term(options.penalty(), ONE - ratio, own_groups),
            grouped: term(Penalty::GROUP, ratio, options.groups()),
            limits: Limit::all(options, columns),
        }
    }

    pub fn unknowns(&self) -> usize {
        self.ridges.len() * self.columns
    }

    /// A fit's coefficients. A constant column beside the intercept must have no weight.
    pub fn weights_of(&self, fit: PathPoint<'_>) -> Result<Vec<Real>, String> {
        let mut weights = vec![ZERO; self.unknowns() - self.columns];
        for (feature, column, weight) in fit.weights() {
            if self.sizes[feature] == ZERO {
                return Err(format!("the constant column {feature} has the weight {weight:e}"));
            }
            weights[feature * self.columns + column] = real(weight);
        }
        if let Some(limit) = self.limits.iter().find(|limit| limit.excess(&weights) > ZERO) {
            return Err(format!("weight {} is past its bound", limit.at));
        }
        weights.extend(fit.intercepts().iter().map(|&intercept| real(intercept)));
        Ok(weights)
    }

    fn times(&self, values: &[Real], factors: &[Real]) -> Vec<Real> {
        values.iter().enumerate().map(|(at, &value)| value * factors[at / self.columns]).collect()
    }

    /// At the nearest point within the bounds.
    pub fn objective(&self, weights: &[Real]) -> Real {
        let weights = &mut weights.to_vec();
        for limit in &self.limits {
            weights[limit.at] = limit.sign * (limit.sign * weights[limit.at]).min(limit.reach);
        }
        let hinge =
            |term: &Real| if self.is_squared { term.max(ZERO).square() } else { term.max(ZERO) };
        let loss = |example: &Example| {
            let terms = example.terms(weights);
            let Some(nu) = self.nu else { return sum(terms.iter().map(hinge)) };
            let top = largest(terms.iter().copied()).max(ZERO);
            let rest = sum(terms.iter().map(|&term| exp(nu * (term - top))));
            top + ln_1p((exp(-nu * top) - ONE) + rest) / nu
        };
        let ridge = self.times(weights, &self.ridges);
        sum(self.examples.iter().map(|example| example.share * loss(example)))
            + self.own.value(weights)
            + self.grouped.value(weights)
            + dot(&ridge, &ridge).div2()
    }

    /// `Σ share·dual·(the term's gradient)`, for a dual for each term of each example.
    pub fn gradient(&self, duals: &[Vec<Real>]) -> Vec<Real> {
        let mut gradient = vec![ZERO; self.unknowns()];
        for (example, duals) in self.examples.iter().zip(duals) {
            for (term, &dual) in example.gradients.iter().zip(duals) {
                let rate = example.share * dual;
                term.iter().for_each(|&(at, x)| gradient[at] += rate * x);
            }
        }
        gradient
    }

    /// Weak duality.
    ///
    /// `near` splits the gradient between the norm and the ridge term; any split is valid. What is
    /// left of the unpenalised gradient is charged as if those weights moved scores by 10²⁰.
    pub fn lower_bound(&self, dual: &Dual, near: &[Real]) -> Real {
        let (own, duals) = (&self.own, &dual.of_examples);
        let (mut gradient, mut leak, mut of_limits) = (self.gradient(duals), ZERO, ZERO);
        gradient.iter_mut().zip(&dual.of_grouped).for_each(|(total, &slope)| *total += slope);
        for (limit, &force) in self.limits.iter().zip(&dual.of_limits) {
            gradient[limit.at] += limit.sign * force;
            of_limits += force * limit.reach;
        }
        let ridge_part = self.times(near, &self.ridges);
        let mut norm_part = vec![ZERO; gradient.len()];
        for (at, &slope) in gradient.iter().enumerate() {
            let row = at / self.columns;
            let slope = slope + self.ridges[row] * ridge_part[at];
            // Dividing by a far smaller factor would need more bits, so that penalty is left out.
            if own.factors[row] > real(1e-50) * self.sizes[row] {
                norm_part[at] = slope / own.factors[row];
            } else if slope != ZERO {
                leak += slope.abs() * real(1e20) / self.sizes[row];
            }
        }
        let size = own.dual_norm(&norm_part);
        let (scale, conjugate) = match own.power.dual() {
            Exponent::INFINITY => (ONE / size.max(ONE), ZERO),
            power => (ONE, power.raise(size) / power.value()),
        };
        let of_example = |(example, duals): (&Example, &Vec<Real>)| {
            let duals: Vec<Real> = duals.iter().map(|&dual| scale * dual).collect();
            let entropy = self.nu.map_or(ZERO, |nu| entropy(&duals) / nu);
            let squares = if self.is_squared { dot(&duals, &duals).div_pow2(2) } else { ZERO };
            example.share * (dot(&duals, &example.constants) + entropy - squares)
        };
        let ridge = TWO.raise(scale) * dot(&ridge_part, &ridge_part).div2();
        sum(self.examples.iter().zip(duals).map(of_example))
            - conjugate
            - ridge
            - scale * of_limits
            - leak
    }
}

/// The entropy of the wrong classes' probabilities and the true one's.
fn entropy(wrong: &[Real]) -> Real {
    let total = sum(wrong.iter().copied());
    let own = if total < ONE { (ONE - total) * ln_1p(total / (ONE - total)) } else { ZERO };
    own - sum(wrong.iter().filter(|&&p| p > ZERO).map(|&p| p * p.ln()))
}
