//! A weighted sum of chosen rows of a table: the product of a sparse vector and a dense matrix.

use pulp::{Simd, WithSimd};

/// How many values [`combine_rows`] may read past the last row of its table.
pub(crate) const GATHER_SLACK: usize = 3;

/// `out = Σ values[k]·table[indices[k]·stride..][..out.len()]`, with each value squared if asked.
#[inline(always)]
pub(crate) fn combine_rows<const SQUARED: bool>(
    indices: &[u32],
    values: &[f64],
    table: &[f64],
    stride: usize,
    out: &mut [f64],
) {
    let task = Combine::<SQUARED> { indices, values, table, stride, out };
    // Four lanes fit short rows better than eight, and the loads set the pace anyway.
    #[cfg(target_arch = "x86_64")]
    match pulp::x86::V3::try_new() {
        Some(simd) => Simd::vectorize(simd, task),
        None => task.without_vectors(),
    }
    #[cfg(not(target_arch = "x86_64"))]
    pulp::Arch::new().dispatch(task);
}

pub(super) struct Combine<'a, const SQUARED: bool> {
    pub indices: &'a [u32],
    pub values: &'a [f64],
    pub table: &'a [f64],
    pub stride: usize,
    pub out: &'a mut [f64],
}

impl<const SQUARED: bool> WithSimd for Combine<'_, SQUARED> {
    type Output = ();

    /// The sum stays in registers, in strips of up to 8 vectors.
    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let width = 8 * S::F64_LANES;
        for (strip, out) in core::mem::take(&mut self.out).chunks_mut(width).enumerate() {
            let table = &self.table[width * strip..];
            match out.len().div_ceil(S::F64_LANES) {
                1 => self.strip::<S, 1>(simd, table, out),
                2 => self.strip::<S, 2>(simd, table, out),
                3 => self.strip::<S, 3>(simd, table, out),
                4 => self.strip::<S, 4>(simd, table, out),
                5 => self.strip::<S, 5>(simd, table, out),
                6 => self.strip::<S, 6>(simd, table, out),
                7 => self.strip::<S, 7>(simd, table, out),
                _ => self.strip::<S, 8>(simd, table, out),
            }
        }
    }
}

impl<const SQUARED: bool> Combine<'_, SQUARED> {
    #[cfg(any(target_arch = "x86_64", test))]
    #[inline(never)]
    pub fn without_vectors(self) {
        self.with_simd(pulp::Scalar::new());
    }

    #[inline(always)]
    fn strip<S: Simd, const VECTORS: usize>(&self, simd: S, table: &[f64], out: &mut [f64]) {
        let row = |index: u32| {
            let start = index as usize * self.stride;
            S::as_simd_f64s(&table[start..][..VECTORS * S::F64_LANES]).0
        };
        let value = |x: f64| if SQUARED { x * x } else { x };
        let mut sums = [simd.splat_f64s(0.0); VECTORS];
        // Two rows at a time halve the chain of dependent additions.
        let (pairs, rest) = self.indices.as_chunks::<2>();
        let (value_pairs, value_rest) = self.values.as_chunks::<2>();
        for (&[i, j], &[x, y]) in pairs.iter().zip(value_pairs) {
            let (first, second) = (row(i), row(j));
            let (x, y) = (simd.splat_f64s(value(x)), simd.splat_f64s(value(y)));
            for k in 0..VECTORS {
                let term = simd.add_f64s(simd.mul_f64s(x, first[k]), simd.mul_f64s(y, second[k]));
                sums[k] = simd.add_f64s(sums[k], term);
            }
        }
        if let (&[i], &[x]) = (rest, value_rest) {
            let (last, x) = (row(i), simd.splat_f64s(value(x)));
            for k in 0..VECTORS {
                sums[k] = simd.add_f64s(sums[k], simd.mul_f64s(x, last[k]));
            }
        }
        let (whole, part) = out.split_at_mut((VECTORS - 1) * S::F64_LANES);
        S::as_mut_simd_f64s(whole).0.copy_from_slice(&sums[..VECTORS - 1]);
        match S::as_mut_simd_f64s(part) {
            ([last], _) => *last = sums[VECTORS - 1],
            (_, part) => simd.partial_store_f64s(part, sums[VECTORS - 1]),
        }
    }
}
