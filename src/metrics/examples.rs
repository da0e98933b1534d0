//! Labelled examples, and the measures of a fit's scores on them.

use super::lists::{LabelLists, Mention};
use super::tally::{ClassMetrics, Tally};
use crate::error::ensure;
use crate::{Classes, Dataset, Result, memory};
use alloc::vec::Vec;
use core::ops::Range;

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
    pub labels: LabelLists,
    /// The caller's weights over `unit`, a power of two, so that sums are exact and in range.
    pub weights: Vec<f64>,
    pub unit: f64,
    pub classes: usize,
    /// The first row of each example's observation. It is empty if every row stands alone.
    observations: Vec<u32>,
}

impl Examples {
    /// The rows that are `chosen`, of which one at least must have a positive weight.
    pub fn new(data: &Dataset<'_>, chosen: impl Fn(usize) -> bool) -> Result<Self> {
        let given = |row: u32| data.weights.map_or(1.0, |weights| weights[row as usize]);
        let all = 0..data.x.rows() as u32;
        let rows = memory::collect(all.filter(|&row| chosen(row as usize) && given(row) > 0.0))?;
        let unit = Self::unit_of(rows.iter().map(|&row| given(row)));
        let mut labels = LabelLists::new(data.classes.is_multi_label());
        rows.iter()
            .try_for_each(|&row| labels.push(data.labels_of(row as usize).iter().copied()))?;
        let mut observations = Vec::new();
        if data.observations.is_some() {
            let firsts = data
                .observations()
                .flat_map(|rows| core::iter::repeat_n(rows.start as u32, rows.len()));
            let firsts = memory::collect(firsts)?;
            observations = memory::collect(rows.iter().map(|&row| firsts[row as usize]))?;
        }
        Ok(Self {
            observations,
            labels,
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
        ensure!(
            known.is_multi_label() || !data.classes.is_multi_label(),
            InvalidInput,
            "the examples are multi-label, but the model predicts one class"
        );
        let mut examples = Self::new(data, |_| true)?;
        let given =
            core::mem::replace(&mut examples.labels, LabelLists::new(known.is_multi_label()));
        for at in 0..given.len() {
            examples.labels.push(given.of(at).iter().map(|&label| positions[label as usize]))?;
        }
        examples.classes = known.len() + unknown.len();
        let labels = &examples.labels.all;
        ensure!(
            labels.is_empty() || labels.iter().any(|&label| (label as usize) < known.len()),
            InvalidInput,
            "no example has one of the model's classes: the data has labels such as {:?}, and the \
             model such as {:?}",
            unknown[0],
            known.names()[0]
        );
        Ok((examples, unknown))
    }

    /// These examples' rows of a table with `width` values for each row of the data.
    pub fn select(&self, table: &[f64], width: usize) -> Result<Vec<f64>> {
        let mut selected = memory::with_capacity(self.rows.len() * width)?;
        for &row in &self.rows {
            selected.extend_from_slice(&table[row as usize * width..][..width]);
        }
        Ok(selected)
    }

    pub fn predictions(&self, scores: &[f64]) -> Result<LabelLists> {
        let mut predicted = LabelLists::new(self.labels.is_multi_label());
        scores
            .chunks(scores.len() / self.rows.len())
            .try_for_each(|row| predicted.push_prediction(row))?;
        Ok(predicted)
    }

    pub fn mean(&self, values: impl Iterator<Item = f64> + Clone) -> Estimate {
        let total: f64 = self.weights.iter().sum();
        let pairs = values.zip(&self.weights);
        let mean = pairs.clone().map(|(value, weight)| weight * value).sum::<f64>() / total;
        Estimate::new(mean, pairs.map(|(value, weight)| weight / total * (value - mean)))
    }

    /// The examples that make one observation with this one.
    pub fn observation_of(&self, example: usize) -> Range<usize> {
        let Some(own) = self.observations.get(example) else { return example..example + 1 };
        let before = self.observations[..example].iter().rev().take_while(|&id| id == own).count();
        example - before
            ..example + self.observations[example..].iter().take_while(|&id| id == own).count()
    }

    /// The share of the examples whose class, or whole set of labels, was predicted.
    pub fn accuracy(&self, predicted: &LabelLists) -> f64 {
        let is_right = |at: usize| f64::from(self.labels.of(at) == predicted.of(at));
        self.mean((0..self.rows.len()).map(is_right)).value
    }

    /// The share of wrong classes. For sets of labels it is the Hamming loss.
    pub fn error(&self, predicted: &LabelLists) -> Estimate {
        // A wrong class is one missed, and one wrongly predicted.
        let most = if self.labels.is_multi_label() { self.classes } else { 2 };
        let mistakes =
            |at| self.labels.mentions(predicted, at).filter(|label| !label.is_correct()).count();
        self.mean((0..self.rows.len()).map(|at| mistakes(at) as f64 / most as f64))
    }

    /// The macro-F1, or if `is_micro` the F1 of all the classes as one.
    pub fn f1(&self, predicted: &LabelLists, is_micro: bool) -> Result<Estimate> {
        let tally = Tally::new(self, predicted)?;
        let (pooled, terms) = (tally.pooled(), if is_micro { 1 } else { tally.averaged().count() });
        // F1 = 2·correct/mentions, and a correct label is mentioned twice.
        let change = |mention: Mention| {
            let class = if is_micro { pooled } else { tally.classes[mention.label] };
            let change = if mention.is_correct() { 2.0 - 2.0 * class.f1() } else { -class.f1() };
            change / class.mentions()
        };
        let examples = self.weights.iter().enumerate().filter(|example| *example.1 > 0.0);
        let influences = examples.map(|(at, weight)| {
            weight * self.labels.mentions(predicted, at).map(change).sum::<f64>() / terms as f64
        });
        let value = if is_micro { pooled.f1() } else { tally.macro_average(ClassMetrics::f1) };
        Ok(Estimate::new(value, influences))
    }

    /// The examples of classes 0 and 1, by rising score. Scores come in pairs `(0, z)`.
    pub fn ranked(&self, scores: &[f64]) -> Result<Vec<usize>> {
        let mut order =
            memory::collect((0..self.rows.len()).filter(|&at| self.labels.all[at] < 2))?;
        order.sort_unstable_by(|&a, &b| {
            scores[2 * a + 1].total_cmp(&scores[2 * b + 1]).then(a.cmp(&b))
        });
        Ok(order)
    }

    /// The weights of classes 0 and 1 among some of those examples.
    pub fn weights_of_two(&self, members: &[usize]) -> [f64; 2] {
        let mut sums = [0.0; 2];
        members.iter().for_each(|&at| sums[self.labels.all[at] as usize] += self.weights[at]);
        sums
    }

    /// The chance that an example of class 1 outscores one of class 0, with ties counting a half.
    /// Scores come in pairs `(0, z)`. Without both classes there is none.
    pub fn auc(&self, scores: &[f64]) -> Result<Option<Estimate>> {
        let (score, class) =
            (|at: usize| scores[2 * at + 1], |at: usize| self.labels.all[at] as usize);
        let (order, sums) = (self.ranked(scores)?, |members| self.weights_of_two(members));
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
