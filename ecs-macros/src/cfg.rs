//! `#[cfg(..)]` within a macro's input.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

use crate::tokens::{contains, is_ident, rewrite};

/// Leaves `#[cfg(..)]` in a macro's input to the compiler. If the input has an undecided condition,
/// this returns two macro calls, one with `cfg(true)` in its place and one with `cfg(false)`. The
/// compiler keeps one of them.
pub fn split_on_cfg(
    input: &TokenStream,
    call: impl Fn(TokenStream) -> TokenStream,
) -> Option<TokenStream> {
    if !contains(input, &|token| is_ident(token, "cfg")) {
        return None;
    }
    let undecided = std::cell::OnceCell::new();
    let decide = |is_enabled: bool| {
        rewrite(input.clone(), &|tokens| {
            let condition = cfg_condition(tokens)?;
            let text = condition.to_string();
            let open = !matches!(&*text, "true" | "false");
            (open && undecided.get_or_init(|| condition).to_string() == text)
                .then(|| (2, quote!(#[cfg(#is_enabled)])))
        })
    };
    let (kept, dropped) = (decide(true), decide(false));
    let condition = undecided.get()?;
    let (kept, dropped) = (call(kept), call(dropped));
    Some(quote! {
        #[cfg(#condition)] #kept
        #[cfg(not(#condition))] #dropped
    })
}

fn cfg_condition(tokens: &[TokenTree]) -> Option<TokenStream> {
    let [TokenTree::Punct(hash), TokenTree::Group(body), ..] = tokens else { return None };
    let list: syn::MetaList = syn::parse2(body.stream()).ok()?;
    (hash.as_char() == '#' && list.path.is_ident("cfg")).then_some(list.tokens)
}

/// Whether attributes that have been through [`split_on_cfg`] switch their item off.
pub fn is_cfg_false(attributes: &[syn::Attribute]) -> bool {
    let is_false =
        |list: &syn::MetaList| list.path.is_ident("cfg") && list.tokens.to_string() == "false";
    attributes.iter().any(|attribute| attribute.meta.require_list().is_ok_and(is_false))
}

/// Parses the attributes of a list's entry, where only `cfg` means anything. Returns whether the
/// entry is kept.
pub fn parse_entry_cfg(input: syn::parse::ParseStream<'_>) -> syn::Result<bool> {
    let attributes = input.call(syn::Attribute::parse_outer)?;
    match attributes.iter().find(|a| !a.path().is_ident("cfg") && !a.path().is_ident("doc")) {
        Some(other) => {
            Err(syn::Error::new_spanned(other, "only `#[cfg(..)]` can go on an entry of a list"))
        }
        None => Ok(!is_cfg_false(&attributes)),
    }
}
