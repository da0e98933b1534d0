//! Every way that an lp penalty can divide one group: `v = x + u` with `u ∝ x^(p−1)`.
//!
//! These divisions form a curve from `u = 0` to `x = 0`. The logit θ of the largest entry names a
//! point on it, and one number sums up the other entries there:
//!
//! ```text
//! S = Σ (x / x_top)^p = Σ (u / u_top)^p*,   ‖x‖_p = x_top S^(1/p),   ‖u‖_p* = u_top S^(1/p*)
//! ```
//!
//! As `1 ≤ S ≤ n`, the search for a point starts within `ln n` of it, at any scale.

use super::balance::{Balance, Division, FLATTEST};
use super::root::find_root;
use super::vector::{Exponent, largest, log_ratio, signed};

/// Beyond this logit `S` is constant, to double precision.
const SETTLED: f64 = 100.0;

/// One side of Moreau's decomposition `v = x + u`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    /// `x`, the prox.
    Kept,
    /// `u`, which for a plain norm is the projection on a ball of the dual norm.
    Removed,
}

/// Working space for one entry.
#[derive(Clone, Copy, Default)]
pub(super) struct CurveEntry {
    /// `ln(|v| / top)`; on a polyhedral curve, `|v| / top − 1`.
    shortfall: f64,
    division: Option<Division>,
}

/// `ln S` and its derivative, at a logit.
#[derive(Clone, Copy)]
struct LogSpread {
    logit: f64,
    value: f64,
    slope: f64,
}

pub(super) struct Curve<'a> {
    entries: &'a mut [CurveEntry],
    /// The largest magnitude.
    top: f64,
    p: Balance,
    /// The larger of `p` and `p*`. Exchanging them exchanges `x` and `u`.
    steep: Balance,
    swapped: bool,
    spread: LogSpread,
    /// The current point.
    point: Division,
}

impl<'a> Curve<'a> {
    /// The curve of `v`, which `entries` must match in length.
    pub fn new(p: Exponent, v: &[f64], entries: &'a mut [CurveEntry]) -> Self {
        let swapped = p.get() < 2.0;
        let mut curve = Self {
            entries,
            top: largest(v),
            p: Balance::new(p),
            steep: Balance::new(if swapped { p.dual() } else { p }),
            swapped,
            spread: LogSpread { logit: f64::NAN, value: 0.0, slope: 0.0 },
            point: Division::at(0.0),
        };
        let (top, polyhedral) = (curve.top, curve.is_polyhedral());
        if curve.is_round() {
            curve.spread.value = libm::log(v.iter().map(|x| (x / top) * (x / top)).sum());
            return curve;
        }
        for (entry, x) in curve.entries.iter_mut().zip(v) {
            let shortfall =
                if polyhedral { (x.abs() - top) / top } else { log_ratio(x.abs(), top) };
            *entry = CurveEntry { shortfall, division: None };
        }
        curve
    }

    /// `p` is 2: all entries divide alike.
    fn is_round(&self) -> bool {
        self.p.alpha == self.p.beta
    }

    /// `p` is 1 or infinite: one part is `v` clipped, and the other is `v` soft-thresholded.
    fn is_polyhedral(&self) -> bool {
        self.steep.alpha == FLATTEST
    }

    /// Moves to where `α ln ‖u‖ − β ln ‖x‖ = target`, for the α and β of `q`, with `v` measured in
    /// `unit`s. Returns `ln ‖u‖` there, and its derivative with respect to the target.
    pub fn settle(&mut self, q: Balance, target: f64, unit: f64) -> (f64, f64) {
        if self.top == 0.0 {
            return (f64::NEG_INFINITY, 0.0);
        }
        let log_top = log_ratio(self.top, unit);
        let target = target + (q.beta - q.alpha) * log_top;
        // With y the balance of the largest entry, the equation is y + weight ln S = target.
        let weight = q.alpha * self.p.beta - q.beta * self.p.alpha;
        let start = target - weight * self.spread.value;
        let reach = libm::log(self.entries.len() as f64) + 1.0;
        let residual = |y: f64| {
            self.point = q.solve(y, Some(self.point));
            self.measure_spread();
            let slope = 1.0 + weight * self.spread.slope / q.slope(self.point);
            (y + weight * self.spread.value - target, slope)
        };
        let tolerance = 4e-15 * (target.abs() + reach);
        find_root(residual, (target - reach, target + reach), start, tolerance);

        let Self { point, spread, p, .. } = *self;
        let rate = (point.kept + p.beta * spread.slope) / (q.slope(point) + weight * spread.slope);
        (log_top + point.log_removed + p.beta * spread.value, rate)
    }

