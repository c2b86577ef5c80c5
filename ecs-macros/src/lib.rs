//! The derives and macros of the `ecs` crate, which re-exports and documents them.
//!
//! Each module parses, validates and expands one macro. What they emit is thin glue: types
//! are judged by the library's traits and `const fn`s, never by how they are spelled.

#![allow(missing_docs, reason = "the documentation is on the re-exports")]

mod alias;
mod bundle;
mod calls;
mod complaint;
mod component;
mod composite;
mod definition;
mod event;
mod gate;
mod held;
mod lints;
mod list;
mod loops;
mod member;
mod modifiers;
mod options;
mod query_data;
mod relation;
mod resource;
mod schedule;
mod schema;
mod split;
mod syntax;
mod system;
mod system_param;

use proc_macro::TokenStream;
use syn::DeriveInput;

fn derive(
    input: TokenStream,
    expand: fn(&DeriveInput) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let output = syn::parse(input).and_then(|input| Ok(lints::as_on_type(&input, expand(&input)?)));
    output.unwrap_or_else(syn::Error::into_compile_error).into()
}

#[proc_macro_derive(Component, attributes(component))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    derive(input, component::expand)
}

/// The derive again, once a `cfg` in its lists is decided.
#[proc_macro]
pub fn component(input: TokenStream) -> TokenStream {
    derive(input, component::expand)
}

#[proc_macro_derive(Split, attributes(split))]
pub fn derive_split(input: TokenStream) -> TokenStream {
    derive(input, split::expand)
}

#[proc_macro_derive(Bundle, attributes(bundle))]
pub fn derive_bundle(input: TokenStream) -> TokenStream {
    derive(input, bundle::expand)
}

#[proc_macro_derive(Resource, attributes(resource))]
pub fn derive_resource(input: TokenStream) -> TokenStream {
    derive(input, resource::expand)
}

#[proc_macro_derive(Event, attributes(event))]
pub fn derive_event(input: TokenStream) -> TokenStream {
    derive(input, event::expand)
}

#[proc_macro_derive(Relation, attributes(relation))]
pub fn derive_relation(input: TokenStream) -> TokenStream {
    derive(input, relation::expand)
}

#[proc_macro_derive(Schema, attributes(schema))]
pub fn derive_schema(input: TokenStream) -> TokenStream {
    derive(input, schema::expand)
}

/// The derive again, once a `cfg` in its lists is decided.
#[proc_macro]
pub fn schema(input: TokenStream) -> TokenStream {
    derive(input, schema::expand)
}

#[proc_macro_derive(SystemParam, attributes(system_param))]
pub fn derive_system_param(input: TokenStream) -> TokenStream {
    derive(input, system_param::expand)
}

#[proc_macro_derive(QueryData, attributes(query_data))]
pub fn derive_query_data(input: TokenStream) -> TokenStream {
    derive(input, query_data::expand)
}

#[proc_macro_attribute]
pub fn system(options: TokenStream, item: TokenStream) -> TokenStream {
    system::expand(system::Role::System, options.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn condition(options: TokenStream, item: TokenStream) -> TokenStream {
    system::expand(system::Role::Condition, options.into(), item.into()).into()
}

#[proc_macro]
pub fn schedule(input: TokenStream) -> TokenStream {
    schedule::expand_schedule(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[proc_macro]
pub fn systems(input: TokenStream) -> TokenStream {
    schedule::expand_groups(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
