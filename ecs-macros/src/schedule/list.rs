//! The lists of systems in `schedule!` and `systems!`.

use std::ops::Range;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::{Attribute, Index, Token, Type, token};

use super::modifiers::Modifiers;
use super::names::{as_type, require_system};
use crate::alias::repeatable;
use crate::cfg::is_cfg_false;
use crate::errors::Errors;
use crate::gate::gated;
use crate::generics::GenericParams;
use crate::glue::{WIDEST_TUPLE, nest_in_tuples};

pub struct List {
    entries: Vec<(Modifiers, Entry)>,
    /// Errors in the entries' attributes, which don't stop the list from being expanded.
    errors: Errors,
}

enum Entry {
    System(Box<Type>),
    Parallel(List),
}

impl List {
    /// Reads `[a, parallel[b, c]]`.
    pub fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        if !input.peek(token::Bracket) {
            return Err(
                input.error("expected a list of systems, such as `[movement, parallel[a, b]]`")
            );
        }
        let entries;
        syn::bracketed!(entries in input);
        let entry = |input: ParseStream<'_>| {
            Ok((input.call(Attribute::parse_outer)?, Entry::parse(input)?))
        };
        let mut list = Self { entries: Vec::new(), errors: Errors::default() };
        for (mut attributes, entry) in entries.parse_terminated(entry, Token![,])? {
            if !is_cfg_false(&attributes) {
                list.entries
                    .push((Modifiers::take(&mut attributes, false, &mut list.errors), entry));
            }
        }
        Ok(list)
    }
}

impl Entry {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        if input.peek(syn::Ident) && input.peek2(token::Bracket) {
            let ident: Ident = input.parse()?;
            if ident != "parallel" {
                return Err(syn::Error::new(
                    ident.span(),
                    format!("unknown `{ident}[..]`; did you mean `parallel[..]`?"),
                ));
            }
            return List::parse(input).map(Self::Parallel);
        }
        if input.peek(syn::Ident) && input.peek2(token::Paren) {
            let ident: Ident = input.parse()?;
            let advice =
                if ident == "parallel" { "`parallel[..]`" } else { "just the system's name" };
            return Err(syn::Error::new(
                ident.span(),
                format!("expected no parentheses; write {advice}"),
            ));
        }
        let system = input
            .parse()
            .map_err(|error| syn::Error::new(error.span(), "expected a system's name"))?;
        Ok(Self::System(system))
    }
}

/// Builds the nodes of a schedule or a group, and numbers the systems and groups that they name.
pub struct ListBuilder {
    pub systems: Vec<Type>,
    /// The items behind each `in_state` on an entry.
    patterns: TokenStream,
    pub errors: TokenStream,
    /// The expression for the node of a system or group.
    node_of: fn(&TokenStream) -> TokenStream,
}

impl ListBuilder {
    pub fn new(node_of: fn(&TokenStream) -> TokenStream) -> Self {
        Self {
            systems: Vec::new(),
            patterns: TokenStream::new(),
            errors: TokenStream::new(),
            node_of,
        }
    }

    /// The checks that each listed type is a system, for `__Gate`.
    pub fn checks(&self) -> TokenStream {
        self.systems.iter().map(require_system).collect()
    }

    /// An `Entry` for a stage or a group, in the schema `__S`.
    pub fn list(&mut self, modifiers: &Modifiers, list: &List) -> TokenStream {
        self.modified(modifiers, |builder| builder.entries(list, &quote!(InOrder)))
    }

    fn entries(&mut self, list: &List, kind: &TokenStream) -> TokenStream {
        list.errors.to_tokens(&mut self.errors);
        let entries = list.entries.iter().map(|(modifiers, entry)| {
            self.modified(modifiers, |builder| match entry {
                Entry::Parallel(members) => builder.entries(members, &quote!(Parallel)),
                Entry::System(system) => builder.system(system),
            })
        });
        inline_list(kind, &entries.collect::<Vec<_>>())
    }

