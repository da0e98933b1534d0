//! The log loss over all examples, in vector loops.
//!
//! Its derivative in the scores is kept as *slopes*, `P − Y`: a wrong class's probability, and for
//! the true class minus their sum. Unlike `P`, they keep their relative accuracy in a close fit.

use super::Problem;
use crate::kernel::{self, max, min, vectorized};

/// Examples handled at a time, so that their scores stay in cache between passes.
pub(crate) const BLOCK: usize = 512;

/// Where a Newton model takes its gradient, and where its Hessian.
#[derive(Clone, Copy)]
pub(crate) struct Slopes<'a> {
    pub gradient: &'a [f64],
    pub hessian: &'a [f64],
}

impl<'a> Slopes<'a> {
    pub fn exact(slopes: &'a [f64]) -> Self {
        Self { gradient: slopes, hessian: slopes }
    }
}

impl Problem {
    /// The log loss's ν.
    pub fn nu(&self) -> f64 {
        self.loss.nu().unwrap_or(1.0)
    }

    fn margin(&self) -> f64 {
        self.loss.margin().unwrap_or(0.0)
    }

    /// The mean log loss at these scores; also writes their slopes.
    pub fn log_loss(&self, scores: &[f64], slopes: &mut [f64]) -> f64 {
        let mut total = 0.0;
        for start in (0..self.rows).step_by(BLOCK) {
            let count = BLOCK.min(self.rows - start);
            let (scores, slopes) = (&scores[start..], &mut slopes[start..]);
            let (labels, losses) = (&self.labels[start..][..count], &mut [0.0; BLOCK][..count]);
            total += vectorized!({
                match self.columns {
                    1 => self.two_classes(labels, scores, slopes, losses),
                    _ => self.many_classes(labels, scores, slopes, losses),
                }
                kernel::dot(losses, &self.shares[start..])
            });
        }
        total / self.nu()
    }

    #[inline(always)]
    fn two_classes(&self, labels: &[u32], scores: &[f64], slopes: &mut [f64], losses: &mut [f64]) {
        let (count, margin, nu) = (labels.len(), self.margin(), self.nu());
        let (scores, slopes, losses) =
            (&scores[..count], &mut slopes[..count], &mut losses[..count]);
        for i in 0..count {
            let sign = if labels[i] == 1 { -1.0 } else { 1.0 };
            let logit = nu * (margin + sign * scores[i]);
            let small = kernel::exp(-logit.abs());
            losses[i] = max(0.0, logit) + kernel::ln_1p(small);
            slopes[i] = sign * (if logit > 0.0 { 1.0 } else { small }) / (1.0 + small);
        }
    }

    /// Logits are taken from the true class's, and the largest is factored out.
    #[inline(always)]
    fn many_classes(&self, labels: &[u32], scores: &[f64], slopes: &mut [f64], losses: &mut [f64]) {
        let (count, margin, nu) = (labels.len(), self.margin(), self.nu());
        let [own, top, rest, inverse] = &mut [[0.0; BLOCK]; 4];
        let (own, top) = (&mut own[..count], &mut top[..count]);
        let (rest, inverse, losses) =
            (&mut rest[..count], &mut inverse[..count], &mut losses[..count]);
        for i in 0..count {
            own[i] = scores[labels[i] as usize * self.rows + i];
        }
        for class in 0..self.columns {
            let scores = &scores[class * self.rows..][..count];
            let logits = &mut slopes[class * self.rows..][..count];
            for i in 0..count {
                let logit = nu * ((scores[i] - own[i]) + margin);
                logits[i] = if labels[i] == class as u32 { f64::NEG_INFINITY } else { logit };
                top[i] = max(top[i], logits[i]);
            }
        }
        for class in 0..self.columns {
            let terms = &mut slopes[class * self.rows..][..count];
            for i in 0..count {
                terms[i] = kernel::exp(terms[i] - top[i]);
                rest[i] += terms[i];
            }
        }
        for i in 0..count {
            let own_term = kernel::exp(-top[i]);
            losses[i] = top[i] + kernel::ln_1p((own_term - 1.0) + rest[i]);
            inverse[i] = 1.0 / (own_term + rest[i]);
        }
        for class in 0..self.columns {
            let slopes = &mut slopes[class * self.rows..][..count];
            for i in 0..count {
                let term = if labels[i] == class as u32 { -rest[i] } else { slopes[i] };
                slopes[i] = term * inverse[i];
            }
        }
    }

    /// Each example's share times the probability of its wrong classes.
    pub fn wrong_masses(&self, slopes: &[f64], masses: &mut [f64]) {
        let own = if self.columns == 1 { 0 } else { self.rows };
        for (row, (mass, &label)) in masses.iter_mut().zip(&self.labels).enumerate() {
            *mass = self.shares[row] * slopes[label as usize * own + row].abs();
        }
    }

    /// The slopes of equal probabilities.
    pub fn uniform_slopes(&self, slopes: &mut [f64]) {
        let uniform = 1.0 / self.columns.max(2) as f64;
        for (column, slopes) in slopes.chunks_mut(self.rows).enumerate() {
            for (slope, &label) in slopes.iter_mut().zip(&self.labels) {
                *slope = uniform - f64::from(u8::from(label == self.class_of(column)));
            }
        }
    }

