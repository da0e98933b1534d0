//! Reads a CSV or TSV table into examples, a row at a time.
//!
//! [`Head`] finds the separator and the header. `plan` gives each column its part, and each row then
//! adds one double for each column of features. `features` at last spreads text columns into
//! indicators.

mod cell;
mod column;
mod feature_column;
mod features;
mod head;
mod header;
mod notation;
mod plan;
mod rows;
#[cfg(test)]
mod tests;
mod words;

pub use cell::{clean, listed, quoted};
pub use features::Features;
pub use head::Head;

use header::Header;
use notation::Notation;
use plan::Plan;
use proxfit::{Classes, Matrix, TableCoding};
use rows::{Row, Rows};
use std::io::Read;

/// The value, or what is wrong with the table.
type Parsed<T> = Result<T, String>;

/// An array grows by this part of its size, so that it never reserves much more than it needs.
const GROWTH_ONE_IN: usize = 8;

/// What to take from a table.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The name of the column of labels, if they are wanted.
    pub label: Option<&'a str>,
    pub dropped: &'a [String],
    pub side_columns: &'a [SideRequest<'a>],
    /// `None` for a training table.
    pub known: Option<Known<'a>>,
}

/// Numbers that are not features, such as weights, which the table may hold.
#[derive(Clone, Copy)]
pub struct SideRequest<'a> {
    /// The name of a column, or several with commas between them.
    pub names: &'a str,
    /// What is wrong with a value, if anything.
    pub fault_of: fn(f64) -> Option<&'static str>,
}

/// The features and classes that a new table is matched to.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub names: &'a [String],
    pub coding: Option<&'a TableCoding>,
    pub classes: &'a Classes,
    /// The features that must be there, or `None` for all. The others are left at zero.
    pub needed: Option<&'a [usize]>,
}

pub struct Table {
    pub features: Features,
    /// For a training table, the features' names and where they came from.
    pub coding: Option<(Vec<String>, TableCoding)>,
    pub labels: Option<(Classes, Vec<u32>)>,
    /// An answer to each [`SideRequest`], or `None` if the table has no such columns.
    pub side_columns: Vec<Option<SideColumns>>,
    pub warnings: Vec<String>,
    /// What was left out, or read in a way that the user may not expect.
    pub notes: Vec<String>,
}

pub struct SideColumns {
    pub names: Vec<String>,
    /// Row after row.
    pub values: Vec<f64>,
}

/// Reads the table that starts with `head` and goes on with `rest`.
pub fn read(head: &Head, rest: impl Read, request: Request<'_>) -> Parsed<Table> {
    let layout = head.layout(&plan::wanted_names(request))?;
    let mut rows = Rows::new(head.bytes().chain(rest), layout.separator);
    for _ in 0..layout.title_rows {
        rows.next()?;
    }
    let first = rows.next()?.ok_or("the file has no examples")?;
    let (header, last_line) = (Header::new(first, layout.has_bare_row_names)?, first.last_line);
    let titles = (layout.title_rows > 0)
        .then(|| format!("the lines above the header in line {} are skipped", first.line));
    let mut body = Body {
        plan: Plan::new(&header, request)?,
        notation: Notation::new(if first.cells.len() > 1 { layout.separator } else { b',' }),
        header: &header,
        separator: layout.separator,
        last_line,
        skipped_line: None,
        doubtful_line: None,
        rows: 0,
        values: Vec::new(),
    };
    while let Some(row) = rows.next()? {
        body.add(row)?;
    }
    let mut table = body.finish(request.known)?;
    table.notes.extend(titles);
    if header.has_row_names() && request.known.is_none() {
        table.notes.push("the first column has no name, and is left out as row names".to_owned());
    }
    Ok(table)
}

/// The rows below the header.
struct Body<'a> {
    header: &'a Header,
    plan: Plan<'a>,
    notation: Notation,
    separator: u8,
    rows: usize,
    last_line: u64,
    /// The first empty line between examples, and the first with a quote that may be stray.
    skipped_line: Option<u64>,
    doubtful_line: Option<u64>,
    /// A value for each of the plan's feature columns, row after row.
    values: Vec<f64>,
}

impl Body<'_> {
    fn add(&mut self, row: Row<'_>) -> Parsed<()> {
        self.header.check(row)?;
        self.follow_lines(row)?;
        self.rows += 1;
        if self.rows > Matrix::MAX_ROWS {
            return Err(format!("it has over {} rows, the limit", Matrix::MAX_ROWS));
        }
        if let Some(labels) = &mut self.plan.labels {
            self.header.check_not_repeated(row, labels.place)?;
            labels.add(row, &self.notation)?;
        }
        for side in self.plan.sides.iter_mut().flatten() {
            side.add(row, &mut self.notation)?;
        }
        reserve(&mut self.values, self.plan.features.len())?;
        for column in &mut self.plan.features {
            self.values.push(column.value(row, &mut self.notation)?);
        }
        Ok(())
    }

    /// Looks out for examples that may have been lost between rows or within one.
    fn follow_lines(&mut self, row: Row<'_>) -> Parsed<()> {
        if row.line > self.last_line + 1 && self.rows > 0 {
            self.skipped_line.get_or_insert(self.last_line + 1);
        }
        self.last_line = row.last_line;
        if row.may_hide_rows(self.separator) {
            // Text has commas and semicolons of its own, and their writers quote it with care.
            if self.separator == b'\t' {
                return Err(stray_quote(row.line));
            }
            self.doubtful_line.get_or_insert(row.line);
        }
        Ok(())
    }

    fn finish(self, known: Option<Known<'_>>) -> Parsed<Table> {
        let Self { plan: Plan { mut features, labels, sides }, mut values, rows, .. } = self;
        if rows == 0 {
            return Err("the table has a header but no examples".to_owned());
        }
        let (mut warnings, width) =
            (Vec::from_iter(self.doubtful_line.map(stray_quote)), features.len());
        if let (Some(line), None) = (self.skipped_line, &labels) {
            warnings.push(format!("empty rows get no line of output; the first is line {line}"));
        }
        let mut coding = None;
        if let (None, Some(labels)) = (known, &labels) {
            for (slot, column) in features.iter_mut().enumerate() {
                warnings.extend(column.settle(&mut values[slot..], width)?);
            }
            coding = Some(features::number(&mut features, labels.place.name)?);
        }
        self.notation.check()?;
        let names = coding.as_ref().map(|coding| &coding.0[..]).or(known.map(|known| known.names));
        Ok(Table {
            features: Features::new(rows, names.map_or(0, <[_]>::len), &features, values)?,
            coding,
            labels: labels
                .map(|labels| labels.finish(known.map(|known| known.classes)))
                .transpose()?,
            side_columns: sides.into_iter().map(|side| side.map(column::Side::finish)).collect(),
            warnings,
            notes: Vec::from_iter(self.notation.remark()),
        })
    }
}

fn stray_quote(line: u64) -> String {
    format!("line {line}: a quoted cell runs on over what look like rows; remove any stray quote")
}

/// Makes room for so many more items, or says that there is none.
fn reserve<T>(array: &mut Vec<T>, more: usize) -> Parsed<()> {
    if array.capacity() - array.len() >= more {
        return Ok(());
    }
    let more = more.max(array.len() / GROWTH_ONE_IN);
    array.try_reserve_exact(more).map_err(|_| out_of_memory(more.saturating_mul(size_of::<T>())))
}

fn out_of_memory(bytes: usize) -> String {
    format!("not enough memory for another {bytes} bytes of the table; free some, or use less data")
}
