//! The lists of systems in `schedule!` and `systems!`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::parse::ParseStream;
use syn::{Index, Token, Type, token};

use crate::gate::{gated, require_all};
use crate::syntax::parse_entry_cfg;

pub const NOT_A_SYSTEM: &str =
    "`{}` is not a system; list a function with `#[system]`, or a group made by `systems!`";

pub struct List(Vec<Entry>);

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
        let entry = |input: ParseStream<'_>| Ok((parse_entry_cfg(input)?, Entry::parse(input)?));
        let entries = entries.parse_terminated(entry, Token![,])?;
        Ok(Self(entries.into_iter().filter_map(|(kept, entry)| kept.then_some(entry)).collect()))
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
    /// The expression for the `Node` of a system or group.
    node_of: fn(&TokenStream) -> TokenStream,
}

impl<'a> Named<'a> {
    pub fn new(node_of: fn(&TokenStream) -> TokenStream) -> Self {
        Self { systems: Vec::new(), node_of }
    }

    /// The checks that each is a system, for `__Gate`.
    pub fn checks(&self) -> TokenStream {
        require_all(&self.systems, "SYSTEM", NOT_A_SYSTEM)
    }

    /// An expression for the list's `Node` in the schema `__S`.
    pub fn node(&mut self, list: &'a List, key: &TokenStream, parallel: bool) -> TokenStream {
        let entries = list.0.iter().map(|entry| match entry {
            Entry::Parallel(members) => unnumbered(&self.node(members, &quote!(0), true)),
            Entry::Named(system) => {
                let (number, field) = (self.systems.len(), Index::from(self.systems.len()));
                self.systems.push(system);
                let node = (self.node_of)(&gated(system));
                quote! {
                    __ecs::Entry {
                        offset: ::core::mem::offset_of!(__State, #field),
                        number: ::core::option::Option::Some(#number),
                        node: #node,
                    }
                }
            }
        });
        let entries: Vec<_> = entries.collect();
        quote!(&__ecs::Node::list(#key, #parallel, &[#(#entries),*]))
    }

    /// The definition of `__State`.
    pub fn state(&self) -> TokenStream {
        let systems: Vec<_> = self.systems.iter().map(gated).collect();
        let defaults = systems.iter().map(|_| quote!(::core::default::Default::default()));
        quote! {
            pub struct __State(#(<#systems as __ecs::System>::State,)*);

            impl ::core::default::Default for __State {
                fn default() -> Self {
                    Self(#(#defaults),*)
                }
            }
        }
    }
}

/// An entry for a list whose own entries have their offsets in the same struct.
pub fn unnumbered(node: &TokenStream) -> TokenStream {
    quote!(__ecs::Entry { offset: 0, number: ::core::option::Option::None, node: #node })
}
