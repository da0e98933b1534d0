//! What a fit and a cross-validation choose when `q` is left open.

use crate::problem::{Problem, seeded};
use crate::properties::verify;
use crate::support::generate::{normal, uniform};
use proxfit::selection::{Folds, Measure, Selection, Setting, cross_validate};
use proxfit::{Model, Options, Penalty, Solver, Status};
use std::ops::ControlFlow::{Break, Continue};

const FEATURES: usize = 300;

/// Two classes in standard normal noise, with the first `relevant` features `shift` apart.
fn sample(seed: u64, rows: u32, relevant: usize, shift: f64) -> Problem {
    let g = &mut seeded(seed);
    let mut draw = |label: u32| {
        let mean = |feature| if feature < relevant { shift * f64::from(label) } else { 0.0 };
        ((0..FEATURES).map(|feature| mean(feature) + normal(g)).collect::<Vec<_>>(), label)
    };
    of_rows((0..rows).map(|row| draw(row % 2)).collect())
}

fn of_rows(rows: Vec<(Vec<f64>, u32)>) -> Problem {
    let rows: Vec<_> = rows.iter().map(|(x, label)| (&x[..], *label)).collect();
    Problem { intercept: true, ..Problem::plain(&rows, 0.0) }
}

/// Many features say the same, as genes do.
fn diffuse(seed: u64, rows: u32) -> Problem {
    let mut problem = sample(seed, rows, 100, 2.0);
    for example in &mut problem.examples {
        let shared = 0.5 * example.x[0] - f64::from(example.label);
        example.x[1..100].iter_mut().for_each(|x| *x = 0.5 * (*x + shared));
    }
    problem
}

/// The label is the sign of the sum of two features.
fn concentrated(seed: u64) -> Problem {
    let mut problem = sample(seed, 70, 0, 0.0);
    problem.examples.iter_mut().for_each(|e| e.label = u32::from(e.x[0] + e.x[1] > 0.0));
    problem
}

fn open() -> Options {
    Options::new().with_penalty(Penalty::LQ)
}

fn at(q: f64) -> Options {
    Options::new().with_penalty(Penalty::lq(q).unwrap())
}

fn q_of(model: &Model) -> f64 {
    model.options().penalty().q().unwrap()
}

fn judged(problem: &Problem, options: &Options) -> Model {
    problem.with_data(false, |data| cross_validate(&data, options, &Selection::new()).unwrap())
}

fn settings(model: &Model) -> [Setting; 2] {
    model.cross_validation().unwrap().settings().try_into().unwrap()
}

#[test]
fn a_fit_records_the_options_that_repeat_it() {
    let problem = diffuse(1, 40);
    let model = problem.fit_with(&open());
    assert!((0.85..=0.97).contains(&q_of(&model)));
    assert_eq!(model, problem.fit_with(&at(q_of(&model)).with_solver(Solver::LassoStart)));
    assert_eq!(Model::from_bytes(&model.to_bytes().unwrap()).unwrap(), model);
    assert_eq!(model.point(0).unwrap().nonzeros(), 0);
    let other = open().with_n_lambda(2).with_tol(0.5).with_max_iter(1);
    assert_eq!(q_of(&problem.fit_with(&other)), q_of(&model));
}

#[test]
fn q_follows_the_data_but_not_its_units() {
    let sizes = |model: &Model| model.path().take(15).map(|fit| fit.nonzeros()).collect::<Vec<_>>();
    let mut problem = diffuse(2, 40);
    let tied = problem.fit_with(&open());
    problem.examples.iter_mut().flat_map(|e| &mut e.x).for_each(|x| *x *= 4096.0);
    let scaled = problem.fit_with(&open());
    assert_eq!((q_of(&scaled), sizes(&scaled)), (q_of(&tied), sizes(&tied)));

    // No q near 1 halves a lasso of two needed features. With no signal there is nothing to halve.
    let mut few = concentrated(3);
    few.examples.iter_mut().for_each(|e| e.x[2..].fill(0.0));
    assert!(q_of(&tied) > 0.85);
    assert_eq!(q_of(&few.fit_with(&open())), 0.85);
    few.examples.iter_mut().for_each(|e| e.x.fill(0.0));
    assert_eq!(q_of(&few.fit_with(&open())), 0.85);
}

