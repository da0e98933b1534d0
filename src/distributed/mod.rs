//! Fits to examples that are spread over several processes.
//!
//! Each process is a *rank*. It holds some of the rows and runs the whole solver, and every sum over rows goes
//! through your [`AllReduce`]. All ranks get the same model, with a duality gap that is proved as on one
//! process. This crate does not link MPI.
//!
//! ```
//! use proxfit::distributed::{AllReduce, Operation, Ranks};
//! use proxfit::{Classes, Dataset, Matrix, Options};
//! use std::ops::ControlFlow;
//!
//! /// With MPI these would call `MPI_Comm_rank`, `MPI_Comm_size` and `MPI_Allreduce`.
//! struct Alone;
//!
//! impl AllReduce for Alone {
//!     fn rank(&self) -> usize { 0 }
//!     fn ranks(&self) -> usize { 1 }
//!     fn all_reduce(&self, _block: &mut [f64], _operation: Operation) -> bool { true }
//! }
//!
//! let classes = Classes::numbered(2)?;
//! let own_rows = Dataset::new(Matrix::row_major(2, 1, &[1.0, -1.0])?, &[1, 0], &classes)?;
//! let options = Options::new().with_lambdas([0.1]);
//! let model = Ranks::new(&Alone)?.fit(Some(&own_rows), &options, &mut |_| ControlFlow::Continue(()))?;
//! assert!(model.default_point().gap().is_some_and(|gap| gap < 1e-4));
//! # Ok::<(), proxfit::Error>(())
//! ```

mod exchange;
mod roll_call;
mod support;

use crate::error::ensure;
use crate::progress::{Callback, Monitor};
use crate::selection::{Selection, cross_validate_with_progress};
use crate::{Dataset, Error, ErrorKind, Matrix, Model, Options, Progress, Result, memory};
use alloc::vec::Vec;
use core::ops::ControlFlow;
use exchange::Exchange;
use roll_call::{Given, Workers};

/// How an all-reduce combines the ranks' values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Their sum.
    Sum,
    /// The largest. No value is NaN.
    Max,
}

/// The link between the ranks. It is called only on the thread that started the fit.
pub trait AllReduce: Sync {
    /// The number of this rank, from 0.
    fn rank(&self) -> usize;

    /// How many ranks there are.
    fn ranks(&self) -> usize;

    /// Waits for every rank's block, and replaces each value by the result of the `operation` on the values
    /// at its position. All ranks must get the same bits. A block has at most 131,072 values.
    ///
    /// Returns `false` if the link has failed. This rank then makes no more calls, so the link itself must
    /// make those of the other ranks fail.
    fn all_reduce(&self, block: &mut [f64], operation: Operation) -> bool;
}

/// The ranks that fit a model together. Each makes the same calls on this, in the same order.
///
/// If a call fails on one rank, it fails on all with that rank's error.
#[derive(Clone, Copy)]
pub struct Ranks<'a> {
    link: &'a dyn AllReduce,
}

impl<'a> Ranks<'a> {
    /// It makes no exchange.
    pub fn new(link: &'a dyn AllReduce) -> Result<Self> {
        let (rank, ranks) = (link.rank(), link.ranks());
        ensure!(
            rank < ranks,
            InvalidInput,
            "rank {rank} is not among {ranks} ranks, counted from 0"
        );
        Ok(Self { link })
    }

