//! A fit as a C header, from the template in `header.in`.
//!
//! There `@key@` stands for a value, and the text from `@?condition@` to `@?@` is left out unless the
//! condition holds. Users' text goes only into string literals, never into a comment or a name.

use super::{Precision, class_intercepts};
use crate::error::ensure;
use crate::{PathPoint, Result};
use core::fmt::{self, Display, Formatter, Write};

pub(super) const SIGNATURE: &str = "/* A linear classifier, exported by proxfit.";
const TEMPLATE: &str = include_str!("header.in");
const DEFAULT_PREFIX: &str = "model";
/// C99 tells names apart by their first 63 characters, and a string literal may have 4,095.
const LONGEST_PREFIX: usize = 40;
const LONGEST_LITERAL: usize = 4095;
/// Beside a larger intercept, `float` rounds a score by over a thousandth.
const LARGEST_FLOAT_INTERCEPT: f64 = 16384.0;
/// The items on one line of an array.
const INTEGERS_PER_LINE: usize = 12;
const REALS_PER_LINE: usize = 4;

pub(super) fn check_prefix(prefix: &str) -> Result<()> {
    ensure!(
        prefix.len() <= LONGEST_PREFIX
            && prefix.starts_with(|first: char| first.is_ascii_alphabetic())
            && prefix.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'),
        InvalidOption,
        "prefix must be up to {LONGEST_PREFIX} ASCII letters, digits and underscores, and start with a letter"
    );
    Ok(())
}

pub(super) struct Header<'a> {
    fit: PathPoint<'a>,
    /// Without a final underscore, since each name adds one.
    prefix: &'a str,
    precision: Precision,
}

impl<'a> Header<'a> {
    pub fn new(fit: PathPoint<'a>, prefix: Option<&'a str>, precision: Precision) -> Result<Self> {
        let (features, nonzeros, most) =
            (fit.model().features(), fit.nonzeros(), i32::MAX as usize);
        ensure!(
            features.max(nonzeros) <= most,
            TooLarge,
            "the fit has {features} features and {nonzeros} weights; a C header takes {most} of each"
        );
        if precision == Precision::Float {
            ensure!(
                fit.weights().all(|weight| (weight.2 as f32).is_normal()),
                Unsupported,
                "a weight is beyond the range of float; use precision double, or rescale its feature"
            );
            let intercept = crate::kernel::largest(fit.intercepts());
            ensure!(
                intercept <= LARGEST_FLOAT_INTERCEPT,
                Unsupported,
                "float has too few digits for scores with an intercept of size {intercept:.1e}; use precision \
                 double, or subtract a constant from each feature that lies far from 0"
            );
        }
        Ok(Self { fit, prefix: prefix.unwrap_or(DEFAULT_PREFIX).trim_end_matches('_'), precision })
    }

    fn holds(&self, condition: &str) -> bool {
        let model = self.fit.model();
        match condition {
            "names" => model.feature_names().is_some() && self.fit.nonzeros() > 0,
            "offsets" => model.uses_offsets(),
            "one_class" => !model.classes().is_multi_label(),
            end => end.is_empty(),
        }
    }

    fn write_value(&self, f: &mut Formatter<'_>, key: &str) -> fmt::Result {
        let (fit, model, prefix) = (self.fit, self.fit.model(), self.prefix);
        let (weights, (classes, first)) = (&fit.point.weights, fit.score_layout());
        let real = |value: f64| CReal(value, self.precision);
        match key {
            "p" => f.write_str(prefix),
            "P" => prefix.chars().try_for_each(|letter| f.write_char(letter.to_ascii_uppercase())),
            // In the include guard, it makes two models with one prefix a compile error.
            "checksum" => {
                let mut checksum = crc32fast::Hasher::new();
                let numbers = weights.values().iter().chain(fit.intercepts());
                numbers.for_each(|number| checksum.update(&number.to_le_bytes()));
                write!(f, "{:08X}", checksum.finalize())
            }
            "notes" => self.write_notes(f),
            "classes" => classes.fmt(f),
            "columns" => (classes - first).fmt(f),
            "first" => first.fmt(f),
            "features" => model.features().fmt(f),
            "used" => fit.features_used().fmt(f),
            "real" => self.precision.fmt(f),
            "largest" => {
                f.write_str(if self.precision == Precision::Float { "FLT_MAX" } else { "DBL_MAX" })
            }
            "indices" => write_array(f, INTEGERS_PER_LINE, weights.features().iter()),
            "starts" => {
                let ends = weights.row_lengths().scan(0, |end, length| {
                    *end += length;
                    Some(*end)
                });
                // A fit with no weights still gets two, so that no compiler sees a read past the end.
                let spare = (weights.len() == 0).then_some(0);
                write_array(f, INTEGERS_PER_LINE, [0].into_iter().chain(ends).chain(spare))
            }
            "owners" => {
                write_array(f, INTEGERS_PER_LINE, fit.weights().map(|weight| first + weight.1))
            }
            "weights" => write_array(f, REALS_PER_LINE, weights.values().iter().copied().map(real)),
            "intercepts" => write_array(f, REALS_PER_LINE, class_intercepts(fit).map(real)),
            "labels" => write_texts(f, model.classes().names().iter().map(|name| name.as_bytes())),
            "names" => {
                let names = model.feature_names().unwrap_or_default();
                write_texts(f, weights.features().iter().map(|&at| names[at as usize].as_bytes()))
            }
            "offsets" | "offsets_parameter" | "last_parameter" if !model.uses_offsets() => Ok(()),
            "offsets" => f.write_str("offsets, "),
            "offsets_parameter" => write!(f, "const {prefix}_real *offsets, "),
            "last_parameter" => write!(f, ", const {prefix}_real *offsets"),
            _ => Err(fmt::Error),
        }
    }

