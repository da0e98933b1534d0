//! Groups, sums of norms, bounds, the squared hinge, sets of labels, class weights, warm starts, and
//! comparisons of settings.

#[path = "../support/mod.rs"]
mod support;

mod class_weights;
mod comparison;
mod multi_label;
mod paths;
mod reference;
mod sample;
mod saved;
mod warm_start;
