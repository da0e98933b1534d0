//! A response of counts.

use crate::support::refused;
use proxfit::ErrorKind::InvalidInput;
use proxfit::selection::{Folds, Selection};
use proxfit::{Classes, Dataset, Matrix, Options, Penalty};

#[test]
fn probabilities_are_judged_against_the_proportions() {
    // The counts are (3, 1) and (0, 4), and the model has no weights, so it predicts (3/8, 5/8).
    let (x, classes) =
        (Matrix::row_major(3, 1, &[1.0, 1.0, 2.0]).unwrap(), Classes::numbered(2).unwrap());
    let data =
        Dataset::new(x, &[0, 1, 1], &classes).unwrap().with_weights(&[3.0, 1.0, 4.0]).unwrap();
    let model =
        proxfit::fit(&data, &Options::new().with_penalty(Penalty::LASSO).with_lambdas([9.0]))
            .unwrap();
    let found = model.default_point().assess(&data.with_observations(&[7, 7, 2]).unwrap()).unwrap();
    let deviance = 2.0 * (3.0 * 2f64.ln() + 0.4f64.ln() + 4.0 * 1.6f64.ln()) / 8.0;
    let expected = [deviance, 2.0 * 0.375 * 0.375, 0.75];
    let measures = [found.deviance(), found.squared_error(), found.absolute_error()];
    assert!(
        measures.iter().zip(expected).all(|(a, b)| (a.unwrap() - b).abs() < 1e-9),
        "{measures:?}"
    );
    assert_eq!(found.log_loss(), model.default_point().assess(&data).unwrap().log_loss());
    assert_eq!(model.default_point().roc_curve(&data).unwrap(), [[1.0, 1.0]]);
    refused(
        data.with_observations(&[0, 1, 1]),
        InvalidInput,
        "row 2 (counting from 0) repeats a class",
    );
}

#[test]
fn folds_keep_an_observation_together_and_are_stratified_by_its_main_class() {
    let (values, classes) =
        (Vec::from_iter((0..24).map(|row| f64::from(row / 2))), Classes::numbered(2).unwrap());
    let [labels, observations] =
        [|row| row % 2, |row| row / 2].map(|of: fn(u32) -> u32| Vec::from_iter((0..24).map(of)));
    // Class 1 leads in the first three.
    let weights =
        Vec::from_iter((0..24).map(|row| if (row < 6) == (row % 2 == 1) { 2.0 } else { 1.0 }));
    let data = Dataset::new(Matrix::row_major(24, 1, &values).unwrap(), &labels, &classes).unwrap();
    let (data, options) = (
        data.with_weights(&weights).unwrap().with_observations(&observations).unwrap(),
        Options::new(),
    );
    for seed in 0..10 {
        let folds =
            Folds::new(&data, &options, &Selection::new().with_folds(3).with_seed(seed)).unwrap();
        assert!(folds.ids().chunks(2).all(|pair| pair[0] == pair[1]));
        assert!((0..3).all(|fold| folds.ids()[..6].contains(&fold)));
    }
}
