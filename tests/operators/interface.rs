//! Names, parts, refusals, and cases at the edges that the generators do not reach.

use crate::harness::{Case, penalties};
use crate::support::allowed::{NORM, POWER, ROOT_FINDING_POINT};
use crate::support::{check, refused};
use proxfit::ErrorKind::{InvalidInput, InvalidOption, Unsupported};
use proxfit::Grouping::{self, Class, Feature};
use proxfit::{MixedNorm, Penalty, PenaltyKind, lq};

const INFINITY: f64 = f64::INFINITY;

fn norm(p: f64, q: f64, by: Grouping) -> MixedNorm {
    MixedNorm::new(p, q, by).unwrap()
}

fn by_default(kind: PenaltyKind) -> Penalty {
    Penalty::from_parts(kind, None, None, None, false).unwrap()
}

#[test]
fn names_round_trip() {
    let names =
        "exclusive, lasso, group, ridge, exclusive-feature, group-class, mixed, lq, exclusive-lq";
    for (name, &kind) in names.split(", ").zip(PenaltyKind::ALL) {
        assert_eq!((name.parse(), kind.to_string()), (Ok(kind), name.into()));
        assert_eq!(by_default(kind).kind(), kind);
    }
    refused("l1l2".parse::<PenaltyKind>(), InvalidOption, names);
    assert_eq!(("class".parse(), "feature".parse()), (Ok(Class), Ok(Feature)));
    refused("row".parse::<Grouping>(), InvalidOption, "class or feature");
}

#[test]
fn parts_round_trip() {
    check(crate::CASES, |case: Case| {
        for it in penalties(&case) {
            assert_eq!(
                Penalty::from_parts(it.kind(), it.p(), it.q(), it.by(), it.is_unpowered()),
                Ok(it)
            );
        }
    });
}

#[test]
fn defaults_and_parameters_are_shown() {
    assert_eq!(Penalty::default().to_string(), "exclusive");
    assert_eq!(by_default(PenaltyKind::Mixed).to_string(), "mixed (p = 1, q = 2, by class)");
    assert_eq!(by_default(PenaltyKind::Lq).to_string(), "lq");
    assert_eq!(by_default(PenaltyKind::ExclusiveLq).to_string(), "exclusive-lq (q = 0.5)");
    let plain = Penalty::unpowered(norm(1.5, INFINITY, Feature));
    assert_eq!(plain.to_string(), "mixed (p = 1.5, q = inf, by feature, unpowered)");
}

#[test]
fn a_mixed_penalty_tells_its_parts() {
    let it = Penalty::unpowered(norm(1.5, 3.0, Feature));
    assert_eq!((it.p(), it.q(), it.by()), (Some(1.5), Some(3.0), Some(Feature)));
    assert!(it.is_unpowered());
}

#[test]
fn a_part_that_would_be_ignored_is_refused() {
    let (lasso, lq) = (PenaltyKind::Lasso, PenaltyKind::Lq);
    refused(Penalty::from_parts(lq, Some(2.0), None, None, false), Unsupported, "lq takes no p");
    refused(
        Penalty::from_parts(lasso, None, Some(1.0), None, false),
        Unsupported,
        "lasso takes no q",
    );
    refused(Penalty::from_parts(lq, None, None, Some(Class), false), Unsupported, "lq takes no by");
    refused(Penalty::from_parts(lasso, None, None, None, true), Unsupported, "takes no unpowered");
}

