//! Columns that span the unpenalised features and the intercept, row after row.

use crate::design::View;
use crate::reduction::Reduction;
use crate::rounding::UNIT;
use crate::{Result, memory};
use alloc::vec::Vec;

/// One stored value.
#[derive(Clone, Copy, Default)]
pub(super) struct SizedValue {
    pub value: f64,
    /// What its error is relative to: itself, or all the terms that were combined into it.
    pub size: f64,
}

pub(super) struct Basis<'a> {
    /// It has this rank's rows.
    pub reduction: &'a dyn Reduction,
    starts: Vec<usize>,
    slots: Vec<u32>,
    values: Vec<f64>,
    sizes: Vec<f64>,
    /// What centring took from each column.
    pub centres: Vec<f64>,
    /// No value is further than this share of its size from the exact one.
    pub error: f64,
}

/// One row's stored values, by rising slot.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub slots: &'a [u32],
    pub values: &'a [f64],
    sizes: &'a [f64],
}

impl Row<'_> {
    pub fn entries(self) -> impl Iterator<Item = (usize, SizedValue)> {
        let entries =
            self.values.iter().zip(self.sizes).map(|(&value, &size)| SizedValue { value, size });
        self.slots.iter().map(|&slot| slot as usize).zip(entries)
    }
}

impl<'a> Basis<'a> {
    /// The intercept, if there is one, and `features`, on the view's `rows`.
    pub fn new(view: &View<'a>, features: &[u32], rows: &[u32]) -> Result<Self> {
        let first = usize::from(view.intercept);
        let mut places = memory::filled(view.targets.rows, None)?;
        (0u32..).zip(rows).for_each(|(place, &row)| places[row as usize] = Some(place));
        // A column that was mostly zeros, such as an indicator, gets them back and stays sparse.
        let (reduction, centre) = (view.targets.reduction, |feature| view.scaled_centre(feature));
        let zeros = |&feature: &u32| [view.column(feature as usize).count(-centre(feature)) as f64];
        let shift = |(&feature, [zeros]): (&u32, [f64; 1])| {
            if 2.0 * zeros >= view.targets.all_rows { centre(feature) } else { 0.0 }
        };
        let shifts = memory::collect(
            features.iter().zip(reduction.sums(features.iter().map(zeros))?).map(shift),
        )?;
        let for_each = |visit: &mut dyn FnMut(usize, usize, SizedValue)| {
            (0..first * rows.len())
                .for_each(|place| visit(place, 0, SizedValue { value: 1.0, size: 1.0 }));
            for ((slot, &feature), &shift) in (first..).zip(features).zip(&shifts) {
                view.column(feature as usize).for_each(|row, centred| {
                    let value = centred + shift;
                    let size = centred.abs() + if shift == 0.0 { 0.0 } else { value.abs() };
                    if let Some(place) = places[row].filter(|_| value != 0.0) {
                        visit(place as usize, slot, SizedValue { value, size });
                    }
                });
            }
        };
        // A counting sort by row. Filling moves each start down to its place.
        let mut starts = memory::filled(rows.len() + 2, 0)?;
        for_each(&mut |place, _, _| starts[place + 2] += 1);
        (2..starts.len()).for_each(|place| starts[place] += starts[place - 1]);
        let count = starts[rows.len() + 1];
        let mut slots = memory::filled(count, 0)?;
        let (mut values, mut sizes) = (memory::zeros(count)?, memory::zeros(count)?);
        for_each(&mut |place, slot, entry| {
            let at = &mut starts[place + 1];
            (slots[*at], values[*at], sizes[*at]) = (slot as u32, entry.value, entry.size);
            *at += 1;
        });
        starts.pop();
        let centres = features.iter().zip(&shifts).map(|(&t, shift)| view.scaled_centre(t) - shift);
        let centres = memory::collect(core::iter::repeat_n(0.0, first).chain(centres))?;
        // Centring rounds each value once, and so does undoing it.
        Ok(Self { reduction, starts, slots, values, sizes, centres, error: UNIT })
    }

    /// The columns that are not `removed`, and then those `added`, which have an entry in each row.
    pub fn revised(&self, removed: &[usize], added: &[Vec<SizedValue>]) -> Result<Self> {
        let (mut centres, mut new_slots) = (Vec::new(), memory::filled(self.columns(), None)?);
        for slot in (0..self.columns()).filter(|slot| !removed.contains(slot)) {
            new_slots[slot] = Some(centres.len());
            memory::push(&mut centres, self.centres[slot])?;
        }
        let kept = centres.len();
        memory::resize(&mut centres, kept + added.len(), 0.0)?;
        // A combination rounds its products and its sum.
        let error = self.error + if added.is_empty() { 0.0 } else { 2.0 * UNIT };
        let (starts, (slots, values, sizes)) = (memory::filled(1, 0)?, Default::default());
        let mut basis =
            Self { reduction: self.reduction, starts, slots, values, sizes, centres, error };
        for row in 0..self.rows() {
            let old =
                self.row(row).entries().filter_map(|(slot, entry)| Some((new_slots[slot]?, entry)));
            let new = (kept..).zip(added.iter().map(|column| column[row]));
            for (slot, entry) in old.chain(new).filter(|(_, entry)| entry.size > 0.0) {
                memory::push(&mut basis.slots, slot as u32)?;
                memory::push(&mut basis.values, entry.value)?;
                memory::push(&mut basis.sizes, entry.size)?;
            }
            memory::push(&mut basis.starts, basis.values.len())?;
        }
        Ok(basis)
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn columns(&self) -> usize {
        self.centres.len()
    }

    pub fn entries(&self) -> usize {
        self.values.len()
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Row<'_> {
        let span = self.starts[row]..self.starts[row + 1];
        let (slots, values) = (&self.slots[span.clone()], &self.values[span.clone()]);
        Row { slots, values, sizes: &self.sizes[span] }
    }

    /// A row's non-zero values as they were before centring.
    pub fn uncentred_values(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let values =
            self.row(row).entries().map(|(slot, entry)| (slot, entry.value + self.centres[slot]));
        values.filter(|&(_, value)| value != 0.0)
    }

    /// An entry's size before centring, if that is larger. The caller's rounding is relative to it.
    pub fn uncentred_size(&self, slot: usize, entry: SizedValue) -> f64 {
        entry.size.max((entry.value + self.centres[slot]).abs())
    }
}
