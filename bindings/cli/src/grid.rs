//! Aligned columns for a person to read.

use crate::text::printable;
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

pub struct Grid {
    left_aligned: Vec<bool>,
    rows: Vec<Vec<String>>,
}

impl Grid {
    /// `alignment` has `<` or `>` for each column. Further columns are aligned to the right.
    pub fn new(alignment: &str) -> Self {
        Self { left_aligned: alignment.chars().map(|side| side == '<').collect(), rows: Vec::new() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.rows.push(cells.into_iter().map(|cell| printable(cell.as_ref()).into()).collect());
    }

    pub fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        let widest =
            |at: usize| self.rows.iter().filter_map(|row| Some(row.get(at)?.width())).max();
        let widths: Vec<_> = (0..columns).filter_map(widest).collect();
        for row in &self.rows {
            let padded = row.iter().enumerate().map(|(at, cell)| {
                let padding = " ".repeat(widths[at] - cell.width());
                match self.left_aligned.get(at) {
                    Some(true) => format!("{cell}{padding}"),
                    _ => format!("{padding}{cell}"),
                }
            });
            writeln!(out, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}
