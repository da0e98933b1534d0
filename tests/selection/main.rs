//! Metrics, sparsity statistics and cross-validation.

mod choice;
mod folds;
mod metrics;
mod pooled;
mod sample;
mod scores;
mod threads;
