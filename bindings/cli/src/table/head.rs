//! The first lines of a file, which show whether it is a table, its separator and its header.

use super::cell::clean;
use super::rows::{MOST_COLUMNS, MOST_ROW_BYTES, Rows};
use super::{Parsed, reserve};
use std::collections::HashSet;
use std::io::Read;

/// In a table of one column none of these shows, and the first lets its numbers have either mark.
const SEPARATORS: [u8; 4] = *b";\t,|";
/// The header must be among so many rows.
const SEARCHED_ROWS: usize = 100;
/// So many rows below the header show whether they start with names.
const TELLING_ROWS: usize = 5;
/// About what the reader holds for a column, whatever the rows.
const BYTES_PER_COLUMN: usize = 512;
const PIECE_BYTES: u64 = 1 << 16;
/// Once the head has this size, a few lines are enough.
const USUAL_BYTES: usize = 1 << 20;

pub struct Head(Vec<u8>);

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub separator: u8,
    /// The rows above the header that are not blank.
    pub title_rows: usize,
    /// Whether each row starts with a name, for which the header has no cell, as R writes it.
    pub has_bare_row_names: bool,
}

/// What matters of a row in the search for the header.
struct Outline {
    cells: usize,
    filled: usize,
    /// The cells that are wanted names.
    matches: usize,
    first: String,
    ends_filled: bool,
}

