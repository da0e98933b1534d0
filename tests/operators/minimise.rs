//! `ProximalGradient` says `converged` at a minimum, and nowhere else.

use crate::support::plain::dot;
use proxfit::{Grouping, Minimum, MixedNorm, Penalty, ProximalGradient, Solver, Status};
use std::ops::ControlFlow;

type Smooth<'a> = &'a dyn Fn(&[f64], &mut [f64]) -> f64;

const SOLVERS: [Solver; 2] = [Solver::Fista, Solver::ForwardBackward];
const SCALES: [f64; 5] = [1e-100, 1e-12, 1.0, 1e12, 1e100];

fn lasso(lambda: f64) -> ProximalGradient {
    ProximalGradient::new(Penalty::LASSO, lambda)
}

/// Minimises with `scale × smooth`.
fn run(solver: ProximalGradient, scale: f64, start: &[f64], smooth: Smooth) -> (Vec<f64>, Minimum) {
    let mut w = start.to_vec();
    let end = solver.minimise(&mut w, 1, &mut |w, gradient| {
        let value = smooth(w, gradient);
        gradient.iter_mut().for_each(|g| *g *= scale);
        ControlFlow::Continue(scale * value)
    });
    (w, end.unwrap())
}

fn near(w: &[f64], minimum: &[f64], distance: f64) -> bool {
    w.iter().zip(minimum).all(|(a, b)| (a - b).abs() <= distance)
}

/// Both solvers reach the lasso's minimum from `start`, whatever the scale of the objective.
#[track_caller]
fn reaches(minimum: &[f64], distance: f64, lambda: f64, start: &[f64], smooth: Smooth) {
    for solver in SOLVERS {
        for scale in SCALES {
            let (w, end) = run(lasso(scale * lambda).with_solver(solver), scale, start, smooth);
            assert!(
                end.status() == Status::Converged && near(&w, minimum, distance),
                "{solver} at scale {scale:e} from {start:?}: {w:?}, {end:?}"
            );
        }
    }
}

/// `½ Σ curvature (w − centre)²`.
fn bowl<const N: usize>(
    curvatures: [f64; N],
    centre: [f64; N],
) -> impl Fn(&[f64], &mut [f64]) -> f64 {
    move |w, gradient| {
        (0..N).for_each(|j| gradient[j] = curvatures[j] * (w[j] - centre[j]));
        (0..N).map(|j| 0.5 * gradient[j] * (w[j] - centre[j])).sum()
    }
}

/// `½ stiffness (w₀ − w₁)² + ½ (w₀ + w₁ − sum)²`.
fn valley(stiffness: f64, sum: f64) -> impl Fn(&[f64], &mut [f64]) -> f64 {
    move |w, gradient| {
        let (across, along) = (w[0] - w[1], w[0] + w[1] - sum);
        gradient.copy_from_slice(&[along + stiffness * across, along - stiffness * across]);
        0.5 * (stiffness * across * across + along * along)
    }
}

#[test]
fn the_tolerance_does_not_depend_on_the_start() {
    let steep = |w: &[f64], gradient: &mut [f64]| {
        gradient[0] = w[0].exp() - 3.0;
        w[0].exp() - 3.0 * w[0]
    };
    for start in [25.0, 300.0, 0.0, -1e9, 2f64.ln()] {
        reaches(&[2f64.ln()], 1e-7, 1.0, &[start], &steep);
    }
    for start in [1e12, -1e30] {
        reaches(&[2.0, 4.9], 1e-6, 1.0, &[start, 1.0], &bowl([1.0, 10.0], [3.0, 5.0]));
        reaches(&[3.0, 5.0], 1e-6, 0.0, &[start, 1.0], &bowl([1.0, 10.0], [3.0, 5.0]));
    }
    // The minimum of the smooth part alone, where a short step moves nothing.
    reaches(&[2.0], 1e-7, 1.0, &[3.0], &bowl([1.0], [3.0]));
}

#[test]
fn the_tolerance_does_not_depend_on_the_origin_or_the_units() {
    reaches(&[1e9, -1e9], 1e-3, 0.0, &[1e9 + 3.0, 2.0 - 1e9], &bowl([1.0, 7.0], [1e9, -1e9]));
    reaches(&[3e-20, 5e-20], 1e-26, 0.0, &[0.0, 1.0], &bowl([1e40, 7e40], [3e-20, 5e-20]));
    let raised = |w: &[f64], gradient: &mut [f64]| 1e15 + valley(30.0, 10.0)(w, gradient);
    reaches(&[5.0, 5.0], 1e-4, 0.0, &[0.0, 1.0], &raised);
}

