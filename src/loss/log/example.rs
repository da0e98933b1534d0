//! The multiclass log loss (Vatashsky and Crammer, eq. 1), for one example:
//! `(1/ν) ln(1 + Σ_{k≠y} exp(ν(margin + z_k − z_y)))`.

use crate::kernel;
use libm::{exp, log1p};

/// The largest term is factored out, and the true class's derivative is minus the sum of the
/// others', so tiny losses and gradients keep their relative accuracy.
pub(crate) fn evaluate(
    margin: f64,
    nu: f64,
    scores: &[f64],
    label: usize,
    gradient: Option<&mut [f64]>,
) -> f64 {
    if let &[score] = scores {
        let mut pair = [0.0; 2];
        let loss = evaluate(margin, nu, &[0.0, score], label, Some(&mut pair));
        gradient.into_iter().for_each(|gradient| gradient[0] = pair[1]);
        return loss;
    }
    let shift = |k: usize| if k == label { 0.0 } else { margin };
    // Differences of scores come first: they overflow only to infinities, which exp absorbs.
    let lead = |k: usize, over: usize| (scores[k] - scores[over]) + (shift(k) - shift(over));
    let classes = 0..scores.len();
    let top = classes.clone().fold(label, |top, k| if lead(k, top) > 0.0 { k } else { top });
    let term = |k: usize| exp(nu * lead(k, top).min(0.0));
    let rest: f64 = classes.clone().filter(|&k| k != top).map(term).sum();
    if let Some(gradient) = gradient {
        classes.for_each(|k| gradient[k] = if k == label { 0.0 } else { term(k) / (1.0 + rest) });
        gradient[label] = -gradient.iter().sum::<f64>();
    }
    lead(top, label) + log1p(rest) / nu
}

/// `π_k ∝ u_k (1 − u_k + e^(−ν·margin) u_k)` with `u = softmax(νz)`.
///
/// Divided by the top class's share, with `e_k = exp(ν(z_k − z_top))` and `R = Σ_{k≠top} e_k`, this
/// is `R + d` for the top class and `e_k (1 + R − e_k + d e_k)` for the others, where
/// `d = e^(−ν·margin)`. All can underflow together, so they are scaled by the larger of `d` and the
/// runner-up's `e_k`.
pub(crate) fn probabilities(margin: f64, nu: f64, scores: &mut [f64]) {
    let top = kernel::first_largest(scores);
    let top_score = scores[top];
    scores.iter_mut().for_each(|score| *score = nu * (*score - top_score));
    scores[top] = f64::NEG_INFINITY;
    let log_scale = scores.iter().copied().fold(-nu * margin, f64::max);
    let (scale, discount) = (exp(log_scale), exp(-nu * margin));
    scores.iter_mut().for_each(|logit| *logit = exp(*logit - log_scale));
    let rest: f64 = scores.iter().sum();
    for term in scores.iter_mut() {
        *term *= 1.0 + scale * (rest - *term + discount * *term);
    }
    scores[top] = rest + exp(-nu * margin - log_scale);
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|term| *term /= total);
}
