//! A parser that takes its text in pieces. Only an unfinished token is ever carried over.

use super::comment::{Comments, HashPosition};
use super::diagnosis::{self, BYTE_ORDER_MARK, Quoted};
use super::labels::Labels;
use super::reader::{Known, MatchingReader};
use super::{Data, Reader, number};
use crate::error::{ensure, error};
use crate::{Classes, Matrix, Result, memory};
use alloc::vec::Vec;

pub(super) struct Parser<'a> {
    known: Known<'a>,
    skips_labels: bool,
    /// The number of features, if it was given.
    columns: Option<usize>,
    column_limit: u64,
    /// Whether a model, the caller or a header has said where indices start.
    is_base_stated: bool,
    line: u64,
    in_row: bool,
    /// Whether the last piece ended with a carriage return.
    after_return: bool,
    /// Whether the current row, or else the last one, has no label.
    is_unlabelled: bool,
    /// 1 if the current line's white space is so far a single space.
    indent: usize,
    /// The first blank line since the last row.
    blank_line: Option<u64>,
    /// The current row's label, while nothing has followed it.
    lone_label: Vec<u8>,
    /// The first line that has several labels.
    line_with_commas: Option<u64>,
    data: Data,
    labels: Labels,
    comments: Comments,
}

fn ends_line(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

impl<'a> Parser<'a> {
    pub fn new(MatchingReader { reader, known }: MatchingReader<'a>) -> Result<Self> {
        let most = Matrix::MAX_COLUMNS;
        let column_limit = reader.columns.unwrap_or(most);
        ensure!(column_limit <= most, TooLarge, "columns is {column_limit}; the limit is {most}");
        let is_multi_label = known.classes().map_or(reader.is_multi_label, Classes::is_multi_label);
        ensure!(
            is_multi_label || !reader.is_multi_label,
            InvalidInput,
            "multi-label text cannot be matched to classes that are not"
        );
        let data = Data::empty(reader.zero_based, is_multi_label)?;
        Ok(Self {
            known,
            skips_labels: reader.skips_labels,
            columns: reader.columns,
            column_limit: column_limit as u64,
            is_base_stated: reader.zero_based || known.states_base(),
            line: 1,
            in_row: false,
            after_return: false,
            is_unlabelled: false,
            line_with_commas: None,
            indent: 0,
            blank_line: None,
            lone_label: Vec::new(),
            data,
            labels: Labels::default(),
            comments: Comments::default(),
        })
    }

    /// Reads a piece, and returns how many bytes at its end must start the next one.
    pub fn feed(&mut self, text: &[u8], is_last: bool) -> Result<usize> {
        let mut at = usize::from(self.after_return && text.first() == Some(&b'\n'));
        self.after_return = text.last() == Some(&b'\r');
        while let Some(&byte) = text.get(at) {
            if ends_line(byte) {
                self.end_line()?;
                at += if text[at..].starts_with(b"\r\n") { 2 } else { 1 };
            } else if self.comments.is_open() || byte == b'#' {
                let length = text[at..].iter().take_while(|&&byte| !ends_line(byte)).count();
                self.comments.open(if self.in_row {
                    HashPosition::AfterSpace
                } else {
                    HashPosition::Alone
                });
                self.comments.extend(&text[at..at + length])?;
                at += length;
            } else if is_space(byte) {
                self.indent = self.indent.saturating_add(if byte == b' ' { 1 } else { 2 });
                at += 1;
            } else if let Some(end) = self.plain_pair(text, at)? {
                at = end;
            } else {
                let rest = text[at..].iter().take(Reader::MAX_TOKEN + 1);
                let word = &text[at..at + rest.take_while(|&&byte| !is_space(byte)).count()];
                if at + word.len() == text.len() && !is_last && word.len() <= Reader::MAX_TOKEN {
                    return Ok(word.len());
                }
                let token = self.before_comment(word);
                let starts_row = !self.in_row;
                self.token(token)?;
                if self.in_row && token.len() < word.len() {
                    let is_label = starts_row && !self.is_unlabelled;
                    self.comments.open(if is_label {
                        HashPosition::InLabel
                    } else {
                        HashPosition::InPair
                    });
                }
                at += token.len();
            }
        }
        Ok(0)
    }

    /// The common case in one pass: digits, a colon, a short decimal and a space. Returns its end.
    #[inline(always)]
    fn plain_pair(&mut self, text: &[u8], start: usize) -> Result<Option<usize>> {
        let mut index = 0;
        let colon = number::digits(text, start, &mut index);
        if !self.in_row || !(1..=9).contains(&(colon - start)) || text.get(colon) != Some(&b':') {
            return Ok(None);
        }
        match (self.column(index), number::short_decimal(text, colon + 1, b'.')) {
            (Some(column), Some((value, end))) if text.get(end).copied().is_some_and(is_space) => {
                self.push(column, value).map(|()| Some(end))
            }
            _ => Ok(None),
        }
    }

    #[inline(always)]
    fn column(&self, index: u64) -> Option<u32> {
        let column = index.checked_sub(u64::from(!self.data.zero_based))?;
        (column < self.column_limit).then_some(column as u32)
    }

    #[inline(always)]
    fn push(&mut self, column: u32, value: f64) -> Result<()> {
        memory::push(&mut self.data.indices, column)?;
        memory::push(&mut self.data.values, value)
    }

    /// A `#` starts a comment, except within a label that is a word, such as `C#`.
    fn before_comment<'w>(&self, word: &'w [u8]) -> &'w [u8] {
        let head = word.split(|&byte| byte == b'#').next().unwrap_or(word);
        let label = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head);
        let is_word = || !label.contains(&b':') && number::general(label).is_none();
        if self.in_row || label.is_empty() || !is_word() { head } else { word }
    }

    fn token(&mut self, token: &[u8]) -> Result<()> {
        let (line, most) = (self.line, Reader::MAX_TOKEN);
        if self.in_row {
            self.pair(token)?;
        } else {
            // Files that were joined may each bring a byte-order mark.
            self.start_row(token.strip_prefix(BYTE_ORDER_MARK).unwrap_or(token))?;
        }
        let short = token.len() <= most;
        ensure!(short, TooLarge, "line {line}: {} is longer than {most} bytes", Quoted(token));
        Ok(())
    }

    fn start_row(&mut self, label: &[u8]) -> Result<()> {
        if label.is_empty() {
            return Ok(());
        }
        let (line, most) = (self.line, Matrix::MAX_ROWS);
        ensure!(self.data.rows() < most, TooLarge, "line {line}: the limit is {most} examples");
        self.in_row = true;
        self.lone_label.clear();
        let has_colon = label.contains(&b':');
        if self.data.label_starts.is_some() {
            self.is_unlabelled = has_colon;
            return if has_colon { self.pair(label) } else { self.add_label_set(label) };
        }
        if has_colon {
            self.skip_missing_labels();
        }
        let follows_unlabelled = self.is_unlabelled;
        self.is_unlabelled = has_colon && self.skips_labels;
        if let Some(blank) = self.blank_line.take() {
            ensure!(
                !self.is_unlabelled && !follows_unlabelled,
                InvalidInput,
                "line {blank} is blank, among examples without labels; write any label there if it \
                 is an example with no features, or else remove it"
            );
        }
        if self.is_unlabelled {
            return self.pair(label);
        }
        memory::reserve(&mut self.lone_label, label.len())?;
        self.lone_label.extend_from_slice(label);
        self.add_label(label)
    }

    fn add_label_set(&mut self, token: &[u8]) -> Result<()> {
        let (line, labels) = (self.line, || token.split(|&byte| byte == b','));
        ensure!(
            !labels().any(<[u8]>::is_empty),
            InvalidInput,
            "line {line}: {} has an empty label; write labels like 3,7 with no spaces",
            Quoted(token)
        );
        if token.contains(&b',') {
            self.line_with_commas.get_or_insert(line);
        }
        labels().try_for_each(|label| self.add_label(label))
    }

    fn add_label(&mut self, label: &[u8]) -> Result<()> {
        let line = self.line;
        if self.labels.add_known(label)? {
            return Ok(());
        }
        match diagnosis::label_fault(label) {
            Some(fault) => Err(error!(InvalidInput, "line {line}: {} {fault}", Quoted(label))),
            None => self.labels.add_new(label, line, !self.skips_labels),
        }
    }

    /// Examples for a model count as unlabelled if no label so far is more than a missing mark.
    fn skip_missing_labels(&mut self) {
        if let Known::Model(model) = self.known {
            // In multi-label text, to have no label at all is no sign of a missing one.
            let has_marks = self.data.label_starts.is_none() || !self.labels.spellings().is_empty();
            self.skips_labels =
                self.skips_labels || has_marks && self.labels.are_all_missing(model.classes());
        }
    }

    /// Whether a token is one of svmlight's fields that has no bearing on what is read.
    fn is_ignored(&self, name: &[u8], value: f64) -> bool {
        match name {
            b"qid" | b"sid" => libm::floor(value) == value,
            b"cost" => self.skips_labels || value == 1.0,
            _ => false,
        }
    }

    fn pair(&mut self, token: &[u8]) -> Result<()> {
        let (line, shown, parts) = (self.line, Quoted(token), number::pair(token));
        let Some((index, value)) = parts.and_then(|(name, x)| Some((number::index(name)?, x)))
        else {
            if parts.is_some_and(|(name, value)| self.is_ignored(name, value)) {
                return Ok(());
            }
            let fault = diagnosis::pair_fault(token);
            return Err(error!(InvalidInput, "line {line}: {shown} {fault}"));
        };
        match self.column(index) {
            Some(column) => self.push(column, value),
            None if index == 0 => Err(error!(
                InvalidInput,
                "line {line}: {shown} has index 0, but indices start at 1 unless --zero-based is given \
                 for the training data"
            )),
            None if self.columns.is_some() => Err(error!(
                InvalidInput,
                "line {line}: {shown} has an index beyond the {} features that were given",
                self.column_limit
            )),
            None => Err(error!(
                TooLarge,
                "line {line}: {shown} has too large an index; the limit is {} features",
                Matrix::MAX_COLUMNS
            )),
        }
    }

    fn end_line(&mut self) -> Result<()> {
        let has_comment = self.comments.is_open();
        if has_comment {
            if let Some(zero_based) = self.comments.stated_base() {
                self.obey_header(zero_based)?;
            }
            self.comments.close(self.line, &self.labels)?;
        }
        // Before the first row, a blank line that follows a comment only sets the header apart.
        let ends_header = self.data.rows() == 0 && self.comments.any_seen();
        let is_empty_example = self.data.label_starts.is_some() && self.indent == 1 && !has_comment;
        if self.in_row || is_empty_example {
            if let Some(blank) = self.blank_line.filter(|_| self.data.label_starts.is_some()) {
                return Err(error!(
                    InvalidInput,
                    "line {blank} is blank, in multi-label text; write one space there if it is an \
                     example with no labels and no features, or else remove it"
                ));
            }
            self.end_row()?;
        } else if !has_comment && !ends_header {
            self.blank_line.get_or_insert(self.line);
        }
        (self.in_row, self.indent) = (false, 0);
        self.line += 1;
        Ok(())
    }

    fn obey_header(&mut self, zero_based: bool) -> Result<()> {
        let (line, stated, held) = (self.line, u8::from(!zero_based), u8::from(zero_based));
        let (whose, remedy) = match self.known {
            Known::Model(model) if model.zero_based_file() == self.data.zero_based => {
                ("the model's", "write the file as the model's training data was")
            }
            Known::Training(data) if data.zero_based == self.data.zero_based => {
                ("the training data's", "write both files in one way")
            }
            _ if self.data.rows() > 0 => ("those above it", "write all its parts in one way"),
            _ => ("the zero-based option says that they", "leave the option out"),
        };
        let is_open = !self.is_base_stated && self.data.rows() == 0;
        ensure!(
            is_open || zero_based == self.data.zero_based,
            InvalidInput,
            "line {line}: the file says that its indices start at {stated}, but {whose} start at \
             {held}; {remedy}"
        );
        self.data.zero_based = zero_based;
        Ok(())
    }

    /// Sorts the row, refuses a repeated index, and drops zeros once they have counted as columns.
    fn end_row(&mut self) -> Result<()> {
        let Data { columns, starts, indices, values, label_starts, zero_based, .. } =
            &mut self.data;
        let (line, start) = (self.line, starts[starts.len() - 1]);
        let (row, row_values) = (&mut indices[start..], &mut values[start..]);
        if !row.is_sorted_by(|a, b| a < b) {
            sort_row(row, row_values)?;
            if let Some(pair) = row.windows(2).find(|pair| pair[0] == pair[1]) {
                let index = u64::from(pair[0]) + u64::from(!*zero_based);
                return Err(error!(InvalidInput, "line {line}: index {index} comes twice"));
            }
        }
        match row.last() {
            Some(&last) => *columns = (*columns).max(last as usize + 1),
            None => diagnosis::lone_label_fault(line, &self.lone_label).map_or(Ok(()), Err)?,
        }
        self.labels.end_row(!row.is_empty(), !self.skips_labels)?;
        label_starts.iter_mut().try_for_each(|starts| memory::push(starts, self.labels.kept()))?;
        let mut end = start;
        for at in start..values.len() {
            (indices[end], values[end]) = (indices[at], values[at]);
            end += usize::from(values[at] != 0.0);
        }
        indices.truncate(end);
        values.truncate(end);
        memory::push(starts, end)
    }

    /// The checks of a whole file that do not depend on any other.
    fn end_text(&mut self) -> Result<()> {
        self.end_line()?;
        let known = self.known.classes();
        self.comments.check_none_is_a_row(&self.labels, known)?;
        if let Some(line) = self.line_with_commas.filter(|_| self.data.columns == 0) {
            return Err(error!(
                InvalidInput,
                "line {line} has commas, and no line has an index:value pair, so the file looks like \
                 a table; multi-label data must be svmlight text"
            ));
        }
        self.data.columns = self.columns.unwrap_or(self.data.columns);
        self.labels.check_none_is_a_header(known)
    }

    #[cfg(feature = "std")]
    pub fn finish_shard(mut self) -> Result<super::Shard> {
        self.end_text()?;
        let (labels, rows) = self.labels.into_lists()?;
        Ok(super::Shard { data: Data { labels: rows, ..self.data }, labels })
    }

    pub fn finish(mut self) -> Result<Data> {
        self.end_text()?;
        ensure!(self.data.rows() > 0, InvalidInput, "the file has no examples");
        self.skip_missing_labels();
        if self.skips_labels {
            return Ok(self.data);
        }
        let (classes, labels) = self.labels.finish(self.known.classes())?;
        if let Known::Classes(given) = self.known {
            self.labels.check_among(given)?;
        }
        let classes = classes.with_multi_label(self.data.label_starts.is_some());
        (self.data.classes, self.data.labels) = (Some(classes), labels);
        Ok(self.data)
    }
}

fn sort_row(indices: &mut [u32], values: &mut [f64]) -> Result<()> {
    let mut pairs = memory::collect(indices.iter().copied().zip(values.iter().copied()))?;
    pairs.sort_unstable_by_key(|pair| pair.0);
    for (at, pair) in pairs.into_iter().enumerate() {
        (indices[at], values[at]) = pair;
    }
    Ok(())
}
