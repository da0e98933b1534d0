//! The weights that a Newton step may move: the non-zero ones, the unpenalised ones, and the zero
//! ones whose gradients press hardest on their thresholds.

use crate::problem::regulariser::Regulariser;
use crate::problem::{Iterate, Problem};
use crate::quadratic::coordinate::CoordinateModel;
use crate::solver::certificate::Certifier;
use crate::{Penalty, Result, kernel, memory};
use alloc::vec::Vec;

/// The share of its threshold at which a fresh gradient joins. The step may carry it over.
pub(super) const CUTOFF: f64 = 0.97;

/// A zero weight, or a zero row, and its gradient over its threshold.
struct Candidate {
    level: f64,
    feature: u32,
    column: u32,
}

/// Keeps the `most` strongest, and gives the iterate rows for them and the unpenalised features.
fn admit(
    problem: &Problem,
    candidates: &mut Vec<Candidate>,
    most: usize,
    iterate: &mut Iterate,
) -> Result<()> {
    if candidates.len() > most {
        let key = |c: &Candidate| (c.feature, c.column);
        candidates.select_nth_unstable_by(most, |a, b| {
            b.level.total_cmp(&a.level).then(key(a).cmp(&key(b)))
        });
        candidates.truncate(most);
        candidates.sort_unstable_by_key(key);
    }
    let mut features = memory::collect(candidates.iter().map(|candidate| candidate.feature))?;
    features.dedup();
    iterate.include(&features)?;
    iterate.include(&problem.free)
}

/// For the l1 penalties. The set at most doubles in a step, since most of the violations that are
/// seen far from a solution go away on their own.
pub(super) fn choose_entries(
    problem: &Problem,
    certifier: &Certifier,
    regulariser: &Regulariser,
    cutoff: f64,
    iterate: &mut Iterate,
    model: &mut CoordinateModel,
) -> Result<()> {
    let (columns, by_feature) =
        (problem.columns, regulariser.penalty == Penalty::EXCLUSIVE_FEATURE);
    let mut candidates = Vec::new();
    for (feature, gradient, weights) in certifier.listed(iterate) {
        let own_threshold = by_feature.then(|| {
            let norm: f64 = weights.unwrap_or_default().iter().map(|w| w.abs()).sum();
            // An empty row has no threshold; its strongest weights go first.
            match norm > 0.0 {
                true => regulariser.strength * (problem.factors[feature as usize] * norm),
                false => 0.7 * kernel::largest(gradient),
            }
        });
        for (column, g) in gradient.iter().enumerate() {
            let threshold = own_threshold.unwrap_or(certifier.thresholds[column]);
            if g.abs() > cutoff * threshold && weights.is_none_or(|weights| weights[column] == 0.0)
            {
                memory::push(
                    &mut candidates,
                    Candidate { level: g.abs() / threshold, feature, column: column as u32 },
                )?;
            }
        }
    }
    let most = if by_feature { usize::MAX } else { iterate.nonzeros() + 20 * columns };
    admit(problem, &mut candidates, most, iterate)?;
    let (mut wanted, mut slot) = (memory::filled(iterate.weights.len(), false)?, 0);
    for candidate in &candidates {
        while iterate.features[slot] != candidate.feature {
            slot += 1;
        }
        wanted[slot * columns + candidate.column as usize] = true;
    }
    for feature in &problem.free {
        wanted[iterate.features.partition_point(|held| held < feature) * columns..][..columns]
            .fill(true);
    }
    model.select(problem, iterate, |slot, column, weight| {
        weight != 0.0 || wanted[slot * columns + column]
    })
}

/// For the Euclidean penalties: every feature, unless the penalty drops whole ones.
pub(super) fn choose_rows(
    problem: &Problem,
    certifier: &Certifier,
    regulariser: &Regulariser,
    iterate: &mut Iterate,
) -> Result<()> {
    if regulariser.penalty != Penalty::GROUP || regulariser.is_zero() {
        return iterate.include(&problem.all_features()?);
    }
    let mut candidates = Vec::new();
    for (feature, gradient, _) in
        certifier.listed(iterate).filter(|(_, _, weights)| weights.is_none())
    {
        let threshold = certifier.thresholds[0];
        let level = libm::sqrt(gradient.iter().map(|g| (g / threshold) * (g / threshold)).sum());
        if level > 0.999 {
            memory::push(&mut candidates, Candidate { level, feature, column: 0 })?;
        }
    }
    let most = iterate.features.len() + 10;
    admit(problem, &mut candidates, most, iterate)
}
