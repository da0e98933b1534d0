//! Figures that have no known right answer, and should not move by accident.
//!
//! After a change that is meant to move them, run the tests with `PROXFIT_RECORD=1`, and read the
//! difference.

use alloc::format;
use alloc::string::String;

/// The share by which a figure may move. Each has the same bits on every processor.
const ALLOWED: f64 = 1e-4;

/// Compares each named case's figures with its line of `records/NAME.txt`.
pub fn check<const N: usize>(
    name: &str,
    headings: [&str; N],

    cases: impl Iterator<Item = (String, [f64; N])>,
) {
    let path = format!("{}/src/tests/records/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    let line = |case: &str, figures: [f64; N]| {
        format!("{case}: {}\n", figures.map(|figure| format!("{figure:.5e}")).join(" "))
    };
    if std::env::var_os("PROXFIT_RECORD").is_some() {
        let lines: String = cases.map(|(case, figures)| line(&case, figures)).collect();
        return std::fs::write(path, format!("{}\n{lines}", headings.join(", "))).unwrap();
    }
    let record = std::fs::read_to_string(path).unwrap();
    let mut recorded = record.lines().skip(1);
    for (case, figures) in cases {
        let old = recorded.next().unwrap();
        let numbers = old
            .strip_prefix(&format!("{case}: "))
            .unwrap()
            .split(' ')
            .map(|number| number.parse::<f64>().unwrap());
        let is_near = |(old, new): (f64, f64)| {
            old == new || (old - new).abs() <= ALLOWED * old.abs().min(new.abs())
        };
        assert!(
            numbers.zip(figures).all(is_near),
            "the record has\n{old}\nand not\n{}",
            line(&case, figures)
        );
    }
    assert_eq!(recorded.next(), None);
}
