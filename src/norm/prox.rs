//! The prox of any mixed norm, powered or plain, and the projection on its ball.
//!
//! All three divide each group as `v = x + u` with `‖u‖_p* = k ‖x‖_p^(q−1)`. For the powered norm
//! `k` is the strength. For the plain norm one more root finds the `k` at which the dual norm of all
//! `u` is the strength; that `u` is the projection on the dual ball.

use super::balance::Balance;
use super::curve::{Curve, CurveEntry, Part};
use super::groups::{check_matrix, check_size};
use super::level::{Level, LevelEquation};
use super::root::find_root;
use super::vector::{Exponent, largest, log_ratio, unit_scale};
use super::{Grouping, MixedNorm};
use crate::{Result, memory};
use alloc::vec::Vec;

impl MixedNorm {
    /// Minimises `½‖x − w‖² + (t/q)‖x‖^q` in place, for `1 < q < ∞`.
    pub(crate) fn powered_prox(&self, w: &mut [f64], columns: usize, t: f64) -> Result<()> {
        if t == 0.0 {
            return Ok(());
        }
        if (self.p, self.q) == (Exponent::INFINITY, Exponent::TWO) {
            return self.by.cut(w, columns, LevelEquation::proportional(1.0, t), Part::Kept);
        }
        let q = Balance::new(self.q);
        let target = q.alpha * libm::log(t);
        let mut entries = Vec::new();
        // With p = q the penalty is a sum over entries, and each is a group of its own.
        let (p, by, columns) = if self.p == self.q {
            (Exponent::TWO, Grouping::Feature, 1)
        } else {
            (self.p, self.by, columns)
        };
        by.update(w, columns, |_, group| {
            memory::resize(&mut entries, group.len(), CurveEntry::default())?;
            let mut curve = Curve::new(p, group, &mut entries);
            curve.settle(q, target, 1.0);
            curve.write(Part::Kept, group);
            Ok(())
        })
    }

    /// Minimises `½‖x − w‖² + t‖x‖` in place.
    pub(crate) fn plain_prox(&self, w: &mut [f64], columns: usize, t: f64) -> Result<()> {
        if t == 0.0 {
            return Ok(());
        }
        if self.dual().measure(w, columns) <= t {
            w.fill(0.0);
            return Ok(());
        }
        self.divide(w, columns, t, Part::Kept)
    }

    /// Replaces `w` by the nearest matrix whose norm is at most `radius`.
    ///
    /// [`Self::value`] of the result never exceeds `radius`. A matrix inside the ball is left as it is.
    pub fn project(&self, w: &mut [f64], columns: usize, radius: f64) -> Result<()> {
        check_matrix("w", w, columns)?;
        check_size("radius", radius)?;
        if radius == 0.0 {
            w.fill(0.0);
        } else if self.measure(w, columns) > radius {
            self.dual().divide(w, columns, radius, Part::Removed)?;
            self.pull_within(w, columns, radius);
        }
        Ok(())
    }

    /// Shrinks a matrix that rounding has left just outside the ball, until it measures as inside.
    pub(super) fn pull_within(&self, w: &mut [f64], columns: usize, radius: f64) {
        // The margin doubles, so the factor reaches 0 even if subnormal entries resist.
        let mut margin = 2.0 * f64::EPSILON;
        loop {
            let length = self.measure(w, columns);
            if length <= radius {
                return;
            }
            let ratio = if length.is_finite() { radius / length } else { 1.0 };
            w.iter_mut().for_each(|x| *x *= ratio * (1.0 - margin));
            margin *= 2.0;
        }
    }

    /// Replaces `w`, whose dual norm is above `t`, by one part. The removed part has dual norm `t`.
    fn divide(&self, w: &mut [f64], columns: usize, t: f64, part: Part) -> Result<()> {
        let layout = self.by.layout(w.len(), columns);
        if layout.size == 1 {
            divide_groups(self.q, Grouping::Class, w, 1, t, part)
        } else if layout.count == 1 || self.p == self.q {
            divide_groups(self.p, Grouping::Class, w, 1, t, part)
        } else if self.q == Exponent::ONE {
            divide_groups(self.p, self.by, w, columns, t, part)
        } else {
            self.divide_jointly(w, columns, t, part)
        }
    }

