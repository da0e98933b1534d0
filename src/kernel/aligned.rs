//! A buffer that starts on a cache line, so that no vector load or store straddles two.

use crate::{Result, memory};
use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

#[derive(Default)]
pub(crate) struct Aligned<T> {
    values: Vec<T>,
    start: usize,
}

impl<T: Copy + Default> Aligned<T> {
    /// The most values that go unused before the start.
    pub const SLACK: usize = 64 / size_of::<T>();

    /// Keeps the values that are there, and fills up with zeros.
    pub fn resize(&mut self, length: usize) -> Result<()> {
        let (slack, kept) = (Self::SLACK, self.len().min(length));
        let more = (length + slack).saturating_sub(self.values.len());
        memory::reserve(&mut self.values, more)?;
        let start = self.values.as_ptr().align_offset(64).min(slack);
        if start != self.start {
            self.values.resize(self.values.len().max(start + kept), T::default());
            self.values.copy_within(self.start..self.start + kept, start);
            self.values.truncate(start + kept);
            self.start = start;
        }
        self.values.resize(start + length, T::default());
        Ok(())
    }

    /// Swaps its memory for that of `other`, and takes up whatever values that holds.
    pub fn trade(&mut self, other: &mut Vec<T>) {
        core::mem::swap(&mut self.values, other);
        self.start = self.values.as_ptr().align_offset(64).min(self.values.len());
    }

    pub fn clear(&mut self) {
        self.values.truncate(self.start);
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.values[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.values[self.start..]
    }
}
