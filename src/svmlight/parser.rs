//! A parser that takes its text in pieces. Only an unfinished token is ever carried over.

use super::diagnosis::{self, BYTE_ORDER_MARK, Quoted};
use super::labels::Labels;
use super::{Data, Reader, number};
use crate::error::{ensure, error};
use crate::{Matrix, Result, memory};
use alloc::vec::Vec;

pub(super) struct Parser {
    reader: Reader,
    line: u64,
    in_row: bool,
    in_comment: bool,
    /// Whether the last piece ended with a carriage return.
    after_return: bool,
    /// The current row's label, while nothing has followed it.
    lone_label: Vec<u8>,
    data: Data,
    labels: Labels,
}

fn ends_line(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

impl Parser {
    pub fn new(reader: Reader) -> Result<Self> {
        let data = Data {
            columns: 0,
            starts: memory::filled(1, 0)?,
            indices: Vec::new(),
            values: Vec::new(),
            labels: Vec::new(),
            classes: None,
            zero_based: reader.zero_based,
        };
        Ok(Self {
            reader,
            line: 1,
            in_row: false,
            in_comment: false,
            after_return: false,
            lone_label: Vec::new(),
            data,
            labels: Labels::default(),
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
            } else if self.in_comment || byte == b'#' {
                self.in_comment = true;
                at += text[at..].iter().take_while(|&&byte| !ends_line(byte)).count();
            } else if is_space(byte) {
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
                self.token(token)?;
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
        match (self.column(index), number::short_decimal(text, colon + 1)) {
            (Some(column), Some((value, end))) if text.get(end).copied().is_some_and(is_space) => {
                self.push(column, value).map(|()| Some(end))
            }
            _ => Ok(None),
        }
    }

    #[inline(always)]
    fn column(&self, index: u64) -> Option<u32> {
        let column = index.checked_sub(u64::from(!self.reader.zero_based))?;
        (column < Matrix::MAX_COLUMNS as u64).then_some(column as u32)
    }

    #[inline(always)]
    fn push(&mut self, column: u32, value: f64) -> Result<()> {
        memory::push(&mut self.data.indices, column)?;
        memory::push(&mut self.data.values, value)
    }

    /// A `#` starts a comment, except within a label that is a word, such as `C#`.
    fn before_comment<'a>(&self, word: &'a [u8]) -> &'a [u8] {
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
        if self.reader.skips_labels && label.contains(&b':') {
            return self.pair(label);
        }
        memory::reserve(&mut self.lone_label, label.len())?;
        self.lone_label.extend_from_slice(label);
        if self.labels.push_known(label)? {
            return Ok(());
        }
        match diagnosis::label_fault(label) {
            Some(fault) => Err(error!(InvalidInput, "line {line}: {} {fault}", Quoted(label))),
            None if self.reader.skips_labels => Ok(()),
            None => self.labels.push_new(label, line),
        }
    }

    fn pair(&mut self, token: &[u8]) -> Result<()> {
        let is_whole = |text: &[u8]| !text.is_empty() && text.iter().all(u8::is_ascii_digit);
        if token.strip_prefix(b"qid:").is_some_and(is_whole) {
            return Ok(());
        }
        let (line, shown) = (self.line, Quoted(token));
        let colon =
            token.iter().position(|&byte| byte == b':').filter(|&at| is_whole(&token[..at]));
        let value = colon.and_then(|at| number::general(&token[at + 1..]));
        let (Some(colon), Some(value)) = (colon, value.filter(|value| value.is_finite())) else {
            let fault = diagnosis::pair_fault(token);
            return Err(error!(InvalidInput, "line {line}: {shown} {fault}"));
        };
        let index = token[..colon].iter().fold(0, |index: u64, digit| {
            index.saturating_mul(10).saturating_add(u64::from(digit - b'0'))
        });
        match self.column(index) {
            Some(column) => self.push(column, value),
            None if index == 0 => Err(error!(
                InvalidInput,
                "line {line}: {shown} has index 0, but indices start at 1 unless --zero-based is given \
                 for the training data"
            )),
            None => Err(error!(
                TooLarge,
                "line {line}: {shown} has too large an index; the limit is {} features",
                Matrix::MAX_COLUMNS
            )),
        }
    }

    fn end_line(&mut self) -> Result<()> {
        if self.in_row {
            self.end_row()?;
        }
        (self.in_row, self.in_comment) = (false, false);
        self.line += 1;
        Ok(())
    }

    /// Sorts the row, refuses a repeated index, and drops zeros once they have counted as columns.
    fn end_row(&mut self) -> Result<()> {
        let Data { columns, starts, indices, values, zero_based, .. } = &mut self.data;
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
        let mut end = start;
        for at in start..values.len() {
            (indices[end], values[end]) = (indices[at], values[at]);
            end += usize::from(values[at] != 0.0);
        }
        indices.truncate(end);
        values.truncate(end);
        memory::push(starts, end)
    }

    pub fn finish(mut self) -> Result<Data> {
        self.end_line()?;
        ensure!(self.data.rows() > 0, InvalidInput, "the file has no examples");
        if !self.reader.skips_labels {
            let (classes, labels) = self.labels.finish()?;
            (self.data.classes, self.data.labels) = (Some(classes), labels);
        }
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
