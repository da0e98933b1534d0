//! A penalty that the product lacks: the sorted l1 norm of SLOPE (Bogdan et al. 2015).

use super::{Examples, Objective, assert_agree, variations};
use crate::penalty::{Operator, Structure};
use crate::{Loss, Options, Penalty, Result};
use alloc::vec::Vec;

/// `Σ decayʳ·|w|₍ᵣ₎`, where `|w|₍ᵣ₎` is the magnitude that has `r` larger ones.
struct SortedL1 {
    decay: f64,
}

impl SortedL1 {
    /// Each position with its rank's weight, from the largest magnitude down.
    fn ranked(&self, w: &[f64]) -> Vec<(usize, f64)> {
        let mut order: Vec<usize> = (0..w.len()).collect();
        order.sort_by(|&a, &b| w[b].abs().total_cmp(&w[a].abs()));
        order
            .into_iter()
            .zip(core::iter::successors(Some(1.0), |last| Some(last * self.decay)))
            .collect()
    }
}

impl Operator for SortedL1 {
    fn structure(&self) -> Structure {
        Structure::ProxOnly
    }

    fn power(&self) -> f64 {
        1.0
    }

    fn value(&self, w: &[f64], _: usize) -> f64 {
        self.ranked(w).into_iter().map(|(at, weight)| weight * w[at].abs()).sum()
    }

    /// Shrinks each magnitude, and pools neighbours until they fall again.
    fn prox(&self, w: &mut [f64], _: usize, t: f64) -> Result<()> {
        let (ranked, mut pools) = (self.ranked(w), Vec::<(f64, usize)>::new());
        for &(at, weight) in &ranked {
            let (mut sum, mut count) = (w[at].abs() - t * weight, 1);
            while let Some(pool) = pools.pop_if(|pool| pool.0 * count as f64 <= sum * pool.1 as f64)
            {
                (sum, count) = (sum + pool.0, count + pool.1);
            }
            pools.push((sum, count));
        }
        let means =
            pools.iter().flat_map(|&(sum, count)| core::iter::repeat_n(sum / count as f64, count));
        ranked.iter().zip(means).for_each(|(&(at, _), mean)| w[at] = mean.max(0.0).copysign(w[at]));
        Ok(())
    }

    /// The largest ratio of the first magnitudes' sum to their weights'.
    fn dual_norm(&self, g: &[f64], _: usize) -> Result<f64> {
        let (mut magnitudes, mut weights, mut largest) = (0.0, 0.0, 0.0f64);
        for (at, weight) in self.ranked(g) {
            (magnitudes, weights) = (magnitudes + g[at].abs(), weights + weight);
            largest = largest.max(magnitudes / weights);
        }
        Ok(largest)
    }
}

#[test]
fn it_is_fitted_with_a_true_gap() {
    for examples in Examples::every_kind() {
        for options in variations(&Options::new()) {
            let objective =
                Objective { penalty: &SortedL1 { decay: 0.9 }, ..Objective::of(&options, 0.05) };
            objective.assert_true_gaps(&examples, &options);
        }
    }
}

#[test]
fn with_equal_weights_it_is_the_lasso_under_either_loss() {
    for (examples, loss) in
        Examples::every_kind().iter().flat_map(|e| [(e, Loss::LOG), (e, Loss::HINGE)])
    {
        let options = Options::new().with_penalty(Penalty::LASSO).with_loss(loss);
        let lasso = Objective::of(&options, 0.05);
        let sorted = Objective { penalty: &SortedL1 { decay: 1.0 }, ..lasso };
        assert_agree(
            &lasso.fit(&examples.data(), &options),
            &sorted.fit(&examples.data(), &options),
        );
    }
}
