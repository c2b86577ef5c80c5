//! Rules on which file may name which.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use syn::{Item, Visibility};

use crate::source::{Crate, Module, has_attribute, type_definition};
use crate::tokens::{paths, tokens};

/// A path that a module names, in a `use` or in its code.
struct Mention {
    path: Vec<String>,
    line: usize,
    is_glob: bool,
    is_reexport: bool,
}

fn mentions(module: &Module) -> Vec<Mention> {
    let imported = module.imports.iter().map(|import| Mention {
        path: import.path.clone(),
        line: import.line,
        is_glob: import.name == "*",
        is_reexport: import.reexported,
    });
    // An exported macro's paths are resolved in the user's crate.
    let code = module.items.iter().filter(|item| match item {
        Item::Macro(item) => !has_attribute(&item.attrs, "macro_export"),
        item => !matches!(item, Item::Use(_)),
    });
    let is_imported = |name: &str| module.imports.iter().any(|import| import.name == name);
    let inline = code
        .flat_map(|item| paths(&tokens(item)))
        // `Type::function` adds nothing to the import of `Type`.
        .filter(|(path, _)| !(path[0].starts_with(char::is_uppercase) && is_imported(&path[0])))
        .map(|(path, line)| Mention { path, line, is_glob: false, is_reexport: false });
    imported.chain(inline).collect()
}

/// A layer may name only itself and the layers of earlier rows.
pub fn against_the_layers(source: &Crate, layers: &[&[&str]]) -> BTreeSet<String> {
    let height = |module: &Module| layers.iter().position(|row| row.contains(&module.layer()));
    let mut found = BTreeSet::new();
    for module in source.modules.iter().filter(|module| !module.path.is_empty()) {
        if height(module).is_none() {
            found.insert(format!("`{}` is in no layer", module.layer()));
            continue;
        }
        for Mention { path, line, .. } in mentions(module) {
            for target in source.resolve(module, &path).iter().map(|target| target.module) {
                if target.layer() != module.layer() && height(target) >= height(module) {
                    let (file, path) = (&module.file, path.join("::"));
                    found.insert(format!("{file}:{line}: `{path}` is in {}", target.file));
                }
            }
        }
    }
    found
}

/// For each file, the files of its layer that it depends on, each with one name that it takes.
type Dependencies<'a> = BTreeMap<&'a str, BTreeMap<&'a str, String>>;

/// The shortest circle through each file that is on one. A circle that leaves its layer is not
/// listed, since one of its imports runs against the layers.
pub fn circles(source: &Crate) -> BTreeSet<String> {
    let mut graph = Dependencies::new();
    for module in &source.modules {
        let is_index = module.file == "lib.rs" || module.file.ends_with("/mod.rs");
        for mention in mentions(module).iter().filter(|it| !(is_index && it.is_reexport)) {
            for target in source.resolve(module, &mention.path) {
                let to = target.module;
                if (target.is_item || mention.is_glob)
                    && to.file != module.file
                    && to.layer() == module.layer()
                {
                    let name = mention.path[mention.path.len() - 1].clone();
                    graph.entry(&module.file).or_default().entry(&to.file).or_insert(name);
                }
            }
        }
    }
    let describe = |mut circle: Vec<&str>| {
        let first = (0..circle.len()).min_by_key(|&at| circle[at]).unwrap();
        circle.rotate_left(first);
        circle.push(circle[0]);
        let step = |pair: &[&str]| format!(" -> {} ({})", pair[1], graph[pair[0]][pair[1]]);
        circle[0].to_owned() + &circle.windows(2).map(step).collect::<String>()
    };
    graph.keys().filter_map(|file| shortest_circle(&graph, file)).map(describe).collect()
}

fn shortest_circle<'a>(graph: &Dependencies<'a>, start: &'a str) -> Option<Vec<&'a str>> {
    let mut seen = BTreeSet::new();
    let mut routes = VecDeque::from([vec![start]]);
    while let Some(route) = routes.pop_front() {
        for &next in graph.get(route[route.len() - 1]).into_iter().flat_map(BTreeMap::keys) {
            if next == start {
                return Some(route);
            }
            if seen.insert(next) {
                routes.push_back([&route[..], &[next]].concat());
            }
        }
    }
    None
}

