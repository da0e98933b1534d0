//! Saving a model or an export, so that a signal leaves no draft behind.

use crate::failure::{Failure, Outcome};
use crate::source::is_standard_stream;
use proxfit::Model;
use std::path::Path;

/// Finds out before a long fit that its model could not be saved.
pub fn check(path: &Path) -> Outcome {
    if is_standard_stream(path) {
        return Err(Failure::usage(
            "the model needs a file name; it does not go to standard output",
        ));
    }
    Ok(uninterrupted(|| Model::check_save_path(path))?)
}

/// Runs `save`, which writes to the path.
pub fn write(path: &Path, save: impl FnOnce() -> proxfit::Result<()>) -> Outcome {
    // A pipe has no draft, and may wait for ever for its reader.
    let is_stream = path.metadata().is_ok_and(|target| !target.is_file());
    Ok(if is_stream { save() } else { uninterrupted(save) }?)
}

/// Holds back the signals that end a process until `work` is done. No other thread may be running.
#[cfg(unix)]
fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    use nix::sys::signal::{SigSet, SigmaskHow, Signal};
    // This one stays blocked, so that a limit on file sizes is an error like a full disk.
    let _ = SigSet::from(Signal::SIGXFSZ).thread_block();
    let endings = Signal::SIGINT | Signal::SIGTERM | Signal::SIGHUP | Signal::SIGQUIT;
    let before = endings.thread_swap_mask(SigmaskHow::SIG_BLOCK);
    let result = work();
    let _ = before.and_then(|mask| mask.thread_set_mask());
    result
}

#[cfg(not(unix))]
fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Whether the path is another name for standard output, such as `/dev/stdout`.
pub fn is_standard_output(path: &Path) -> bool {
    is_same_file(path, Path::new("/dev/stdout"))
}

#[cfg(unix)]
pub fn is_same_file(path: &Path, other: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(path).is_some_and(|file| Some(file) == identity(other))
}

#[cfg(not(unix))]
pub fn is_same_file(path: &Path, other: &Path) -> bool {
    path.canonicalize().is_ok_and(|path| other.canonicalize().is_ok_and(|other| path == other))
}
