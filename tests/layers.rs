//! Holds `src/`, `capi/src/` and `crates/count/src/` to their layers: a module uses only those that `lib.rs` declares before it, and no
//! two files import each other, however indirectly.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// A module's path below its crate, such as `["pmu", "set"]`.
type Module = Vec<String>;
type Imports = BTreeMap<Module, BTreeSet<Module>>;

/// Each file's code, without comments and tests.
fn read_sources(folder: &Path, parent: &[String], sources: &mut BTreeMap<Module, String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let module = if name == "mod" || name == "lib" { parent.to_vec() } else { [parent, &[name]].concat() };
        if path.is_dir() {
            read_sources(&path, &module, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            sources.insert(module, lines.map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n"));
        }
    }
}

/// Every path in the code, with the braces of `use` multiplied out.
fn paths_in(code: &str) -> Vec<Vec<&str>> {
    let (mut paths, mut open, mut path) = (Vec::new(), Vec::<Vec<&str>>::new(), Vec::new());
    let mut rest = code;
    while !rest.is_empty() {
        let word = &rest[..rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())];
        let after = &rest[word.len()..];
        path.extend((!word.is_empty()).then_some(word));
        if let Some(inside) = after.strip_prefix("::{") {
            open.push(std::mem::take(&mut path));
            rest = inside;
        } else if let Some(next) = after.strip_prefix("::") {
            rest = next;
        } else {
            paths.extend((!path.is_empty()).then(|| [open.concat(), std::mem::take(&mut path)].concat()));
            if after.starts_with('}') {
                open.pop();
            }
            rest = &after[after.chars().next().map_or(0, char::len_utf8)..];
        }
    }
    paths
}

/// The files that each file names. A `mod.rs` names those below it, as it declares them.
fn imports(sources: &BTreeMap<Module, String>) -> Imports {
    let named_by = |module: &Module, path: &[&str]| {
        let (start, rest) = match path {
            ["crate", rest @ ..] if !rest.is_empty() => (&module[..0], rest),
            ["super", rest @ ..] if !rest.is_empty() => (&module[..module.len() - 1], rest),
            _ => return None,
        };
        let whole: Module = start.iter().cloned().chain(rest.iter().map(|word| word.to_string())).collect();
        (0..=whole.len()).rev().map(|length| whole[..length].to_vec()).find(|file| sources.contains_key(file))
    };
    let of = |(module, code): (&Module, &String)| {
        let children = sources.keys().filter(|other| other.split_last().is_some_and(|(_, parent)| parent == module));
        let named = paths_in(code).into_iter().filter_map(|path| named_by(module, &path));
        (module.clone(), named.chain(children.cloned()).filter(|other| other != module).collect())
    };
    sources.iter().map(of).collect()
}

/// The files that are on a cycle, or lead to one.
fn tangled(mut imports: Imports) -> Vec<String> {
    while let Some(leaf) = imports.keys().find(|file| imports[*file].iter().all(|used| !imports.contains_key(used))) {
        imports.remove(&leaf.clone());
    }
    imports.keys().map(|module| module.join("::")).collect()
}

fn check(folder: &str) {
    let mut sources = BTreeMap::new();
    read_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), &[], &mut sources);
    let imports = imports(&sources);
    assert!(imports.values().map(BTreeSet::len).sum::<usize>() > 2 * sources.len(), "too few imports were found");

    let declared = sources[&Module::new()].lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
    let order: Vec<_> = declared.collect();
    let place = |module: &Module| order.iter().position(|name| module.first().is_some_and(|top| top == name));
    for (file, used) in imports.iter().filter(|(file, _)| !file.is_empty()) {
        for other in used {
            assert!(
                place(other).is_some() && place(other) <= place(file),
                "{folder}: {file:?} uses the later {other:?}"
            );
        }
    }
    assert_eq!(tangled(imports), [""; 0], "{folder}");
}

#[test]
fn the_library_is_layered() {
    check("src");
}

#[test]
fn the_c_interface_is_layered() {
    check("capi/src");
}

#[test]
fn the_counting_library_is_layered() {
    check("crates/count/src");
}

#[test]
fn a_cycle_is_found() {
    let file = |name: &str, code: &str| (name.split_terminator('/').map(String::from).collect(), code.to_owned());
    let files = [file("", ""), file("a", "use crate::{b::{self, B}, c};"), file("b", "super::a::f()"), file("c", "")];
    assert_eq!(tangled(imports(&files.into())), ["", "a", "b"]);
}
