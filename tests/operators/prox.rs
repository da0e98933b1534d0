//! The prox of every penalty is the minimiser, and has the symmetries of one.

use crate::CASES;
use crate::harness::{Case, Operator, convex_operators, operators, times_power};
use crate::support::allowed::ULP;
use crate::support::check;
use crate::support::generate::{Pair, below, bits, permutation, sign};
use crate::support::plain::{self, dot, largest, map, unit, zip};
use proxfit::{Grouping, MixedNorm, Penalty};

/// Moves `x` towards zero by `slack`, and by a few of the smallest numbers.
fn inwards(x: f64, slack: f64) -> f64 {
    (x.abs() - slack.abs() - 4.0 * ULP * f64::MIN_POSITIVE).max(0.0).copysign(x)
}

/// `Ω(x) + Ω*(u) − ⟨x, u⟩` with `u = v − x` is the duality gap of the prox problem.
///
/// A huge exponent makes Ω or Ω* a wall, and `u` inherits the rounding of `x`. So both points are
/// first moved inwards by a tenth of the allowed error.
#[test]
fn fenchel_young_residual_vanishes() {
    check(CASES, |case: Case| {
        let Pair { v, columns, .. } = &case.0;
        for operator in convex_operators(&case) {
            let (norm, r, t) =
                (operator.penalty.norm().unwrap(), operator.penalty.power(), operator.strength);
            let slack = 0.1 * operator.allowed_residual().0;
            let x = operator.prox(v);
            let u = zip(v, &x, |v, x| inwards(v - x, slack * v));
            let x = map(&x, |x| inwards(x, slack * x));
            let (length, dual) =
                (plain::norm(norm, &x, *columns), plain::dual_norm(norm, &u, *columns));

            // Everything below is divided by the two units, to stay in range.
            let (x_unit, v_unit) = (unit(&x), unit(v));
            let value = if length > 0.0 {
                length / x_unit * (times_power(t, length, r - 1.0) / v_unit) / r
            } else {
                0.0
            };
            let conjugate = if r == 1.0 {
                assert!(dual <= t, "{operator}: v − x has dual norm {dual:e}");
                0.0
            } else {
                let matching_length = (dual.sqrt() / t.sqrt()).powf(2.0 / (r - 1.0));
                (r - 1.0) / r * (dual / v_unit) * (matching_length / x_unit)
            };
            let inner = dot(&map(&x, |x| x / x_unit), &map(&u, |u| u / v_unit));
            let size = |a: &[f64], unit: f64| map(a, |a| (a.abs() + f64::MIN_POSITIVE) / unit);
            let scale = dot(&size(&x, x_unit), &size(v, v_unit));
            operator.allowed_residual().equal(value + conjugate, inner, scale, operator);
        }
    });
}

/// If `u` is a subgradient at `x`, the prox of `x + u` is `x`. This measures the error in the point
/// itself, where a residual measures its square.
#[test]
fn a_planted_minimiser_is_recovered() {
    check(CASES, |case: Case| {
        let Pair { v: x, columns, .. } = &case.0;
        let push = case.2.0 * largest(x);
        for operator in convex_operators(&case) {
            let norm = operator.penalty.norm().unwrap();
            let length = plain::norm(norm, x, *columns);
            let strength = times_power(push, length, 1.0 - operator.penalty.power());
            if !(strength.is_normal() && length.is_normal()) {
                continue;
            }
            let mut direction = x.clone();
            norm.dual_maximiser(x, *columns, &mut direction).unwrap();
            let v = zip(x, &direction, |x, direction| x + push * direction);
            let operator = Operator { strength, ..operator };
            operator.allowed_distance().all_equal(&operator.prox(&v), x, largest(&v), operator);
        }
    });
}

/// `v` is the sum of the prox of Ω and the prox of Ω*, which for a plain norm is a projection.
#[test]
fn moreau_identity_holds() {
    check(CASES, |case: Case| {
        let Pair { v, columns, .. } = &case.0;
        for operator in convex_operators(&case) {
            let (dual, r) = (operator.penalty.norm().unwrap().dual(), operator.penalty.power());
            let mut u = v.clone();
            if r == 1.0 {
                dual.project(&mut u, *columns, operator.strength).unwrap();
            } else {
                let strength = operator.strength.powf(-1.0 / (r - 1.0));
                if !strength.is_normal() {
                    continue;
                }
                Penalty::mixed(dual).prox(&mut u, *columns, strength).unwrap();
            }
            let sum = zip(&operator.prox(v), &u, |x, u| x + u);
            let either = Operator { penalty: Penalty::mixed(dual), ..operator };
            either.allowed_distance().all_equal(&sum, v, largest(v), operator);
        }
    });
}

/// `‖Δx‖² ≤ ⟨Δx, Δv⟩`, in the form `‖2Δx − Δv‖ ≤ ‖Δv‖` that stays sharp for close points.
#[test]
fn prox_is_firmly_non_expansive() {
    check(CASES, |case: Case| {
        let Pair { v, other, .. } = &case.0;
        for operator in convex_operators(&case) {
            let moved = zip(&operator.prox(v), &operator.prox(other), |a, b| a - b);
            let step = zip(v, other, |a, b| a - b);
            let reflected = plain::lp(&zip(&moved, &step, |x, v| 2.0 * x - v), 2.0);
            let scale = plain::lp(v, 2.0) + plain::lp(other, 2.0);
            operator.allowed_distance().at_most(reflected, plain::lp(&step, 2.0), scale, operator);
        }
    });
}

