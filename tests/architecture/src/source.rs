//! A crate's modules, and the file that a path leads to.

use std::collections::BTreeMap;
use std::path::Path;

use syn::visit::Visit;
use syn::{Attribute, Item, ItemUse, UseTree, Visibility};

use crate::tokens::{starts_with, tails, tokens};

/// The modules of a crate, without those that exist only for tests or docs.
pub struct Crate {
    pub modules: Vec<Module>,
    /// The text of each file, by its path from `src`.
    pub files: BTreeMap<String, String>,
}

pub struct Module {
    /// From the crate's root. A module that has a file for each configuration is listed for each.
    pub path: Vec<String>,
    pub file: String,
    pub public: bool,
    pub forbids_unsafe: bool,
    /// Its items, other than modules.
    pub items: Vec<Item>,
    pub imports: Vec<Import>,
}

/// One name that a `use` brings in. A glob's name is `*`.
pub struct Import {
    pub name: String,
    pub path: Vec<String>,
    pub line: usize,
    pub reexported: bool,
    pub public: bool,
}

/// What a path names.
pub struct Target<'a> {
    /// The module itself, or the one that defines the item.
    pub module: &'a Module,
    pub is_item: bool,
}

impl Module {
    /// The top-level module that holds this one. The root's layer has no name.
    pub fn layer(&self) -> &str {
        self.path.first().map_or("", String::as_str)
    }
}

impl Crate {
    /// Follows the `mod` declarations from `lib.rs`.
    pub fn read(read: impl Fn(&str) -> Option<String>) -> Self {
        let mut this = Self { modules: Vec::new(), files: BTreeMap::new() };
        assert!(this.add_file(&read, "lib.rs", &[], true, &[]), "a crate has a lib.rs");
        this
    }

    pub fn sample(files: &[(&str, &str)]) -> Self {
        Self::read(|path| files.iter().find(|file| file.0 == path).map(|file| file.1.to_owned()))
    }

    /// Returns whether the file exists.
    fn add_file(
        &mut self,
        read: &impl Fn(&str) -> Option<String>,
        file: &str,
        path: &[String],
        public: bool,
        outer: &[Attribute],
    ) -> bool {
        let Some(text) = read(file) else { return false };
        let syntax = syn::parse_file(&text).unwrap_or_else(|error| panic!("{file}: {error}"));
        self.files.insert(file.to_owned(), text);
        let forbids_unsafe = [outer, &syntax.attrs].iter().any(|list| forbids_unsafe(list));
        let module = Module::empty(path, file, public, forbids_unsafe);
        self.add_module(read, module, syntax.items);
        true
    }

    fn add_module(
        &mut self,
        read: &impl Fn(&str) -> Option<String>,
        mut module: Module,
        items: Vec<Item>,
    ) {
        for item in items.into_iter().filter(is_in_library) {
            let Item::Mod(child) = item else {
                module.visit_item(&item);
                module.items.push(item);
                continue;
            };
            let path = [&module.path[..], &[child.ident.to_string()]].concat();
            let public = matches!(child.vis, Visibility::Public(_));
            if let Some((_, items)) = child.content {
                let forbids_unsafe = forbids_unsafe(&child.attrs);
                let inline = Module::empty(&path, &module.file, public, forbids_unsafe);
                self.add_module(read, inline, items);
                continue;
            }
            let name = path.join("/");
            let folder = Path::new(&module.file).parent().unwrap();
            let given = given_paths(&child.attrs).map(|to| folder.join(to).display().to_string());
            let mut found = false;
            for file in given.chain([format!("{name}.rs"), format!("{name}/mod.rs")]) {
                found |= self.add_file(read, &file.replace('\\', "/"), &path, public, &child.attrs);
            }
            assert!(found, "the module {name} has no file");
        }
        self.modules.push(module);
    }

    pub fn modules_at(&self, path: &[String]) -> Vec<&Module> {
        self.modules.iter().filter(|module| module.path == path).collect()
    }

    /// What a path in `from` names, through any re-exports. Another crate's item gives nothing.
    pub fn resolve<'a>(&'a self, from: &'a Module, path: &[String]) -> Vec<Target<'a>> {
        self.look_up(from, path, false)
    }

