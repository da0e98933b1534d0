use super::block::Block;
use super::penalty::BlockPenalty;
use super::task::{Meter, Task};
use super::{Hinge, proof};
use crate::tests::{Fixture, assert_close, monitored, record};
use crate::{Grouping, Loss, MixedNorm, Options, Penalty, kernel};
use alloc::format;

fn hinge(penalty: Penalty, alpha: f64) -> Options {
    Options::new().with_loss(Loss::HINGE).with_penalty(penalty).with_alpha(alpha)
}

/// Against a search over `θ`, with the conjugate on the caller's scale.
#[test]
fn the_best_dual_value_is_that_of_the_best_scale() {
    let cubed = Penalty::mixed(MixedNorm::new(2.0, 3.0, Grouping::Feature).unwrap());
    let penalties = [
        (Penalty::GROUP, 1.0),
        (Penalty::EXCLUSIVE_FEATURE, 1.0),
        (cubed, 1.0),
        (Penalty::GROUP, 0.3),
        (cubed, 0.3),
    ];
    for ((penalty, alpha), size) in
        penalties.into_iter().flat_map(|p| [0.02, 0.3, 3.0].map(|size| (p, size)))
    {
        Fixture::small(3).viewed(&hinge(penalty, alpha), |problem| {
            let (block, regulariser) =
                (BlockPenalty::new(problem, 0.2).unwrap(), problem.regulariser.times(0.2));
            let gradient = [0.9, -2.0, 0.3].map(|g| size * g);
            let dual = |theta: f64| {
                let seen = gradient.map(|g| theta * g / problem.view.factors[1]);
                0.7 * theta - regulariser.conjugate(&seen).unwrap()
            };
            let point = block.dual_point(&gradient, &block.factors()[1..2]).unwrap();
            let found = block.best_dual_value(0.7, &point).unwrap();
            let best = (0..=1000).map(|step| dual(f64::from(step) / 1000.0)).fold(0.0, f64::max);
            assert!(found <= best + 1e-3 && found >= dual(1.0) - 1e-12, "{found} for {best}");
            assert!(alpha < 1.0 || found >= best - 1e-12, "{found} for {best}");
            assert_eq!(block.best_dual_value(-0.7, &point).unwrap(), 0.0);
        });
    }
}

/// The null model's duals need no repair without unpenalised features. So the proof's gradient is
/// theirs but for the errors that it adds, and at a large lambda its bound is their loss.
#[test]
fn the_proof_keeps_all_its_terms() {
    let fixtures =
        [Fixture::words(2).weighted(), Fixture::small(3).weighted(), Fixture::small(2).with_free()];
    let cases =
        fixtures.iter().flat_map(|f| [(f, 1e-3, true), (f, 1e-15, true), (f, 1e-15, false)]);
    let cases = cases.map(|(fixture, tol, intercept)| {
        let options = &hinge(Penalty::GROUP, 1.0).with_intercept(intercept);
        let figures = fixture.viewed(options, |problem| {
            let (solver, penalty) =
                (Hinge::new(problem, options).unwrap(), BlockPenalty::new(problem, 50.0).unwrap());
            let task = &Task::new(problem.view, &solver.margins, &penalty, 0, tol);
            let block = Block::new(task).unwrap();
            let mut weights =
                block.state().weights.on(&block.state().weights.features, penalty.width).unwrap();
            let features = problem.view.free.iter().chain(&weights.features).copied();
            weights = weights.on(&features.collect::<alloc::vec::Vec<_>>(), penalty.width).unwrap();
            let duals = &block.state().duals;
            let bound = monitored(|monitor| {
                proof::lower_bound(task, &solver.all, &weights, duals, &mut Meter::new(monitor))
            })
            .unwrap();
            let mut gradient = alloc::vec![0.0; penalty.factors().len()];
            solver.all.combine(task.part(duals, 0), task.signs, &mut gradient);
            let raised =
                bound.point[2 * penalty.width].abs() - (gradient[2] / penalty.factors()[2]).abs();
            let linear = kernel::dot(duals, task.targets);
            if problem.view.free.is_empty() {
                assert!(raised > 0.0 && bound.value < linear);
                assert_close(bound.value, linear);
            }
            [raised, linear - bound.value]
        });
        (format!("{}, tolerance {tol:e}, intercept {intercept}", fixture.name), figures)
    });
    record::check("hinge_proof", ["raised slope", "lowered bound"], cases);
}

#[test]
fn duals_that_are_not_proved_feasible_give_no_bound() {
    let options = hinge(Penalty::LASSO, 1.0).with_lambdas([1.0]).with_max_iter(1);
    let fixture = Fixture::dependent(2, 2e-14);
    let model = crate::fit(&fixture.data(), &fixture.with_factors(&options)).unwrap();
    assert!(model.default_point().gap().unwrap() >= model.default_point().objective());
}

/// The gap is proved apart from the ascent, so this checks its weights, its duals and its multipliers.
#[test]
fn dual_ascent_alone_solves_a_wide_ridge_problem() {
    let fixtures = [Fixture::words(2), Fixture::words(3).weighted(), Fixture::words(2).with_free()];
    for (fixture, intercept) in fixtures.iter().flat_map(|f| [(f, true), (f, false)]) {
        let options = hinge(Penalty::RIDGE, 1.0).with_intercept(intercept).with_lambdas([1.0]);
        let model = crate::fit(&fixture.data(), &fixture.with_factors(&options)).unwrap();
        let fit = model.default_point();
        assert!(fit.has_converged() && fit.iterations() == 1, "{}, {intercept}", fixture.name);
    }
}
