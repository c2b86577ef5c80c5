//! Rules that keep `unsafe`, and the state that it relies on, inside `raw`.

use std::collections::BTreeSet;

use syn::{Item, Visibility};

use crate::source::Crate;
use crate::tokens::{starts_with, tails, tokens};

/// Files outside `raw` with the keyword `unsafe`, and layers that don't forbid it.
pub fn unsafe_outside_raw(source: &Crate) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for module in source.modules.iter().filter(|module| module.layer() != "raw") {
        let mut all = module.items.iter().flat_map(tokens);
        if let Some(first) = all.find(|token| token.text == "unsafe") {
            found.insert(format!("{}:{}: `unsafe`", module.file, first.line));
        }
        if module.path.len() == 1 && module.file != "lib.rs" && !module.forbids_unsafe {
            found.insert(format!("{}: no `forbid(unsafe_code)`", module.file));
        }
    }
    found
}

/// The fields and `unsafe fn`s of `raw` that the rest of the crate can see. The structs and
/// functions in `allowed` may have or be `pub`, since code in a user's crate names them.
pub fn open_in_raw(source: &Crate, allowed: &[&str]) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for module in source.modules.iter().filter(|module| module.layer() == "raw") {
        let file = &module.file;
        let leaves_raw = |visibility: &Visibility| match visibility {
            Visibility::Public(_) => true,
            Visibility::Restricted(to) => {
                to.path.is_ident("crate") || to.path.is_ident("super") && module.path.len() == 1
            }
            Visibility::Inherited => false,
        };
        for item in &module.items {
            if let Item::Struct(item) = item
                && leaves_raw(&item.vis)
            {
                let is_allowed = allowed.iter().any(|name| item.ident == name);
                let open: Vec<_> = (item.fields.iter().enumerate())
                    .filter(|(_, field)| leaves_raw(&field.vis))
                    .filter(|(_, it)| !(is_allowed && matches!(it.vis, Visibility::Public(_))))
                    .map(|(at, it)| it.ident.as_ref().map_or(at.to_string(), ToString::to_string))
                    .collect();
                if !open.is_empty() {
                    found.insert(format!(
                        "{file}: fields of `{}`: {}",
                        item.ident,
                        open.join(", ")
                    ));
                }
            }
            for tail in tails(&tokens(item)).filter(|tail| tail[0].text == "pub") {
                let in_crate = starts_with(tail, "pub ( crate )");
                let rest = &tail[if in_crate { 4 } else { 1 }..];
                let rest = &rest[usize::from(starts_with(rest, "const"))..];
                if starts_with(rest, "unsafe fn")
                    && rest[2].text != "("
                    && (in_crate || !allowed.contains(&rest[2].text.as_str()))
                {
                    found.insert(format!("{file}:{}: `unsafe fn {}`", tail[0].line, rest[2].text));
                }
            }
        }
    }
    found
}

#[test]
fn only_raw_may_say_unsafe() {
    let check = |safe: &str| {
        let files = [("lib.rs", "mod raw { unsafe fn f() {} } mod safe;"), ("safe.rs", safe)];
        Vec::from_iter(unsafe_outside_raw(&Crate::sample(&files)))
    };
    assert!(check("#![forbid(unsafe_code)]\n/// Not unsafe.\nfn f() {}").is_empty());
    assert_eq!(check("#![deny(unsafe_code)]"), ["safe.rs: no `forbid(unsafe_code)`"]);
    assert_eq!(check("#![forbid(unsafe_code)]\nm! { unsafe {} }"), ["safe.rs:2: `unsafe`"]);
}

#[test]
fn raw_hides_its_fields_and_unsafe_functions() {
    let check = |text: &str| {
        let files = [("lib.rs", "mod raw { mod a; }"), ("raw/a.rs", text)];
        Vec::from_iter(open_in_raw(&Crate::sample(&files), &["Glue", "glue"]))
    };
    assert_eq!(
        check("pub struct A { pub a: u8, pub(crate) b: u8, pub(super) c: u8, d: u8 }"),
        ["raw/a.rs: fields of `A`: a, b"]
    );
    assert_eq!(check("pub struct Glue(pub u8, pub(crate) u8);"), ["raw/a.rs: fields of `Glue`: 1"]);
    assert_eq!(check("impl A { pub const unsafe fn f() {} }"), ["raw/a.rs:1: `unsafe fn f`"]);
    assert_eq!(check("pub(crate) unsafe fn glue() {}"), ["raw/a.rs:1: `unsafe fn glue`"]);
    assert!(
        check("pub unsafe fn glue() {} pub(super) unsafe fn f() {} struct A(pub u8);").is_empty()
    );
}
