//! Checks that run in the user's crate, and keep one mistake to one error.
//!
//! A *gate* is a type whose constant argument runs some checks. If a check fails, the gate is an
//! error type, and rustc reports nothing more about the types and the impls that mention it.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use crate::tokens::source_text;

pub const NOT_A_SYSTEM: &str =
    "`{}` is not a system; list a function with `#[system]`, or a group made by `systems!`";
pub const NOT_A_SCHEMA: &str = "`{}` is not a schema; name a unit struct with `#[derive(Schema)]`";

/// The spans of the first token and the last. Stable Rust can't join two spans, but rustc
/// does so for a piece of syntax that starts with one and ends with the other.
fn end_spans(tokens: &impl ToTokens) -> (Span, Span) {
    let mut spans = tokens.to_token_stream().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    (first, spans.last().unwrap_or(first))
}

/// A call of a hidden function, spanned so that an error in it underlines all of `target`.
/// Only brackets take the user's spans: an editor would offer a name that had one as a definition.
pub fn call_at(target: &impl ToTokens, function: &str, arguments: TokenStream) -> TokenStream {
    let ((first, last), function) = (end_spans(target), format_ident!("{function}"));
    let function = quote!(__ecs::#function);
    let function = quote_spanned!(first=> { #function });
    quote_spanned!(last=> #function (#arguments))
}

/// Statements that evaluate an optional `diagnostic`, and report it on the one of `targets` that it
/// points at.
pub fn report_on_one_of(diagnostic: TokenStream, targets: &[impl ToTokens]) -> TokenStream {
    let calls = targets
        .iter()
        .enumerate()
        .map(|(at, target)| call_at(target, "emit_error_at", quote!(__diagnostic, #at)));
    quote! {
        let __diagnostic = &#diagnostic;
        #(let () = #calls;)*
    }
}

/// The text of an error, as a constant expression.
#[derive(Clone)]
pub struct Message {
    pub text: String,
    /// A constant condition, and a better text for when that holds.
    pub special: Option<(TokenStream, String)>,
}

impl Message {
    /// Changes each of the texts.
    pub fn map(self, change: impl Fn(&str) -> String) -> Self {
        let special = self.special.map(|(condition, text)| (condition, change(&text)));
        Self { text: change(&self.text), special }
    }
}

impl<T: AsRef<str> + ?Sized> From<&T> for Message {
    fn from(text: &T) -> Self {
        Self { text: text.as_ref().to_owned(), special: None }
    }
}

impl From<&Self> for Message {
    fn from(message: &Self) -> Self {
        message.clone()
    }
}

impl ToTokens for Message {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let text = &self.text;
        match &self.special {
            Some((holds, special)) => tokens.extend(quote!(if #holds { #special } else { #text })),
            None => text.to_tokens(tokens),
        }
    }
}

/// A statement that fails the build unless the constant `property` of the library's `Probe` is true
/// for `ty`. The type's name takes the place of each `{}` in the message.
pub fn require(ty: &impl ToTokens, property: &str, message: impl Into<Message>) -> TokenStream {
    let (property, name) = (format_ident!("{property}"), source_text(ty));
    let message = message.into().map(|text| text.replace("{}", &name));
    let call = call_at(ty, "emit_error_unless", quote!(<__ecs::Probe<#ty>>::#property, #message));
    quote!(let () = #call;)
}

/// As [`require`], for each of several types.
pub fn require_all<T: ToTokens>(types: &[T], property: &str, message: &str) -> TokenStream {
    types.iter().map(|ty| require(ty, property, message)).collect()
}

/// Defines `__Gate`, which is an error if any of `checks` fails. See `Gate` in the library.
pub fn gate(checks: TokenStream) -> TokenStream {
    quote!(type __Gate = __ecs::Gate<{ #checks true }>;)
}

/// The type `ty`, once the checks of `__Gate` have passed.
pub fn gated(ty: &impl ToTokens) -> TokenStream {
    quote!(<__Gate as __ecs::Checked<#ty>>::Type)
}

/// A bound that always holds. If `__Gate` is an error, rustc reports no unmet bound in an item
/// that has this bound.
pub fn gate_bound() -> TokenStream {
    quote!(__Gate: __ecs::Checked<()>,)
}
