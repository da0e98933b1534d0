//! The model file: a header, tagged sections, and a checksum.
//!
//! A reader skips an unknown section whose tag starts with a small letter, and refuses any other.

mod field;
mod options;
#[cfg(feature = "std")]
mod paths;
mod records;
mod selection;
mod validity;

use crate::error::{ensure, error};
use crate::{Classes, DefaultChoice, Error, ErrorKind, Model, Result, Status, memory};
use alloc::vec::Vec;
use crc32fast::hash as crc32;
use field::{Field, get, put, put_bytes, take};
use options::{StoredBounds, StoredBudget, StoredClassWeights, StoredGroups, StoredRelax};
use selection::StoredSelection;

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
/// A reader that skipped this would predict at another lambda, so its tag has capitals.
const CHOICE: Tag = *b"CHOI";
const DEVIATIONS: Tag = *b"devs";
const FOLDS: Tag = *b"fold";
const LIMIT: Tag = *b"limi";
const TABLE: Tag = *b"tabl";
const MULTI_LABEL: Tag = *b"MULT";
/// These change the objective, so a reader that skipped them would misreport what a gap proves.
const GROUPS: Tag = *b"GRPS";
const BOUNDS: Tag = *b"BNDS";
const CLASS_WEIGHTS: Tag = *b"CWTS";
const RELAX: Tag = *b"RELX";
const EXCLUDED: Tag = *b"EXCL";
const COMPARISON: Tag = *b"comp";
const BUDGET: Tag = *b"budg";
const STRENGTHS: Tag = *b"stre";
const PATH_BUDGET: Tag = *b"ever";
const NULL_FIT: Tag = *b"null";
const TAGS: [Tag; 21] = [
    CLASSES,
    DATA,
    OPTIONS,
    PATH,
    SELECTION,
    CHOICE,
    DEVIATIONS,
    FOLDS,
    LIMIT,
    TABLE,
    MULTI_LABEL,
    GROUPS,
    BOUNDS,
    CLASS_WEIGHTS,
    COMPARISON,
    BUDGET,
    RELAX,
    STRENGTHS,
    EXCLUDED,
    PATH_BUDGET,
    NULL_FIT,
];
/// Every file has this many of `TAGS`, the first.
const REQUIRED: usize = 5;

