//! Collects a file's labels, keeping each spelling once.

use super::diagnosis::Quoted;
use super::number;
use crate::data::spelling::{self, Place, Spelling};
use crate::error::{ensure, error};
use crate::{Classes, Error, Result, memory};
use alloc::string::String;
use alloc::vec::Vec;

/// The usual titles of a column of labels.
const TITLES: &[&str] = &["label", "labels", "class", "target", "response", "outcome", "category"];
/// In a file of this many examples, any word can be told to be a title.
const TELLING_ROWS: usize = 10;

#[derive(Default)]
pub(super) struct Labels {
    /// In order of appearance, with the line of each.
    spellings: Vec<String>,
    lines: Vec<u64>,
    /// Positions in `spellings`, sorted by their text.
    sorted: Vec<u32>,
    rows: Vec<u32>,
    /// Whether the first row is a label and nothing else.
    pub starts_bare: bool,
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

    pub fn is_empty(&self) -> bool {
        self.spellings.is_empty()
    }

    pub fn contains(&self, token: &[u8]) -> bool {
        self.search(token).is_ok()
    }

    pub fn has_numbers(&self) -> bool {
        self.spellings.iter().any(|label| number::general(label.as_bytes()).is_some())
    }

    /// The classes in order, and the class of each row. The labels will be matched to any `known`.
    pub fn finish(&mut self, known: Option<&Classes>) -> Result<(Classes, Vec<u32>)> {
        let (classes, positions) = Classes::from_distinct(&self.spellings)?;
        let mut spellings = memory::collect(
            self.spellings.iter().zip(&self.lines).map(|(text, &line)| Spelling {
                text,
                place: Place::Line(line),
                examples: 0,
            }),
        )?;
        for id in &mut self.rows {
            spellings[*id as usize].examples += 1;
            *id = positions[*id as usize];
        }
        if known.is_none_or(|known| known.find(&self.spellings[0]).is_none()) {
            self.check_for_title(&spellings)?;
        }
        spelling::check(&spellings, known)?;
        Ok((classes, core::mem::take(&mut self.rows)))
    }

    /// A word that stands alone on the first line, and nowhere else, may be a column's title.
    fn check_for_title(&self, spellings: &[Spelling<'_>]) -> Result<()> {
        let (first, others) = (spellings[0], &spellings[1..]);
        let is_lone_word = self.starts_bare
            && first.examples == 1
            && number::general(first.text.as_bytes()).is_none();
        let stands_out =
            self.rows.len() >= TELLING_ROWS && others.iter().all(|label| label.examples > 1);
        if is_lone_word && (is_title(first.text.as_bytes()) || stands_out) {
            return Err(header_fault(self.lines[0], first.text.as_bytes()));
        }
        Ok(())
    }

    /// Refuses a label that is none of the given classes.
    pub fn check_among(&self, given: &Classes) -> Result<()> {
        match self.spellings.iter().position(|label| given.find(label).is_none()) {
            Some(id) => Err(error!(
                InvalidInput,
                "line {}: the label {} is not one of the given classes",
                self.lines[id],
                Quoted(self.spellings[id].as_bytes())
            )),
            None => Ok(()),
        }
    }
}

pub(super) fn is_title(word: &[u8]) -> bool {
    TITLES.iter().any(|title| word.eq_ignore_ascii_case(title.as_bytes()))
}

pub(super) fn header_fault(line: u64, word: &[u8]) -> Error {
    error!(
        InvalidInput,
        "line {line}: {} looks like a header, not an example; remove it, or put \"# \" before it",
        Quoted(word)
    )
}