    /// `qualified` says that earlier segments led to `module`, so the name must be this crate's.
    fn look_up<'a>(
        &'a self,
        module: &'a Module,
        path: &[String],
        qualified: bool,
    ) -> Vec<Target<'a>> {
        let [name, rest @ ..] = path else { return vec![Target { module, is_item: false }] };
        let inside = match name.as_str() {
            "crate" => self.modules_at(&[]),
            "self" => vec![module],
            "super" => self.modules_at(&module.path[..module.path.len() - 1]),
            _ => self.modules_at(&[&module.path[..], &path[..1]].concat()),
        };
        let imports: Vec<_> = (module.imports.iter())
            .filter(|import| import.name == *name && import.path.len() > 1)
            .collect();
        // A module and a function can share a name. Only the module can have segments after it.
        if !inside.is_empty() && (imports.is_empty() || !rest.is_empty()) {
            return inside.into_iter().flat_map(|inner| self.look_up(inner, rest, true)).collect();
        }
        if imports.is_empty() && qualified {
            return vec![Target { module, is_item: true }];
        }
        let imports =
            imports.into_iter().filter(|import| import.path[0] != *name || !inside.is_empty());
        imports.flat_map(|import| self.resolve(module, &[&import.path, rest].concat())).collect()
    }
}

impl Module {
    fn empty(path: &[String], file: &str, public: bool, forbids_unsafe: bool) -> Self {
        let (path, file) = (path.to_vec(), file.to_owned());
        Self { path, file, public, forbids_unsafe, items: Vec::new(), imports: Vec::new() }
    }

    fn add_imports(&mut self, tree: &UseTree, prefix: &[String], visibility: &Visibility) {
        let extended = |ident: &syn::Ident| [prefix, &[ident.to_string()]].concat();
        let (name, path) = match tree {
            UseTree::Path(step) => {
                return self.add_imports(&step.tree, &extended(&step.ident), visibility);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.add_imports(it, prefix, visibility));
            }
            UseTree::Name(last) if last.ident == "self" => {
                (prefix[prefix.len() - 1].clone(), prefix.to_vec())
            }
            UseTree::Name(last) => (last.ident.to_string(), extended(&last.ident)),
            UseTree::Rename(last) => (last.rename.to_string(), extended(&last.ident)),
            UseTree::Glob(_) => ("*".to_owned(), prefix.to_vec()),
        };
        self.imports.push(Import {
            name,
            path,
            line: tokens(tree)[0].line,
            reexported: !matches!(visibility, Visibility::Inherited),
            public: matches!(visibility, Visibility::Public(_)),
        });
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_imports(&item.tree, &[], &item.vis);
    }
}

/// The name and the visibility of an item that defines a type or a trait.
pub fn type_definition(item: &Item) -> Option<(&syn::Ident, &Visibility)> {
    match item {
        Item::Enum(item) => Some((&item.ident, &item.vis)),
        Item::Struct(item) => Some((&item.ident, &item.vis)),
        Item::Trait(item) => Some((&item.ident, &item.vis)),
        Item::Type(item) => Some((&item.ident, &item.vis)),
        Item::Union(item) => Some((&item.ident, &item.vis)),
        _ => None,
    }
}

pub fn has_attribute(attributes: &[Attribute], text: &str) -> bool {
    attributes.iter().any(|attribute| starts_with(&tokens(&attribute.meta), text))
}

fn forbids_unsafe(attributes: &[Attribute]) -> bool {
    has_attribute(attributes, "forbid ( unsafe_code")
}

fn is_in_library(item: &Item) -> bool {
    let attributes = match item {
        Item::Mod(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        _ => return true,
    };
    let conditions = ["cfg ( test", "cfg ( all ( test", "cfg ( doc", "cfg ( doctest"];
    !conditions.iter().any(|condition| has_attribute(attributes, condition))
}

/// The files named by `#[path]`, also within a `cfg_attr`.
fn given_paths(attributes: &[Attribute]) -> impl Iterator<Item = String> {
    attributes.iter().filter_map(|attribute| {
        let list = tokens(attribute);
        let found = tails(&list).find(|tail| starts_with(tail, "path ="))?;
        Some(found[2].text.trim_matches('"').to_owned())
    })
}