impl Head {
    pub fn read(text: &mut dyn Read) -> Parsed<Self> {
        let (mut bytes, mut line_ends) = (Vec::new(), 0);
        while bytes.len() < USUAL_BYTES
            || (line_ends < 4 * TELLING_ROWS && bytes.len() < MOST_ROW_BYTES)
        {
            let start = bytes.len();
            if text.take(PIECE_BYTES).read_to_end(&mut bytes).map_err(|cause| cause.to_string())?
                == 0
            {
                break;
            }
            line_ends += bytes[start..].iter().filter(|byte| b"\r\n".contains(byte)).count();
        }
        Ok(Self(bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    fn is_text(&self) -> bool {
        !self.0[..self.0.len().min(PIECE_BYTES as usize)].contains(&0)
    }

    /// The lines that are neither blank nor comments.
    fn lines(&self) -> impl Iterator<Item = &[u8]> {
        let lines = self.0.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
        lines.filter(|line| !line.is_empty() && !line.starts_with(b"#"))
    }

    fn starts_with_pairs(&self) -> bool {
        self.lines().next().is_some_and(has_pairs)
    }

    /// Whether it is a table rather than svmlight text. `names` are those that its columns may have.
    pub fn is_table(&self, names: &[&str]) -> Parsed<bool> {
        let lines = || self.lines().take(SEARCHED_ROWS);
        let has_commas =
            |line| words(line).any(|word| word.iter().any(|byte| b",;".contains(byte)));
        let is_label = |line| words(line).nth(1).is_none() && !has_commas(line);
        let has_any_pairs = lines().any(has_pairs);
        if !self.is_text() || has_any_pairs && lines().all(|line| has_pairs(line) || is_label(line))
        {
            return Ok(false);
        }
        let has_cells =
            !has_any_pairs && lines().any(|line| has_commas(line) || line.contains(&b'\t'));
        Ok(has_cells || self.search(names)?.1 > 0)
    }

    pub(super) fn layout(&self, names: &[&str]) -> Parsed<Layout> {
        if !self.is_text() {
            return Err(
                "the file is not UTF-8 text; save a spreadsheet such as .xlsx as CSV, unpack a zip \
                 or tar archive, and give UTF-16 its byte-order mark"
                    .to_owned(),
            );
        }
        match self.search(names)? {
            (_, 0) if self.starts_with_pairs() => {
                Err("the file is svmlight text, which has no named columns; leave out --label"
                    .to_owned())
            }
            (layout, _) => Ok(layout),
        }
    }

    /// The layout whose header has the most of `names`, and how many it has.
    fn search(&self, names: &[&str]) -> Parsed<(Layout, usize)> {
        self.check_memory()?;
        let names: HashSet<_> = names.iter().map(|name| name.to_lowercase()).collect();
        let mut best =
            (Layout { separator: SEPARATORS[0], title_rows: 0, has_bare_row_names: false }, (0, 0));
        for separator in SEPARATORS {
            let rows = self.outlines(separator, &names);
            let Some(at) = header_among(&rows) else { continue };
            let merit = (rows[at].matches, rows[at].filled);
            if merit > best.1 {
                let has_bare_row_names =
                    have_names(&rows[at + 1..], rows[at].cells, self.0.starts_with(b"\""));
                best = (Layout { separator, title_rows: at, has_bare_row_names }, merit);
            }
        }
        Ok((best.0, best.1.0))
    }

    /// The CSV reader cannot report a failed allocation, so room for the widest row is tried first.
    fn check_memory(&self) -> Parsed<()> {
        let cells = |line: &[u8]| line.iter().filter(|byte| SEPARATORS.contains(byte)).count();
        let widest = self.lines().take(SEARCHED_ROWS).map(cells).max().unwrap_or(0);
        let columns = if widest > 2 * MOST_COLUMNS { 0 } else { widest };
        reserve(
            std::hint::black_box(&mut Vec::<u8>::new()),
            2 * self.0.len() + BYTES_PER_COLUMN * columns,
        )
    }

    /// The rows up to the first fault, which may only mean that the head ends within a row.
    fn outlines(&self, separator: u8, names: &HashSet<String>) -> Vec<Outline> {
        let (mut rows, mut outlines) = (Rows::new(self.bytes(), separator), Vec::new());
        while let (true, Ok(Some(row))) = (outlines.len() < SEARCHED_ROWS, rows.next()) {
            let cells = || row.cells.iter().map(clean);
            outlines.push(Outline {
                cells: row.cells.len(),
                filled: row.filled(),
                matches: cells().filter(|cell| names.contains(&cell.to_lowercase())).count(),
                first: clean(&row.cells[0]).to_owned(),
                ends_filled: cells().next_back().is_some_and(|cell| !cell.is_empty()),
            });
        }
        outlines
    }
}

/// The words of a line, up to any comment.
fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    words.take_while(|word| !word.starts_with(b"#"))
}

/// Whether a line starts as svmlight's do: any label, and then pairs such as `3:0.5`.
fn has_pairs(line: &[u8]) -> bool {
    let is_pair = |word: &[u8]| {
        let colon =
            word.iter().position(|&byte| byte == b':').filter(|colon| colon + 1 < word.len());
        colon.is_some_and(|colon| match &word[..colon] {
            b"qid" | b"sid" | b"cost" => true,
            index => str::from_utf8(index).is_ok_and(|index| index.parse::<f64>().is_ok()),
        })
    };
    words(line).take(2).any(is_pair)
}

/// The header is the first row that is about as full as any and has a wanted name. Rows above it must
/// be less full, as titles are.
fn header_among(rows: &[Outline]) -> Option<usize> {
    let width = rows.iter().map(|row| row.filled).max()?;
    let is_full = |row: &Outline| row.filled + usize::from(row.first.is_empty()) >= width;
    let is_header =
        |row: &Outline| row.matches > 0 && row.filled + 1 >= width && row.filled > width / 2;
    let at = rows.iter().position(|row| is_full(row) || is_header(row))?;
    // A title is not followed by a row of its own width.
    let starts_table = |pair: &[Outline]| {
        pair[0].matches > 0 && pair[0].filled > 1 && pair[0].filled == pair[1].filled
    };
    let at = rows[..at].windows(2).position(starts_table).unwrap_or(at);
    // Where a row is too long, the true header is not full.
    let named = rows[..at].iter().rposition(|row| row.matches > 0);
    Some(named.filter(|_| rows[at].matches == 0).unwrap_or(at))
}

/// Whether the rows have one cell more than the header, and start with names that differ. Numbers may
/// be a column that lost its name, so they must rise, or be in the quotes that R gives them.
fn have_names(rows: &[Outline], header_cells: usize, is_quoted: bool) -> bool {
    let (mut names, is_wider) = (HashSet::new(), |row: &Outline| row.cells == header_cells + 1);
    let numbers: Option<Vec<f64>> = rows.iter().map(|row| row.first.parse().ok()).collect();
    let count_rows =
        |numbers: Vec<f64>| numbers.iter().all(|x| x.fract() == 0.0) && numbers.is_sorted();
    rows.iter().any(|row| row.ends_filled)
        && rows.iter().take(TELLING_ROWS).all(is_wider)
        && rows.iter().all(|row| names.insert(&row.first))
        && (is_quoted || numbers.is_none_or(count_rows))
}