    /// [`Self::divide`] for `q > 1`, where the groups share the strength.
    fn divide_jointly(&self, w: &mut [f64], columns: usize, t: f64, part: Part) -> Result<()> {
        let layout = self.by.layout(w.len(), columns);
        let mut entries = memory::filled(w.len(), CurveEntry::default())?;
        let mut spaces = entries.chunks_exact_mut(layout.size);
        let mut curves = memory::with_capacity(layout.count)?;
        self.by.update(w, columns, |_, group| {
            curves.extend(spaces.next().map(|space| Curve::new(self.p, group, space)));
            Ok(())
        })?;

        // Lengths are in units near the largest entry, to keep their logarithms small.
        let scale = unit_scale(largest(w));
        let (unit, size) = (scale.recip(), w.len() as f64);
        let length = self.measure_scaled(w, columns, scale);
        let log_t = log_ratio(t, unit);
        // The unknown is y = ln(‖w‖ / ‖x‖). Since ‖x‖ is convex in t, the chord bounds y below.
        // Two norms differ by at most the number of entries, which bounds it above in two ways; the
        // second is NaN, and ignored, unless t is small.
        let fraction =
            (t * scale / self.dual().measure_scaled(w, columns, scale)).min(1.0 - f64::EPSILON);
        let low = -libm::log1p(-fraction);
        let high = (low + 2.0 * libm::log(size)).min(-libm::log1p(-size * t * scale / length));

        let q = Balance::new(self.q);
        let mut shares = memory::filled(layout.count, (0.0, 0.0))?;
        let mut log_total = 0.0;
        let residual = |y: f64| {
            let target = q.alpha * log_t + q.beta * (y - libm::log(length));
            for (share, curve) in shares.iter_mut().zip(&mut curves) {
                *share = curve.settle(q, target, unit);
            }
            let slope;
            (log_total, slope) = log_norm(&shares, q.beta);
            (log_total - log_t, q.beta * slope)
        };
        let tolerance = 3e-14 * (libm::log(size) - q.alpha * log_t.min(0.0));
        find_root(residual, (0.5 * low, 2.0 * high), low, tolerance);

        self.by.update(w, columns, |index, group| {
            if part == Part::Removed || fraction < 1e-3 {
                // A tiny removed part is lost in y. Its groups' proportions are not.
                let log_share = (shares[index].0 - log_total) + log_t;
                curves[index].settle(Balance::new(Exponent::ONE), log_share, unit);
            }
            curves[index].write(part, group);
            Ok(())
        })
    }
}

/// [`MixedNorm::divide`] for `q = 1`: each group loses a part of dual norm at most `t`.
fn divide_groups(
    p: Exponent,
    by: Grouping,
    w: &mut [f64],
    columns: usize,
    t: f64,
    part: Part,
) -> Result<()> {
    if p == Exponent::INFINITY {
        return by.cut(w, columns, LevelEquation::ball(t), part);
    }
    if p == Exponent::ONE {
        let level = Level::at(t);
        w.iter_mut()
            .for_each(|v| *v = if part == Part::Kept { level.shrink(*v) } else { level.clip(*v) });
        return Ok(());
    }
    let mut entries = Vec::new();
    by.update(w, columns, |_, group| {
        if p.dual().norm(group.iter().copied()) > t {
            memory::resize(&mut entries, group.len(), CurveEntry::default())?;
            let mut curve = Curve::new(p, group, &mut entries);
            curve.settle(Balance::new(Exponent::ONE), 0.0, t);
            curve.write(part, group);
        } else if part == Part::Kept {
            group.fill(0.0);
        }
        Ok(())
    })
}

impl Grouping {
    /// Divides each group at its level, as an l∞ penalty does: the kept part is the clipped one.
    fn cut(self, w: &mut [f64], columns: usize, equation: LevelEquation, part: Part) -> Result<()> {
        match part {
            Part::Kept => equation.apply(self, w, columns, |level, v| level.clip(v)),
            Part::Removed => equation.apply(self, w, columns, |level, v| level.shrink(v)),
        }
    }
}

/// The logarithm of the norm with exponent `1/β`, and its derivative, from those of the entries.
fn log_norm(entries: &[(f64, f64)], beta: f64) -> (f64, f64) {
    let top = entries.iter().fold(f64::NEG_INFINITY, |top, entry| top.max(entry.0));
    let (mut sum, mut slope) = (0.0, 0.0);
    for &(log, rate) in entries {
        let term = libm::exp((log - top) / beta);
        sum += term;
        slope += term * rate;
    }
    (top + beta * libm::log(sum), slope / sum)
}
