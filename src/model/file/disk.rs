//! Model files on disk.

use super::{HEADER_BYTES, stated_length};
use crate::error::error;
use crate::{Error, Model, Result};
use alloc::{format, vec::Vec};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

impl Model {
    /// Writes the model to a file. An existing file is replaced atomically: after a failure or a
    /// crash it is either untouched or complete.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        replace(path, &self.to_bytes()?)
            .map_err(|cause| error!(Io, "cannot write {}: {cause}", path.display()))
    }

    /// Reads a file that [`Self::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (path, name) = (path.as_ref(), path.as_ref().display());
        let unreadable = |cause| error!(Io, "cannot read {name}: {cause}");
        let located =
            |cause: Error| Error::formatted(cause.kind(), format_args!("{name}: {cause}"));
        let file = File::open(path).map_err(unreadable)?;
        let read = |count: usize, bytes: &mut Vec<u8>| {
            (&file).take(count as u64).read_to_end(bytes).map_err(unreadable)
        };
        // The header comes first, so that a large file of another kind is refused unread.
        let mut bytes = Vec::new();
        read(HEADER_BYTES, &mut bytes)?;
        read(stated_length(&bytes).map_err(located)? - HEADER_BYTES + 1, &mut bytes)?;
        Self::from_bytes(&bytes).map_err(located)
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A rename would destroy a device or a pipe.
        return fs::write(path, bytes);
    }
    let target = follow_links(path)?;
    let (mut file, draft) = create_beside(&target)?;
    let written = old
        .map_or(Ok(()), |old| file.set_permissions(old.permissions()))
        .and_then(|()| file.write_all(bytes))
        .and_then(|()| file.sync_all());
    drop(file);
    written.and_then(|()| fs::rename(&draft, target)).inspect_err(|_| {
        let _ = fs::remove_file(&draft);
    })
}

/// Where a chain of symbolic links ends, whether or not a file is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_path_buf();
    for _ in 0..40 {
        let Ok(next) = fs::read_link(&path) else { return Ok(path) };
        path = path.with_file_name(next);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// A new file in the target's folder, since a rename cannot cross file systems.
fn create_beside(target: &Path) -> io::Result<(File, PathBuf)> {
    let mut attempt = 0;
    loop {
        let draft = target.with_file_name(format!(".proxfit-{}-{attempt}", std::process::id()));
        match File::create_new(&draft) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists && attempt < 10_000 => {
                attempt += 1;
            }
            created => return Ok((created?, draft)),
        }
    }
}
