//! What `#[derive(SystemParam)]` and `#[derive(QueryData)]` share: a type with at most one lifetime,
//! in which a struct or a variant stands for the tuple of its fields.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{DeriveInput, Fields, Lifetime, Variant};

use super::param_generics::ParamGenerics;
use crate::errors::Errors;
use crate::gate::{gate, gated, require_all};
use crate::generics::{GenericParams, replace_self, with_lifetime};
use crate::glue::scoped;
use crate::options::Options;

const MOST_FIELDS: usize = 16;

pub struct Composite<'a> {
    input: &'a DeriveInput,
    pub parameters: GenericParams,
    pub forms: Vec<Form<'a>>,
}

/// A struct, or one variant of an enum.
pub struct Form<'a> {
    input: &'a DeriveInput,
    path: TokenStream,
    fields: &'a Fields,
}

impl<'a> Form<'a> {
    pub fn of_struct(input: &'a DeriveInput, fields: &'a Fields) -> Self {
        Self { input, path: input.ident.to_token_stream(), fields }
    }

    pub fn of_variant(input: &'a DeriveInput, variant: &'a Variant) -> Self {
        let (name, Variant { ident, fields, .. }) = (&input.ident, variant);
        Self { input, path: quote!(#name::#ident), fields }
    }

    fn types(&self, lifetime: &str) -> Vec<TokenStream> {
        let types = self.fields.iter().map(|field| replace_self(&field.ty, self.input));
        types.map(|ty| with_lifetime(&ty, &self.input.generics, lifetime)).collect()
    }

    /// The tuple of the fields' types, with `lifetime` in place of the type's own.
    pub fn tuple(&self, lifetime: &str) -> TokenStream {
        let types = self.types(lifetime);
        quote!((#(#types,)*))
    }

    /// A pattern for the tuple of fields, and an expression that makes the struct or the variant
    /// from its bindings.
    pub fn assembly(&self) -> (TokenStream, TokenStream) {
        let locals: Vec<Ident> = (0..self.fields.len()).map(|at| format_ident!("__{at}")).collect();
        let (path, members) = (&self.path, self.fields.members());
        (quote!((#(#locals,)*)), quote!(#path { #(#members: #locals,)* }))
    }
}

impl<'a> Composite<'a> {
    pub fn expand(
        input: &'a DeriveInput,
        attribute: &str,
        what: &str,
        forms: Vec<Form<'a>>,
        glue: impl FnOnce(&Self) -> TokenStream,
    ) -> syn::Result<TokenStream> {
        if let Some(second) = input.generics.lifetimes().nth(1) {
            return Err(syn::Error::new_spanned(
                second,
                format!("{what} has one lifetime; use it for every field"),
            ));
        }
        if let Some(extra) = forms.iter().find_map(|form| form.fields.iter().nth(MOST_FIELDS)) {
            return Err(syn::Error::new_spanned(
                extra,
                format!("{what} has at most 16 fields; nest some in another"),
            ));
        }
        let mut errors = Errors::default();
        let options = Options::of_attributes(&input.attrs, attribute, &[], &mut errors);
        let composite = Self { input, parameters: GenericParams::of_type(input), forms };
        let glue = scoped(&options.krate, glue(&composite));
        Ok(quote!(#errors #glue))
    }

    /// The struct's type parameters that stand for system parameters.
    pub fn param_generics(&self) -> ParamGenerics<'a> {
        let fields = self.forms.iter().flat_map(|form| form.fields);
        ParamGenerics::of(self.input, &Vec::from_iter(fields.map(|field| &field.ty)))
    }

    /// The type, with `lifetime` in place of its own.
    pub fn named(&self, lifetime: &str) -> TokenStream {
        let lifetime = self
            .input
            .generics
            .lifetimes()
            .map(|_| Lifetime::new(lifetime, proc_macro2::Span::call_site()));
        let (name, arguments) = (&self.input.ident, &self.parameters.arguments);
        quote!(#name<#(#lifetime,)* #arguments>)
    }

    /// The type `tuple` behind a gate, and that gate, which requires `property` of each field.
    /// A generic type has no gate.
    pub fn checked(
        &self,
        tuple: TokenStream,
        property: &str,
        message: &str,
    ) -> (TokenStream, TokenStream) {
        if !self.parameters.is_empty() {
            return (tuple, TokenStream::new());
        }
        let types: Vec<_> = self.forms.iter().flat_map(|form| form.types("'_")).collect();
        (gated(&tuple), gate(require_all(&types, property, message)))
    }
}
