//! The lists of systems in `schedule!` and `systems!`.

use std::ops::Range;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::{Attribute, Index, Token, Type, token};

use crate::alias::repeatable;
use crate::gate::{gated, require_all};
use crate::modifiers::Modifiers;
use crate::syntax::{Errors, Parameters, WIDEST_TUPLE, is_off};

pub const NOT_A_SYSTEM: &str =
    "`{}` is not a system; list a function with `#[system]`, or a group made by `systems!`";

pub struct List {
    entries: Vec<(Modifiers, Entry)>,
    /// About its entries' attributes, which don't stop it being expanded.
    errors: Errors,
}

enum Entry {
    Named(Box<Type>),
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
            if !is_off(&attributes) {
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
            let word: Ident = input.parse()?;
            if word != "parallel" {
                return Err(syn::Error::new(
                    word.span(),
                    format!("unknown `{word}[..]`; did you mean `parallel[..]`?"),
                ));
            }
            return List::parse(input).map(Self::Parallel);
        }
        if input.peek(syn::Ident) && input.peek2(token::Paren) {
            let word: Ident = input.parse()?;
            let advice =
                if word == "parallel" { "`parallel[..]`" } else { "just the system's name" };
            return Err(syn::Error::new(
                word.span(),
                format!("expected no parentheses; write {advice}"),
            ));
        }
        let system = input
            .parse()
            .map_err(|error| syn::Error::new(error.span(), "expected a system's name"))?;
        Ok(Self::Named(system))
    }
}

/// Gathers the systems and groups of some lists, which share one struct of states.
pub struct Named<'a> {
    pub systems: Vec<&'a Type>,
    pub errors: TokenStream,
    /// The path that has the `NODE` of a system or group.
    qualify: fn(&TokenStream) -> TokenStream,
}

impl<'a> Named<'a> {
    pub fn new(qualify: fn(&TokenStream) -> TokenStream) -> Self {
        Self { systems: Vec::new(), errors: TokenStream::new(), qualify }
    }

    /// The checks that each is a system, for `__Gate`.
    pub fn checks(&self) -> TokenStream {
        require_all(&self.systems, "SYSTEM", NOT_A_SYSTEM)
    }

    /// An `Entry` for a stage or a group, in the schema `__S`.
    pub fn list(&mut self, modifiers: &'a Modifiers, list: &'a List) -> TokenStream {
        self.modified(modifiers, |named| named.entries(list, &quote!(InOrder)))
    }

    fn entries(&mut self, list: &'a List, manner: &TokenStream) -> TokenStream {
        list.errors.to_tokens(&mut self.errors);
        let entries = list.entries.iter().map(|(modifiers, entry)| {
            self.modified(modifiers, |named| match entry {
                Entry::Parallel(members) => named.entries(members, &quote!(Parallel)),
                Entry::Named(system) => named.system(system),
            })
        });
        unnumbered(manner, &entries.collect::<Vec<_>>())
    }

    /// Wraps an entry in its conditions and its budget. Conditions run first, so are numbered first.
    fn modified(
        &mut self,
        modifiers: &'a Modifiers,
        entry: impl FnOnce(&mut Self) -> TokenStream,
    ) -> TokenStream {
        let guards: Vec<_> =
            modifiers.conditions.iter().map(|(name, answer)| (self.system(name), answer)).collect();
        let mut entry = entry(self);
        if let Some(budget) = &modifiers.budget {
            entry = unnumbered(&quote!(Within(#budget)), &[entry]);
        }
        let guard =
            |entry, (condition, answer)| unnumbered(&quote!(If(#answer)), &[condition, entry]);
        guards.into_iter().rfold(entry, guard)
    }

    fn system(&mut self, system: &'a Type) -> TokenStream {
        let number = self.systems.len();
        self.systems.push(system);
        let node = (self.qualify)(&self.repeated(number));
        quote! {
            __ecs::Entry {
                offset: __OFFSETS[#number],
                number: ::core::option::Option::Some(#number),
                node: #node::NODE,
            }
        }
    }

    /// The type of a system, in a form that can be repeated.
    fn repeated(&self, number: usize) -> TokenStream {
        repeatable(self.systems[number], number, &Parameters::none()).1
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
            systems.map(|(number, system)| repeatable(system, number, &Parameters::none()).0);
        let count = self.systems.len();
        quote! {
            #(#aliases)*

            impl<__T> __ecs::List for #name where #tree: __ecs::Same<Type = __T> {
                type Tree = __T;
            }

            type __Tree = <#name as __ecs::List>::Tree;
            type __State = __ecs::ListState<#name>;
            const __OFFSETS: [::core::primitive::usize; #count] = __ecs::leaf_offsets::<__Tree, #count>();
        }
    }
}

/// Joins state trees in order, in tuples that are short enough for the library's impls.
pub fn tree(subtrees: Vec<TokenStream>) -> TokenStream {
    let branch = |subtrees: &[TokenStream]| quote!(__ecs::States<(#(#subtrees,)*)>);
    if subtrees.len() <= WIDEST_TUPLE {
        return branch(&subtrees);
    }
    tree(subtrees.chunks(WIDEST_TUPLE).map(branch).collect())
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

/// An entry for a list whose own entries have their offsets in the same struct.
fn unnumbered(manner: &TokenStream, entries: &[TokenStream]) -> TokenStream {
    let node = quote!(&__ecs::Node::list(0, __ecs::GroupKind::#manner, &[#(#entries),*]));
    quote!(__ecs::Entry { offset: 0, number: ::core::option::Option::None, node: #node })
}
