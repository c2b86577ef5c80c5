//! What components and resources have in common: a name and a home.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::options::Options;
use crate::syntax::{Errors, Parameters, key, plain, written};

/// The items `Home` and `NAME` of a member's impl. `NAME` starts with the statements in `prelude`.
pub fn identity(
    input: &DeriveInput,
    options: &Options,
    prelude: TokenStream,
    errors: &mut Errors,
) -> TokenStream {
    let parameters = Parameters::of(&input.generics);
    let mut name = plain(&input.ident);
    let key = if parameters.is_empty() {
        key(&input.ident)
    } else {
        name = format!("{name}<{}>", written(&parameters.arguments).trim_end_matches(", "));
        quote!(__ecs::Name::UNKNOWN)
    };
    let stable = match options.text("name") {
        Some(text) if text.value().is_empty() => {
            errors.add(text, "a stable name can't be empty");
            quote!(None)
        }
        Some(text) => quote!(Some(#text)),
        None => quote!(None),
    };
    let home = options.types("module").first().map_or_else(|| quote!(()), |module| quote!(#module));
    quote! {
        type Home = #home;
        const NAME: __ecs::Name = {
            #prelude
            __ecs::Name { written: #name, stable: ::core::option::Option::#stable, key: #key }
        };
    }
}
