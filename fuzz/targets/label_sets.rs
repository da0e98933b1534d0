//! Any multi-label text is refused with a printable cause, or has the labels that a second reader finds.

#![no_main]

use proxfit::ErrorKind;
use proxfit::svmlight::Reader;

/// The labels on a line that the library accepted, unless it holds no example.
fn plain_labels(line: &str) -> Option<Vec<&str>> {
    let is_space = |c: char| matches!(c, ' ' | '\t'..='\r');
    match line.split(is_space).find(|word| !word.is_empty()) {
        None => (line == " ").then(Vec::new),
        Some(first) if first.contains(':') => Some(Vec::new()),
        Some(first) => Some(first.split(',').collect()),
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&flags, text)) = input.split_last() else { return };
    let reader = Reader::new().with_multi_label(true).with_zero_based(flags & 1 == 1);
    // A stream is read in pieces of 2¹⁶ bytes. A comment moves that cut into the text.
    if flags >= 248 && text.len() < 64 {
        let mut padded = vec![b'#'; (1 << 16) - 1 - text.len() * usize::from(flags - 247) / 8];
        padded.push(b'\n');
        padded.extend(text);
        assert_eq!(reader.read(&padded[..]), reader.parse(&padded));
    }
    let data = match reader.parse(text) {
        Ok(data) => data,
        Err(error) => {
            assert!(
                matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::TooLarge),
                "{error}"
            );
            return assert!(!error.message().contains(char::is_control), "{:?}", error.message());
        }
    };
    let dataset = data.dataset().unwrap();
    let classes = dataset.classes();
    assert!(classes.is_multi_label());

    // The target `reader` covers the rules for comments and byte order marks.
    let Ok(text) = str::from_utf8(text) else { return };
    if text.contains(['#', '\u{feff}']) {
        return;
    }
    let rows = Vec::from_iter(text.split(['\n', '\r']).filter_map(plain_labels));
    assert_eq!(data.rows(), rows.len(), "{text:?}");
    for (row, labels) in rows.iter().enumerate() {
        let expected = labels.iter().map(|label| classes.find(label).unwrap() as u32);
        assert_eq!(dataset.labels_of(row), Vec::from_iter(expected), "{text:?}");
    }
});
