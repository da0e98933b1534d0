//! One cell: where it stands, and what kind of text it holds.

use super::Parsed;
use super::rows::Row;
use proxfit::svmlight::is_error_value;
use std::fmt::Display;

/// The longest name, label or level.
pub const MOST_TEXT_BYTES: usize = 4096;
/// What programs write for a missing value. Words such as `none` and `?` may be levels.
const MISSING: &[&str] = &["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaT", "NULL", "null", "\\N"];
/// What a spreadsheet puts around and between the digits of a number.
const TRIMMINGS: &str = "%$€£¥₹'’\"=(),.";
/// A message shows so many characters of a text, and so many items of a list.
const SHOWN_CHARACTERS: usize = 60;
const SHOWN_ITEMS: usize = 12;

/// A named column.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub position: usize,
    pub name: &'a str,
}

impl Place<'_> {
    pub fn fault(self, line: u64, cause: impl Display) -> String {
        format!("line {line}, column {}: {cause}", quoted(self.name))
    }

    /// The advice for a column that cannot be a feature.
    pub fn drop_advice(self) -> String {
        let is_plain = self.name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
        let name = if is_plain { self.name.to_owned() } else { in_shell_quotes(self.name) };
        format!("leave the column out with --drop {name}")
    }
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub text: &'a str,
    pub row: Row<'a>,
    pub place: Place<'a>,
}

impl<'a> Cell<'a> {
    #[inline]
    pub fn new(row: Row<'a>, place: Place<'a>) -> Self {
        Self { text: clean(&row.cells[place.position]), row, place }
    }

    /// A message about its text.
    pub fn fault(self, cause: impl Display) -> String {
        let subject = if self.text.is_empty() { "the cell".to_owned() } else { quoted(self.text) };
        self.place.fault(self.row.line, format_args!("{subject} {cause}"))
    }

    /// Refuses a text that cannot be a label or a level.
    pub fn check_word(self) -> Parsed<()> {
        if self.text.len() > MOST_TEXT_BYTES {
            return Err(
                self.fault(format!("has over {MOST_TEXT_BYTES} bytes, the limit; shorten it"))
            );
        }
        let is_infinite = self.text.parse::<f64>().is_ok_and(|value| !value.is_finite());
        Err(self.fault(match self.text {
            "" => "is empty; fill it in, or remove the row",
            text if MISSING.contains(&text) || is_error_value(text.as_bytes()) => {
                "marks a missing value; fill it in, or remove the row"
            }
            _ if is_infinite => "is not a finite number; correct it, or remove the row",
            text if text.contains(|c: char| c.is_control() || c == '\u{fffd}') => {
                "has a line break, or a character that is not text"
            }
            _ => return Ok(()),
        }))
    }
}

/// A cell without the spaces around it, or the quotes that a space hid from the CSV reader.
#[inline]
pub fn clean(cell: &str) -> &str {
    let is_plain = |byte: &u8| (b'#'..=b'~').contains(byte);
    if cell.as_bytes().first().is_some_and(is_plain) && cell.as_bytes().last().is_some_and(is_plain)
    {
        return cell;
    }
    fn trim(text: &str) -> &str {
        text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}' || c == '\u{200b}')
    }
    let text = trim(cell);
    let within = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    within.filter(|within| !within.contains('"')).map_or(text, trim)
}

/// The value of `true` or `false`, in any case.
pub fn truth(text: &str) -> Option<f64> {
    let at = ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word));
    at.map(|at| at as f64)
}

/// Why a text that is not a plain number is no level either: it is a quantity in another form.
pub fn disguise(text: &str) -> Option<&'static str> {
    let is_digit = |c: char| c.is_ascii_digit();
    let is_trimming = |c: char| c.is_whitespace() || TRIMMINGS.contains(c);
    let unsigned = text.trim_matches(|c| is_trimming(c) || c == '-' || c == '−');
    let runs = || text.split(|c| !is_digit(c)).filter(|run| !run.is_empty());
    let number = text.trim_start_matches('-').trim_end_matches(|c| !is_digit(c));
    let has_unit = number.contains(['.', ',']) && number.replace(',', ".").parse::<f64>().is_ok();
    let is_date = text.starts_with(is_digit)
        && text.chars().all(|c| is_digit(c) || "-/.:+ TZAPM".contains(c))
        && (text.contains(':') || runs().count() > 2 && text.contains(['-', '/', '.']));
    if is_date {
        Some("is a date or a time; turn such cells into numbers")
    } else if has_unit
        || (unsigned.contains(is_digit) && unsigned.chars().all(|c| is_digit(c) || is_trimming(c)))
    {
        Some(
            "is a number with a unit, a symbol or grouped digits; save plain numbers (before codes, put a letter)",
        )
    } else {
        None
    }
}

/// A text in quotes, shortened, with anything unprintable escaped.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

fn in_shell_quotes(text: &str) -> String {
    if text.contains(|c: char| c == '\'' || c.is_control()) {
        quoted(text)
    } else {
        format!("'{text}'")
    }
}

/// The first few texts, in quotes.
pub fn listed<'a>(mut texts: impl Iterator<Item = &'a str>) -> String {
    let shown = texts.by_ref().take(SHOWN_ITEMS).map(quoted).collect::<Vec<_>>().join(", ");
    match texts.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
