//! A case's objective and its dual, from their definitions, in 237 bits.

use crate::case::Case;
use crate::real::{Exponent, ONE, Real, ZERO, dot, exp, largest, ln_1p, real, sum};
use proxfit::{Grouping, LossKind, PathPoint};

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
    /// `x` has the features, and then 1 or 0 for the intercept.
    fn new(case: &Case, row: usize, x: &[Real], share: Real) -> Self {
        let (label, columns, loss) =
            (case.labels[row] as usize, case.columns(), case.options.loss());
        let against = |is_own: bool| if is_own { -ONE } else { ONE };
        let terms: Vec<Sparse> = match (columns, loss.kind()) {
            (1, _) => vec![vec![(0, against(label == 1))]],
            (_, LossKind::Hinge) => (0..columns).map(|k| vec![(k, against(label == k))]).collect(),
            _ => (0..columns)
                .filter(|&k| k != label)
                .map(|k| vec![(k, ONE), (label, -ONE)])
                .collect(),
        };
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
    /// The log loss's ν, or `None` for the hinge.
    pub nu: Option<Real>,
    /// The largest value in each column of the data, and then the intercept's.
    pub sizes: Vec<Real>,
    /// For each row of the weights: what the norm and the ridge term multiply it by, lambda included.
    pub factors: Vec<Real>,
    pub ridges: Vec<Real>,
    pub within: Exponent,
    pub across: Exponent,
    pub power: Exponent,
    /// The positions of each group's weights.
    pub groups: Vec<Vec<usize>>,
}

impl Exact {
    pub fn new(case: &Case) -> Self {
        let (options, columns) = (&case.options, case.columns());
        let rows: Vec<usize> = (0..case.labels.len()).filter(|&i| case.weights[i] > 0.0).collect();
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
            Example::new(
                case,
                row,
                &x.iter().map(|column| column[place]).collect::<Vec<_>>(),
                shares[place],
            )
        };

        let (penalty, lambda, alpha) =
            (options.penalty(), real(case.lambda), real(options.alpha()));
        let (norm, power) = (penalty.norm().unwrap(), Exponent::new(penalty.power()));
        let (root, ridge) =
            (power.inverse().raise(lambda * alpha), (lambda * (ONE - alpha)).sqrt());
        let penalised = || (0..factors.len()).filter(|&t| root * factors[t] > ZERO);
        let mut groups: Vec<Vec<usize>> = match norm.by() {
            Grouping::Class => {
                (0..columns).map(|k| penalised().map(|t| t * columns + k).collect()).collect()
            }
            Grouping::Feature => {
                penalised().map(|t| (t * columns..(t + 1) * columns).collect()).collect()
            }
        };
        groups.retain(|group| !group.is_empty());
        Self {
            examples: rows.iter().enumerate().map(example).collect(),
            columns,
            nu: options.loss().nu().map(real),
            sizes: x.iter().map(|column| largest(column.iter().map(Real::abs))).collect(),
            ridges: factors.iter().map(|&factor| ridge * factor).collect(),
            factors: factors.iter().map(|&factor| root * factor).collect(),
            within: Exponent::new(norm.p()),
            across: Exponent::new(norm.q()),
            power,
            groups,
        }
    }

    pub fn unknowns(&self) -> usize {
        self.factors.len() * self.columns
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
        weights.extend(fit.intercepts().iter().map(|&intercept| real(intercept)));
        Ok(weights)
    }

    fn norm(&self, values: &[Real], within: Exponent, across: Exponent) -> Real {
        across.norm(self.groups.iter().map(|group| within.norm(group.iter().map(|&at| values[at]))))
    }

    fn times(&self, values: &[Real], factors: &[Real]) -> Vec<Real> {
        values.iter().enumerate().map(|(at, &value)| value * factors[at / self.columns]).collect()
    }

    pub fn objective(&self, weights: &[Real]) -> Real {
        let loss = |example: &Example| {
            let terms = example.terms(weights);
            let Some(nu) = self.nu else { return sum(terms.iter().map(|term| term.max(ZERO))) };
            let top = largest(terms.iter().copied()).max(ZERO);
            let rest = sum(terms.iter().map(|&term| exp(nu * (term - top))));
            top + ln_1p((exp(-nu * top) - ONE) + rest) / nu
        };
        let norm = self.norm(&self.times(weights, &self.factors), self.within, self.across);
        let ridge = self.times(weights, &self.ridges);
        sum(self.examples.iter().map(|example| example.share * loss(example)))
            + self.power.raise(norm) / self.power.value()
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

    /// Weak duality, for the probabilities of the wrong classes or for hinge duals from 0 to 1.
    ///
    /// `near` splits the gradient between the norm and the ridge term; any split is valid. What is
    /// left of the unpenalised gradient is charged as if those weights moved scores by 10²⁰.
    pub fn lower_bound(&self, duals: &[Vec<Real>], near: &[Real]) -> Real {
        let (gradient, mut leak) = (self.gradient(duals), ZERO);
        let ridge_part = self.times(near, &self.ridges);
        let mut norm_part = vec![ZERO; gradient.len()];
        for (at, &slope) in gradient.iter().enumerate() {
            let row = at / self.columns;
            // Dividing by a far smaller factor would need more bits, so that penalty is left out.
            if self.factors[row] > real(1e-50) * self.sizes[row] {
                norm_part[at] = (slope + self.ridges[row] * ridge_part[at]) / self.factors[row];
            } else if slope != ZERO {
                leak += slope.abs() * real(1e20) / self.sizes[row];
            }
        }
        let size = self.norm(&norm_part, self.within.dual(), self.across.dual());
        let (scale, conjugate) = match self.power.dual() {
            Exponent::INFINITY => (ONE / size.max(ONE), ZERO),
            power => (ONE, power.raise(size) / power.value()),
        };
        let of_example = |(example, duals): (&Example, &Vec<Real>)| {
            let duals: Vec<Real> = duals.iter().map(|&dual| scale * dual).collect();
            let entropy = self.nu.map_or(ZERO, |nu| entropy(&duals) / nu);
            example.share * (dot(&duals, &example.constants) + entropy)
        };
        let ridge = TWO.raise(scale) * dot(&ridge_part, &ridge_part).div2();
        sum(self.examples.iter().zip(duals).map(of_example)) - conjugate - ridge - leak
    }
}

/// The entropy of the wrong classes' probabilities and the true one's.
fn entropy(wrong: &[Real]) -> Real {
    let total = sum(wrong.iter().copied());
    let own = if total < ONE { (ONE - total) * ln_1p(total / (ONE - total)) } else { ZERO };
    own - sum(wrong.iter().filter(|&&p| p > ZERO).map(|&p| p * p.ln()))
}