#[test]
fn signs_carry_over_exactly() {
    check(CASES, |case: Case| {
        let (v, g) = (&case.0.v, &mut case.3.generator());
        let signs: Vec<f64> = v.iter().map(|_| sign(g)).collect();
        let flip = |v: &[f64]| zip(v, &signs, |x, sign| x * sign);
        for operator in operators(&case) {
            assert_eq!(operator.prox(&flip(v)), flip(&operator.prox(v)), "{operator}");
        }
    });
}

#[test]
fn permuting_features_and_classes_permutes_the_prox() {
    check(CASES, |case: Case| {
        let (Pair { v, columns, .. }, g) = (&case.0, &mut case.3.generator());
        let (rows, classes) = (permutation(g, v.len() / columns), permutation(g, *columns));
        let permute = |v: &[f64]| -> Vec<f64> {
            rows.iter()
                .flat_map(|row| classes.iter().map(move |class| v[row * columns + class]))
                .collect()
        };
        for operator in operators(&case) {
            let (before, after) = (operator.prox(&permute(v)), permute(&operator.prox(v)));
            operator.allowed_distance().all_equal(&before, &after, largest(v), operator);
        }
    });
}

#[test]
fn transposing_exchanges_the_groupings() {
    check(CASES, |case: Case| {
        let Pair { v, columns, .. } = &case.0;
        let transpose = |v: &[f64]| plain::groups(v, *columns, Grouping::Class).concat();
        for operator in convex_operators(&case) {
            let norm = operator.penalty.norm().unwrap();
            let by = if norm.by() == Grouping::Class { Grouping::Feature } else { Grouping::Class };
            let norm = MixedNorm::new(norm.p(), norm.q(), by).unwrap();
            let penalty = if operator.penalty.is_unpowered() {
                Penalty::unpowered(norm)
            } else {
                Penalty::mixed(norm)
            };
            let turned = Operator { penalty, columns: v.len() / columns, ..operator };
            let (before, after) = (turned.prox(&transpose(v)), transpose(&operator.prox(v)));
            turned.allowed_distance().all_equal(&before, &after, largest(v), operator);
        }
    });
}

/// Scaling `v` by `a` and the strength by `a^(2 − power)` scales the prox by `a`.
#[test]
fn prox_scales_with_its_input() {
    check(CASES, |case: Case| {
        let v = &case.0.v;
        let a = 2f64.powi(below(&mut case.3.generator(), 401) as i32 - 200);
        let scaled = map(v, |x| a * x);
        for operator in convex_operators(&case) {
            let strength = times_power(operator.strength, a, 2.0 - operator.penalty.power());
            if [strength, operator.strength, largest(v)].iter().all(|x| x.is_normal()) {
                let expected = map(&operator.prox(v), |x| a * x);
                let actual = Operator { strength, ..operator }.prox(&scaled);
                operator.allowed_distance().all_equal(
                    &actual,
                    &expected,
                    largest(&scaled),
                    operator,
                );
            }
        }
    });
}

/// Up to the largest finite numbers, in the entries and in the strength.
#[test]
fn any_finite_input_only_shrinks() {
    check(CASES, |case: Case| {
        let g = &mut case.3.generator();
        let mut any = || match below(g, 4) {
            0 => f64::MAX,
            1 => f64::MAX / (1 + below(g, 1000)) as f64,
            _ => f64::from_bits(bits(g) % f64::INFINITY.to_bits()),
        };
        let v: Vec<f64> =
            case.0.v.iter().map(|&x| if x == 0.0 { x } else { any().copysign(x) }).collect();
        let shrunk =
            |x: &[f64]| v.iter().zip(x).all(|(v, x)| (v.min(0.0)..=v.max(0.0)).contains(x));
        for operator in operators(&case) {
            let operator = Operator { strength: any(), ..operator };
            assert!(shrunk(&operator.prox(&v)), "{operator} on {v:?}: {:?}", operator.prox(&v));
            assert_eq!(Operator { strength: 0.0, ..operator }.prox(&v), v, "{}", operator.penalty);
        }
        let (mut x, radius) = (v.clone(), any());
        case.1.0.0.project(&mut x, case.0.columns, radius).unwrap();
        assert!(shrunk(&x), "radius {radius:e} on {v:?}: {x:?}");
    });
}

/// A plain norm's prox is exactly zero from the dual norm upwards, and not below it.
#[test]
fn a_plain_norm_vanishes_at_its_threshold() {
    check(CASES, |case: Case| {
        let Pair { v, columns, .. } = &case.0;
        for operator in convex_operators(&case).filter(|operator| operator.penalty.power() == 1.0) {
            let dual = operator.penalty.dual_norm(v, *columns).unwrap();
            let at = |strength: f64| largest(&Operator { strength, ..operator }.prox(v));
            assert_eq!(at(dual), 0.0, "{}", operator.penalty);
            assert!(dual < 1e-290 || at(dual * (1.0 - 1e-9)) > 0.0, "{}", operator.penalty);
        }
    });
}
