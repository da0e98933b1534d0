//! Each penalty's value, degree, dual norm and conjugate match their definitions.

use crate::CASES;
use crate::harness::{Case, convex_operators, penalties, times_power};
use crate::support::allowed::{Allowed, NORM, POWER};
use crate::support::check;
use crate::support::generate::Pair;
use crate::support::plain::{self, groups, lp, map, unit};
use proxfit::Grouping::{Class, Feature};
use proxfit::{Penalty, PenaltyKind};

/// The penalty as the documentation writes it.
fn definition(penalty: Penalty, w: &[f64], columns: usize) -> f64 {
    let sum =
        |by, f: &dyn Fn(&[f64]) -> f64| groups(w, columns, by).iter().map(|group| f(group)).sum();
    let powers = |v: &[f64], q: f64| v.iter().map(|x| x.abs().powf(q)).sum::<f64>();
    let q = penalty.q().unwrap_or(f64::NAN);
    match penalty.kind() {
        PenaltyKind::Exclusive => sum(Class, &|class| 0.5 * powers(class, 1.0).powi(2)),
        PenaltyKind::Lasso => powers(w, 1.0),
        PenaltyKind::Group => sum(Feature, &|feature| lp(feature, 2.0)),
        PenaltyKind::Ridge => 0.5 * powers(w, 2.0),
        PenaltyKind::ExclusiveFeature => {
            sum(Feature, &|feature| 0.5 * powers(feature, 1.0).powi(2))
        }
        PenaltyKind::GroupClass => sum(Class, &|class| lp(class, 2.0)),
        PenaltyKind::Mixed => {
            let length = plain::norm(penalty.norm().unwrap(), w, columns);
            if penalty.is_unpowered() || q.is_infinite() {
                length
            } else {
                times_power(1.0 / q, length, q)
            }
        }
        PenaltyKind::Lq => powers(w, q),
        PenaltyKind::ExclusiveLq => sum(Class, &|class| 0.5 * powers(class, q).powi(2)),
        kind => panic!("penalty {kind} needs a definition here"),
    }
}

/// The error allowed in a power, unless the exponent is so large that nothing is left to compare.
fn allowed_in_power(exponent: f64) -> Option<Allowed> {
    (exponent < 1e9).then_some(Allowed(POWER.0 * exponent.max(1.0)))
}

#[test]
fn values_match_their_definitions() {
    check(CASES, |case: Case| {
        let Pair { v, columns, .. } = &case.0;
        for penalty in penalties(&case) {
            let (value, power) = (penalty.value(v, *columns).unwrap(), penalty.power());
            assert!(value >= 0.0, "{penalty}: {value}");
            let Some(allowed) = allowed_in_power(power) else { continue };
            allowed.close(value, definition(penalty, v, *columns), penalty);
            if let Some(norm) = penalty.norm() {
                allowed.close(
                    value,
                    times_power(1.0 / power, plain::norm(norm, v, *columns), power),
                    penalty,
                );
                let dual = penalty.dual_norm(v, *columns).unwrap();
                NORM.close(dual, plain::dual_norm(norm, v, *columns), penalty);
            }
            let doubled = penalty.value(&map(v, |x| 2.0 * x), *columns).unwrap();
            if value.is_normal() {
                allowed.close(doubled, times_power(value, 2.0, power), penalty);
            }
        }
    });
}

/// The supremum of `⟨g, W⟩ − t penalty(W)` is at the multiple `(‖g‖* / t)^(1/(r − 1))` of a dual
/// maximiser.
#[test]
fn conjugates_are_suprema() {
    check(CASES, |case: Case| {
        let Pair { v: g, columns, .. } = &case.0;
        for operator in convex_operators(&case) {
            let (penalty, r, t) = (operator.penalty, operator.penalty.power(), operator.strength);
            let dual = penalty.dual_norm(g, *columns).unwrap();
            let conjugate = |t: f64| penalty.conjugate(g, *columns, t).unwrap();
            let wall = |inside: bool| if inside { 0.0 } else { f64::INFINITY };
            assert_eq!(conjugate(0.0), wall(dual == 0.0), "{penalty}");
            if r == 1.0 {
                assert_eq!(conjugate(t), wall(dual <= t), "{operator}");
                continue;
            }
            assert!(conjugate(t) >= 0.0, "{operator}");
            let exponent = 1.0 / (r - 1.0);
            let (Some(allowed), true) = (allowed_in_power(r.max(exponent)), dual.is_normal())
            else {
                continue;
            };
            let length = (dual.sqrt() / t.sqrt()).powf(2.0 * exponent);
            if !length.is_normal() {
                continue;
            }
            let mut direction = g.clone();
            penalty.norm().unwrap().dual().dual_maximiser(g, *columns, &mut direction).unwrap();
            let value = penalty.value(&map(&direction, |x| length * x), *columns).unwrap();
            let inner = plain::dot(&map(g, |x| x / unit(g)), &direction) * unit(g) * length;
            if value.is_normal() && inner.is_normal() {
                allowed.equal(conjugate(t), inner - t * value, inner, operator);
            }
        }
    });
}
