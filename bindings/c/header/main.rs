//! Prints the C header: cbindgen's output, laid out for reading.

use std::path::Path;

const WIDTH: usize = 100;

/// Breaks a prototype after commas, with its parameters aligned.
fn wrap(prototype: &str) -> String {
    let indent = " ".repeat(prototype.find('(').map_or(0, |at| at + 1));
    let mut lines = vec![String::new()];
    for piece in prototype.split_inclusive(", ") {
        let line = lines.last_mut().unwrap();
        if line.len() + piece.trim_end().len() > WIDTH {
            line.truncate(line.trim_end().len());
            lines.push(format!("{indent}{piece}"));
        } else {
            line.push_str(piece);
        }
    }
    lines.join("\n")
}

/// Wraps prototypes, and turns a `# Heading` in a function's comment into a section's title.
fn lay_out(header: &str) -> String {
    let line = |line: &str| match line.strip_prefix("// # ") {
        Some(title) => format!("{:-<WIDTH$}\n", format!("// ---- {title} ")),
        None if line.ends_with(");") && !line.trim_start().starts_with("//") => {
            wrap(&line.replace("struct ", ""))
        }
        None => line.to_owned(),
    };
    let text: String = header.lines().map(|text| line(text) + "\n").collect();
    text.replace("\n\n//\n", "\n\n")
        .replace("\n//\ntypedef", "\ntypedef")
        .replace("\n\n#define PROXFIT_VERSION", "\n#define PROXFIT_VERSION")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file(here.join("cbindgen.toml"))?)
        .with_src(here.join("../src/lib.rs"))
        .generate()?
        .write(&mut generated);
    print!("{}", lay_out(&String::from_utf8(generated)?));
    Ok(())
}
