//! Runs the full fit and the folds side by side.
//!
//! The calling thread fits all the data while other threads start on the folds, at the planned
//! lambdas. Once the full path has ended, folds go no further than it did. Whatever they computed
//! beyond that is dropped, errors included, so timing never shows in the result.

use super::{FoldScores, Folds, mark_stopped, was_stopped};
use crate::error::error;
use crate::path::Path;
use crate::problem::AnyProblem;
use crate::progress::{Callback, Monitor};
use crate::{Model, Options, Progress, Result, memory};
use alloc::vec::Vec;
use core::ops::ControlFlow;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

/// A fold, its scores, and the error that ended it, if any.
type FoldOutcome = (usize, FoldScores, Result<()>);

/// What the threads share.
struct Board<'a> {
    folds: &'a Folds<'a>,
    options: &'a Options,
    lambdas: &'a [f64],
    /// How many lambdas are wanted of each job: 0 once the whole call is to stop.
    wanted: AtomicUsize,
    next_fold: AtomicUsize,
    done: AtomicUsize,
}

pub(super) fn run(folds: &Folds<'_>, callback: &mut Callback<'_>) -> Result<Model> {
    let (threads, jobs) = (folds.options.threads, folds.count() + 1);
    let options = &folds.options.try_clone()?.with_threads((threads / jobs).max(1));
    let design = AnyProblem::design(&folds.data, options)?;
    let view = AnyProblem::view(&design, &folds.data, options)?;
    let problem = AnyProblem::from_options(&view, options);
    let mut caller = Caller { callback, stopped: false, lambda: 0.0 };
    let mut path = Path::start(problem, options, &mut Monitor::new(&mut |p| caller.report(p)))?;
    let plan = path.plan()?;
    let mut model = path.empty_model(&folds.data)?;
    let wanted = AtomicUsize::new(if caller.stopped { 0 } else { plan.lambdas.len() });
    let (next_fold, done) = Default::default();
    let board = &Board { folds, options, lambdas: &plan.lambdas, wanted, next_fold, done };

    let mut outcomes = memory::with_capacity(folds.count())?;
    with_crew(board, threads.min(jobs) - 1, |crew| {
        let mut report = |lambda| caller.report_board(board, lambda);
        let filled = board.monitored(&mut report, |monitor| {
            monitor.report();
            path.fill(&mut model, &plan, monitor)
        });
        drop(path);
        let usable = filled.is_ok() && !was_stopped(&model);
        board.wanted.fetch_min(if usable { model.points.len() } else { 0 }, Relaxed);
        board.work(&mut report, |outcome| outcomes.push(outcome));
        crew.gather(|| report(None), &mut outcomes);
        filled
    })?;
    conclude(folds, model, outcomes, caller.stopped)
}

fn conclude(
    folds: &Folds<'_>,
    model: Model,
    mut outcomes: Vec<FoldOutcome>,
    stopped: bool,
) -> Result<Model> {
    let is_short = |outcome: &FoldOutcome| outcome.1.values().len() < model.points.len();
    let unfinished = outcomes.len() < folds.count() || outcomes.iter().any(is_short);
    if stopped && (unfinished || was_stopped(&model)) {
        return Ok(mark_stopped(model));
    }
    outcomes.sort_unstable_by_key(|outcome| outcome.0);
    if let Some(at) = outcomes.iter().position(is_short)
        && let Err(cause) = core::mem::replace(&mut outcomes[at].2, Ok(()))
    {
        return Err(match cause.kind() {
            crate::ErrorKind::InvalidInput => error!(InvalidInput, "within a fold, {cause}"),
            _ => cause,
        });
    }
    folds.combine(model, &memory::collect(outcomes.into_iter().map(|outcome| outcome.1))?)
}

/// The caller's callback, which is never called again once it has asked to stop.
struct Caller<'a, 'b> {
    callback: &'a mut Callback<'b>,
    stopped: bool,
    lambda: f64,
}

