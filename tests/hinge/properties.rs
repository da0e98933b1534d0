//! What holds on every problem, whatever its penalty and options.

use crate::problem::{Problem, Row, assert_same_minimum};
use crate::support::generate::{AnyNorm, Seed, below, decades, pick};
use crate::support::{check, plain};
use crate::{CASES, OBJECTIVE, TOL};
use proxfit::guarantee::{Classifier, NoiseSet};
use proxfit::{Dataset, Penalty, Status};

#[test]
fn the_gap_never_understates() {
    check(CASES, |problem: Problem| {
        let (tight, options) = (problem.fit(), problem.options());
        let least = problem.objective(tight.default_point());
        let early = [1, 2].map(|count| options.clone().with_max_iter(count).with_tol(TOL));
        let loose = [0.5, 0.03, 1e-3].map(|tol| options.clone().with_tol(tol));
        let models = early.iter().chain(&loose).map(|options| problem.fit_with(options));
        for model in models.chain([tight]) {
            let (point, tol) = (model.default_point(), model.options().tol().unwrap());
            let (objective, gap) = (problem.objective(point), point.gap().unwrap());
            OBJECTIVE.equal(point.objective(), objective, objective.max(1.0), "objective");
            OBJECTIVE.at_most(objective - gap, least, objective.max(1.0), "lower bound");
            assert_eq!(point.status() == Status::Converged, gap <= tol * point.objective());
        }
    });
}

#[test]
fn dense_and_sparse_data_give_the_same_fit() {
    check(CASES, |problem: Problem| {
        let other = Problem { sparse: !problem.sparse, ..problem.clone() };
        let [a, b] = [&problem, &other].map(|problem| problem.fit_with(&problem.options()));
        assert!(a.default_point().weights().eq(b.default_point().weights()));
        assert_eq!(a.default_point().intercepts(), b.default_point().intercepts());
    });
}

#[test]
fn a_doubled_weight_is_a_repeated_row_and_a_zero_weight_is_no_row() {
    check(CASES, |(problem, seed): (Problem, Seed)| {
        let at = below(&mut seed.generator(), problem.rows.len());
        let (mut weighted, mut repeated) = (problem.clone(), problem.clone());
        let row = &problem.rows[at];
        weighted.rows[at].weight *= 2.0;
        weighted.rows.push(Row { x: vec![500.0; row.x.len()], weight: 0.0, ..row.clone() });
        repeated.rows.push(row.clone());
        assert_same_minimum(weighted.fit().default_point(), repeated.fit().default_point());
    });
}

/// Multiplying a feature and its penalty factor by one number divides its weight by that.
#[test]
fn features_may_have_any_scale() {
    check(CASES, |(problem, seed): (Problem, Seed)| {
        let (mut scaled, g) = (problem.clone(), &mut seed.generator());
        for (feature, factor) in scaled.factors.iter_mut().enumerate() {
            let scale = decades(g, -250.0, 250.0);
            scaled.rows.iter_mut().for_each(|row| row.x[feature] *= scale);
            *factor *= if problem.standardize { 1.0 } else { scale };
        }
        assert_same_minimum(problem.fit().default_point(), scaled.fit().default_point());
    });
}

/// Such fits need not converge, but they end, and what they report is true.
#[test]
fn lambda_and_the_factors_may_have_any_size() {
    check(CASES, |(mut problem, seed): (Problem, Seed)| {
        let g = &mut seed.generator();
        let range = pick(g, &[3.0, 20.0, 300.0]);
        problem.lambda = if below(g, 4) == 0 { 0.0 } else { decades(g, -range, range) };
        problem
            .factors
            .iter_mut()
            .for_each(|factor| *factor *= decades(g, -range, range).powf(0.1));
        let [a, b] = [1, 6].map(|count| problem.fit_with(&problem.options().with_max_iter(count)));
        assert_same_minimum(a.default_point(), b.default_point());
        let objective = problem.objective(b.default_point());
        OBJECTIVE.equal(b.default_point().objective(), objective, objective.max(1.0), "objective");
    });
}

#[test]
fn offsets_and_example_weights_may_have_any_size() {
    check(CASES, |(mut problem, seed): (Problem, Seed)| {
        let g = &mut seed.generator();
        let [weights, offsets] = [(); 2].map(|()| pick(g, &[0.0, 3.0, 20.0, 150.0]));
        for row in &mut problem.rows {
            row.weight *= decades(g, -weights, weights);
            row.offsets.iter_mut().for_each(|offset| *offset *= decades(g, -offsets, offsets));
        }
        let [a, b] = [1, 6].map(|count| problem.fit_with(&problem.options().with_max_iter(count)));
        assert_same_minimum(a.default_point(), b.default_point());
        // Scores cancel against the offsets.
        let size = problem.rows.iter().fold(1.0, |top, row| plain::largest(&row.offsets).max(top));
        let objective = problem.objective(b.default_point());
        OBJECTIVE.equal(b.default_point().objective(), objective, size, "objective");
    });
}

/// Theorem 1, repaired: with lambda = M/n the objective is the worst case under a budget of M.
#[test]
fn an_unpowered_fit_minimises_the_worst_case() {
    check(CASES, |(AnyNorm(norm), seed): (AnyNorm, Seed)| {
        let g = &mut seed.generator();
        let (penalty, classes) = (Penalty::unpowered(norm), 2 + below(g, 3));
        let problem = Problem { penalty, ..Problem::random(g, 30, 3, classes) };
        let model = problem.fit();
        let robust = problem.with_data(|data| {
            let unweighted = Dataset::new(data.x(), data.labels(), data.classes()).unwrap();
            let zeros = vec![0.0; 30 * problem.columns()];
            let data = unweighted.with_offsets(&zeros).unwrap();
            let classifier = Classifier::from(model.default_point());
            classifier.robust_loss(&data, norm, 30.0 * problem.lambda, NoiseSet::Repaired).unwrap()
        });
        // Were every margin of a class above 1, shorter weights would do better.
        let objective = model.default_point().objective();
        OBJECTIVE.equal(robust.regularised(), objective, objective.max(1.0), "regularised");
        OBJECTIVE.at_most(objective * (1.0 - 100.0 * TOL), robust.value(), 1.0, "worst case");
    });
}
