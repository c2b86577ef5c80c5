//! What an editor needs of the expansion.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

use super::{SystemKind, expand};

fn idents(tokens: TokenStream) -> Vec<Ident> {
    let within = |token| match token {
        TokenTree::Ident(ident) => vec![ident],
        TokenTree::Group(group) => idents(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(within).collect()
}

/// An editor shows the definition of every name that has the position of the cursor.
#[test]
fn no_other_name_has_the_position_of_a_name_in_a_loop() {
    let source = "fn age(mut all: Query<&mut Age>) {\n for mut age in all.iter_mut() { age. }\n}";
    let item: TokenStream = source.parse().unwrap();
    let expanded = idents(expand(SystemKind::System, TokenStream::new(), item.clone()));
    assert!(expanded.iter().any(|it| it == "__runs"), "the loop should be rewritten");
    let is_in_loop = |it: &Ident| it.span().start().line == 2 && it != "for" && it != "in";
    for name in idents(item).into_iter().filter(is_in_loop) {
        let there = expanded.iter().filter(|it| it.span().start() == name.span().start());
        assert_eq!(Vec::from_iter(there), [&name]);
    }
}

/// rustc reports a source that is no iterator at the call as well, and that must not be the attribute.
#[test]
fn the_call_of_into_iter_is_in_the_head_of_the_loop() {
    fn line_of_call(tokens: TokenStream) -> Option<usize> {
        let tokens = Vec::from_iter(tokens);
        tokens.iter().enumerate().find_map(|(at, token)| match token {
            TokenTree::Ident(name) if name == "into_iter" => {
                Some(tokens[at + 1].span().start().line)
            }
            TokenTree::Group(group) => line_of_call(group.stream()),
            _ => None,
        })
    }
    let item = "fn blow(wind: Res<Wind>) {\n for _ in wind.force {}\n}".parse().unwrap();
    assert_eq!(line_of_call(expand(SystemKind::System, TokenStream::new(), item)), Some(2));
}

#[test]
fn the_type_that_a_schedule_names_has_the_documentation() {
    let item = quote!(
        #[doc = "Grows older."]
        fn age(age: &mut Age) {}
    );
    let file: syn::File =
        syn::parse2(expand(SystemKind::System, TokenStream::new(), item)).unwrap();
    let found = file.items.iter().find(|item| matches!(item, syn::Item::Struct(_)));
    assert!(quote!(#found).to_string().contains("Grows older."));
}
