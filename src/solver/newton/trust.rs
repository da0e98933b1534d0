//! How far the Hessian departs from the exact one, as the line searches advise.
//!
//! *Thinning* leaves examples out, for speed. *Blur* moves the probabilities towards uniform ones.
//! It damps the step where they have saturated and the loss looks flat, as Levenberg and Marquardt's
//! method does, but in a way that no scaling of the data can upset.

use crate::solver::Problem;
use crate::solver::softmax::Slopes;
use crate::{Result, memory};
use alloc::vec::Vec;

#[derive(Default)]
pub(super) struct Trust {
    thinning: f64,
    blur: f64,
    blurred: Vec<f64>,
}

impl Trust {
    /// For a new lambda.
    pub fn renew(&mut self, problem: &Problem) {
        // Short columns stay in cache, where leaving examples out saves nothing.
        self.thinning = if problem.rows >= 4096 { 0.04 } else { 0.0 };
    }

    pub fn thinning(&self) -> f64 {
        self.thinning
    }

    pub fn thin_less(&mut self) {
        self.thinning *= 0.3;
    }

    pub fn slopes<'a>(&'a mut self, problem: &Problem, slopes: &'a [f64]) -> Result<Slopes<'a>> {
        if self.blur == 0.0 {
            return Ok(Slopes::exact(slopes));
        }
        memory::resize(&mut self.blurred, slopes.len(), 0.0)?;
        problem.blur_slopes(slopes, self.blur, &mut self.blurred);
        Ok(Slopes { gradient: slopes, hessian: &self.blurred })
    }

    /// After a line search that took this share of the step.
    pub fn after_step(&mut self, length: f64) {
        if length == 1.0 {
            self.blur = if self.blur > 1e-6 { 0.2 * self.blur } else { 0.0 };
            return;
        }
        self.thinning *= 0.5;
        if length < 0.9 {
            self.blur = (10.0 * self.blur).clamp(3e-3, 1.0);
        }
    }

    /// After a line search that found no step. Says whether there is a safer model to try.
    pub fn after_failure(&mut self) -> bool {
        let safest = self.thinning == 0.0 && self.blur == 1.0;
        (self.thinning, self.blur) = (0.0, (100.0 * self.blur).clamp(1e-4, 1.0));
        !safest
    }
}
