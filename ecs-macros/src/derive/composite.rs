//! What `#[derive(SystemParam)]` and `#[derive(QueryData)]` share: a struct with at most one
//! lifetime, which stands for the tuple of its fields.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{DeriveInput, Lifetime};

use super::param_generics::ParamGenerics;
use crate::errors::{Errors, struct_fields};
use crate::gate::{gate, gated, require_all};
use crate::generics::{GenericParams, replace_self, with_lifetime};
use crate::glue::scoped;
use crate::options::Options;

const MOST_FIELDS: usize = 16;

pub struct Composite<'a> {
    input: &'a DeriveInput,
    pub parameters: GenericParams,
    fields: &'a syn::Fields,
    types: Vec<TokenStream>,
}

impl<'a> Composite<'a> {
    pub fn expand(
        input: &'a DeriveInput,
        attribute: &str,
        what: &str,
        glue: impl FnOnce(&Self) -> TokenStream,
    ) -> syn::Result<TokenStream> {
        let fields = struct_fields(input, what)?;
        if let Some(second) = input.generics.lifetimes().nth(1) {
            return Err(syn::Error::new_spanned(
                second,
                format!("{what} has one lifetime; use it for every field"),
            ));
        }
        if let Some(extra) = fields.iter().nth(MOST_FIELDS) {
            return Err(syn::Error::new_spanned(
                extra,
                format!("{what} has at most 16 fields; nest some in another"),
            ));
        }
        let mut errors = Errors::default();
        let options = Options::of_attributes(&input.attrs, attribute, &[], &mut errors);
        let composite = Self {
            input,
            parameters: GenericParams::of_type(input),
            fields,
            types: fields.iter().map(|field| replace_self(&field.ty, input)).collect(),
        };
        let glue = scoped(&options.krate, glue(&composite));
        Ok(quote!(#errors #glue))
    }

    /// The struct's type parameters that stand for system parameters.
    pub fn param_generics(&self) -> ParamGenerics<'a> {
        ParamGenerics::of(self.input, &Vec::from_iter(self.fields.iter().map(|field| &field.ty)))
    }

    /// The struct's type, with `lifetime` in place of its own.
    pub fn named(&self, lifetime: &str) -> TokenStream {
        let lifetime = self
            .input
            .generics
            .lifetimes()
            .map(|_| Lifetime::new(lifetime, proc_macro2::Span::call_site()));
        let (name, arguments) = (&self.input.ident, &self.parameters.arguments);
        quote!(#name<#(#lifetime,)* #arguments>)
    }

    /// The tuple of the fields' types, with `lifetime` in place of the struct's own.
    pub fn tuple(&self, lifetime: &str) -> TokenStream {
        let types = &self.types;
        with_lifetime(&quote!((#(#types,)*)), &self.input.generics, lifetime)
    }

    /// The type `tuple` behind a gate, and that gate, which requires `property` of each field.
    /// A generic struct has no gate.
    pub fn checked(
        &self,
        tuple: TokenStream,
        property: &str,
        message: &str,
    ) -> (TokenStream, TokenStream) {
        if !self.parameters.is_empty() {
            return (tuple, TokenStream::new());
        }
        let types: Vec<_> =
            self.types.iter().map(|ty| with_lifetime(ty, &self.input.generics, "'_")).collect();
        (gated(&tuple), gate(require_all(&types, property, message)))
    }

    /// A pattern for the tuple of fields, and an expression that makes the struct from its
    /// bindings.
    pub fn assembly(&self) -> (TokenStream, TokenStream) {
        let locals: Vec<Ident> = (0..self.fields.len()).map(|at| format_ident!("__{at}")).collect();
        let (name, members) = (&self.input.ident, self.fields.members());
        (quote!((#(#locals,)*)), quote!(#name { #(#members: #locals,)* }))
    }
}
