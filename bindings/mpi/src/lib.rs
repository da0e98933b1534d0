//! What `main.c` calls once MPI has started. That file has every use of MPI, whose types differ between libraries.

use proxfit::distributed::{AllReduce, Operation};
use std::ffi::{CStr, OsStr, c_char, c_int};
use std::io::{self, BufWriter};
use std::os::unix::ffi::OsStrExt;

/// Returns 0 if it succeeds.
type Reducer = unsafe extern "C" fn(block: *mut f64, count: c_int, is_max: c_int) -> c_int;

struct World {
    rank: usize,
    ranks: usize,
    reduce: Reducer,
}

impl AllReduce for World {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.ranks
    }

    fn all_reduce(&self, block: &mut [f64], operation: Operation) -> bool {
        let is_max = c_int::from(operation == Operation::Max);
        // SAFETY: the block has `count` values.
        c_int::try_from(block.len())
            .is_ok_and(|count| unsafe { (self.reduce)(block.as_mut_ptr(), count, is_max) } == 0)
    }
}

/// Runs one rank, and returns its exit status.
///
/// # Safety
///
/// `words` are the `count` arguments of `main`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_mpi_main(
    count: c_int,
    words: *const *const c_char,
    rank: c_int,
    ranks: c_int,
    reduce: Reducer,
) -> c_int {
    // SAFETY: each of those is a C string.
    let word =
        |at| OsStr::from_bytes(unsafe { CStr::from_ptr(*words.add(at)) }.to_bytes()).to_owned();
    let (world, words) = (
        World { rank: rank as usize, ranks: ranks as usize, reduce },
        (0..count as usize).map(word),
    );
    let out = &mut BufWriter::new(io::stdout().lock());
    proxfit_cli::distributed::main(&world, words.collect(), out, &mut io::stderr()).into()
}