#[test]
fn exponents_out_of_range_are_refused() {
    for bad in [0.999, 0.0, -INFINITY, f64::NAN] {
        refused(MixedNorm::new(bad, 2.0, Class), InvalidOption, "p is");
        refused(MixedNorm::new(2.0, bad, Class), InvalidOption, "q is");
    }
    for bad in [0.0, -0.5, 1.001, f64::NAN] {
        refused(Penalty::lq(bad), InvalidOption, "q is");
        refused(Penalty::exclusive_lq(bad), InvalidOption, "q is");
        refused(lq::prox(1.0, 1.0, bad), InvalidOption, "q is");
        refused(lq::linear_bound(1.0, 1.0, bad), InvalidOption, "at most 1");
        refused(lq::quadratic_bound(1.0, 1.0, 2.0 * bad), InvalidOption, "at most 2");
        refused(lq::smoothing(1.0, 1.0, 2.0 * bad), InvalidOption, "at most 2");
    }
}

#[test]
fn bad_scalars_are_refused() {
    refused(lq::prox(f64::NAN, 1.0, 0.5), InvalidInput, "v is NaN");
    refused(lq::prox(1.0, -1.0, 0.5), InvalidOption, "strength is -1");
    refused(lq::smoothing(INFINITY, 1.0, 0.5), InvalidInput, "w is inf");
    refused(lq::smoothing(1.0, -1.0, 0.5), InvalidOption, "gamma is -1");
    refused(lq::linear_bound(f64::NAN, 1.0, 0.5), InvalidInput, "w is NaN");
    refused(lq::linear_bound(1.0, INFINITY, 0.5), InvalidInput, "eta is inf");
    refused(lq::quadratic_bound(1.0, 0.0, 0.5), InvalidInput, "eta is 0");
    refused(lq::jaakkola_jordan_bound(f64::NAN, 1.0), InvalidInput, "z is NaN");
    refused(lq::jaakkola_jordan_bound(1.0, f64::NAN), InvalidInput, "xi is NaN");
}

#[test]
fn bad_matrices_are_refused_and_left_alone() {
    let mixed = norm(1.5, 3.0, Class);
    let mut long = vec![1.0; 40];
    long[21] = -INFINITY;
    for (w, columns, words) in [
        (vec![1.0, f64::NAN], 1, "[1] is NaN"),
        (long, 4, "[21] is -inf"),
        (vec![1.0; 3], 2, "3 values, which is not a multiple of its 2 columns"),
        (vec![1.0], 0, "columns is 0"),
    ] {
        let mut copy = w.clone();
        for penalty in PenaltyKind::ALL.iter().map(|&kind| by_default(kind)) {
            refused(penalty.value(&w, columns), InvalidInput, words);
            refused(penalty.prox(&mut copy, columns, 1.0), InvalidInput, words);
        }
        refused(Penalty::RIDGE.dual_norm(&w, columns), InvalidInput, words);
        refused(Penalty::RIDGE.conjugate(&w, columns, 1.0), InvalidInput, words);
        refused(mixed.value(&w, columns), InvalidInput, words);
        refused(mixed.project(&mut copy, columns, 1.0), InvalidInput, words);
        refused(mixed.dual_maximiser(&w, columns, &mut copy), InvalidInput, words);
        assert_eq!(format!("{copy:?}"), format!("{w:?}"));
    }
    refused(mixed.dual_maximiser(&[1.0], 1, &mut []), InvalidInput, "out has 0 values");
    for bad in [-1.0, INFINITY, f64::NAN] {
        refused(Penalty::LASSO.prox(&mut [1.0], 1, bad), InvalidOption, "strength is");
        refused(Penalty::LASSO.conjugate(&[1.0], 1, bad), InvalidOption, "strength is");
        refused(mixed.project(&mut [1.0], 1, bad), InvalidOption, "radius is");
    }
}

#[test]
fn non_convex_penalties_have_no_dual() {
    for make in [Penalty::lq, Penalty::exclusive_lq] {
        assert!(make(1.0).unwrap().is_convex());
        let penalty = make(0.5).unwrap();
        assert!(!penalty.is_convex());
        refused(penalty.dual_norm(&[1.0], 1), Unsupported, "not convex");
        refused(penalty.conjugate(&[1.0], 1, 1.0), Unsupported, "not convex");
    }
    refused(Penalty::exclusive_lq(0.5).unwrap().prox(&mut [1.0], 1, 1.0), Unsupported, "no prox");
}