    /// Makes nearly valid slopes those of probabilities: none negative, with sum 1.
    pub fn clamp_slopes(&self, slopes: &mut [f64]) {
        if self.columns == 1 {
            return vectorized!(for (slope, &label) in slopes.iter_mut().zip(&self.labels) {
                let sign = if label == 1 { -1.0 } else { 1.0 };
                *slope = sign * min(max(sign * *slope, 0.0), 1.0);
            });
        }
        vectorized!(for (block, labels) in self.labels.chunks(BLOCK).enumerate() {
            let (count, [wrong, shrink]) = (labels.len(), &mut [[0.0; BLOCK]; 2]);
            let (wrong, shrink) = (&mut wrong[..count], &mut shrink[..count]);
            for class in 0..self.columns {
                let slopes = &mut slopes[class * self.rows + block * BLOCK..][..count];
                for i in 0..count {
                    slopes[i] =
                        if labels[i] == class as u32 { 0.0 } else { min(max(slopes[i], 0.0), 1.0) };
                    wrong[i] += slopes[i];
                }
            }
            shrink
                .iter_mut()
                .zip(&*wrong)
                .for_each(|(shrink, &wrong)| *shrink = 1.0 / max(wrong, 1.0));
            for class in 0..self.columns {
                let slopes = &mut slopes[class * self.rows + block * BLOCK..][..count];
                for i in 0..count {
                    slopes[i] =
                        shrink[i] * if labels[i] == class as u32 { -wrong[i] } else { slopes[i] };
                }
            }
        });
    }

    /// The loss's part of the dual objective at `P = Y + θ·slopes`:
    /// `Σ sᵢ [H(Pᵢ)/ν + margin·(1 − P_iy) + (Pᵢ − Yᵢ)'offsetᵢ]`, with `H` the entropy.
    pub fn dual_loss(&self, slopes: &[f64], theta: f64) -> f64 {
        let block = |start: usize| vectorized!(self.dual_loss_of_block(start, slopes, theta));
        (0..self.rows).step_by(BLOCK).map(block).sum()
    }

    #[inline(always)]
    fn dual_loss_of_block(&self, start: usize, slopes: &[f64], theta: f64) -> f64 {
        let (count, margin, nu) = (BLOCK.min(self.rows - start), self.margin(), self.nu());
        let [entropy, wrong, shift] = &mut [[0.0; BLOCK]; 3];
        let (entropy, wrong, shift) =
            (&mut entropy[..count], &mut wrong[..count], &mut shift[..count]);
        let labels = &self.labels[start..][..count];
        for column in 0..self.columns {
            let at = column * self.rows + start;
            let slopes = &slopes[at..][..count];
            // With two classes the one slope's size is the wrong class's probability.
            let skipped = if self.columns == 1 { u32::MAX } else { column as u32 };
            for i in 0..count {
                let size = theta * slopes[i].abs();
                let p = if labels[i] == skipped { 0.0 } else { size };
                entropy[i] -= p * kernel::ln(p);
                wrong[i] += p;
            }
            if let Some(offsets) = &self.offsets {
                for (shift, (slope, o)) in shift.iter_mut().zip(slopes.iter().zip(&offsets[at..])) {
                    *shift += theta * slope * o;
                }
            }
        }
        for i in 0..count {
            let wrong = min(wrong[i], 1.0 - f64::EPSILON / 2.0);
            let own = (1.0 - wrong) * kernel::ln_1p(-wrong);
            entropy[i] = (entropy[i] - own) / nu + margin * wrong + shift[i];
        }
        kernel::dot(entropy, &self.shares[start..])
    }
}

/// The probability of a class, from its slope and whether it is the true one.
#[inline(always)]
pub(crate) fn probability(slope: f64, is_true: bool) -> f64 {
    if is_true { max(0.0, 1.0 + slope) } else { slope }
}

/// `p(1 − p)`: the loss's second derivative in one score, over ν.
#[inline(always)]
pub(crate) fn variance(slope: f64) -> f64 {
    max(0.0, slope.abs() * (1.0 - slope.abs()))
}

/// Replaces changes of the scores by `slopes + ν(diag p − pp')·change`.
pub(crate) fn linearise_slopes(problem: &Problem, slopes: &[f64], changes: &mut [f64]) {
    let nu = problem.nu();
    for (row, &label) in problem.labels.iter().enumerate() {
        if problem.columns == 1 {
            changes[row] = slopes[row] + nu * variance(slopes[row]) * changes[row];
            continue;
        }
        let own = label as usize * problem.rows + row;
        let others = (row..slopes.len()).step_by(problem.rows).filter(|&at| at != own);
        let mean: f64 = others.clone().map(|at| slopes[at] * (changes[at] - changes[own])).sum();
        let mut wrong = 0.0;
        for at in others {
            changes[at] =
                probability(slopes[at], false) * (1.0 + nu * (changes[at] - changes[own] - mean));
            wrong += changes[at];
        }
        changes[own] = -wrong;
    }
}
