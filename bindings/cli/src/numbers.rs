//! Files of weights, offsets, fold ids, penalty factors, bounds and groups: a line for each example or feature.

use crate::cells::{self, Row, Splitter};
use crate::failure::Outcome;
use crate::group_names::GroupNames;
use crate::source;
use crate::table::SideColumns;
use crate::text::counted;
use proxfit::Classes;
use proxfit::svmlight::{is_error_value, is_missing};
use std::io::Read;
use std::path::Path;

/// A file may have so many bytes for each number, and for so many numbers more. No real one comes
/// near that, and it stops an endless stream.
const BYTES_PER_NUMBER: u64 = 1024;
const SPARE_NUMBERS: u64 = 1 << 14;
/// So many lines that start with `1,`, `2,` and so on are numbered, not decimals with a comma.
const TELLING_LINES: usize = 10;

/// What the numbers of a file are.
#[derive(Clone, Copy)]
pub enum Numbers<'a> {
    Weights,
    Factors,
    Lower,
    Upper,
    /// Any names, which are numbered in order of appearance.
    Groups,
    FoldIds,
    Offsets(&'a Classes),
}

impl Numbers<'_> {
    /// Reads the numbers of so many examples or features, line after line.
    pub fn read(self, path: Option<&Path>, lines: usize) -> Outcome<Option<Vec<f64>>> {
        let Some(path) = path else { return Ok(None) };
        let count = (lines as u64).saturating_mul(self.width() as u64);
        let (most, mut bytes) = ((count + SPARE_NUMBERS) * BYTES_PER_NUMBER, Vec::new());
        source::read(path, |source| {
            source.take(most).read_to_end(&mut bytes).map_err(|cause| cause.to_string())?;
            let text = cells::text(&bytes)?;
            if bytes.len() as u64 == most {
                return Err(format!("the file is too long for {}", counted(lines, self.noun())));
            }
            self.parse(text, lines).map(Some)
        })
    }

    /// The numbers from columns of the table. Offsets are in class order, unless named after classes.
    pub fn of_columns(
        self,
        SideColumns { names, mut values }: SideColumns,
    ) -> Result<Vec<f64>, String> {
        let (width, names) = (self.width(), Vec::from_iter(names.iter().map(String::as_str)));
        if names.len() != width {
            let (given, wanted) =
                (crate::table::listed(names.into_iter()), counted(width, "column"));
            return Err(format!("{wanted} of numbers must be named in place of {given}"));
        }
        if let Self::Offsets(classes) = self
            && let Some(columns) = offset_columns(&names, classes)?
        {
            values.chunks_mut(width).for_each(|row| reorder(row, &columns));
        }
        Ok(values)
    }

    pub fn fault_of_offset(value: f64) -> Option<&'static str> {
        (!value.is_finite()).then_some("is not a finite number")
    }

    /// For a weight or a penalty factor.
    pub fn fault_of_size(value: f64) -> Option<&'static str> {
        (!(value.is_finite() && value >= 0.0)).then_some("is not a finite number from 0 up")
    }

    pub fn fault_of_fold_id(value: f64) -> Option<&'static str> {
        if value.fract() == 0.0 && value >= 0.0 {
            let too_large = "is above the largest fold id, 4294967295; renumber the folds";
            return (value > f64::from(u32::MAX)).then_some(too_large);
        }
        Some("is not a whole number from 0 up")
    }

    /// The numbers on each line.
    pub fn width(self) -> usize {
        if let Self::Offsets(classes) = self { classes.columns() } else { 1 }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Factors | Self::Lower | Self::Upper | Self::Groups => "feature",
            Self::Weights | Self::FoldIds | Self::Offsets(_) => "example",
        }
    }

    fn parse(self, text: &str, expected: usize) -> Result<Vec<f64>, String> {
        let content = || (1u64..).zip(cells::lines(text).map(cells::before_comment));
        let is_blank = |line: &str| line.chars().all(|c| c.is_whitespace() || ",;\"".contains(c));
        let filled = || content().filter(|line| !is_blank(line.1));
        let blank = (1u64..).zip(cells::lines(text)).find(|line| is_blank(line.1));
        let (found, width) = (filled().count(), self.width());
        let (mut splitter, mut header, mut values) = (Splitter::new(), None, Vec::new());
        let mut groups = GroupNames::default();
        let count = expected.min(found) * width;
        values.try_reserve_exact(count).map_err(|_| {
            format!(
                "not enough memory for another {} bytes; free some, or use less data",
                8 * count
            )
        })?;
        for (at, (number, line)) in filled().enumerate() {
            let located = |cause| format!("line {number}: {cause}");
            let row = splitter.split(line, width, matches!(self, Self::Groups)).map_err(located)?;
            // Where no line is spare or blank, a word on the first one is a faulty value.
            if at == 0 && (found != expected || blank.is_some()) {
                let spare = found == expected + 1;
                let body = || filled().skip(1).map(|line| line.1);
                // A tab indents a line, unless it is the corner above row names.
                let has_tab_corner = spare
                    && line.starts_with('\t')
                    && !body().any(|line| line.starts_with(['\t', ' ']));
                header = self.header(&row, spare, has_tab_corner).map_err(located)?;
                let is_named = |line: &str| line.contains(char::is_alphabetic);
                if matches!(self, Self::Groups) && body().any(is_named) {
                    header.take_if(|header| {
                        !header.has_names
                            && !row.cells.iter().any(|cell| GroupNames::is_title(cell))
                    });
                }
                if let Some(header) = &mut header {
                    let has_titles = row.without_empty_end(0).len() == width;
                    header.has_names |= has_titles && has_row_names(body(), width);
                    continue;
                }
            }
            self.append(&row, header.as_ref(), &mut groups, &mut values).map_err(located)?;
        }
        let found = values.len() / width;
        if found == expected {
            return groups.check(&values, header.is_some()).map(|()| values);
        }
        let has = (counted(found, "line"), counted(expected, self.noun()));
        let content = if let Self::Groups = self { "groups" } else { "numbers" };
        let mismatch = format!("it has {} of {content}, but the data has {}", has.0, has.1);
        Err(match blank {
            Some((number, _)) if found < expected => {
                format!("line {number} is blank, so {mismatch}")
            }
            _ if found == expected + 1 && header.is_none() => {
                format!("{mismatch}; if the first is a header, remove it")
            }
            _ => mismatch,
        })
    }

    /// What the first row says, if it is a header. Titles that are numbers need a `spare` line.
    fn header(
        self,
        row: &Row<'_>,
        spare: bool,
        has_tab_corner: bool,
    ) -> Result<Option<Header>, String> {
        let cells = row.without_empty_end(0);
        let has_corner = cells.len() == self.width() + 1 && cells[0].is_empty();
        let titles = &cells[usize::from(has_corner)..];
        let is_number = |title: &&str| title.parse::<f64>().is_ok();
        let classes = if let Self::Offsets(classes) = self { Some(classes) } else { None };
        let named = classes.and_then(|classes| named_columns(titles, classes));
        let names_a_class = |title: &&str| classes.and_then(|all| find(all, title)).is_some();
        let is_mark = |title: &&str| {
            let is_mark = is_missing(title) || is_error_value(title.as_bytes());
            is_mark && !title.is_empty() && !names_a_class(title)
        };
        let has_names = has_corner || (has_tab_corner && titles.len() == self.width());
        let is_header = has_names
            || !titles.iter().any(is_number)
            || (spare && named.is_some() && titles.len() > 1);
        if !is_header || titles.iter().any(is_mark) {
            return Ok(None);
        }
        let named = classes.map(|classes| offset_columns(titles, classes)).transpose()?.flatten();
        let columns = named.unwrap_or_else(|| (0..self.width()).collect());
        Ok(Some(Header { has_names, columns }))
    }

    fn append(
        self,
        row: &Row<'_>,
        header: Option<&Header>,
        groups: &mut GroupNames,
        values: &mut Vec<f64>,
    ) -> Result<(), String> {
        let width = self.width();
        let names = usize::from(header.is_some_and(|header| header.has_names));
        let cells = &row.without_empty_end(names + width)[names..];
        if let Some(at) = cells.iter().position(|cell| cell.is_empty()) {
            return Err(format!("value {} is empty", at + 1));
        }
        let start = values.len();
        for cell in cells {
            values.push(if let Self::Groups = self {
                groups.number(cell)?
            } else {
                self.number(cell)?
            });
        }
        if cells.len() != width {
            let may_be_decimal = row.has_commas && !matches!(self, Self::Groups);
            let hint = if may_be_decimal && cells.len() > width { POINT } else { "" };
            return Err(format!(
                "it has {}; expected {width}{hint}",
                counted(cells.len(), "value")
            ));
        }
        header.iter().for_each(|header| reorder(&mut values[start..], &header.columns));
        Ok(())
    }

    fn number(self, cell: &str) -> Result<f64, String> {
        let value = cell.parse().unwrap_or(f64::NAN);
        let fault = match self {
            Self::Offsets(_) => Self::fault_of_offset(value),
            Self::Weights | Self::Factors => Self::fault_of_size(value),
            Self::FoldIds | Self::Groups => Self::fault_of_fold_id(value),
            Self::Lower => (value.is_nan() || value > 0.0)
                .then_some("is not a number up to 0, as a lower bound must be"),
            Self::Upper => (value.is_nan() || value < 0.0)
                .then_some("is not a number from 0 up, as an upper bound must be"),
        };
        let Some(fault) = fault else { return Ok(value) };
        let hint = if cell.trim_end_matches(',').contains(',') { POINT } else { "" };
        Err(format!("{:?} {fault}{hint}", format!("{cell:.40}")))
    }
}

