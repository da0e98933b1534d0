//! Labelled examples, and the measures of a fit's scores on them.

use super::tally::{ClassMetrics, Tally};
use crate::error::ensure;
use crate::kernel::first_largest;
use crate::{Classes, Dataset, Loss, Result, memory};
use alloc::vec::Vec;

/// A measure, and its standard error over the examples.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub value: f64,
    pub standard_error: f64,
}

impl Estimate {
    /// The delta method. An influence is `sᵢ ∂value/∂sᵢ`, for the weight `sᵢ` of one example, or of
    /// one fold.
    pub fn new(value: f64, influences: impl Iterator<Item = f64>) -> Self {
        let (count, squares) = influences.fold((0.0, 0.0), |(n, sum), u| (n + 1.0, sum + u * u));
        let variance = if count > 1.0 { squares * count / (count - 1.0) } else { 0.0 };
        Self { value, standard_error: libm::sqrt(variance) }
    }
}

/// Some rows of a data set, all of positive weight. Scores have one row for each.
pub(crate) struct Examples {
    pub rows: Vec<u32>,
    pub labels: Vec<u32>,
    /// The caller's weights over `unit`, a power of two, so that sums are exact and in range.
    pub weights: Vec<f64>,
    pub unit: f64,
    pub classes: usize,
}

impl Examples {
    /// The rows that are `chosen`, of which one at least must have a positive weight.
    pub fn new(data: &Dataset<'_>, chosen: impl Fn(usize) -> bool) -> Result<Self> {
        let given = |row: u32| data.weights.map_or(1.0, |weights| weights[row as usize]);
        let all = 0..data.x.rows() as u32;
        let rows = memory::collect(all.filter(|&row| chosen(row as usize) && given(row) > 0.0))?;
        let unit = Self::unit_of(rows.iter().map(|&row| given(row)));
        Ok(Self {
            labels: memory::collect(rows.iter().map(|&row| data.labels[row as usize]))?,
            weights: memory::collect(rows.iter().map(|&row| given(row) / unit))?,
            rows,
            unit,
            classes: data.classes.len(),
        })
    }

    /// The largest power of two that is at most the largest weight.
    pub fn unit_of(weights: impl Iterator<Item = f64>) -> f64 {
        libm::ldexp(0.5, libm::frexp(weights.fold(0.0, f64::max)).1)
    }