    /// [`fit_with_progress`](crate::fit_with_progress) on the examples of all the ranks.
    ///
    /// `data` is this rank's, or `None` if it has no examples. The options, the classes and the number of
    /// columns must be the same on every rank, though a rank need not have examples of each class. If
    /// `progress` breaks on one rank, all stop. It is not called on a rank without examples.
    ///
    /// These are refused: the hinge loss; the mixed and Lq penalties; a choice of solver; and
    /// multi-label data.
    pub fn fit(
        &self,
        data: Option<&Dataset<'_>>,
        options: &Options,
        progress: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Model> {
        self.fit_and_free(data, |data| Ok(**data), options, progress)
    }

    /// [`Self::fit`] in the manner of [`fit_and_free`](crate::fit_and_free).
    #[doc(hidden)]
    pub fn fit_and_free<Owner>(
        &self,
        owner: Option<Owner>,
        dataset: impl Fn(&Owner) -> Result<Dataset<'_>>,
        options: &Options,
        progress: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Model> {
        let data = owner.as_ref().map(&dataset).transpose();
        let data = data.map_err(|cause| self.abandon(cause.kind(), cause.message()))?;
        let start =
            self.start(Given { data: data.as_ref(), options, selection: None, validation: None })?;
        let work = |owner| {
            |exchange: &Exchange<'_>, progress: &mut Callback<'_>| {
                crate::fit::fit_owned(
                    owner,
                    &dataset,
                    options,
                    &mut Monitor::shared(progress, exchange),
                )
            }
        };
        self.run(start, owner.map(work), progress)
    }

    /// [`cross_validate_with_progress`] on the examples of all the ranks, as in [`Self::fit`].
    ///
    /// It needs a validation set, and refuses the AUC. Each rank with training examples may give its part
    /// [in the selection](Selection::with_validation), and those that do must have the same classes there.
    pub fn cross_validate(
        &self,
        data: Option<&Dataset<'_>>,
        options: &Options,
        selection: &Selection<'_>,
        progress: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Model> {
        let (selection, validation) = selection.without_validation();
        let given =
            Given { data, options, selection: Some(&selection), validation: validation.as_ref() };
        let start = self.start(given)?;
        let has_weights = start.0.validation_has_weights;
        let work = data.map(|data| {
            move |exchange: &Exchange<'_>, progress: &mut Callback<'_>| {
                let validation = validation.map_or_else(|| without_rows(data, has_weights), Ok)?;
                let selection =
                    selection.with_validation(Dataset { reduction: exchange, ..validation });
                let data = Dataset { reduction: exchange, ..*data };
                cross_validate_with_progress(&data, options, &selection, progress)
            }
        });
        self.run(start, work, progress)
    }

    /// For a rank that cannot make its next call, as when its file is missing: makes that call fail on the
    /// others. Returns the error that they get, which is that of the lowest rank that has failed.
    pub fn abandon(&self, kind: ErrorKind, message: &str) -> Error {
        let own = memory::text(message).map_or_else(|lack| lack, |text| Error::new(kind, text));
        match Exchange::of_all(self.link).close::<core::convert::Infallible>(Err(own)) {
            Err(error) => error,
        }
    }

    /// Each rank's bytes, in order of rank.
    #[doc(hidden)]
    pub fn gather(&self, own: &[u8]) -> Result<Vec<Vec<u8>>> {
        let all = Exchange::of_all(self.link);
        all.close(all.gather(own))
    }

    /// Refuses the choices that a distributed fit cannot take. It makes no exchange.
    #[doc(hidden)]
    pub fn check(options: &Options, selection: Option<&Selection<'_>>) -> Result<()> {
        support::check_options(options, selection)
    }

    /// Returns the ranks that work, and the room in which a rank without examples answers them.
    fn start(&self, given: Given<'_>) -> Result<(Workers, Vec<f64>)> {
        let all = Exchange::of_all(self.link);
        let start = || {
            support::check_options(given.options, given.selection)?;
            given.data.into_iter().try_for_each(support::check_data)?;
            let room = memory::zeros(if given.data.is_some() { 0 } else { exchange::PIECE })?;
            Ok((roll_call::call_roll(&all, &given)?, room))
        };
        all.close(start())
    }

    /// Does the `work`, if this rank has any, and passes the model to the ranks that have none.
    fn run(
        &self,
        (workers, mut room): (Workers, Vec<f64>),
        work: Option<impl FnOnce(&Exchange<'_>, &mut Callback<'_>) -> Result<Model>>,
        progress: &mut Callback<'_>,
    ) -> Result<Model> {
        let exchange = Exchange::of_some(self.link, workers.place, workers.count);
        let Some(work) = work else {
            exchange.listen(&mut room)?;
            return self.pass_on(None, false);
        };
        let mut relay = |latest: &Progress| {
            if progress(latest).is_break() {
                exchange.ask_to_stop();
            }
            ControlFlow::Continue(())
        };
        let model = exchange.close(work(&exchange, &mut relay).and_then(|model| {
            roll_call::fits_agree(&exchange, &model)?.then_some(model).ok_or_else(exchange::drifted)
        }))?;
        match workers.count < self.link.ranks() {
            true => self.pass_on(Some(model), workers.place == 0),
            false => Ok(model),
        }
    }

    fn pass_on(&self, own: Option<Model>, sends: bool) -> Result<Model> {
        let all = Exchange::of_all(self.link);
        let bytes = own.as_ref().filter(|_| sends).map_or(Ok(Vec::new()), Model::to_bytes);
        all.close(bytes.and_then(|bytes| all.gather(&bytes)).and_then(|gathered| {
            let sent = gathered.iter().find(|bytes| !bytes.is_empty());
            own.map_or_else(|| Model::from_bytes(sent.map_or(&[], Vec::as_slice)), Ok)
        }))
    }
}

/// Stands in for the part of the validation set that a rank lacks.
fn without_rows<'a>(data: &Dataset<'a>, has_weights: bool) -> Result<Dataset<'a>> {
    Ok(Dataset {
        x: Matrix::row_major(0, data.x.columns(), &[])?,
        labels: &[],
        weights: has_weights.then_some(&[]),
        offsets: data.offsets.map(|_| &[][..]),
        observations: None,
        ..*data
    })
}
