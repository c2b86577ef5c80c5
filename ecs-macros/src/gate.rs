//! Checks that run in the user's crate, and keep one mistake to one error.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use crate::syntax::written;

/// The spans of the first token and the last. Stable Rust can't join them, but rustc does for
/// a piece of syntax that starts with one and ends with the other.
fn ends(tokens: &impl ToTokens) -> (Span, Span) {
    let mut spans = tokens.to_token_stream().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    (first, spans.last().unwrap_or(first))
}

/// A call of a hidden function, spanned so that an error in it underlines all of `blamed`.
/// Only brackets take those spans: an editor would offer a name with one as a definition.
pub fn call_at(blamed: &impl ToTokens, function: &str, arguments: TokenStream) -> TokenStream {
    let ((first, last), function) = (ends(blamed), format_ident!("{function}"));
    let function = quote!(__ecs::#function);
    let function = quote_spanned!(first=> { #function });
    quote_spanned!(last=> #function (#arguments))
}

/// Statements that refuse a verdict on whichever of `suspects` it blames.
pub fn refuse_among(verdict: TokenStream, suspects: &[impl ToTokens]) -> TokenStream {
    let calls = suspects
        .iter()
        .enumerate()
        .map(|(at, suspect)| call_at(suspect, "refuse_at", quote!(__verdict, #at)));
    quote! {
        let __verdict = &#verdict;
        #(let () = #calls;)*
    }
}

/// A statement that refuses `ty` unless the library's `Probe` says yes to `question`. The
/// type's name takes the place of each `{}` in the complaint.
pub fn require(ty: &impl ToTokens, question: &str, complaint: &str) -> TokenStream {
    let (question, complaint) =
        (format_ident!("{question}"), complaint.replace("{}", &written(ty)));
    let call = call_at(ty, "refuse_unless", quote!(<__ecs::Probe<#ty>>::#question, #complaint));
    quote!(let () = #call;)
}

/// As [`require`], for each of several types.
pub fn require_all<T: ToTokens>(types: &[T], question: &str, complaint: &str) -> TokenStream {
    types.iter().map(|ty| require(ty, question, complaint)).collect()
}

/// Defines `__Gate`, which is an error if any of `checks` fails. See `Gate` in the library.
pub fn gate(checks: TokenStream) -> TokenStream {
    quote!(type __Gate = __ecs::Gate<{ #checks true }>;)
}

/// The type `ty`, once the checks of `__Gate` have passed.
pub fn gated(ty: &impl ToTokens) -> TokenStream {
    quote!(<__Gate as __ecs::Through<#ty>>::Type)
}

/// A bound that always holds. If `__Gate` is an error, rustc reports no unmet bound in an item
/// that has it.
pub fn hush() -> TokenStream {
    quote!(__Gate: __ecs::Through<()>,)
}