/// The paths in these layers that a user of the crate couldn't write. Methods are not examined.
pub fn private_paths(source: &Crate, layers: &[&str]) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for module in source.modules.iter().filter(|module| layers.contains(&module.layer())) {
        for Mention { path, line, .. } in mentions(module) {
            let ups = path.iter().take_while(|segment| *segment == "super").count();
            let from_root = match path[0].as_str() {
                "crate" => &path[1..],
                "super" if ups == module.path.len() => &path[ups..],
                _ => continue,
            };
            let is_own = from_root.first().is_some_and(|layer| layer == module.layer());
            if !is_own && !is_public(source, from_root) {
                found.insert(format!("{}:{line}: `{}`", module.file, path.join("::")));
            }
        }
    }
    found
}

fn is_public(source: &Crate, path: &[String]) -> bool {
    for (at, name) in path.iter().enumerate() {
        match source.modules_at(&path[..=at]).first() {
            Some(module) if module.public && !name.starts_with("__") => {}
            Some(_) => return false,
            None => return source.modules_at(&path[..at]).iter().any(|it| exports(it, name)),
        }
    }
    true
}

fn exports(module: &Module, name: &str) -> bool {
    let mut definitions = module.items.iter().filter_map(|item| match item {
        Item::Const(item) => Some((&item.ident, &item.vis)),
        Item::Fn(item) => Some((&item.sig.ident, &item.vis)),
        item => type_definition(item),
    });
    module.imports.iter().any(|import| import.public && import.name == name)
        || definitions.any(|(ident, vis)| ident == name && matches!(vis, Visibility::Public(_)))
}

#[test]
fn a_layer_may_name_only_lower_ones() {
    let check = |low: &str| {
        let root = "mod low; mod peer; mod high; pub use high::Top;";
        let high = "use crate::low::Base; pub struct Top;";
        let files = [("lib.rs", root), ("low.rs", low), ("peer.rs", ""), ("high.rs", high)];
        Vec::from_iter(against_the_layers(&Crate::sample(&files), &[&["low", "peer"], &["high"]]))
    };
    assert_eq!(check("use crate::high::{Top};"), ["low.rs:1: `crate::high::Top` is in high.rs"]);
    assert_eq!(check("\nfn f(_: crate::Top) {}"), ["low.rs:2: `crate::Top` is in high.rs"]);
    assert_eq!(check("m!(super::high::Top);"), ["low.rs:1: `super::high::Top` is in high.rs"]);
    assert_eq!(check("use crate::peer::*;"), ["low.rs:1: `crate::peer` is in peer.rs"]);
    assert!(check("/// [`crate::Top`]\nstruct Base; #[cfg(doc)] use crate::Top;").is_empty());

    let unlisted = Crate::sample(&[("lib.rs", "mod new {}")]);
    assert_eq!(Vec::from_iter(against_the_layers(&unlisted, &[])), ["`new` is in no layer"]);
}

#[test]
fn a_circle_is_found_through_reexports() {
    let check = |c: &str| {
        Vec::from_iter(circles(&Crate::sample(&[
            ("lib.rs", "mod x; pub use x::A;"),
            ("x/mod.rs", "mod a; mod b; mod c; pub use a::A; pub use b::B; pub struct Shared;"),
            ("x/a.rs", "use super::B;"),
            ("x/b.rs", "use super::c; fn f() { c::run() }"),
            ("x/c.rs", c),
        ])))
    };
    assert_eq!(check("use crate::A;"), ["x/a.rs -> x/b.rs (B) -> x/c.rs (run) -> x/a.rs (A)"]);
    assert_eq!(check("use super::b::*;"), ["x/b.rs -> x/c.rs (run) -> x/b.rs (b)"]);
    assert!(check("/// [`crate::A`]\nuse super::Shared;").is_empty());
}

#[test]
fn an_outer_layer_may_name_only_what_is_public() {
    let check = |outer: &str| {
        let root = "mod core { pub struct A; } pub use core::A; pub mod __private {} mod outer;
            pub mod open { pub struct B; pub(crate) struct C; pub(crate) use crate::A; }";
        private_paths(&Crate::sample(&[("lib.rs", root), ("outer.rs", outer)]), &["outer"]).len()
    };
    assert_eq!(check("use crate::{A, open::B, outer::Own}; const X: A = crate::A::NEW;"), 0);
    assert_eq!(check("use crate::{core::A, open::C, open::A as D, __private::E};"), 4);
    assert_eq!(check("fn f(_: super::core::A) {}"), 1);
}
