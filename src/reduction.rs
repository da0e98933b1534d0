//! Sums and maxima over examples that several ranks share out.

use crate::{Result, memory};
use alloc::vec::Vec;
use core::fmt::Debug;
use core::panic::RefUnwindSafe;

/// Combines what each rank found on its own examples. Every rank makes the same calls in the same
/// order, and gets the same bits back.
///
/// Once a rank has failed, the calls do nothing and the fit is told to stop. Its result is then discarded.
pub(crate) trait Reduction: Sync + Debug + RefUnwindSafe {
    fn ranks(&self) -> usize;

    /// This rank's position among them.
    fn place(&self) -> usize;

    /// Replaces each value by its sum over the ranks.
    fn sum(&self, block: &mut [f64]);

    /// Replaces each value by its maximum over the ranks.
    fn max(&self, block: &mut [f64]);

    /// Whether the ranks have agreed to stop.
    fn is_stopped(&self) -> bool {
        false
    }

    /// An error once a rank has failed, for work that cannot go on with one rank's sums.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn is_shared(&self) -> bool {
        self.ranks() > 1
    }

    /// Whether this rank adds the terms that belong to no example, such as a penalty's.
    fn is_first(&self) -> bool {
        self.place() == 0
    }

    fn sum_of(&self, value: f64) -> f64 {
        let mut block = [value];
        self.sum(&mut block);
        block[0]
    }

    fn max_of(&self, value: f64) -> f64 {
        let mut block = [value];
        self.max(&mut block);
        block[0]
    }

    /// The most additions that a term goes through in [`Self::sum`].
    fn depth(&self) -> usize {
        self.ranks() - 1
    }
}

impl dyn Reduction + '_ {
    /// The sums over the ranks of several terms for each item, in one exchange.
    pub fn sums<const N: usize>(
        &self,
        terms: impl Iterator<Item = [f64; N]>,
    ) -> Result<Vec<[f64; N]>> {
        let mut sums = memory::collect(terms)?;
        self.sum(sums.as_flattened_mut());
        self.check().map(|()| sums)
    }

    /// The indices that any rank has, from each one's `own`. All lists rise. The ranks take turns to add
    /// those that are new, so no index is sent twice.
    pub fn union(&self, own: Vec<u32>) -> Result<Vec<u32>> {
        if !self.is_shared() {
            return Ok(own);
        }
        let mut union = Vec::<u32>::new();
        for turn in 0..self.ranks() {
            let offered = if turn == self.place() { &own[..] } else { &[] };
            let new = offered.iter().filter(|index| union.binary_search(index).is_err());
            let mut new = memory::collect(new.map(|&index| f64::from(index)))?;
            let count = self.sum_of(new.len() as f64) as usize;
            memory::resize(&mut new, count, 0.0)?;
            self.sum(&mut new);
            self.check()?;
            memory::reserve(&mut union, count)?;
            union.extend(new.iter().map(|&index| index as u32));
            union.sort_unstable();
        }
        Ok(union)
    }
}

/// One rank that holds every example.
#[derive(Debug)]
pub(crate) struct OneRank;

impl Reduction for OneRank {
    fn ranks(&self) -> usize {
        1
    }

    fn place(&self) -> usize {
        0
    }

    fn sum(&self, _: &mut [f64]) {}

    fn max(&self, _: &mut [f64]) {}
}
