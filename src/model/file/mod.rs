//! The model file: a header, tagged sections, and a checksum.
//!
//! A reader skips an unknown section whose tag starts with a small letter, and refuses any other.

mod checksum;
#[cfg(feature = "std")]
mod disk;
mod field;
mod records;
mod validity;

use crate::error::{ensure, error};
use crate::{Error, ErrorKind, Model, Result, memory};
use alloc::vec::Vec;
use checksum::crc32;
use field::{Field, get, put, put_bytes, take};

pub(crate) const MAGIC: &[u8] = b"\x89PROXFIT";
const VERSION: u32 = 1;
/// The magic bytes, the version, and the length of the whole file.
const HEADER_BYTES: usize = 20;
const CHECKSUM_BYTES: usize = 4;

type Tag = [u8; 4];

const CLASSES: Tag = *b"CLAS";
const DATA: Tag = *b"DATA";
const OPTIONS: Tag = *b"OPTS";
const PATH: Tag = *b"PATH";
const SELECTION: Tag = *b"SELE";
const TAGS: [Tag; 5] = [CLASSES, DATA, OPTIONS, PATH, SELECTION];

impl Model {
    /// The model as a file's bytes, which every later release can read on any machine.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        validity::check(self).map_err(|cause| invalid("the model cannot be saved", cause))?;
        let weights: u64 = self.points.iter().map(|point| point.weights.bytes()).sum();
        let mut file = memory::with_capacity(weights as usize)?;
        let out = &mut file;
        put_bytes(MAGIC, out)?;
        put!(out, VERSION, 0u64);
        put_section(CLASSES, out, |out| self.classes.put(out))?;
        put_section(DATA, out, |out| {
            put!(out, self.features, self.zero_based, self.uses_offsets);
            self.feature_names.put(out)
        })?;
        put_section(OPTIONS, out, |out| self.options.put(out))?;
        put_section(PATH, out, |out| {
            put!(out, self.lambda_max, self.null_loss);
            self.points.put(out)
        })?;
        put_section(SELECTION, out, |out| self.cross_validation.put(out))?;
        patch_length(out.len() + CHECKSUM_BYTES, &mut out[..HEADER_BYTES]);
        crc32(out).put(out)?;
        Ok(file)
    }

    /// Reads what [`Self::to_bytes`] wrote. Any other bytes give a valid model or an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (stated, length) = (stated_length(bytes)?, bytes.len());
        ensure!(
            length >= stated,
            InvalidModel,
            "the model is cut off: it has {length} of its {stated} bytes"
        );
        ensure!(length == stated, InvalidModel, "the model is damaged: bytes follow its end");
        let (content, mut checksum) = bytes.split_at(length - CHECKSUM_BYTES);
        let intact = crc32(content) == get(&mut checksum)?;
        ensure!(intact, InvalidModel, "the model is damaged: its checksum does not match");
        decode(&content[HEADER_BYTES..])
            .map_err(|cause| invalid("the model is invalid, or needs a later release", cause))
    }
}

fn invalid(verdict: &str, cause: Error) -> Error {
    match cause.kind() {
        ErrorKind::OutOfMemory => cause,
        _ => error!(InvalidModel, "{verdict}: {cause}"),
    }
}

fn put_section(
    tag: Tag,
    out: &mut Vec<u8>,
    put_content: impl FnOnce(&mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    put_bytes(&tag, out)?;
    put!(out, 0u64);
    let start = out.len();
    put_content(out)?;
    patch_length(out.len() - start, &mut out[..start]);
    Ok(())
}

/// Fills in the length field with which `head` ends.
fn patch_length(length: usize, head: &mut [u8]) {
    let start = head.len() - 8;
    head[start..].copy_from_slice(&(length as u64).to_le_bytes());
}

/// Checks the header, and returns the length that it gives the file.
fn stated_length(bytes: &[u8]) -> Result<usize> {
    ensure!(!bytes.is_empty(), InvalidModel, "the model is empty");
    let recognised = bytes.starts_with(MAGIC) || MAGIC.starts_with(bytes);
    ensure!(recognised, InvalidModel, "this is not a proxfit model");
    ensure!(bytes.len() >= HEADER_BYTES, InvalidModel, "the model is cut off within its header");
    let header = &mut &bytes[MAGIC.len()..];
    let (version, length): (u32, usize) = (get(header)?, get(header)?);
    ensure!(
        version == VERSION,
        InvalidModel,
        "the model has format {version}, but this release reads format {VERSION}"
    );
    let possible = length >= HEADER_BYTES + CHECKSUM_BYTES;
    ensure!(possible, InvalidModel, "the model is damaged: its header gives {length} bytes");
    Ok(length)
}

/// The content of each known section, in the order of `TAGS`.
fn split_sections(mut input: &[u8]) -> Result<[&[u8]; TAGS.len()]> {
    let mut found = [None; TAGS.len()];
    while !input.is_empty() {
        let tag = take(size_of::<Tag>(), &mut input)?;
        let content = take(get(&mut input)?, &mut input)?;
        let name = tag.escape_ascii();
        match TAGS.iter().position(|known| known == tag) {
            Some(at) => {
                let first = found[at].replace(content).is_none();
                ensure!(first, InvalidModel, "section {name} comes twice");
            }
            None => ensure!(tag[0].is_ascii_lowercase(), InvalidModel, "section {name} is unknown"),
        }
    }
    match found.iter().position(Option::is_none) {
        Some(at) => Err(error!(InvalidModel, "section {} is missing", TAGS[at].escape_ascii())),
        None => Ok(found.map(Option::unwrap_or_default)),
    }
}

fn decode(input: &[u8]) -> Result<Model> {
    let mut sections = split_sections(input)?;
    let [classes, data, options, path, selection] = &mut sections;
    let model = Model {
        classes: get(classes)?,
        features: get(data)?,
        zero_based: get(data)?,
        uses_offsets: get(data)?,
        feature_names: get(data)?,
        options: get(options)?,
        lambda_max: get(path)?,
        null_loss: get(path)?,
        points: get(path)?,
        cross_validation: get(selection)?,
    };
    for (tag, rest) in TAGS.iter().zip(sections) {
        ensure!(rest.is_empty(), InvalidModel, "section {} is too long", tag.escape_ascii());
    }
    validity::check(&model)?;
    Ok(model)
}