#[test]
fn minima_where_everything_vanishes_are_reached() {
    for start in [[1.0, -2.0], [0.0, 0.0], [1e6, 3.0]] {
        for (lambda, sum) in [(0.0, 0.0), (1.0, 0.0), (0.0, 0.7)] {
            reaches(&[0.5 * sum; 2], 1e-7, lambda, &start, &valley(30.0, sum));
        }
        reaches(&[0.0, 0.3], 1e-7, 0.0, &start, &bowl([1.0, 30.0], [0.0, 0.3]));
    }
    for centre in [0.0, 2.0] {
        // Near the minimum the value is all rounding error.
        let cancelling = |w: &[f64], gradient: &mut [f64]| {
            gradient[0] = (w[0] - centre).exp() - 1.0;
            (w[0] - centre).exp() - 1.0 - (w[0] - centre)
        };
        let quartic = |w: &[f64], gradient: &mut [f64]| {
            gradient[0] = 4.0 * (w[0] - centre).powi(3);
            (w[0] - centre).powi(4)
        };
        for start in [centre, centre + 1e-9, 5.0, -1.3] {
            reaches(&[centre], 1e-7, 0.0, &[start], &cancelling);
            reaches(&[centre], 1e-6, 0.0, &[start], &quartic);
        }
    }
}

/// The intercept is 0 but for rounding at a large lambda, and the weights are exactly 0.
#[test]
fn a_logistic_loss_converges_under_every_kind_of_penalty_and_again_from_its_minimum() {
    let logistic = |w: &[f64], gradient: &mut [f64]| {
        gradient.fill(0.0);
        let term = |row: i32| {
            let (at, sign) = (f64::from(row), if row % 10 < 5 { 1.0 } else { -1.0 });
            let x = [(1.3 * at).sin() + 0.4 * sign, 3.0 * (0.7 * at).cos(), 0.1 * at.sin(), 1.0];
            let margin = sign * x.iter().zip(w).map(|(x, w)| x * w).sum::<f64>();
            let slope = -sign / (1.0 + margin.exp()) / 70.0;
            gradient.iter_mut().zip(x).for_each(|(g, x)| *g += slope * x);
            (-margin).exp().ln_1p() / 70.0
        };
        (0..70).map(term).sum()
    };
    let norm = MixedNorm::new(1.5, 3.0, Grouping::Class).unwrap();
    let named = [Penalty::LASSO, Penalty::RIDGE, Penalty::EXCLUSIVE, Penalty::GROUP_CLASS];
    let others = [Penalty::mixed(norm), Penalty::unpowered(norm), Penalty::lq(0.5).unwrap()];
    for penalty in named.into_iter().chain(others) {
        for lambda in [0.0, 1e-10, 1e-3, 0.05, 10.0] {
            let solver = ProximalGradient::new(penalty, lambda).with_unpenalised_rows(1);
            let (w, first) = run(solver, 1.0, &[0.5; 4], &logistic);
            let (again, second) = run(solver, 1.0, &w, &logistic);
            let case = format!("{penalty} at {lambda}: {first:?}, then {second:?}");
            assert!([first, second].iter().all(|end| end.status() == Status::Converged), "{case}");
            assert!(near(&again, &w, 1e-4) && first.iterations() < 5000, "{case}");
        }
    }
}

#[test]
fn a_function_that_is_not_convex_converges_at_a_local_minimum() {
    let wells = |w: &[f64], gradient: &mut [f64]| {
        gradient[0] = 4.0 * w[0] * (w[0] * w[0] - 1.0);
        (w[0] * w[0] - 1.0).powi(2)
    };
    for start in [1e10, 1e-9] {
        let (w, end) = run(lasso(0.0), 1.0, &[start], &wells);
        assert!(end.status() == Status::Converged && near(&[w[0].abs()], &[1.0], 1e-7), "{w:?}");
    }
    let rosenbrock = |w: &[f64], gradient: &mut [f64]| {
        let (bend, rest) = (w[1] - w[0] * w[0], 1.0 - w[0]);
        gradient.copy_from_slice(&[-400.0 * w[0] * bend - 2.0 * rest, 200.0 * bend]);
        100.0 * bend * bend + rest * rest
    };
    let (w, end) = run(lasso(0.0), 1.0, &[-1.2, 1.0], &rosenbrock);
    assert!(end.status() == Status::Converged && near(&w, &[1.0, 1.0], 1e-6), "{w:?}, {end:?}");
}

