//! A penalty seen one coordinate at a time.

use super::Coordinate;
use crate::design::{Bounds, View};
use crate::penalty::{Regulariser, Structure};
use crate::quadratic::ENTRY_MARGIN;
use crate::{Grouping, Result, memory};
use alloc::vec::Vec;

pub(crate) trait Rule {
    /// Moves to the weights `origin + step`. Returns the penalty there.
    fn reset(&mut self, coordinates: &[Coordinate], steps: &[f64]) -> Result<f64>;

    /// Forgets the moves so far.
    fn begin_sweep(&mut self);

    /// The `x` that minimises `gradient·(x − old) + ½·curvature·(x − old)²` plus the penalty.
    fn update(&mut self, coordinate: &Coordinate, old: f64, gradient: f64, curvature: f64) -> f64;

    /// The bounds of a coordinate's weight.
    fn bounds(&self, _coordinate: &Coordinate) -> Bounds {
        Bounds::NONE
    }

    /// The duality gap that this sweep's moves suggest was left, if the gradients that the penalty
    /// sees were also off by `imbalance`.
    fn error(&self, imbalance: f64) -> f64;
}

/// An [entrywise](Structure::Entrywise) regulariser: a lasso, or an exclusive penalty. Or ridge alone.
///
/// Along one weight an exclusive penalty is a lasso whose threshold is lambda times the l1 norm of
/// the group's other weights, with lambda added to the curvature.
pub(crate) struct L1Rule<'a> {
    view: &'a View<'a>,
    strength: f64,
    ridge: f64,
    /// The groups of an exclusive penalty. The lasso has one group, and no square.
    exclusive: Option<Grouping>,
    /// Whether each class has a group for each of the view's groups of features.
    is_within_groups: bool,
    groups: Vec<GroupTally>,
    squared_violations: f64,
}

#[derive(Clone, Copy, Default)]
struct GroupTally {
    norm: f64,
    worst_violation: f64,
}

impl<'a> L1Rule<'a> {
    pub fn new(view: &'a View<'a>, regulariser: &Regulariser<'_>) -> Self {
        let (exclusive, is_within_groups) = match regulariser.structure {
            _ if regulariser.is_zero() => (None, false),
            Structure::Smooth => {
                return Self { ridge: regulariser.strength, ..Self::unpenalised(view) };
            }
            Structure::Entrywise { competition } => (competition, false),
            _ => (Some(Grouping::Class), true),
        };
        Self {
            ridge: regulariser.ridge,
            exclusive,
            is_within_groups,
            ..Self::lasso(view, regulariser.strength)
        }
    }

    pub fn lasso(view: &'a View<'a>, strength: f64) -> Self {
        Self {
            view,
            strength,
            ridge: 0.0,
            exclusive: None,
            is_within_groups: false,
            groups: Vec::new(),
            squared_violations: 0.0,
        }
    }

    pub fn unpenalised(view: &'a View<'a>) -> Self {
        Self::lasso(view, 0.0)
    }

    /// The penalty's derivative in a non-zero weight, at the point of the last reset.
    pub fn slope(&self, coordinate: &Coordinate, weight: f64) -> f64 {
        let norm = self.exclusive.map_or(1.0, |_| self.groups[self.group_of(coordinate)].norm);
        let factor = coordinate.factor;
        factor * ((self.strength * norm).copysign(weight) + self.ridge * (factor * weight))
    }

    /// Its second derivative in two non-zero weights, without the ridge term.
    pub fn coupling(&self, (a, u): (&Coordinate, f64), (b, v): (&Coordinate, f64)) -> f64 {
        let compete = self.exclusive.is_some() && self.group_of(a) == self.group_of(b);
        if compete { self.strength * a.factor.copysign(u) * b.factor.copysign(v) } else { 0.0 }
    }

    /// The strength of the ridge term.
    pub fn ridge(&self) -> f64 {
        self.ridge
    }

