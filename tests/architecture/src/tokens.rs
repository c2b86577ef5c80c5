//! Code as a flat list of tokens, which also shows what is inside macros.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::ToTokens;

/// A word, a literal, a bracket or a punctuation mark. `::` is one token.
pub struct Token {
    pub text: String,
    pub line: usize,
}

impl Token {
    pub fn is_word(&self) -> bool {
        self.text.chars().all(|c| c.is_alphanumeric() || c == '_')
    }
}

pub fn tokens(code: &impl ToTokens) -> Vec<Token> {
    let mut list = Vec::new();
    flatten(code.to_token_stream(), &mut list);
    list
}

fn flatten(stream: TokenStream, list: &mut Vec<Token>) {
    let mut trees = stream.into_iter().peekable();
    while let Some(tree) = trees.next() {
        let line = tree.span().start().line;
        let text = match tree {
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Brace => ("{", "}"),
                    Delimiter::Bracket => ("[", "]"),
                    Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
                };
                list.push(Token { text: open.into(), line });
                flatten(group.stream(), list);
                close.into()
            }
            TokenTree::Punct(mark) if mark.as_char() == ':' && mark.spacing() == Spacing::Joint => {
                trees.next_if(|next| next.to_string() == ":").map_or(":", |_| "::").into()
            }
            other => other.to_string(),
        };
        list.push(Token { text, line });
    }
}

/// Whether the list starts with these tokens, which are separated by spaces.
pub fn starts_with(list: &[Token], pattern: &str) -> bool {
    let mut list = list.iter();
    pattern.split(' ').all(|text| list.next().is_some_and(|token| token.text == text))
}

/// Each tail of the list, longest first.
pub fn tails(list: &[Token]) -> impl Iterator<Item = &[Token]> {
    (0..list.len()).map(|at| &list[at..])
}

/// Each path of two segments or more, with its line.
pub fn paths(list: &[Token]) -> Vec<(Vec<String>, usize)> {
    let mut found = Vec::new();
    let mut rest = list;
    while let [first, tail @ ..] = rest {
        let mut segments = vec![first.text.clone()];
        rest = tail;
        while let [separator, segment, tail @ ..] = rest
            && separator.text == "::"
            && segment.is_word()
        {
            segments.push(segment.text.clone());
            rest = tail;
        }
        if first.is_word() && segments.len() > 1 {
            found.push((segments, first.line));
        }
    }
    found
}
