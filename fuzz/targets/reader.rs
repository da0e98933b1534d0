//! Any text is refused with a printable cause, or read as a plain second reader reads it.

#![no_main]

use proxfit::svmlight::Reader;
use proxfit::{Classes, Error, ErrorKind, LabelKind};
use std::collections::BTreeSet;

const MARK: &str = "\u{feff}";
const HEADER: &str = "Column indices are zero-based";

/// The label and the pairs of a line that the library accepted, unless it is blank.
fn plainly_read(line: &str) -> Option<(&str, Vec<(u64, f64)>)> {
    let is_space = |c: char| matches!(c, ' ' | '\t'..='\r');
    let mut words = line.split(is_space).filter(|word| !word.is_empty());
    let first = words.find(|&word| word != MARK)?;
    let first = first.strip_prefix(MARK).unwrap_or(first);
    match first.split_once('#') {
        Some(("", _)) => return None,
        Some((label, _)) if label.parse::<f64>().is_ok() => return Some((label, Vec::new())),
        _ => {}
    }
    let rest = words.collect::<Vec<_>>().join(" ");
    let pairs =
        rest.split('#').next()?.split_whitespace().map(|pair| pair.split_once(':').unwrap());
    let pairs = pairs.filter(|pair| !["qid", "sid", "cost"].contains(&pair.0));
    let number = |text: &str| text.parse::<f64>().unwrap();
    let mut pairs: Vec<_> = pairs.map(|(t, x)| (number(t) as u64, number(x))).collect();
    pairs.sort_by_key(|pair| pair.0);
    Some((first, pairs))
}

fn check_refusal(error: &Error) {
    assert!(matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::TooLarge), "{error}");
    let message = error.message();
    assert!(message.starts_with("line ") || message.starts_with("the file "), "{error}");
    assert!(!message.contains(char::is_control), "{message:?}");
}

fn check_content(zero_based: bool, text: &[u8]) {
    let data = match Reader::new().with_zero_based(zero_based).parse(text) {
        Ok(data) => data,
        Err(error) => return check_refusal(&error),
    };
    let lines = String::from_utf8_lossy(text.strip_prefix(MARK.as_bytes()).unwrap_or(text));
    assert_eq!(data.is_zero_based(), zero_based || data.is_zero_based() && lines.contains(HEADER));
    let first_index = u64::from(!data.is_zero_based());
    let rows: Vec<_> = lines.split(['\n', '\r']).filter_map(plainly_read).collect();
    let pairs = || rows.iter().flat_map(|row| &row.1);
    assert_eq!(data.rows(), rows.len());
    assert_eq!(data.nonzeros(), pairs().filter(|pair| pair.1 != 0.0).count());
    let columns = pairs().map(|pair| pair.0 + 1 - first_index).max();
    assert_eq!(data.columns() as u64, columns.unwrap_or(0));

    // With an exponent, a value avoids the library's own decimal parser.
    let dataset = data.dataset().unwrap();
    let mut tidy = String::new();
    for ((label, pairs), &class) in rows.iter().zip(dataset.labels()) {
        assert_eq!(dataset.classes().find(label), Some(class as usize));
        tidy.extend(pairs.iter().map(|(index, value)| format!("{index}:{value:e} ")));
        tidy += if pairs.is_empty() { "?\n" } else { "\n" };
    }
    // The classes tell a row that was commented out from one whose label starts with `#`.
    let unlabelled = Reader::new().with_zero_based(data.is_zero_based()).without_labels();
    let spellings = BTreeSet::from_iter(rows.iter().map(|row| row.0));
    let classes = Classes::named(&Vec::from_iter(spellings), LabelKind::Text).unwrap();
    let unlabelled = unlabelled.with_classes(&classes);
    assert_eq!(unlabelled.parse(text).unwrap(), unlabelled.parse(tidy.as_bytes()).unwrap());
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&flags, text)) = input.split_last() else { return };
    let zero_based = flags & 1 == 1;
    let reader = Reader::new().with_zero_based(zero_based);
    check_content(zero_based, text);
    reader.without_labels().parse(text).err().iter().for_each(check_refusal);

    // A stream is read in pieces of 2¹⁶ bytes. A comment moves that cut into the text.
    if flags >= 248 && text.len() < 64 {
        let mut padded = vec![b'#'; (1 << 16) - 1 - text.len() * usize::from(flags - 247) / 8];
        padded.push(b'\n');
        padded.extend(text);
        assert_eq!(reader.read(&padded[..]), reader.parse(&padded));
    }
});
