//! The products of some stored columns with one another.

use super::{Store, Stored};
use crate::kernel::{self, Aligned, Strided, vectorized};
use crate::{Result, memory};
use alloc::vec::Vec;

/// Examples in one tile of the full columns, which stays in cache while they all meet.
const TILE: usize = 512;
/// Full columns that meet the later ones together. Narrow strips waste little above the diagonal.
const STRIP: usize = 4;
const NO_ENTRY: u32 = u32::MAX;

/// An entry of an indexed column, and the entry before it in its row.
#[derive(Clone, Copy)]
struct Link {
    slot: u32,
    value: f32,
    earlier: u32,
}

#[derive(Default)]
pub(in crate::quadratic::coordinate) struct GramRoom {
    gram: Vec<f64>,
    tile: Aligned<f32>,
    dots: Vec<f32>,
    /// The latest entry in each row. Between uses there are none.
    latest: Vec<u32>,
    links: Vec<Link>,
}

/// A full column's position among those of the Gram matrix, where it starts, and its unit.
type FullColumn = (usize, usize, f64);

impl Store {
    /// The Gram matrix of `columns` of this `length`. Only the entries below its diagonal are right.
    pub fn gram<'a>(
        &self,
        columns: &[Stored],
        length: usize,
        room: &'a mut GramRoom,
    ) -> Result<&'a [f64]> {
        let full = columns.iter().enumerate().filter_map(|(slot, column)| match *column {
            Stored::Full { start, unit } => Some((slot, start, f64::from(unit))),
            Stored::Indexed { .. } => None,
        });
        let (full, size) = (memory::collect(full)?, columns.len());
        memory::refill(&mut room.gram, size * size, 0.0)?;
        self.add_full_products(&full, (size, length), room)?;
        if full.len() < size {
            self.add_indexed_products(columns, &full, length, room)?;
        }
        Ok(&room.gram)
    }

    fn add_full_products(
        &self,
        full: &[FullColumn],
        (size, length): (usize, usize),
        GramRoom { gram, tile, dots, .. }: &mut GramRoom,
    ) -> Result<()> {
        tile.resize(full.len() * TILE)?;
        memory::resize(dots, STRIP * full.len(), 0.0)?;
        for row in (0..length).step_by(TILE) {
            let height = TILE.min(length - row);
            vectorized!(for (out, &(_, start, _)) in tile.chunks_mut(TILE).zip(full) {
                let integers = &self.integers[start + row..][..height];
                out.iter_mut().zip(integers).for_each(|(out, &x)| *out = f32::from(x));
            });
            for first in (0..full.len()).step_by(STRIP) {
                let (strip, later) =
                    (&full[first..full.len().min(first + STRIP)], &full[first + 1..]);
                let x: [_; STRIP] = core::array::from_fn(|at| {
                    tile.get((first + at) * TILE..).and_then(|x| x.get(..height)).unwrap_or(&[])
                });
                let others = Strided {
                    values: &tile[(first + 1) * TILE..],
                    stride: TILE,
                    count: later.len(),
                };
                dots.fill(0.0);
                kernel::add_dots(&x[..strip.len()], others, dots);
                for (at, &(slot, _, unit)) in strip.iter().enumerate() {
                    for (&(other, _, other_unit), &dot) in
                        later.iter().zip(&dots[at * later.len()..])
                    {
                        gram[slot * size + other] += unit * other_unit * f64::from(dot);
                    }
                }
            }
        }
        Ok(())
    }

    /// Each entry of an indexed column meets the full columns, and the earlier entries in its row.
    fn add_indexed_products(
        &self,
        columns: &[Stored],
        full: &[FullColumn],
        length: usize,
        GramRoom { gram, latest, links, .. }: &mut GramRoom,
    ) -> Result<()> {
        let spans = || {
            columns.iter().enumerate().filter_map(|(slot, column)| match *column {
                Stored::Indexed { start, end } => Some((slot, start..end)),
                Stored::Full { .. } => None,
            })
        };
        let (size, count) = (columns.len(), spans().map(|span| span.1.len()).sum());
        crate::error::ensure!(
            count < NO_ENTRY as usize,
            TooLarge,
            "a rank has over {NO_ENTRY} values in {size} features; use more ranks"
        );
        memory::resize(latest, length.max(latest.len()), NO_ENTRY)?;
        links.clear();
        memory::reserve(links, count)?;
        for (slot, span) in spans() {
            let (rows, values) = (&self.indices[span.clone()], &self.values[span]);
            for &(other, start, unit) in full {
                let dot = kernel::gather_dot_integers(rows, values, &self.integers[start..]);
                gram[slot.min(other) * size + slot.max(other)] = unit * f64::from(dot);
            }
            for (&row, &value) in rows.iter().zip(values) {
                let earlier = core::mem::replace(&mut latest[row as usize], links.len() as u32);
                let mut next = earlier;
                while let Some(link) = links.get(next as usize) {
                    gram[link.slot as usize * size + slot] += f64::from(link.value * value);
                    next = link.earlier;
                }
                links.push(Link { slot: slot as u32, value, earlier });
            }
        }
        let rows = spans().flat_map(|(_, span)| &self.indices[span]);
        rows.for_each(|&row| latest[row as usize] = NO_ENTRY);
        Ok(())
    }
}
