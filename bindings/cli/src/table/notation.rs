//! Numbers with a decimal point or a decimal comma. A table must use one of them throughout.
//!
//! In `1,234` and `1.234` the mark may also group thousands. Such a cell is read as a decimal, and
//! the table is refused at its end unless the separator or another cell settles the matter.

use super::Parsed;
use super::cell::{Cell, quoted};
use proxfit::svmlight::short_decimal;
use std::borrow::Cow;

pub struct Notation {
    separator: u8,
    point: Mark,
    comma: Mark,
}

/// What is known of one decimal mark.
#[derive(Default)]
struct Mark {
    /// The first cell that had it.
    first: Option<String>,
    /// Whether it has stood where it cannot group thousands.
    is_decimal: bool,
}

impl Mark {
    #[inline]
    fn note(&mut self, cell: Cell<'_>, mark: u8) {
        if self.is_decimal {
            return;
        }
        let Some(at) = cell.text.bytes().position(|byte| byte == mark) else { return };
        let (whole, fraction) =
            (cell.text[..at].trim_start_matches(['-', '+', '−']), &cell.text[at + 1..]);
        let may_group =
            (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3;
        self.is_decimal = !may_group;
        self.first.get_or_insert_with(|| cell.place.fault(cell.row.line, quoted(cell.text)));
    }
}

impl Notation {
    pub fn new(separator: u8) -> Self {
        Self { separator, point: Mark::default(), comma: Mark::default() }
    }

    /// The value of a usual cell, which has only digits and a mark that is known to be decimal.
    #[inline(always)]
    pub fn usual_number(&self, cell: &str) -> Option<f64> {
        let mark = match (self.point.is_decimal, self.comma.is_decimal) {
            (true, _) => b'.',
            (_, true) => b',',
            // No digit can follow the digits, so this admits whole numbers alone.
            _ => b'0',
        };
        short_decimal(cell.as_bytes(), 0, mark)
            .filter(|read| read.1 == cell.len())
            .map(|read| read.0)
    }

    /// The cell's value, if it is a finite number.
    #[inline]
    pub fn number(&mut self, cell: Cell<'_>) -> Option<f64> {
        let value = match cell.text.parse() {
            Ok(value) => {
                self.point.note(cell, b'.');
                value
            }
            Err(_) => {
                let value = parse_local(cell.text)?;
                self.point.note(cell, b'.');
                self.comma.note(cell, b',');
                value
            }
        };
        f64::is_finite(value).then_some(value)
    }

    /// A label, with a point in place of any decimal comma.
    pub fn label<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let is_decimal =
            self.separator != b',' && text.contains(',') && parse_local(text).is_some();
        if is_decimal { text.replace(',', ".").into() } else { text.into() }
    }

    /// A comma within a cell of a CSV file may also part the items of a list.
    pub fn remark(&self) -> Option<String> {
        let cell = self.comma.first.as_ref().filter(|_| self.separator == b',')?;
        Some(format!("{cell} is read as a number with a decimal comma, as are others like it"))
    }

    /// Refuses a table whose numbers could be read in two ways.
    pub fn check(&self) -> Parsed<()> {
        // Spreadsheets use semicolons where the comma is the decimal mark.
        let (usual, unusual) = match self.separator {
            b';' => (&self.comma, &self.point),
            _ => (&self.point, &self.comma),
        };
        match (&usual.first, &unusual.first) {
            (Some(one), Some(other)) => Err(format!(
                "the numbers have both points and commas ({other}; {one}); save the table with one \
                 decimal mark, and without marks between thousands"
            )),
            (None, Some(cell)) if !unusual.is_decimal => Err(format!(
                "{cell} may have decimals, or a mark between thousands; save the table without such \
                 marks, with decimal points, and with commas between the cells"
            )),
            _ => Ok(()),
        }
    }
}

/// A number with a decimal comma, or with the typographic minus of some locales.
fn parse_local(text: &str) -> Option<f64> {
    const LONGEST: usize = 64;
    let (sign, digits) = text.strip_prefix('−').map_or((1.0, text), |digits| (-1.0, digits));
    let mut buffer = [0; LONGEST];
    let copy = buffer.get_mut(..digits.len())?;
    for (copy, byte) in copy.iter_mut().zip(digits.bytes()) {
        *copy = if byte == b',' { b'.' } else { byte };
    }
    Some(sign * str::from_utf8(copy).ok()?.parse::<f64>().ok()?)
}
