//! The names in a file of groups.

use crate::table::quoted;
use proxfit::svmlight::{is_error_value, is_missing};
use std::collections::HashMap;

/// Among names that are words, only these can be told to be a header.
const TITLES: [&str; 5] = ["group", "groups", "x", "name", "v1"];

#[derive(Default)]
pub struct GroupNames(HashMap<String, usize>);

impl GroupNames {
    pub fn is_title(cell: &str) -> bool {
        TITLES.iter().any(|title| cell.eq_ignore_ascii_case(title))
    }

    /// Refuses a file whose lines, numbered as `ids`, may hold more than groups.
    pub fn check(&self, ids: &[f64], has_header: bool) -> Result<(), String> {
        let Some((first, _)) = self.0.iter().find(|group| *group.1 == 0 && ids.len() > 1) else {
            return Ok(());
        };
        if self.0.len() == ids.len() && self.0.keys().all(|name| name.contains(' ')) {
            return Err("its lines all differ and have spaces, so it may have two columns; keep only the groups".to_owned());
        }
        if !has_header && Self::is_title(first) && !ids[1..].contains(&0.0) {
            return Err(format!(
                "if {} is a header, the file is a line short; if it is a group, rename it",
                quoted(first)
            ));
        }
        Ok(())
    }

    /// The number of a group, counted in order of appearance. Whole numbers go by value, so that `1`
    /// and `1.0` are one group, but `1.1` and `1.10` are two.
    pub fn number(&mut self, name: &str) -> Result<f64, String> {
        if is_missing(name) || is_error_value(name.as_bytes()) {
            return Err(format!(
                "{} marks a missing value; give the feature a group of its own",
                quoted(name)
            ));
        }
        let is_exact = |value: &f64| value.fract() == 0.0 && value.abs() <= f64::from(u32::MAX);
        let whole = name.parse().ok().filter(is_exact);
        let count = self.0.len();
        Ok(*self
            .0
            .entry(whole.map_or_else(|| name.to_owned(), |value| value.to_string()))
            .or_insert(count) as f64)
    }
}
