//! Aliases that make the copies of a user's type in the glue one type.
//!
//! Equal tokens need not be equal types: a macro among them is expanded anew in each copy. So
//! unsafe glue that relies on two copies being equal writes the tokens once, in an alias.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

use crate::syntax::{Parameters, contains};

/// Defines the alias `name`. Any `lifetime` has its comma.
pub fn define(
    name: &Ident,
    lifetime: &TokenStream,
    parameters: &Parameters,
    ty: &impl ToTokens,
) -> TokenStream {
    let Parameters { declared, bounds, phantom, .. } = parameters;
    if parameters.is_empty() {
        return quote!(type #name<#lifetime> = #ty;);
    }
    // The bounds give a meaning to a short path such as `T::Item`.
    quote! {
        #[allow(type_alias_bounds)]
        type #name<#lifetime #declared> where #bounds = <#ty as __ecs::Ignoring<#phantom>>::Type;
    }
}

/// Any definition that the `number`th type of a scope needs, and tokens for that type which
/// mean the same in each copy. Most types need no alias, and keep their own spans for errors.
pub fn repeatable(
    ty: &impl ToTokens,
    number: usize,
    parameters: &Parameters,
) -> (TokenStream, TokenStream) {
    if !may_vary(ty) {
        return (TokenStream::new(), ty.to_token_stream());
    }
    let (name, arguments) = (format_ident!("__Alias{number}"), &parameters.arguments);
    (define(&name, &TokenStream::new(), parameters, ty), quote!(#name<#arguments>))
}

/// Whether another copy of these tokens could name another type.
pub fn may_vary(ty: &impl ToTokens) -> bool {
    contains(ty, &|token| match token {
        TokenTree::Punct(mark) => mark.as_char() == '!',
        // A parameter of the glue's could shadow this name.
        TokenTree::Ident(word) => word.to_string().trim_start_matches("r#").starts_with("__"),
        _ => false,
    })
}
