//! Writing a system's `for` loops over its queries as two nested loops, which LLVM can vectorise.
//!
//! This works on tokens and reads no loop's body, so the body keeps its spans and may have a syntax
//! error in an editor. The library's side is `raw/iter.rs`.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};

use crate::tokens::{contains, is_ident, is_punct};

/// The methods that can end the expression of a rewritten loop.
const SOURCES: &[&str] = &[
    "iter",
    "iter_mut",
    "into_iter",
    "blocks",
    "blocks_mut",
    "query",
    "query_filtered",
    "view",
    "view_filtered",
];

/// The function with its loops over these parameters rewritten, if it has any.
pub fn nest_loops(
    function: &TokenStream,
    mut parameters: Vec<&Ident>,
    krate: &TokenStream,
) -> Option<TokenStream> {
    if !contains(function, &|token| is_ident(token, "for")) {
        return None;
    }
    // A parameter's type is written out. A local's type might not be known yet, and looking for
    // the method `runs` on that type could change what is inferred.
    parameters.retain(|name| !is_shadowed(name, function.clone()));
    let mut loops = Loops { parameters, krate, count: 0, splits_a_fragment: false };
    let rewritten = loops.within(function.clone());
    (loops.count != 0 && !loops.splits_a_fragment).then_some(rewritten)
}

fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

/// Whether the token is a group of several that `macro_rules!` has matched as one, such as an
/// `$e:expr`.
fn is_fragment(token: &TokenTree) -> bool {
    let TokenTree::Group(group) = token else { return false };
    let is_compound = |(nth, token)| nth > 0 || is_fragment(&token);
    group.delimiter() == Delimiter::None && group.stream().into_iter().enumerate().any(is_compound)
}

/// Whether a `let` or a closure may bind this name.
fn is_shadowed(name: &Ident, tokens: TokenStream) -> bool {
    let is_name = |token: &TokenTree| matches!(token, TokenTree::Ident(ident) if ident == name);
    let (mut in_pattern, mut in_bars) = (false, false);
    tokens.into_iter().any(|token| {
        let ends_pattern = is_punct(&token, '=') || is_punct(&token, ';');
        in_pattern = in_pattern && !ends_pattern || is_ident(&token, "let");
        in_bars = (in_bars && !ends_pattern && !is_ident(&token, "in")) != is_punct(&token, '|');
        match &token {
            _ if in_pattern || in_bars => contains(&token, &is_name),
            TokenTree::Group(group) => is_shadowed(name, group.stream()),
            _ => false,
        }
    })
}

struct Loops<'a> {
    parameters: Vec<&'a Ident>,
    krate: &'a TokenStream,
    /// How many loops have been rewritten.
    count: usize,
    /// Whether a rewritten group holds a [fragment](is_fragment), which rustc would then read as
    /// loose tokens: `$sum * 2` would change its meaning.
    splits_a_fragment: bool,
}

