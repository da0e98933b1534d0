//! The matrix of features, with an indicator for each level of a text column.

use super::feature_column::{FeatureColumn, word_in};
use super::words::joined;
use super::{Parsed, reserve};
use proxfit::{Indicator, Matrix, TableCoding};

/// Dense, unless indicators or unread columns would make that the larger form.
#[derive(Debug, PartialEq)]
pub struct Features {
    rows: usize,
    pub(super) columns: usize,
    /// Row after row.
    pub(super) values: Vec<f64>,
    /// If it is sparse, where each row starts, and the feature of each value.
    pub(super) sparse: Option<(Vec<usize>, Vec<u32>)>,
}

impl Features {
    /// `values` has one for each of `sources` in each row, and is spread out in place.
    pub(super) fn new(
        rows: usize,
        columns: usize,
        sources: &[FeatureColumn<'_>],
        mut values: Vec<f64>,
    ) -> Parsed<Self> {
        let width = sources.len();
        let entry = |slot: usize, value: f64| match word_in(value) {
            Some(level) => (sources[slot].features[level], 1.0),
            None => (sources[slot].features[0], value),
        };
        let mut sparse = None;
        if columns * size_of::<f64>() > width * size_of::<f64>() + width * size_of::<u32>() {
            let (mut starts, mut indices) = (Vec::new(), Vec::new());
            reserve(&mut starts, rows + 1)?;
            reserve(&mut indices, values.len())?;
            starts.extend((0..=rows).map(|row| row * width));
            for (value, slot) in values.iter_mut().zip((0..width).cycle()) {
                let feature;
                (feature, *value) = entry(slot, *value);
                indices.push(feature);
            }
            sparse = Some((starts, indices));
        } else if columns > width || sources.iter().any(FeatureColumn::is_text) {
            reserve(&mut values, rows * (columns - width))?;
            values.resize(rows * columns, 0.0);
            let mut spread = vec![0.0; columns];
            // From the last row back, so that none is overwritten before it has moved.
            for row in (0..rows).rev() {
                spread.fill(0.0);
                for (slot, &value) in values[row * width..][..width].iter().enumerate() {
                    let (feature, value) = entry(slot, value);
                    spread[feature as usize] = value;
                }
                values[row * columns..][..columns].copy_from_slice(&spread);
            }
        }
        Ok(Self { rows, columns, values, sparse })
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn matrix(&self) -> proxfit::Result<Matrix<'_>> {
        match &self.sparse {
            Some((starts, indices)) => {
                Matrix::csr(self.rows, self.columns, starts, indices, &self.values)
            }
            None => Matrix::row_major(self.rows, self.columns, &self.values),
        }
    }
}

/// Gives the columns of a training table their features, and returns the features' names and
/// coding. Levels go in the order of their bytes, so the order of the rows does not matter.
pub(super) fn number(
    columns: &mut [FeatureColumn<'_>],
    label: &str,
) -> Parsed<(Vec<String>, TableCoding)> {
    let (mut names, mut indicators) = (Vec::new(), Vec::new());
    for column in columns {
        let (name, levels) = (column.place.name, &column.words.list);
        reserve(&mut names, levels.len().max(1))?;
        reserve(&mut indicators, levels.len())?;
        reserve(&mut column.features, levels.len().max(1))?;
        column.features.resize(levels.len().max(1), names.len() as u32);
        if levels.is_empty() {
            names.push(joined(&[name])?);
        }
        let mut order = Vec::from_iter(0..levels.len());
        order.sort_unstable_by_key(|&word| &levels[word].text);
        for word in order {
            let (feature, level) = (names.len(), &*levels[word].text);
            column.features[word] = feature as u32;
            names.push(joined(&[name, "=", level])?);
            indicators.push(Indicator {
                feature,
                column: joined(&[name])?,
                level: joined(&[level])?,
            });
        }
    }
    Ok((names, TableCoding { label: label.to_owned(), indicators }))
}
