//! How well a fit predicts, and how sparse it is.

mod examples;
mod lists;
mod probabilities;
mod roc;
mod sparsity;
mod tally;

pub(crate) use examples::{Estimate, Examples};
pub use sparsity::Sparsity;
pub use tally::ClassMetrics;
pub(crate) use tally::Tally;

use crate::kernel::sorted_by_label;
use crate::{Dataset, Error, LossKind, PathPoint, Result, memory};
use alloc::string::String;
use alloc::vec::Vec;
use lists::LabelLists;
use probabilities::Misfit;

/// A fit's performance on labelled examples, as scikit-learn defines each figure.
///
/// Macro averages run over the classes that occur or are predicted, or over all the labels of a
/// multi-label model. A ratio `0/0` counts as 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Metrics {
    names: Vec<String>,
    tally: Tally,
    /// `((true class, predicted class), weight)`, in order.
    cells: Vec<((u32, u32), f64)>,
    accuracy: f64,
    hamming_loss: f64,
    /// The means, for a model that gives probabilities.
    misfit: Option<Misfit>,
    auc: Option<f64>,
}

impl PathPoint<'_> {
    /// Judges this fit on labelled examples, with their weights and offsets.
    ///
    /// Classes are matched by name. An example of a class that the model lacks counts as an error.
    pub fn assess(&self, data: &Dataset<'_>) -> Result<Metrics> {
        let (known, loss) = (&self.model.classes, self.model.options.loss);
        let (examples, unknown) = Examples::for_model(data, known)?;
        let (has_probabilities, has_two_classes) =
            (loss.kind() == LossKind::Log, known.columns() < known.len());
        let (mut misfits, mut pairs) = (Vec::new(), Vec::new());
        let mut predicted = LabelLists::new(known.is_multi_label());
        let mut rows = 0..;
        self.scores_in_blocks(&data.x, data.offsets, |scores| {
            for (scores, row) in scores.chunks_mut(known.len()).zip(&mut rows) {
                let at = predicted.len();
                if examples.rows.get(at) != Some(&row) {
                    continue;
                }
                predicted.push_prediction(scores)?;
                if has_two_classes {
                    memory::push(&mut pairs, [scores[0], scores[1]])?;
                }
                if has_probabilities {
                    memory::push(&mut misfits, examples.misfit(at, loss, scores)?)?;
                }
            }
            Ok::<(), Error>(())
        })?;
        let auc = if has_two_classes { examples.auc(pairs.as_flattened())? } else { None };
        let mut names = memory::with_capacity(examples.classes)?;
        for name in known.names().iter().map(String::as_str).chain(unknown) {
            names.push(memory::text(name)?);
        }
        let mean =
            |part: fn(&Misfit) -> f64| examples.mean(misfits.iter().map(part)).value.max(0.0);
        Ok(Metrics {
            names,
            tally: Tally::new(&examples, &predicted)?,
            cells: confusion_cells(&examples, &predicted)?,
            accuracy: examples.accuracy(&predicted),
            hamming_loss: examples.error(&predicted).value,
            misfit: has_probabilities.then(|| Misfit {
                log_loss: mean(|misfit| misfit.log_loss),
                half_deviance: mean(|misfit| misfit.half_deviance),
                squared_error: mean(|misfit| misfit.squared_error),
                absolute_error: mean(|misfit| misfit.absolute_error),
            }),
            auc: auc.map(|estimate| estimate.value),
        })
    }
}

fn confusion_cells(examples: &Examples, predicted: &LabelLists) -> Result<Vec<((u32, u32), f64)>> {
    if predicted.is_multi_label() {
        return Ok(Vec::new());
    }
    let cell = |at: usize| (examples.labels.all[at], predicted.all[at]);
    let order = sorted_by_label(&memory::collect(0..predicted.len())?, &predicted.all)?;
    let order = sorted_by_label(&order, &examples.labels.all)?;
    memory::collect(order.chunk_by(|&a, &b| cell(a) == cell(b)).map(|members| {
        let weight: f64 = members.iter().map(|&at| examples.weights[at]).sum();
        (cell(members[0]), weight * examples.unit)
    }))
}

impl Metrics {
    /// The model's classes, then any in the data that the model lacks.
    pub fn class_names(&self) -> &[String] {
        &self.names
    }

    /// The figures of each class, in the order of [`Self::class_names`].
    pub fn per_class(&self) -> &[ClassMetrics] {
        &self.tally.classes
    }

    /// The share of examples whose class, or whole set of labels, was predicted.
    pub fn accuracy(&self) -> f64 {
        self.accuracy
    }

    /// The share of wrong decisions, of which a multi-label model makes one for each example and label.
    pub fn hamming_loss(&self) -> f64 {
        self.hamming_loss
    }

    /// The figures of all the classes counted as one: the micro-averaged precision, recall and F1.
    pub fn micro(&self) -> ClassMetrics {
        self.tally.pooled()
    }

    /// The mean of the classes' precision.
    pub fn macro_precision(&self) -> f64 {
        self.tally.macro_average(ClassMetrics::precision)
    }

    /// The mean of the classes' recall.
    pub fn macro_recall(&self) -> f64 {
        self.tally.macro_average(ClassMetrics::recall)
    }

    /// The mean of the classes' F1.
    pub fn macro_f1(&self) -> f64 {
        self.tally.macro_average(ClassMetrics::f1)
    }

    /// The mean of `−ln p`, where `p` is the true class's probability, kept from 2⁻⁵² to 1 − 2⁻⁵².
    /// For sets of labels it adds up over all the labels. A model with a hinge loss has none.
    pub fn log_loss(&self) -> Option<f64> {
        self.misfit.map(|means| means.log_loss)
    }

    /// Twice the log loss, where a probability counts as at least 10⁻⁵, as in glmnet. For
    /// [observations](Dataset::with_observations) it leaves out what their own proportions would score.
    pub fn deviance(&self) -> Option<f64> {
        self.misfit.map(|means| 2.0 * means.half_deviance)
    }

    /// The mean of `Σ (t − p)²` over the classes, the Brier score, where `t` is 1 for the true class and
    /// otherwise 0, or the observation's proportion. For sets of labels it adds up over all the labels, each
    /// as two classes.
    pub fn squared_error(&self) -> Option<f64> {
        self.misfit.map(|means| means.squared_error)
    }

    /// The same for `Σ |t − p|`.
    pub fn absolute_error(&self) -> Option<f64> {
        self.misfit.map(|means| means.absolute_error)
    }

    /// The area under the ROC curve, for a model of two classes when both occur.
    pub fn auc(&self) -> Option<f64> {
        self.auc
    }

    /// The confusion matrix's non-zero cells, as `(true class, predicted class, examples)` in that
    /// order. With example weights, the last is their sum. A multi-label model has none.
    pub fn confusion(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        self.cells.iter().map(|&((actual, chosen), sum)| (actual as usize, chosen as usize, sum))
    }
}