    /// Wraps an entry in its state, its conditions and its budget. They are numbered in the order in
    /// which they run.
    fn modified(
        &mut self,
        modifiers: &Modifiers,
        entry: impl FnOnce(&mut Self) -> TokenStream,
    ) -> TokenStream {
        let mut guards = Vec::new();
        if let Some(state) = &modifiers.entry_state {
            let (condition, items) = state.of_entry(self.systems.len());
            self.patterns.extend(items);
            guards.push((self.system(&condition), quote!(InState)));
        }
        for alternatives in &modifiers.conditions {
            for (nth, (name, expected)) in alternatives.iter().enumerate() {
                let is_last = nth + 1 == alternatives.len();
                let kind = if is_last { quote!(If(#expected)) } else { quote!(Or(#expected)) };
                guards.push((self.system(name), kind));
            }
        }
        let mut entry = entry(self);
        if let Some(budget) = &modifiers.budget {
            entry = inline_list(&quote!(Within(#budget)), &[entry]);
        }
        let guard = |entry, (condition, kind)| inline_list(&kind, &[condition, entry]);
        guards.into_iter().rfold(entry, guard)
    }

    fn system(&mut self, system: &Type) -> TokenStream {
        let number = self.systems.len();
        self.systems.push(system.clone());
        let node = (self.node_of)(&self.repeated(number));
        quote! {
            __ecs::ListEntry::new(__OFFSETS[#number], ::core::option::Option::Some(#number), #node)
        }
    }

    /// The type of the system with this number, in a form that is [`repeatable`].
    fn repeated(&self, number: usize) -> TokenStream {
        as_type(&repeatable(&self.systems[number], number, &GenericParams::none()).1)
    }

    /// The type of the tree that holds the states of these systems.
    pub fn state_tree(&self, numbers: Range<usize>) -> TokenStream {
        let leaves = numbers.map(|number| gated(&self.repeated(number)));
        tree(leaves.map(|system| quote!(__ecs::StateOf<#system>)).collect())
    }

    /// The items that give the list `name` its state. `tree` has a leaf for each system, and
    /// `__OFFSETS` says where those leaves are.
    pub fn state(&self, name: &Ident, tree: &TokenStream) -> TokenStream {
        let systems = self.systems.iter().enumerate();
        let aliases =
            systems.map(|(number, system)| repeatable(system, number, &GenericParams::none()).0);
        let (count, list) = (self.systems.len(), list_impl(name, tree));
        let patterns = &self.patterns;
        quote! {
            #patterns
            #(#aliases)*
            #list
            type __Tree = <#name as __ecs::List>::Tree;
            type __State = __ecs::ListState<#name>;
            const __OFFSETS: [::core::primitive::usize; #count] = __ecs::leaf_offsets::<__Tree, #count>();
        }
    }
}

/// The impl that makes `tree` the type of the states of `list`, even if the tree is more private.
pub fn list_impl(list: &impl ToTokens, tree: &TokenStream) -> TokenStream {
    quote! {
        impl<__T> __ecs::List for #list where #tree: __ecs::Same<Type = __T> {
            type Tree = __T;
        }
    }
}

/// Joins state trees in order, into one tree.
pub fn tree(subtrees: Vec<TokenStream>) -> TokenStream {
    nest_in_tuples(subtrees, |tuple| quote!(__ecs::States<#tuple>))
}

/// The fields that lead from the root of a [`tree`] of `count` subtrees to one of them.
pub fn path_in_tree(position: usize, count: usize) -> TokenStream {
    let (mut path, mut width) = (TokenStream::new(), 1);
    loop {
        let field = Index::from(position / width % WIDEST_TUPLE);
        path = quote!(.0.#field #path);
        width *= WIDEST_TUPLE;
        if width >= count {
            return path;
        }
    }
}

/// An entry for a list that the macro call writes in place, so its entries have offsets in the same
/// state.
fn inline_list(kind: &TokenStream, entries: &[TokenStream]) -> TokenStream {
    let node = quote!(&__ecs::Node::list(0, __ecs::GroupKind::#kind, &[#(#entries),*]));
    quote!(__ecs::ListEntry::new(0, ::core::option::Option::None, #node))
}
