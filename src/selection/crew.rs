//! The threads that share a cross-validation's jobs, and their reports to the caller.

use crate::progress::{Callback, Monitor};
use crate::{Progress, Result};
use core::ops::ControlFlow;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicUsize};

/// What the threads share.
pub(super) struct Board {
    /// The paths, and the most lambdas that are wanted of each.
    paths: usize,
    wanted: AtomicUsize,
    /// The fits that they have together.
    done: AtomicUsize,
    is_stopped: AtomicBool,
}

impl Board {
    pub fn new(paths: usize) -> Self {
        let (done, is_stopped) = Default::default();
        Self { paths, wanted: AtomicUsize::new(0), done, is_stopped }
    }

    pub fn wanted(&self) -> usize {
        self.wanted.load(Relaxed)
    }

    pub fn want(&self, lambdas: usize) {
        self.wanted.store(lambdas, Relaxed);
    }

    pub fn want_at_most(&self, lambdas: usize) {
        self.wanted.fetch_min(lambdas, Relaxed);
    }

    /// Takes back fits that are to be done again.
    pub fn forget(&self, fits: usize) {
        self.done.fetch_sub(fits, Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }

    /// Runs a job under a monitor that counts its fits, and passes on the caller's wish to stop.
    fn monitored<T>(
        &self,
        report: &mut dyn FnMut(f64),
        job: impl FnOnce(&mut Monitor<'_>) -> T,
    ) -> T {
        let mut counted = 0;
        let mut relay = |progress: &Progress| {
            self.done.fetch_add(progress.done - counted, Relaxed);
            counted = progress.done;
            report(progress.lambda);
            if self.is_stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let monitor = &mut Monitor::new(&mut relay);
        if self.is_stopped() {
            monitor.report();
        }
        job(monitor)
    }
}

/// Only the calling thread calls back, and never again once it has been asked to stop.
pub(super) struct Crew<'a, 'b> {
    pub board: &'a Board,
    callback: &'a mut Callback<'b>,
    /// The last report. Fits that are done again do not take it back.
    progress: Progress,
    #[cfg_attr(not(feature = "std"), expect(dead_code))]
    threads: usize,
}

impl<'a, 'b> Crew<'a, 'b> {
    pub fn new(board: &'a Board, callback: &'a mut Callback<'b>, threads: usize) -> Self {
        Self { board, callback, progress: Progress::default(), threads }
    }

    pub fn report(&mut self) {
        let total = self.board.wanted() * self.board.paths;
        let done = self.board.done.load(Relaxed).max(self.progress.done).min(total);
        self.progress = Progress { done, total, ..self.progress };
        if !self.board.is_stopped() && (self.callback)(&self.progress).is_break() {
            self.board.is_stopped.store(true, Relaxed);
        }
    }

    /// Runs one job on the calling thread.
    pub fn run_here<T>(&mut self, job: impl FnOnce(&mut Monitor<'_>) -> T) -> T {
        let board = self.board;
        let mut report = |lambda: f64| {
            self.progress.lambda = if lambda > 0.0 { lambda } else { self.progress.lambda };
            self.report();
        };
        board.monitored(&mut report, job)
    }

    /// Does the `work` on each of so many jobs. The calling thread takes the first. Where the system
    /// refuses a thread, the others do its share.
    #[cfg_attr(not(feature = "std"), expect(unused_variables))]
    pub fn run<T: Send>(
        &mut self,
        count: usize,
        jobs: impl Iterator<Item = T> + Send,
        work: impl Fn(T, &mut Monitor<'_>) + Sync,
    ) -> Result<()> {
        // A channel and a scope abort if they cannot allocate, so one thread does without.
        #[cfg(feature = "std")]
        if self.threads.min(count) > 1 {
            return self.share(self.threads.min(count) - 1, jobs, work);
        }
        jobs.for_each(|job| self.run_here(|monitor| work(job, monitor)));
        Ok(())
    }

    #[cfg(feature = "std")]
    fn share<T: Send>(
        &mut self,
        helpers: usize,
        jobs: impl Iterator<Item = T> + Send,
        work: impl Fn(T, &mut Monitor<'_>) + Sync,
    ) -> Result<()> {
        use std::sync::{Mutex, mpsc};
        let (board, queue, work) = (self.board, Mutex::new(jobs), &work);
        let next = &|| queue.lock().ok().and_then(|mut jobs| jobs.next());
        // Nothing is sent. The channel closes when the last helper has dropped its end.
        let (at_work, all_done) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let first = next();
            let mut threads = Joiner { board, threads: crate::memory::with_capacity(helpers)? };
            for at_work in core::iter::repeat_n(at_work, helpers) {
                let help = move || {
                    let run = |job| board.monitored(&mut |_| {}, |monitor| work(job, monitor));
                    core::iter::from_fn(next).for_each(run);
                    drop(at_work);
                };
                threads.threads.extend(std::thread::Builder::new().spawn_scoped(scope, help));
            }
            for job in first.into_iter().chain(core::iter::from_fn(next)) {
                self.run_here(|monitor| work(job, monitor));
            }
            while all_done.recv_timeout(Monitor::INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                self.report();
            }
            Ok(())
        })
    }
}

/// Joins the helpers when it is dropped, and stops them first if the calling thread unwinds. A scope
/// waits for its threads' work, but only a join waits until they are gone.
#[cfg(feature = "std")]
struct Joiner<'a> {
    board: &'a Board,
    threads: alloc::vec::Vec<std::thread::ScopedJoinHandle<'a, ()>>,
}

#[cfg(feature = "std")]
impl Drop for Joiner<'_> {
    fn drop(&mut self) {
        let is_unwinding = std::thread::panicking();
        self.board.is_stopped.fetch_or(is_unwinding, Relaxed);
        let panic =
            self.threads.drain(..).fold(None, |first, thread| first.or(thread.join().err()));
        if let Some(panic) = panic.filter(|_| !is_unwinding) {
            std::panic::resume_unwind(panic);
        }
    }
}
