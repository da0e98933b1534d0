//! Writing a file so that nothing is lost.

use crate::error::error;
use crate::{Error, Result};
use alloc::format;
use alloc::vec::Vec;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf, is_separator};

/// As on Linux.
const MOST_LINKS: usize = 40;
/// How many names are tried for a draft, when others have them.
const MOST_DRAFT_NAMES: usize = 10_000;

/// A kind of file that proxfit writes. It replaces only its own kind, or an empty file.
#[derive(Clone, Copy)]
pub(crate) struct FileKind {
    /// The first bytes of every such file.
    pub signature: &'static [u8],
    pub noun: &'static str,
}

impl FileKind {
    /// After a failure or a crash, an existing file is either untouched or complete.
    pub fn write(self, path: &Path, bytes: &[u8]) -> Result<()> {
        let saved = Target::of(path, self).and_then(|target| match target {
            Target::Stream => fs::write(path, bytes),
            Target::File { path, old } => replace(&path, old, bytes),
        });
        saved.map_err(|cause| unwritable(path, &cause))
    }

    /// Finds out whether [`Self::write`] would refuse this path.
    pub fn check_path(self, path: &Path) -> Result<()> {
        let checked = Target::of(path, self).and_then(|target| match target {
            Target::Stream => Ok(()),
            Target::File { path, .. } => fs::remove_file(create_beside(&path)?.1),
        });
        checked.map_err(|cause| unwritable(path, &cause))
    }

    /// It may be damaged or cut off.
    fn check_content(self, path: &Path) -> io::Result<()> {
        let (Self { signature, noun }, mut start) = (self, Vec::new());
        File::open(path)
            .and_then(|file| file.take(signature.len() as u64).read_to_end(&mut start))
            .map_err(|cause| {
                io::Error::other(format!("it cannot be read to see that it is {noun}: {cause}"))
            })?;
        if signature.starts_with(&start) {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "it exists and is not {noun}; choose another name, or delete it"
        )))
    }
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    error!(Io, "cannot write {}: {cause}", path.display())
}

/// A place where a file may go.
enum Target {
    /// It is written in place: a rename would destroy a pipe or a device, or miss a file that is
    /// open but has no name.
    Stream,
    /// `path` is past any symbolic links.
    File { path: PathBuf, old: Option<Metadata> },
}

impl Target {
    fn of(path: &Path, kind: FileKind) -> io::Result<Self> {
        let old = match fs::metadata(path) {
            Ok(old) if old.is_dir() => return Err(io::Error::other("it is a directory")),
            Ok(old) if is_disk(&old) => return Err(io::Error::other("it is a disk")),
            Ok(old) if !old.is_file() => return Ok(Self::Stream),
            Ok(old) => Some(old),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            Err(cause) => return Err(cause),
        };
        if old.as_ref().is_some_and(|old| old.len() > 0) {
            kind.check_content(path)?;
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
