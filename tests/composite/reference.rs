//! Random choices of the options, against the minima that CVXPY found.

use crate::support::allowed::Allowed;
use proxfit::{Classes, Dataset, Loss, Matrix, Options, Penalty, Status};
use serde_json::Value;

/// The tolerance of the fits.
const TOL: f64 = 1e-8;
/// A fit against CVXPY's: the two solvers' tolerances, with room to spare.
const AGREEMENT: Allowed = Allowed(1e-6);
/// A lower bound against the objective at CVXPY's solution, which is stored to 12 decimals.
const STORED: Allowed = Allowed(1e-12);
/// JSON has no infinity, so a bound of this size stands for none.
const UNBOUNDED: f64 = 1e9;

fn numbers(values: &Value) -> Option<Vec<f64>> {
    let widen = |x: f64| if x.abs() < UNBOUNDED { x } else { x * f64::INFINITY };
    values.as_array()?.iter().map(|value| value.as_f64().map(widen)).collect()
}

fn options_of(fit: &Value) -> Options {
    let name = |field: &str| fit[field].as_str().unwrap();
    let penalty = Penalty::from_parts(name("penalty").parse().unwrap(), None, None, None, false);
    let mut options = Options::new()
        .with_penalty(penalty.unwrap())
        .with_loss(Loss::from_parts(name("loss").parse().unwrap(), None, None).unwrap())
        .with_lambdas([fit["lambda"].as_f64().unwrap()])
        .with_alpha(fit["alpha"].as_f64().unwrap())
        .with_intercept(fit["intercept"] == true)
        .with_standardize(fit["standardize"] == true)
        .with_balanced_classes(fit["class_weights"] == "balanced");
    for (field, list) in fit.as_object().unwrap().iter().map(|(field, v)| (field, numbers(v))) {
        options = match (field.as_str(), list) {
            ("factors", Some(list)) => options.with_penalty_factors(list),
            ("class_weights", Some(list)) => options.with_class_weights(list),
            ("groups", Some(list)) => {
                options.with_groups(Vec::from_iter(list.iter().map(|&x| x as u32)))
            }
            ("lower", Some(list)) => options.with_lower(list),
            ("upper", Some(list)) => options.with_upper(list),
            ("group_ratio", _) => options.with_group_ratio(fit[field].as_f64().unwrap()),
            _ => options,
        };
    }
    options
}

/// Returns the number of fits.
fn agrees_on(problem: &Value) -> usize {
    let [x, truth, weights, offsets] =
        ["x", "truth", "weights", "offsets"].map(|field| numbers(&problem[field]).unwrap());
    let (rows, mut starts, mut labels) = (weights.len(), vec![0], Vec::new());
    for row in truth.chunks(truth.len() / rows) {
        labels.extend((0..).zip(row).filter(|label| *label.1 == 1.0).map(|label| label.0));
        starts.push(labels.len());
    }
    let classes = Classes::numbered(truth.len() / rows).unwrap();
    let classes = classes.with_multi_label(problem["multi_label"] == true);
    let x = Matrix::row_major(rows, x.len() / rows, &x).unwrap();
    let data = match classes.is_multi_label() {
        true => Dataset::multi_label(x, &starts, &labels, &classes),
        false => Dataset::new(x, &labels, &classes),
    };
    let data = data.unwrap().with_weights(&weights).unwrap().with_offsets(&offsets).unwrap();

    let fits = problem["fits"].as_array().unwrap();
    for stored in fits {
        let (options, minimum) = (options_of(stored), stored["minimum"].as_f64().unwrap());
        let fit = |options: Options| {
            let model = proxfit::fit(&data, &options).unwrap();
            let point = model.default_point();
            STORED.at_most(point.objective() - point.gap().unwrap(), minimum, 1.0, stored);
            (point.status(), point.objective())
        };
        // The gap must hold far from the minimum too.
        fit(options.clone().with_max_iter(1));
        fit(options.clone().with_tol(0.05));
        let (status, objective) = fit(options.with_tol(TOL));
        assert_eq!(status, Status::Converged, "{stored}");
        AGREEMENT.close(objective, minimum, stored);
    }
    fits.len()
}

#[test]
fn random_fits_agree_with_cvxpy() {
    let problems: Vec<Value> = serde_json::from_str(include_str!("reference.json")).unwrap();
    assert_eq!(problems.iter().map(agrees_on).sum::<usize>(), 480);
}
