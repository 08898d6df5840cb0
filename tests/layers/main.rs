//! Imports point one way: between the layers of the library, and between the files of each crate.

mod imports;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use imports::{Crate, Module};

/// The library's layers, from the top. Each may import only from those after it.
const LAYERS: &[&str] = &[
    "probes", "bindings", "cli", "server", "writes", "live", "engine", "catalog", "eval", "query",
    "sources", "models", "store", "view", "records", "platform", "error",
];

/// What the plain crates must not depend on.
const NOT_PLAIN: &[&str] =
    &["clap", "timely", "differential-dataflow", "rusqlite", "reqwest", "tokio"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn crates() -> Vec<PathBuf> {
    std::fs::read_dir(root().join("crates")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// All but the one that downloads and loads models.
fn plain_crates() -> Vec<PathBuf> {
    crates().into_iter().filter(|folder| !folder.ends_with("models")).collect()
}

/// One circle among `imports`, if there is any.
fn circle(imports: &BTreeMap<Module, BTreeSet<Module>>) -> Option<Vec<&Module>> {
    // Modules that import nothing which is left cannot be in a circle.
    let mut left: BTreeSet<_> = imports.keys().collect();
    while let Some(&leaf) =
        left.iter().find(|&&module| imports[module].iter().all(|other| !left.contains(other)))
    {
        left.remove(leaf);
    }
    let mut path = vec![*left.first()?];
    loop {
        let next = imports[path[path.len() - 1]].iter().find(|other| left.contains(other))?;
        if let Some(start) = path.iter().position(|&seen| seen == next) {
            return Some(path.split_off(start));
        }
        path.push(next);
    }
}

#[test]
fn the_search_for_circles_finds_one_and_only_where_there_is_one() {
    let graph = |edges: &[(&str, &str)]| {
        let mut graph = BTreeMap::<Module, BTreeSet<Module>>::new();
        for &(from, to) in edges {
            graph.entry(vec![from.into()]).or_default().insert(vec![to.into()]);
            graph.entry(vec![to.into()]).or_default();
        }
        graph
    };
    assert_eq!(circle(&graph(&[("a", "b"), ("b", "c"), ("a", "c")])), None);
    let tangled = graph(&[("a", "b"), ("b", "c"), ("c", "b"), ("c", "d")]);
    assert_eq!(circle(&tangled).unwrap(), [&["b"], &["c"]]);
}

#[test]
fn no_two_files_import_each_other_even_through_others() {
    let mut roots = vec![root().join("src/lib.rs")];
    roots.extend(crates().iter().map(|folder| folder.join("src/lib.rs")));
    let mut circles = Vec::new();
    for file in roots {
        let imports = Crate::read(&file).imports();
        assert!(imports.values().any(|others| !others.is_empty()), "{}", file.display());
        if let Some(circle) = circle(&imports) {
            let modules: Vec<_> = circle.iter().map(|module| module.join("::")).collect();
            circles.push(format!("{}: {modules:?}", file.display()));
        }
    }
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn a_layer_imports_only_from_those_below_it() {
    let depth = |module: &Module| {
        let layer = module.first()?;
        Some(
            LAYERS.iter().position(|known| known == layer).expect("every folder is a listed layer"),
        )
    };
    let mut upward = Vec::new();
    for (module, imported) in Crate::read(&root().join("src/lib.rs")).imports() {
        for other in imported.iter().filter(|other| depth(other) < depth(&module)) {
            upward.push(format!("{} imports {}", module.join("::"), other.join("::")));
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn the_plain_crates_know_nothing_of_files_timely_or_clap() {
    for folder in plain_crates() {
        let manifest = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        for line in manifest.lines() {
            assert!(
                !NOT_PLAIN.iter().any(|name| line.starts_with(name)),
                "{}: {line}",
                folder.display()
            );
        }
        let paths = Crate::read(&folder.join("src/lib.rs")).paths();
        let does_io = |path: &&Module| matches!(&path[..], [std, part, ..] if std == "std" && ["fs", "net", "process"].contains(&&**part));
        assert_eq!(paths.iter().find(does_io), None, "{}", folder.display());
    }
}
