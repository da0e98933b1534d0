//! Collects a file's labels, keeping each spelling once.

use super::diagnosis::Quoted;
use super::number;
use crate::error::{ensure, error};
use crate::{Classes, Result, memory};
use alloc::string::String;
use alloc::vec::Vec;

#[derive(Default)]
pub(super) struct Labels {
    /// In order of appearance, with the line of each.
    spellings: Vec<String>,
    lines: Vec<u64>,
    /// Positions in `spellings`, sorted by their text.
    sorted: Vec<u32>,
    rows: Vec<u32>,
}

impl Labels {
    /// Labels the next row, if the spelling has come before.
    pub fn push_known(&mut self, token: &[u8]) -> Result<bool> {
        let Ok(place) = self.search(token) else { return Ok(false) };
        memory::push(&mut self.rows, self.sorted[place]).map(|()| true)
    }

    /// Labels the next row with a new spelling, which is UTF-8.
    pub fn push_new(&mut self, token: &[u8], line: u64) -> Result<()> {
        let (id, most) = (self.spellings.len(), Classes::MAX);
        // A class may have several spellings, so the exact limit is checked at the end.
        ensure!(
            id < 3 * most,
            TooLarge,
            "line {line}: there are over {most} classes, the limit (are the labels a regression \
             target?)"
        );
        let place = self.search(token).unwrap_or_else(|place| place);
        memory::reserve(&mut self.sorted, 1)?;
        self.sorted.insert(place, id as u32);
        memory::push(&mut self.spellings, memory::text(&String::from_utf8_lossy(token))?)?;
        memory::push(&mut self.lines, line)?;
        memory::push(&mut self.rows, id as u32)
    }

    fn search(&self, token: &[u8]) -> core::result::Result<usize, usize> {
        self.sorted.binary_search_by(|&id| self.spellings[id as usize].as_bytes().cmp(token))
    }

    /// The classes in order, and the class of each row.
    pub fn finish(mut self) -> Result<(Classes, Vec<u32>)> {
        self.check_none_is_missing()?;
        let (classes, positions) = Classes::from_labels(&self.spellings)?;
        self.rows.iter_mut().for_each(|id| *id = positions[*id as usize]);
        Ok((classes, self.rows))
    }

    /// Among numbers, `NaN`, `inf`, `NA` and `?` are missing values, not classes.
    fn check_none_is_missing(&self) -> Result<()> {
        let value = |label: &String| match label.as_str() {
            "NA" | "?" => Some(f64::NAN),
            _ => number::general(label.as_bytes()),
        };
        let values = || self.spellings.iter().map(value);
        let numeric = values().all(|v| v.is_some()) && values().flatten().any(f64::is_finite);
        match values().flatten().position(|value| !value.is_finite()) {
            Some(id) if numeric => Err(error!(
                InvalidInput,
                "line {}: the label {} is not a finite number, as the others are",
                self.lines[id],
                Quoted(self.spellings[id].as_bytes())
            )),
            _ => Ok(()),
        }
    }
}
