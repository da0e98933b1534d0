//! What a reader can be told about a file, and how it takes in the text.

use super::parser::Parser;
use super::{Data, diagnosis};
use crate::{Classes, Dataset, Model, Result};

/// How to read svmlight text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reader {
    pub(super) zero_based: bool,
    pub(super) skips_labels: bool,
    pub(super) columns: Option<usize>,
    pub(super) is_multi_label: bool,
}

impl Reader {
    /// The most bytes in one label or one `index:value` pair. Lines may have any length.
    pub const MAX_TOKEN: usize = 4096;

    /// A reader of labelled examples. Their indices start at 1, unless the file opens with
    /// scikit-learn's comment `# Column indices are zero-based`.
    pub fn new() -> Self {
        Self::default()
    }

    /// With `true`, indices start at 0, and a header that says otherwise is an error. The base is
    /// never guessed from the indices.
    #[must_use]
    pub fn with_zero_based(self, zero_based: bool) -> Self {
        Self { zero_based, ..self }
    }

    /// With `true`, a line starts with any number of labels, with commas between them: `3,7 1:2`. A line
    /// that holds just one space is an example with no labels and no features, as scikit-learn writes it.
    /// A reader that matches multi-label classes needs no telling.
    #[must_use]
    pub fn with_multi_label(self, is_multi_label: bool) -> Self {
        Self { is_multi_label, ..self }
    }

    /// For prediction: a label may be any word or be left out, and none is kept.
    #[must_use]
    pub fn without_labels(self) -> Self {
        Self { skips_labels: true, ..self }
    }

    /// The number of features, so that the parts of one data set agree on it. An index beyond them
    /// is an error.
    #[must_use]
    pub fn with_columns(self, columns: usize) -> Self {
        Self { columns: Some(columns), ..self }
    }

    /// Reads new examples for a model. Their indices start at 0 if the model's did, or if this
    /// reader says so, and a header that differs is an error. The classes are numbered as the
    /// model's, and any that it lacks follow. If every label is a missing mark such as `?` or
    /// `NA`, up to the end or to an example that has no label, none is kept.
    pub fn with_model(self, model: &Model) -> MatchingReader<'_> {
        let reader = self.with_zero_based(self.zero_based || model.zero_based_file());
        MatchingReader { reader, known: Known::Model(model) }
    }

    /// Reads a validation set for this training data, as [`Self::with_model`] does for its model.
    /// Every example needs a label.
    pub fn with_training_data<'a>(self, data: &'a Dataset<'a>) -> MatchingReader<'a> {
        let reader = self.with_zero_based(self.zero_based || data.zero_based);
        MatchingReader { reader, known: Known::Training(data) }
    }

    /// The classes, so that the parts of one data set agree on their numbers. Any other label is an
    /// error.
    pub fn with_classes(self, classes: &Classes) -> MatchingReader<'_> {
        MatchingReader { reader: self, known: Known::Classes(classes) }
    }

    /// Reads text that is in memory.
    pub fn parse(&self, text: &[u8]) -> Result<Data> {
        MatchingReader::from(*self).parse(text)
    }

    /// Reads a stream to its end, a piece at a time. It needs no buffering.
    #[cfg(feature = "std")]
    pub fn read(&self, source: impl std::io::Read) -> Result<Data> {
        MatchingReader::from(*self).read(source)
    }
}

/// What a file must agree with.
#[derive(Clone, Copy, Debug)]
pub(super) enum Known<'a> {
    Nothing,
    Classes(&'a Classes),
    Training(&'a Dataset<'a>),
    Model(&'a Model),
}

impl<'a> Known<'a> {
    pub fn classes(self) -> Option<&'a Classes> {
        match self {
            Self::Nothing => None,
            Self::Classes(classes) => Some(classes),
            Self::Training(data) => Some(data.classes),
            Self::Model(model) => Some(model.classes()),
        }
    }

    pub fn states_base(self) -> bool {
        matches!(self, Self::Training(_) | Self::Model(_))
    }
}

/// A [`Reader`] that matches a file to a borrowed model, training set or list of classes.
#[derive(Clone, Copy, Debug)]
pub struct MatchingReader<'a> {
    pub(super) reader: Reader,
    pub(super) known: Known<'a>,
}

/// With nothing to match.
impl From<Reader> for MatchingReader<'_> {
    fn from(reader: Reader) -> Self {
        Self { reader, known: Known::Nothing }
    }
}

impl MatchingReader<'_> {
    /// Reads text that is in memory.
    pub fn parse(&self, text: &[u8]) -> Result<Data> {
        let mut parser = Parser::new(*self)?;
        parser.feed(diagnosis::plain_text(text)?, true)?;
        parser.finish()
    }

    /// Reads a stream to its end, a piece at a time. It needs no buffering.
    #[cfg(feature = "std")]
    pub fn read(&self, source: impl std::io::Read) -> Result<Data> {
        self.feed(source)?.finish()
    }

    /// Reads one part of a data set that is not multi-label.
    #[cfg(feature = "std")]
    #[doc(hidden)]
    pub fn read_shard(&self, source: impl std::io::Read) -> Result<super::Shard> {
        self.feed(source)?.finish_shard()
    }

    #[cfg(feature = "std")]
    fn feed(&self, mut source: impl std::io::Read) -> Result<Parser<'_>> {
        use crate::{error::error, memory};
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
                return Ok(parser);
            }
            buffer.drain(..PIECE - unread);
            is_first = false;
        }
    }
}
