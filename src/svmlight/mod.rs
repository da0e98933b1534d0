//! Reads svmlight (libsvm) text: on each line a label, then `index:value` pairs.
//!
//! Labels are numbers or words. Comments, `qid:`, `sid:`, any line ending, a byte-order mark, tabs,
//! blank lines, unsorted indices and rows without features are accepted. Anything else is an error
//! that gives the line and the cause. So is a comment or a blank line that may be an example, and a
//! label that would make a false class.
//!
//! ```
//! use proxfit::svmlight::Reader;
//!
//! let data = Reader::new().parse(b"spam 1:0.5 7:2 # a comment\nham 2:1\n")?;
//! assert_eq!(data.dataset()?.classes().names(), ["ham", "spam"]);
//! assert_eq!((data.rows(), data.columns()), (2, 7));
//! # Ok::<(), proxfit::Error>(())
//! ```

mod comment;
mod diagnosis;
mod labels;
mod number;
mod parser;
mod reader;

#[doc(hidden)]
pub use crate::data::spelling::is_missing;
pub use comment::is_error_value;
#[doc(hidden)]
pub use number::short_decimal;
pub use reader::{MatchingReader, Reader};

use crate::error::error;
use crate::{Classes, Dataset, Matrix, Result};
use alloc::vec::Vec;

/// The examples of a file: 12 bytes for each non-zero value.
#[derive(Clone, Debug, PartialEq)]
pub struct Data {
    columns: usize,
    starts: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f64>,
    labels: Vec<u32>,
    /// For multi-label data, where each example's labels begin.
    label_starts: Option<Vec<usize>>,
    classes: Option<Classes>,
    zero_based: bool,
}

impl Data {
    /// The number of examples, at least 1.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of features, up to the largest index in the file unless the reader was given it.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The number of non-zero values.
    pub fn nonzeros(&self) -> usize {
        self.values.len()
    }

    /// Whether the file's indices start at 0, as the reader, its model or the file's header said.
    pub fn is_zero_based(&self) -> bool {
        self.zero_based
    }

    /// Whether the examples have labels, so that they make a [`Self::dataset`].
    pub fn has_labels(&self) -> bool {
        self.classes.is_some()
    }

    /// The examples without their labels. The file's first index is column 0.
    pub fn matrix(&self) -> Result<Matrix<'_>> {
        Matrix::csr(self.rows(), self.columns, &self.starts, &self.indices, &self.values)
    }

    /// The arrays of [`Self::matrix`]: starts, indices and values.
    #[doc(hidden)]
    pub fn arrays(&self) -> (&[usize], &[u32], &[f64]) {
        (&self.starts, &self.indices, &self.values)
    }

    /// The examples with their labels.
    pub fn dataset(&self) -> Result<Dataset<'_>> {
        let (x, classes) = (self.matrix()?, self.classes()?);
        let data = match &self.label_starts {
            Some(starts) => Dataset::multi_label(x, starts, &self.labels, classes)?,
            None => Dataset::new(x, &self.labels, classes)?,
        };
        Ok(data.with_zero_based_file(self.zero_based))
    }

    /// The classes, without the check of every value that [`Self::dataset`] makes.
    #[doc(hidden)]
    pub fn classes(&self) -> Result<&Classes> {
        self.classes.as_ref().ok_or_else(|| error!(InvalidInput, "the examples have no labels"))
    }

    /// Numbers the classes as a model does. Any that it lacks follow its own.
    ///
    /// [`Reader::with_model`] does this too, and also checks the labels against the model's.
    pub fn with_classes(mut self, known: &Classes) -> Result<Self> {
        let (classes, positions) = self.classes()?.after(known)?;
        self.classes =
            Some(classes.with_multi_label(known.is_multi_label() || self.label_starts.is_some()));
        self.labels.iter_mut().for_each(|label| *label = positions[*label as usize]);
        Ok(self)
    }
}
