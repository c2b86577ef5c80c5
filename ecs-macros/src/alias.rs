//! Aliases that make the copies of a user's type in the glue one type.
//!
//! Equal tokens need not be equal types: a macro among them is expanded anew in each copy. So
//! unsafe glue that relies on two copies being equal writes the tokens once, in an alias.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

use crate::generics::GenericParams;
use crate::tokens::contains;

/// Defines the alias `name` for `ty`. `lifetime` is empty, or a lifetime parameter and a comma.
pub fn define(
    name: &Ident,
    lifetime: &TokenStream,
    parameters: &GenericParams,
    ty: &impl ToTokens,
) -> TokenStream {
    let GenericParams { declared, bounds, phantom, .. } = parameters;
    if parameters.is_empty() {
        return quote!(type #name<#lifetime> = #ty;);
    }
    // The bounds give a meaning to a short path such as `T::Item`.
    quote! {
        #[allow(type_alias_bounds)]
        type #name<#lifetime #declared> where #bounds = <#ty as __ecs::Ignoring<#phantom>>::Type;
    }
}

/// Returns the alias, if any, that the `number`th type of a scope needs, and tokens that name the
/// same type in each copy. Most types need no alias, and keep their own spans for errors.
pub fn repeatable(
    ty: &impl ToTokens,
    number: usize,
    parameters: &GenericParams,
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
        TokenTree::Punct(punct) => punct.as_char() == '!',
        // A parameter of the glue's could shadow this name.
        TokenTree::Ident(ident) => ident.to_string().trim_start_matches("r#").starts_with("__"),
        _ => false,
    })
}
