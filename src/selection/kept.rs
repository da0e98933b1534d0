//! Each example's scores under the fits that held it out, if the caller wants them.

use super::{FoldScores, Folds};
use crate::data::Columns;
use crate::error::error;
use crate::{Model, PathPoint, Result, memory};
use alloc::vec::Vec;

/// All the rows of one fold, those of weight 0 too.
pub(super) struct FoldRows {
    x: Columns,
    offsets: Option<Vec<f64>>,
}

impl FoldRows {
    /// Appends a fit's scores: rows by the columns of the weights.
    pub fn record(&self, fit: PathPoint<'_>, kept: &mut Vec<f64>) -> Result<()> {
        let (classes, first) = fit.score_layout();
        let mut scores = memory::zeros(memory::area(self.x.height(), classes)?)?;
        fit.scores_of_columns(&self.x, self.offsets.as_deref(), &mut scores)
            .map_err(|cause| error!(InvalidInput, "among the held-out examples, {cause}"))?;
        memory::reserve(kept, self.x.height() * (classes - first))?;
        scores.chunks(classes).for_each(|row| kept.extend_from_slice(&row[first..]));
        Ok(())
    }
}

impl Folds<'_> {
    fn members(&self, fold: usize) -> Result<Vec<u32>> {
        memory::collect(
            (0..).zip(self.ids()).filter(|row| *row.1 as usize == fold).map(|row| row.0),
        )
    }

    pub(super) fn rows_of(&self, fold: usize) -> Result<FoldRows> {
        let (data, rows) = (self.data.dataset(), self.members(fold)?);
        let columns = data.classes.columns();
        let of_rows = |all: &[f64]| {
            memory::collect(
                rows.iter().flat_map(|&row| &all[row as usize * columns..][..columns]).copied(),
            )
        };
        Ok(FoldRows {
            x: Columns::new(&data.x, &rows)?,
            offsets: data.offsets.map(of_rows).transpose()?,
        })
    }

    /// Whether a fold has what [`FoldRows::record`] writes for each of its lambdas and curves, or needs none.
    pub(super) fn has_kept(&self, fold: usize, scores: &FoldScores) -> Result<bool> {
        let fits = scores.values().len() * (1 + self.strengths.len());
        let columns = self.data.dataset().classes.columns();
        Ok(!self.keeps_scores || scores.kept.len() == fits * self.members(fold)?.len() * columns)
    }

    /// The scores of one curve, for each lambda of the model, with the examples in their own order.
    pub(super) fn gather_kept(
        &self,
        model: &Model,
        scores: &[&FoldScores],
        curve: usize,
    ) -> Result<Vec<f64>> {
        let (columns, curves) = (model.classes.columns(), 1 + self.strengths.len());
        let slab = memory::area(self.ids().len(), columns)?;
        let mut all = memory::zeros(memory::area(model.points.len(), slab)?)?;
        for (fold, scores) in scores.iter().enumerate() {
            let rows = self.members(fold)?;
            for (index, out) in all.chunks_mut(slab).enumerate() {
                let fit = index * curves + super::refits::curve_at(model, index, curve);
                let kept = scores.kept[fit * rows.len() * columns..].chunks(columns);
                for (&row, kept) in rows.iter().zip(kept) {
                    out[row as usize * columns..][..columns].copy_from_slice(kept);
                }
            }
        }
        Ok(all)
    }
}
