//! Labels that are no class, beside ordinary ones.

use crate::svmlight::{labels, parse, refusal};
use proxfit::svmlight::Reader;
use proxfit::{Classes, Dataset, LabelKind, Matrix, Model, Options, Result, fit};

const NO_NUMBER: &str =
    "is not a finite number, as the other classes are; correct it, or remove the example";
const SAME_NUMBER: &str = "are the same number; write them alike if they are one class, or else \
                           put a letter before each label";

/// A file with one example for each word.
fn file(words: &str) -> String {
    words.split(' ').map(|label| format!("{label} 1:1\n")).collect()
}

fn classes(words: &str) -> Vec<String> {
    let classes = parse(file(words)).dataset().unwrap().classes().clone();
    assert_eq!(Classes::from_labels(&Vec::from_iter(words.split(' '))).unwrap().0, classes);
    classes.names().to_vec()
}

/// The file and the list give one message, with lines in one and positions in the other.
fn assert_refused(words: &str, expected: &str) {
    assert_eq!(refusal(file(words)), expected);
    let in_list = (1..10).fold(expected.to_owned(), |text, line| {
        text.replace(&format!("line {line}"), &format!("labels[{}]", line - 1))
    });
    let error = Classes::from_labels(&Vec::from_iter(words.split(' '))).unwrap_err();
    assert_eq!(error.message(), in_list);
}

pub fn model_of(text: &str) -> Model {
    fit(&parse(text).dataset().unwrap(), &Options::new().with_lambdas([1.0])).unwrap()
}

#[test]
fn a_stray_word_among_numbers_is_named() {
    for word in ["None", "NULL", "n/a", "-inf", ".", "l", "1x", "\u{2212}1"] {
        assert_refused(
            &format!("0 1 {word} 1.0"),
            &format!("line 3: the label {word:?} {NO_NUMBER}"),
        );
    }
    assert_refused("label 0 1", &format!("line 1: the label \"label\" {NO_NUMBER}"));
    let often_missing = format!("1 {}0", "None ".repeat(20));
    assert_refused(&often_missing, &format!("line 2: the label \"None\" {NO_NUMBER}"));
    let rare_slip = format!("O O {}1", "0 1 ".repeat(100));
    assert_refused(&rare_slip, &format!("line 1: the label \"O\" {NO_NUMBER}"));
}

#[test]
fn words_in_earnest_are_classes_beside_numbers() {
    assert_eq!(classes("0 1 many 0 1 many"), ["0", "1", "many"]);
    assert_eq!(classes(&format!("{}1", "0 1 ".repeat(500) + &"3+ ".repeat(5))), ["0", "1", "3+"]);
    assert_eq!(classes("1 rest"), ["1", "rest"]);
    assert_eq!(classes("none 1 2 many many"), ["1", "2", "many", "none"]);
    assert_eq!(classes("EU NA None C# Spam spam"), ["C#", "EU", "NA", "None", "Spam", "spam"]);
}

#[test]
fn a_header_over_words_is_no_class() {
    let advice = "looks like a header, not an example; remove it, or put \"# \" before it";
    assert_eq!(refusal(format!("Label\n{}", file("a b"))), format!("line 1: \"Label\" {advice}"));
    let long = file("a b a b a b a b a b");
    assert_eq!(refusal(format!("diagnosis\n{long}")), format!("line 1: \"diagnosis\" {advice}"));
    for first in ["a\n", "rare 1:1\n", "target\ntarget 1:1\n"] {
        assert_eq!(
            labels(&parse(format!("{first}{long}")))[0],
            first.split(['\n', ' ']).next().unwrap()
        );
    }
    let (reader, model) = (Reader::new().without_labels(), model_of("target 1:1\ndecoy 2:1"));
    let error = reader.with_model(&model).parse(b"label\n? 1:1").unwrap_err();
    assert_eq!(error.message(), format!("line 1: \"label\" {advice}"));
    assert_eq!(reader.with_model(&model).parse(b"target\n? 1:1").unwrap().rows(), 2);
    assert_eq!(labels(&parse("ham\nspam 1:1")), ["ham", "spam"]);
}

