//! The names of systems, where a list or an order gives them.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Type;

use crate::gate::{NOT_A_SYSTEM, call_at};
use crate::tokens::source_text;

/// A system's name, to use as a type argument. rustc would take the bare name of a function that
/// lacks `#[system]` for a constant, and complain of that.
pub fn as_type(system: &impl ToTokens) -> TokenStream {
    quote!((#system))
}

/// A statement that fails the build unless the type is a system or a group.
pub fn require_system(system: &Type) -> TokenStream {
    let (message, ty) = (NOT_A_SYSTEM.replace("{}", &source_text(system)), as_type(system));
    let call = call_at(system, "emit_error_unless", quote!(<__ecs::Probe<#ty>>::SYSTEM, #message));
    quote!(let () = #call;)
}
