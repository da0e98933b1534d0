//! A penalty with its alpha, groups and group ratio, computed plainly from its definition.

use proxfit::{Options, Penalty};
use std::collections::BTreeMap;

/// `strength` times the penalty, whatever the bounds.
pub fn penalty(options: &Options, strength: f64, w: &[f64], columns: usize) -> f64 {
    let mut groups = BTreeMap::<usize, Vec<f64>>::new();
    for (feature, row) in w.chunks(columns).enumerate() {
        let label = options.groups().map_or(feature, |labels| labels[feature] as usize);
        groups.entry(label).or_default().extend(row);
    }
    let length = |w: &Vec<f64>| w.iter().fold(0.0, |length, &w| f64::hypot(length, w));
    let group = || groups.values().map(|w| ((w.len() / columns) as f64).sqrt() * length(w)).sum();
    let plain = |penalty: Penalty, w: &[f64]| penalty.value(w, columns).unwrap();
    let own = || match (options.penalty(), options.groups(), options.group_ratio()) {
        (Penalty::GROUP, Some(_), None) => group(),
        (penalty, Some(_), None) => groups.values().map(|w| plain(penalty, w)).sum(),
        (penalty, ..) => plain(penalty, w),
    };
    let (alpha, ratio) = (options.alpha(), options.group_ratio().unwrap_or(0.0));
    let terms = [
        (alpha * (1.0 - ratio), own()),
        (alpha * ratio, group()),
        (1.0 - alpha, plain(Penalty::RIDGE, w)),
    ];
    let present = terms.iter().filter(|term| strength * term.0 > 0.0);
    present.map(|(share, value)| strength * share * value).sum()
}

/// The nearest weight that this feature's bounds allow.
pub fn confined(options: &Options, feature: usize, weight: f64) -> f64 {
    let of = |bounds: Option<&[f64]>| bounds.map(|bounds| bounds[feature % bounds.len()]);
    weight.clamp(of(options.lower()).unwrap_or(f64::MIN), of(options.upper()).unwrap_or(f64::MAX))
}
