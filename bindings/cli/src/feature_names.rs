//! A file with the name of one feature on each line.

use crate::cells;
use crate::failure::{Outcome, warn};
use crate::source;
use crate::table::{clean, quoted};
use crate::text::counted;
use std::io::Read;
use std::path::Path;

const MOST_BYTES: u64 = 1 << 30;

/// The names of so many features. A vocabulary may go on past the largest index in the data.
pub fn read(path: &Path, features: usize) -> Outcome<Vec<String>> {
    source::read(path, |source| {
        let mut bytes = Vec::new();
        source.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(|cause| cause.to_string())?;
        if bytes.len() as u64 > MOST_BYTES {
            return Err("it has over 1 GiB of names, the limit".to_owned());
        }
        parse(cells::text(&bytes)?.trim_end(), features)
    })
}

fn parse(text: &str, features: usize) -> Result<Vec<String>, String> {
    let names = || cells::lines(text).map(clean);
    if let Some(blank) = names().position(str::is_empty) {
        return Err(format!("line {} has no name", blank + 1));
    }
    let count = names().count();
    let mismatch = format!(
        "it has {}, but the data has {}",
        counted(count, "name"),
        counted(features, "feature")
    );
    match count.checked_sub(features) {
        None => return Err(mismatch),
        Some(0) => {}
        Some(1) => {
            return Err(format!(
                "{mismatch}; remove the first line if it is a header, or else the last, which no \
                 index reaches"
            ));
        }
        Some(spare) => {
            let first = quoted(names().next().unwrap_or_default());
            warn(format!(
                "the first feature is named {first}; the last {spare} names lie past the largest index"
            ));
        }
    }
    Ok(names().take(features).map(str::to_owned).collect())
}