#[test]
fn q_stays_a_half_where_nothing_chooses_it() {
    let (problem, half) = (diffuse(4, 20), Penalty::lq(0.5).unwrap());
    let named = Options::new().with_solver(Solver::LinearBound).with_n_lambda(5);
    for options in
        [named.clone(), Options::new().with_norm_bound(3.0), Options::new().with_lambdas([0.05])]
    {
        let fit = |penalty| problem.fit_with(&options.clone().with_penalty(penalty));
        assert_eq!(fit(Penalty::LQ), fit(half));
    }
    let cv = |penalty| judged(&problem, &named.clone().with_penalty(penalty));
    assert_eq!(cv(Penalty::LQ), cv(half));
    assert_eq!(Penalty::LQ.value(&[4.0, -9.0], 1), Ok(5.0));
    // A q that is given is fitted alone, by the solver that was asked for.
    let given = judged(&problem, &at(0.5));
    assert_eq!(given.options(), &at(0.5));
    assert!(given.cross_validation().unwrap().settings().is_empty());
}

#[test]
fn a_half_is_chosen_only_by_a_clear_lead() {
    let mut outcomes = Vec::new();
    for seed in 0..12 {
        let problem = if seed < 4 { concentrated(seed) } else { sample(seed, 30, 2, 2.5) };
        let model = judged(&problem, &open());
        let [first, half] = settings(&model);
        let lead = (first.mean - half.mean) / first.standard_error;
        assert_eq!((first.is_chosen, half.is_chosen), (lead <= 1.0, lead > 1.0));
        let alone = judged(&problem, model.options());
        assert_eq!(model.options() == &at(0.5), half.is_chosen);
        assert_eq!(
            model.cross_validation().unwrap().means(),
            alone.cross_validation().unwrap().means()
        );
        outcomes.push(lead);
    }
    assert!(outcomes[..4].iter().all(|&lead| lead > 1.0), "{outcomes:?}");
    assert!(outcomes.iter().any(|&lead| lead > 0.0 && lead < 1.0), "{outcomes:?}");
}

#[test]
fn on_diffuse_signal_it_is_nearer_the_lasso_than_a_half_is_with_half_the_weights() {
    let test = diffuse(100, 500);
    let totals = |options: Options| {
        (0..8).fold((0.0, 0), |(error, weights), seed| {
            let model = judged(&diffuse(seed, 40), &options);
            let fit = model.default_point();
            let accuracy = test.with_data(false, |data| fit.assess(&data).unwrap().accuracy());
            (error + 1.0 - accuracy, weights + fit.nonzeros())
        })
    };
    let [lasso, lq, half] =
        [Options::new().with_penalty(Penalty::LASSO), open(), at(0.5)].map(totals);
    assert!(lq.0 < lasso.0.midpoint(half.0) && 2 * lq.1 < lasso.1, "{lasso:?} {lq:?} {half:?}");
}

#[test]
fn the_steps_and_any_threads_give_the_single_call() {
    let relaxed = open().with_relax(true).with_balanced_classes(true).with_max_nonzeros(4);
    let by_error = Selection::new().with_measure(Measure::Error).with_seed(5);
    let cases = [
        (concentrated(0), open(), Selection::new(), true),
        (diffuse(0, 40), open(), Selection::new(), false),
        (diffuse(0, 40), open().with_lambdas([0.1, 0.03, 0.01]), Selection::new(), false),
        (diffuse(0, 40), relaxed, by_error, false),
    ];
    for (problem, options, selection, is_half) in cases {
        problem.with_data(false, |data| {
            let whole = cross_validate(&data, &options, &selection).unwrap();
            assert_eq!(q_of(&whole) == 0.5, is_half);
            let threaded = options.clone().with_threads(3);
            assert_eq!(cross_validate(&data, &threaded, &selection).unwrap(), whole);

            let fitted = proxfit::fit(&data, &options).unwrap();
            let lambdas: Vec<_> = fitted.path().map(|fit| fit.lambda()).collect();
            let folds = Folds::new(&data, &options, &selection).unwrap();
            let score = |fold| folds.score(fold, &lambdas, &mut |_| Continue(())).unwrap();
            let scores: Vec<_> = (0..folds.count()).map(score).collect();
            assert_eq!(folds.combine(fitted, &scores).unwrap(), whole);
            let other = proxfit::fit(&data, &at(0.7).with_lambdas(lambdas)).unwrap();
            assert!(folds.combine(other, &scores).unwrap_err().message().contains("another q"));
        });
    }
}

