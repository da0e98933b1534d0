//! The operators of a penalty with groups, a group ratio and bounds agree with its definition.

#![no_main]

mod choices;
mod definition;

use choices::Choices;
use proxfit::CompositePenalty;

/// The error allowed in a result, against the size of its terms.
const ROUNDING: f64 = 1e-9;
/// The same for a conjugate, which for `exclusive` with a group ratio is only an upper bound.
const CONJUGATE_EXCESS: f64 = 1e-4;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let choices = &mut Choices(bytes);
    let (rows, columns) = (1 + choices.below(8), 1 + choices.below(3));
    let options = choices.composite_penalty(rows).with_alpha(choices.pick(&[1.0, 1.0, 0.5, 0.0]));
    let (strength, v) = (choices.finite().abs(), choices.list(rows * columns, Choices::finite));
    let case = format!("strength {strength:e}, {columns} columns, {v:?}, {options:?}");
    let penalty = CompositePenalty::new(&options).unwrap();
    let confined = |w: &[f64]| {
        let confine = |(at, &w)| definition::confined(&options, at / columns, w);
        Vec::from_iter(w.iter().enumerate().map(confine))
    };

    let mut x = v.clone();
    penalty.prox(&mut x, columns, strength).unwrap();
    let slack = ROUNDING * v.iter().fold(f64::MIN_POSITIVE, |most, v| most.max(v.abs()));
    let shrinks = |(x, v): (&f64, &f64)| x * v.signum() >= 0.0 && x.abs() - v.abs() <= slack;
    assert!(x == confined(&x) && x.iter().zip(&v).all(shrinks), "{x:?}: {case}");
    let value = penalty.value(&v, columns).unwrap();
    assert!(value == f64::INFINITY || value >= 0.0 && v == confined(&v), "{value}: {case}");
    assert!(penalty.conjugate(&v, columns, strength).unwrap() >= 0.0, "{case}");
    let size = dot(&v, &v);
    // A prox is exact only to the rounding of v, and a huge strength magnifies that in the objective.
    if !(1e-60..1e60).contains(&size) || !(1e-30..1e15).contains(&strength) {
        return;
    }

    let term = |w: &[f64]| definition::penalty(&options, strength, w, columns);
    let (found, expected) = (strength * penalty.value(&x, columns).unwrap(), term(&x));
    assert!((found - expected).abs() <= ROUNDING * size, "{found} for {expected}: {case}");
    let residual = |w: &[f64]| Vec::from_iter(v.iter().zip(w).map(|(v, w)| v - w));
    let objective = |w: &[f64]| dot(&residual(w), &residual(w)) / 2.0 + term(w);
    let scaled = |w: &[f64], factor: f64| Vec::from_iter(w.iter().map(|w| factor * w));
    let nearby = Vec::from_iter(x.iter().map(|x| x + choices.small() * size.sqrt() / 256.0));
    let conjugate = penalty.conjugate(&v, columns, strength).unwrap();
    for other in [v.clone(), scaled(&x, 0.0), scaled(&x, 0.999), scaled(&x, 1.001), nearby] {
        let other = confined(&other);
        assert!(
            objective(&x) <= objective(&other) + ROUNDING * size,
            "{other:?} beats {x:?}: {case}"
        );
        let least = dot(&v, &other) - term(&other) - ROUNDING * size;
        assert!(conjugate >= least, "{conjugate} is below {least}: {case}");
    }

    // At a prox, Fenchel's inequality is tight. The slope is first moved inwards by its rounding.
    let inwards = |slope: &f64| slope.signum() * (slope.abs() - 1e-7 * size.sqrt()).max(0.0);
    let slope = Vec::from_iter(residual(&x).iter().map(inwards));
    let excess = penalty.conjugate(&slope, columns, strength).unwrap() + term(&x) - dot(&slope, &x);
    assert!(excess <= CONJUGATE_EXCESS * size, "an excess of {excess} at {x:?}: {case}");

    if let (Ok(norm), Ok(dual)) =
        (penalty.norm(&x, columns), penalty.dual_norm(&residual(&x), columns))
    {
        let product = dot(&residual(&x), &x);
        assert!(
            (norm * dual - product).abs() <= ROUNDING * size,
            "{norm} x {dual} for {product}: {case}"
        );
    }
});
