//! Tells a measured response from classes that are written as numbers.

use super::{Classes, LabelKind};
use crate::error::ensure;
use crate::reduction::Reduction;
use crate::{Result, memory};

/// So few different numbers are taken as classes, however few examples each has.
const FEW_CLASSES: usize = 10;
/// Class numbers from 0 or 1 up may skip some, but they fill this share of their range.
const LEAST_FILL: f64 = 0.8;
/// Whole numbers from 0 up to this are class numbers, however many a sample skips.
const SMALL_NUMBER: f64 = 100.0;
/// So are whole numbers of which one labels one example in this many.
const DOMINANT_ONE_IN: usize = 5;
/// More different decimals than this are seldom a list of codes.
const MANY_DECIMALS: usize = 50;
/// At least one value of a measurement in this many is rare.
const RARE_ONE_IN: usize = 10;

/// How thinly a measurement spreads its examples over its values.
struct Thinness {
    /// The values have fewer examples than this on average.
    mean_size: usize,
    /// A value with at most this many examples is rare.
    rare_size: usize,
}

/// Whole numbers are more often codes than decimals are, so they get more benefit of the doubt.
const WHOLE: Thinness = Thinness { mean_size: 5, rare_size: 1 };
const DECIMAL: Thinness = Thinness { mean_size: 10, rare_size: 2 };
/// A large sample repeats a rounded measurement's usual values, but its tails stay thin.
const ROUNDED: Thinness = Thinness { mean_size: usize::MAX, rare_size: 4 };

/// Refuses numeric labels with many values, few examples for each, and no pattern of class numbers.
pub(super) fn check(classes: &Classes, labels: &[u32], reduction: &dyn Reduction) -> Result<()> {
    let count = classes.len();
    if classes.kind() != LabelKind::Number || count <= FEW_CLASSES {
        return Ok(());
    }
    let values = || classes.names().iter().filter_map(|name| name.parse::<f64>().ok());
    let (least, most) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
    let decimals = values().filter(|&value| libm::floor(value) != value).count();
    let mut sizes = memory::zeros(count)?;
    labels.iter().for_each(|&label| sizes[label as usize] += 1.0);
    reduction.sum(&mut sizes);
    let sizes = memory::collect(sizes.iter().map(|&size| size as usize))?;
    let examples = sizes.iter().fold(0, |total: usize, &size| total.saturating_add(size));
    let fill = count as f64 / (most - least + 1.0);
    let are_class_numbers = fill >= 1.0
        || (fill >= LEAST_FILL && (0.0..=1.0).contains(&least))
        || (least >= 0.0 && most <= SMALL_NUMBER)
        || sizes.iter().any(|&size| size >= examples.div_ceil(DOMINANT_ONE_IN));
    let spread = match decimals {
        0 if are_class_numbers => return Ok(()),
        0 => WHOLE,
        1..=MANY_DECIMALS => DECIMAL,
        _ => ROUNDED,
    };
    let rare = sizes.iter().filter(|&&size| size <= spread.rare_size).count();
    ensure!(
        examples / count >= spread.mean_size || RARE_ONE_IN * rare < count,
        InvalidInput,
        "the response looks continuous: {examples} examples have {count} different numbers as \
         labels; group them into classes, or if they are classes, give them names that are not \
         numbers"
    );
    Ok(())
}
