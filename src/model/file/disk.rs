//! Model files on disk.

use super::{HEADER_BYTES, MAGIC, starts_like_model, stated_length};
use crate::error::error;
use crate::{Error, Model, Result, memory};
use alloc::format;
use alloc::vec::Vec;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf, is_separator};

/// As on Linux.
const MOST_LINKS: usize = 40;
/// How many names are tried for a draft, when others have them.
const MOST_DRAFT_NAMES: usize = 10_000;

impl Model {
    /// Writes the model to a file, a pipe or a character device.
    ///
    /// An existing file must be a model, even a damaged one, or empty. It is replaced atomically:
    /// after a failure or a crash it is either untouched or complete.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, bytes) = (path.as_ref(), self.to_bytes()?);
        let saved = Target::of(path).and_then(|target| match target {
            Target::Stream => fs::write(path, &bytes),
            Target::File { path, old } => replace(&path, old, &bytes),
        });
        saved.map_err(|cause| unwritable(path, &cause))
    }

    /// Finds out before a long fit whether [`Self::save`] would refuse this path.
    pub fn check_save_path(path: impl AsRef<Path>) -> Result<()> {
        let checked = Target::of(path.as_ref()).and_then(|target| match target {
            Target::Stream => Ok(()),
            Target::File { path, .. } => fs::remove_file(create_beside(&path)?.1),
        });
        checked.map_err(|cause| unwritable(path.as_ref(), &cause))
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
        let rest = stated_length(&bytes).map_err(located)? - HEADER_BYTES + 1;
        let size = file.metadata().map_err(unreadable)?.len();
        memory::reserve(&mut bytes, size.min(rest as u64) as usize).map_err(located)?;
        read(rest, &mut bytes)?;
        Self::from_bytes(&bytes).map_err(located)
    }
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    error!(Io, "cannot write {}: {cause}", path.display())
}

/// A place where a model may go.
enum Target {
    /// It is written in place: a rename would destroy a pipe or a device, or miss a file that is
    /// open but has no name.
    Stream,
    /// `path` is past any symbolic links.
    File { path: PathBuf, old: Option<Metadata> },
}

impl Target {
    fn of(path: &Path) -> io::Result<Self> {
        let old = match fs::metadata(path) {
            Ok(old) if old.is_dir() => return Err(io::Error::other("it is a directory")),
            Ok(old) if is_disk(&old) => return Err(io::Error::other("it is a disk")),
            Ok(old) if !old.is_file() => return Ok(Self::Stream),
            Ok(old) => Some(old),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            Err(cause) => return Err(cause),
        };
        if old.as_ref().is_some_and(|old| old.len() > 0) {
            check_is_model(path)?;
        }
        let path = follow_links(path)?;
        let text = path.to_string_lossy();
        if let Some("" | "." | "..") = text.rsplit(is_separator).next() {
            return Err(io::Error::other("it is the name of a directory; add a file name"));
        }
        Ok(if old.is_some() && !path.exists() { Self::Stream } else { Self::File { path, old } })
    }
}

#[cfg(unix)]
fn is_disk(file: &Metadata) -> bool {
    std::os::unix::fs::FileTypeExt::is_block_device(&file.file_type())
}

#[cfg(not(unix))]
fn is_disk(_: &Metadata) -> bool {
    false
}

fn check_is_model(path: &Path) -> io::Result<()> {
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAGIC.len() as u64).read_to_end(&mut start))
        .map_err(|cause| {
            io::Error::other(format!("it cannot be read to see that it is a model: {cause}"))
        })?;
    if starts_like_model(&start) {
        return Ok(());
    }
    Err(io::Error::other("it exists and is not a proxfit model; choose another name, or delete it"))
}

fn replace(target: &Path, old: Option<Metadata>, bytes: &[u8]) -> io::Result<()> {
    let (mut file, draft) = create_beside(target)?;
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
    for _ in 0..MOST_LINKS {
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
            Err(cause)
                if cause.kind() == io::ErrorKind::AlreadyExists && attempt < MOST_DRAFT_NAMES =>
            {
                attempt += 1;
            }
            created => return Ok((created?, draft)),
        }
    }
}
