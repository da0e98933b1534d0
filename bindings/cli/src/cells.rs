//! The cells of each line of a small table, as spreadsheets, R, pandas and people write them.

use csv::{Reader, ReaderBuilder, StringRecord};
use proxfit::svmlight::is_error_value;
use std::collections::VecDeque;

/// The first of these that a line has separates its cells.
const SEPARATORS: [char; 4] = [';', '\t', ',', ' '];

/// Splits lines into cells, with a CSV reader for each separator.
pub struct Splitter {
    readers: [Reader<VecDeque<u8>>; SEPARATORS.len()],
    record: StringRecord,
}

/// A line's cells, without quotes or spaces around them.
pub struct Row<'a> {
    pub cells: Vec<&'a str>,
    pub has_commas: bool,
    pub starts_quoted: bool,
}

impl Row<'_> {
    /// The cells without those that separators at the end of the line add to the first `least`.
    pub fn without_empty_end(&self, least: usize) -> &[&str] {
        let filled = self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |at| at + 1);
        &self.cells[..filled.max(least).min(self.cells.len())]
    }
}

impl Splitter {
    pub fn new() -> Self {
        let reader = |separator| {
            let mut builder = ReaderBuilder::new();
            builder.has_headers(false).flexible(true).delimiter(separator as u8);
            builder.from_reader(VecDeque::new())
        };
        Self { readers: SEPARATORS.map(reader), record: StringRecord::new() }
    }

    /// `line` is not blank, and is expected to hold `width` values. If they `are_names`, a space
    /// does not separate them unless the line has quotes.
    pub fn split<'a>(
        &'a mut self,
        line: &'a str,
        width: usize,
        are_names: bool,
    ) -> Result<Row<'a>, String> {
        let line = line.trim();
        if are_names && !line.contains([';', '\t', ',', '"']) {
            return Ok(Row { cells: vec![line], has_commas: false, starts_quoted: false });
        }
        if let Some(cells) = plain_cells(line).filter(|cells| cells.len() == width) {
            return Ok(Row { cells, has_commas: line.contains(','), starts_quoted: false });
        }
        let is_used = |&separator: &char| line.split('"').step_by(2).any(|s| s.contains(separator));
        let kind = SEPARATORS.iter().position(is_used).unwrap_or(SEPARATORS.len() - 1);
        let reader = &mut self.readers[kind];
        reader.get_mut().extend(line.bytes().chain([b'\n']));
        reader.read_record(&mut self.record).map_err(|cause| cause.to_string())?;
        if self.record.as_slice().contains('\n') {
            return Err("a quote is not closed".to_owned());
        }
        let is_spaced = SEPARATORS[kind] == ' ';
        let cells = self.record.iter().map(str::trim).filter(|cell| !is_spaced || !cell.is_empty());
        let has_commas = SEPARATORS[kind] == ',';
        Ok(Row { cells: cells.collect(), has_commas, starts_quoted: line.starts_with('"') })
    }
}

/// The cells between any mixture of commas, tabs and spaces, if none is quoted or empty.
fn plain_cells(line: &str) -> Option<Vec<&str>> {
    let line = line.trim_end_matches([',', '\t', ' ']);
    let parts = || line.split(',').flat_map(|part| part.trim().split('\t'));
    let line_is_plain = !line.contains([';', '"']) && parts().all(|part| !part.trim().is_empty());
    line_is_plain.then(|| parts().flat_map(str::split_ascii_whitespace).collect())
}

pub fn text(bytes: &[u8]) -> Result<&str, String> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| "the file is not UTF-8 text".to_owned())
}

/// The lines of a text, whichever way they end.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'))
}

/// A `#` starts a comment, unless it is in a name such as `C#` or a value such as `#N/A`.
pub fn before_comment(line: &str) -> &str {
    let is_comment = |&at: &usize| {
        let (before, rest) = line.split_at(at);
        let word = rest.split([';', '\t', ',', '"']).next().unwrap_or(rest).trim_end();
        let is_value = rest.split_whitespace().skip(1).all(|cell| cell.parse::<f64>().is_ok());
        let spaced = rest.split_whitespace().next().filter(|_| is_value).unwrap_or(word);
        !before.ends_with(|c: char| c.is_alphabetic() || c == '"')
            && ![word, spaced].iter().any(|word| is_error_value(word.as_bytes()))
    };
    line.match_indices('#').map(|found| found.0).find(is_comment).map_or(line, |at| &line[..at])
}