    pub fn ridge_curvature(&self, coordinate: &Coordinate) -> f64 {
        self.ridge * coordinate.factor * coordinate.factor
    }

    #[inline(always)]
    fn group_of(&self, coordinate: &Coordinate) -> usize {
        match self.exclusive {
            Some(_) if self.is_within_groups && coordinate.factor > 0.0 => {
                let group = self.view.groups.of(coordinate.feature) as usize;
                group * self.view.targets.columns + coordinate.column as usize
            }
            Some(Grouping::Class) => coordinate.column as usize,
            Some(Grouping::Feature) => coordinate.slot as usize,
            None => 0,
        }
    }
}

impl Rule for L1Rule<'_> {
    fn reset(&mut self, coordinates: &[Coordinate], steps: &[f64]) -> Result<f64> {
        self.groups.fill(GroupTally::default());
        self.squared_violations = 0.0;
        let mut squares = 0.0;
        for (coordinate, step) in coordinates.iter().zip(steps) {
            let group = self.group_of(coordinate);
            if group >= self.groups.len() {
                memory::resize(&mut self.groups, group + 1, GroupTally::default())?;
            }
            let size = coordinate.factor * (coordinate.origin + step).abs();
            self.groups[group].norm += size;
            squares += self.ridge * size * size;
        }
        let term = |norm: f64| self.strength * norm * self.exclusive.map_or(1.0, |_| 0.5 * norm);
        Ok(self.groups.iter().map(|group| term(group.norm)).sum::<f64>() + 0.5 * squares)
    }

    fn begin_sweep(&mut self) {
        self.groups.iter_mut().for_each(|group| group.worst_violation = 0.0);
        self.squared_violations = 0.0;
    }

    #[inline(always)]
    fn update(&mut self, coordinate: &Coordinate, old: f64, gradient: f64, curvature: f64) -> f64 {
        let (factor, group) = (coordinate.factor, self.group_of(coordinate));
        let bounds = self.view.bounds.get(coordinate.feature as usize);
        let confined = |weight: f64| bounds.map_or(weight, |bounds| bounds.snap(weight));
        if factor == 0.0 || (self.strength == 0.0 && self.ridge == 0.0) {
            return confined(old - gradient / curvature);
        }
        let group = &mut self.groups[group];
        let others = (group.norm - factor * old.abs()).max(0.0);
        let (threshold, stiffness) = match self.exclusive {
            Some(_) => (self.strength * others, self.strength + self.ridge),
            None => (self.strength, self.ridge),
        };
        let (pull, threshold) = (curvature * old - gradient, factor * threshold);
        let total = curvature + stiffness * factor * factor;
        let excess = pull.abs() - threshold;
        let new = if excess > ENTRY_MARGIN * threshold {
            confined(excess.copysign(pull) / total)
        } else {
            0.0
        };
        if new != old {
            let violation = (new - old).abs() * total / factor;
            group.norm = others + factor * new.abs();
            group.worst_violation = group.worst_violation.max(violation);
            self.squared_violations += violation * violation;
        }
        new
    }

    fn bounds(&self, coordinate: &Coordinate) -> Bounds {
        self.view.bounds_of(coordinate.feature as usize)
    }

    fn error(&self, imbalance: f64) -> f64 {
        let of_ridge = 0.5 * self.squared_violations / self.ridge;
        if self.strength == 0.0 {
            return if self.ridge > 0.0 { of_ridge } else { 0.0 };
        }
        let term = |group: &GroupTally| {
            let violation = group.worst_violation + imbalance;
            let second_order = self.exclusive.map_or(0.0, |_| 0.5 * violation / self.strength);
            violation * (group.norm + second_order)
        };
        let unmixed: f64 = self.groups.iter().map(term).sum();
        if self.ridge > 0.0 { unmixed.min(of_ridge) } else { unmixed }
    }
}
