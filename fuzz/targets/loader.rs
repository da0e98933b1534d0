//! Any bytes, also behind a valid checksum, are refused or give a model that is sound to use and
//! to export.

#![no_main]

#[path = "../../tests/files/soundness.rs"]
mod soundness;

use proxfit::export::{Export, Format, Precision};
use proxfit::{ErrorKind, Model, PathPoint};
use serde_json::{Value, json};

fn exports_a_model(fit: PathPoint<'_>) {
    let small = Model::from_bytes(&Export::new(Format::Model).to_bytes(fit).unwrap()).unwrap();
    let only = small.default_point();
    assert!(small.path().len() == 1 && small.classes() == fit.model().classes());
    assert!(only.weights().eq(fit.weights()) && only.intercepts() == fit.intercepts());
    assert_eq!(only.has_converged(), fit.has_converged());
}

fn exports_json(fit: PathPoint<'_>) {
    let found: Value =
        serde_json::from_slice(&Export::new(Format::Json).to_bytes(fit).unwrap()).unwrap();
    let (classes, names) = (fit.model().classes(), fit.model().feature_names());
    assert_eq!(found["classes"], json!(classes.names()));
    let weights = found["weights"].as_array().unwrap();
    assert_eq!(weights.len(), fit.nonzeros());
    for (item, (feature, column, weight)) in weights.iter().zip(fit.weights()) {
        let class = column + classes.len() - classes.columns();
        assert!(item["class"] == class && item["feature"] == feature && item["weight"] == weight);
        assert_eq!(item["name"].as_str(), names.map(|names| &*names[feature]));
    }
}

fn exports_a_header(fit: PathPoint<'_>, precision: Precision) {
    match Export::new(Format::C).with_precision(precision).to_bytes(fit) {
        Ok(text) => {
            assert!(text.iter().all(|byte| matches!(byte, b'\n' | b' '..=b'~')));
            assert!(!text.windows(2).any(|pair| pair == b"??"), "a trigraph may start");
        }
        Err(error) if fit.model().features() > i32::MAX as usize => {
            assert_eq!(error.kind(), ErrorKind::TooLarge)
        }
        Err(error) => assert!(
            precision == Precision::Float && error.message().contains("use precision double"),
            "{error}"
        ),
    }
}

fn load(bytes: &[u8]) {
    match Model::from_bytes(bytes) {
        Ok(model) => {
            soundness::exercise(&model);
            for fit in model.path() {
                exports_a_model(fit);
                exports_json(fit);
                exports_a_header(fit, Precision::Double);
                exports_a_header(fit, Precision::Float);
            }
        }
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::InvalidModel, "{error}");
            assert!(!error.message().contains(char::is_control), "{:?}", error.message());
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    load(bytes);
    if bytes.len() >= 24 {
        load(&soundness::sealed(bytes.to_vec()));
    }
});
