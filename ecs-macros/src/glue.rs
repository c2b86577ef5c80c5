//! Pieces of output that several macros share.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

/// The longest tuple that the library's traits are implemented for.
pub const WIDEST_TUPLE: usize = 16;

/// Puts glue in a scope of its own, where `__ecs` is the library's hidden module.
pub fn scoped(krate: &impl ToTokens, glue: TokenStream) -> TokenStream {
    quote! {
        const _: () = {
            use #krate::__private::{self as __ecs, Fallback as _};
            #glue
        };
    }
}

/// A constant expression that is different for each declaration.
pub fn key(name: &Ident) -> TokenStream {
    let name = name.to_string();
    quote! {
        __ecs::Name::key(::core::concat!(
            ::core::module_path!(), "::", #name, "@", ::core::file!(), ":", ::core::line!(), ":", ::core::column!()
        ))
    }
}

/// The items in order, in nested tuples that are short enough for the library's impls. Each tuple
/// goes through `wrap`.
pub fn nest_in_tuples(
    items: Vec<TokenStream>,
    wrap: fn(TokenStream) -> TokenStream,
) -> TokenStream {
    let tuple = |items: &[TokenStream]| wrap(quote!((#(#items,)*)));
    if items.len() <= WIDEST_TUPLE {
        return tuple(&items);
    }
    nest_in_tuples(items.chunks(WIDEST_TUPLE).map(tuple).collect(), wrap)
}
