//! Sums and maxima over examples that several ranks share out.

/// Combines what each rank found on its own examples. Every rank makes the same calls in the same
/// order, and gets the same bits back.
pub(crate) trait Reduction: Sync {
    fn ranks(&self) -> usize;

    /// Whether this rank adds the terms that belong to no example, such as a penalty's.
    fn is_first(&self) -> bool;

    /// Replaces each value by its sum over the ranks.
    fn sum(&self, block: &mut [f64]);

    /// Replaces each value by its maximum over the ranks.
    fn max(&self, block: &mut [f64]);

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

/// One rank that holds every example.
pub(super) struct OneRank;

impl Reduction for OneRank {
    fn ranks(&self) -> usize {
        1
    }

    fn is_first(&self) -> bool {
        true
    }

    fn sum(&self, _: &mut [f64]) {}

    fn max(&self, _: &mut [f64]) {}
}
