//! Every error that a test allows, with its reason. Errors are relative to a scale that the test
//! names; below the smallest normal number they are absolute.

use std::fmt::Display;

/// One unit in the last place of 1.
pub const ULP: f64 = f64::EPSILON;

/// Fenchel-Young residual of a closed-form prox, against `⟨x, v⟩`: rounding in sums and in `v − x`.
pub const CLOSED_FORM_RESIDUAL: Allowed = Allowed(1e-12);
/// The same for a prox that finds roots, which may be nested three deep.
pub const ROOT_FINDING_RESIDUAL: Allowed = Allowed(1e-9);
/// The same for `exclusive` with a group ratio, whose conjugate is an upper bound found by iteration.
pub const CONJUGATE_BOUND: Allowed = Allowed(1e-6);
/// An entry of a closed-form prox, against the largest of `v`: a short sum and a division.
pub const CLOSED_FORM_POINT: Allowed = Allowed(16.0 * ULP);
/// The same with roots. They are found in logarithms, which reach 700 and lose as many ULP, and
/// each level of nesting stops ten times above the noise of the one inside it.
pub const ROOT_FINDING_POINT: Allowed = Allowed(1e-10);
/// An entry of a piecewise-linear prox of up to 5,000 entries, against the exact answer's largest.
pub const AGAINST_RATIONAL: Allowed = Allowed(1e-13);
/// A norm or an inner product of up to 40 entries: half an ULP for each term, and two powers.
pub const NORM: Allowed = Allowed(32.0 * ULP);
/// The norm of a dual maximiser. Rounding the conjugate exponent moves a power by up to 700 ULP.
pub const DUAL_MAXIMISER: Allowed = Allowed(1e-13);
/// A power, per unit of its exponent: that may be rounded, and the base's logarithm reaches 700.
pub const POWER: Allowed = Allowed(1e-12);
/// The scalar Lq prox, in its stationarity equation, against `|v|`: one such power, damped.
pub const LQ_PROX: Allowed = Allowed(1e-13);
/// The Jaakkola-Jordan bound, against the largest of its terms: four elementary functions.
pub const JAAKKOLA_JORDAN: Allowed = Allowed(8.0 * ULP);
/// The log loss, its gradient and its probabilities against mpmath, for each unit of
/// `1 + ν(max |z| + margin)`: a rounded exponent `a` is wrong by `|a|` ULP in its power.
pub const LOSS: Allowed = Allowed(4.0 * ULP);
/// A difference quotient with step `1e-5/ν`, against the same scale: the rounding of two values
/// over the step is 4e-11, and the cubic term 2e-12.
pub const FINITE_DIFFERENCE: Allowed = Allowed(1e-9);
/// A radius, a worst-case loss or a bound, against another way to compute it: sums of up to a few
/// hundred terms, after scores that may cancel.
pub const GUARANTEE: Allowed = Allowed(1e-12);
/// A fit's objective, against its definition on the returned weights: the solver's scores come from
/// centred columns and sums of steps, and a score's error is absolute where the loss is small.
pub const SOLVED_OBJECTIVE: Allowed = Allowed(1e-11);
/// One fit's lower bound above another's objective. The bound allows for its own rounding, so this
/// covers only that of restating the problem: shares, scales and lambda.
pub const SAME_MINIMUM: Allowed = Allowed(1e-13);
/// The distance between two fits' weights, beyond what their gaps allow: undoing the scaling.
pub const SOLVED_WEIGHT: Allowed = Allowed(16.0 * ULP);
/// An objective against CVXPY's: our tolerance is 1e-8, and its interior point stops about as near.
pub const AGAINST_CVXPY: Allowed = Allowed(5e-8);
/// A weight or lambda_max against glmnet's, absolute: the root of our tolerance of 1e-11.
pub const AGAINST_GLMNET: Allowed = Allowed(3e-6);
/// A seeded Monte Carlo mean, in standard errors: chance passes five about once in two million.
pub const MONTE_CARLO: Allowed = Allowed(5.0);

/// The largest relative error that passes.
#[derive(Clone, Copy, Debug)]
pub struct Allowed(pub f64);

impl Allowed {
    /// Asserts `value ≤ limit`, up to this error times `scale`. NaN fails.
    #[track_caller]
    pub fn at_most(self, value: f64, limit: f64, scale: f64, what: impl Display) {
        let scale = scale.abs().clamp(f64::MIN_POSITIVE, f64::MAX);
        assert!(
            value <= limit || value - limit <= self.0 * scale,
            "{what}: {value:e} passes {limit:e} by {:e} of {scale:e}; allowed {:e}",
            (value - limit) / scale,
            self.0
        );
    }

    /// Asserts `a = b`, up to this error times `scale`.
    #[track_caller]
    pub fn equal(self, a: f64, b: f64, scale: f64, what: impl Display) {
        self.at_most(a, b, scale, &what);
        self.at_most(b, a, scale, &what);
    }

    /// Asserts `actual = expected`, up to this error times `expected`.
    #[track_caller]
    pub fn close(self, actual: f64, expected: f64, what: impl Display) {
        self.equal(actual, expected, expected, what);
    }

    /// Asserts `a = b` in every entry, up to this error times `scale`.
    #[track_caller]
    pub fn all_equal(self, a: &[f64], b: &[f64], scale: f64, what: impl Display) {
        assert_eq!(a.len(), b.len(), "{what}: lengths differ");
        for (at, (&a, &b)) in a.iter().zip(b).enumerate() {
            self.equal(a, b, scale, format_args!("{what}, entry {at}"));
        }
    }
}
