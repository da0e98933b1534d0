//! The distinct texts of a column, numbered in order of appearance.

use super::cell::{Place, quoted};
use super::{Parsed, out_of_memory, reserve};
use std::collections::HashMap;
use unicode_normalization::UnicodeNormalization;

/// Up to this length, words that differ in case may be meant to, as the genotypes `Aa` and `AA` are.
const LONGEST_SYMBOL: usize = 2;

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

    /// Refuses two words that a reader would take for one.
    pub fn check_distinct(&self, place: Place<'_>) -> Parsed<()> {
        let mut seen = HashMap::new();
        seen.try_reserve(self.list.len())
            .map_err(|_| out_of_memory(size_of_val(&self.list[..])))?;
        for word in self.list.iter().filter(|word| word.text.parse::<f64>().is_err()) {
            if let Some(first) = seen.insert(joined(&[&likeness(&word.text)])?, word) {
                let (text, other, line) =
                    (quoted(&word.text), quoted(&first.text), first.first_line);
                let cause = format!(
                    "{text} looks like {other} in line {line}; write them alike, or rename one"
                );
                return Err(place.fault(word.first_line, cause));
            }
        }
        Ok(())
    }
}

/// A word without its case, its form of accents and spaces, or a full stop at its end.
fn likeness(word: &str) -> String {
    let plain = word.nfkc().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ");
    let plain = plain.strip_suffix('.').unwrap_or(&plain);
    if plain.chars().count() > LONGEST_SYMBOL { plain.to_lowercase() } else { plain.to_owned() }
}

/// The parts as one text, unless memory has run out.
pub fn joined(parts: &[&str]) -> Parsed<String> {
    let (mut text, bytes) = (String::new(), parts.iter().map(|part| part.len()).sum());
    text.try_reserve_exact(bytes).map_err(|_| out_of_memory(bytes))?;
    text.extend(parts.iter().copied());
    Ok(text)
}
