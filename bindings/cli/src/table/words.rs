//! The distinct texts of a column, numbered in order of appearance.

use super::{Parsed, out_of_memory, reserve};
use std::collections::HashMap;

pub const MOST_WORD_BYTES: usize = 4096;

pub struct Word {
    pub text: String,
    pub first_line: u64,
    pub cells: usize,
}

#[derive(Default)]
pub struct Words {
    numbers: HashMap<String, u32>,
    pub list: Vec<Word>,
}

impl Words {
    /// Counts another cell of a word that has come before, and gives the word's number.
    pub fn count(&mut self, text: &str) -> Option<u32> {
        let number = *self.numbers.get(text)?;
        self.list[number as usize].cells += 1;
        Some(number)
    }

    /// Adds a new word, and gives its number.
    pub fn add(&mut self, text: &str, first_line: u64) -> Parsed<u32> {
        let number = self.list.len() as u32;
        reserve(&mut self.list, 1)?;
        let bytes = self.numbers.len() * 2 * size_of::<(String, u32)>();
        self.numbers.try_reserve(1).map_err(|_| out_of_memory(bytes))?;
        self.numbers.insert(joined(&[text])?, number);
        self.list.push(Word { text: joined(&[text])?, first_line, cells: 1 });
        Ok(number)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map(|word| &*word.text)
    }
}

/// The parts as one text, unless memory has run out.
pub fn joined(parts: &[&str]) -> Parsed<String> {
    let (mut text, bytes) = (String::new(), parts.iter().map(|part| part.len()).sum());
    text.try_reserve_exact(bytes).map_err(|_| out_of_memory(bytes))?;
    text.extend(parts.iter().copied());
    Ok(text)
}
