//! A term of a penalty: a power of the norm of some groups' norms, in 237 bits.

use crate::real::{Exponent, Real, ZERO, real};
use proxfit::{Grouping, Penalty};

pub struct NormTerm {
    /// What the norm multiplies each row of the weights by, the strength included.
    pub factors: Vec<Real>,
    pub within: Exponent,
    pub across: Exponent,
    pub power: Exponent,
    /// The positions of each group's weights.
    pub groups: Vec<Vec<usize>>,
    pub columns: usize,
}

impl NormTerm {
    /// `labels` has the user's group of each feature. `factors` ends with the intercept's, which is 0.
    pub fn new(
        penalty: Penalty,
        strength: Real,
        labels: Option<&[u32]>,
        factors: &[Real],
        columns: usize,
    ) -> Self {
        let (norm, power) = (penalty.norm().unwrap(), Exponent::new(penalty.power()));
        let (by_class, features) = (norm.by() == Grouping::Class, factors.len() - 1);
        let label =
            |t: usize| labels.map_or(if by_class { 0 } else { t }, |labels| labels[t] as usize);
        let mut factors: Vec<Real> =
            factors.iter().map(|&factor| power.inverse().raise(strength) * factor).collect();
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for group in 0..=(0..features).map(label).max().unwrap() {
            let mut members: Vec<usize> = (0..features).filter(|&t| label(t) == group).collect();
            if !by_class {
                let root = real(members.len() as f64).sqrt();
                members.iter().for_each(|&t| factors[t] *= root);
            }
            members.retain(|&t| factors[t] > ZERO);
            let of_class = |k: usize| members.iter().map(move |t| t * columns + k);
            match by_class {
                true => groups.extend((0..columns).map(|k| of_class(k).collect())),
                false => groups.push((0..columns).flat_map(of_class).collect()),
            }
        }
        groups.retain(|group| !group.is_empty());
        Self {
            factors,
            within: Exponent::new(norm.p()),
            across: Exponent::new(norm.q()),
            power,
            groups,
            columns,
        }
    }

    fn norm(&self, value: impl Fn(usize) -> Real, within: Exponent, across: Exponent) -> Real {
        across.norm(self.groups.iter().map(|group| within.norm(group.iter().map(|&at| value(at)))))
    }

    pub fn value(&self, weights: &[Real]) -> Real {
        let seen = |at: usize| self.factors[at / self.columns] * weights[at];
        self.power.raise(self.norm(seen, self.within, self.across)) / self.power.value()
    }

    /// Of slopes that have been divided by the factors.
    pub fn dual_norm(&self, slopes: &[Real]) -> Real {
        self.norm(|at| slopes[at], self.within.dual(), self.across.dual())
    }
}
