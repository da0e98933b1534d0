//! Class weights act as the example weights that they stand for.

use crate::sample::{Sample, assert_same_minimum};
use crate::support::allowed::Allowed;
use crate::support::refused;
use proxfit::ErrorKind::{InvalidOption, Unsupported};
use proxfit::Options;
use proxfit::selection::{Selection, cross_validate};

/// Held-out means of fits to a tolerance of 1e-12, whose weights are good to about its root.
const HELD_OUT: Allowed = Allowed(1e-5);

#[test]
fn they_multiply_the_example_weights_in_fits_and_in_held_out_scores() {
    let sample = Sample::new(90, 3, false);
    let own = Vec::from_iter((0..90).map(|row| f64::from(1 + row % 4)));
    let total = |class| {
        sample
            .labels
            .iter()
            .zip(&own)
            .filter(|each| *each.0 == class)
            .map(|each| each.1)
            .sum::<f64>()
    };
    let base = Options::new().with_lambdas([0.1, 0.01]).with_tol(1e-12);
    for (options, factors) in [
        (base.clone().with_class_weights([1.0, 2.0, 8.0]), [1.0, 2.0, 8.0]),
        (base.clone().with_balanced_classes(true), [0, 1, 2].map(|class| 1.0 / total(class))),
    ] {
        let product =
            sample.labels.iter().zip(&own).map(|(&label, own)| factors[label as usize] * own);
        let run = |weights: &[f64], options| {
            cross_validate(
                &sample.data().with_weights(weights).unwrap(),
                options,
                &Selection::new(),
            )
            .unwrap()
        };
        let (by_class, by_example) = (run(&own, &options), run(&Vec::from_iter(product), &base));
        by_class.path().zip(by_example.path()).for_each(|(a, b)| assert_same_minimum(a, b));
        let [a, b] =
            [&by_class, &by_example].map(|model| model.cross_validation().unwrap().means());
        HELD_OUT.all_equal(a, b, 1.0, "held-out means");
    }
}

#[test]
fn bad_class_weights_are_refused_by_name() {
    let fit = |is_multi_label, options| {
        proxfit::fit(&Sample::new(30, 2, is_multi_label).data(), &options)
    };
    let given = |weights: &[f64]| Options::new().with_class_weights(weights);
    refused(fit(false, given(&[1.0, 2.0, 3.0])), InvalidOption, "3 class weights for 2 classes");
    refused(fit(false, given(&[1.0, 0.0])), InvalidOption, "class-weights[1] is 0");
    refused(
        fit(false, given(&[1.0, 2.0]).with_balanced_classes(true)),
        Unsupported,
        "balanced-classes",
    );
    refused(
        fit(true, given(&[1.0, 2.0])),
        Unsupported,
        "multi-label does not go with class-weights",
    );
}
