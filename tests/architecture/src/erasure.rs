//! The rule that no `TypeId` or downcast comes between a system and its data.

use std::collections::BTreeSet;

use syn::{ImplItem, Item, Signature};

use crate::source::{Crate, Module};
use crate::tokens::{Token, starts_with, tails, tokens};

pub struct Erasure<'a> {
    /// The layers that the rule covers.
    pub core: &'a [&'a str],
    /// The only files of those layers that may erase a type, or look at one at run time.
    pub erased: &'a [&'a str],
    /// The layers that fetch, match, iterate or dispatch.
    pub hot: &'a [&'a str],
    /// The files of the hot layers that do none of that, and may call the erased files' functions.
    pub cold: &'a [&'a str],
}

/// A function of an erased file.
struct Function {
    /// The tokens by which other code names it.
    patterns: Vec<String>,
    code: Vec<Token>,
}

impl Erasure<'_> {
    pub fn violations(&self, source: &Crate) -> BTreeSet<String> {
        let is_erased = |module: &&Module| self.erased.contains(&module.file.as_str());
        let patterns = erased_functions(source.modules.iter().filter(is_erased));
        let mut found = BTreeSet::new();
        for file in [self.erased, self.cold].concat() {
            if !source.files.contains_key(file) {
                found.insert(format!("{file} is listed as an exception, and doesn't exist"));
            }
        }
        for module in source.modules.iter().filter(|module| !is_erased(module)) {
            let (file, layer) = (&module.file, module.layer());
            let is_hot = self.hot.contains(&layer) && !self.cold.contains(&file.as_str());
            let code: Vec<_> = module.items.iter().flat_map(tokens).collect();
            for tail in tails(&code) {
                let Token { text, line } = &tail[0];
                if self.core.contains(&layer) && (looks_at_a_type(tail) || erases_a_type(tail)) {
                    found.insert(format!("{file}:{line}: `{text}`"));
                }
                if is_hot && let Some(call) = patterns.iter().find(|it| starts_with(tail, it)) {
                    found.insert(format!("{file}:{line}: calls `{}`", call.replace(' ', "")));
                }
            }
        }
        found
    }
}

fn looks_at_a_type(code: &[Token]) -> bool {
    matches!(code[0].text.as_str(), "TypeId" | "type_id") || code[0].text.starts_with("downcast")
}

/// `Any(..)` is a variant of `Access`, and not the trait.
fn erases_a_type(code: &[Token]) -> bool {
    code[0].text == "Any" && !starts_with(code, "Any (")
}

/// The patterns of the functions that look at a type, or that call one which does.
fn erased_functions<'a>(modules: impl Iterator<Item = &'a Module>) -> Vec<String> {
    let mut rest: Vec<_> = modules.flat_map(|module| &module.items).flat_map(functions).collect();
    let mut patterns = Vec::<String>::new();
    while let Some(at) = rest.iter().position(|function| {
        tails(&function.code)
            .any(|tail| looks_at_a_type(tail) || patterns.iter().any(|it| starts_with(tail, it)))
    }) {
        patterns.extend(rest.swap_remove(at).patterns);
    }
    patterns
}

fn functions(item: &Item) -> Vec<Function> {
    match item {
        Item::Fn(function) => {
            vec![Function {
                patterns: vec![function.sig.ident.to_string()],
                code: tokens(function),
            }]
        }
        Item::Impl(block) => {
            let owner = tokens(&block.self_ty).remove(0).text;
            let methods = block.items.iter().filter_map(|item| match item {
                ImplItem::Fn(method) => Some(method),
                _ => None,
            });
            methods
                .map(|it| Function { patterns: calls(&owner, &it.sig), code: tokens(it) })
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Types aren't inferred, so any method of this name counts.
fn calls(owner: &str, signature: &Signature) -> Vec<String> {
    let name = &signature.ident;
    let mut patterns = vec![format!("{owner} :: {name}")];
    if signature.receiver().is_some() {
        patterns.extend([format!(". {name} ("), format!(". {name} ::")]);
    }
    patterns
}

#[test]
fn a_fetch_reaches_no_downcast() {
    let check = |fetch: &str| {
        let erased = "impl Cell {
            fn get<T>(&self) -> &T { self.0.downcast_ref().unwrap() }
            fn copy<T>(&self) -> T { *self.get() }
            fn len(&self) -> usize { 1 }
        }";
        let source = Crate::sample(&[
            ("lib.rs", "mod raw { mod erased; mod fetch; mod snapshot; } mod save;"),
            ("raw/erased.rs", erased),
            ("raw/fetch.rs", fetch),
            ("raw/snapshot.rs", "fn f(cell: Cell) { cell.copy() }"),
            ("save.rs", "use core::any::TypeId;"),
        ]);
        let (erased, cold) = (&["raw/erased.rs"], &["raw/snapshot.rs"]);
        Vec::from_iter(Erasure { core: &["raw"], erased, hot: &["raw"], cold }.violations(&source))
    };
    assert!(check("fn f(cell: Cell) { cell.len(); Access::Any(&[]); }").is_empty());
    assert_eq!(check("use core::any::TypeId;"), ["raw/fetch.rs:1: `TypeId`"]);
    assert_eq!(check("struct A(Box<dyn Any>);"), ["raw/fetch.rs:1: `Any`"]);
    assert_eq!(check("fn f() { a.downcast_mut() }"), ["raw/fetch.rs:1: `downcast_mut`"]);
    assert_eq!(check("fn f() { cell.copy::<u8>() }"), ["raw/fetch.rs:1: calls `.copy::`"]);
    assert_eq!(check("fn f() { Cell::get(cell) }"), ["raw/fetch.rs:1: calls `Cell::get`"]);
}
