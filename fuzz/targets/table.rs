//! Any text is refused with a printable cause, or read as one table whatever its line ends.

#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../bindings/cli/src/table/mod.rs"]
mod table;

use table::{Head, Known, Request, SideRequest, Table};

fn read(mut text: &[u8], known: Option<Known<'_>>) -> Result<Table, String> {
    let fault_of = |weight: f64| (!(0.0..=f64::MAX).contains(&weight)).then_some("is no weight");
    let side_columns = &[SideRequest { names: "w", fault_of }];
    let head = Head::read(&mut text)?;
    head.is_table(&["y"])?;
    let result =
        table::read(&head, text, Request { label: Some("y"), dropped: &[], side_columns, known });
    result.inspect_err(|message| assert!(!message.contains(char::is_control), "{message:?}"))
}

/// The numbers of a text that has the header `a,b,y` and only plain numbers and commas below it.
fn plainly_read(text: &str) -> Option<Vec<f64>> {
    let mut values = Vec::new();
    for line in text.strip_prefix("a,b,y\n")?.lines() {
        let cells = line.split(',').map(|cell| cell.parse().ok()).collect::<Option<Vec<f64>>>()?;
        values.extend(cells.get(..2).filter(|_| cells.len() == 3)?);
    }
    Some(values)
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let Ok(table) = read(text, None) else { return };
    let (names, coding) = table.coding.as_ref().unwrap();
    let (x, (classes, labels)) = (table.features.matrix().unwrap(), table.labels.as_ref().unwrap());
    assert_eq!((x.rows(), x.columns()), (labels.len(), names.len()));
    assert!(table.side_columns.iter().flatten().all(|side| side.values.len() == x.rows()));

    let text = str::from_utf8(text).unwrap();
    if let Some(values) = plainly_read(text) {
        let plain = proxfit::Matrix::row_major(values.len() / 2, 2, &values).unwrap();
        assert_eq!(format!("{x:?}"), format!("{plain:?}"));
    }
    let unix = text.replace("\r\n", "\n").replace('\r', "\n");
    let known = Known { names, coding: Some(coding), classes, needed: None };
    let windows = read(unix.replace('\n', "\r\n").as_bytes(), None).unwrap();
    assert_eq!(windows.coding, table.coding);
    // With more names to look for, the search may settle on another header.
    let starts_with_header = unix.starts_with("a,") && !unix.contains([';', '\t', '|']);
    let matched = read(unix.as_bytes(), Some(known))
        .ok()
        .filter(|_| starts_with_header && names[0].starts_with('a'));
    for other in [windows].iter().chain(&matched) {
        assert_eq!((&other.features, &other.labels), (&table.features, &table.labels));
    }
});
