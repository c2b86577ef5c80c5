//! The type parameters of a `#[derive(SystemParam)]` struct that stand for system parameters.
//!
//! A system that takes `Timed<Res<Score>>` receives a `Timed<Res<'a, Score>>`, so the glue puts
//! `P::Item<'a>` in place of such a `P`. These parameters are found by their spelling, but rustc
//! checks the result: a wrong guess doesn't compile.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{DeriveInput, PredicateType, Type, TypeParamBound, WherePredicate, parse_quote};

use crate::generics::{replace_self, with_lifetime};
use crate::tokens::{contains, rewrite};

pub struct ParamGenerics<'a> {
    input: &'a DeriveInput,
    all: Vec<&'a Ident>,
    /// The parameters that are fetched with the struct. A `ParamSet` fetches its members later.
    fetched: Vec<&'a Ident>,
}

impl<'a> ParamGenerics<'a> {
    pub fn of(input: &'a DeriveInput, fields: &[&Type]) -> Self {
        let predicates = predicates(input);
        let is_parameter = |name: &&Ident| {
            let own = predicates.iter().filter(|it| is_or_lists(&it.bounded_ty, name));
            let mut bounds = own.flat_map(|predicate| &predicate.bounds);
            fields.iter().any(|field| is_or_lists(field, name))
                || bounds.clone().any(is_system_param) && !bounds.any(is_static)
        };
        let names = input.generics.type_params().map(|param| &param.ident);
        let all: Vec<_> = names.filter(is_parameter).collect();
        let sets = fields.iter().filter(|field| mentions(field, "ParamSet"));
        let is_in_a_set = |name: &Ident| sets.clone().any(|set| mentions(set, name.to_string()));
        let fetched = all.iter().copied().filter(|name| !is_in_a_set(name)).collect();
        Self { input, all, fetched }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The tokens, with `P::Item<'__a>` in place of each fetched parameter `P`.
    pub fn with_items(&self, tokens: TokenStream) -> TokenStream {
        self.replace_by_items(tokens, &quote!('__a))
    }

    fn replace_by_items(&self, tokens: TokenStream, lifetime: &TokenStream) -> TokenStream {
        rewrite(tokens, &|tokens| match tokens {
            [TokenTree::Ident(name), ..] if self.fetched.contains(&name) => {
                Some((1, quote!(<#name as __ecs::SystemParam>::Item<#lifetime>)))
            }
            _ => None,
        })
    }

    /// Bounds that make each of these type parameters a system parameter, and that repeat the
    /// struct's own bounds for its `Item`.
    pub fn bounds(&self) -> TokenStream {
        let all = &self.all;
        let mut bounds = quote!(#(#all: __ecs::SystemParam,)*);
        for predicate in predicates(self.input) {
            if self.fetched.iter().any(|name| mentions(&predicate, name.to_string())) {
                let PredicateType { lifetimes, bounded_ty, bounds: own, .. } = predicate;
                let binders = lifetimes.iter().flat_map(|binder| &binder.lifetimes);
                let own = replace_self(&quote!(#bounded_ty: #own), self.input);
                let on_item = self.replace_by_items(own, &quote!('__item));
                bounds.extend(quote!(for<'__item, #(#binders),*> #on_item,));
            }
        }
        with_lifetime(&bounds, &self.input.generics, "'static")
    }
}

/// The struct's bounds on types, from both its parameter list and its `where` clause.
fn predicates(input: &DeriveInput) -> Vec<PredicateType> {
    let inline = input
        .generics
        .type_params()
        .map(|syn::TypeParam { ident, bounds, .. }| parse_quote!(#ident: #bounds));
    let clause = input.generics.where_clause.iter().flat_map(|clause| clause.predicates.clone());
    let on_a_type = |predicate| match predicate {
        WherePredicate::Type(predicate) => Some(predicate),
        _ => None,
    };
    inline.chain(clause).filter_map(on_a_type).collect()
}

/// Whether the type is `name`, or a tuple that contains `name`.
fn is_or_lists(ty: &Type, name: &Ident) -> bool {
    match ty {
        Type::Path(path) => path.qself.is_none() && path.path.is_ident(name),
        Type::Tuple(tuple) => tuple.elems.iter().any(|ty| is_or_lists(ty, name)),
        Type::Group(group) => is_or_lists(&group.elem, name),
        _ => false,
    }
}

fn is_system_param(bound: &TypeParamBound) -> bool {
    let TypeParamBound::Trait(bound) = bound else { return false };
    bound.path.segments.last().is_some_and(|last| last.ident == "SystemParam")
}

fn is_static(bound: &TypeParamBound) -> bool {
    matches!(bound, TypeParamBound::Lifetime(lifetime) if lifetime.ident == "static")
}

fn mentions(tokens: &impl ToTokens, ident: impl AsRef<str>) -> bool {
    contains(tokens, &|token| matches!(token, TokenTree::Ident(name) if name == ident.as_ref()))
}
