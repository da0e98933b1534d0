//! Files by name. Without Rust's `std` there are none.

use crate::error::{Result, error};
use core::ffi::CStr;
use proxfit::export::Export;
use proxfit::svmlight::{Data, MatchingReader};
use proxfit::{Model, PathPoint};

#[cfg(feature = "std")]
fn path_of(name: &CStr) -> Result<&std::path::Path> {
    #[cfg(unix)]
    let name = Some(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name.to_bytes()));
    #[cfg(not(unix))]
    let name = name.to_str().ok();
    name.map(std::path::Path::new).ok_or_else(|| error!(PROXFIT_ERROR_INPUT, "path is not UTF-8"))
}

#[cfg(feature = "std")]
pub(crate) fn save(model: &Model, name: &CStr) -> Result {
    Ok(model.save(path_of(name)?)?)
}

#[cfg(feature = "std")]
pub(crate) fn export(export: Export<'_>, fit: PathPoint<'_>, name: &CStr) -> Result {
    Ok(export.save(fit, path_of(name)?)?)
}

#[cfg(feature = "std")]
pub(crate) fn check_save_path(name: &CStr) -> Result {
    Ok(Model::check_save_path(path_of(name)?)?)
}

#[cfg(feature = "std")]
pub(crate) fn load(name: &CStr) -> Result<Model> {
    Ok(Model::load(path_of(name)?)?)
}

#[cfg(feature = "std")]
pub(crate) fn read(reader: MatchingReader<'_>, name: &CStr) -> Result<Data> {
    let file = std::fs::File::open(path_of(name)?)
        .map_err(|cause| error!(PROXFIT_ERROR_IO, "cannot open {name:?}: {cause}"))?;
    Ok(reader.read(file)?)
}

#[cfg(not(feature = "std"))]
fn refuse<T>(name: &CStr) -> Result<T> {
    Err(error!(PROXFIT_ERROR_UNSUPPORTED, "cannot open {name:?}: this library has no files"))
}

#[cfg(not(feature = "std"))]
pub(crate) fn save(_: &Model, name: &CStr) -> Result {
    refuse(name)
}

#[cfg(not(feature = "std"))]
pub(crate) fn export(_: Export<'_>, _: PathPoint<'_>, name: &CStr) -> Result {
    refuse(name)
}

#[cfg(not(feature = "std"))]
pub(crate) fn check_save_path(name: &CStr) -> Result {
    refuse(name)
}

#[cfg(not(feature = "std"))]
pub(crate) fn load(name: &CStr) -> Result<Model> {
    refuse(name)
}

#[cfg(not(feature = "std"))]
pub(crate) fn read(_: MatchingReader<'_>, name: &CStr) -> Result<Data> {
    refuse(name)
}
