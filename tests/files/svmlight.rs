use proxfit::svmlight::{Data, Reader};
use proxfit::{Classes, ErrorKind, LabelKind, Loss};
use quickcheck::{Gen, QuickCheck};
use std::io::{self, Read};

pub fn parse(text: impl AsRef<[u8]>) -> Data {
    Reader::new().parse(text.as_ref()).unwrap()
}

pub fn refusal(text: impl AsRef<[u8]>) -> String {
    let error = Reader::new().parse(text.as_ref()).unwrap_err();
    assert_eq!(Reader::new().read(text.as_ref()).unwrap_err(), error);
    error.to_string()
}

pub fn labels(data: &Data) -> Vec<String> {
    let dataset = data.dataset().unwrap();
    dataset.labels().iter().map(|&at| dataset.classes().names()[at as usize].clone()).collect()
}

/// The values of a file of one row: the hinge loss's gradient at zero for class 0 is the row itself.
pub fn only_row(data: &Data) -> Vec<f64> {
    let classes = Classes::numbered(2).unwrap();
    let dataset = proxfit::Dataset::new(data.matrix().unwrap(), &[0], &classes).unwrap();
    let (zeros, mut row) = (vec![0.0; data.columns()], vec![0.0; data.columns()]);
    Loss::HINGE.mean_gradient(&dataset, &zeros, &[0.0], &mut row, &mut [0.0]).unwrap();
    row
}

#[test]
fn a_row_holds_its_values_in_their_columns() {
    let data = parse("1 4:-2.5 1:1e3 2:+.5 6:0");
    assert_eq!(only_row(&data), [1000.0, 0.5, 0.0, -2.5, 0.0, 0.0]);
    assert_eq!(data.nonzeros(), 3);
}

#[test]
fn every_way_to_write_a_file_gives_the_same_data() {
    let plain = parse("1 1:1 3:0.5\n-1 2:-1\n1\n");
    assert_eq!((plain.rows(), plain.columns(), plain.nonzeros()), (3, 3, 3));
    for text in [
        "1 1:1 3:0.5\n-1 2:-1\n1",
        "1 1:1 3:0.5\r\n\r\n-1 2:-1\r\n1\r\n",
        "1 1:1 3:0.5\r-1 2:-1\r1\r",
        "\u{feff}1 1:1 3:0.5\n\u{feff}-1 2:-1\n1\n",
        "\u{feff}# title\n\u{feff}#title\n1 1:1 3:0.5 # 9:9\n-1 2:-1#9:9\n1#9:9\n  # end",
        "  1\t1:1 \t 3:0.5 \n\n \n-1\t2:-1\t\n1 \n\n",
        "1 qid:4 1:1 3:0.5\n-1 qid:5 2:-1\n1 qid:5\n",
        "1 1:1 3:0.5\n-1 2:-1\n\u{feff}1#c\n",
        "1 3:0.5 1:1\n-1 2:-1 1:0\n1 3:-0.0\n",
        "1 01:1.000 3:5E-1\n-1 2:-1.\n+1\n",
    ] {
        assert_eq!(parse(text), plain, "{text:?}");
    }
    let mut latin_comment = b"# caf\xe9\n".to_vec();
    latin_comment.extend(b"1 1:1 3:0.5\n-1 2:-1\n1\n");
    assert_eq!(parse(latin_comment), plain);
}

#[test]
fn equal_numbers_are_one_class_with_its_first_spelling() {
    assert_eq!(labels(&parse("+1 1:1\n1\n1.0\n-1\n1e0")), ["+1", "+1", "+1", "-1", "+1"]);
    assert_eq!(labels(&parse("0\n-0\n1")), ["0", "0", "1"]);
}

