//! The caller's data: borrowed, checked, and never changed.

mod arrays;
mod classes;
mod columns;
mod continuous;
mod dataset;
mod matrix;
pub(crate) mod spelling;

pub use arrays::Indices;
pub use classes::{Classes, LabelKind};
pub(crate) use columns::{Columns, Entries};
pub use dataset::Dataset;
pub use matrix::Matrix;
