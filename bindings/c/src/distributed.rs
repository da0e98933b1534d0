//! Fits to examples that are spread over several processes.

use crate::data::Data;
use crate::error::{Error, Result, ensure, guard};
use crate::fit::Selection;
use crate::model::Model;
use crate::options::Options;
use crate::pointers::{Growing, give_new, output, read, read_sized};
use core::ffi::{c_int, c_void};
use proxfit::ErrorKind;
use proxfit::distributed::{self, AllReduce};

/// Waits for every rank's `block` of `count` values, at most 131072, and replaces each by the sum over the
/// ranks or, with the flag `maximum`, by the largest. All ranks must get the same bits. It is called only
/// on the thread that started the fit. Return 0, or anything else if the link has failed for every rank.
pub type Reducer = Option<
    unsafe extern "C" fn(block: *mut f64, count: usize, maximum: c_int, user: *mut c_void) -> c_int,
>;

/// The processes that fit a model together. This one is number `rank`, from 0.
#[repr(C)]
pub struct Ranks {
    pub size: usize,
    pub rank: usize,
    pub ranks: usize,
    pub all_reduce: Reducer,
    pub user: *mut c_void,
}

impl Growing for Ranks {
    const FIRST_SIZE: usize = size_of::<Self>();
}

// SAFETY: the core calls the all-reduce, and so reads `user`, only on the calling thread.
unsafe impl Sync for Ranks {}

impl AllReduce for Ranks {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.ranks
    }

    fn all_reduce(&self, block: &mut [f64], operation: distributed::Operation) -> bool {
        let maximum = c_int::from(operation == distributed::Operation::Max);
        self.all_reduce.is_some_and(
            |call| unsafe { call(block.as_mut_ptr(), block.len(), maximum, self.user) } == 0,
        )
    }
}

impl Ranks {
    unsafe fn read(pointer: *const Self) -> Result<Self> {
        let link = unsafe { read_sized("ranks", pointer) }?;
        ensure!(link.all_reduce.is_some(), PROXFIT_ERROR_INPUT, "ranks->all_reduce is NULL");
        Ok(link)
    }
}

/// A fault in one rank's arguments must end the others' calls too.
fn shared<T>(ranks: distributed::Ranks<'_>, arguments: Result<T>) -> Result<T> {
    arguments.map_err(|fault| ranks.abandon(fault.kind(), fault.text()).into())
}

unsafe fn own_examples<'a>(data: *const Data) -> Result<Option<proxfit::Dataset<'a>>> {
    (!data.is_null()).then(|| unsafe { read("data", data) }?.dataset()).transpose()
}

/// # Fitting on several machines
///
/// proxfit_fit on the examples of all the ranks, each of which must make this call. `data` is this rank's, or
/// NULL if it has none. The options, the classes and the number of features must be the same everywhere.
/// Every rank gets the same model, or the same error. If one rank's callback asks to stop, all do.
/// It takes the smooth losses and the convex penalties but MIXED, and refuses the rest by name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_fit_distributed(
    ranks: *const Ranks,
    data: *const Data,
    options: *const Options,
    model: *mut *mut Model,
    error: *mut *mut Error,
) -> c_int {
    let run = || unsafe {
        let link = Ranks::read(ranks)?;
        let ranks = distributed::Ranks::new(&link)?;
        let arguments = || {
            let handle = read("options", options)?;
            output("model", model)?;
            Ok((own_examples(data)?, handle.settings.options()?, handle))
        };
        let (data, options, handle) = shared(ranks, arguments())?;
        let fitted = ranks.fit(data.as_ref(), &options, &mut handle.reporter())?;
        give_together(ranks, model, fitted)
    };
    unsafe { guard(error, run) }
}

/// The same for proxfit_cross_validate with a validation set. Each rank that has `data` may give a part of
/// that set in its `selection`, and at least one must.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_cross_validate_distributed(
    ranks: *const Ranks,
    data: *const Data,
    options: *const Options,
    selection: *const Selection,
    model: *mut *mut Model,
    error: *mut *mut Error,
) -> c_int {
    let run = || unsafe {
        let link = Ranks::read(ranks)?;
        let ranks = distributed::Ranks::new(&link)?;
        let arguments = || {
            let (data, handle) = (own_examples(data)?, read("options", options)?);
            let (given, penalties) =
                (read_sized("selection", selection)?, handle.settings.penalties()?);
            output("model", model)?;
            ensure!(
                given.excluded_lists == 0,
                PROXFIT_ERROR_UNSUPPORTED,
                "a list of exclusions for each fold does not go with a distributed fit"
            );
            let selection = given.without_exclusions(data.map(|data| data.classes()))?;
            Ok((data, handle.settings.options_with(penalties[0])?, selection, penalties, handle))
        };
        let (data, options, selection, penalties, handle) = shared(ranks, arguments())?;
        let selection = handle.settings.comparing(selection, &penalties);
        let fitted =
            ranks.cross_validate(data.as_ref(), &options, &selection, &mut handle.reporter())?;
        give_together(ranks, model, fitted)
    };
    unsafe { guard(error, run) }
}

/// Gives the handle only if every rank could allocate its own.
unsafe fn give_together(
    ranks: distributed::Ranks<'_>,
    out: *mut *mut Model,
    fitted: proxfit::Model,
) -> Result {
    let mut handle = core::ptr::null_mut();
    shared(ranks, unsafe { give_new("model", &mut handle, || Model::new(fitted)) })?;
    match ranks.gather(&[]) {
        Ok(_) => unsafe { out.write(handle) },
        Err(cause) => {
            unsafe { crate::memory::free(handle) };
            return Err(cause.into());
        }
    }
    Ok(())
}

/// For a rank that cannot make its next distributed call, as when its file is missing: makes that call fail on
/// the others with this `message`. It fails only if they get an error of another kind, and then with that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_ranks_abandon(
    ranks: *const Ranks,
    message: *const core::ffi::c_char,
    error: *mut *mut Error,
) -> c_int {
    let run = || unsafe {
        let link = Ranks::read(ranks)?;
        let ranks = distributed::Ranks::new(&link)?;
        let message = shared(ranks, crate::pointers::text("message", message))?;
        let told = ranks.abandon(ErrorKind::InvalidInput, message);
        if told.kind() == ErrorKind::InvalidInput { Ok(()) } else { Err(told.into()) }
    };
    unsafe { guard(error, run) }
}
