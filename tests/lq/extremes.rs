//! Far from the usual scales a fit need not converge, but it must end, be finite, and not lie.

use crate::problem::{Problem, Random};
use crate::support::check;
use crate::support::generate::{below, decades, pick};
use crate::{CASES, TAILORED};
use proxfit::selection::{Selection, cross_validate};
use proxfit::{Model, Solver, Status};
use quickcheck::{Arbitrary, Gen};

#[derive(Clone, Debug)]
struct Extreme(Problem);

impl Arbitrary for Extreme {
    fn arbitrary(g: &mut Gen) -> Self {
        let Random::<6, 3>(mut problem) = Random::arbitrary(g);
        let common = decades(g, -100.0, 100.0);
        for feature in 0..problem.features() {
            let own = decades(g, -100.0, 100.0);
            let (scale, source) = (pick(g, &[1.0, 1.0, common, own]), below(g, problem.features()));
            let source = pick(g, &[feature, feature, feature, source]);
            problem
                .examples
                .iter_mut()
                .for_each(|e| e.x[feature] = (scale * e.x[source]).clamp(-1e120, 1e120));
            problem.factors[feature] = pick(g, &[1.0, 1.0, 1.0, 1.0, 0.0, 1e-9, 1e9]);
        }
        let lambda = decades(g, -100.0, 100.0);
        problem.lambda = pick(g, &[problem.lambda, problem.lambda, lambda, 0.0, 1e-12]);
        problem.q = pick(g, &[problem.q, problem.q, 1e-9, 1e-3, 0.5 + 1e-9, 1.0 - 1e-12, 1.0]);
        problem.nu = pick(g, &[problem.nu, problem.nu, problem.nu, 1e-3, 1e3]);
        problem.exclusive = below(g, 3) == 0;
        Self(problem)
    }
}

#[test]
fn every_fit_is_finite_and_can_be_saved() {
    check(CASES, |Extreme(problem)| {
        for solver in TAILORED.into_iter().chain([Solver::Fista]) {
            let mut options =
                problem.options(solver).with_tol(1e-4).with_max_iter(200).with_trace(true);
            let tailored = !matches!(solver, Solver::Auto | Solver::Search);
            let two_classes = matches!(solver, Solver::Smooth | Solver::QuadraticBound);
            if (tailored && problem.exclusive) || (two_classes && problem.classes > 2) {
                continue;
            }
            options = options.with_check_curvature(problem.q < 1.0);
            let model = match problem.with_data(false, |data| proxfit::fit(&data, &options)) {
                Err(error) if error.message().contains("overflows; rescale") => continue,
                result => result.unwrap(),
            };
            let fit = model.default_point();
            assert!(fit.objective().is_finite() && fit.loss() >= 0.0, "{solver}");
            if let Some(certificate) = fit.certificate() {
                assert!(certificate.stationarity() >= 0.0 && certificate.power_sum().is_finite());
                assert!(certificate.is_coordinate_minimum() || fit.status() != Status::Converged);
                assert!(certificate.beats_null() || tailored, "{solver}");
            }
            assert_eq!(Model::from_bytes(&model.to_bytes().unwrap()).unwrap(), model);
        }
    });
}

#[test]
fn a_fold_may_lack_a_class() {
    let rows: Vec<_> =
        (0..9).map(|row| ([f64::from(row), f64::from(row % 4)], u32::from(row == 8))).collect();
    let rows: Vec<_> = rows.iter().map(|(x, label)| (&x[..], *label)).collect();
    let problem = Problem { intercept: true, ..Problem::plain(&rows, 0.0) };
    for solver in TAILORED {
        let (options, folds) =
            (problem.path_options(solver).with_n_lambda(8), Selection::new().with_folds(3));
        let model =
            problem.with_data(false, |data| cross_validate(&data, &options, &folds).unwrap());
        assert!(
            model.cross_validation().unwrap().means().iter().all(|mean| mean.is_finite()),
            "{solver}"
        );
    }
}
