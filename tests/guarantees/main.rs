//! Certified radii, the worst-case hinge loss, and the generalisation bounds.

#[path = "../support/mod.rs"]
mod support;

mod bounds;
mod complexity;
mod fitted;
mod problem;
mod radii;
mod robust_loss;

/// The number of cases for each property, unless `PROXFIT_CASES` is set.
const CASES: u64 = 2000;

/// The values that `reference.py` computed.
fn reference() -> serde_json::Value {
    serde_json::from_str(include_str!("reference.json")).expect("valid JSON")
}

fn numbers(list: &serde_json::Value) -> Vec<f64> {
    list.as_array().expect("a list").iter().map(|x| x.as_f64().expect("a number")).collect()
}
