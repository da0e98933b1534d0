//! The variational update, against the equations that define it.

use crate::oracle::Point;
use crate::problem::{Problem, Random, seeded};
use crate::support::allowed::Allowed;
use crate::support::generate::{normal, uniform};
use crate::support::{check, refused};
use crate::{CASES, OBJECTIVE};
use proxfit::{ErrorKind, Result, lq};

fn update(problem: &Problem, eta: &mut [f64], at: &mut Point) -> Result<f64> {
    let bias = problem.intercept.then_some(&mut at.intercepts[0]);
    problem.with_data(true, |data| {
        lq::variational_update(&data, problem.lambda, problem.q, eta, &mut at.weights, bias)
    })
}

/// Takes one step from a random point, and checks that the bound's gradient vanishes there.
fn minimises_the_bound(problem: &Problem) {
    let (g, features) = (&mut seeded(0), problem.features());
    let eta: Vec<_> =
        (0..features).map(|t| if t % 5 == 4 { 0.0 } else { uniform(g, 0.1, 2.0) }).collect();
    let weights = (0..features).map(|_| 0.2 * normal(g)).collect();
    let old = Point { weights, intercepts: vec![f64::from(problem.intercept)] };
    let (mut new, mut new_eta) = (old.clone(), eta.clone());
    update(problem, &mut new_eta, &mut new).unwrap();

    let total: f64 = problem.examples.iter().map(|example| example.weight).sum();
    let (mut gradient, mut bias_slope) = (vec![0.0; features], 0.0);
    for example in &problem.examples {
        let score = |at: &Point| {
            let terms = example.x.iter().zip(&at.weights).map(|(x, w)| x * w);
            terms.sum::<f64>() + at.intercepts[0] + example.offsets[0]
        };
        let (xi, sign) = (score(&old), 2.0 * f64::from(example.label) - 1.0);
        let curvature = if xi == 0.0 { 0.125 } else { (0.5 * xi).tanh() / (4.0 * xi) };
        let slope = example.weight / total * (2.0 * curvature * score(&new) - 0.5 * sign);
        gradient.iter_mut().zip(&example.x).for_each(|(g, x)| *g += slope * x);
        bias_slope += slope;
    }
    // The condition number reaches 1e6 here.
    let allowed = Allowed(1e-9);
    for (t, weight) in new.weights.iter().enumerate() {
        assert_eq!(new_eta[t], weight.abs());
        if eta[t] == 0.0 {
            assert_eq!(*weight, 0.0);
        } else {
            let pull = problem.lambda * problem.q * eta[t].powf(problem.q - 2.0) * weight;
            allowed.equal(gradient[t], -pull, 1.0, format_args!("feature {t}"));
        }
    }
    allowed.equal(bias_slope * f64::from(problem.intercept), 0.0, 1.0, "the intercept");
}

#[test]
fn both_dense_systems_minimise_the_bound() {
    check(CASES, |Random::<40, 2>(problem)| minimises_the_bound(&problem.logistic()));
    for (rows, features) in [(300, 200), (150, 400)] {
        minimises_the_bound(&Problem::random(&mut seeded(7), rows, features, 2).logistic());
    }
}

#[test]
fn conjugate_gradients_minimise_the_bound_of_a_large_sparse_problem() {
    let mut problem = Problem::random(&mut seeded(8), 600, 700, 2).logistic();
    for (row, example) in problem.examples.iter_mut().enumerate() {
        let dropped = example.x.iter_mut().enumerate().filter(|(t, _)| (t + 7 * row) % 97 != 0);
        dropped.for_each(|(_, x)| *x = 0.0);
    }
    minimises_the_bound(&problem);
}

#[test]
fn updates_never_raise_the_objective_even_as_weights_underflow() {
    check(CASES, |Random::<40, 2>(problem)| {
        let (problem, mut last) = (problem.logistic(), f64::INFINITY);
        let mut at = Point { weights: vec![0.0; problem.features()], intercepts: vec![0.0] };
        let mut eta = vec![1.0; problem.features()];
        for step in 0..40 {
            let objective = update(&problem, &mut eta, &mut at).unwrap();
            OBJECTIVE.close(objective, problem.objective(&at), "the objective");
            OBJECTIVE.at_most(objective, last, objective, format_args!("step {step}"));
            last = objective;
        }
    });
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let good = Problem::plain(&[(&[2.0], 1), (&[-2.0], 0)], 0.1);
    let three = Problem::plain(&[(&[1.0], 0), (&[2.0], 1), (&[3.0], 2)], 0.1);
    let cases: [(Problem, &[f64], f64, ErrorKind, &str); 7] = [
        (three, &[1.0], 0.5, ErrorKind::Unsupported, "two classes only"),
        (Problem { q: 1.5, ..good.clone() }, &[1.0], 0.5, ErrorKind::InvalidOption, "q is 1.5"),
        (Problem { lambda: -1.0, ..good.clone() }, &[1.0], 0.5, ErrorKind::InvalidOption, "lambda"),
        (good.clone(), &[1.0, 1.0], 0.5, ErrorKind::InvalidInput, "eta has 2 values"),
        (good.clone(), &[f64::INFINITY], 0.5, ErrorKind::InvalidInput, "eta[0]"),
        (good.clone(), &[1.0], f64::INFINITY, ErrorKind::InvalidInput, "weights[0]"),
        (good, &[1.0], f64::MAX, ErrorKind::InvalidInput, "overflow"),
    ];
    for (problem, eta, weight, kind, words) in cases {
        let (mut new_eta, mut at) =
            (eta.to_vec(), Point { weights: vec![weight], intercepts: vec![0.0] });
        refused(update(&problem, &mut new_eta, &mut at), kind, words);
        assert_eq!((&new_eta[..], at.weights[0]), (eta, weight));
    }
}
