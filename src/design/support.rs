//! A view in which only some weights may be non-zero, for a refit.

use super::{FeatureGroups, View};
use crate::threads::Threads;
use crate::{Result, memory};

impl View<'_> {
    /// The view of some `features`, rising, among which are all the unpenalised ones. `support` has a row
    /// for each, which says which of its weights may be non-zero. Groups are left behind.
    pub fn restricted(&self, features: &[u32], support: &[bool]) -> Result<Self> {
        let places = || features.iter().map(|&feature| feature as usize);
        let slot_of = |feature: u32| features.partition_point(|&other| other < feature) as u32;
        Ok(Self {
            subset: memory::collect(places().map(|at| self.subset[at]))?,
            entries: self.entries_of(features),
            all_entries: self.targets.reduction.sum_of(self.entries_of(features) as f64),
            targets: self.targets.try_clone()?,
            factors: memory::collect(places().map(|at| self.factors[at]))?,
            free: memory::collect(self.free.iter().map(|&feature| slot_of(feature)))?,
            groups: FeatureGroups::default(),
            bounds: memory::collect(places().filter_map(|at| self.bounds.get(at).copied()))?,
            lifted: memory::collect(self.lifted.iter().map(|&(at, bounds)| (slot_of(at), bounds)))?,
            support: memory::copied(support)?,
            threads: Threads::new(self.threads.blocks_for(usize::MAX)),
            ..*self
        })
    }

    /// Whether it is [restricted](Self::restricted) to some weights.
    pub fn has_support(&self) -> bool {
        !self.support.is_empty()
    }

    #[inline(always)]
    pub fn is_in_support(&self, feature: usize, column: usize) -> bool {
        self.support.get(feature * self.targets.columns + column).is_none_or(|&is| is)
    }

    /// Clears the entries of a feature's gradient that cannot move their weights from 0: those outside the
    /// support, and those that push on a bound of 0.
    #[inline(always)]
    pub fn mask(&self, feature: usize, gradient: &mut [f64]) {
        self.bounds_of(feature).mask(gradient);
        if self.has_support() {
            let entries = gradient.iter_mut().zip(&self.support[feature * self.targets.columns..]);
            entries.for_each(|(g, &is_in)| *g = if is_in { *g } else { 0.0 });
        }
    }
}
