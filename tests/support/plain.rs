//! Slow and obvious versions of the norms, which share no code with the library.

use proxfit::{Grouping, MixedNorm};

pub fn largest(v: &[f64]) -> f64 {
    v.iter().fold(0.0, |top, x| x.abs().max(top))
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn map(v: &[f64], f: impl Fn(f64) -> f64) -> Vec<f64> {
    v.iter().map(|&x| f(x)).collect()
}

pub fn zip(a: &[f64], b: &[f64], f: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    a.iter().zip(b).map(|(&a, &b)| f(a, b)).collect()
}

/// A power of two near the largest magnitude, and normal: dividing by it is exact, and keeps
/// products in range.
pub fn unit(v: &[f64]) -> f64 {
    2f64.powi(largest(v).max(f64::MIN_POSITIVE).log2().floor() as i32)
}

pub fn lp(v: &[f64], p: f64) -> f64 {
    let top = largest(v);
    if top == 0.0 || p.is_infinite() {
        return top;
    }
    top * v.iter().map(|x| (x.abs() / top).powf(p)).sum::<f64>().powf(1.0 / p)
}

pub fn conjugate_exponent(p: f64) -> f64 {
    1.0 + 1.0 / (p - 1.0)
}

/// The positions of each group's entries.
pub fn positions(length: usize, columns: usize, by: Grouping) -> Vec<Vec<usize>> {
    match by {
        Grouping::Class => {
            (0..columns).map(|first| (first..length).step_by(columns).collect()).collect()
        }
        Grouping::Feature => {
            (0..length).step_by(columns).map(|first| (first..first + columns).collect()).collect()
        }
    }
}

pub fn groups(w: &[f64], columns: usize, by: Grouping) -> Vec<Vec<f64>> {
    let positions = positions(w.len(), columns, by);
    positions.iter().map(|group| group.iter().map(|&at| w[at]).collect()).collect()
}

fn lpq(w: &[f64], columns: usize, p: f64, q: f64, by: Grouping) -> f64 {
    let unit = unit(w);
    let groups = groups(&map(w, |x| x / unit), columns, by);
    unit * lp(&groups.iter().map(|group| lp(group, p)).collect::<Vec<_>>(), q)
}

pub fn norm(norm: MixedNorm, w: &[f64], columns: usize) -> f64 {
    lpq(w, columns, norm.p(), norm.q(), norm.by())
}

pub fn dual_norm(norm: MixedNorm, w: &[f64], columns: usize) -> f64 {
    lpq(w, columns, conjugate_exponent(norm.p()), conjugate_exponent(norm.q()), norm.by())
}
