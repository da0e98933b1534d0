//! Small problems whose classes overlap, so that the best lambda is inside the path.

use proxfit::selection::{Warning, WarningKind};
use proxfit::{Classes, Dataset, Matrix, Model};

#[derive(Clone)]
pub struct Sample {
    pub features: usize,
    pub x: Vec<f64>,
    pub labels: Vec<u32>,
    pub classes: Classes,
    pub weights: Option<Vec<f64>>,
    pub offsets: Option<Vec<f64>>,
}

/// Numbers spread over −1 to 1, from a linear congruential generator.
pub fn noise(mut state: u64) -> impl Iterator<Item = f64> {
    std::iter::repeat_with(move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    })
}

impl Sample {
    /// Classes of the given sizes, one after another. Feature `k` hints at class `k`.
    pub fn new(sizes: &[usize], features: usize) -> Self {
        let labels: Vec<u32> = (0..).zip(sizes).flat_map(|(k, &size)| vec![k; size]).collect();
        let cells =
            labels.iter().flat_map(|&label| (0..features).map(move |t| t == label as usize));
        let x = cells.zip(noise(7)).map(|(hint, noise)| noise + f64::from(hint)).collect();
        let classes = Classes::numbered(sizes.len()).unwrap();
        Self { features, x, labels, classes, weights: None, offsets: None }
    }

    pub fn with_weights_and_offsets(self) -> Self {
        let rows = self.labels.len();
        let weights = noise(1).take(rows).map(|noise| (2.0 * noise + 1.5).max(0.0)).collect();
        let offsets =
            noise(2).take(rows * self.classes.columns()).map(|noise| noise / 2.0).collect();
        Self { weights: Some(weights), offsets: Some(offsets), ..self }
    }

    pub fn subset(&self, keep: impl Fn(usize) -> bool) -> Self {
        let rows = || (0..self.labels.len()).filter(|&row| keep(row));
        let pick = |table: &Vec<f64>| {
            let width = table.len() / self.labels.len();
            rows().flat_map(|row| &table[row * width..][..width]).copied().collect()
        };
        Self {
            x: pick(&self.x),
            labels: rows().map(|row| self.labels[row]).collect(),
            weights: self.weights.as_ref().map(pick),
            offsets: self.offsets.as_ref().map(pick),
            ..self.clone()
        }
    }

    pub fn data(&self) -> Dataset<'_> {
        let x = Matrix::row_major(self.labels.len(), self.features, &self.x).unwrap();
        let data = Dataset::new(x, &self.labels, &self.classes).unwrap();
        let data = self.weights.iter().fold(data, |data, w| data.with_weights(w).unwrap());
        self.offsets.iter().fold(data, |data, offsets| data.with_offsets(offsets).unwrap())
    }
}

/// The messages of a cross-validated model's warnings of one kind.
pub fn warnings(model: &Model, kind: WarningKind) -> Vec<&str> {
    let all = model.cross_validation().unwrap().warnings();
    all.iter().filter(|warning| warning.kind() == kind).map(Warning::message).collect()
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
