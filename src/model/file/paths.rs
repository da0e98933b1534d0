//! Model files by name.

use super::{HEADER_BYTES, MAGIC, stated_length};
use crate::disk::FileKind;
use crate::error::error;
use crate::{Error, Model, Result, memory};
use alloc::vec::Vec;
use std::fs::File;
use std::io::Read;
use std::path::Path;

impl Model {
    pub(crate) const FILE_KIND: FileKind = FileKind { signature: MAGIC, noun: "a proxfit model" };

    /// Writes the model to a file, a pipe or a character device.
    ///
    /// An existing file must be a model, even a damaged one, or empty. It is replaced atomically:
    /// after a failure or a crash it is either untouched or complete.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Self::FILE_KIND.write(path.as_ref(), &self.to_bytes()?)
    }

    /// Finds out before a long fit whether [`Self::save`] would refuse this path.
    pub fn check_save_path(path: impl AsRef<Path>) -> Result<()> {
        Self::FILE_KIND.check_path(path.as_ref())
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