    fn write_notes(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (fit, model) = (self.fit, self.fit.model());
        let has_indicators =
            model.table_coding().is_some_and(|coding| !coding.indicators.is_empty());
        let is_from_one = model.feature_names().is_none() && !model.zero_based_file();
        let notes = [
            (is_from_one, "Index 1 of an svmlight file is feature 0."),
            (
                has_indicators,
                "A feature named COLUMN=LEVEL is 1 where that column has that text, else 0.",
            ),
            (model.classes().is_multi_label(), "An example has each label whose score is above 0."),
            (model.uses_offsets(), "Give an offset for each class, or one in all for two classes."),
        ];
        notes.iter().filter(|note| note.0).try_for_each(|note| writeln!(f, " * {}", note.1))?;
        let (penalty, lambda) = (model.options().penalty(), fit.lambda());
        write!(
            f,
            " *\n * Weights: {}. Penalty: {penalty}, at lambda {lambda:.6e}",
            fit.nonzeros()
        )?;
        model
            .relax_strength()
            .iter()
            .try_for_each(|strength| write!(f, ", refitted at strength {strength:e}"))?;
        f.write_str(".\n")
    }
}

impl Display for Header<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(SIGNATURE)?;
        let mut is_shown = true;
        for (at, piece) in TEMPLATE.split('@').enumerate() {
            match (at % 2 == 1, piece.strip_prefix('?')) {
                (true, Some(condition)) => is_shown = self.holds(condition),
                _ if !is_shown => {}
                (true, None) => self.write_value(f, piece)?,
                (false, _) => f.write_str(piece)?,
            }
        }
        Ok(())
    }
}

/// A constant with the digits to read back exactly.
struct CReal(f64, Precision);

impl Display for CReal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.1 {
            Precision::Double => write!(f, "{:?}", self.0),
            Precision::Float => write!(f, "{:?}f", self.0 as f32),
        }
    }
}

/// The items of an array. C has no empty arrays, so one without items gets a 0.
fn write_array(
    f: &mut Formatter<'_>,
    per_line: usize,
    items: impl Iterator<Item = impl Display>,
) -> fmt::Result {
    let mut count = 0;
    for item in items {
        write!(f, "{}{item},", if count % per_line == 0 { "\n  " } else { " " })?;
        count += 1;
    }
    if count == 0 { f.write_str("\n  0") } else { Ok(()) }
}

/// Declares the array `texts`. One that is too long for a literal is spelt out in characters.
fn write_texts<'t>(
    f: &mut Formatter<'_>,
    texts: impl Iterator<Item = &'t [u8]> + Clone,
) -> fmt::Result {
    for (at, text) in texts.clone().enumerate().filter(|each| each.1.len() > LONGEST_LITERAL) {
        write!(f, "  static const char long_{at}[] = {{")?;
        write_array(f, INTEGERS_PER_LINE, text.iter().chain(&[0]).map(|&byte| CCharacter(byte)))?;
        f.write_str("\n  };\n")?;
    }
    f.write_str("  static const char *const texts[] = {\n")?;
    for (at, text) in texts.enumerate() {
        if text.len() > LONGEST_LITERAL {
            writeln!(f, "    long_{at},")?;
            continue;
        }
        f.write_str("    \"")?;
        for &byte in text {
            match byte {
                // An escaped question mark cannot be part of a trigraph.
                b'"' | b'\\' | b'?' => write!(f, "\\{}", char::from(byte))?,
                b' '..=b'~' => f.write_char(byte.into())?,
                // Unlike a hexadecimal escape, one of three octal digits cannot run on.
                _ => write!(f, "\\{byte:03o}")?,
            }
        }
        f.write_str("\",\n")?;
    }
    f.write_str("  };")
}

struct CCharacter(u8);

impl Display for CCharacter {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "'\\{:03o}'", self.0)
    }
}
