//! Dual coordinate ascent for a ridge penalty (Hsieh et al., 2008).
//!
//! Where the penalty is `½‖z‖²`, the weights follow from the duals as `z = X'(β·y)`, so a step
//! costs only the example's own entries. An unpenalised weight is the multiplier of its constraint
//! `x'(β·y) = 0`, and is updated after each pass, as in the method of multipliers.

use super::penalty::BlockPenalty;
use super::splitting::SplittingState;
use super::sweep::VISIT_OVERHEAD;
use super::task::{Meter, Task};
use crate::design::{RowMajor, View};
use crate::kernel;
use crate::penalty::Structure;
use crate::solver::dual_ascent::MOST_EXAMPLES_PER_FEATURE;
use crate::{Result, memory};
use alloc::vec::Vec;

/// The unpenalised columns together get this share of a row's mean square.
const FREE_SHARE: f64 = 0.25;
/// The method gives up after the work of so many passes over all the examples.
const MOST_PASSES: usize = 100;
/// Passes over the unsettled examples cut their gap to this share of the last whole pass's, but no
/// further than the second share of the tolerance.
const CUT: f64 = 0.02;
const AIM: f64 = 0.5;

/// The problem in the coordinates `z = weight/scale`. All the classes share it.
pub(super) struct Ascent {
    scales: Vec<f64>,
    rows: RowMajor,
    /// `‖xᵢ‖²`.
    squares: Vec<f64>,
    free: Vec<u32>,
    /// The work of a pass over all the examples.
    pass_work: usize,
}

/// One class's weights.
struct Primal {
    z: Vec<f64>,
    /// For each unpenalised column, its weight less `x'(β·y)`.
    multipliers: Vec<f64>,
}

/// Sums over a pass, each term taken before its example's step.
#[derive(Default)]
struct Pass {
    gap: f64,
    /// What the missed constraints may add to the gap. A shortened list may be unable to meet them.
    miss: f64,
    objective: f64,
    work: usize,
}

impl Ascent {
    /// `None` unless the data is wide, and the penalty a ridge that floating point can invert.
    pub fn new(
        view: &View<'_>,
        penalty: &BlockPenalty<'_>,
        all: &RowMajor,
    ) -> Result<Option<Self>> {
        let is_tall = view.targets.rows / MOST_EXAMPLES_PER_FEATURE > view.features();
        if is_tall || penalty.main.structure != Structure::Smooth {
            return Ok(None);
        }
        let (factors, shares) = (penalty.factors(), &view.targets.shares);
        let features = 0..factors.len();
        let mean_square = |feature: usize| view.column(feature).weighted_squares(shares);
        let inverse = |&factor: &f64| if factor > 0.0 { 1.0 / factor } else { 0.0 };
        let mut scales = memory::collect_exact(factors.iter().map(inverse))?;
        let penalised = features.clone().filter(|&t| scales[t] > 0.0);
        let mass: f64 = penalised.map(|t| scales[t] * scales[t] * mean_square(t)).sum();
        if !mass.is_normal() {
            return Ok(None);
        }
        let free = memory::collect(features.filter(|&t| factors[t] == 0.0).map(|t| t as u32))?;
        for feature in free.iter().map(|&t| t as usize) {
            scales[feature] =
                libm::sqrt(FREE_SHARE * mass / (free.len() as f64 * mean_square(feature)));
        }
        let rows = all.rescaled(&scales)?;
        let squares = memory::collect_exact((0..shares.len()).map(|row| rows.row(row).squares()))?;
        let pass_work = (0..shares.len()).map(|row| rows.row(row).len() + VISIT_OVERHEAD).sum();
        let is_finite = kernel::sum(&squares).is_finite();
        Ok(is_finite.then_some(Self { scales, rows, squares, free, pass_work }))
    }

