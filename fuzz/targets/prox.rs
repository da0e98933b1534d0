//! A prox only shrinks, beats every other point, and splits its input by Moreau's identity.

#![no_main]

#[allow(dead_code)]
#[path = "../../tests/support/allowed.rs"]
mod allowed;
mod choices;

use allowed::{ROOT_FINDING_POINT, ROOT_FINDING_RESIDUAL};
use choices::Choices;
use proxfit::{ErrorKind, Penalty, PenaltyKind};

fn assert_shrinks(x: &[f64], v: &[f64]) {
    let shrinks = |(x, v): (&f64, &f64)| (v.min(0.0)..=v.max(0.0)).contains(x);
    assert!(x.iter().zip(v).all(shrinks), "{v:?} became {x:?}");
}

/// Whether squares and products of such a number stay far from overflow and underflow.
fn is_moderate(size: f64) -> bool {
    (1e-100..1e100).contains(&size)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let choices = &mut Choices(bytes);
    let (penalty, strength) = (choices.penalty(), choices.finite().abs());
    let (rows, columns) = (1 + choices.below(12), 1 + choices.below(4));
    let v = choices.list(rows * columns, Choices::finite);
    let case = format!("{penalty}, strength {strength:e}, {columns} columns, {v:?}");
    let mut x = v.clone();
    if let Err(error) = penalty.prox(&mut x, columns, strength) {
        assert_eq!(
            (penalty.kind(), error.kind()),
            (PenaltyKind::ExclusiveLq, ErrorKind::Unsupported)
        );
        return assert_eq!(x, v);
    }
    assert_shrinks(&x, &v);
    let largest = v.iter().fold(0.0, |most: f64, v| most.max(v.abs()));
    if !is_moderate(largest) || !is_moderate(strength) {
        return;
    }

    // A huge exponent makes the penalty a wall, so x is first moved inwards by its rounding.
    let objective = |x: &[f64]| {
        let distance: f64 = x.iter().zip(&v).map(|(x, v)| (x - v) * (x - v)).sum();
        distance / 2.0 + strength * penalty.value(x, columns).unwrap()
    };
    let scaled = |factor: f64| Vec::from_iter(x.iter().map(|x| factor * x));
    let nearby = Vec::from_iter(x.iter().map(|x| x + choices.small() * largest / 64.0));
    let least = objective(&scaled(1.0 - 1e-11));
    for other in [v.clone(), scaled(0.0), scaled(0.999), scaled(1.001), nearby] {
        ROOT_FINDING_RESIDUAL.at_most(least, objective(&other), largest * largest, &case);
    }

    let Some(dual) = penalty.norm().map(|norm| norm.dual()) else { return };
    let (mut u, dual_strength) = (v.clone(), strength.powf(-1.0 / (penalty.power() - 1.0)));
    if penalty.power() == 1.0 {
        dual.project(&mut u, columns, strength).unwrap();
        ROOT_FINDING_POINT.at_most(dual.value(&u, columns).unwrap(), strength, strength, &case);
    } else if dual_strength.is_normal() {
        Penalty::mixed(dual).prox(&mut u, columns, dual_strength).unwrap();
    } else {
        return;
    }
    assert_shrinks(&u, &v);
    let sum = Vec::from_iter(x.iter().zip(u).map(|(x, u)| x + u));
    ROOT_FINDING_POINT.all_equal(&sum, &v, largest, &case);
});
