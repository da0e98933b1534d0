//! Sweeps over several ranks, with one exchange for a whole block of coordinates.
//!
//! A step `δ` of coordinate `j` changes the product of column `k` with the residuals by `δ·Gⱼₖ`. So with the
//! Gram matrix `G` of a block, summed once for each model, every rank takes the steps that one process
//! would from the products at the start of the block (Devarakonda, Fountoulakis, Demmel and Mahoney 2018).

use super::store::GramRoom;
use super::{ClassModel, Parabola};
use crate::kernel::Fma;
use crate::reduction::Reduction;
use crate::{Result, memory};
use alloc::vec::Vec;

/// The coordinates in a block. Its Gram matrix costs half as many sweeps' multiply-adds on dense data, and
/// far fewer on sparse.
const DENSE_WIDTH: usize = 64;
const SPARSE_WIDTH: usize = 256;

/// The Gram matrices of a class's blocks in turn. Each has the entries below its diagonal, by column.
#[derive(Default)]
pub(super) struct Grams {
    /// 0 where one rank has every example.
    width: usize,
    entries: Vec<f64>,
}

fn triangle(size: usize) -> usize {
    size * size.saturating_sub(1) / 2
}

impl ClassModel {
    /// The sums over this rank's examples that a model needs over all: those of its parabolas, and its
    /// Gram matrices.
    pub fn list_sums(
        &self,
        is_dense: bool,
        room: &mut GramRoom,
        sums: &mut Vec<f64>,
    ) -> Result<()> {
        for parabola in self.intercept.iter().chain(&self.parabolas) {
            let Parabola { gradient, moment, curvature, damping, .. } = *parabola;
            memory::reserve(sums, 4)?;
            sums.extend([gradient, moment, curvature, damping]);
        }
        for block in self.parabolas.chunks(Self::block_width(is_dense)) {
            let (columns, start) = (memory::collect(block.iter().map(|p| p.stored))?, sums.len());
            let gram = self.store.gram(&columns, self.roots.len(), room)?;
            memory::reserve(sums, triangle(block.len()))?;
            for (at, column) in gram.chunks(block.len()).enumerate() {
                sums.extend_from_slice(&column[at + 1..]);
            }
            sums[start..].iter_mut().for_each(|entry| *entry *= self.scale);
        }
        Ok(())
    }

    /// Takes the totals of [`Self::list_sums`] off the front of `sums`.
    pub fn take_sums(&mut self, is_dense: bool, sums: &mut &[f64]) -> Result<()> {
        let count = usize::from(self.intercept.is_some()) + self.parabolas.len();
        let (own, rest) = sums.split_at(4 * count);
        let parabolas = self.intercept.iter_mut().chain(&mut self.parabolas);
        for (parabola, &[gradient, moment, curvature, damping]) in parabolas.zip(own.as_chunks().0)
        {
            *parabola = Parabola { gradient, moment, curvature, damping, ..*parabola };
        }
        let width = Self::block_width(is_dense);
        let entries;
        (entries, *sums) =
            rest.split_at(self.parabolas.chunks(width).map(|b| triangle(b.len())).sum());
        self.grams = Grams { width, entries: memory::copied(entries)? };
        Ok(())
    }

    fn block_width(is_dense: bool) -> usize {
        if is_dense { DENSE_WIDTH } else { SPARSE_WIDTH }
    }
}

/// The products of one block's columns with the residuals of all the ranks, during a visit.
pub(super) struct BlockProducts<'a> {
    class: &'a ClassModel,
    reduction: &'a dyn Reduction,
    /// The intercept's, and then the block's.
    products: &'a mut [f64],
    /// The block's first coordinate, and how many it has.
    first: usize,
    count: usize,
}

impl<'a> BlockProducts<'a> {
    pub const ROOM: usize = 1 + SPARSE_WIDTH;

    /// Those of the first block, with the `intercept`'s own. `None` where one rank has every example.
    #[inline(always)]
    pub fn begin(
        class: &'a ClassModel,
        (reduction, room): (&'a dyn Reduction, &'a mut [f64]),
        (fma, residuals): (Fma, &[f32]),
        intercept: &mut f64,
    ) -> Option<Self> {
        if class.grams.width == 0 {
            return None;
        }
        let mut block = Self { class, reduction, products: room, first: 0, count: 0 };
        block.products[0] = *intercept;
        block.load(0, fma, residuals);
        *intercept = block.products[0];
        Some(block)
    }

    #[inline(always)]
    fn load(&mut self, first: usize, fma: Fma, residuals: &[f32]) {
        let ClassModel { parabolas, store, scale, grams, .. } = self.class;
        (self.first, self.count) = (first, grams.width.min(parabolas.len() - first));
        for (product, parabola) in self.products[1..=self.count].iter_mut().zip(&parabolas[first..])
        {
            *product = scale * store.dot(fma, parabola.stored, residuals);
        }
        self.reduction.sum(&mut self.products[usize::from(first > 0)..=self.count]);
    }

    /// The product of a coordinate. They must be asked for in turn.
    #[inline(always)]
    pub fn get(&mut self, at: usize, fma: Fma, residuals: &[f32]) -> f64 {
        if at == self.first + self.count {
            self.load(at, fma, residuals);
        }
        self.products[1 + at - self.first]
    }

    /// Carries a coordinate's step into the products of those after it.
    #[inline(always)]
    pub fn follow(&mut self, at: usize, change: f64) {
        let (Grams { width, entries }, within) = (&self.class.grams, at - self.first);
        let block = self.first / width * triangle(*width);
        let column = &entries[block + triangle(self.count) - triangle(self.count - within)..];
        let later = &mut self.products[2 + within..1 + self.count];
        crate::kernel::add_scaled(later, change, column);
    }
}
