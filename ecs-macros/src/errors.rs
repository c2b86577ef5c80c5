//! Errors in a macro's input that its syntax alone shows.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Data, DeriveInput, Fields, Generics};

/// Collects errors, so that all of them are reported and the rest is still expanded.
#[derive(Default)]
pub struct Errors(TokenStream);

impl Errors {
    pub fn push(&mut self, error: syn::Error) {
        self.0.extend(error.into_compile_error());
    }

    pub fn add(&mut self, tokens: impl ToTokens, message: impl std::fmt::Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn absorb(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.0.to_tokens(tokens);
    }
}

pub fn struct_fields<'a>(input: &'a DeriveInput, what: &str) -> syn::Result<&'a Fields> {
    match &input.data {
        Data::Struct(data) => Ok(&data.fields),
        Data::Enum(syn::DataEnum { enum_token: syn::token::Enum { span }, .. })
        | Data::Union(syn::DataUnion { union_token: syn::token::Union { span }, .. }) => {
            Err(syn::Error::new(*span, format!("only a struct can be {what}")))
        }
    }
}

pub fn forbid_lifetimes(generics: &Generics, what: &str) -> syn::Result<()> {
    generics.lifetimes().next().map_or(Ok(()), |lifetime| {
        let message = format!(
            "{what} can't borrow, as it must be `'static`; store an owned value or an `Entity`"
        );
        Err(syn::Error::new_spanned(lifetime, message))
    })
}
