//! Reads svmlight (libsvm) text: on each line a label, then `index:value` pairs.
//!
//! Labels are numbers or words. Comments, `qid:`, any line ending, a byte-order mark, tabs, blank
//! lines, unsorted indices and rows without features are accepted. Anything else is an error that
//! gives the line and the cause.
//!
//! ```
//! use proxfit::svmlight::Reader;
//!
//! let data = Reader::new().parse(b"spam 1:0.5 7:2 # a comment\nham 2:1\n")?;
//! assert_eq!(data.dataset()?.classes().names(), ["ham", "spam"]);
//! assert_eq!((data.rows(), data.columns()), (2, 7));
//! # Ok::<(), proxfit::Error>(())
//! ```

mod diagnosis;
mod labels;
mod number;
mod parser;

use crate::error::error;
use crate::metrics::match_classes;
use crate::{Classes, Dataset, LabelKind, Matrix, Result, memory};
use alloc::string::String;
use alloc::vec::Vec;
use parser::Parser;

/// How to read svmlight text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reader {
    zero_based: bool,
    skips_labels: bool,
}

impl Reader {
    /// The most bytes in one label or one `index:value` pair. Lines may have any length.
    pub const MAX_TOKEN: usize = 4096;

    /// A reader of labelled examples whose indices start at 1.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether indices start at 0. This is never guessed.
    #[must_use]
    pub fn with_zero_based(self, zero_based: bool) -> Self {
        Self { zero_based, ..self }
    }

    /// For prediction: a label may be any word or be left out, and none is kept.
    #[must_use]
    pub fn without_labels(self) -> Self {
        Self { skips_labels: true, ..self }
    }

    /// Reads text that is in memory.
    pub fn parse(&self, text: &[u8]) -> Result<Data> {
        let mut parser = Parser::new(*self)?;
        parser.feed(diagnosis::plain_text(text)?, true)?;
        parser.finish()
    }

    /// Reads a stream to its end, a piece at a time. It needs no buffering.
    #[cfg(feature = "std")]
    pub fn read(&self, mut source: impl std::io::Read) -> Result<Data> {
        use std::io::Read;
        const PIECE: usize = 1 << 16;
        let (mut parser, mut buffer) = (Parser::new(*self)?, memory::with_capacity(PIECE)?);
        let mut is_first = true;
        loop {
            let mut piece = (&mut source).take((PIECE - buffer.len()) as u64);
            piece.read_to_end(&mut buffer).map_err(|cause| error!(Io, "{cause}"))?;
            let is_last = buffer.len() < PIECE;
            let text = if is_first { diagnosis::plain_text(&buffer)? } else { &buffer };
            let unread = parser.feed(text, is_last)?;
            if is_last {
                return parser.finish();
            }
            buffer.drain(..PIECE - unread);
            is_first = false;
        }
    }
}

/// The examples of a file: 12 bytes for each non-zero value.
#[derive(Clone, Debug, PartialEq)]
pub struct Data {
    columns: usize,
    starts: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f64>,
    labels: Vec<u32>,
    classes: Option<Classes>,
    zero_based: bool,
}

impl Data {
    /// The number of examples, at least 1.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of features, up to the largest index in the file.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The number of non-zero values.
    pub fn nonzeros(&self) -> usize {
        self.values.len()
    }

    /// The examples without their labels. The file's first index is column 0.
    pub fn matrix(&self) -> Result<Matrix<'_>> {
        Matrix::csr(self.rows(), self.columns, &self.starts, &self.indices, &self.values)
    }

    /// The examples with their labels.
    pub fn dataset(&self) -> Result<Dataset<'_>> {
        let data = Dataset::new(self.matrix()?, &self.labels, self.classes()?)?;
        Ok(data.with_zero_based_file(self.zero_based))
    }

    fn classes(&self) -> Result<&Classes> {
        self.classes.as_ref().ok_or_else(|| error!(InvalidInput, "the labels were not read"))
    }

    /// Numbers the classes as a model does. Any that it lacks follow its own.
    pub fn with_classes(mut self, known: &Classes) -> Result<Self> {
        let (positions, unknown) = match_classes(self.classes()?, known)?;
        let kind = if unknown.is_empty() { known.kind() } else { LabelKind::Text };
        let names = memory::collect(known.names().iter().map(String::as_str).chain(unknown))?;
        self.classes = Some(Classes::named(&names, kind)?);
        self.labels.iter_mut().for_each(|label| *label = positions[*label as usize]);
        Ok(self)
    }
}
