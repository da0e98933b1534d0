//! Groups, sums of norms, bounds, the squared hinge, sets of labels, class weights, warm starts,
//! comparisons of settings, budgets, refits, exclusions, interpolation and counts.

#[path = "../support/mod.rs"]
mod support;

mod budgets;
mod class_weights;
mod comparison;
mod exclusions;
mod interpolation;
mod multi_label;
mod observations;
mod paths;
mod reference;
mod refits;
mod sample;
mod saved;
mod warm_start;
