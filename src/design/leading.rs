//! The directions among the examples that many columns share, as in spectra or gene expression.

use super::View;
use crate::kernel::{self, vectorized};
use crate::random::Random;
use crate::{Result, memory};
use alloc::vec::Vec;

/// Steps of subspace iteration. A direction that stands out is found in very few.
const ITERATIONS: usize = 3;
/// Independent columns give eigenvalues up to 4 times their mean. One over this multiple is shared.
const STANDS_OUT: f64 = 8.0;
/// There are at least so many columns for each direction.
const COLUMNS_PER_DIRECTION: usize = 4;

/// The leading left singular vectors of some columns, each scaled to unit length.
#[derive(Default)]
pub(crate) struct LeadingDirections {
    /// One after another, with a value for each example.
    pub vectors: Vec<f64>,
    /// How many columns they were found from.
    pub columns: usize,
}

impl LeadingDirections {
    pub const MOST: usize = 8;

    pub fn new(view: &View<'_>, features: &[u32]) -> Result<Self> {
        let (rows, columns) = (view.targets.rows, features.len());
        let count = Self::MOST.min(columns.min(rows) / COLUMNS_PER_DIRECTION);
        let random = &mut Random::new(0);
        let mut vectors = memory::collect((0..count * rows).map(|_| random.uniform() - 0.5))?;
        let mut eigenvalues = [0.0; Self::MOST];
        for _ in 0..ITERATIONS {
            let mut images = memory::zeros(vectors.len())?;
            for column in features.iter().map(|&feature| view.column(feature as usize)) {
                let squares = vectorized!(column.squares()).max(f64::MIN_POSITIVE);
                for (image, vector) in images.chunks_mut(rows).zip(vectors.chunks(rows)) {
                    column.add_to(image, column.dot(vector) / squares);
                }
            }
            orthonormalise(&mut images, rows, &mut eigenvalues);
            vectors = images;
        }
        let (mut rest, mut kept) = (columns as f64, 0);
        for (at, eigenvalue) in eigenvalues[..count].iter().enumerate() {
            rest -= eigenvalue;
            if *eigenvalue > STANDS_OUT * rest.max(0.0) / columns.min(rows) as f64 {
                kept = at + 1;
            }
        }
        vectors.truncate(kept * rows);
        Ok(Self { vectors, columns })
    }
}

/// Gram and Schmidt's method. Writes each vector's length apart from those before it.
fn orthonormalise(vectors: &mut [f64], rows: usize, lengths: &mut [f64]) {
    vectorized!(for (start, length) in (0..vectors.len()).step_by(rows).zip(lengths) {
        let (earlier, later) = vectors.split_at_mut(start);
        let vector = &mut later[..rows];
        for earlier in earlier.chunks(rows) {
            kernel::add_scaled(vector, -kernel::dot(vector, earlier), earlier);
        }
        *length = libm::sqrt(kernel::dot(vector, vector));
        let inverse = if length.is_normal() { 1.0 / *length } else { 0.0 };
        vector.iter_mut().for_each(|value| *value *= inverse);
    });
}
