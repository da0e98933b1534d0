//! Classes, scores and probabilities for new examples.

use crate::error::{Error, Result, ensure, guard};
use crate::matrix::{Matrix, matrix};
use crate::memory;
use crate::model::{Model, point_at};
use crate::pointers::{area, buffer, optional};
use core::ffi::c_int;
use proxfit::{Classes, PathPoint};

/// The checked inputs of a prediction.
pub(crate) struct Query<'a> {
    pub fit: PathPoint<'a>,
    pub x: proxfit::Matrix<'a>,
    pub offsets: Option<&'a [f64]>,
}

impl Query<'_> {
    pub unsafe fn new(
        model: *const Model,
        index: usize,
        x: *const Matrix,
        offsets: *const f64,
        count: usize,
    ) -> Result<Self> {
        unsafe {
            let (fit, x) = (point_at(model, index)?, matrix(x)?);
            Ok(Self { fit, x, offsets: optional("offsets", offsets, count)? })
        }
    }

    fn classes(&self) -> usize {
        self.fit.model().classes().len()
    }

    fn is_multi_label(&self) -> bool {
        self.fit.model().classes().is_multi_label()
    }

    fn size(&self) -> Result<usize> {
        area("the scores", self.x.rows(), self.classes())
    }

    /// Hands the scores to `finish` in a buffer of their own, since a score may yet overflow. For
    /// one row that buffer is on the stack.
    fn with_scores(&self, finish: impl FnOnce(&mut [f64]) -> Result) -> Result {
        #[inline(never)]
        fn on_stack<const N: usize>(size: usize, run: impl FnOnce(&mut [f64]) -> Result) -> Result {
            run(&mut [0.0; N][..size])
        }
        let run = |scores: &mut [f64]| {
            self.fit.scores_into(&self.x, self.offsets, scores)?;
            finish(scores)
        };
        match self.size()? {
            size @ ..=128 => on_stack::<128>(size, run),
            size if self.x.rows() == 1 => on_stack::<{ Classes::MAX }>(size, run),
            size => run(&mut memory::zeros(size)?),
        }
    }
}

/// # Prediction
///
/// Writes the class of each row of x. For one row, this and the next two allocate nothing. A dense
/// x has the model's features; a sparse one may have fewer, or more, which are ignored. Give NULL
/// and 0 for the offsets unless the fit had some.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_predict(
    model: *const Model,
    index: usize,
    x: *const Matrix,
    offsets: *const f64,
    count: usize,
    labels: *mut i32,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let query = Query::new(model, index, x, offsets, count)?;
            let labels = buffer("labels", labels, capacity, query.x.rows())?;
            if query.x.rows() > 1 || query.is_multi_label() {
                let classes = query.fit.predict(&query.x, query.offsets)?;
                labels.iter_mut().zip(classes).for_each(|(label, class)| *label = class as i32);
                return Ok(());
            }
            query.with_scores(|scores| {
                for (label, row) in labels.iter_mut().zip(scores.chunks(query.classes())) {
                    let first_largest =
                        |best: usize, k: usize| if row[k] > row[best] { k } else { best };
                    *label = (1..row.len()).fold(0, first_largest) as i32;
                }
                Ok(())
            })
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_predict_scores(
    model: *const Model,
    index: usize,
    x: *const Matrix,
    offsets: *const f64,
    count: usize,
    scores: *mut f64,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let query = Query::new(model, index, x, offsets, count)?;
            let out = buffer("scores", scores, capacity, query.size()?)?;
            query.with_scores(|scores| {
                out.copy_from_slice(scores);
                Ok(())
            })
        })
    }
}

/// A model with a hinge loss has none. Each label of a multi-label model has its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_predict_probabilities(
    model: *const Model,
    index: usize,
    x: *const Matrix,
    offsets: *const f64,
    count: usize,
    probabilities: *mut f64,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let query = Query::new(model, index, x, offsets, count)?;
            let out = buffer("probabilities", probabilities, capacity, query.size()?)?;
            query.with_scores(|scores| {
                query.fit.model().scores_to_probabilities(scores)?;
                out.copy_from_slice(scores);
                Ok(())
            })
        })
    }
}

/// In place of proxfit_predict for a multi-label model: writes 1 where a row has a label, and 0 where
/// it does not, in rows by classes. For one row it allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_predict_labels(
    model: *const Model,
    index: usize,
    x: *const Matrix,
    offsets: *const f64,
    count: usize,
    has_label: *mut i32,
    capacity: usize,
    error: *mut *mut Error,
) -> c_int {
    unsafe {
        guard(error, || {
            let query = Query::new(model, index, x, offsets, count)?;
            ensure!(
                query.is_multi_label(),
                PROXFIT_ERROR_UNSUPPORTED,
                "the model predicts one class, not a set of labels"
            );
            let out = buffer("has_label", has_label, capacity, query.size()?)?;
            query.with_scores(|scores| {
                out.iter_mut().zip(scores).for_each(|(out, score)| *out = (*score > 0.0).into());
                Ok(())
            })
        })
    }
}
