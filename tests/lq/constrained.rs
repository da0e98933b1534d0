//! The constrained form.

use crate::oracle::Point;
use crate::problem::{Problem, Random};
use crate::support::allowed::Allowed;
use crate::support::check;
use crate::{CASES, OBJECTIVE, SAME_MINIMUM, TAILORED};
use proxfit::{Solver, Status};

/// One feature x = 1, with 8 positive and 2 negative labels. The loss is least at w = ln 4, and
/// with q = ½ no lambda has its global minimum between 0 and 0.858.
fn eight_to_two() -> Problem {
    let rows: Vec<(&[f64], u32)> = (0..10).map(|row| (&[1.0][..], u32::from(row < 8))).collect();
    Problem::plain(&rows, 0.0)
}

#[test]
fn it_reaches_norms_that_no_lambda_does() {
    let problem = eight_to_two();
    for solver in TAILORED {
        for (bound, weight) in [(0.01, 0.01), (0.5, 0.5), (1.0, 1.0), (10.0, 4f64.ln())] {
            let model = problem.fit_with(&problem.path_options(solver).with_norm_bound(bound));
            assert_eq!(
                (model.path().len(), model.default_point().status()),
                (1, Status::Converged)
            );
            // Where the bound is slack, the fit is unpenalised and good to its tolerance.
            assert_eq!(model.default_point().lambda() == 0.0, bound > weight);
            let allowed = Allowed(if bound == weight { 1e-12 } else { 1e-8 });
            allowed.close(Point::of(model.default_point()).weights[0], weight, solver);
        }
    }
}

#[test]
fn at_a_small_q_it_spends_the_norm_on_one_weight() {
    // Both weights enter at one lambda. Scaled together to norm 2, each would be 2e-6.
    let rows: [(&[f64], u32); 4] =
        [(&[1.0, 0.0], 1), (&[-1.0, 0.0], 0), (&[0.0, 1.0], 1), (&[0.0, -1.0], 0)];
    let problem = Problem { q: 0.05, ..Problem::plain(&rows, 0.0) };
    let model = problem.fit_with(&problem.path_options(Solver::Auto).with_norm_bound(2.0));
    let expected = 0.5 * (2f64.ln() + (-2f64).exp().ln_1p());
    SAME_MINIMUM.close(model.default_point().loss(), expected, "the loss");
}

#[test]
fn the_model_is_feasible_and_beats_every_feasible_fit_on_the_way() {
    check(CASES, |Random::<12, 3>(problem)| {
        let bound = 0.1 / problem.lambda;
        let options = problem.path_options(Solver::Auto).with_n_lambda(20).with_tol(1e-6);
        let model = problem.fit_with(&options.clone().with_norm_bound(bound));
        let (fit, size) = (model.default_point(), bound.powf(problem.q));
        let (at, problem) = (Point::of(fit), Problem { lambda: fit.lambda(), ..problem });
        assert!(problem.sizes(&at).iter().sum::<f64>() <= size);
        assert!(fit.status() == Status::Converged || problem.is_stationary_to_rounding(&at));
        OBJECTIVE.close(fit.objective(), problem.objective(&at), "the objective");
        let path = problem.fit_with(&options);
        for other in path.path().take_while(|fit| fit.certificate().unwrap().power_sum() <= size) {
            assert!(fit.loss() <= other.loss());
        }
    });
}

#[test]
fn at_q_1_it_finds_the_lasso_of_that_norm() {
    check(CASES, |Random::<12, 3>(problem)| {
        let problem = Problem { q: 1.0, ..problem };
        let lasso = problem.fit_with(&problem.options(Solver::Auto).with_tol(1e-11));
        let bound = problem.sizes(&Point::of(lasso.default_point())).iter().sum::<f64>();
        if bound > 0.0 {
            let options = problem.path_options(Solver::Auto).with_n_lambda(20).with_tol(1e-8);
            let model = problem.fit_with(&options.with_norm_bound(bound));
            let (fit, expected) = (model.default_point(), lasso.default_point());
            assert_eq!(fit.status(), Status::Converged);
            assert!(fit.gap().unwrap() <= 1e-8 * fit.objective());
            let (loss, scale) = (expected.loss(), expected.objective());
            SAME_MINIMUM.at_most(fit.loss(), loss, scale, "the loss");
            SAME_MINIMUM.at_most(loss - expected.gap().unwrap(), fit.loss(), scale, "the lasso");
        }
    });
}
