//! One fit alone, in a form that can ship: a small model file, JSON, or a C header.

mod header;
mod json;

use crate::error::{ensure, format};
use crate::names::named_enum;
use crate::{PathPoint, Result};
use alloc::vec::Vec;

named_enum! {
    /// What an [`Export`] writes.
    pub enum Format as "format" {
        /// A model file with one lambda.
        Model = "model",
        /// A C99 header that predicts with no library and no allocation. It is also C++.
        C = "c",
        /// The classes, the intercepts and the non-zero weights.
        Json = "json",
    }
}

named_enum! {
    /// The type of the numbers in a C header.
    #[derive(Default)]
    pub enum Precision as "precision" {
        /// `double`, which predicts as the library does.
        #[default]
        Double = "double",
        /// `float`, whose scores have about seven digits.
        Float = "float",
    }
}

/// How to write one fit.
///
/// ```
/// use proxfit::export::{Export, Format};
/// use proxfit::{Classes, Dataset, Matrix, Options};
///
/// let x = Matrix::row_major(2, 1, &[1.0, -1.0])?;
/// let classes = Classes::numbered(2)?;
/// let model = proxfit::fit(&Dataset::new(x, &[1, 0], &classes)?, &Options::new().with_lambdas([0.1]))?;
///
/// let header = Export::new(Format::C).with_prefix("sign").to_bytes(model.default_point())?;
/// assert!(String::from_utf8_lossy(&header).contains("int sign_predict("));
/// # Ok::<(), proxfit::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Export<'a> {
    format: Format,
    prefix: Option<&'a str>,
    precision: Option<Precision>,
}

impl<'a> Export<'a> {
    /// With the defaults of that format.
    pub fn new(format: Format) -> Self {
        Self { format, prefix: None, precision: None }
    }

    /// What every name in a C header starts with: up to 40 letters, digits and underscores, of which the
    /// first is a letter. The default is `model`.
    #[must_use]
    pub fn with_prefix(self, prefix: &'a str) -> Self {
        Self { prefix: Some(prefix), ..self }
    }

    /// The type of the numbers in a C header.
    #[must_use]
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision: Some(precision), ..self }
    }

    /// Checks the prefix, and that the options go with the format.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<()> {
        let format = self.format;
        for (name, is_given) in
            [("prefix", self.prefix.is_some()), ("precision", self.precision.is_some())]
        {
            ensure!(
                !is_given || format == Format::C,
                Unsupported,
                "{name} does not go with format {format}"
            );
        }
        self.prefix.map_or(Ok(()), header::check_prefix)
    }

    /// The file's content. A header is ASCII, and JSON is UTF-8.
    pub fn to_bytes(&self, fit: PathPoint<'_>) -> Result<Vec<u8>> {
        self.validate()?;
        let text = match self.format {
            Format::Model => return fit.to_model()?.to_bytes(),
            Format::Json => format(format_args!("{}", json::Json(fit)))?,
            Format::C => {
                let header =
                    header::Header::new(fit, self.prefix, self.precision.unwrap_or_default())?;
                format(format_args!("{header}"))?
            }
        };
        Ok(text.into_bytes())
    }

    /// Writes that to a file, as [`Model::save`](crate::Model::save) does. An existing file must be
    /// empty, or one that proxfit wrote in the same format.
    #[cfg(feature = "std")]
    pub fn save(&self, fit: PathPoint<'_>, path: impl AsRef<std::path::Path>) -> Result<()> {
        use crate::disk::FileKind;
        let kind = match self.format {
            Format::Model => crate::Model::FILE_KIND,
            Format::C => {
                FileKind { signature: header::SIGNATURE.as_bytes(), noun: "a header from proxfit" }
            }
            Format::Json => {
                FileKind { signature: json::SIGNATURE.as_bytes(), noun: "JSON from proxfit" }
            }
        };
        kind.write(path.as_ref(), &self.to_bytes(fit)?)
    }
}

/// One intercept for each class. Where two classes share a column, the first has 0.
fn class_intercepts(fit: PathPoint<'_>) -> impl Iterator<Item = f64> {
    core::iter::repeat_n(0.0, fit.score_layout().1).chain(fit.intercepts().iter().copied())
}
