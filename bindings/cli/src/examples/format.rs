//! Tells a table from svmlight text, and hands it to its reader.

use super::{Content, Examples, Sources};
use crate::failure::{note, warn};
use crate::numbers::Numbers;
use crate::table::{self, Head, Known, Request, SideColumns, SideRequest};
use crate::text::counted;
use proxfit::svmlight::MatchingReader;
use proxfit::{Classes, TableCoding};
use std::io::Read;
use std::path::Path;

/// How to read a file, whichever format it turns out to have.
pub(super) struct Reading<'a> {
    pub svmlight: MatchingReader<'a>,
    pub wants_labels: bool,
    /// For new examples, the training data's classes and number of features.
    pub trained: Option<(&'a Classes, usize)>,
    /// What to match a table to, if the training data had names.
    pub known: Option<Known<'a>>,
}

/// Any columns of weights, offsets and fold ids.
type Sides = [Option<SideColumns>; 3];

impl Reading<'_> {
    pub fn parse(
        &self,
        text: &mut dyn Read,
        sources: Sources<'_>,
    ) -> Result<(Examples, Sides), String> {
        let head = Head::read(text)?;
        let is_table = match self.known {
            Some(known) => head.is_table(&Vec::from_iter(known.columns()))?,
            None => self.trained.is_none() && sources.table.label.is_some(),
        };
        if is_table {
            return self.parse_table(&head, text, sources);
        }
        let data = self.svmlight.read(head.bytes().chain(text)).map_err(|cause| {
            let hint = match self.trained {
                _ if head.is_table(&[]) != Ok(true) => "",
                None => "; to read a table, name its column of labels with --label NAME",
                Some(_) => {
                    "; a table cannot be matched, since the training data had no feature names"
                }
            };
            format!("{cause}{hint}")
        })?;
        Ok((Examples::of(Content::Svmlight(data)), Sides::default()))
    }

    fn parse_table(
        &self,
        head: &Head,
        rest: &mut dyn Read,
        sources: Sources<'_>,
    ) -> Result<(Examples, Sides), String> {
        let stored = self.known.and_then(|known| known.coding).map(|coding| &*coding.label);
        let stored = stored.filter(|label| !label.is_empty());
        let label = sources.table.label.as_deref().or(stored).filter(|_| self.wants_labels);
        if self.wants_labels && label.is_none() {
            return Err("name the table's column of labels with --label NAME".to_owned());
        }
        let sides = [
            (sources.weights, Numbers::fault_of_size as fn(f64) -> _),
            (sources.offsets, Numbers::fault_of_offset),
            (sources.fold_ids, Numbers::fault_of_fold_id),
        ];
        let side_columns = &sides.map(|(path, fault_of)| SideRequest {
            names: path.and_then(Path::to_str).unwrap_or_default(),
            fault_of,
        });
        let request =
            Request { label, dropped: &sources.table.drop, side_columns, known: self.known };
        let table = table::read(head, rest, request)?;
        table.warnings.iter().for_each(warn);
        table.notes.iter().for_each(note);
        let (feature_names, coding) = table.coding.unzip();
        coding.iter().for_each(note_text_columns);
        let examples = Examples::of(Content::Table(table.features, table.labels));
        let mut sides = table.side_columns.into_iter();
        Ok((
            Examples { feature_names, coding, ..examples },
            std::array::from_fn(|_| sides.next().flatten()),
        ))
    }
}

fn note_text_columns(coding: &TableCoding) {
    let columns = || coding.indicators.chunk_by(|a, b| a.column == b.column);
    if !coding.indicators.is_empty() {
        let (count, features) = (columns().count(), counted(coding.indicators.len(), "indicator"));
        let names = table::listed(columns().map(|levels| &*levels[0].column));
        note(format!("{} became {features}: {names}", counted(count, "text column")));
    }
}
