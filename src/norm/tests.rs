//! The root finders' safeguards would hide a wrong derivative or a poor start, at a cost in time.
//! So these tests count work, which is the same on every machine.

use super::balance::{Balance, Division};
use super::curve::{Curve, CurveEntry};
use super::level::LevelEquation;
use super::root::find_root;
use super::vector::Exponent;
use super::{Grouping, MixedNorm};
use crate::random::Random;
use alloc::vec::Vec;
use core::cell::Cell;
use libm::{exp, fabs, pow};

const INFINITY: f64 = f64::INFINITY;
const EXPONENTS: [f64; 9] = [1.0, 1.0 + 1e-12, 1.001, 1.5, 2.0, 3.0, 20.0, 1e9, INFINITY];

std::thread_local! {
    static WORK: Cell<usize> = const { Cell::new(0) };
}

/// Records one unit of work: an entry tallied, or a division evaluated.
pub(super) fn count_work() {
    WORK.set(WORK.get() + 1);
}

fn work_of<T>(task: impl FnOnce() -> T) -> usize {
    WORK.set(0);
    task();
    WORK.get()
}

fn normals(count: usize) -> Vec<f64> {
    let mut random = Random::new(5);
    (0..count).map(|_| random.normal()).collect()
}

/// Asserts that work is within 2% of what was measured. Less is welcome, but update the record.
#[track_caller]
fn assert_work(work: &[usize], recorded: &[usize]) {
    let near = work
        .iter()
        .zip(recorded)
        .all(|(work, recorded)| 50 * work.abs_diff(*recorded) <= *recorded);
    assert!(near && work.len() == recorded.len(), "the work is {work:?}, not {recorded:?}");
}

#[test]
fn the_bracket_saves_newton_from_itself() {
    let functions: [fn(f64) -> (f64, f64); 7] = [
        |x| (x + 0.1 * x * x * x, 1.0 + 0.3 * x * x),
        |x| (libm::atan(x), 1.0 / (1.0 + x * x)),
        |x| (libm::cbrt(x), pow(fabs(x), -2.0 / 3.0) / 3.0),
        |x| (libm::expm1(10.0 * x), 10.0 * exp(10.0 * x)),
        |x| (x, 100.0),
        |x| (x.signum(), 1e300),
        |x| (x, f64::NAN),
    ];
    let calls = functions.map(|function| {
        let (mut last, mut calls) = (f64::NAN, 0);
        let shifted = |x: f64| {
            (last, calls) = (x, calls + 1);
            function(x - 1.0)
        };
        find_root(shifted, (-6.0, 30.0), 9.0, 1e-12);
        assert!(fabs(last - 1.0) <= 1e-10, "{last}");
        calls
    });
    assert_work(&calls, &[8, 6, 45, 86, 72, 45, 42]);
}

#[test]
fn a_balance_is_solved_to_rounding_in_a_few_steps() {
    let work = EXPONENTS.map(|p| {
        let (balance, mut total) = (Balance::new(Exponent::new(p)), 0);
        for logit in (-300..=300).map(|step| libm::sinh(f64::from(step) / 40.0)) {
            let root = Division::at(logit);
            for guess in [None, Some(Division::at(logit + 0.3)), Some(Division::at(logit - 50.0))] {
                let work = work_of(|| {
                    let found = balance.solve(balance.value(root), guess);
                    let near = |a: f64, b: f64| {
                        fabs(a - b) <= 2e-15 * (1.0 + fabs(logit)) * fabs(b).max(1e-300)
                    };
                    assert!(
                        near(found.kept, root.kept) && near(found.removed, root.removed),
                        "p {p} at {logit}"
                    );
                    assert!(
                        near(found.log_kept, root.log_kept)
                            && near(found.log_removed, root.log_removed)
                    );
                });
                assert!(work <= 5, "p {p} at {logit}: {work} steps");
                total += work;
            }
        }
        total
    });
    assert_work(&work, &[2164, 2198, 2717, 2760, 1803, 2761, 2880, 2238, 2160]);
}

#[test]
fn a_curve_reports_its_true_derivative() {
    let (v, mut entries) = (normals(7), [CurveEntry::default(); 7]);
    for (p, q) in EXPONENTS.into_iter().flat_map(|p| [1.0, 1.5, 4.0, INFINITY].map(|q| (p, q))) {
        let (mut curve, q) =
            (Curve::new(Exponent::new(p), &v, &mut entries), Balance::new(Exponent::new(q)));
        for target in [0.1, 0.6] {
            let rate = curve.settle(q, target, 1.0).1;
            let difference = (curve.settle(q, target + 1e-6, 1.0).0
                - curve.settle(q, target - 1e-6, 1.0).0)
                / 2e-6;
            assert!(
                fabs(difference - rate) <= 1e-6 * (1.0 + rate),
                "p {p}: {difference} against {rate}"
            );
        }
    }
}

#[test]
fn nested_roots_take_a_few_steps_each() {
    let v: Vec<f64> = normals(48).iter().map(|x| 1e3 * x).collect();
    let work = EXPONENTS.map(|p| {
        let mut work = [0; 3];
        for (q, share) in
            EXPONENTS.into_iter().flat_map(|q| [1e-30, 1e-6, 0.3, 0.99].map(|share| (q, share)))
        {
            let norm = MixedNorm::unchecked(p, q, Grouping::Class);
            let (radius, t) = (share * norm.measure(&v, 4), share * norm.dual().measure(&v, 4));
            work[0] += work_of(|| norm.plain_prox(&mut v.clone(), 4, t).unwrap());
            work[1] += work_of(|| norm.project(&mut v.clone(), 4, radius).unwrap());
            if q > 1.0 && q < 100.0 {
                work[2] += work_of(|| {
                    norm.powered_prox(&mut v.clone(), 4, t / pow(t, q - 1.0).max(1e-300)).unwrap()
                });
            }
        }
        work
    });
    assert_work(
        work.as_flattened(),
        &[
            1161, 1930, 436, 11110, 10581, 3967, 11526, 11163, 4170, 10320, 10730, 4582, 493, 527,
            398, 10173, 10875, 4481, 11777, 13797, 4524, 10238, 11591, 3699, 1887, 1229, 951,
        ],
    );
}

#[test]
fn a_level_takes_a_few_passes_at_any_length() {
    let equations = [1e-6, 1e-3, 0.3, 30.0]
        .map(|t| [LevelEquation::proportional(t, 1.0), LevelEquation::ball(0.1 / t)]);
    let work =
        [(20, 1), (1000, 1), (1200, 3), (30_000, 1), (30_000, 5)].map(|(length, columns)| {
            let v = normals(length);
            let run = |equation: &LevelEquation| {
                let work = work_of(|| {
                    equation.apply(Grouping::Class, &mut v.clone(), columns, |_, x| x).unwrap()
                });
                assert!(work <= 12 * length, "{work} for {length} entries");
                work
            };
            equations.as_flattened().iter().map(run).sum()
        });
    assert_work(&work, &[380, 30130, 32400, 773958, 894055]);
}
