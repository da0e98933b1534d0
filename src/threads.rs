//! Threads owned by one call. Work is cut into blocks whose bounds never depend on the number of
//! threads, so neither does any result.

/// A pool that starts on first use, and is joined when dropped. A global pool would hang in a forked child.
pub(crate) struct Threads {
    #[cfg(feature = "std")]
    count: usize,
    #[cfg(feature = "std")]
    helpers: std::sync::OnceLock<Helpers>,
}

impl Threads {
    /// Below this many multiply-adds, waking a thread costs more than it saves.
    #[cfg(feature = "std")]
    const LEAST_WORK: usize = 1 << 20;

    /// At most `count` threads, the calling one included.
    #[cfg_attr(not(feature = "std"), allow(unused_variables))]
    pub fn new(count: usize) -> Self {
        Self {
            #[cfg(feature = "std")]
            count,
            #[cfg(feature = "std")]
            helpers: std::sync::OnceLock::new(),
        }
    }

    /// How many threads would share so much work. Only a cut that cannot change a result may use it.
    #[cfg_attr(not(feature = "std"), allow(unused_variables))]
    pub fn blocks_for(&self, work: usize) -> usize {
        #[cfg(feature = "std")]
        if work >= Self::LEAST_WORK {
            return self.count;
        }
        1
    }

    /// Runs `job` on every block, in any order. `work` is about their multiply-adds in all.
    #[cfg_attr(not(feature = "std"), allow(unused_variables))]
    pub fn for_each<T: Send>(
        &self,
        work: usize,
        mut blocks: impl Iterator<Item = T> + Send,
        job: impl Fn(T) + Sync,
    ) {
        #[cfg(feature = "std")]
        if let Some(pool) = self.pool_for(work) {
            let queue = std::sync::Mutex::new(blocks);
            let next = || queue.lock().ok().and_then(|mut blocks| blocks.next());
            return run_on_all(pool, &|| core::iter::from_fn(next).for_each(&job));
        }
        blocks.by_ref().for_each(job);
    }

    /// `None` also where the system refuses more threads; the calling one then does it all.
    #[cfg(feature = "std")]
    fn pool_for(&self, work: usize) -> Option<&rayon::ThreadPool> {
        if self.count < 2 || work < Self::LEAST_WORK {
            return None;
        }
        self.helpers.get_or_init(|| Helpers::start(self.count - 1)).pool.as_ref()
    }
}

/// A pool and its threads. Dropping a rayon pool only tells them to end, so they are joined here.
#[cfg(feature = "std")]
struct Helpers {
    pool: Option<rayon::ThreadPool>,
    threads: alloc::vec::Vec<std::thread::JoinHandle<()>>,
}

#[cfg(feature = "std")]
impl Helpers {
    fn start(count: usize) -> Self {
        let Ok(mut threads) = crate::memory::with_capacity(count) else {
            return Self { pool: None, threads: alloc::vec::Vec::new() };
        };
        let builder = rayon::ThreadPoolBuilder::new().num_threads(count).spawn_handler(|helper| {
            threads.push(std::thread::Builder::new().spawn(|| helper.run())?);
            Ok(())
        });
        Self { pool: builder.build().ok(), threads }
    }
}

#[cfg(feature = "std")]
impl Drop for Helpers {
    fn drop(&mut self) {
        self.pool = None;
        // A job's panic has already reached the caller, through its scope.
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

#[cfg(feature = "std")]
fn run_on_all(pool: &rayon::ThreadPool, job: &(dyn Fn() + Sync)) {
    pool.in_place_scope(|scope| {
        (0..pool.current_num_threads()).for_each(|_| scope.spawn(|_| job()));
        job();
    });
}
