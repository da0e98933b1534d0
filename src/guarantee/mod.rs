//! What can be proved about a linear classifier: how much noise it withstands, and how far its
//! error on new examples can exceed its error on the training set.
//!
//! ```
//! use proxfit::Matrix;
//! use proxfit::guarantee::{Classifier, Noise};
//!
//! // Two classes, scored (0, 3a − 4b). A fitted model converts with `Classifier::from(point)`.
//! let classifier = Classifier::new(&[3.0, -4.0], 1, None)?;
//! let x = Matrix::row_major(1, 2, &[2.0, -1.0])?;
//! assert_eq!(classifier.certified_radii(&x, None, Noise::L2)?, [2.0]);
//! # Ok::<(), proxfit::Error>(())
//! ```

mod bounds;
mod classifier;
mod complexity;
mod lq_bound;
mod radius;
mod robust_loss;
mod sample;

pub use bounds::Bound;
pub use classifier::Classifier;
pub use complexity::{Complexity, gaussian_complexity};
pub use lq_bound::lq_sample_size;
pub use radius::Noise;
pub use robust_loss::{NoiseSet, RobustLoss};
