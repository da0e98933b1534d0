//! A random table gives its own values, however it is saved.

use super::{Features, Head, Known, Request, Table};
use quickcheck::{Arbitrary, Gen, QuickCheck};
use std::collections::BTreeSet;
use std::io::{self, Read};

const NAMES: [&str; 6] = ["a", "Größe (cm)", "x;1,2", "say \"b\"", "400", "two\nlines"];
const WORDS: [&str; 6] = ["y", "none", "dark red", "a,b;c", "5\" nail", "é"];

#[derive(Clone, Debug)]
enum Column {
    Numbers(Vec<f64>),
    Words(Vec<&'static str>),
}

#[derive(Clone, Debug)]
struct Case {
    /// The first holds the labels.
    columns: Vec<(&'static str, Column)>,
    /// The same table saved in two ways, of which the second has its columns in another order.
    texts: [String; 2],
}

fn below(g: &mut Gen, count: usize) -> usize {
    *g.choose(&Vec::from_iter(0..count)).unwrap()
}

fn pick<T: Copy>(g: &mut Gen, choices: &[T]) -> T {
    choices[below(g, choices.len())]
}

/// None has three decimals, which could be a mark between thousands.
fn number(g: &mut Gen) -> f64 {
    let whole = below(g, 4000) as f64 - 2000.0;
    whole / pick(g, &[1.0, 4.0, 7.0, 100.0, 1e30, 1e-30])
}

fn saved(g: &mut Gen, columns: &[&(&str, Column)], rows: usize) -> String {
    let (separator, end) = (pick(g, &[",", ";", "\t"]), pick(g, &["\n", "\r\n", "\r"]));
    let (mark, quotes_all) = (pick(g, &[".", ","]), bool::arbitrary(g));
    let (corner, tail) =
        (pick(g, &[None, None, Some(true), Some(false)]), pick(g, &["", "", separator]));
    let tail = if corner == Some(false) { "" } else { tail };
    let mut text = pick(g, &["", "", "\n", "A title\n\n"]).to_owned();
    for row in 0..=rows {
        let cell = |g: &mut Gen, (name, column): &(&str, Column)| {
            let text = match (row.checked_sub(1), column) {
                (None, _) => name.to_string(),
                (Some(row), Column::Numbers(values)) => {
                    format!("{:?}", values[row]).replace('.', mark)
                }
                (Some(row), Column::Words(words)) => words[row].to_owned(),
            };
            if quotes_all || text.contains(separator) || text.contains(['"', '\n']) {
                return format!("\"{}\"", text.replace('"', "\"\""));
            }
            format!("{}{text}{}", pick(g, &["", " "]), pick(g, &["", " ", "\u{a0}"]))
        };
        let name = match (corner, row) {
            (None, _) | (Some(false), 0) => None,
            (Some(true), 0) => Some(String::new()),
            _ => Some(format!("r{row}")),
        };
        let cells = name.into_iter().chain(columns.iter().map(|column| cell(g, column)));
        text += &(Vec::from_iter(cells).join(separator) + tail + "\n");
        text += &pick(g, &["", "", "", "\n", " \n", "SS\n"]).replace('S', separator);
    }
    text[..text.len() - below(g, 2)].replace('\n', end)
}

impl Arbitrary for Case {
    fn arbitrary(g: &mut Gen) -> Self {
        let rows = 8 + below(g, 12);
        let words = |g: &mut Gen| {
            let levels = &WORDS[..1 + below(g, WORDS.len())];
            Column::Words((0..rows).map(|_| pick(g, levels)).collect())
        };
        let mut columns = vec![("y", words(g))];
        for name in &NAMES[..2 + below(g, NAMES.len() - 1)] {
            let is_text = below(g, 3) == 0;
            let column = if is_text {
                words(g)
            } else {
                Column::Numbers((0..rows).map(|_| number(g)).collect())
            };
            columns.push((name, column));
        }
        let mut order = Vec::from_iter(&columns);
        order[..=below(g, columns.len())].rotate_left(1);
        let first = saved(g, &order, rows);
        order.reverse();
        Self { texts: [first, saved(g, &order, rows)], columns }
    }
}

impl Case {
    /// Each feature's name and values.
    fn features(&self) -> Vec<(String, Vec<f64>)> {
        let features = self.columns[1..].iter().flat_map(|(name, column)| match column {
            Column::Numbers(values) => vec![(name.to_string(), values.clone())],
            Column::Words(words) => {
                let indicator = |level| words.iter().map(|word| f64::from(word == level)).collect();
                let levels = BTreeSet::from_iter(words).into_iter();
                levels.map(|level| (format!("{name}={level}"), indicator(level))).collect()
            }
        });
        features.collect()
    }
}

/// Gives a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = buffer.len().min(1 + self.0.len() % 7);
        self.0.read(&mut buffer[..count])
    }
}

fn read(text: &str, known: Option<Known<'_>>) -> Table {
    let request = Request { label: Some("y"), dropped: &[], side_columns: &[], known };
    let head = Head::read(&mut Trickle(text.as_bytes())).unwrap();
    super::read(&head, io::empty(), request).unwrap()
}

fn column_of(x: &Features, feature: usize) -> Vec<f64> {
    let entry = |row: usize| match &x.sparse {
        Some((starts, indices)) => {
            let at = (starts[row]..starts[row + 1]).find(|&at| indices[at] as usize == feature);
            at.map_or(0.0, |at| x.values[at])
        }
        None => x.values[row * x.columns + feature],
    };
    (0..x.rows()).map(entry).collect()
}

#[test]
fn a_table_gives_its_own_values_however_it_is_saved() {
    fn holds(case: Case) {
        let training = read(&case.texts[0], None);
        let ((names, coding), (classes, _)) =
            (training.coding.as_ref().unwrap(), training.labels.as_ref().unwrap());
        let new = read(
            &case.texts[1],
            Some(Known { names, coding: Some(coding), classes, needed: None }),
        );
        let Column::Words(labels) = &case.columns[0].1 else { unreachable!() };
        for table in [&training, &new] {
            let found = names
                .iter()
                .enumerate()
                .map(|(t, name)| (name.clone(), column_of(&table.features, t)));
            assert_eq!(Vec::from_iter(found), case.features());
            let found = table
                .labels
                .as_ref()
                .unwrap()
                .1
                .iter()
                .map(|&class| &*classes.names()[class as usize]);
            assert_eq!(&Vec::from_iter(found), labels);
        }
    }
    QuickCheck::new().tests(2000).quickcheck(holds as fn(Case));
}

#[test]
fn rows_keep_their_lines_wherever_a_stream_is_cut() {
    for padding in 0..7 {
        let text = format!("a\r\n\r\n\"b\r\nc\"\rd\n,\r\ne{}", " ".repeat(padding));
        let (mut rows, mut lines) = (super::Rows::new(Trickle(text.as_bytes()), b','), Vec::new());
        while let Some(row) = rows.next().unwrap() {
            lines.push(row.line);
        }
        assert_eq!(lines, [1, 3, 5, 7]);
    }
}

#[test]
fn a_table_is_held_dense_unless_its_indicators_would_make_that_larger() {
    let is_dense = |text: &str| read(text, None).features.sparse.is_none();
    assert!(is_dense("a,b,y\n0,0,u\n0,1,v\n") && is_dense("a,b,c,y\n0,0,p,u\n0,1,q,v\n"));
    assert!(!is_dense("a,c,y\n0,p,u\n0,q,v\n0,r,v\n"));
}
