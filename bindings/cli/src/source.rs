//! The text of a file or of standard input, unpacked and in UTF-8.

use crate::failure::{Failure, Outcome};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::cell::Cell;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::rc::Rc;

/// Past its first GiB, an archive's text may be so many times its size. This stops an endless one.
const MOST_EXPANSION: u64 = 300;
const FREE_EXPANSION: u64 = 1 << 30;
/// After a fault in an archive's text, so much more is read in search of damage that explains it.
const SEARCH_FOR_DAMAGE: u64 = 64 << 20;

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn fault(path: &Path, cause: impl Display) -> Failure {
    if is_standard_stream(path) {
        Failure::in_file("standard input", cause)
    } else {
        Failure::in_file(path.display(), cause)
    }
}

/// Gives the text to `read`, which must take all of it: an archive is checked at its end.
pub fn read<T>(path: &Path, read: impl FnOnce(&mut dyn Read) -> Result<T, String>) -> Outcome<T> {
    let (mut text, is_archive) = open(path).map_err(|cause| fault(path, cause))?;
    read(&mut text).map_err(|cause| {
        let mut rest = text.take(if is_archive { SEARCH_FOR_DAMAGE } else { 0 });
        let damage = io::copy(&mut rest, &mut io::sink()).err();
        fault(path, damage.map_or(cause, |damage| damage.to_string()))
    })
}

fn open(path: &Path) -> io::Result<(impl Read + use<>, bool)> {
    let file: Box<dyn Read> =
        if is_standard_stream(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let (bytes, is_archive) = unpacked(file, FREE_EXPANSION)?;
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Ok((text, is_archive))
}

/// Each decoder reads streams that were joined end to end, as parallel compressors write them. The
/// crates that wrap all four stop in silence after the first stream of xz or of bzip2.
fn unpacked(mut file: Box<dyn Read>, free: u64) -> io::Result<(Box<dyn Read>, bool)> {
    let mut magic = Vec::new();
    file.by_ref().take(6).read_to_end(&mut magic)?;
    let packed = Rc::new(Cell::new(0));
    let bytes = Counted(Cursor::new(magic.clone()).chain(file), Rc::clone(&packed));
    let (format, decoder): (_, Box<dyn Read>) = match magic[..] {
        [0x1f, 0x8b, ..] => ("gzip", Box::new(flate2::read::MultiGzDecoder::new(bytes))),
        [b'B', b'Z', b'h', b'1'..=b'9', ref block @ ..] if b"1A".starts_with(block) => {
            ("bzip2", Box::new(bzip2::read::MultiBzDecoder::new(bytes)))
        }
        [0xfd, b'7', ..] => ("xz", Box::new(liblzma::read::XzDecoder::new_multi_decoder(bytes))),
        [0x28, 0xb5, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            ("zstd", Box::new(zstd::Decoder::new(bytes)?))
        }
        _ => return Ok((Box::new(bytes), false)),
    };
    Ok((Box::new(Archive { format, decoder, packed, unpacked: 0, free, fault: None }), true))
}

struct Counted<R>(R, Rc<Cell<u64>>);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.set(self.1.get() + count as u64))
    }
}

struct Archive {
    format: &'static str,
    decoder: Box<dyn Read>,
    packed: Rc<Cell<u64>>,
    unpacked: u64,
    free: u64,
    /// A decoder that has failed may go on as if it had ended, so its fault is kept.
    fault: Option<String>,
}

impl Archive {
    fn decode(&mut self, buffer: &mut [u8]) -> Result<usize, String> {
        let format = self.format;
        let count = self.decoder.read(buffer).map_err(|cause| {
            format!("the {format} archive is cut off or damaged, or cannot be unpacked ({cause})")
        })?;
        self.unpacked += count as u64;
        if self.unpacked > self.free.max(MOST_EXPANSION * self.packed.get()) {
            return Err(format!(
                "the {format} archive expands over {MOST_EXPANSION} times, the limit; if it is \
                 sound, unpack it first"
            ));
        }
        Ok(count)
    }
}

impl Read for Archive {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let result = self.fault.take().map_or_else(|| self.decode(buffer), Err);
        result.map_err(|fault| io::Error::other(self.fault.insert(fault).clone()))
    }
}

#[cfg(test)]
mod tests {
    use std::io::{self, Cursor, Read};

    #[test]
    fn an_archive_may_expand_freely_only_so_far() {
        let packed = zstd::encode_all(io::repeat(b'\n').take(4 << 20), 1).unwrap();
        let length = |free| {
            let (mut text, _) = super::unpacked(Box::new(Cursor::new(packed.clone())), free)?;
            io::copy(&mut text, &mut io::sink())
        };
        assert_eq!(length(4 << 20).unwrap(), 4 << 20);
        assert!(length(1 << 20).unwrap_err().to_string().contains("expands over 300 times"));
    }
}
