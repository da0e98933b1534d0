//! Each rank reads its own shards, and all agree on the classes and the features.

use super::arguments::ShardFiles;
use super::team::Team;
use crate::examples::Examples;
use crate::failure::{Failure, Outcome};
use crate::numbers::Numbers;
use crate::source;
use proxfit::Classes;
use proxfit::distributed::AllReduce;
use proxfit::svmlight::{Data, MatchingReader, Shard, ShardLabel};
use std::ops::Range;
use std::path::PathBuf;

/// What the other ranks are told of a shard: its position, rows and columns, whether its indices start at 0, and
/// each label with its first line and its examples.
type Notice = (usize, usize, usize, bool, Vec<(String, u64, usize)>);

struct ShardSummary {
    /// Among those of all the shards.
    rows: Range<usize>,
    columns: usize,
    zero_based: bool,
    labels: Vec<ShardLabel>,
}

/// One rank's part of a set of examples.
pub struct Part {
    /// They may be none.
    pub examples: Examples,
    pub all_rows: usize,
}

/// The place of this rank among so many that take the shards in turn.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub place: usize,
    pub readers: usize,
    pub reader: MatchingReader<'a>,
}

/// A validation set's labels are matched to the `known` classes.
pub fn read(
    team: &Team<'_>,
    files: &ShardFiles,
    turn: Option<Turn<'_>>,
    known: Option<&Classes>,
) -> Outcome<Part> {
    let own = team.alone(|| {
        let Some(Turn { place, readers, reader }) = turn else { return Ok(Vec::new()) };
        let read = |(at, path): (usize, &PathBuf)| {
            source::read(path, |text| reader.read_shard(text).map_err(|cause| cause.to_string()))
                .map(|shard| (at, shard))
        };
        files.data.iter().enumerate().skip(place).step_by(readers).map(read).collect()
    })?;
    let notices = serde_json::json!(Vec::from_iter(own.iter().map(notice))).to_string();
    let notices = team.together()?.gather(notices.as_bytes())?;
    team.alone(|| join(own, &summaries(&notices, files.data.len())?, files, known))
}

/// The turn of this rank among those that have a `reader`.
pub fn turn_among<'a>(
    team: &Team<'_>,
    reader: Option<MatchingReader<'a>>,
) -> Outcome<Option<Turn<'a>>> {
    let flags = team.poll(reader.is_some())?;
    let count = |flags: &[bool]| flags.iter().filter(|&&reads| reads).count();
    Ok(reader.map(|reader| Turn {
        place: count(&flags[..team.rank()]),
        readers: count(&flags),
        reader,
    }))
}

fn notice((at, shard): &(usize, Shard)) -> Notice {
    let labels =
        shard.labels().iter().map(|label| (label.text.clone(), label.line, label.examples));
    let data = shard.data();
    (*at, data.rows(), data.columns(), data.is_zero_based(), labels.collect())
}

/// In the order of the files.
fn summaries(notices: &[Vec<u8>], count: usize) -> Outcome<Vec<ShardSummary>> {
    let parse = |bytes: &Vec<u8>| serde_json::from_slice::<Vec<Notice>>(bytes).ok();
    let mut notices = Vec::from_iter(notices.iter().filter_map(parse).flatten());
    notices.sort_unstable_by_key(|notice| notice.0);
    if !notices.iter().map(|notice| notice.0).eq(0..count) {
        return Err(Failure::Input("the ranks could not tell one another of their shards".into()));
    }
    let mut end = 0;
    let summary = |(_, rows, columns, zero_based, labels): Notice| {
        let labels =
            labels.into_iter().map(|(text, line, examples)| ShardLabel { text, line, examples });
        end += rows;
        ShardSummary { rows: end - rows..end, columns, zero_based, labels: labels.collect() }
    };
    Ok(notices.into_iter().map(summary).collect())
}

fn join(
    own: Vec<(usize, Shard)>,
    all: &[ShardSummary],
    files: &ShardFiles,
    known: Option<&Classes>,
) -> Outcome<Part> {
    let names = Vec::from_iter(files.data.iter().map(|path| path.to_string_lossy()));
    let mut filled = all.iter().zip(&names).filter(|shard| !shard.0.rows.is_empty());
    let Some((first, first_name)) = filled.next() else {
        let others = if all.len() > 1 { ", and nor has any other shard" } else { "" };
        return Err(Failure::in_file(&names[0], format!("the file has no examples{others}")));
    };
    if let Some((other, name)) = filled.find(|shard| shard.0.zero_based != first.zero_based) {
        let (own, first) = (u8::from(!other.zero_based), u8::from(!first.zero_based));
        return Err(Failure::in_file(
            name,
            format!(
                "its indices start at {own}, but those of {first_name} at {first}; if all start at 0, give --zero-based"
            ),
        ));
    }
    let labels = names.iter().zip(all).map(|(name, shard)| (&**name, &shard.labels[..]));
    let labels = labels.flat_map(|(name, labels)| {
        labels.iter().map(move |label| (name, &*label.text, label.line, label.examples))
    });
    let (classes, positions) = Classes::from_shards(labels, known)?;
    let mut rest = &positions[..];
    let positions = Vec::from_iter(
        all.iter().map(|shard| rest.split_off(..shard.labels.len()).unwrap_or_default()),
    );

    let places = Vec::from_iter(own.iter().map(|shard| shard.0));
    let weights = numbers(Numbers::Weights, &files.weights, &places, all)?;
    let offsets =
        numbers(Numbers::Offsets(known.unwrap_or(&classes)), &files.offsets, &places, all)?;
    let columns = all.iter().map(|shard| shard.columns).max().unwrap_or(0);
    let shards = own.into_iter().map(|(at, shard)| (shard, positions[at]));
    let data = Data::join(shards, classes, (columns, first.zero_based))?;
    let all_rows = all.last().map_or(0, |last| last.rows.end);
    Ok(Part { examples: Examples::of_shards(data, weights, offsets), all_rows })
}

/// Those of the shards at these `places`, from a file for each shard or from one for all.
fn numbers(
    kind: Numbers<'_>,
    paths: &[PathBuf],
    places: &[usize],
    all: &[ShardSummary],
) -> Outcome<Option<Vec<f64>>> {
    if paths.is_empty() {
        return Ok(None);
    }
    let (width, all_rows) = (kind.width(), all.last().map_or(0, |last| last.rows.end));
    let is_joint = paths.len() < all.len() && !places.is_empty();
    let joint = kind.read(is_joint.then_some(&paths[0]), all_rows)?;
    let mut own = Vec::new();
    own.try_reserve_exact(places.iter().map(|&at| all[at].rows.len() * width).sum())
        .map_err(|_| Failure::in_file(paths[0].display(), "not enough memory; use more ranks"))?;
    for (&at, rows) in places.iter().map(|at| (at, &all[*at].rows)) {
        match &joint {
            Some(joint) => own.extend_from_slice(&joint[rows.start * width..rows.end * width]),
            None => own.extend(kind.read(Some(&paths[at]), rows.len())?.unwrap_or_default()),
        }
    }
    Ok(Some(own))
}
