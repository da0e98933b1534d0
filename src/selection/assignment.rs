//! Which fold holds out each example.

use crate::error::{check_length, ensure};
use crate::random::Random;
use crate::{Dataset, Result, memory};
use alloc::vec::Vec;

const DEFAULT_FOLDS: usize = 5;

pub(super) struct Assignment {
    pub count: usize,
    pub ids: Vec<u32>,
}

impl Assignment {
    /// Shuffles each class, then deals the classes out in turn like one pack of cards. Folds differ
    /// by at most one example, overall and in each class. Rows of weight 0 are dealt last, and do
    /// not change the others' folds.
    pub fn stratified(
        labels: &[u32],
        shares: &[f64],
        count: Option<usize>,
        seed: u64,
    ) -> Result<Self> {
        let rows = || 0..labels.len();
        let mut order = memory::collect(rows().filter(|&row| shares[row] > 0.0))?;
        let examples = order.len();
        let count = count.unwrap_or(DEFAULT_FOLDS.min(examples));
        ensure!(
            (2..=examples).contains(&count),
            InvalidOption,
            "folds is {count}; it must be from 2 to the number of examples, {examples}"
        );
        order.sort_unstable_by_key(|&row| (labels[row], row));
        let mut random = Random::new(seed);
        order.chunk_by_mut(|&a, &b| labels[a] == labels[b]).for_each(|class| random.shuffle(class));
        let mut ids = memory::filled(labels.len(), 0)?;
        let pack = order.into_iter().chain(rows().filter(|&row| shares[row] == 0.0));
        pack.enumerate().for_each(|(place, row)| ids[row] = (place % count) as u32);
        Ok(Self { count, ids })
    }

    /// The caller's folds, renumbered from 0.
    pub fn given(numbers: &[u32], shares: &[f64]) -> Result<Self> {
        check_length("fold-ids", numbers.len(), shares.len())?;
        let mut distinct = memory::copied(numbers)?;
        distinct.sort_unstable();
        distinct.dedup();
        let count = distinct.len();
        ensure!(count >= 2, InvalidInput, "fold-ids names one fold; at least 2 are needed");
        let rank = |number: &u32| distinct.partition_point(|other| other < number) as u32;
        let assignment = Self { count, ids: memory::collect(numbers.iter().map(rank))? };
        for (number, total) in distinct.iter().zip(assignment.totals(shares.iter().copied())?) {
            ensure!(total > 0.0, InvalidInput, "fold {number} has a total weight of 0");
        }
        Ok(assignment)
    }

    /// For each fold, the sum of its examples' values.
    pub fn totals(&self, values: impl Iterator<Item = f64>) -> Result<Vec<f64>> {
        let mut totals = memory::zeros(self.count)?;
        self.ids.iter().zip(values).for_each(|(&id, value)| totals[id as usize] += value);
        Ok(totals)
    }

    /// How each class's examples of positive weight are spread over the folds.
    pub fn spread(&self, data: &Dataset<'_>, shares: &[f64]) -> Result<Vec<ClassPlacement>> {
        let mut classes = memory::filled(data.classes.len(), ClassPlacement::default())?;
        for row in (0..shares.len()).filter(|&row| shares[row] > 0.0) {
            let (class, fold) = (&mut classes[data.labels[row] as usize], self.ids[row] as usize);
            let is_confined = class.examples == 0 || class.only_fold == Some(fold);
            *class = ClassPlacement {
                examples: class.examples + 1,
                only_fold: is_confined.then_some(fold),
            };
        }
        Ok(classes)
    }
}

/// Where the examples of one class are.
#[derive(Clone, Copy, Default)]
pub(super) struct ClassPlacement {
    pub examples: usize,
    /// The fold that holds out all of them, and so is fitted without the class.
    pub only_fold: Option<usize>,
}
