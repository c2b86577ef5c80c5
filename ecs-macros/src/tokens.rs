//! Searching, rewriting and printing tokens.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;

pub fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

pub fn is_ident(token: &TokenTree, wanted: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == wanted)
}

/// The identifier as it shows in messages.
pub fn name_text(name: &Ident) -> String {
    name.unraw().to_string()
}

/// Tokens as they show in messages.
pub fn source_text(tokens: &impl ToTokens) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut text = String::new();
    for piece in tokens.to_token_stream().to_string().split_whitespace() {
        if text.ends_with(is_word) && piece.starts_with(is_word) {
            text.push(' ');
        }
        text.push_str(piece);
    }
    text.replace(',', ", ")
}

/// Whether any token, at any depth, is `wanted`.
pub fn contains(tokens: &impl ToTokens, wanted: &impl Fn(&TokenTree) -> bool) -> bool {
    tokens.to_token_stream().into_iter().any(|token| match &token {
        TokenTree::Group(group) => contains(&group.stream(), wanted),
        _ => wanted(&token),
    })
}

/// Rebuilds tokens, at every depth. `replace` sees the tokens that are left at one depth. It may
/// return how many of those to remove from the front, and the tokens to put in their place.
pub fn rewrite(
    tokens: TokenStream,
    replace: &impl Fn(&[TokenTree]) -> Option<(usize, TokenStream)>,
) -> TokenStream {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let (mut output, mut at) = (TokenStream::new(), 0);
    while at < tokens.len() {
        let (consumed, new) = replace(&tokens[at..]).unwrap_or_else(|| match &tokens[at] {
            TokenTree::Group(old) => {
                let mut group = Group::new(old.delimiter(), rewrite(old.stream(), replace));
                group.set_span(old.span());
                (1, group.into_token_stream())
            }
            other => (1, other.to_token_stream()),
        });
        output.extend(new);
        at += consumed;
    }
    output
}
