//! `proxfit export`.

use crate::arguments::ExportFit;
use crate::failure::{Failure, Outcome};
use crate::options::given;
use crate::output;
use crate::source::{fault, is_standard_stream};
use proxfit::export::{Export, Format};
use std::io::Write;
use std::path::Path;

pub fn export(arguments: &ExportFit, out: &mut dyn Write) -> Outcome {
    let path = arguments.output.as_deref().filter(|path| !is_standard_stream(path));
    let format = arguments.format.or(path.map(format_named_by)).ok_or_else(|| {
        Failure::usage(
            "give --format c or json, or -o and a file such as small.h, small.json or small.model",
        )
    })?;
    let mut export = given(Export::new(format), arguments.prefix.as_deref(), Export::with_prefix);
    export = given(export, arguments.precision, Export::with_precision);
    export.validate().map_err(Failure::usage)?;
    if format == Format::Model && path.is_none() {
        return Err(Failure::usage(
            "a model needs -o and a file name; it does not go to standard output",
        ));
    }
    let (source, model) = (&arguments.fit.model, arguments.fit.load()?);
    let fit = arguments.fit.choose(&model)?.0;
    match path {
        Some(path) if output::is_same_file(path, source) => Err(fault(
            path,
            "it is the model itself, whose other fits would be lost; choose another name",
        )),
        Some(path) => output::write(path, || export.save(fit, path)),
        None => Ok(out.write_all(&export.to_bytes(fit)?)?),
    }
}

fn format_named_by(path: &Path) -> Format {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("h" | "hh" | "hpp" | "hxx" | "c" | "cc" | "cpp" | "cxx") => Format::C,
        Some("json") => Format::Json,
        _ => Format::Model,
    }
}
