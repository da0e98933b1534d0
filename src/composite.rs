//! The whole penalty of a fit, as an operator of its own.

use crate::design::{Bounds, FeatureGroups};
use crate::error::ensure;
use crate::norm::groups::{check_matrix, check_size};
use crate::norm::vector::{largest, unit_scale};
use crate::penalty::{NormSum, Regulariser, Structure};
use crate::{Options, Penalty, Result, memory};
use alloc::vec::Vec;

/// A [`Penalty`] with the alpha, groups, group ratio and bounds of some [`Options`].
///
/// ```
/// use proxfit::{CompositePenalty, Options, Penalty};
///
/// let options = Options::new().with_penalty(Penalty::GROUP).with_groups([1, 1, 1, 1, 2]).with_lower([0.0]);
/// let mut w = [6.0, 8.0, -3.0, 0.0, 2.0];
/// CompositePenalty::new(&options)?.prox(&mut w, 1, 2.5)?;
/// assert_eq!(w.map(|w| w as f32), [3.0, 4.0, 0.0, 0.0, 0.0]);
/// # Ok::<(), proxfit::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct CompositePenalty<'a>(&'a Options);

impl<'a> CompositePenalty<'a> {
    /// Penalty factors, exclusions and standardising are refused, since they belong to a fit.
    pub fn new(options: &'a Options) -> Result<Self> {
        options.check_ranges()?;
        options.check_penalty_parts()?;
        for (name, is_given) in [
            ("penalty-factors", options.penalty_factors.is_some()),
            ("excluded", options.excluded.is_some()),
            ("standardize", options.standardize),
        ] {
            ensure!(!is_given, Unsupported, "{name} goes with a fit, not with a kernel");
        }
        Ok(Self(options))
    }

    /// As [`Penalty::value`]. It is infinite outside the bounds.
    pub fn value(&self, w: &[f64], columns: usize) -> Result<f64> {
        let regulariser = self.checked("w", w, columns)?;
        let is_outside = |(at, &weight): (usize, &f64)| {
            weight.abs() > self.0.bounds_of(at / columns).reach(weight)
        };
        if self.0.has_bounds() && w.iter().enumerate().any(is_outside) {
            return Ok(f64::INFINITY);
        }
        match regulariser.has_groups() {
            true => self.norm_sum(&regulariser, w)?.value(w),
            false => Ok(regulariser.value(w)),
        }
    }

    /// As [`Penalty::prox`], within the bounds. After an error `w` is as it was.
    pub fn prox(&self, w: &mut [f64], columns: usize, strength: f64) -> Result<()> {
        let regulariser = self.checked("w", w, columns)?;
        check_size("strength", strength)?;
        if regulariser.has_groups() || self.0.has_bounds() {
            let (sum, mut x, bounds, unit) = self.near_one(&regulariser.times(strength), w)?;
            sum.prox(&mut x, &bounds)?;
            let confined = |at: usize, x: f64| self.0.bounds_of(at / columns).snap(x / unit);
            w.iter_mut().zip(x).enumerate().for_each(|(at, (w, x))| *w = confined(at, x) + 0.0);
        } else if regulariser.ridge == 0.0 {
            regulariser.prox(w, strength)?;
        } else {
            let mut x = memory::copied(w)?;
            regulariser.prox(&mut x, strength)?;
            w.copy_from_slice(&x);
        }
        Ok(())
    }

    /// As [`Penalty::conjugate`], over the weights within the bounds. For `exclusive` with a group
    /// ratio and no ridge term it is an upper bound, usually within a millionth of the true value.
    pub fn conjugate(&self, g: &[f64], columns: usize, strength: f64) -> Result<f64> {
        let regulariser = self.checked("g", g, columns)?;
        check_size("strength", strength)?;
        if regulariser.structure != Structure::Smooth {
            self.0.penalty.check_dual(g, columns)?;
        }
        if !regulariser.has_groups() && !self.0.has_bounds() {
            return regulariser.times(strength).conjugate(g);
        }
        let (sum, g, bounds, unit) = self.near_one(&regulariser.times(strength), g)?;
        Ok(sum.conjugate(&g, &bounds)? / unit / unit)
    }

    /// The norm for which the penalty is `‖w‖^power / power`. There is none with a ridge term or bounds,
    /// nor for `exclusive` with a group ratio.
    pub fn norm(&self, w: &[f64], columns: usize) -> Result<f64> {
        let regulariser = self.homogeneous("w", w, columns)?;
        if let Some(norm) = regulariser.norm() {
            return norm.value(w, columns);
        }
        let (sum, w, _, unit) = self.near_one(&regulariser, w)?;
        let value = sum.value(&w)?;
        Ok(if regulariser.structure == Structure::WithinGroups {
            libm::sqrt(2.0 * value) / unit
        } else {
            value / unit / unit
        })
    }

    /// The dual of [`Self::norm`].
    pub fn dual_norm(&self, g: &[f64], columns: usize) -> Result<f64> {
        let regulariser = self.homogeneous("g", g, columns)?;
        match regulariser.structure {
            Structure::WithinGroups => self.norm_sum(&regulariser, g)?.dual_of_sets(g),
            Structure::Composite => self.norm_sum(&regulariser, g)?.dual_norm(g),
            _ => regulariser.dual_norm(g),
        }
    }

    fn checked(&self, name: &str, matrix: &[f64], columns: usize) -> Result<Regulariser<'a>> {
        check_matrix(name, matrix, columns)?;
        self.0.check_lengths(matrix.len() / columns)?;
        Ok(self.0.regulariser(columns))
    }

    fn homogeneous(&self, name: &str, matrix: &[f64], columns: usize) -> Result<Regulariser<'a>> {
        let (regulariser, penalty) = (self.checked(name, matrix, columns)?, self.0.penalty);
        ensure!(
            penalty.is_convex(),
            Unsupported,
            "penalty {penalty} is not convex: it has no norm"
        );
        for (part, is_given) in [
            ("alpha", self.0.alpha != 1.0),
            ("bounds", self.0.has_bounds()),
            (
                "group-ratio",
                regulariser.grouped > 0.0 && regulariser.power() == Penalty::EXCLUSIVE.power(),
            ),
        ] {
            ensure!(!is_given, Unsupported, "penalty {penalty} with {part} is no power of a norm");
        }
        Ok(regulariser)
    }

    fn norm_sum(&self, regulariser: &Regulariser<'_>, matrix: &[f64]) -> Result<NormSum> {
        let rows = 0..(matrix.len() / regulariser.columns) as u32;
        let groups = self
            .0
            .groups()
            .map(|labels| FeatureGroups::new(labels, |_| true, rows.clone()))
            .transpose()?;
        NormSum::new(regulariser, &groups.unwrap_or_default(), &memory::collect(rows)?)
    }

    /// The sum, the matrix and the bounds in a unit that brings the matrix near 1, and that unit. The
    /// sum's values are then `unit²` times as large.
    fn near_one(
        &self,
        regulariser: &Regulariser<'_>,
        matrix: &[f64],
    ) -> Result<(NormSum, Vec<f64>, Vec<Bounds>, f64)> {
        let (mut sum, unit) = (self.norm_sum(regulariser, matrix)?, unit_scale(largest(matrix)));
        (sum.lasso, sum.group) = (sum.lasso * unit, sum.group * unit);
        let bounds =
            (0..matrix.len() / regulariser.columns).map(|row| self.0.bounds_of(row).times(unit));
        Ok((
            sum,
            memory::collect(matrix.iter().map(|value| value * unit))?,
            memory::collect(bounds)?,
            unit,
        ))
    }
}