#[test]
fn a_word_that_never_has_features_is_a_header_anywhere() {
    let advice = "looks like a header, not an example; remove it, or put \"# \" before it";
    let predicted = |text: &str| Reader::new().without_labels().parse(text.as_bytes());
    for (word, rows) in
        [("label", "a b"), ("label", "0 1"), ("y", "0 1"), ("y", "0 1 0 many many"), ("y", "0 NA")]
    {
        let rows = file(rows);
        let after = rows.lines().count() + 1;
        for (text, line) in
            [(format!("{word}\n{rows}").repeat(2), 1), (format!("{rows}{word}\n{rows}"), after)]
        {
            let expected = format!("line {line}: {word:?} {advice}");
            assert_eq!(refusal(&text), expected);
            assert_eq!(predicted(&text).unwrap_err().message(), expected);
        }
    }
    let named: String = (0..2000).map(|row| format!("id{row} 1:1\n")).collect();
    let error = predicted(&format!("{named}label\n")).unwrap_err();
    assert_eq!(error.message(), format!("line 2001: \"label\" {advice}"));
    for text in ["0 1:1\n?\n1", "many\n0 1:1\nmany 1:0", "a 1:1\nb\nb"] {
        assert_eq!(predicted(text).unwrap().rows(), 3, "{text:?}");
    }
}

#[test]
fn a_true_word_does_not_make_a_class_of_a_missing_mark() {
    for mark in ["None", "nan", "NaT", "\"\"", "\"NA\""] {
        let expected =
            format!("line 2: the label {mark:?} marks a missing value; remove the example");
        assert_refused(&format!("0 {mark} {}other other", "0 1 ".repeat(20)), &expected);
        assert_refused(&format!("0 {mark} {}1", "other ".repeat(60)), &expected);
        assert_refused(
            &format!("0 {mark} {mark} 1"),
            &format!("line 2: the label {mark:?} {NO_NUMBER}"),
        );
    }
}

#[test]
fn an_invisible_character_is_shown() {
    for (label, shown) in [("1\u{200b}", r"1\u{200b}"), ("sp\u{ad}am", r"sp\u{ad}am")] {
        let fault = "has an invisible character; remove it";
        assert_refused(
            &format!("0 {label} {label}"),
            &format!("line 2: the label \"{shown}\" {fault}"),
        );
    }
    let fault = "differ only in invisible characters; write them alike";
    assert_refused(
        "été été\u{2060}",
        &format!("line 2: the label \"été\\u{{2060}}\" and \"été\" in line 1 {fault}"),
    );
    assert_eq!(
        Classes::from_labels(&["a", "b", "a "]).unwrap_err().message(),
        format!("labels[2]: the label \"a \" and \"a\" in labels[0] {fault}")
    );
    assert_eq!(classes("می\u{200c}رود ❤\u{fe0f} 👩\u{200d}🔬").len(), 3);
}

#[test]
fn codes_are_not_merged_and_numbers_are_not_split() {
    for (words, later, first) in [
        ("250.1 3 250.10", "250.10", "250.1"),
        ("7 3 007", "007", "7"),
        ("1 many 1.0 many", "1.0", "1"),
    ] {
        let pair = format!("{later:?} and {first:?} in line 1");
        assert_refused(words, &format!("line 3: the label {pair} {SAME_NUMBER}"));
    }
    assert_eq!(classes("+1 1 1.0 1.000 1e0 0.5 .5 5e-1 +0.5"), ["0.5", "+1"]);
    assert_eq!(classes("250.1 250.10 V45 V45"), ["250.1", "250.10", "V45"]);
}

