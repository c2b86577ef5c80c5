//! Lints on glue. The glue repeats the user's names and types with their spans, so rustc
//! would report their lints again, outside the item that allowed those lints.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Meta, Token};

/// An attribute for glue that allows whatever these attributes allow or expect, or nothing if
/// there is no such lint. The glue of a deprecated item may use that item.
pub fn allowed<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> TokenStream {
    let mut lints: Vec<_> = attributes.into_iter().flat_map(lints_of).collect();
    lints.sort_by_key(ToString::to_string);
    lints.dedup_by_key(|lint| lint.to_string());
    if lints.is_empty() { TokenStream::new() } else { quote!(#[allow(#(#lints),*)]) }
}

fn lints_of(attribute: &Attribute) -> Vec<TokenStream> {
    let is = |name| attribute.path().is_ident(name);
    if is("deprecated") {
        return vec![quote!(deprecated)];
    }
    if !is("allow") && !is("expect") {
        return Vec::new();
    }
    // rustc itself reports a malformed list. Keeping only paths leaves out a `reason = ".."`.
    let list = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    let paths = list.iter().flatten().filter_map(|entry| entry.require_path_only().ok());
    paths.map(ToTokens::to_token_stream).collect()
}

/// Wraps a derive's glue so that it allows every lint that the type, its parameters or its fields
/// allow.
pub fn allow_as_on_type(input: &DeriveInput, glue: TokenStream) -> TokenStream {
    let mut attributes = Vec::from_iter(&input.attrs);
    attributes.extend(input.generics.type_params().flat_map(|param| &param.attrs));
    attributes.extend(input.generics.const_params().flat_map(|param| &param.attrs));
    // The glue names a struct's fields, but not those of an enum or a union.
    if let Data::Struct(data) = &input.data {
        attributes.extend(data.fields.iter().flat_map(|field| &field.attrs));
    }
    let allowed = allowed(attributes);
    if allowed.is_empty() { glue } else { quote!(#allowed const _: () = { #glue };) }
}
