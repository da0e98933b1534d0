//! Fits with every mixed norm and both losses, against the minima that CVXPY found.

#[path = "../support/mod.rs"]
mod support;

use proxfit::{Classes, Dataset, Grouping, Loss, Matrix, MixedNorm, Options, Penalty, Status};
use serde_json::Value;
use support::allowed::Allowed;

/// The tolerance of the fits.
const TOL: f64 = 1e-7;
/// A fit against CVXPY's: the two solvers' tolerances, with room to spare.
const AGREEMENT: Allowed = Allowed(1e-6);
/// A lower bound against the objective at CVXPY's solution, which is stored to 12 decimals.
const STORED: Allowed = Allowed(1e-12);

fn list<T>(values: &Value, read: impl Fn(&Value) -> Option<T>) -> Vec<T> {
    values.as_array().unwrap().iter().map(|value| read(value).unwrap()).collect()
}

/// Each penalty of the stored tables for this loss, with its minimum.
fn minima(problem: &Value, loss: Loss) -> Vec<(Penalty, f64)> {
    let exponents: Vec<f64> = list(&problem["exponents"], |text| text.as_str()?.parse().ok());
    let (tables, mut minima) = (problem["tables"].as_array().unwrap(), Vec::new());
    for table in tables.iter().filter(|table| table["loss"] == loss.kind().name()) {
        let by = table["by"].as_str().unwrap().parse().unwrap();
        let form = if table["unpowered"] == true { Penalty::unpowered } else { Penalty::mixed };
        let pairs = exponents.iter().flat_map(|&p| exponents.iter().map(move |&q| (p, q)));
        let penalties = pairs.map(|(p, q)| form(MixedNorm::new(p, q, by).unwrap()));
        minima.extend(penalties.zip(list(&table["minima"], Value::as_f64)));
    }
    assert_eq!(minima.len(), 100);
    minima
}

fn agrees_with_cvxpy(name: &str, loss: Loss) {
    let reference: Value = serde_json::from_str(include_str!("reference.json")).unwrap();
    let problem = &reference[name];
    let [x, weights, offsets, factors] =
        ["x", "weights", "offsets", "factors"].map(|field| list(&problem[field], Value::as_f64));
    let labels = list(&problem["labels"], |label| Some(label.as_u64()? as u32));
    let classes = Classes::numbered(problem["classes"].as_u64().unwrap() as usize).unwrap();
    let x = Matrix::row_major(labels.len(), factors.len(), &x).unwrap();
    let data = Dataset::new(x, &labels, &classes).unwrap();
    let data = data.with_weights(&weights).unwrap().with_offsets(&offsets).unwrap();
    let options = Options::new()
        .with_loss(loss)
        .with_penalty_factors(factors)
        .with_intercept(problem["intercept"] == true)
        .with_standardize(problem["standardize"] == true)
        .with_alpha(problem["alpha"].as_f64().unwrap())
        .with_lambdas([problem["lambda"].as_f64().unwrap()]);

    for (penalty, minimum) in minima(problem, loss) {
        let fit = |options: Options| {
            let model = proxfit::fit(&data, &options.with_penalty(penalty)).unwrap();
            let point = model.default_point();
            STORED.at_most(point.objective() - point.gap().unwrap(), minimum, 1.0, penalty);
            (point.status(), point.objective())
        };
        // The gap must hold far from the minimum too.
        fit(options.clone().with_max_iter(1));
        fit(options.clone().with_tol(0.05));
        let (status, objective) = fit(options.clone().with_tol(TOL));
        assert_eq!(status, Status::Converged, "{penalty}");
        AGREEMENT.close(objective, minimum, penalty);
    }
}

macro_rules! for_both_losses {
    ($($(#[$doc:meta])* $problem:ident,)+) => {$(
        $(#[$doc])*
        mod $problem {
            #[test]
            fn log_loss() {
                super::agrees_with_cvxpy(stringify!($problem), proxfit::Loss::LOG);
            }

            #[test]
            fn hinge_loss() {
                super::agrees_with_cvxpy(stringify!($problem), proxfit::Loss::HINGE);
            }
        }
    )+};
}

for_both_losses! {
    /// Three classes and an intercept.
    plain,
    /// Two classes, more features than examples, and no intercept.
    wide,
    /// Four classes, weights, offsets, factors with a zero, alpha and standardising.
    options,
}

/// Thirty examples of three classes, each of which has a feature that tends to be larger.
fn with_small_data(task: impl Fn(&Dataset<'_>)) {
    let value = |at: u32| f64::from(at * at % 17) / 8.0 + f64::from(at % 4 == at / 4 % 3);
    let x: Vec<f64> = (0..120).map(value).collect();
    let labels: Vec<u32> = (0..30).map(|row| row % 3).collect();
    let classes = Classes::numbered(3).unwrap();
    task(&Dataset::new(Matrix::row_major(30, 4, &x).unwrap(), &labels, &classes).unwrap());
}

/// Such a penalty is nearly a limit of 1 on the norm, and its power of any other scale overflows.
#[test]
fn a_very_high_power_converges() {
    with_small_data(|data| {
        for (loss, alpha) in
            [Loss::LOG, Loss::HINGE].map(|loss| [(loss, 1.0), (loss, 0.5)]).concat()
        {
            let norm = MixedNorm::new(1.5, 3000.0, Grouping::Class).unwrap();
            let options = Options::new().with_loss(loss).with_penalty(Penalty::mixed(norm));
            let model =
                proxfit::fit(data, &options.with_alpha(alpha).with_lambdas([0.01])).unwrap();
            assert_eq!(model.default_point().status(), Status::Converged, "{loss:?}, {alpha}");
        }
    });
}

#[test]
fn a_default_path_goes_as_deep_at_any_power() {
    with_small_data(|data| {
        let last_loss = |q: f64| {
            let penalty = Penalty::mixed(MixedNorm::new(2.0, q, Grouping::Class).unwrap());
            let options = Options::new().with_loss(Loss::HINGE).with_penalty(penalty);
            proxfit::fit(data, &options).unwrap().default_point().loss()
        };
        for q in [3.0, 8.0] {
            Allowed(0.05).close(last_loss(q), last_loss(2.0), q);
        }
    });
}

#[test]
fn a_mixed_norm_with_a_name_takes_that_penaltys_solver() {
    with_small_data(|data| {
        let sparse = [Penalty::EXCLUSIVE, Penalty::LASSO, Penalty::GROUP];
        let dense = [Penalty::RIDGE, Penalty::EXCLUSIVE_FEATURE, Penalty::GROUP_CLASS];
        for named in [sparse, dense].concat() {
            for loss in [Loss::LOG, Loss::HINGE] {
                let path = |penalty| {
                    let options =
                        Options::new().with_loss(loss).with_penalty(penalty).with_n_lambda(4);
                    let model = proxfit::fit(data, &options).unwrap();
                    let fits =
                        model.path().map(|fit| (fit.iterations(), Vec::from_iter(fit.weights())));
                    fits.collect::<Vec<_>>()
                };
                assert_eq!(path(Penalty::mixed(named.norm().unwrap())), path(named), "{named}");
            }
        }
    });
}