#[test]
fn slow_progress_is_not_convergence() {
    let level = |w: &[f64], gradient: &mut [f64]| {
        gradient.copy_from_slice(&[w[0] - w[1], w[1] - w[0]]);
        0.5 * (w[0] - w[1]).powi(2)
    };
    let cases: [(Smooth, f64, [f64; 2], [f64; 2]); 4] = [
        (&bowl([1e12, 1.0], [0.3, 5.0]), 0.0, [0.0, 1.0], [0.3, 5.0]),
        (&bowl([1e20, 1.0], [0.3, 5.0]), 1.0, [0.0, 1.0], [0.3, 4.0]),
        (&valley(1e12, 10.0), 0.0, [0.0, 2.0], [5.0, 5.0]),
        (&level, 1e-6, [1e12, 1e12 + 1.0], [0.0, 0.0]),
    ];
    for (smooth, lambda, start, minimum) in cases {
        for solver in SOLVERS {
            let solver = lasso(lambda).with_solver(solver).with_max_iter(5000);
            let (w, end) = run(solver, 1.0, &start, smooth);
            assert!(end.status() != Status::Converged || near(&w, &minimum, 1e-3), "{w:?}");
        }
    }
}

#[test]
fn the_edge_of_a_domain_is_not_a_minimum() {
    let within = |edge: f64| {
        move |w: &[f64], gradient: &mut [f64]| {
            if w[0] > edge { f64::INFINITY } else { bowl([1.0, 1.0], [3.0, 5.0])(w, gradient) }
        }
    };
    for solver in SOLVERS {
        for (edge, scale) in [(1.0, 1.0), (0.0, 1.0), (0.7, 1e-12), (1.9, 1e12)] {
            let (w, end) = run(lasso(scale).with_solver(solver), scale, &[0.0; 2], &within(edge));
            assert_eq!(end.status(), Status::Stalled, "{w:?}");
            assert!(w[0] <= edge && end.residual() > 0.0 && end.iterations() < 2000, "{end:?}");
        }
    }
    reaches(&[2.0, 4.0], 1e-6, 1.0, &[0.0, 0.0], &within(2.5));
    // A barrier, whose minimum is inside its domain.
    reaches(&[0.25], 1e-7, 1.0, &[40.0], &|w, gradient| {
        gradient[0] = 3.0 - 1.0 / w[0];
        3.0 * w[0] - w[0].ln()
    });
}

#[test]
fn a_gradient_of_the_wrong_sign_stalls_soon() {
    let wrong = |w: &[f64], gradient: &mut [f64]| {
        let value = bowl([1.0, 2.0], [3.0, 5.0])(w, gradient);
        gradient.iter_mut().for_each(|g| *g = -*g);
        value
    };
    for solver in SOLVERS {
        for (lambda, start) in [(1.0, [0.0, 0.0]), (0.0, [1.0, 1.0]), (0.1, [10.0, -7.0])] {
            let (w, end) = run(lasso(lambda).with_solver(solver), 1.0, &start, &wrong);
            assert_eq!(end.status(), Status::Stalled, "{w:?}");
            assert!(end.iterations() < 100 && near(&w, &start, 1e-6), "{w:?}, {end:?}");
        }
    }
}

/// Least squares with a planted minimum, some of whose weights are 0.
#[test]
fn random_least_squares_converge_to_the_planted_minimum() {
    for case in 0..108 {
        let draw = |at: usize| ((1 + at + 1000 * case) as f64).powi(2).sin();
        let (size, lambda) = (1 + case % 12, [0.0, 1e-6, 0.3][case / 12 % 3]);
        let planted: Vec<f64> = (0..size).map(|j| (3.0 * draw(j)).trunc() * 0.7).collect();
        let rows: Vec<Vec<f64>> = (1..=2 * size)
            .map(|i| (0..size).map(|j| draw(20 * i + j) * 3f64.powf(draw(700 + j))).collect())
            .collect();
        let smooth = |w: &[f64], gradient: &mut [f64]| {
            let mut value = 0.0;
            for j in 0..size {
                gradient[j] = if planted[j] == 0.0 { 0.0 } else { -lambda * planted[j].signum() };
                value += gradient[j] * w[j];
            }
            for row in &rows {
                let miss = dot(row, w) - dot(row, &planted);
                gradient.iter_mut().zip(row).for_each(|(g, x)| *g += miss * x);
                value += 0.5 * miss * miss;
            }
            value
        };
        let start: Vec<f64> =
            (0..size).map(|j| draw(600 + j) * [0.0, 1.0, 1e9][case % 7 % 3]).collect();
        reaches(&planted, 1e-4, lambda, &start, &smooth);
        reaches(&planted, 1e-4, lambda, &planted, &smooth);
    }
}
