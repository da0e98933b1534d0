//! The model of rounding under which a gap is proved (Higham 2002, chapters 2 to 4).

/// The largest relative error of one operation, 2⁻⁵³.
pub(crate) const UNIT: f64 = 0.5 * f64::EPSILON;

/// The roundings allowed for the arithmetic around a sum: scaling, shares, `exp` and `ln`.
const SURROUNDING_OPERATIONS: usize = 32;

/// A quick bound on rounding errors will do while it takes at most this share of the tolerance.
pub(crate) const ROUNDINGS_SHARE: f64 = 0.02;
/// Solvers leave that share for the rounding of their own point.
pub(crate) const SOLVERS_SHARE: f64 = 1.0 - ROUNDINGS_SHARE;

/// After so many halvings a step is below the rounding of any weight.
pub(crate) const MOST_HALVINGS: usize = 60;

/// The error of a result that sums of this depth lead to, relative to the sizes of their terms.
pub(crate) fn of_sum(depth: usize) -> f64 {
    (depth + SURROUNDING_OPERATIONS) as f64 * UNIT
}

/// How far an exactly feasible dual point may lie from a computed one.
///
/// A row's *mass* is its share times its largest slope, or its dual under the hinge.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slack {
    /// No row moves by more than this share of its mass.
    pub relative: f64,
    /// All rows together move by no more than this mass.
    pub total: f64,
    /// The exact point is `(1 − dilution)·computed + dilution·other`, for some valid other point.
    pub dilution: f64,
}

impl Slack {
    /// For a column whose signed masses add up to `net`, and should to 0. Scaling down the heavier
    /// sign, which has at least half of the `mass`, removes that.
    pub fn of_imbalance(net: f64, mass: f64) -> Self {
        let total = 2.0 * (net.abs() + UNIT * mass);
        let relative = if mass > 0.0 { 2.0 * total / mass } else { 0.0 };
        Self { relative, total, dilution: relative }
    }

    /// For two columns that move independently.
    pub fn beside(self, other: Self) -> Self {
        Self {
            relative: self.relative.max(other.relative),
            total: self.total + other.total,
            dilution: self.dilution.max(other.dilution),
        }
    }

    /// The most that `x'θ` moves, given `Σ|x|·mass` and the largest `|x|`.
    pub fn of_product(&self, mass: f64, largest: f64) -> f64 {
        (self.relative * mass).min(self.total * largest)
    }
}

#[cfg(test)]
mod tests {
    use super::{Slack, UNIT, of_sum};

    #[test]
    fn the_unit_is_half_a_step_above_1() {
        assert_eq!((1.0 + UNIT, 1.0 + 1.001 * UNIT), (1.0, 1.0 + f64::EPSILON));
        assert_eq!(of_sum(100), 132.0 * UNIT);
    }

    #[test]
    fn a_slack_covers_twice_the_imbalance_and_its_rounding() {
        let slack = Slack::of_imbalance(-3.0, 48.0);
        assert_eq!(slack.total, 6.0 + 96.0 * UNIT);
        assert_eq!([slack.relative, slack.dilution], [slack.total / 24.0; 2]);
        assert_eq!(Slack::of_imbalance(0.0, 0.0).relative, 0.0);
    }

    #[test]
    fn columns_add_their_totals_and_a_product_takes_the_better_bound() {
        let both = Slack { relative: 0.5, total: 3.0, dilution: 0.1 }.beside(Slack {
            relative: 0.25,
            total: 4.0,
            dilution: 0.2,
        });
        assert_eq!((both.relative, both.total, both.dilution), (0.5, 7.0, 0.2));
        assert_eq!((both.of_product(6.0, 3.0), both.of_product(60.0, 3.0)), (3.0, 21.0));
    }
}