#[test]
fn an_empty_matrix_is_fine_however_wide() {
    check(crate::CASES / 10, |case: Case| {
        for penalty in penalties(&case).filter(Penalty::is_convex) {
            let norm = penalty.norm().unwrap();
            for columns in [1, 3, usize::MAX] {
                assert_eq!(penalty.value(&[], columns), Ok(0.0));
                assert_eq!(penalty.conjugate(&[], columns, 1.0), Ok(0.0));
                assert_eq!(penalty.prox(&mut [], columns, 1.0), Ok(()));
                assert_eq!(norm.project(&mut [], columns, 1.0), Ok(()));
                assert_eq!(norm.dual_maximiser(&[], columns, &mut []), Ok(()));
            }
        }
    });
}

/// A mixed penalty that equals a named one runs the same code, so it gives the same bits.
#[test]
fn a_named_penalty_is_recognised_in_its_mixed_form() {
    check(crate::CASES / 10, |(pair, _, factor, _): Case| {
        let prox = |penalty: Penalty| {
            let mut x = pair.v.clone();
            penalty.prox(&mut x, pair.columns, factor.0).map(|()| x)
        };
        for named in
            PenaltyKind::ALL.iter().map(|&kind| by_default(kind)).filter(Penalty::is_convex)
        {
            assert_eq!(prox(Penalty::mixed(named.norm().unwrap())), prox(named), "{named}");
        }
    });
}

/// The properties pick their penalties by convexity, so a wrong answer here would skip them.
#[test]
fn all_but_the_lq_penalties_are_convex() {
    for &kind in PenaltyKind::ALL {
        let is_lq = matches!(kind, PenaltyKind::Lq | PenaltyKind::ExclusiveLq);
        assert_eq!(by_default(kind).is_convex(), !is_lq, "{kind:?}");
    }
}

#[test]
fn the_first_of_several_largest_takes_the_whole_maximiser() {
    let mut out = [f64::NAN; 4];
    norm(INFINITY, INFINITY, Feature).dual_maximiser(&[-2.0, 2.0, 2.0, 1.0], 2, &mut out).unwrap();
    assert_eq!(out, [-1.0, 0.0, 0.0, 0.0]);
}

#[test]
fn simple_cases_come_out_exactly() {
    assert_eq!(Penalty::RIDGE.conjugate(&[6.0, 8.0], 1, 2.0), Ok(25.0));
    assert_eq!(Penalty::GROUP.value(&[20.0, 21.0], 2), Ok(29.0));
    assert_eq!(Penalty::unpowered(norm(1.0, 3.0, Class)).value(&[1.0, 1.0], 1), Ok(2.0));
}

#[test]
fn results_in_range_survive_steps_that_are_not() {
    let mut w = [1.2e308, 1.6e308];
    Penalty::GROUP.prox(&mut w, 2, 1e308).unwrap();
    NORM.all_equal(&w, &[0.6e308, 0.8e308], 1e308, "a length that overflows");
    let mut w = [3e300, 4e300];
    norm(2.0, 2.0, Class).project(&mut w, 1, 5e-300).unwrap();
    ROOT_FINDING_POINT.all_equal(&w, &[3e-300, 4e-300], 5e-300, "a ratio that underflows");
    let cubic = Penalty::mixed(norm(2.0, 3.0, Class));
    POWER.close(
        cubic.conjugate(&[1e100], 1, 1e-300).unwrap(),
        2e300 / 3.0,
        "a ratio that overflows",
    );
    POWER.close(lq::quadratic_bound(1.0, 1e-200, 1.0).unwrap(), 5e199, "a square that overflows");
    assert_eq!(lq::quadratic_bound(3.0, 1e300, 2.0), Ok(9.0));
}
