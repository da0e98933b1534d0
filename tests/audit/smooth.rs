//! A smooth stand-in for the objective, which tends to it as `width` falls to 0.
//!
//! It only guides the search. Both bounds come from [`Exact`], whatever point the search finds.

use crate::exact::{Dual, Exact, Example, Limit, Sparse};
use crate::norm_term::NormTerm;
use crate::real::{Exponent, ONE, Real, ZERO, exp, largest, real, sum};

/// A smooth function of some values: its slopes, and a Hessian `diag(bends) − coupling·slopes·slopes'`.
struct Expansion {
    value: Real,
    slopes: Vec<Real>,
    bends: Vec<Real>,
    coupling: Real,
}

pub struct Smooth<'a> {
    pub exact: &'a Exact,
    pub width: Real,
}

/// `ln(Σ exp(x·sharpness))/sharpness`, but with the largest value in place of its own.
fn softmax(values: &[Real], sharpness: Real) -> (Expansion, Real) {
    let top = largest(values.iter().copied());
    let terms: Vec<Real> = values.iter().map(|&value| exp((value - top) * sharpness)).collect();
    let total = sum(terms.iter().copied());
    let slopes: Vec<Real> = terms.iter().map(|&term| term / total).collect();
    let bends = slopes.iter().map(|&slope| slope * sharpness).collect();
    (Expansion { value: top, slopes, bends, coupling: sharpness }, total)
}

/// The derivatives of `Σ (x + √(x² + width²))/2`.
fn hinges(values: &[Real], width: Real) -> Expansion {
    let (square, mut slopes, mut bends) = (width.square(), Vec::new(), Vec::new());
    for &x in values {
        let length = Exponent(1, 2).raise(x * x + square);
        let tail = square / (length * (length + x.abs())).mul2();
        slopes.push(if x > ZERO { ONE - tail } else { tail });
        bends.push(square / (length * length * length).mul2());
    }
    Expansion { value: ZERO, slopes, bends, coupling: ZERO }
}

/// The derivatives of the sum of the squares of those terms.
fn squared_hinges(values: &[Real], width: Real) -> Expansion {
    let mut expansion = hinges(values, width);
    for ((slope, bend), &x) in expansion.slopes.iter_mut().zip(&mut expansion.bends).zip(values) {
        let hinge = *slope * Exponent(1, 2).raise(x * x + width.square());
        (*slope, *bend) = ((hinge * *slope).mul2(), (slope.square() + hinge * *bend).mul2());
    }
    expansion
}

/// Adds `scale·vv'` to the lower triangle.
fn add_outer(hessian: &mut [Vec<Real>], scale: Real, vector: &Sparse) {
    for &(i, a) in vector.iter().filter(|_| scale != ZERO) {
        let scaled = scale * a;
        vector.iter().filter(|entry| entry.0 <= i).for_each(|&(j, b)| hessian[i][j] += scaled * b);
    }
}

impl Expansion {
    /// The gradient, where the values have these gradients.
    fn chain(&self, gradients: &[Sparse]) -> Sparse {
        let mut total = Sparse::new();
        for (gradient, &slope) in gradients.iter().zip(&self.slopes) {
            for &(at, value) in gradient {
                match total.iter_mut().find(|entry| entry.0 == at) {
                    Some(entry) => entry.1 += slope * value,
                    None => total.push((at, slope * value)),
                }
            }
        }
        total
    }

    /// Adds `scale` times this function's own curvature.
    fn add_curvature(&self, hessian: &mut [Vec<Real>], scale: Real, gradients: &[Sparse]) {
        for (gradient, &bend) in gradients.iter().zip(&self.bends) {
            add_outer(hessian, scale * bend, gradient);
        }
        if self.coupling != ZERO {
            add_outer(hessian, -scale * self.coupling, &self.chain(gradients));
        }
    }
}

