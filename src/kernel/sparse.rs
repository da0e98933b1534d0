//! Loops over indexed values.

/// How many values [`combine_rows`] may read past the last row of its table.
pub(crate) const GATHER_SLACK: usize = 3;

/// `out = Σ map(values[k]) · table[indices[k]·stride..][..out.len()]`.
///
/// The sum stays in registers, in strips of up to 32 columns rounded up to a multiple of 4.
#[inline(always)]
pub(crate) fn combine_rows(
    indices: &[u32],
    values: &[f64],
    map: impl Fn(f64) -> f64 + Copy,
    table: &[f64],
    stride: usize,
    out: &mut [f64],
) {
    for (strip, out) in out.chunks_mut(32).enumerate() {
        let table = &table[32 * strip..];
        match out.len().div_ceil(4) {
            1 => combine_strip::<4>(indices, values, map, table, stride, out),
            2 => combine_strip::<8>(indices, values, map, table, stride, out),
            3 => combine_strip::<12>(indices, values, map, table, stride, out),
            4 => combine_strip::<16>(indices, values, map, table, stride, out),
            5 => combine_strip::<20>(indices, values, map, table, stride, out),
            6 => combine_strip::<24>(indices, values, map, table, stride, out),
            7 => combine_strip::<28>(indices, values, map, table, stride, out),
            _ => combine_strip::<32>(indices, values, map, table, stride, out),
        }
    }
}

#[inline(always)]
fn combine_strip<const WIDTH: usize>(
    indices: &[u32],
    values: &[f64],
    map: impl Fn(f64) -> f64,
    table: &[f64],
    stride: usize,
    out: &mut [f64],
) {
    let mut lanes = [0.0; WIDTH];
    let row = |index: u32| &table[index as usize * stride..index as usize * stride + WIDTH];
    // Two rows at a time halve the chain of dependent additions.
    let ((pairs, rest), (value_pairs, value_rest)) =
        (indices.as_chunks::<2>(), values.as_chunks::<2>());
    for (&[i, j], &[x, y]) in pairs.iter().zip(value_pairs) {
        let (first, second, x, y) = (row(i), row(j), map(x), map(y));
        for lane in 0..WIDTH {
            lanes[lane] += x * first[lane] + y * second[lane];
        }
    }
    if let (&[i], &[x]) = (rest, value_rest) {
        let (first, x) = (row(i), map(x));
        for lane in 0..WIDTH {
            lanes[lane] += x * first[lane];
        }
    }
    out.copy_from_slice(&lanes[..out.len()]);
}

macro_rules! gather_dot {
    ($name:ident, $float:ty) => {
        /// `Σ values[k]·table[indices[k]]`. Vector gathers are no faster than this, so it is kept
        /// out of vectorised callers.
        #[inline(never)]
        pub(crate) fn $name(indices: &[u32], values: &[$float], table: &[$float]) -> $float {
            let (blocks, rest) = indices.as_chunks::<4>();
            let (value_blocks, value_rest) = values[..indices.len()].as_chunks::<4>();
            let mut lanes = [0.0; 4];
            for (indices, values) in blocks.iter().zip(value_blocks) {
                for lane in 0..4 {
                    lanes[lane] += values[lane] * table[indices[lane] as usize];
                }
            }
            for (&index, value) in rest.iter().zip(value_rest) {
                lanes[0] += value * table[index as usize];
            }
            (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])
        }
    };
}

gather_dot!(gather_dot, f64);
gather_dot!(gather_dot_f32, f32);

/// `table[indices[k]] += scale·values[k]`.
#[inline(never)]
pub(crate) fn scatter_add_f32(table: &mut [f32], scale: f32, indices: &[u32], values: &[f32]) {
    let (blocks, rest) = indices.as_chunks::<4>();
    let (value_blocks, value_rest) = values[..indices.len()].as_chunks::<4>();
    for (indices, values) in blocks.iter().zip(value_blocks) {
        for lane in 0..4 {
            table[indices[lane] as usize] += scale * values[lane];
        }
    }
    for (&index, value) in rest.iter().zip(value_rest) {
        table[index as usize] += scale * value;
    }
}
