//! The part of `#[system]` that depends on what the function returns.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ReturnType, Signature, Type};

use crate::tokens::{contains, is_ident, is_punct, rewrite, source_text};

/// The items of a `Function` impl that depend on the function's return type.
pub struct ReturnGlue {
    pub output: TokenStream,
    /// The value of `Declaration::returns`.
    pub returns: TokenStream,
    pub methods: TokenStream,
    /// Whether `output` is the function's own return type.
    pub is_callable: bool,
}

impl ReturnGlue {
    pub fn returning_nothing(inputs: &TokenStream, invocation: &TokenStream) -> Self {
        Self {
            output: quote!(()),
            returns: quote!(::core::option::Option::None),
            methods: quote!(#[inline(always)] fn invoke(#inputs) { #invocation; }),
            is_callable: true,
        }
    }
}

/// `inputs` declares the arguments that `invocation` passes to the user's function.
pub fn return_glue(
    is_condition: bool,
    signature: &Signature,
    inputs: &TokenStream,
    invocation: &TokenStream,
) -> ReturnGlue {
    let mut glue = ReturnGlue::returning_nothing(inputs, invocation);
    let ReturnType::Type(_, returned) = &signature.output else { return glue };
    glue.is_callable = can_be_named(returned);
    if glue.is_callable {
        glue.output = returned.to_token_stream();
        glue.methods = quote!(#[inline(always)] fn invoke(#inputs) -> Self::Output { #invocation });
    }
    if is_condition {
        glue.methods.extend(quote!(fn test(#inputs) -> ::core::primitive::bool { #invocation }));
        return glue;
    }
    let span = Span::mixed_site().located_at(returned.span());
    let mut outcome = quote_spanned!(span=> __ecs::Outcome::into_result(__returned));
    if glue.is_callable {
        let text = source_text(returned);
        glue.returns = quote! {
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
    if glue.is_callable {
        glue.methods.extend(quote! {
            #[inline(always)]
            fn outcome(#returned: Self::Output) -> #result { #body }
        });
    } else {
        // The returned error may borrow from the parameters, so `invoke` turns it into text.
        glue.methods = quote! {
            #[inline(always)]
            fn invoke(#inputs) -> #result { let #returned = #invocation; #body }

            #[inline(always)]
            fn outcome(__result: #result) -> #result { __result }
        };
        glue.output = result;
    }
    glue
}

/// Whether a return type means the same outside its signature: it isn't `!`, has no `impl`, and
/// shows no borrow of a parameter.
fn can_be_named(returned: &Type) -> bool {
    let rest = rewrite(returned.to_token_stream(), &|tokens| match tokens {
        [and, _, name, ..] if is_punct(and, '&') && is_ident(name, "static") => {
            Some((3, TokenStream::new()))
        }
        [_, name, ..] if is_ident(name, "static") => Some((2, TokenStream::new())),
        _ => None,
    });
    !matches!(returned, Type::Never(_))
        && !contains(&rest, &|token| {
            is_punct(token, '&') || is_punct(token, '\'') || is_ident(token, "impl")
        })
}