#[test]
fn classes_are_ordered_by_value_or_by_bytes() {
    let classes = |text| parse(text).dataset().unwrap().classes().clone();
    assert_eq!(classes("10\n9\n-1").names(), ["-1", "9", "10"]);
    assert_eq!(classes("10\n9\n-1").kind(), LabelKind::Number);
    assert_eq!(classes("é\nb\n10\n9\nC#\nnan").names(), ["10", "9", "C#", "b", "nan", "é"]);
    assert_eq!(classes("9007199254740993\n9007199254740992").len(), 2);
}

#[test]
fn the_index_base_is_never_guessed() {
    assert!(refusal("1 0:1").contains("--zero-based"));
    let data = Reader::new().with_zero_based(true).parse(b"1 0:7 2:8").unwrap();
    assert_eq!(only_row(&data), [7.0, 0.0, 8.0]);
}

#[test]
fn a_huge_index_costs_no_memory_and_one_past_the_limit_is_refused() {
    assert_eq!(parse("1 4294967295:1").columns(), u32::MAX as usize);
    for index in ["4294967296", "4294967297", "18446744073709551617", &"9".repeat(100)] {
        let error = Reader::new().parse(format!("1 {index}:1").as_bytes()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TooLarge, "{error}");
    }
}

#[test]
fn a_fault_is_named_with_its_line_and_token() {
    for (line, token, cause) in [
        ("1,2,3", "1,2,3", "CSV"),
        ("1;2;3", "1;2;3", "CSV"),
        ("1,2 1:1", "1,2", "multi-label"),
        ("1 2,3", "2,3", "CSV"),
        ("1\t0.5\t2", "0.5", "TSV"),
        ("1 1:1 7", "7", "no index"),
        ("1 4:", "4:", "no value"),
        ("1 :4", ":4", "no index"),
        ("1 -4:1", "-4:1", "index"),
        ("1 1.5:1", "1.5:1", "index"),
        ("1 qid:x", "qid:x", "query id"),
        ("1 1:1,5", "1:1,5", "comma"),
        ("1 1:2:3", "1:2:3", "not a number"),
        ("1 1:1.2.3 2:1", "1:1.2.3", "not a number"),
        ("1 1:- 2:1", "1:-", "not a number"),
        ("1 1:. 2:1", "1:.", "not a number"),
        ("1 1:nan", "1:nan", "not finite"),
        ("1 1:1e999", "1:1e999", "not finite"),
        ("1:1 2:1", "1:1", "label"),
        ("two words 1:1", "words", "one word"),
        ("NaN 1:1", "NaN", "not a finite number"),
        ("NA 1:1", "NA", "not a finite number"),
        ("a\x1b[2J 1:1", "a\\u{1b}[2J", "control character"),
        ("1\u{a0}1:1", "1\\u{a0}1:1", "space"),
        ("1 2:1 1:1 2:1", "", "index 2 comes twice"),
    ] {
        let message = refusal(format!("1 1:1\r\n# comment\r\r{line}\n1 1:1\n"));
        let complete = message.contains(token) && message.contains(cause);
        assert!(message.starts_with("line 4: ") && complete, "{line:?}: {message}");
    }
}

#[test]
fn other_kinds_of_file_are_recognised() {
    for (start, cause) in [
        (&b"\x1f\x8b\x08\0"[..], "gzip"),
        (b"BZh91AY&SY", "bzip2"),
        (b"\xfd7zXZ\0\0", "xz"),
        (b"\x28\xb5\x2f\xfd", "zstd"),
        (b"PK\x03\x04", "zip"),
        (b"\xff\xfe1\0", "UTF-16"),
        (b"1\0 \x001\0", "UTF-16"),
        (b"\x89PROXFIT\x01", "model"),
        (b"caf\xe9 1:1", "UTF-8"),
        (b"", "no examples"),
        (b"# nothing\n\n", "no examples"),
    ] {
        assert!(refusal(start).contains(cause), "{cause}: {}", refusal(start));
    }
}

