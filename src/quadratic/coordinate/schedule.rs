//! When to stop sweeping: at the goal, or once the Newton model itself is the larger error.

/// Far from a solution the model may have no minimum worth finding, and gets the fewest sweeps.
/// They grow by this factor of the inverse distance.
const FEWEST_SWEEPS: usize = 40;
const MOST_SWEEPS: usize = 1000;
const SWEEPS_PER_NEARNESS: f64 = 1.5;
/// The error that is left is taken as at least so many times a sweep's decrease. The gap is first
/// order in the distance left, and the decrease is second.
const ERROR_PER_DECREASE: f64 = 100.0;
/// The forcing term of an inexact Newton method: this factor of the distance, between two limits.
const FORCING: f64 = 0.3;
const LEAST_FORCING: f64 = 1e-4;
const MOST_FORCING: f64 = 0.1;
/// A step that gains under so many times the goal is likely the last, and is solved to the goal.
const LAST_STEP: f64 = 4.0;
/// Every model's error is cut to this share of the first sweep's at least.
const LEAST_CUT: f64 = 0.3;
/// A decrease under this share of the first is single precision's rounding.
const ROUNDING: f64 = 1e-13;
/// One under this share of the objective is that of the gradient.
const GRADIENT_ROUNDING: f64 = f64::EPSILON * f64::EPSILON;
/// After so many sweeps, steps are shortened by this factor. Under-relaxed sweeps depend less on their
/// order, and Anderson acceleration makes more of them.
const BOLD_SWEEPS: usize = 4;
const CAUTION: f64 = 1.3;

#[derive(Clone, Copy)]
pub(crate) struct SweepGoal {
    /// The objective where the model was built.
    pub objective: f64,
    /// The duality gap that would be enough.
    pub error: f64,
    /// The strength of the ridge term, if the sweeps may take shared directions out. They are then
    /// much faster on correlated columns, but no longer sure to descend.
    pub deflation: Option<f64>,
}

pub(super) struct SweepSchedule {
    goal: SweepGoal,
    sweeps: usize,
    /// The first sweep sets these.
    first_decrease: f64,
    enough: f64,
    most: usize,
}

impl SweepSchedule {
    pub fn new(goal: SweepGoal) -> Self {
        Self { goal, sweeps: 0, first_decrease: 0.0, enough: 0.0, most: MOST_SWEEPS }
    }

    pub fn caution(&self) -> f64 {
        if self.sweeps < BOLD_SWEEPS { 1.0 } else { CAUTION }
    }

    pub fn sweeps(&self) -> usize {
        self.sweeps
    }

    pub fn first_decrease(&self) -> f64 {
        self.first_decrease
    }

    /// Counts a sweep of this decrease, whose moves suggest this duality gap.
    pub fn is_done(&mut self, decrease: f64, gap: f64) -> bool {
        let error = gap.max(ERROR_PER_DECREASE * decrease);
        if self.sweeps == 0 {
            self.plan(decrease, error);
        }
        self.sweeps += 1;
        let noise = (ROUNDING * self.first_decrease).max(GRADIENT_ROUNDING * self.goal.objective);
        let at_rounding = decrease <= noise || decrease.is_nan();
        error <= self.enough || at_rounding || self.sweeps == self.most
    }

    fn plan(&mut self, decrease: f64, error: f64) {
        let SweepGoal { objective, error: goal, .. } = self.goal;
        let forcing =
            (FORCING * libm::sqrt(decrease / objective)).clamp(LEAST_FORCING, MOST_FORCING);
        let enough = if decrease <= LAST_STEP * goal { goal } else { (forcing * error).max(goal) };
        (self.first_decrease, self.enough) = (decrease, enough.min(LEAST_CUT * error));
        let sweeps = SWEEPS_PER_NEARNESS * libm::sqrt(objective / decrease);
        self.most = (sweeps as usize).clamp(FEWEST_SWEEPS, MOST_SWEEPS);
    }
}