    /// All rows, labelled by position in `known`. Other classes follow; their names are returned.
    pub fn for_model<'a>(data: &Dataset<'a>, known: &Classes) -> Result<(Self, Vec<&'a str>)> {
        let (positions, unknown) = data.classes.match_to(known)?;
        let mut examples = Self::new(data, |_| true)?;
        examples.labels.iter_mut().for_each(|label| *label = positions[*label as usize]);
        examples.classes = known.len() + unknown.len();
        ensure!(
            examples.iter().any(|(label, _)| label < known.len()),
            InvalidInput,
            "no example has one of the model's classes: the data has labels such as {:?}, and the \
             model such as {:?}",
            unknown[0],
            known.names()[0]
        );
        Ok((examples, unknown))
    }

    /// Each example's class and weight.
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.labels.iter().zip(&self.weights).map(|(&label, &weight)| (label as usize, weight))
    }

    /// These examples' rows of a table with `width` values for each row of the data.
    pub fn select(&self, table: &[f64], width: usize) -> Result<Vec<f64>> {
        let mut selected = memory::with_capacity(self.rows.len() * width)?;
        for &row in &self.rows {
            selected.extend_from_slice(&table[row as usize * width..][..width]);
        }
        Ok(selected)
    }

    pub fn predictions(&self, scores: &[f64]) -> Result<Vec<u32>> {
        let rows = scores.chunks(scores.len() / self.rows.len());
        memory::collect(rows.map(|row| first_largest(row) as u32))
    }

    pub fn mean(&self, values: impl Iterator<Item = f64> + Clone) -> Estimate {
        let total: f64 = self.weights.iter().sum();
        let pairs = values.zip(&self.weights);
        let mean = pairs.clone().map(|(value, weight)| weight * value).sum::<f64>() / total;
        Estimate::new(mean, pairs.map(|(value, weight)| weight / total * (value - mean)))
    }

    /// A probability counts as at least `floor`. Leaves probabilities in place of the scores.
    pub fn log_loss(&self, loss: Loss, scores: &mut [f64], floor: f64) -> Result<Estimate> {
        let mut losses = memory::with_capacity(self.rows.len())?;
        for (row, (label, _)) in scores.chunks_mut(scores.len() / self.rows.len()).zip(self.iter())
        {
            losses.push(log_loss_of(loss, row, label, floor)?);
        }
        Ok(self.mean(losses.iter().copied()))
    }

    pub fn error(&self, predicted: &[u32]) -> Estimate {
        self.mean(self.labels.iter().zip(predicted).map(|(a, b)| f64::from(u8::from(a != b))))
    }

    pub fn macro_f1(&self, predicted: &[u32]) -> Result<Estimate> {
        let tally = Tally::new(self, predicted)?;
        let present = tally.present().count() as f64;
        // F1 = 2·correct/mentions, and an example mentions its true and its predicted class.
        let influences = self.iter().zip(predicted).filter(|((_, weight), _)| *weight > 0.0).map(
            |((actual, weight), &chosen)| {
                let hit = f64::from(u8::from(actual == chosen as usize));
                let change = |class: ClassMetrics| weight / class.mentions() * (hit - class.f1());
                (change(tally.classes[actual]) + change(tally.classes[chosen as usize])) / present
            },
        );
        Ok(Estimate::new(tally.macro_average(ClassMetrics::f1), influences))
    }

    /// The chance that an example of class 1 outscores one of class 0, with ties counting a half.
    /// Scores come in pairs `(0, z)`. Without both classes there is none.
    pub fn auc(&self, scores: &[f64]) -> Result<Option<Estimate>> {
        let (score, class) = (|at: usize| scores[2 * at + 1], |at: usize| self.labels[at] as usize);
        let mut order = memory::collect((0..self.rows.len()).filter(|&at| class(at) < 2))?;
        order.sort_unstable_by(|&a, &b| score(a).total_cmp(&score(b)).then(a.cmp(&b)));
        let sums = |members: &[usize]| {
            let mut sums = [0.0; 2];
            members.iter().for_each(|&at| sums[class(at)] += self.weights[at]);
            sums
        };
        let totals = sums(&order);
        if totals.contains(&0.0) {
            return Ok(None);
        }
        // For each example: its share of its class, and the share of the other class that it is
        // rightly ranked against.
        let mut placements = memory::with_capacity(order.len())?;
        let (mut below, mut area) = ([0.0; 2], 0.0);
        for ties in order.chunk_by(|&a, &b| score(a) == score(b)) {
            let tied = sums(ties);
            let outranked = [0, 1].map(|k| (below[k] + 0.5 * tied[k]) / totals[k]);
            let right = [1.0 - outranked[1], outranked[0]];
            let share = |at: usize| self.weights[at] / totals[class(at)];
            placements.extend(ties.iter().map(|&at| (share(at), right[class(at)])));
            area += tied[1] * right[1];
            below = [below[0] + tied[0], below[1] + tied[1]];
        }
        let area = (area / totals[1]).min(1.0);
        let influences = placements.iter().map(|(share, right)| share * (right - area));
        Ok(Some(Estimate::new(area, influences)))
    }
}

/// One example's part of [`Examples::log_loss`].
pub(super) fn log_loss_of(loss: Loss, scores: &mut [f64], label: usize, floor: f64) -> Result<f64> {
    loss.probabilities(scores)?;
    let probability = scores.get(label).copied().unwrap_or(0.0);
    Ok(-libm::log(probability.clamp(floor, 1.0 - f64::EPSILON)))
}
