//! A cross-validation that succeeded as one call gives the same means and fits in steps.

use crate::contract::{Handle, filled, sized};
use proxfit_c::{data::Data, fit::*, model::*, options::*};
use std::ptr::null_mut;

fn points(model: *const Model) -> Vec<Point> {
    let count = sized(|out| call!(proxfit_model_summary(model, out))).unwrap().lambdas;
    (0..count).map(|at| sized(|out| call!(proxfit_model_point(model, at, out))).unwrap()).collect()
}

pub fn repeat(
    data: *const Data,
    options: *mut Options,
    mut selection: Selection,
    whole: *const Model,
    with_counts: bool,
) {
    let summary = sized(|out| call!(proxfit_model_summary(whole, out))).unwrap();
    let (folds, expected) = (summary.folds, points(whole));
    // The steps take one setting, and an option with several values has no single one to read.
    let has_one = |key: Key| call!(proxfit_options_get(options, key as i32, &mut 0.0));
    if folds < 2 || ![Key::Penalty, Key::Q, Key::Alpha, Key::GroupRatio].into_iter().all(has_one) {
        return;
    }
    // The same fits have just ended within their allowance of reports, so these need none.
    assert!(call!(proxfit_options_set_callback(options, None, null_mut())));
    let mut full = 0;
    assert!(call!(proxfit_folds_width(data, options, &selection, &mut full)));
    selection.width = if with_counts { full } else { 0 };
    let (study, width) = (&selection, selection.width.max(1) as usize);

    // Refits need the model of `proxfit_fit`, whose path may be longer. So it gets an allowance too.
    let mut fitted = Handle::null(proxfit_model_free);
    let is_on = |key: Key| {
        let mut value = 0.0;
        call!(proxfit_options_get(options, key as i32, &mut value)) && value > 0.0
    };
    if is_on(Key::Relax) || is_on(Key::RelaxStrength) {
        let mut allowance = 20;
        assert!(call!(proxfit_options_set_callback(
            options,
            Some(crate::spend),
            (&raw mut allowance).cast()
        )));
        let is_fitted = fitted.replace(|out| call!(proxfit_fit(data, options, out)));
        assert!(call!(proxfit_options_set_callback(options, None, null_mut())));
        if !is_fitted || allowance < 0 {
            return;
        }
    }
    let fitted = if fitted.0.is_null() { whole } else { fitted.0 };

    let lambdas = Vec::from_iter(points(fitted).iter().map(|point| point.lambda));
    let count = lambdas.len();
    let (mut scores, mut converged) = (Vec::new(), vec![0; folds * count]);
    for (fold, flags) in converged.chunks_mut(count).enumerate() {
        let (at, flags) = (lambdas.as_ptr(), flags.as_mut_ptr());
        let score = |out| {
            call!(proxfit_folds_score(data, options, study, fold, at, count, out, flags, &mut 0))
        };
        scores.extend(filled(count * width, score).unwrap());
    }
    let (scores, flags, all) = (scores.as_ptr(), converged.as_ptr(), converged.len());
    let mut combined = Handle::null(proxfit_model_free);
    assert!(combined.replace(|out| {
        call!(proxfit_folds_combine(data, options, study, fitted, scores, flags, all, out))
    }));
    let facts = |point: &Point| (point.cv_mean, point.cv_se, point.objective, point.nonzeros);
    let all = |points: &[Point]| Vec::from_iter(points.iter().map(facts));
    assert_eq!(all(&points(combined.0)), all(&expected));
}
