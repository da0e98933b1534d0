//! Collects a file's labels, keeping each spelling once.

use super::diagnosis::Quoted;
use super::number;
use crate::data::spelling::is_missing;
use crate::error::{ensure, error};
use crate::{Classes, Result, memory};
use alloc::string::String;
use alloc::vec::Vec;

/// The usual titles of a column of labels.
const TITLES: &[&str] = &["label", "labels", "class", "target", "response", "outcome", "category"];
/// In a file of this many examples, any word can be told to be a title.
const TELLING_ROWS: usize = 10;
/// Labels that are not kept may all differ, so only this many are noted, and any titles.
const NOTED_SPELLINGS: usize = 1000;

/// How a spelling is used.
struct Usage {
    first_line: u64,
    examples: usize,
    has_features: bool,
}

#[derive(Default)]
pub(super) struct Labels {
    /// In order of appearance, with the usage of each.
    spellings: Vec<String>,
    usages: Vec<Usage>,
    /// Positions in `spellings`, sorted by their text.
    sorted: Vec<u32>,
    rows: Vec<u32>,
    /// The spellings of the current row that are noted.
    current: Vec<u32>,
}

impl Labels {
    /// Gives the current row a label, if the spelling has come before.
    pub fn add_known(&mut self, token: &[u8]) -> Result<bool> {
        let Ok(place) = self.search(token) else { return Ok(false) };
        memory::push(&mut self.current, self.sorted[place]).map(|()| true)
    }

    /// Gives the current row a label with a new spelling, which is UTF-8.
    pub fn add_new(&mut self, token: &[u8], line: u64, is_kept: bool) -> Result<()> {
        let (id, most) = (self.spellings.len(), Classes::MAX);
        if !is_kept && id >= NOTED_SPELLINGS && !is_title(token) {
            return Ok(());
        }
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
        memory::push(&mut self.current, id as u32)?;
        memory::push(&mut self.spellings, memory::text(&String::from_utf8_lossy(token))?)?;
        memory::push(&mut self.usages, Usage { first_line: line, examples: 0, has_features: false })
    }

    pub fn end_row(&mut self, has_features: bool, is_kept: bool) -> Result<()> {
        for id in self.current.drain(..) {
            let usage = &mut self.usages[id as usize];
            usage.examples += 1;
            usage.has_features |= has_features;
            if is_kept {
                memory::push(&mut self.rows, id)?;
            }
        }
        Ok(())
    }

    /// How many labels the rows so far have kept.
    pub fn kept(&self) -> usize {
        self.rows.len()
    }

    fn search(&self, token: &[u8]) -> core::result::Result<usize, usize> {
        self.sorted.binary_search_by(|&id| self.spellings[id as usize].as_bytes().cmp(token))
    }

    pub fn spellings(&self) -> &[String] {
        &self.spellings
    }

    /// Whether every label so far marks a missing value, and none is a `known` class.
    pub fn are_all_missing(&self, known: &Classes) -> bool {
        self.spellings.iter().all(|label| is_missing(label) && known.find(label).is_none())
    }

    pub fn contains(&self, token: &[u8]) -> bool {
        self.search(token).is_ok()
    }

    fn iter(&self) -> impl Iterator<Item = (&str, &Usage)> {
        self.spellings.iter().map(String::as_str).zip(&self.usages)
    }

    /// The classes, numbered as any `known` ones, and the class of each row.
    pub fn finish(&mut self, known: Option<&Classes>) -> Result<(Classes, Vec<u32>)> {
        let labels = self.iter().map(|(text, usage)| (text, usage.first_line, usage.examples));
        let (classes, positions) = Classes::from_file(labels, known)?;
        self.rows.iter_mut().for_each(|id| *id = positions[*id as usize]);
        Ok((classes, core::mem::take(&mut self.rows)))
    }

    /// The distinct labels, and the position among them of each row's.
    #[cfg(feature = "std")]
    pub fn into_lists(self) -> Result<(Vec<super::ShardLabel>, Vec<u32>)> {
        let label = |(text, Usage { first_line: line, examples, .. })| super::ShardLabel {
            text,
            line,
            examples,
        };
        Ok((memory::collect(self.spellings.into_iter().zip(self.usages).map(label))?, self.rows))
    }

    /// Refuses a word that never has features, if it is a usual title or stands among numbers. If
    /// the labels are kept, so is a first word that is the only label to occur once.
    pub fn check_none_is_a_header(&self, known: Option<&Classes>) -> Result<()> {
        let examples = |is_kind: fn(&str) -> bool| -> usize {
            let labels = self.iter().filter(|(text, usage)| usage.has_features && is_kind(text));
            labels.map(|label| label.1.examples).sum()
        };
        let among_numbers = examples(is_number) > examples(is_word);
        let first_stands_out = self.rows.len() >= TELLING_ROWS
            && self.usages.iter().enumerate().all(|(id, usage)| (usage.examples == 1) == (id == 0));
        for (id, (text, usage)) in self.iter().enumerate() {
            let is_header = !usage.has_features
                && is_word(text)
                && (among_numbers || is_title(text.as_bytes()) || (id == 0 && first_stands_out));
            ensure!(
                !is_header || known.is_some_and(|known| known.find(text).is_some()),
                InvalidInput,
                "line {}: {} looks like a header, not an example; remove it, or put \"# \" before it",
                usage.first_line,
                Quoted(text.as_bytes())
            );
        }
        Ok(())
    }

    /// Refuses a label that is none of the given classes.
    pub fn check_among(&self, given: &Classes) -> Result<()> {
        match self.spellings.iter().position(|label| given.find(label).is_none()) {
            Some(id) => Err(error!(
                InvalidInput,
                "line {}: the label {} is not one of the given classes",
                self.usages[id].first_line,
                Quoted(self.spellings[id].as_bytes())
            )),
            None => Ok(()),
        }
    }
}

fn is_title(word: &[u8]) -> bool {
    TITLES.iter().any(|title| word.eq_ignore_ascii_case(title.as_bytes()))
}

pub(super) fn is_number(label: &str) -> bool {
    number::general(label.as_bytes()).is_some_and(f64::is_finite)
}

/// Whether a label is neither a number nor a missing mark.
pub(super) fn is_word(label: &str) -> bool {
    !is_number(label) && !is_missing(label)
}