    /// Moves the state until its gap seems to be under this share of the objective, and says whether
    /// it got there.
    pub fn run(
        &self,
        task: &Task<'_>,
        state: &mut SplittingState,
        tolerance: f64,
        meter: &mut Meter<'_, '_>,
    ) -> Result<bool> {
        let mut primal = self.primal(task, state, meter)?;
        let until = meter.work + (MOST_PASSES * self.pass_work) as u64;
        let mut examples = memory::with_capacity(self.squares.len())?;
        let may_go_on = |meter: &Meter<'_, '_>| meter.work < until && !meter.stopped;
        let has_arrived = loop {
            examples.clear();
            examples.extend(0..self.squares.len() as u32);
            let whole = self.pass(task, state, &mut primal, &mut examples);
            meter.add(whole.work);
            let has_arrived = whole.gap + whole.miss <= tolerance * whole.objective;
            if has_arrived || !may_go_on(meter) {
                break has_arrived;
            }
            let goal = kernel::max(CUT * whole.gap, AIM * tolerance * whole.objective);
            let mut gap = whole.gap + whole.miss;
            while gap > goal && !examples.is_empty() && may_go_on(meter) {
                let part = self.pass(task, state, &mut primal, &mut examples);
                meter.add(part.work);
                gap = part.gap;
            }
        };
        for (weight, &feature) in state.weights.values.iter_mut().zip(&state.weights.features) {
            *weight = primal.z[feature as usize] * self.scales[feature as usize];
        }
        Ok(has_arrived)
    }

    /// The weights of the state's duals, with its own unpenalised ones.
    fn primal(
        &self,
        task: &Task<'_>,
        state: &SplittingState,
        meter: &mut Meter<'_, '_>,
    ) -> Result<Primal> {
        let mut z = memory::zeros(self.scales.len())?;
        meter.add(self.rows.combine(&state.duals, task.signs, &mut z));
        let held = state.weights.on(&self.free, 1)?.values;
        let multipliers = self.free.iter().zip(held).map(|(&t, u)| u / self.scales[t as usize]);
        let multipliers = memory::collect_exact(multipliers)?;
        self.free.iter().zip(&multipliers).for_each(|(&t, multiplier)| z[t as usize] += multiplier);
        Ok(Primal { z, multipliers })
    }

    /// Steps on each example in random order, and drops from the list those that rest at a limit.
    fn pass(
        &self,
        task: &Task<'_>,
        state: &mut SplittingState,
        Primal { z, multipliers }: &mut Primal,
        examples: &mut Vec<u32>,
    ) -> Pass {
        let mut pass = Pass::default();
        for (&feature, multiplier) in self.free.iter().zip(multipliers) {
            let weight = &mut z[feature as usize];
            // A constraint that is missed costs about the miss times the weight, or a weight of 1.
            let size = kernel::max(weight.abs(), 1.0 / self.scales[feature as usize]);
            pass.miss += size * (*weight - *multiplier).abs();
            (*weight, *multiplier) = (2.0 * *weight - *multiplier, *weight);
        }
        state.random.shuffle(examples);
        examples.retain(|&row| {
            let (row, x) = (row as usize, self.rows.row(row as usize));
            let (sign, share, old) = (task.signs[row], task.shares[row], state.duals[row]);
            let margin = sign * x.dot(z);
            let shortfall = task.targets[row] - margin;
            let loss = share * kernel::max(shortfall, 0.0);
            // ‖z‖² = Σ β·margin, once the constraints hold.
            pass.objective += loss + 0.5 * old * margin;
            pass.gap += loss - old * shortfall;
            pass.work += x.len() + VISIT_OVERHEAD;
            let step = if shortfall == 0.0 { 0.0 } else { shortfall / self.squares[row] };
            let new = kernel::min(kernel::max(old + step, 0.0), share);
            if new != old {
                x.add_to(z, (new - old) * sign);
                state.duals[row] = new;
            }
            new != old || (0.0 < new && new < share)
        });
        pass
    }
}