const POINT: &str = " (decimals need a point, not a comma)";

struct Header {
    /// Whether the first column holds row names.
    has_names: bool,
    /// For each number of a line in its right order, the column that holds it.
    columns: Vec<usize>,
}

/// Fills each place of a row from its column.
fn reorder(row: &mut [f64], columns: &[usize]) {
    if !columns.is_sorted() {
        let given = row.to_vec();
        row.iter_mut().zip(columns).for_each(|(value, &column)| *value = given[column]);
    }
}

/// Whether each line has a name before its values. R's `write.table` gives that column no title.
fn has_row_names<'a>(lines: impl Iterator<Item = &'a str>, width: usize) -> bool {
    let (mut splitter, mut is_certain, mut is_numbered, mut count) =
        (Splitter::new(), false, true, 0);
    for line in lines {
        let Ok(row) = splitter.split(line, width, false) else { return false };
        let [name, values @ ..] = row.without_empty_end(0) else { return false };
        if values.len() != width {
            return false;
        }
        count += 1;
        is_numbered &= name.parse() == Ok(count);
        // `1,5` may be one number with a decimal comma.
        is_certain |= !row.has_commas
            || row.starts_quoted
            || name.parse::<f64>().is_err()
            || values.iter().any(|value| value.contains('.'));
    }
    is_certain || (is_numbered && count >= TELLING_LINES)
}