    /// Brings `spread` up to date with `point`.
    fn measure_spread(&mut self) {
        let logit = self.point.logit.clamp(-SETTLED, SETTLED);
        if self.is_round() || logit == self.spread.logit {
            return;
        }
        let settled = logit != self.point.logit;
        let top = if settled { Division::at(logit) } else { self.point }.swapped_if(self.swapped);
        let (sum, slope) =
            if self.is_polyhedral() { self.clip_entries(top) } else { self.divide_entries(top) };
        let slope = match (settled, self.swapped) {
            (true, _) => 0.0,
            (_, true) => -slope / sum,
            (_, false) => slope / sum,
        };
        self.spread = LogSpread { logit, value: libm::log(sum), slope };
    }

    /// `S` and its derivative for an infinite exponent, where `u = (u_top + shortfall)₊`.
    fn clip_entries(&self, top: Division) -> (f64, f64) {
        let (mut sum, mut deficit) = (0.0, 0.0);
        for entry in self.entries.iter().filter(|entry| entry.shortfall > -top.removed) {
            sum += top.removed + entry.shortfall;
            deficit -= entry.shortfall;
        }
        (sum / top.removed, deficit * top.kept / top.removed)
    }

    /// `S` and its derivative for a finite exponent: each entry solves its own balance.
    fn divide_entries(&mut self, top: Division) -> (f64, f64) {
        let steep = self.steep;
        let (mut sum, mut slope) = (0.0, 0.0);
        for entry in self.entries.iter_mut().filter(|entry| entry.shortfall.is_finite()) {
            let target = steep.value(top) + (steep.beta - steep.alpha) * entry.shortfall;
            let own =
                if entry.shortfall == 0.0 { top } else { steep.solve(target, entry.division) };
            let term =
                libm::exp((entry.shortfall + own.log_removed - top.log_removed) / steep.beta);
            sum += term;
            slope += term * (own.kept * top.removed - top.kept * own.removed) / steep.slope(own);
            entry.division = Some(own);
        }
        (sum, slope)
    }

    /// Replaces `v`, from which the curve was made, by one part of it at the current point.
    pub fn write(&mut self, part: Part, v: &mut [f64]) {
        let top = self.point.swapped_if(self.swapped);
        let removed = (part == Part::Removed) != self.swapped;
        if self.is_polyhedral() {
            let (level, rise) = (kept_of(self.top, top), kept_of(self.top, top.swapped_if(true)));
            for x in v {
                // Of the two ways to |v| − level, take the one that does not cancel.
                let above = if rise < level { x.abs() - self.top + rise } else { x.abs() - level };
                *x = signed(if removed { above } else { x.abs().min(level) }, *x);
            }
            return;
        }
        let round = self.is_round();
        if !round && self.point.logit != self.spread.logit {
            self.divide_entries(top);
        }
        for (x, entry) in v.iter_mut().zip(self.entries.iter()) {
            let own = entry.division.filter(|_| !round).unwrap_or(top);
            *x = signed(kept_of(x.abs(), own.swapped_if(removed)), *x);
        }
    }
}

/// The kept part of `whole`, also where the share alone underflows.
fn kept_of(whole: f64, division: Division) -> f64 {
    if division.kept.is_normal() {
        return whole * division.kept.min(1.0);
    }
    let root = libm::exp(0.5 * division.log_kept);
    whole * root * root
}