impl Model {
    /// The model as a file's bytes, which every later release can read on any machine.
    ///
    /// They hold nothing for each example, so a cross-validation's fold ids and held-out scores are left out.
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
        let results = self.cross_validation();
        let selection = results.map(StoredSelection::new).transpose()?;
        put_section(SELECTION, out, |out| selection.put(out))?;
        let choice = self.default_choice().filter(|&choice| choice != DefaultChoice::Best);
        put_optional(CHOICE, out, choice.as_ref())?;
        put_optional(DEVIATIONS, out, self.deviations.as_ref())?;
        put_optional(FOLDS, out, results.map(|results| &results.folds))?;
        put_optional(LIMIT, out, self.converged_at_limit.as_ref())?;
        put_optional(TABLE, out, self.table_coding.as_ref())?;
        if self.classes.is_multi_label() {
            put_section(MULTI_LABEL, out, |_| Ok(()))?;
        }
        if StoredGroups::is_needed(&self.options) {
            put_section(GROUPS, out, |out| StoredGroups::put(&self.options, out))?;
        }
        if StoredBounds::is_needed(&self.options) {
            put_section(BOUNDS, out, |out| StoredBounds::put(&self.options, out))?;
        }
        if StoredClassWeights::is_needed(&self.options) {
            put_section(CLASS_WEIGHTS, out, |out| StoredClassWeights::put(&self.options, out))?;
        }
        let settings = results.map(|results| &results.settings).filter(|all| !all.is_empty());
        put_optional(COMPARISON, out, settings)?;
        if StoredBudget::is_needed(&self.options) || self.options.max_path_features.is_some() {
            put_section(BUDGET, out, |out| {
                StoredBudget::put(&self.options, out)?;
                self.ended_at_budget.put(out)
            })?;
        }
        if StoredRelax::is_needed(&self.options) {
            put_section(RELAX, out, |out| {
                StoredRelax::put(&self.options, out)?;
                self.relax_strength.put(out)
            })?;
        }
        let refits = results.map(|results| &results.refits).filter(|all| !all.is_empty());
        put_optional(STRENGTHS, out, refits)?;
        put_optional(EXCLUDED, out, self.options.excluded.as_ref())?;
        put_optional(PATH_BUDGET, out, self.options.max_path_features.as_ref())?;
        put_optional(NULL_FIT, out, self.null_fit.as_ref())?;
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

fn put_optional(tag: Tag, out: &mut Vec<u8>, content: Option<&impl Field>) -> Result<()> {
    content.map_or(Ok(()), |content| put_section(tag, out, |out| content.put(out)))
}

fn get_optional<T: Field>(section: &mut Option<&[u8]>) -> Result<Option<T>> {
    section.as_mut().map(get).transpose()
}

/// Fills in the length field with which `head` ends.
fn patch_length(length: usize, head: &mut [u8]) {
    let start = head.len() - 8;
    head[start..].copy_from_slice(&(length as u64).to_le_bytes());
}

/// Whether these are a model's first bytes, however damaged or cut off it is.
fn starts_like_model(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || MAGIC.starts_with(bytes)
}

/// Checks the header, and returns the length that it gives the file.
fn stated_length(bytes: &[u8]) -> Result<usize> {
    ensure!(!bytes.is_empty(), InvalidModel, "the model is empty");
    ensure!(starts_like_model(bytes), InvalidModel, "this is not a proxfit model");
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
fn split_sections(mut input: &[u8]) -> Result<[Option<&[u8]>; TAGS.len()]> {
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
    match found[..REQUIRED].iter().position(Option::is_none) {
        Some(at) => Err(error!(InvalidModel, "section {} is missing", TAGS[at].escape_ascii())),
        None => Ok(found),
    }
}

fn decode(input: &[u8]) -> Result<Model> {
    let mut sections = split_sections(input)?;
    let [
        required @ ..,
        choice,
        deviations,
        folds,
        limit,
        table,
        multi_label,
        groups,
        bounds,
        class_weights,
        comparison,
        budget,
        relax,
        strengths,
        excluded,
        path_budget,
        null_fit,
    ] = &mut sections;
    let [classes, data, options, path, selection] =
        required.each_mut().map(Option::get_or_insert_default);
    let (folds, settings) = (get_optional(folds)?, get_optional(comparison)?.unwrap_or_default());
    let refits = get_optional(strengths)?.unwrap_or_default();
    let mut model = Model {
        classes: get::<Classes>(classes)?.with_multi_label(multi_label.is_some()),
        features: get(data)?,
        zero_based: get(data)?,
        uses_offsets: get(data)?,
        feature_names: get(data)?,
        table_coding: get_optional(table)?,
        options: get(options)?,
        lambda_max: get(path)?,
        null_loss: get(path)?,
        null_fit: get_optional(null_fit)?,
        points: get(path)?,
        converged_at_limit: get_optional(limit)?,
        ended_at_budget: false,
        relax_strength: None,
        deviations: get_optional(deviations)?,
        cross_validation: get::<Option<StoredSelection>>(selection)?
            .map(|stored| stored.into_results(folds, settings, refits)),
        default_choice: get_optional(choice)?.unwrap_or_default(),
    };
    model.options.excluded = get_optional(excluded)?;
    model.options.max_path_features = get_optional(path_budget)?;
    groups.iter_mut().try_for_each(|input| StoredGroups::get(&mut model.options, input))?;
    bounds.iter_mut().try_for_each(|input| StoredBounds::get(&mut model.options, input))?;
    class_weights
        .iter_mut()
        .try_for_each(|input| StoredClassWeights::get(&mut model.options, input))?;
    if let Some(input) = budget {
        StoredBudget::get(&mut model.options, input)?;
        model.ended_at_budget = get(input)?;
    }
    if let Some(input) = relax {
        StoredRelax::get(&mut model.options, input)?;
        model.relax_strength = get(input)?;
    }
    for (tag, rest) in TAGS.iter().zip(sections) {
        let is_read = rest.is_none_or(<[u8]>::is_empty);
        ensure!(is_read, InvalidModel, "section {} is too long", tag.escape_ascii());
    }
    // In a file without section `limi`, this status has replaced the fit's own.
    if let Some(last) = model.points.last().filter(|last| last.status == Status::MemoryLimit) {
        model
            .converged_at_limit
            .get_or_insert_with(|| validity::is_certified(last, &model.options));
    }
    validity::check(&model)?;
    Ok(model)
}
