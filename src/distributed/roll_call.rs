//! Before any work: which ranks have examples, and whether all were given the same task.

use super::exchange::Exchange;
use crate::error::ensure;
use crate::reduction::Reduction;
use crate::selection::Selection;
use crate::{Dataset, Model, Options, Result, memory};
use core::fmt::{self, Debug, Write};

/// What one rank was given.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub data: Option<&'a Dataset<'a>>,
    pub options: &'a Options,
    /// Without its validation set.
    pub selection: Option<&'a Selection<'a>>,
    pub validation: Option<&'a Dataset<'a>>,
}

/// The ranks that have examples.
#[derive(Clone, Copy)]
pub(super) struct Workers {
    pub count: usize,
    /// How many come before this rank.
    pub place: usize,
    pub validation_has_weights: bool,
}

/// FNV-1a, cut to the 48 bits that a double holds with ease.
struct Fingerprint(u64);

impl Fingerprint {
    const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    fn of(value: &dyn Debug) -> f64 {
        let mut print = Self::EMPTY;
        _ = write!(print, "{value:?}");
        print.value()
    }

    fn add(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x0100_0000_01b3).rotate_left(29);
    }

    fn value(&self) -> f64 {
        (self.0 >> 16) as f64
    }
}

impl Write for Fingerprint {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| self.add(byte.into()));
        Ok(())
    }
}

/// For each value, whether it is the same on all the ranks that have one.
fn are_common<const N: usize>(
    exchange: &Exchange<'_>,
    values: [Option<f64>; N],
) -> Result<[bool; N]> {
    let mut extremes =
        values.map(|value| value.map_or([f64::NEG_INFINITY; 2], |value| [value, -value]));
    exchange.max(extremes.as_flattened_mut());
    exchange.check().map(|()| extremes.map(|[most, minus_least]| most <= -minus_least))
}

pub(super) fn call_roll(all: &Exchange<'_>, given: &Given<'_>) -> Result<Workers> {
    let Given { data, options, selection, validation } = *given;
    ensure!(
        data.is_some() || validation.is_none(),
        InvalidInput,
        "a rank without training examples cannot hold validation examples"
    );
    let of = |data: Option<&Dataset<'_>>, part: fn(&Dataset<'_>) -> f64| data.map(part);
    let parts = [
        ("the options", Some(Fingerprint::of(&(options.try_clone()?.with_threads(1), selection)))),
        ("the classes", of(data, |data| Fingerprint::of(data.classes))),
        ("the number of columns", of(data, |data| data.x.columns() as f64)),
        (
            "the features' names",
            of(data, |data| Fingerprint::of(&(data.feature_names, data.zero_based))),
        ),
        ("whether there are weights", of(data, |data| data.weights.is_some().into())),
        ("whether there are offsets", of(data, |data| data.offsets.is_some().into())),
        ("the validation set's classes", of(validation, |data| Fingerprint::of(data.classes))),
        (
            "whether the validation set has weights",
            of(validation, |data| data.weights.is_some().into()),
        ),
    ];
    for ((part, _), is_common) in parts.iter().zip(are_common(all, parts.map(|part| part.1))?) {
        ensure!(is_common, InvalidInput, "{part} must be the same on every rank");
    }
    let mut counts = memory::zeros(all.ranks() + 2)?;
    counts[all.place()] = data.is_some().into();
    counts[all.ranks()] = validation.is_some().into();
    counts[all.ranks() + 1] = validation.is_some_and(|data| data.weights.is_some()).into();
    all.sum(&mut counts);
    all.check()?;
    let (has_data, of_validation) = counts.split_at(all.ranks());
    let count = |flags: &[f64]| flags.iter().sum::<f64>() as usize;
    ensure!(count(has_data) > 0, InvalidInput, "no rank has any examples");
    ensure!(
        selection.is_none() || of_validation[0] > 0.0,
        Unsupported,
        "folds do not go with a distributed fit; give a validation set"
    );
    Ok(Workers {
        count: count(has_data),
        place: count(&has_data[..all.place()]),
        validation_has_weights: of_validation[1] > 0.0,
    })
}

/// Whether the ranks' fits are the same to the bit. Their sums, and so their gaps, rest on that.
pub(super) fn fits_agree(workers: &Exchange<'_>, model: &Model) -> Result<bool> {
    let mut print = Fingerprint::EMPTY;
    for point in model.points.iter().filter(|_| workers.is_shared()) {
        let weights = point.weights.iter().map(|(.., weight)| weight);
        weights
            .chain(point.intercepts.iter().copied())
            .for_each(|value| print.add(value.to_bits()));
    }
    are_common(workers, [Some(print.value())]).map(|[is_common]| is_common)
}