impl Smooth<'_> {
    /// The lp norm of positive values.
    fn norm(&self, values: &[Real], p: Exponent) -> Expansion {
        if p == Exponent::INFINITY {
            let (expansion, total) = softmax(values, ONE / self.width);
            let value = expansion.value + if total > ONE { self.width * total.ln() } else { ZERO };
            return Expansion { value, ..expansion };
        }
        let (value, excess) = (p.norm(values.iter().copied()), Exponent(p.0 - p.1, p.1));
        let slopes: Vec<Real> = values.iter().map(|&x| excess.raise(x / value)).collect();
        let rate = excess.value();
        let bends = slopes.iter().zip(values).map(|(&slope, &x)| rate * slope / x).collect();
        Expansion { value, slopes, bends, coupling: rate / value }
    }

    /// The loss's derivative in each term of each example. Adds its Hessian, if one is given.
    fn duals(&self, weights: &[Real], mut hessian: Option<&mut [Vec<Real>]>) -> Vec<Vec<Real>> {
        let of_example = |example: &Example| {
            let mut terms = example.terms(weights);
            let expansion = match self.exact.nu {
                Some(nu) => {
                    terms.push(ZERO);
                    softmax(&terms, nu).0
                }
                None if self.exact.is_squared => squared_hinges(&terms, self.width),
                None => hinges(&terms, self.width / example.share),
            };
            if let Some(hessian) = &mut hessian {
                expansion.add_curvature(hessian, example.share, &example.gradients);
            }
            expansion.slopes[..example.gradients.len()].to_vec()
        };
        self.exact.examples.iter().map(of_example).collect()
    }

    /// The gradient. Adds the Hessian's lower triangle, if one is given.
    pub fn gradient(&self, weights: &[Real], mut hessian: Option<&mut [Vec<Real>]>) -> Vec<Real> {
        let exact = self.exact;
        let mut gradient = exact.gradient(&self.duals(weights, hessian.as_deref_mut()));
        // A vanishing ridge term keeps the unpenalised weights finite.
        let tether = self.width.square() * real(1e-18);
        for (at, entry) in gradient.iter_mut().enumerate() {
            let row = at / exact.columns;
            let curvature = exact.ridges[row].square() + tether * exact.sizes[row].square();
            *entry += curvature * weights[at];
            hessian.iter_mut().for_each(|hessian| hessian[at][at] += curvature);
        }
        for limit in &exact.limits {
            let (force, bend) = self.wall(limit, weights);
            gradient[limit.at] += limit.sign * force;
            hessian.iter_mut().for_each(|hessian| hessian[limit.at][limit.at] += bend);
        }
        self.add_norm(&exact.own, weights, &mut gradient, hessian.as_deref_mut());
        self.add_norm(&exact.grouped, weights, &mut gradient, hessian);
        gradient
    }

    /// The slopes of the loss, the group norm and the walls.
    pub fn dual(&self, weights: &[Real]) -> Dual {
        let mut of_grouped = vec![ZERO; weights.len()];
        self.add_norm(&self.exact.grouped, weights, &mut of_grouped, None);
        let of_limits = self.exact.limits.iter().map(|limit| self.wall(limit, weights).0).collect();
        Dual { of_examples: self.duals(weights, None), of_grouped, of_limits }
    }

    /// The two derivatives of a squared hinge, over `width`, on how far a limit is passed.
    fn wall(&self, limit: &Limit, weights: &[Real]) -> (Real, Real) {
        let size = self.exact.sizes[limit.at / self.exact.columns];
        let wall = squared_hinges(&[size * limit.excess(weights)], self.width);
        (wall.slopes[0] * size / self.width, wall.bends[0] * size.square() / self.width)
    }

    /// The power of the norm of the groups' norms of `√(v² + width²)`.
    fn add_norm(
        &self,
        term: &NormTerm,
        weights: &[Real],
        gradient: &mut [Real],
        hessian: Option<&mut [Vec<Real>]>,
    ) {
        if term.groups.is_empty() {
            return;
        }
        let square = self.width.square();
        let factor = |at: usize| term.factors[at / term.columns];
        let of_group = |group: &Vec<usize>| {
            let size =
                |&at: &usize| Exponent(1, 2).raise((factor(at) * weights[at]).square() + square);
            let sizes: Vec<Real> = group.iter().map(size).collect();
            let slope = |(&at, &size): (&usize, &Real)| {
                vec![(at, factor(at).square() * weights[at] / size)]
            };
            let gradients: Vec<Sparse> = group.iter().zip(&sizes).map(slope).collect();
            (self.norm(&sizes, term.within), gradients, sizes)
        };
        let groups: Vec<_> = term.groups.iter().map(of_group).collect();
        let lengths: Vec<Real> = groups.iter().map(|group| group.0.value).collect();
        let gradients: Vec<Sparse> = groups.iter().map(|group| group.0.chain(&group.1)).collect();
        let whole = self.norm(&lengths, term.across);
        let (direction, excess) =
            (whole.chain(&gradients), Exponent(term.power.0 - term.power.1, term.power.1));
        let rate = excess.raise(whole.value);
        direction.iter().for_each(|&(at, slope)| gradient[at] += rate * slope);

        let Some(hessian) = hessian else { return };
        add_outer(hessian, excess.value() * rate / whole.value, &direction);
        whole.add_curvature(hessian, rate, &gradients);
        for (((norm, gradients, sizes), &slope), group) in
            groups.iter().zip(&whole.slopes).zip(&term.groups)
        {
            norm.add_curvature(hessian, rate * slope, gradients);
            for ((&at, &size), &inner) in group.iter().zip(sizes).zip(&norm.slopes) {
                hessian[at][at] +=
                    rate * slope * inner * factor(at).square() * square / (size * size * size);
            }
        }
    }
}
