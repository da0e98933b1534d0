//! A stored file of each kind of model. `PROXFIT_RECORD=1` writes any that is missing, and never
//! replaces one.

use crate::sample::{FEATURES, Sample, assert_same_minimum, groups};
use proxfit::selection::{Selection, cross_validate};
use proxfit::{Loss, Model, Options, Penalty};
use std::path::Path;

fn models() -> [(&'static str, Model); 6] {
    let (sample, base) = (Sample::new(60, 3, false), Options::new().with_lambdas([0.1, 0.02]));
    let lower = Vec::from_iter((0..FEATURES).map(|t| [0.0, -0.25, f64::NEG_INFINITY][t % 3]));
    let grouped = base.clone().with_group_ratio(0.25).with_groups(groups());
    let penalties = [Penalty::LASSO, Penalty::RIDGE];
    let selection = Selection::new().with_penalties(&penalties).with_group_ratios(&[0.0, 0.5]);
    let balanced = base.clone().with_balanced_classes(true);
    let small = Options::new().with_lambdas([1.0, 0.3, 1e-4]).with_max_nonzeros(9).with_relax(true);
    [
        ("groups", sample.fit(&grouped)),
        ("bounds", sample.fit(&base.clone().with_lower(lower).with_upper([0.5]))),
        (
            "squared-hinge",
            sample.fit(
                &base.clone().with_loss(Loss::SQUARED_HINGE).with_class_weights([1.0, 2.0, 4.0]),
            ),
        ),
        ("multi-label", Sample::new(60, 2, true).fit(&base)),
        ("comparison", cross_validate(&sample.data(), &balanced, &selection).unwrap()),
        ("small", cross_validate(&sample.data(), &small, &Selection::new()).unwrap()),
    ]
}

#[test]
fn each_stored_model_opens_whole() {
    for (name, fresh) in models() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join(format!("tests/fixtures/format-1-{name}.model"));
        if std::env::var_os("PROXFIT_RECORD").is_some() && !path.exists() {
            fresh.save(&path).unwrap();
        }
        let bytes = std::fs::read(&path).unwrap();
        let stored = Model::from_bytes(&bytes).unwrap();
        assert_eq!(stored.to_bytes().unwrap(), bytes, "{name}");
        assert_eq!((stored.options(), stored.classes()), (fresh.options(), fresh.classes()));
        assert_eq!(stored.path().len(), 2);
        stored.path().zip(fresh.path()).for_each(|(a, b)| assert_same_minimum(a, b));
        let settings = |model: &Model| {
            let all = model.cross_validation().map_or(&[][..], |results| results.settings());
            Vec::from_iter(all.iter().map(|each| (each.penalty, each.group_ratio, each.is_chosen)))
        };
        assert_eq!(settings(&stored), settings(&fresh));
        assert_eq!(settings(&stored).len(), if name == "comparison" { 3 } else { 0 });
        let refits = stored.cross_validation().map_or(0, |results| results.refits().len());
        let of_small = (stored.ended_at_budget(), stored.relax_strength().is_some(), refits);
        assert_eq!(of_small, if name == "small" { (true, true, 4) } else { (false, false, 0) });
    }
}