#[test]
fn a_validation_set_and_a_list_of_penalties_choose_q_too() {
    concentrated(0).with_data(false, |data| {
        let validated = concentrated(1).with_data(false, |held_out| {
            cross_validate(&data, &open(), &Selection::new().with_validation(held_out)).unwrap()
        });
        assert!(q_of(&validated) == 0.5 && settings(&validated)[0].penalty.q() > Some(0.8));
        let list = Selection::new().with_penalties(&[Penalty::LASSO, Penalty::LQ]);
        let compared = cross_validate(&data, &Options::new(), &list).unwrap();
        let penalties = settings(&compared).map(|setting| setting.penalty);
        assert_eq!(penalties, [Penalty::LASSO, Penalty::lq(0.5).unwrap()]);
    });
}

#[test]
fn a_stop_in_either_setting_leaves_no_scores() {
    diffuse(0, 20).with_data(false, |data| {
        let stopped_at = |most: usize| {
            let stop = &mut |now: &proxfit::Progress| {
                if now.done() < most { Continue(()) } else { Break(()) }
            };
            let options = open().with_lambdas([0.2, 0.1]);
            proxfit::selection::cross_validate_with_progress(
                &data,
                &options,
                &Selection::new(),
                stop,
            )
        };
        // Each setting makes two fits to all the data, and two in each of five folds.
        for (most, is_half) in [(1, false), (13, true)] {
            let model = stopped_at(most).unwrap();
            assert!(model.cross_validation().is_none() && (q_of(&model) == 0.5) == is_half);
            assert_eq!(model.path().last().unwrap().status(), Status::Stopped);
        }
    });
}

#[test]
fn a_warm_start_replaces_the_lasso() {
    let options = at(0.6).with_lambdas([0.02]).with_solver(Solver::LassoStart);
    let mut gains = 0;
    for problem in (0..6).map(|seed| diffuse(seed, 40)) {
        let best = problem.fit_with(&options.clone().with_solver(Solver::Search));
        let (cold, warm) = (options.clone(), options.clone().with_warm_start(&best).unwrap());
        let [best, cold, warm] = [best, problem.fit_with(&cold), problem.fit_with(&warm)]
            .map(|model| model.default_point().objective());
        crate::SAME_MINIMUM.at_most(warm, best, best, "the warm fit");
        gains += usize::from(warm < 0.99 * cold);
    }
    assert!(gains > 0);
}

/// Enough sparse entries, and confident enough predictions, for Newton steps to thin their Hessian.
#[test]
fn a_large_sparse_fit_is_certified() {
    let g = &mut seeded(6);
    let mut draw = || {
        let x: Vec<_> =
            (0..60).map(|_| if uniform(g, 0.0, 1.0) < 0.2 { normal(g) } else { 0.0 }).collect();
        let label = u32::from(3.0 * x.iter().sum::<f64>() + normal(g) > 0.0);
        (x, label)
    };
    let problem = Problem { q: 0.9, lambda: 1e-4, ..of_rows((0..3000).map(|_| draw()).collect()) };
    for intercept in [true, false] {
        let problem = Problem { intercept, ..problem.clone() };
        let [thinned, exact] = [Solver::LassoStart, Solver::LinearBound].map(|s| problem.fit(s));
        verify(&problem, thinned.default_point());
        let [thinned, exact] = [&thinned, &exact].map(Model::default_point);
        crate::SAME_MINIMUM.close(thinned.objective(), exact.objective(), "the objective");
        assert!(thinned.iterations() <= 15, "{}", thinned.iterations());
    }
}
