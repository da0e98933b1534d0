//! Mixed norms are norms, their duals are dual, and their projections are nearest points.

use crate::CASES;
use crate::support::allowed::{DUAL_MAXIMISER, NORM, ROOT_FINDING_POINT};
use crate::support::check;
use crate::support::generate::{AnyNorm, Factor, Pair};
use crate::support::plain::{self, dot, largest, map, unit, zip};
use proxfit::{Grouping, MixedNorm, Penalty};

fn maximiser(norm: MixedNorm, w: &[f64], columns: usize) -> Vec<f64> {
    let mut out = vec![f64::NAN; w.len()];
    norm.dual_maximiser(w, columns, &mut out).unwrap();
    out
}

fn project(norm: MixedNorm, v: &[f64], columns: usize, radius: f64) -> Vec<f64> {
    let mut x = v.to_vec();
    norm.project(&mut x, columns, radius).unwrap();
    x
}

fn rescaled(v: &[f64]) -> Vec<f64> {
    map(v, |x| x / unit(v))
}

#[test]
fn norms_match_their_definition() {
    check(CASES, |(AnyNorm(norm), Pair { v, columns, .. })| {
        NORM.close(norm.value(&v, columns).unwrap(), plain::norm(norm, &v, columns), "norm");
        NORM.close(
            norm.dual().value(&v, columns).unwrap(),
            plain::dual_norm(norm, &v, columns),
            "dual",
        );
    });
}

#[test]
fn norms_obey_the_axioms() {
    check(CASES, |(AnyNorm(norm), Pair { v, other, columns }, Factor(a))| {
        for norm in [norm, norm.dual()] {
            let value = |w: &[f64]| norm.value(w, columns).unwrap();
            assert_eq!(value(&v) > 0.0, largest(&v) > 0.0, "definiteness");
            let sum = value(&v) + value(&other);
            NORM.at_most(value(&zip(&v, &other, |a, b| a + b)), sum, sum, "triangle inequality");
            let w = rescaled(&v);
            NORM.close(value(&map(&w, |x| -a * x)), a * value(&w), "homogeneity");
        }
    });
}

#[test]
fn hoelder_inequality_holds() {
    check(CASES, |(AnyNorm(norm), Pair { v, other, columns })| {
        let (w, g) = (rescaled(&v), rescaled(&other));
        let product = norm.value(&w, columns).unwrap() * norm.dual().value(&g, columns).unwrap();
        NORM.at_most(dot(&w, &g).abs(), product, product, "inner product");
    });
}

#[test]
fn the_dual_maximiser_attains_equality() {
    check(CASES, |(AnyNorm(norm), Pair { v, columns, .. })| {
        let (direction, w) = (maximiser(norm, &v, columns), rescaled(&v));
        let length = if largest(&v) > 0.0 { 1.0 } else { 0.0 };
        DUAL_MAXIMISER.close(plain::dual_norm(norm, &direction, columns), length, "dual norm");
        DUAL_MAXIMISER.close(dot(&direction, &w), plain::norm(norm, &w, columns), "inner product");
    });
}

#[test]
fn the_dual_of_the_dual_is_the_norm() {
    check(CASES, |(AnyNorm(norm), Pair { v, columns, .. })| {
        assert_eq!(norm.dual().dual(), norm);
        // Also by way of the rounded exponents that a caller sees.
        let dual = MixedNorm::new(norm.dual().p(), norm.dual().q(), norm.by()).unwrap();
        assert_eq!(dual, norm.dual());
        NORM.close(dual.dual().value(&v, columns).unwrap(), plain::norm(norm, &v, columns), "norm");
    });
}

/// Outside the ball, the nearest point `x` lies on the sphere and maximises `⟨v − x, ·⟩` over the
/// ball. Both hold relative to the radius, however small that is beside `v`.
#[test]
fn the_projection_is_the_nearest_point() {
    check(CASES, |(AnyNorm(norm), Pair { v, columns, .. }, Factor(factor))| {
        let length = norm.value(&v, columns).unwrap();
        let radius = factor * length;
        let x = project(norm, &v, columns, radius);
        if radius >= length {
            return assert_eq!(x, v);
        }
        ROOT_FINDING_POINT.close(plain::norm(norm, &x, columns), radius, "norm of the projection");
        let normal = zip(&v, &x, |v, x| (v - x) / length);
        let (reach, dual) = (dot(&normal, &x), |w: &[f64]| plain::dual_norm(norm, w, columns));
        let scale = radius.max(f64::MIN_POSITIVE) * (dual(&v) / length);
        ROOT_FINDING_POINT.equal(reach, radius * dual(&normal), scale, "support function");
    });
}

/// With no allowance for rounding, since a conjugate is infinite just outside the ball.
#[test]
fn projections_and_dual_maximisers_lie_within_their_balls() {
    let circle = MixedNorm::new(2.0, 2.0, Grouping::Class).unwrap();
    let nearest = project(circle, &[2.0, 3.0], 1, 1.0);
    assert_eq!(Penalty::GROUP_CLASS.conjugate(&nearest, 1, 1.0), Ok(0.0));
    check(CASES, |(AnyNorm(norm), Pair { v, columns, .. }, Factor(factor))| {
        let radius = factor * norm.value(&v, columns).unwrap();
        let x = project(norm, &v, columns, radius);
        assert_eq!(Penalty::unpowered(norm.dual()).conjugate(&x, columns, radius), Ok(0.0));
        assert_eq!(project(norm, &x, columns, radius), x);
        let direction = maximiser(norm, &v, columns);
        assert_eq!(Penalty::unpowered(norm).conjugate(&direction, columns, 1.0), Ok(0.0));
    });
}

#[test]
fn a_planted_projection_is_recovered() {
    check(CASES, |(AnyNorm(norm), Pair { v: x, columns, .. }, Factor(factor))| {
        let push = factor * largest(&x);
        let v = zip(&x, &maximiser(norm, &x, columns), |x, normal| x + push * normal);
        let nearest = project(norm, &v, columns, plain::norm(norm, &x, columns));
        ROOT_FINDING_POINT.all_equal(&nearest, &x, largest(&v), "projection");
    });
}
