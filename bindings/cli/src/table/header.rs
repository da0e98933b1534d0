//! The names of a table's columns.

use super::Parsed;
use super::cell::{MOST_TEXT_BYTES, Place, clean, listed, quoted};
use super::rows::{MOST_COLUMNS, Row};

/// What pandas and readr call a column of row names that they have read back.
const ROW_NAME_TITLES: [&str; 2] = ["Unnamed: 0", "...1"];

pub struct Header {
    line: u64,
    /// Up to the last that is not empty. The first is empty above row names.
    names: Vec<String>,
    /// Each named column's name in small letters, and its position, in order.
    index: Vec<(String, usize)>,
    /// The unnamed columns between named ones.
    gaps: Vec<usize>,
}

impl Header {
    pub fn new(row: Row<'_>, has_bare_row_names: bool) -> Parsed<Self> {
        let line = row.line;
        if row.cells.len() > MOST_COLUMNS
            || row.cells.iter().any(|name| name.len() > MOST_TEXT_BYTES)
        {
            return Err(format!(
                "line {line}: a header may have {MOST_COLUMNS} columns, with names of \
                 {MOST_TEXT_BYTES} bytes; cells are separated by commas, tabs or semicolons"
            ));
        }
        let corner = has_bare_row_names.then_some("");
        let mut names: Vec<_> =
            corner.into_iter().chain(row.cells.iter().map(clean)).map(str::to_owned).collect();
        if ROW_NAME_TITLES.contains(&&*names[0]) {
            names[0].clear();
        }
        names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
        let named = names.iter().enumerate().filter(|(_, name)| !name.is_empty());
        let mut index: Vec<_> = named.map(|(at, name)| (name.to_lowercase(), at)).collect();
        index.sort_unstable();
        let gaps = (1..names.len()).filter(|&at| names[at].is_empty()).collect();
        Ok(Self { line, names, index, gaps })
    }

    pub fn has_row_names(&self) -> bool {
        self.names.first().is_some_and(String::is_empty)
    }

    pub fn columns(&self) -> impl Iterator<Item = Place<'_>> {
        (0..self.names.len()).map(|at| self.place(at)).filter(|place| !place.name.is_empty())
    }

    fn place(&self, position: usize) -> Place<'_> {
        Place { position, name: &self.names[position] }
    }

    /// The columns of this name, or if there are none, those that have it in another case.
    pub fn all_named(&self, name: &str) -> Vec<Place<'_>> {
        let (name, small) = (clean(name), clean(name).to_lowercase());
        let start = self.index.partition_point(|entry| entry.0 < small);
        let entries = self.index[start..].iter().take_while(|entry| entry.0 == small);
        let (same, others): (Vec<_>, _) =
            entries.map(|entry| self.place(entry.1)).partition(|place| place.name == name);
        if same.is_empty() { others } else { same }
    }

    /// The column of this name, if there is one. Two are an error.
    pub fn find(&self, name: &str) -> Parsed<Option<Place<'_>>> {
        match self.all_named(name)[..] {
            [first, second, ..] => Err(format!(
                "line {}: columns {} and {} are both named {}; rename one",
                self.line,
                first.position + 1,
                second.position + 1,
                quoted(name)
            )),
            ref found => Ok(found.first().copied()),
        }
    }

    /// The names in a text that is one name, or else several with commas between them.
    pub fn split<'a>(&self, text: &'a str) -> Vec<&'a str> {
        if self.all_named(text).is_empty() { text.split(',').collect() } else { vec![text] }
    }

    /// The message for columns that are not there. `purpose` says what they were wanted for.
    pub fn lacks(&self, names: &[&str], purpose: &str) -> String {
        let noun = if names.len() == 1 { "column" } else { "columns" };
        let present = listed(self.columns().map(|place| place.name));
        let hint = match &self.names[..] {
            [name] if name.contains(' ') => {
                " (cells must be separated by commas, tabs or semicolons)"
            }
            _ if self.columns().any(|place| place.name.parse::<f64>().is_ok()) => {
                " (the first row must name the columns)"
            }
            _ => "",
        };
        let (names, line) = (listed(names.iter().copied()), self.line);
        format!("it has no {noun} {names} {purpose}; the header in line {line} has {present}{hint}")
    }

    /// Refuses the header of a second table, as where files were joined. It would make a false class.
    pub fn check_not_repeated(&self, row: Row<'_>, label: Place<'_>) -> Parsed<()> {
        let has_name = |place: Place<'_>| clean(&row.cells[place.position]) == place.name;
        if has_name(label) && self.columns().all(has_name) {
            return Err(format!("line {} repeats the header; remove it", row.line));
        }
        Ok(())
    }

    /// Refuses a row whose cells do not line up with the names.
    #[inline]
    pub fn check(&self, row: Row<'_>) -> Parsed<()> {
        let (width, cells) = (self.names.len(), row.cells);
        let has_value = |&at: &usize| !clean(&cells[at]).is_empty();
        if cells.len() < width || (width..cells.len()).any(|at| has_value(&at)) {
            let hint = if cells.len() > width {
                "; name every column, and quote a cell that holds the separator"
            } else {
                ""
            };
            let (line, count, header) = (row.line, cells.len(), self.line);
            let noun = if count == 1 { "cell" } else { "cells" };
            return Err(format!(
                "line {line} has {count} {noun}, but the header in line {header} has {width}{hint}"
            ));
        }
        match self.gaps.iter().copied().find(has_value) {
            Some(at) => Err(format!(
                "line {}: column {} has a value, but no name in the header in line {}",
                row.line,
                at + 1,
                self.line
            )),
            None => Ok(()),
        }
    }
}
