//! A fit as JSON, with one weight on each line.

use super::class_intercepts;
use crate::PathPoint;
use core::fmt::{self, Display, Formatter, Write};

pub(super) const SIGNATURE: &str = "{\n  \"format\": \"proxfit-classifier\"";
const VERSION: u32 = 1;

pub(super) struct Json<'a>(pub PathPoint<'a>);

/// A JSON string. Beyond ASCII only letters and digits stand for themselves, so that nothing in it can
/// act on a terminal.
struct JsonText<'a>(&'a str);

impl Display for JsonText<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for character in self.0.chars() {
            match character {
                '"' | '\\' => write!(f, "\\{character}")?,
                ' '..='~' => f.write_char(character)?,
                _ if character.is_alphanumeric() => f.write_char(character)?,
                _ => character
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .try_for_each(|unit| write!(f, "\\u{unit:04x}"))?,
            }
        }
        f.write_char('"')
    }
}

/// With the digits to read back exactly, or `null`.
struct JsonNumber(Option<f64>);

impl Display for JsonNumber {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0.filter(|number| number.is_finite()) {
            Some(number) => write!(f, "{number:?}"),
            None => f.write_str("null"),
        }
    }
}

fn write_list(
    f: &mut Formatter<'_>,
    key: &str,
    items: impl Iterator<Item = impl Display>,
) -> fmt::Result {
    write!(f, "  \"{key}\": [")?;
    for (at, item) in items.enumerate() {
        write!(f, "{}{item}", if at == 0 { "" } else { ", " })?;
    }
    f.write_str("],\n")
}

impl Display for Json<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (fit, model) = (self.0, self.0.model());
        let (options, classes) = (model.options(), model.classes());
        writeln!(f, "{SIGNATURE},")?;
        let fields: [(&str, &dyn Display); 14] = [
            ("version", &VERSION),
            ("penalty", &JsonText(options.penalty().kind().name())),
            ("lambda", &JsonNumber(Some(fit.lambda()))),
            ("relax_strength", &JsonNumber(model.relax_strength())),
            ("objective", &JsonNumber(Some(fit.objective()))),
            ("gap", &JsonNumber(fit.gap())),
            ("converged", &fit.has_converged()),
            ("loss", &JsonText(options.loss().kind().name())),
            ("margin", &JsonNumber(options.loss().margin())),
            ("nu", &JsonNumber(options.loss().nu())),
            ("multi_label", &classes.is_multi_label()),
            ("needs_offsets", &model.uses_offsets()),
            ("features", &model.features()),
            ("nonzeros", &fit.nonzeros()),
        ];
        fields.iter().try_for_each(|(key, value)| writeln!(f, "  \"{key}\": {value},"))?;
        write_list(f, "classes", classes.names().iter().map(|name| JsonText(name)))?;
        write_list(f, "intercepts", class_intercepts(fit).map(|b| JsonNumber(Some(b))))?;
        f.write_str("  \"weights\": [")?;
        for (at, (feature, column, weight)) in fit.weights().enumerate() {
            let (separator, class) =
                (if at == 0 { "" } else { "," }, fit.score_layout().1 + column);
            write!(
                f,
                "{separator}\n    {{\"class\": {class}, \"feature\": {feature}, \"weight\": {weight:?}"
            )?;
            if let Some(names) = model.feature_names() {
                write!(f, ", \"name\": {}", JsonText(&names[feature]))?;
            }
            if let Some(of) = model.table_coding().and_then(|coding| coding.indicator(feature)) {
                write!(
                    f,
                    ", \"column\": {}, \"level\": {}",
                    JsonText(&of.column),
                    JsonText(&of.level)
                )?;
            }
            f.write_char('}')?;
        }
        f.write_str("\n  ]\n}\n")
    }
}
