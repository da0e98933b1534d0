//! The structure of the core's source, as docs/architecture.md describes it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// A module imports only from those before it.
const ORDER: [&str; 33] = [
    "error",
    "memory",
    "disk",
    "names",
    "random",
    "threads",
    "reduction",
    "progress",
    "rounding",
    "kernel",
    "linear",
    "data",
    "design",
    "norm",
    "penalty",
    "loss",
    "solution",
    "options",
    "composite",
    "problem",
    "quadratic",
    "solver",
    "model",
    "export",
    "metrics",
    "guarantee",
    "svmlight",
    "path",
    "fit",
    "separation",
    "selection",
    "distributed",
    "lq",
];

struct Source {
    /// From `src`, with `/` between the parts.
    path: String,
    /// Without comments and tests.
    code: String,
}

impl Source {
    fn module(&self) -> &str {
        self.path.split(['/', '.']).next().unwrap()
    }
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut waiting, mut found) = (vec![root.clone()], Vec::new());
    while let Some(path) = waiting.pop() {
        if path.file_stem().unwrap() == "tests" {
            continue;
        }
        if path.is_dir() {
            waiting.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        let code =
            lines.map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n");
        let path = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        found.push(Source { path, code });
    }
    found
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The first name of each path that starts with `prefix`, in a list in braces too.
fn names_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let items = |rest: &'a str| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    };
    code.split(prefix).skip(1).flat_map(items).filter_map(|item| words(item).next()).collect()
}

#[test]
fn imports_run_one_way() {
    let (library, sources): (Vec<_>, Vec<_>) =
        sources().into_iter().partition(|s| s.path == "lib.rs");
    let mut homes: BTreeMap<&str, &str> = ORDER.iter().map(|&module| (module, module)).collect();
    for export in library[0].code.split("pub use ").skip(1) {
        let module = words(export).next().unwrap();
        homes.extend(words(export).map(|name| (name, module)));
    }
    let rank = |name: &str| {
        let home = homes.get(name).unwrap_or_else(|| panic!("{name} is in no layer"));
        ORDER.iter().position(|module| module == home).unwrap()
    };
    let mut upward = Vec::new();
    for source in &sources {
        let depth =
            source.path.matches('/').count() + usize::from(!source.path.ends_with("mod.rs"));
        let prefixes = ["crate::".into(), "super::".repeat(depth)];
        let names = prefixes.iter().flat_map(|prefix| names_after(&source.code, prefix));
        let above = names.filter(|name| rank(name) > rank(source.module()));
        upward.extend(above.map(|name| format!("{} uses {name}", source.path)));
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

/// The files of these modules that have one of the names.
fn files_with(modules: &[&str], names: &[&str]) -> Vec<String> {
    let has_name = |source: &Source| words(&source.code).any(|word| names.contains(&word));
    let within = sources().into_iter().filter(|source| modules.contains(&source.module()));
    within.filter(has_name).map(|source| source.path).collect()
}

#[test]
fn solvers_reach_the_data_only_through_the_design() {
    let storage = ["Columns", "Entries", "Matrix"];
    assert_eq!(files_with(&["loss", "problem", "quadratic", "solver", "path"], &storage), [""; 0]);
    assert!(!files_with(&["design"], &storage).is_empty());
}

/// The one exception takes a `Penalty` from its caller.
#[test]
fn solvers_name_no_penalty_and_no_loss() {
    let found =
        files_with(&["quadratic", "solver"], &["Penalty", "PenaltyKind", "Loss", "LossKind"]);
    assert_eq!(found, ["solver/first_order/custom.rs"]);
}

#[test]
fn no_two_types_share_a_name() {
    let (sources, mut files) = (sources(), BTreeMap::<_, Vec<_>>::new());
    for source in &sources {
        // An indented `type` belongs to a trait.
        for line in
            source.code.lines().filter(|line| !line.starts_with(' ') || !line.contains("type "))
        {
            let mut words =
                words(line).skip_while(|word| !["struct", "enum", "trait", "type"].contains(word));
            if let Some(name) = words.nth(1).filter(|name| name.starts_with(char::is_uppercase)) {
                files.entry(name).or_default().push(&source.path);
            }
        }
    }
    assert!(files.contains_key("Design"));
    files.retain(|_, files| files.len() > 1);
    assert!(files.is_empty(), "{files:#?}");
}
