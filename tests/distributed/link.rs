//! Ranks as threads of one process. The link fails any test in which they wait in vain, or send blocks that
//! do not match.

use proxfit::distributed::{AllReduce, Operation};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

/// Far longer than any rank computes between two exchanges.
const PATIENCE: Duration = Duration::from_secs(120);
pub const LONGEST_BLOCK: usize = 1 << 17;

/// Its memory is reserved beforehand, so a test may make any allocation fail.
struct Table {
    combined: Vec<f64>,
    result: Vec<f64>,
    operation: Operation,
    /// The ranks add their blocks in turn, so that every run rounds alike.
    turn: usize,
    has_departures: bool,
}

pub struct Link<'a> {
    rank: usize,
    ranks: usize,
    shared: &'a (Mutex<Table>, Condvar),
    rounds: AtomicUsize,
}

impl Link<'_> {
    pub fn rounds(&self) -> usize {
        self.rounds.load(Ordering::Relaxed)
    }
}

impl AllReduce for Link<'_> {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.ranks
    }

    fn all_reduce(&self, block: &mut [f64], operation: Operation) -> bool {
        assert!(block.len() <= LONGEST_BLOCK);
        let (table, changed) = self.shared;
        let first_turn = self.rounds.fetch_add(1, Ordering::Relaxed) * self.ranks;
        let wait_for = |turn: usize| {
            let is_waiting = |table: &mut Table| table.turn < turn && !table.has_departures;
            let table = changed.wait_timeout_while(table.lock().unwrap(), PATIENCE, is_waiting);
            let table = table.unwrap().0;
            assert!(table.turn >= turn, "rank {} waits for one that will never come", self.rank);
            table
        };
        let mut table = wait_for(first_turn + self.rank);
        if self.rank == 0 {
            table.combined.clear();
            table.combined.extend_from_slice(block);
            table.operation = operation;
        } else {
            assert_eq!((table.combined.len(), table.operation), (block.len(), operation));
            for (total, &own) in table.combined.iter_mut().zip(&*block) {
                *total = if operation == Operation::Sum { *total + own } else { total.max(own) };
            }
        }
        if self.rank + 1 == self.ranks {
            let Table { combined, result, .. } = &mut *table;
            std::mem::swap(combined, result);
        }
        table.turn += 1;
        drop(table);
        changed.notify_all();
        block.copy_from_slice(&wait_for(first_turn + self.ranks).result);
        true
    }
}

impl Drop for Link<'_> {
    fn drop(&mut self) {
        self.shared.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).has_departures = true;
        self.shared.1.notify_all();
    }
}

/// What each of so many ranks returns.
pub fn on_ranks<T: Send>(ranks: usize, work: impl Fn(&Link<'_>) -> T + Sync) -> Vec<T> {
    let [combined, result] = [(); 2].map(|()| Vec::with_capacity(LONGEST_BLOCK));
    let table =
        Table { combined, result, operation: Operation::Sum, turn: 0, has_departures: false };
    let (shared, work) = (&(Mutex::new(table), Condvar::new()), &work);
    std::thread::scope(|scope| {
        let start =
            |rank| scope.spawn(move || work(&Link { rank, ranks, shared, rounds: 0.into() }));
        let threads: Vec<_> = (0..ranks).map(start).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
