//! Single-precision copies of some dense features, for products with a Hessian.

use super::View;
use crate::Result;
use crate::kernel::{self, Aligned, Strided, TRANSPOSED, vectorized};
use core::array::from_fn;

/// A panel has at most so many examples, and a whole number of the products' strips.
pub(crate) const TALLEST_PANEL: usize = 480;
const STRIP: usize = 32;
/// Features in one product, so that a strip of them stays in the nearest cache.
const BATCH: usize = 96;
/// The values in a cache line.
const LINE: usize = 16;

/// A copy in panels of examples, so that one stays in cache from its scores to its gradient.
///
/// Each panel has a column for each feature, then the intercept's. The last is filled up with zeros.
#[derive(Default)]
pub(crate) struct Panels {
    values: Aligned<f32>,
    pub height: usize,
    width: usize,
}

impl Panels {
    pub fn copy(&mut self, view: &View<'_>, features: &[u32]) -> Result<()> {
        let rows = view.targets.rows;
        let height = rows.div_ceil(rows.div_ceil(TALLEST_PANEL)).next_multiple_of(STRIP);
        (self.height, self.width) = (height, features.len() + 1);
        self.values.resize(rows.next_multiple_of(height) * self.width)?;
        let work = self.values.len();
        let panels = self.values.chunks_mut(height * self.width).enumerate();
        view.threads.for_each(work, panels, |(panel, values)| {
            let features =
                features.iter().map(|&feature| feature as usize).chain([view.features()]);
            vectorized!(for (out, feature) in values.chunks_mut(height).zip(features) {
                let x = &view.column(feature).0.values()[panel * height..];
                out.iter_mut().zip(x).for_each(|(out, &x)| *out = x as f32);
                out[x.len().min(height)..].fill(0.0);
            });
        });
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.values.len() / (self.height * self.width)
    }

    /// One panel's columns, one after another.
    pub fn get(&self, panel: usize) -> &[f32] {
        &self.values[panel * self.height * self.width..][..self.height * self.width]
    }

    /// `scores = panel·vector`. The scores hold one column after another.
    pub fn multiply(&self, panel: &[f32], vector: &[f32], scores: &mut [f32]) {
        let (stride, count) = (self.height, scores.len() / self.height);
        scores.fill(0.0);
        self.for_each_batch(panel, |first, x| {
            let out = Strided { values: &mut *scores, stride, count };
            kernel::add_combinations(x, &vector[first * count..], count, out);
        });
    }

    /// `out += panel'·residuals`.
    pub fn correlate(&self, panel: &[f32], residuals: &[f32], out: &mut [f32]) {
        let count = residuals.len() / self.height;
        let residuals = Strided { values: residuals, stride: self.height, count };
        self.for_each_batch(panel, |first, x| {
            kernel::add_dots(x, residuals, &mut out[first * count..])
        });
    }

    fn for_each_batch(&self, panel: &[f32], mut visit: impl FnMut(usize, &[&[f32]])) {
        for (at, batch) in panel.chunks(BATCH * self.height).enumerate() {
            let mut columns = batch.chunks(self.height);
            let x: [_; BATCH] = from_fn(|_| columns.next().unwrap_or_default());
            visit(at * BATCH, &x[..batch.len() / self.height]);
        }
    }
}

/// A copy example by example. A row has the features, the intercept's 1, and zeros up to its stride.
pub(crate) struct SingleRows {
    values: Aligned<f32>,
    pub stride: usize,
}

impl SingleRows {
    pub fn new(view: &View<'_>, features: &[u32]) -> Result<Self> {
        let (mut values, stride) =
            (Aligned::default(), (features.len() + 1).next_multiple_of(LINE));
        values.resize(view.targets.rows * stride)?;
        view.threads.for_each(
            values.len(),
            values.chunks_mut(TRANSPOSED * stride).enumerate(),
            |(block, rows)| {
                let features =
                    features.iter().map(|&feature| feature as usize).chain([view.features()]);
                for (slot, feature) in features.enumerate() {
                    let x = &view.column(feature).0.values()[block * TRANSPOSED..];
                    rows.chunks_exact_mut(stride).zip(x).for_each(|(row, &x)| row[slot] = x as f32);
                }
            },
        );
        Ok(Self { values, stride })
    }

    pub fn get(&self, row: usize) -> &[f32] {
        &self.values[row * self.stride..][..self.stride]
    }
}