impl Loops<'_> {
    fn within(&mut self, tokens: TokenStream) -> TokenStream {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let (mut output, mut at) = (TokenStream::new(), 0);
        while let Some(token) = tokens.get(at) {
            let before = &tokens[..at];
            if let Some((consumed, nested)) = self.nested(before, &tokens[at..]) {
                output.extend(nested);
                at += consumed;
                continue;
            }
            match token {
                TokenTree::Group(group) if !is_macro_input(before) => {
                    self.in_group(group).to_tokens(&mut output);
                }
                _ => token.to_tokens(&mut output),
            }
            at += 1;
        }
        output
    }

    /// A group that has no loop to rewrite is passed on as it came, with the spans of both its
    /// brackets.
    fn in_group(&mut self, group: &Group) -> Group {
        let count_before = self.count;
        let mut rewritten = Group::new(group.delimiter(), self.within(group.stream()));
        rewritten.set_span(group.span());
        if self.count == count_before {
            return group.clone();
        }
        self.splits_a_fragment |= group.stream().into_iter().any(|token| is_fragment(&token));
        rewritten
    }

    /// If the tokens start with a loop over a parameter, returns the number of tokens in that loop
    /// and its replacement.
    fn nested(
        &mut self,
        before: &[TokenTree],
        tokens: &[TokenTree],
    ) -> Option<(usize, TokenStream)> {
        let is_labelled =
            matches!(tokens, [tick, _, colon, ..] if is_punct(tick, '\'') && is_punct(colon, ':'));
        let (label, rest) = tokens.split_at(if is_labelled { 3 } else { 0 });
        let [keyword, rest @ ..] = rest else { return None };
        if !is_ident(keyword, "for") || is_punct(rest.first()?, '<') || follows_a_trait(before) {
            return None;
        }
        let (pattern, rest) = rest.split_at(rest.iter().position(|token| is_ident(token, "in"))?);
        let end = rest.iter().position(|token| is_group(token, Delimiter::Brace))?;
        let (source, TokenTree::Group(body)) = (&rest[1..end], &rest[end]) else { return None };
        if pattern.is_empty() || !self.is_over_a_parameter(source) {
            return None;
        }
        let (krate, body) = (self.krate, self.in_group(body));
        self.count += 1;
        let runs = syn::Lifetime::new(&format!("'__runs{}", self.count), Span::mixed_site());
        // An error about the source's type is then in the loop's head. An editor would take a path
        // with the span of the source for a second meaning of the user's name there.
        let at_in = Span::mixed_site().located_at(rest[0].span());
        let iterator = quote_spanned!(at_in=> ::core::iter::IntoIterator::into_iter(#(#source)*));
        // A `break` in the body leads straight to the second `break`, so the borrow checker still
        // knows that the body can't run again. Unlike `loop`, `while` refuses a value after it.
        let nested = quote_spanned! {Span::mixed_site()=> {
            use #krate::__private::SingleRun as _;
            match #krate::__private::Loop(#iterator).runs() {
                mut __runs => #runs: while let ::core::option::Option::Some(mut __run) = ::core::iter::Iterator::next(&mut __runs) {
                    #(#label)* while true {
                        match ::core::iter::Iterator::next(&mut __run) {
                            ::core::option::Option::Some(#(#pattern)*) => #body
                            ::core::option::Option::None => continue #runs,
                        }
                    }
                    break;
                },
            };
        }};
        Some((label.len() + 1 + pattern.len() + end + 1, nested))
    }

    /// Whether `source` is a parameter or a field of one, perhaps borrowed, or a chain of calls on
    /// either that ends in one of the [`SOURCES`].
    fn is_over_a_parameter(&self, source: &[TokenTree]) -> bool {
        let is_borrow = |token: &&TokenTree| is_punct(token, '&') || is_ident(token, "mut");
        let mut rest = source.iter().skip_while(is_borrow).peekable();
        if !matches!(rest.next(), Some(TokenTree::Ident(root)) if self.parameters.contains(&root)) {
            return false;
        }
        let mut may_be_query = true;
        while let Some(dot) = rest.next() {
            let (true, Some(member)) = (is_punct(dot, '.'), rest.next()) else { return false };
            let is_call = |token: &&TokenTree| is_group(token, Delimiter::Parenthesis);
            if rest.next_if(|token| is_punct(token, ':')).is_some() {
                // Generic arguments go on up to the `>` that parentheses follow.
                loop {
                    let Some(token) = rest.next() else { return false };
                    if is_punct(token, '>') && rest.peek().is_some_and(is_call) {
                        break;
                    }
                }
            }
            let is_source = SOURCES.iter().any(|name| is_ident(member, name));
            may_be_query = rest.next_if(is_call).is_none() || is_source;
        }
        may_be_query
    }
}

/// Whether a group after these tokens belongs to a macro call or a `macro_rules!`.
fn is_macro_input(before: &[TokenTree]) -> bool {
    match before {
        [.., TokenTree::Ident(_), bang] => is_punct(bang, '!'),
        [.., rules, bang, _] => is_ident(rules, "macro_rules") && is_punct(bang, '!'),
        _ => false,
    }
}

/// Whether a `for` after these tokens is that of `impl Trait for Type`.
fn follows_a_trait(before: &[TokenTree]) -> bool {
    match before {
        [.., equals, arrow] if is_punct(arrow, '>') => !is_punct(equals, '='),
        [.., TokenTree::Ident(_)] => true,
        _ => false,
    }
}
