//! Which fold holds out each example.

use crate::error::{check_length, ensure};
use crate::kernel::{SortCompactly, first_largest, sorted_by_label};
use crate::random::Random;
use crate::{Dataset, Result, memory};
use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::Range;

const DEFAULT_FOLDS: usize = 5;

pub(super) struct Assignment {
    pub count: usize,
    pub ids: Vec<u32>,
}

impl Assignment {
    /// Shuffles each class, then deals the classes out in turn like one pack of cards. Folds differ
    /// by at most one example, overall and in each class. Rows of weight 0 are dealt last, and do
    /// not change the others' folds. Sets of labels are dealt by [`spread_labels`]. An observation of
    /// several rows goes with its heaviest.
    pub fn stratified(
        data: &Dataset<'_>,
        shares: &[f64],
        count: Option<usize>,
        seed: u64,
    ) -> Result<Self> {
        let heaviest = |rows: Range<usize>| rows.start + first_largest(&shares[rows]);
        let (labels, rows) = (data.labels, || data.observations().map(heaviest));
        let mut order = memory::collect(rows().filter(|&row| shares[row] > 0.0))?;
        let examples = order.len();
        let count = count.unwrap_or(DEFAULT_FOLDS.min(examples));
        ensure!(
            (2..=examples).contains(&count),
            InvalidOption,
            "folds is {count}; it must be from 2 to the number of examples, {examples}"
        );
        let mut random = Random::new(seed);
        if data.classes.is_multi_label() {
            random.shuffle(&mut order);
            order = spread_labels(data, &order, count)?;
        } else {
            order = sorted_by_label(&order, labels)?;
            order
                .chunk_by_mut(|&a, &b| labels[a] == labels[b])
                .for_each(|class| random.shuffle(class));
        }
        let mut ids = memory::filled(shares.len(), 0)?;
        let pack = order.into_iter().chain(rows().filter(|&row| shares[row] == 0.0));
        pack.enumerate().for_each(|(place, row)| ids[row] = (place % count) as u32);
        for members in data.observations() {
            let fold = ids[heaviest(members.clone())];
            ids[members].fill(fold);
        }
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
        let rows = (0..shares.len()).filter(|&row| shares[row] > 0.0);
        for (row, &label) in rows.flat_map(|row| core::iter::repeat(row).zip(data.labels_of(row))) {
            let (class, fold) = (&mut classes[label as usize], self.ids[row] as usize);
            let is_confined = class.examples == 0 || class.only_fold == Some(fold);
            *class = ClassPlacement {
                examples: class.examples + 1,
                only_fold: is_confined.then_some(fold),
            };
        }
        Ok(classes)
    }
}

/// Orders the `rows` so that dealing them out in turn spreads each label over the folds.
///
/// This is iterative stratification (Sechidis, Tsoumakas and Vlahavas 2011). The rarest label goes first.
/// Each of its examples joins the fold that has the fewest of it, and of those the emptiest.
fn spread_labels(data: &Dataset<'_>, rows: &[usize], folds: usize) -> Result<Vec<usize>> {
    let mut sizes = memory::filled(data.classes.len(), 0)?;
    rows.iter().flat_map(|&row| data.labels_of(row)).for_each(|&label| sizes[label as usize] += 1);
    let with_labels = |(at, &row): (usize, &usize)| {
        let sizes = &sizes;
        data.labels_of(row).iter().map(move |&label| (sizes[label as usize], label, at))
    };
    let mut pairs: Vec<(usize, u32, usize)> =
        memory::collect(rows.iter().enumerate().flat_map(with_labels))?;
    memory::reserve(&mut pairs, rows.len())?;
    // The examples with no label come last, as if all had one more.
    pairs.extend((0..rows.len()).map(|at| (usize::MAX, 0, at)));
    pairs.sort_compactly(Ord::cmp);
    pairs.dedup();

    let (mut fold_of, mut order) =
        (memory::filled(rows.len(), None)?, memory::filled(rows.len(), 0)?);
    let (mut dealt, mut shares) = (memory::filled(folds, 0)?, memory::filled(folds, 0)?);
    for members in pairs.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        shares.fill(0);
        members
            .iter()
            .filter_map(|member| fold_of[member.2])
            .for_each(|fold: usize| shares[fold] += 1);
        let open = (0..folds).map(|fold| Reverse((shares[fold], dealt[fold], fold)));
        let mut queue = BinaryHeap::from(memory::collect(open)?);
        for &(_, _, at) in members {
            while fold_of[at].is_none() {
                let Some(Reverse((share, _, fold))) = queue.pop() else { break };
                // A fold has the places fold, fold + folds, and so on. Past the end it is full.
                if let Some(place) = order.get_mut(fold + folds * dealt[fold]) {
                    (*place, fold_of[at], dealt[fold]) = (rows[at], Some(fold), dealt[fold] + 1);
                    queue.push(Reverse((share + 1usize, dealt[fold], fold)));
                }
            }
        }
    }
    Ok(order)
}

/// Where the examples of one class are.
#[derive(Clone, Copy, Default)]
pub(super) struct ClassPlacement {
    pub examples: usize,
    /// The fold that holds out all of them, and so is fitted without the class.
    pub only_fold: Option<usize>,
}