/// The class that a title names, in its own case or else in another.
fn find(classes: &Classes, title: &str) -> Option<usize> {
    let is_same = |name: &String| {
        name.chars().flat_map(char::to_lowercase).eq(title.chars().flat_map(char::to_lowercase))
    };
    classes.find(title).or_else(|| classes.names().iter().position(is_same))
}

/// [`named_columns`], or an error if only some of the titles are words that name classes.
fn offset_columns(titles: &[&str], classes: &Classes) -> Result<Option<Vec<usize>>, String> {
    let names_a_class =
        |title: &&str| title.parse::<f64>().is_err() && find(classes, title).is_some();
    match (named_columns(titles, classes), classes.names()) {
        (None, [_, second]) if titles.iter().any(names_a_class) => {
            Err(format!("the one column must be that of class {second:?}"))
        }
        (None, _) if titles.iter().any(names_a_class) => {
            Err("the header names classes, so it must name each once and nothing else".to_owned())
        }
        (named, _) => Ok(named),
    }
}

/// For each column of offsets the title that names its class, if each has one.
fn named_columns(titles: &[&str], classes: &Classes) -> Option<Vec<usize>> {
    let first = classes.len() - classes.columns();
    let mut columns = vec![None; classes.columns()];
    for (at, title) in titles.iter().enumerate() {
        columns[find(classes, title)?.checked_sub(first)?] = Some(at);
    }
    columns.into_iter().collect::<Option<Vec<_>>>().filter(|all| all.len() == titles.len())
}
