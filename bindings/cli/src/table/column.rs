//! The columns of labels and of side numbers, as their cells arrive.

use super::cell::{Cell, Place};
use super::notation::Notation;
use super::rows::Row;
use super::words::Words;
use super::{Parsed, SideColumns, reserve};
use proxfit::Classes;

/// A class may have several spellings, so the exact limit on classes is checked at the end.
const MOST_SPELLINGS: usize = 3 * Classes::MAX;

pub struct Labels<'a> {
    pub place: Place<'a>,
    spellings: Words,
    /// The spelling of each row.
    rows: Vec<u32>,
}

impl<'a> Labels<'a> {
    pub fn new(place: Place<'a>) -> Self {
        Self { place, spellings: Words::default(), rows: Vec::new() }
    }

    pub fn add(&mut self, row: Row<'_>, notation: &Notation) -> Parsed<()> {
        let cell = Cell::new(row, self.place);
        let text = notation.label(cell.text);
        let spelling = match self.spellings.count(&text) {
            Some(spelling) => spelling,
            None => {
                self.check_new(cell)?;
                self.spellings.add(&text, row.line)?
            }
        };
        reserve(&mut self.rows, 1)?;
        self.rows.push(spelling);
        Ok(())
    }

    fn check_new(&self, cell: Cell<'_>) -> Parsed<()> {
        if self.spellings.list.len() == MOST_SPELLINGS {
            let most = Classes::MAX;
            let cause = format!(
                "there are over {most} classes, the limit (are the labels a regression target?)"
            );
            return Err(self.place.fault(cell.row.line, cause));
        }
        cell.check_word()
    }

    /// The classes, numbered as any `known` ones, and the class of each row.
    pub fn finish(mut self, known: Option<&Classes>) -> Parsed<(Classes, Vec<u32>)> {
        let spellings =
            self.spellings.list.iter().map(|word| (&*word.text, word.first_line, word.cells));
        let (classes, positions) = Classes::from_file(spellings, known)
            .map_err(|cause| format!("column {}: {cause}", super::quoted(self.place.name)))?;
        if known.is_none() {
            self.spellings.check_distinct(self.place)?;
        }
        self.rows.iter_mut().for_each(|label| *label = positions[*label as usize]);
        Ok((classes, self.rows))
    }
}

/// The columns that answer one [`super::SideRequest`].
pub struct Side<'a> {
    pub places: Vec<Place<'a>>,
    pub fault_of: fn(f64) -> Option<&'static str>,
    pub values: Vec<f64>,
}

impl Side<'_> {
    pub fn add(&mut self, row: Row<'_>, notation: &mut Notation) -> Parsed<()> {
        reserve(&mut self.values, self.places.len())?;
        for &place in &self.places {
            let cell = Cell::new(row, place);
            let value = notation.number(cell).unwrap_or(f64::NAN);
            if let Some(fault) = (self.fault_of)(value) {
                cell.check_word()?;
                return Err(cell.fault(fault));
            }
            self.values.push(value);
        }
        Ok(())
    }

    pub fn finish(self) -> SideColumns {
        let names = self.places.iter().map(|place| place.name.to_owned()).collect();
        SideColumns { names, values: self.values }
    }
}