#[test]
fn new_labels_are_checked_against_the_models() {
    let read = |trained: &str, words: &str| {
        let model = model_of(&file(trained));
        let data = Reader::new().with_model(&model).parse(file(words).as_bytes());
        data.map(|data| labels(&data).join(" ")).unwrap_or_else(|error| error.to_string())
    };
    let clash = |later: &str, known: &str, fault: &str| {
        format!("line 2: the label {later:?} and {known:?} in the training data {fault}")
    };
    assert_eq!(read("250.1 3", "3 250.10"), clash("250.10", "250.1", SAME_NUMBER));
    assert_eq!(read("0 1 many many", "0 1.0"), clash("1.0", "1", SAME_NUMBER));
    let case = "differ only in case; write them alike";
    assert_eq!(read("setosa other", "other Setosa"), clash("Setosa", "setosa", case));
    assert_eq!(read("0 1", "0 None"), format!("line 2: the label \"None\" {NO_NUMBER}"));
    assert_eq!(
        read("a b", "a ?"),
        "line 2: the label \"?\" marks a missing value; remove the example"
    );
    assert_eq!(read("+1 0", "1.0 0 7"), "+1 0 7");
    assert_eq!(read("0 1 many many", "0 1 1 many"), "0 1 1 many");
    assert_eq!(read("NA EU a", "NA A new"), "NA A new");
}

fn fit_labels(labels: &[String], kind: LabelKind) -> Result<Model> {
    let (classes, positions) = Classes::from_labels(labels)?;
    let (classes, x) = (Classes::named(classes.names(), kind)?, vec![0.0; labels.len()]);
    let data = Dataset::new(Matrix::row_major(x.len(), 1, &x)?, &positions, &classes)?;
    fit(&data, &Options::new().with_lambdas([1.0]))
}

#[test]
fn a_continuous_response_is_refused() {
    // From R's mtcars (Henderson and Velleman 1981).
    let mpg = "21 21 22.8 21.4 18.7 18.1 14.3 24.4 22.8 19.2 17.8 16.4 17.3 15.2 10.4 10.4 14.7 \
               32.4 30.4 33.9 21.5 15.5 15.2 13.3 19.2 27.3 26 30.4 15.8 19.7 15 21.4";
    let horsepower = "110 110 93 110 175 105 245 62 95 123 123 180 180 180 205 215 230 66 52 65 97 \
                      150 150 245 175 66 91 113 264 175 335 109";
    // A rounded measurement with a long tail: the k-th value comes 600 / k times.
    let tailed = (1..=300).flat_map(|k| vec![format!("{}.{}", k / 10, k % 10); 600 / k]);
    let tailed = Vec::from_iter(tailed);
    assert!(tailed.len() > 10 * 300);
    for (words, rows, count) in [
        (mpg, 32, 25),
        (horsepower, 32, 22),
        (&format!("{mpg} {mpg}"), 64, 25),
        (&tailed.join(" "), tailed.len(), 300),
    ] {
        let labels = Vec::from_iter(words.split(' ').map(String::from));
        assert_eq!(
            fit_labels(&labels, LabelKind::Number).unwrap_err().message(),
            format!(
                "the response looks continuous: {rows} examples have {count} different numbers as \
                 labels; group them into classes, or if they are classes, give them names that are \
                 not numbers"
            )
        );
        assert_eq!(fit_labels(&labels, LabelKind::Text).unwrap().classes().len(), count);
    }
}

#[test]
fn class_numbers_tiny_data_and_codes_are_not_continuous() {
    let list = |rows: usize, label: fn(usize) -> String| Vec::from_iter((0..rows).map(label));
    for (labels, count) in [
        (list(50, |row| row.to_string()), 50),
        (list(50, |row| (row + 1 + row / 10).to_string()), 50),
        (list(50, |row| (row + 1001).to_string()), 50),
        (list(20, |row| (3 + row * 5).to_string()), 20),
        (list(40, |row| (1000 + 37 * row.saturating_sub(15)).to_string()), 25),
        (list(600, |row| format!("{}.1", 250 + row / 10)), 60),
        (list(10, |row| format!("{}.5", row * row)), 10),
        (list(60, |row| (row / 2 * 37).to_string()), 30),
        (list(90, |row| format!("{}.1", 250 + row / 3)), 30),
        (list(500, |row| format!("{}.1", if row < 30 { row } else { 250 + row % 5 })), 35),
    ] {
        assert_eq!(fit_labels(&labels, LabelKind::Number).unwrap().classes().len(), count);
    }
}