#[test]
fn endless_nonsense_and_regression_targets_are_refused_early() {
    let endless = Reader::new().read(io::repeat(b'x')).unwrap_err();
    assert!(endless.to_string().contains("longer than 4096 bytes"), "{endless}");
    assert!(Reader::new().read(io::repeat(0)).is_err());
    for count in [Classes::MAX + 1, 4 * Classes::MAX] {
        let text: String = (0..count).map(|row| format!("{row}.5 1:1\n")).collect();
        assert!(refusal(&text).contains("regression"));
        assert_eq!(Reader::new().without_labels().parse(text.as_bytes()).unwrap().rows(), count);
    }
}

#[test]
fn labels_may_be_anything_or_missing_when_they_are_not_wanted() {
    let read = |text: &str| Reader::new().without_labels().parse(text.as_bytes());
    assert_eq!(read("1:2 2:3\nqid:1 3:1\n?").unwrap(), read("0 1:2 2:3\nNaN 3:1\nNA").unwrap());
    assert_eq!(read("x 1:2\nid7\n0").unwrap().rows(), 3);
    assert!(read("1 1:1").unwrap().dataset().is_err());
    assert!(read("1,2,3").unwrap_err().to_string().contains("CSV"));
}

#[test]
fn classes_can_be_numbered_as_a_model_numbers_them() {
    let known = Classes::named(&["3", "+1", "2"], LabelKind::Number).unwrap();
    let data = parse("2\n1.0\nnew\nnew").with_classes(&known).unwrap();
    assert_eq!(data.dataset().unwrap().classes().names(), ["3", "+1", "2", "new"]);
    assert_eq!(data.dataset().unwrap().labels(), [2, 1, 3, 3]);
}

#[test]
fn every_value_is_rounded_as_rust_rounds_it() {
    fn property(whole: u64, shift: u8, places: u8, negative: bool) -> bool {
        let places = usize::from(places % 24);
        let digits = format!("{:0>1$}", whole >> (shift % 64), places + 1);
        let (head, tail) = digits.split_at(digits.len() - places);
        let number = format!("{}{head}.{tail}", if negative { "-" } else { "" });
        only_row(&parse(format!("1 1:{number}\n"))) == [number.parse::<f64>().unwrap()]
    }
    let mut check = QuickCheck::new().rng(Gen::from_size_and_seed(100, 1)).tests(20_000);
    check = check.max_tests(20_000);
    check.quickcheck(property as fn(u64, u8, u8, bool) -> bool);
    assert!(property((1 << 53) + 1, 0, 3, false));
}

#[test]
fn a_stream_may_be_cut_at_any_byte() {
    let tail = "\r\nword qid:1 12:0.25 3:1e-3#c\r\n\r\u{feff}é 7:-123.5 # 9:9\r\nword\r\n";
    for shift in 0..=tail.len() {
        // A stream is read in pieces of 2¹⁶ bytes.
        let text = format!("#{}{tail}", "-".repeat((1 << 16) - 1 - shift));
        assert_eq!(Reader::new().read(text.as_bytes()).unwrap(), parse(tail), "{shift}");
        assert!(refusal(text + "oops 1").starts_with("line 6: "), "{shift}");
    }
}

#[test]
fn one_line_may_be_longer_than_any_buffer() {
    let pairs: String = (1..=40_000).rev().map(|index| format!(" {index}:{index}")).collect();
    let data = Reader::new().read(format!("1{pairs}").as_bytes()).unwrap();
    assert!(only_row(&data).iter().zip(1..).all(|(&value, index)| value == f64::from(index)));
    assert_eq!(data.columns(), 40_000);
}

#[test]
fn a_failing_stream_is_an_error_and_not_an_end() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("the disk is gone"))
        }
    }
    let error = Reader::new().read(b"1 1:1\n".chain(Broken)).unwrap_err();
    assert_eq!((error.kind(), error.message()), (ErrorKind::Io, "the disk is gone"));
}
