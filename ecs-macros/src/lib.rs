//! The derives and macros of the `ecs` crate, which re-exports and documents them.
//!
//! `derive`, `system` and `schedule` parse, validate and expand the macros, and the other modules
//! are their helpers. The macros emit thin glue: types are judged by the library's traits and
//! `const fn`s, never by how they are spelled.

#![allow(missing_docs, reason = "the documentation is on the re-exports")]

mod alias;
mod cfg;
mod derive;
mod errors;
mod gate;
mod generics;
mod glue;
mod lints;
mod options;
mod schedule;
mod system;
mod tokens;

use proc_macro::TokenStream;
use syn::DeriveInput;

fn expand_derive(
    input: TokenStream,
    expand: fn(&DeriveInput) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let output =
        syn::parse(input).and_then(|input| Ok(lints::allow_as_on_type(&input, expand(&input)?)));
    output.unwrap_or_else(syn::Error::into_compile_error).into()
}

#[proc_macro_derive(Component, attributes(component))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    expand_derive(input, derive::component::expand)
}

/// Expands the derive above again, once a `cfg` in its options is decided.
#[proc_macro]
pub fn component(input: TokenStream) -> TokenStream {
    expand_derive(input, derive::component::expand)
}

#[proc_macro_derive(Split, attributes(split))]
pub fn derive_split(input: TokenStream) -> TokenStream {
    expand_derive(input, derive::split::expand)
}

#[proc_macro_derive(Bundle, attributes(bundle))]
pub fn derive_bundle(input: TokenStream) -> TokenStream {
    expand_derive(input, derive::bundle::expand)
}

#[proc_macro_derive(Resource, attributes(resource))]
pub fn derive_resource(input: TokenStream) -> TokenStream {
    expand_derive(input, derive::resource::expand)
}

#[proc_macro_derive(Event, attributes(event))]
pub fn derive_event(input: TokenStream) -> TokenStream {
    expand_derive(input, derive::event::expand)
}

#[proc_macro_derive(Relation, attributes(relation))]
pub fn derive_relation(input: TokenStream) -> TokenStream {
    expand_derive(input, derive::relation::expand)
}

#[proc_macro_derive(Schema, attributes(schema))]
pub fn derive_schema(input: TokenStream) -> TokenStream {
    expand_derive(input, derive::schema::expand)
}

/// Expands the derive above again, once a `cfg` in its options is decided.
#[proc_macro]
pub fn schema(input: TokenStream) -> TokenStream {
    expand_derive(input, derive::schema::expand)
}

#[proc_macro_derive(SystemParam, attributes(system_param))]
pub fn derive_system_param(input: TokenStream) -> TokenStream {
    expand_derive(input, derive::system_param::expand)
}

#[proc_macro_derive(QueryData, attributes(query_data))]
pub fn derive_query_data(input: TokenStream) -> TokenStream {
    expand_derive(input, derive::query_data::expand)
}

#[proc_macro_attribute]
pub fn system(options: TokenStream, item: TokenStream) -> TokenStream {
    system::expand(system::SystemKind::System, options.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn condition(options: TokenStream, item: TokenStream) -> TokenStream {
    system::expand(system::SystemKind::Condition, options.into(), item.into()).into()
}

#[proc_macro]
pub fn schedule(input: TokenStream) -> TokenStream {
    schedule::expand_schedule(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[proc_macro]
pub fn systems(input: TokenStream) -> TokenStream {
    schedule::expand_groups(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
