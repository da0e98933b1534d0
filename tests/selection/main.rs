//! Metrics, sparsity statistics and cross-validation.

mod choice;
mod early_end;
mod folds;
mod metrics;
mod pooled;
mod sample;
mod scores;
mod threads;
