//! Metrics, sparsity statistics and cross-validation.

mod folds;
mod metrics;
mod sample;
mod scores;
mod threads;
