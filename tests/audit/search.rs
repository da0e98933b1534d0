//! Brackets a case's minimum, by Newton's method on ever sharper stand-ins for its objective.

use crate::exact::Exact;
use crate::real::{ONE, Real, ZERO, dot, real};
use crate::smooth::Smooth;

/// The width falls by this factor from stage to stage.
const NARROWING: f64 = 0.125;
/// From this width on the tether is slight enough for a lower bound.
const POLISHING_WIDTH: f64 = 1e-9;
const MOST_STAGES: usize = 70;
const MOST_STEPS: usize = 60;
/// A stage ends at a squared decrement of this share of its width. The second is for the rare
/// search that leaves a curved valley too early, and then creeps along it.
const CENTRING: [f64; 2] = [1e-3, 1e-12];
/// At this share of the objective, a squared decrement is near rounding.
const SOLVED: f64 = 1e-80;

/// 237 bits cannot confirm a lower bound below this.
const BEYOND_PRECISION: f64 = 1e-60;

/// The minimum lies from `lower` to `upper`.
#[derive(Clone, Copy, Debug)]
pub struct Bracket {
    pub lower: Real,
    pub upper: Real,
}

impl Bracket {
    /// Whether a claimed lower bound is true. One beyond the precision must only not be refuted.
    pub fn confirms(&self, claim: Real) -> bool {
        claim <= self.lower || claim <= self.upper.min(real(BEYOND_PRECISION))
    }

    fn decides(&self, claim: Real) -> bool {
        self.confirms(claim) || claim > self.upper
    }
}

/// Narrows the bracket until `claim` is outside it, or the stages run out.
pub fn bracket(exact: &Exact, claim: Real) -> Bracket {
    let quick = narrow(exact, claim, CENTRING[0]);
    if quick.decides(claim) { quick } else { narrow(exact, claim, CENTRING[1]) }
}

fn narrow(exact: &Exact, claim: Real, centring: f64) -> Bracket {
    let mut weights = vec![ZERO; exact.unknowns()];
    let mut bracket = Bracket { lower: ZERO, upper: exact.objective(&weights) };
    let (mut smooth, mut earlier) = (Smooth { exact, width: ONE }, None);
    for _ in 0..MOST_STAGES {
        if claim <= bracket.lower || claim > bracket.upper {
            break;
        }
        smooth.minimise(&mut weights, smooth.width * real(centring));
        bracket.upper = bracket.upper.min(exact.objective(&weights));
        if smooth.width < real(POLISHING_WIDTH).min(real(0.01) * (bracket.upper - claim)) {
            smooth.minimise(&mut weights, real(SOLVED) * bracket.upper);
            bracket.upper = bracket.upper.min(exact.objective(&weights));
            bracket.lower = bracket.lower.max(exact.lower_bound(&smooth.dual(&weights), &weights));
        }
        smooth.width *= real(NARROWING);
        // Near the end the minimiser is linear in the width.
        if let Some(earlier) = earlier.replace(weights.clone()) {
            let back = |(&w, old): (&Real, Real)| real(NARROWING) * (old - w);
            let direction: Vec<Real> = weights.iter().zip(earlier).map(back).collect();
            let slope = dot(&smooth.gradient(&weights, None), &direction);
            smooth.descend(&mut weights, &direction, slope, ONE);
        }
    }
    bracket
}

/// The slope along a line that a search accepts, as shares of the slope at its start.
const STILL_STEEP: f64 = 0.2;
const OVERSHOT: f64 = -0.1;
/// Along an exponential tail it stretches a step up to so many times.
const LONGEST: f64 = 64.0;
const MOST_TRIALS: usize = 100;

impl Smooth<'_> {
    fn minimise(&self, weights: &mut Vec<Real>, decrement: Real) {
        (0..MOST_STEPS).find(|_| self.step(weights) <= decrement);
    }

    /// One Newton step. Returns the squared Newton decrement.
    fn step(&self, weights: &mut Vec<Real>) -> Real {
        let mut hessian: Vec<Vec<Real>> =
            (1..=weights.len()).map(|count| vec![ZERO; count]).collect();
        let gradient = self.gradient(weights, Some(&mut hessian));
        let direction = solve(hessian, &gradient);
        let decrement = dot(&gradient, &direction);
        self.descend(weights, &direction, decrement, real(LONGEST));
        decrement
    }

    /// Moves against the direction, along which the slope is `start`, nearly to the lowest point.
    fn descend(&self, weights: &mut Vec<Real>, direction: &[Real], start: Real, longest: Real) {
        let at = |length: Real| {
            weights.iter().zip(direction).map(|(&w, &d)| w - length * d).collect::<Vec<_>>()
        };
        let (mut short, mut long, mut length) = (ZERO, None, ONE);
        for _ in 0..if start > ZERO { MOST_TRIALS } else { 0 } {
            let slope = dot(&self.gradient(&at(length), None), direction) / start;
            let is_stretching = long.is_none() && length > ONE;
            // Going a little too far is safe only where that can cost little.
            let is_harmless =
                slope >= real(OVERSHOT) && -slope * start * length <= real(0.1) * self.width;
            if slope >= ZERO || (is_harmless && !is_stretching) {
                short = length;
                if length >= longest
                    || slope <= if is_stretching { ZERO } else { real(STILL_STEEP) }
                {
                    break;
                }
            } else if is_stretching && slope * start * length > -self.width {
                break;
            } else {
                long = Some(length);
            }
            length = match long {
                None => length.mul2(),
                Some(long) if short == ZERO => long * long.min(real(0.5)),
                Some(long) if long > real(4.0) * short => (long * short).sqrt(),
                Some(long) => (long + short).div2(),
            };
        }
        *weights = at(short);
    }
}

/// Solves by `LDL'`. Damping lets exactly dependent columns through.
fn solve(mut matrix: Vec<Vec<Real>>, right: &[Real]) -> Vec<Real> {
    let (mut x, mut inverses) = (right.to_vec(), Vec::new());
    for i in 0..x.len() {
        let (done, row) = matrix.split_at_mut(i);
        let row = &mut row[0];
        for j in 0..i {
            row[j] = row[j] - dot(&row[..j], &done[j]);
        }
        let floor = row[i].abs() * real(1e-66);
        let mut pivot = row[i];
        for j in 0..i {
            let multiplier = row[j] * inverses[j];
            (pivot, row[j]) = (pivot - multiplier * row[j], multiplier);
        }
        inverses.push(if floor > ZERO { ONE / (pivot.abs() + floor) } else { ZERO });
        x[i] = x[i] - dot(&row[..i], &x);
    }
    x.iter_mut().zip(inverses).for_each(|(x, inverse)| *x *= inverse);
    for i in (0..x.len()).rev() {
        let solved = x[i];
        x[..i].iter_mut().zip(&matrix[i]).for_each(|(x, &multiplier)| *x -= multiplier * solved);
    }
    x
}