impl Caller<'_, '_> {
    fn report(&mut self, progress: &Progress) -> ControlFlow<()> {
        self.stopped = self.stopped || (self.callback)(progress).is_break();
        if self.stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn report_board(&mut self, board: &Board<'_>, lambda: Option<f64>) {
        self.lambda = lambda.unwrap_or(self.lambda);
        let total = board.wanted.load(Relaxed) * (board.folds.count() + 1);
        let done = board.done.load(Relaxed).min(total);
        if total > 0 && self.report(&Progress { done, total, lambda: self.lambda }).is_break() {
            board.wanted.store(0, Relaxed);
        }
    }
}

impl Board<'_> {
    /// Runs a job under a monitor that counts its lambdas, and stops it once it has enough.
    fn monitored<T>(
        &self,
        report: &mut dyn FnMut(Option<f64>),
        job: impl FnOnce(&mut Monitor<'_>) -> T,
    ) -> T {
        let mut counted = 0;
        job(&mut Monitor::new(&mut |progress| {
            self.done.fetch_add(progress.done - counted, Relaxed);
            counted = progress.done;
            report(Some(progress.lambda));
            let enough = progress.done >= self.wanted.load(Relaxed);
            if enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        }))
    }

    /// Scores folds until none is left.
    fn work(&self, report: &mut dyn FnMut(Option<f64>), mut deliver: impl FnMut(FoldOutcome)) {
        loop {
            let (fold, wanted) = (self.next_fold.fetch_add(1, Relaxed), self.wanted.load(Relaxed));
            if fold >= self.folds.count() || wanted == 0 {
                return;
            }
            let (mut scores, lambdas) = (FoldScores::default(), &self.lambdas[..wanted]);
            let ended = self.monitored(report, |monitor| {
                self.folds.score_into(&mut scores, fold, lambdas, self.options, monitor)
            });
            deliver((fold, scores, ended));
        }
    }
}

/// The other threads. Dropping this stops and joins them, even if the calling one unwinds.
struct Crew<'a> {
    board: &'a Board<'a>,
    #[cfg(feature = "std")]
    finished: Option<std::sync::mpsc::Receiver<FoldOutcome>>,
    /// A scope waits for its threads' work, but only a join waits until they are gone.
    #[cfg(feature = "std")]
    threads: Vec<std::thread::ScopedJoinHandle<'a, ()>>,
}

impl Drop for Crew<'_> {
    fn drop(&mut self) {
        self.board.wanted.store(0, Relaxed);
        #[cfg(feature = "std")]
        if let Some(panic) = self.threads.drain(..).fold(None, |first, t| first.or(t.join().err()))
            && !std::thread::panicking()
        {
            std::panic::resume_unwind(panic);
        }
    }
}

#[cfg(feature = "std")]
impl Crew<'_> {
    /// Waits for their folds, and keeps reporting meanwhile.
    fn gather(&self, mut report: impl FnMut(), outcomes: &mut Vec<FoldOutcome>) {
        use std::sync::mpsc::RecvTimeoutError::{Disconnected, Timeout};
        let Some(finished) = &self.finished else { return };
        loop {
            match finished.recv_timeout(core::time::Duration::from_millis(200)) {
                Ok(outcome) => outcomes.push(outcome),
                Err(Timeout) => {}
                Err(Disconnected) => return,
            }
            report();
        }
    }
}

/// Runs `lead` here while up to `size` threads work on the board. Where the system refuses a
/// thread, the others do its share.
#[cfg(feature = "std")]
fn with_crew(
    board: &Board<'_>,
    size: usize,
    lead: impl FnOnce(&Crew<'_>) -> Result<()>,
) -> Result<()> {
    // A channel and a scope abort if they cannot allocate, so one thread does without.
    if size == 0 {
        return lead(&Crew { board, finished: None, threads: Vec::new() });
    }
    let (sender, finished) = std::sync::mpsc::channel();
    std::thread::scope(|scope| {
        let threads = memory::with_capacity(size)?;
        let mut crew = Crew { board, finished: Some(finished), threads };
        for sender in core::iter::repeat_n(sender, size) {
            let work = move || board.work(&mut |_| {}, |outcome| drop(sender.send(outcome)));
            crew.threads.extend(std::thread::Builder::new().spawn_scoped(scope, work));
        }
        lead(&crew)
    })
}

#[cfg(not(feature = "std"))]
impl Crew<'_> {
    fn gather(&self, _: impl FnMut(), _: &mut Vec<FoldOutcome>) {}
}

#[cfg(not(feature = "std"))]
fn with_crew<T>(board: &Board<'_>, _: usize, lead: impl FnOnce(&Crew<'_>) -> T) -> T {
    lead(&Crew { board })
}
