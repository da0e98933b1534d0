//! This process among the ranks: what it sends, and how its failures reach the others.

use crate::examples::Examples;
use crate::failure::{Failure, Outcome};
use crate::path_report::Traffic;
use proxfit::ErrorKind;
use proxfit::distributed::{AllReduce, Operation, Ranks};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub struct Team<'a> {
    link: &'a dyn AllReduce,
    rounds: AtomicU64,
    bytes: AtomicU64,
}

impl AllReduce for Team<'_> {
    fn rank(&self) -> usize {
        self.link.rank()
    }

    fn ranks(&self) -> usize {
        self.link.ranks()
    }

    fn all_reduce(&self, block: &mut [f64], operation: Operation) -> bool {
        self.rounds.fetch_add(1, Relaxed);
        self.bytes.fetch_add(size_of_val(block) as u64, Relaxed);
        self.link.all_reduce(block, operation)
    }
}

impl<'a> Team<'a> {
    pub fn new(link: &'a dyn AllReduce) -> Self {
        Self { link, rounds: 0.into(), bytes: 0.into() }
    }

    pub fn together(&self) -> Outcome<Ranks<'_>> {
        Ok(Ranks::new(self)?)
    }

    /// Does work that has no exchange in it. If it fails, so does the next exchange of every other rank.
    pub fn alone<T>(&self, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        let failure = match work() {
            Err(failure) if failure.status() != 0 => failure,
            result => return result,
        };
        let is_usage = matches!(failure, Failure::Usage(_));
        let kind = if is_usage { ErrorKind::InvalidOption } else { ErrorKind::InvalidInput };
        let common = self.together()?.abandon(kind, &failure.to_string());
        Err(if is_usage { Failure::usage(common) } else { common.into() })
    }

    /// For each rank, whether it holds there.
    pub fn poll(&self, holds: bool) -> Outcome<Vec<bool>> {
        Ok(self.together()?.gather(&[holds.into()])?.iter().map(|flag| flag[..] == [1]).collect())
    }

    /// A pattern that each machine expands on its own disk would otherwise lose shards in silence.
    pub fn check_same_files(&self, files: &impl Hash) -> Outcome {
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(files).to_le_bytes();
        match self.together()?.gather(&hash)?.iter().any(|other| other[..] != hash) {
            true => Err(Failure::usage(
                "every rank must be given the same list of files, though it reads only its own",
            )),
            false => Ok(()),
        }
    }

    /// How many ranks have examples that count. Only the `weights` can leave none.
    pub fn count_with_weight(&self, own: &Examples, weights: &[PathBuf]) -> Outcome<usize> {
        let count = self.poll(own.has_weight())?.iter().filter(|&&has| has).count();
        match weights.first().filter(|_| count == 0) {
            Some(path) => Err(Failure::in_file(path.display(), "all weights are 0")),
            None => Ok(count),
        }
    }

    pub fn traffic(&self) -> Traffic {
        Traffic {
            ranks: self.ranks(),
            rounds: self.rounds.load(Relaxed),
            bytes: self.bytes.load(Relaxed),
        }
    }
}
