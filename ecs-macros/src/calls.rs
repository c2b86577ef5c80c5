//! The part of `#[system]` that depends on what the function returns.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ReturnType, Signature, Type};

use crate::syntax::{contains, rewrite, written};
use crate::system::Role;

/// The items of a `Function` impl.
pub struct Calls {
    pub output: TokenStream,
    /// `Declaration::returns`.
    pub returns: TokenStream,
    pub methods: TokenStream,
    /// Whether `output` is the function's own return type.
    pub is_callable: bool,
}

impl Calls {
    pub fn returning_nothing(taken: &TokenStream, invocation: &TokenStream) -> Self {
        Self {
            output: quote!(()),
            returns: quote!(::core::option::Option::None),
            methods: quote!(#[inline(always)] fn invoke(#taken) { #invocation; }),
            is_callable: true,
        }
    }
}

/// `taken` declares the arguments that `invocation` passes to the function.
pub fn calls(
    role: Role,
    signature: &Signature,
    taken: &TokenStream,
    invocation: &TokenStream,
) -> Calls {
    let mut calls = Calls::returning_nothing(taken, invocation);
    let ReturnType::Type(_, returned) = &signature.output else { return calls };
    calls.is_callable = can_be_named(returned);
    if calls.is_callable {
        calls.output = returned.to_token_stream();
        calls.methods = quote!(#[inline(always)] fn invoke(#taken) -> Self::Output { #invocation });
    }
    if role == Role::Condition {
        calls.methods.extend(quote!(fn test(#taken) -> ::core::primitive::bool { #invocation }));
        return calls;
    }
    let span = Span::mixed_site().located_at(returned.span());
    let mut outcome = quote_spanned!(span=> __ecs::Outcome::into_result(__returned));
    if calls.is_callable {
        let text = written(returned);
        calls.returns = quote! {
            if <__ecs::Probe<#returned>>::LISTABLE { ::core::option::Option::None } else { ::core::option::Option::Some(#text) }
        };
        outcome = quote_spanned!(span=> (&&__ecs::Returned::of(&__returned)).outcome(__returned));
    }
    let body = quote_spanned! {span=>
        use __ecs::{AsDebug as _, AsDisplay as _, AsError as _, AsOutcome as _, AsValue as _};
        #outcome.map_err(|__error| (&&&__ecs::Returned::of(&__error)).erase(__error))
    };
    let (returned, result) =
        (quote_spanned!(span=> __returned), quote!(::core::result::Result<(), __ecs::BoxedError>));
    if calls.is_callable {
        calls.methods.extend(quote! {
            #[inline(always)]
            fn outcome(#returned: Self::Output) -> #result { #body }
        });
    } else {
        // What may borrow from the parameters is turned into text before they go.
        calls.methods = quote! {
            #[inline(always)]
            fn invoke(#taken) -> #result { let #returned = #invocation; #body }

            #[inline(always)]
            fn outcome(__result: #result) -> #result { __result }
        };
        calls.output = result;
    }
    calls
}

/// Whether a return type means the same outside its signature: it isn't `!`, has no `impl`, and
/// shows no borrow of a parameter.
fn can_be_named(returned: &Type) -> bool {
    let is = |token: &TokenTree, mark| matches!(token, TokenTree::Punct(p) if p.as_char() == mark);
    let is_static = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "static");
    let rest = rewrite(returned.to_token_stream(), &|tokens| match tokens {
        [and, _, name, ..] if is(and, '&') && is_static(name) => Some((3, TokenStream::new())),
        [_, name, ..] if is_static(name) => Some((2, TokenStream::new())),
        _ => None,
    });
    let is_impl = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "impl");
    !matches!(returned, Type::Never(_))
        && !contains(&rest, &|token| is(token, '&') || is(token, '\'') || is_impl(token))
}
