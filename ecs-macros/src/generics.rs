//! The generic parameters of the user's item, and types that mention them.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{DeriveInput, GenericParam, Generics, Lifetime};

use crate::tokens::{contains, is_ident, is_punct, rewrite};

/// Whether the tokens may name a type or const parameter. Any macro call could name one.
pub fn is_generic(tokens: &impl ToTokens, generics: &Generics) -> bool {
    contains(tokens, &|token| match token {
        TokenTree::Ident(ident) => {
            generics.type_params().any(|param| param.ident == *ident)
                || generics.const_params().any(|param| param.ident == *ident)
        }
        _ => is_punct(token, '!'),
    })
}

/// The type that a derive is on, with `'static` for each of its lifetimes.
pub fn static_type(input: &DeriveInput) -> TokenStream {
    let (name, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
    with_lifetime(&quote!(#name #arguments), &input.generics, "'static")
}

/// A field's type as it must be written outside its struct: with the struct for `Self`.
pub fn replace_self(ty: &impl ToTokens, input: &DeriveInput) -> TokenStream {
    let (name, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
    let arguments = arguments.as_turbofish();
    rewrite(ty.to_token_stream(), &|tokens| match tokens {
        [first, ..] if is_ident(first, "Self") => Some((1, quote!(#name #arguments))),
        _ => None,
    })
}

/// Tokens with `lifetime` in place of each lifetime that `generics` declares.
pub fn with_lifetime(tokens: &impl ToTokens, generics: &Generics, lifetime: &str) -> TokenStream {
    if generics.lifetimes().next().is_none() {
        return tokens.to_token_stream();
    }
    rewrite(tokens.to_token_stream(), &|tokens| match tokens {
        [TokenTree::Punct(tick), TokenTree::Ident(name), ..]
            if tick.as_char() == '\''
                && generics.lifetimes().any(|param| param.lifetime.ident == *name) =>
        {
            Some((2, Lifetime::new(lifetime, name.span()).into_token_stream()))
        }
        _ => None,
    })
}

/// The type and const parameters of an item, as lists with trailing commas, so that glue can
/// add more. In these lists, `'static` replaces each of the item's lifetimes.
pub struct GenericParams {
    pub declared: TokenStream,
    pub arguments: TokenStream,
    pub bounds: TokenStream,
    /// A type that mentions each type parameter.
    pub phantom: TokenStream,
}

impl GenericParams {
    pub fn none() -> Self {
        Self::of(&Generics::default())
    }

    pub fn of(generics: &Generics) -> Self {
        let (mut declared, mut arguments) = (TokenStream::new(), TokenStream::new());
        for param in &generics.params {
            let (name, declaration) = match param {
                GenericParam::Type(syn::TypeParam { ident, bounds, .. }) => {
                    (ident, quote!(#ident: #bounds))
                }
                GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                    (ident, quote!(const #ident: #ty))
                }
                GenericParam::Lifetime(_) => continue,
            };
            declared.extend(quote!(#declaration,));
            arguments.extend(quote!(#name,));
        }
        let bounds = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let types = generics.type_params().map(|param| &param.ident);
        Self {
            declared: with_lifetime(&declared, generics, "'static"),
            arguments,
            bounds: with_lifetime(&quote!(#(#bounds,)*), generics, "'static"),
            phantom: quote!(::core::marker::PhantomData<fn() -> (#(*const #types,)*)>),
        }
    }

    /// As [`of`](Self::of), with the derived type in place of `Self`.
    pub fn of_type(input: &DeriveInput) -> Self {
        let parameters = Self::of(&input.generics);
        if parameters.is_empty() && parameters.bounds.is_empty() {
            return parameters;
        }
        Self {
            bounds: replace_self(&parameters.bounds, input),
            declared: replace_self(&parameters.declared, input),
            ..parameters
        }
    }

    pub fn is_empty(&self) -> bool {
        self.arguments.is_empty()
    }
}
