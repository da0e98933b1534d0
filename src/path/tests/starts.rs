//! A solver that starts from a caller's coefficients.

use super::{Examples, FEATURES, Objective, ROUNDING, coefficients};
use crate::problem::{AnyProblem, Iterate};
use crate::{Loss, Options, Penalty, Solver, Status};

#[test]
fn every_solver_begins_at_the_given_coefficients() {
    let solvers = [
        (Loss::LOG, Penalty::EXCLUSIVE, Solver::Auto),
        (Loss::LOG, Penalty::GROUP, Solver::Auto),
        (Loss::LOG, Penalty::LASSO, Solver::Fista),
        (Loss::LOG, Penalty::lq(0.5).unwrap(), Solver::Auto),
        (Loss::HINGE, Penalty::LASSO, Solver::Auto),
        (Loss::HINGE, Penalty::GROUP, Solver::Auto),
    ];
    for (examples, (loss, penalty, solver)) in
        Examples::every_kind().iter().flat_map(|e| solvers.map(|s| (e, s)))
    {
        let options = &Options::new()
            .with_loss(loss)
            .with_penalty(penalty)
            .with_solver(solver)
            .with_trace(true);
        let (data, objective) = (&examples.data(), Objective::of(options, 0.02));
        let design = AnyProblem::design(data, options).unwrap();
        let view = &AnyProblem::view(&design, data, options).unwrap();
        let cold = objective.fit_view(view, options, None);

        let (all, columns) = (coefficients(&cold), view.targets.columns);
        let rows = (0..FEATURES as u32).zip(all.chunks(columns));
        let start = Iterate::from_coefficients(view, rows, &cold.intercepts).unwrap();
        let warm = objective.fit_view(view, options, Some(start));
        assert!((warm.trace[0] - cold.objective).abs() <= ROUNDING * cold.objective, "{options:?}");
        assert!(warm.status == Status::Converged && cold.trace[0] > warm.trace[0], "{options:?}");
    }
}
