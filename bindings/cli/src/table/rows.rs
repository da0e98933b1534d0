//! The rows of a table that are not blank, each with its line.

use super::Parsed;
use super::cell::clean;
use csv::{ErrorKind, Reader, ReaderBuilder, StringRecord};
use std::io::{self, Read};

pub const MOST_ROW_BYTES: usize = 32 << 20;
pub const MOST_COLUMNS: usize = 1_000_000;
/// Twice the rows of a spreadsheet, which may export all of its empty ones.
const MOST_BLANK_ROWS: usize = 1 << 21;
const BUFFER_BYTES: usize = 1 << 16;

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub cells: &'a StringRecord,
    /// The lines on which it starts and ends. A quoted cell may span several.
    pub line: u64,
    pub last_line: u64,
}

impl<'a> Row<'a> {
    /// It was read from line `start` on, which may have been empty.
    fn new(cells: &'a StringRecord, start: u64, last_line: u64) -> Self {
        let breaks = if last_line > start { cells.as_slice().matches('\n').count() } else { 0 };
        Self { cells, line: last_line - breaks as u64, last_line }
    }

    /// Whether a quoted cell holds what would be whole rows without its quotes, as after a stray one.
    pub fn may_hide_rows(self, separator: u8) -> bool {
        let (gaps, separator) = (self.cells.len() - 1, char::from(separator));
        let hides = |(position, cell): (usize, &str)| {
            let mut counts = cell.split('\n').map(|line| line.matches(separator).count());
            counts.next() == Some(gaps - position)
                && counts.next_back() == Some(position)
                && counts.all(|count| count == gaps)
        };
        self.last_line > self.line && gaps > 0 && self.cells.iter().enumerate().any(hides)
    }

    /// The number of cells that are not empty.
    pub fn filled(self) -> usize {
        self.cells.iter().filter(|cell| !clean(cell).is_empty()).count()
    }
}

pub struct Rows<R> {
    reader: Reader<Feed<R>>,
    cells: StringRecord,
}

impl<R: Read> Rows<R> {
    pub fn new(text: R, separator: u8) -> Self {
        let feed = Feed {
            text: text.chain(&b"\n"[..]),
            separator,
            follows_return: false,
            has_ended: false,
            row: Extent::default(),
        };
        let mut builder = ReaderBuilder::new();
        builder
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            .buffer_capacity(BUFFER_BYTES);
        Self { reader: builder.from_reader(feed), cells: StringRecord::new() }
    }

    pub fn next(&mut self) -> Parsed<Option<Row<'_>>> {
        for _ in 0..=MOST_BLANK_ROWS {
            let start = self.reader.position().line();
            self.reader.get_mut().row = Extent::default();
            let result = self.reader.read_record(&mut self.cells);
            let line = self.reader.position().line();
            match result.map_err(csv::Error::into_kind) {
                Ok(false) => return Ok(None),
                // The feed ends with a line break, so only an open quote reads on past it.
                Ok(true) if self.reader.get_ref().has_ended => {
                    let line = Row::new(&self.cells, start, line).line;
                    return Err(format!("line {line}: a quote is not closed"));
                }
                Ok(true) if self.cells.iter().all(|cell| clean(cell).is_empty()) => {}
                Ok(true) => return Ok(Some(Row::new(&self.cells, start, line - 1))),
                Err(ErrorKind::Io(cause)) => return Err(format!("line {start}: {cause}")),
                Err(_) => {
                    let line = start.max(line - 1);
                    return Err(format!("line {line} is not UTF-8 text; save the file as UTF-8"));
                }
            }
        }
        Err(format!("it has over {MOST_BLANK_ROWS} blank rows in a row, the limit"))
    }
}

/// What has been read for the current row.
#[derive(Default)]
struct Extent {
    bytes: usize,
    separators: usize,
}

/// Ends every line with `\n`, which is all that the CSV reader counts, and bounds the size of a row.
struct Feed<R> {
    text: io::Chain<R, &'static [u8]>,
    separator: u8,
    follows_return: bool,
    has_ended: bool,
    row: Extent,
}

impl<R> Feed<R> {
    /// Returns the number of bytes that are left.
    fn unify_line_ends(&mut self, bytes: &mut [u8]) -> usize {
        if !self.follows_return && !bytes.contains(&b'\r') {
            return bytes.len();
        }
        let mut kept = 0;
        for at in 0..bytes.len() {
            let byte = bytes[at];
            bytes[kept] = if byte == b'\r' { b'\n' } else { byte };
            kept += usize::from(!(self.follows_return && byte == b'\n'));
            self.follows_return = byte == b'\r';
        }
        kept
    }
}

impl<R: Read> Read for Feed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.row.bytes > MOST_ROW_BYTES || self.row.separators > MOST_COLUMNS {
            return Err(io::Error::other(format!(
                "the row has over {} MiB or {MOST_COLUMNS} cells, the limits (is a quote not closed?)",
                MOST_ROW_BYTES >> 20
            )));
        }
        loop {
            let count = self.text.read(buffer)?;
            let kept = self.unify_line_ends(&mut buffer[..count]);
            if self.row.bytes > 0 {
                self.row.separators +=
                    buffer[..kept].iter().filter(|&&b| b == self.separator).count();
            }
            self.row.bytes += kept;
            self.has_ended = count == 0;
            if kept > 0 || self.has_ended {
                return Ok(kept);
            }
        }
    }
}
