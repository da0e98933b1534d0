//! A column of features, which holds numbers or the levels of a text.
//!
//! A training column shows its kind only at its end. Until then a word is held in the array of
//! doubles as a NaN that carries the word's number.

use super::Parsed;
use super::cell::{Cell, Place, disguise, listed, quoted, truth};
use super::notation::Notation;
use super::rows::Row;
use super::words::Words;
use proxfit::svmlight::is_missing;

const MOST_LEVELS: usize = 100_000;
/// A text column may have so many levels that start with a digit, such as `2` or `18-25`. More are
/// measurements.
const MOST_CODES: usize = 25;
/// An identifier has at least so many levels, and a new one in over this share of the rows.
const IDENTIFIER_LEVELS: usize = 5;
const IDENTIFIER_SHARE: f64 = 0.75;
/// A column that counts so many rows does not do so by chance.
const TELLING_ROWS: usize = 10;

pub struct FeatureColumn<'a> {
    pub place: Place<'a>,
    /// Its levels; none for a column of numbers.
    pub words: Words,
    /// The feature of each level, or the one of a column of numbers. It is empty until the column's
    /// kind is known.
    pub features: Vec<u32>,
}

fn held(word: u32) -> f64 {
    f64::from_bits(f64::NAN.to_bits() | u64::from(word))
}

/// The number of the word that a value holds, unless the value is a number itself.
pub fn word_in(value: f64) -> Option<usize> {
    value.is_nan().then_some(value.to_bits() as u32 as usize)
}

/// The level of a number among words, whatever its spelling.
fn level_of(number: f64) -> String {
    (number + 0.0).to_string()
}

impl<'a> FeatureColumn<'a> {
    pub fn new(place: Place<'a>) -> Self {
        Self { place, words: Words::default(), features: Vec::new() }
    }

    pub fn is_text(&self) -> bool {
        !self.words.list.is_empty()
    }

    #[inline(always)]
    pub fn value(&mut self, row: Row<'_>, notation: &mut Notation) -> Parsed<f64> {
        match notation.usual_number(&row.cells[self.place.position]) {
            Some(number) if !self.is_text() => Ok(number),
            _ => self.any_value(Cell::new(row, self.place), notation),
        }
    }

    #[inline(never)]
    fn any_value(&mut self, cell: Cell<'_>, notation: &mut Notation) -> Parsed<f64> {
        match notation.number(cell) {
            Some(number) if !self.is_text() || self.features.is_empty() => Ok(number),
            Some(number) => self.word(Cell { text: &level_of(number), ..cell }),
            None => self.word(cell),
        }
    }

    fn word(&mut self, cell: Cell<'_>) -> Parsed<f64> {
        if let Some(word) = self.words.count(cell.text) {
            return Ok(held(word));
        }
        if self.features.is_empty() {
            self.check_new(cell)
                .map_err(|cause| format!("{cause}, or {}", self.place.drop_advice()))?;
            return Ok(held(self.words.add(cell.text, cell.row.line)?));
        }
        if let Some(number) = truth(cell.text).filter(|_| !self.is_text()) {
            return Ok(number);
        }
        cell.check_word()?;
        Err(if self.is_text() {
            cell.fault(format!(
                "is a level that training never saw; it had {}",
                listed(self.words.texts())
            ))
        } else {
            cell.fault(
                disguise(cell.text).unwrap_or("is not a number, as this column was in training"),
            )
        })
    }

    fn check_new(&self, cell: Cell<'_>) -> Parsed<()> {
        if self.words.list.len() == MOST_LEVELS {
            let cause = format!(
                "it has over {MOST_LEVELS} levels, the limit (is it an identifier?); merge some"
            );
            return Err(self.place.fault(cell.row.line, cause));
        }
        cell.check_word()?;
        disguise(cell.text).map_or(Ok(()), |cause| Err(cell.fault(cause)))
    }

    /// Decides the kind of a training column, whose cells are every `stride`th of `values`, and makes
    /// them all of that kind. It may give a warning.
    pub fn settle(&mut self, values: &mut [f64], stride: usize) -> Parsed<Option<String>> {
        let (rows, name) = (values.len().div_ceil(stride), quoted(self.place.name));
        if !self.is_text() {
            let counts_rows = rows >= TELLING_ROWS
                && values
                    .iter()
                    .step_by(stride)
                    .enumerate()
                    .all(|(row, &x)| x == values[0] + row as f64);
            return Ok(counts_rows.then(|| {
                format!(
                    "column {name} counts the rows; unless it is a feature, {}",
                    self.place.drop_advice()
                )
            }));
        }
        let worded: usize = self.words.list.iter().map(|word| word.cells).sum();
        let truths: Option<Vec<f64>> = self.words.texts().map(truth).collect();
        if let Some(truths) = truths.filter(|_| worded == rows) {
            for value in values.iter_mut().step_by(stride) {
                *value = word_in(*value).map_or(*value, |word| truths[word]);
            }
            self.words = Words::default();
            return Ok(None);
        }
        if worded < rows && (2 * worded <= rows || self.words.texts().all(is_missing)) {
            return Err(self.stray_word());
        }
        self.turn_numbers_into_levels(values.iter_mut().step_by(stride))?;
        self.check_levels(rows)?;
        self.words.check_distinct(self.place)?;
        Ok(None)
    }

    fn stray_word(&self) -> String {
        let (first, advice) = (&self.words.list[0], self.place.drop_advice());
        let text = quoted(&first.text);
        let cause = format!(
            "{text} is not a number, as other cells of the column are; correct it, or {advice} (if \
             the numbers are codes, put a letter before each)"
        );
        self.place.fault(first.first_line, cause)
    }

    fn turn_numbers_into_levels<'v>(
        &mut self,
        values: impl Iterator<Item = &'v mut f64>,
    ) -> Parsed<()> {
        let words = self.words.list.len();
        for value in values.filter(|value| !value.is_nan()) {
            if value.fract() != 0.0 {
                return Err(self.stray_word());
            }
            let level = level_of(*value);
            *value = held(self.words.count(&level).map_or_else(|| self.words.add(&level, 0), Ok)?);
            if self.words.list.len() > words + MOST_CODES {
                return Err(self.stray_word());
            }
        }
        Ok(())
    }

    fn check_levels(&self, rows: usize) -> Parsed<()> {
        let (levels, advice) = (self.words.list.len(), self.place.drop_advice());
        let (name, first) = (quoted(self.place.name), quoted(&self.words.list[0].text));
        if levels >= IDENTIFIER_LEVELS && levels as f64 > IDENTIFIER_SHARE * rows as f64 {
            return Err(format!(
                "column {name} looks like an identifier: it has {levels} different texts in {rows} \
                 rows, such as {first}; {advice}"
            ));
        }
        let codes = self
            .words
            .texts()
            .filter(|text| text.starts_with(|c: char| c.is_ascii_digit()))
            .count();
        if codes > MOST_CODES && 2 * codes > levels {
            return Err(format!(
                "column {name} looks like dates or numbers with a unit, such as {first}; save plain \
                 numbers, or {advice} (if they are codes, put a letter before each)"
            ));
        }
        Ok(())
    }
}
