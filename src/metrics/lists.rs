//! The true or the predicted labels of some examples.

use crate::kernel::first_largest;
use crate::{Result, memory};
use alloc::vec::Vec;

/// One class for each example, or on multi-label data a set of labels.
pub(crate) struct LabelLists {
    /// One example's after another. A set is in rising order.
    pub all: Vec<u32>,
    /// For sets, where each example's ends.
    ends: Option<Vec<usize>>,
}

/// A label that an example has, or is predicted to have.
#[derive(Clone, Copy)]
pub(crate) struct Mention {
    pub label: usize,
    pub is_actual: bool,
    pub is_predicted: bool,
}

impl Mention {
    pub fn is_correct(self) -> bool {
        self.is_actual && self.is_predicted
    }
}

impl LabelLists {
    pub fn new(is_multi_label: bool) -> Self {
        Self { all: Vec::new(), ends: is_multi_label.then(Vec::new) }
    }

    pub fn is_multi_label(&self) -> bool {
        self.ends.is_some()
    }

    /// The number of examples.
    pub fn len(&self) -> usize {
        self.ends.as_ref().map_or(self.all.len(), Vec::len)
    }

    /// Adds an example. Its labels may come in any order, and repeat.
    pub fn push(&mut self, mut labels: impl Iterator<Item = u32>) -> Result<()> {
        let start = self.all.len();
        labels.try_for_each(|label| memory::push(&mut self.all, label))?;
        let Some(ends) = &mut self.ends else { return Ok(()) };
        self.all[start..].sort_unstable();
        let mut end = start;
        for at in start..self.all.len() {
            if end == start || self.all[at] != self.all[end - 1] {
                (self.all[end], end) = (self.all[at], end + 1);
            }
        }
        self.all.truncate(end);
        memory::push(ends, end)
    }

    /// Adds what these scores predict for an example.
    pub fn push_prediction(&mut self, scores: &[f64]) -> Result<()> {
        match self.is_multi_label() {
            true => {
                self.push((0..).zip(scores).filter(|label| *label.1 > 0.0).map(|label| label.0))
            }
            false => memory::push(&mut self.all, first_largest(scores) as u32),
        }
    }

    pub fn of(&self, example: usize) -> &[u32] {
        let Some(ends) = &self.ends else { return &self.all[example..=example] };
        &self.all[example.checked_sub(1).map_or(0, |before| ends[before])..ends[example]]
    }

    /// An example's true labels, which these are, and then those that were wrongly predicted.
    pub fn mentions<'a>(
        &'a self,
        predicted: &'a Self,
        example: usize,
    ) -> impl Iterator<Item = Mention> + Clone + 'a {
        let (actual, predicted) = (self.of(example), predicted.of(example));
        let is_in = |set: &[u32], label: &u32| set.binary_search(label).is_ok();
        let wrong = predicted.iter().filter(move |label| !is_in(actual, label));
        actual.iter().chain(wrong).map(move |label| Mention {
            label: *label as usize,
            is_actual: is_in(actual, label),
            is_predicted: is_in(predicted, label),
        })
    }
}
