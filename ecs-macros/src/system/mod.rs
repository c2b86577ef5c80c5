//! `#[system]` and `#[condition]`

mod loops;
mod messages;
mod returns;
#[cfg(test)]
mod tests;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{
    Attribute, FnArg, GenericArgument, Lifetime, Pat, PatType, PathArguments, ReturnType,
    Signature, Type, Visibility,
};

use self::loops::nest_loops;
use self::messages::{not_a_parameter, query_parts};
use self::returns::{ReturnGlue, return_glue};
use crate::cfg::{is_cfg_false, split_on_cfg};
use crate::errors::Errors;
use crate::gate::{gate, gate_bound, gated, report_on_one_of, require};
use crate::generics::{GenericParams, is_generic, with_lifetime};
use crate::glue::{key, scoped};
use crate::lints::allowed;
use crate::options::{Form, Options};
use crate::schedule::{as_type, require_system};
use crate::tokens::{contains, is_ident, name_text, source_text};

const OPTIONS: &[(&str, Form)] = &[
    ("after", Form::Types),
    ("before", Form::Types),
    ("after_if_listed", Form::Types),
    ("before_if_listed", Form::Types),
    ("serial", Form::Flag),
    ("main_thread", Form::Flag),
];
const MOST_PARAMETERS: usize = 16;

/// A function whose body is left unparsed, so that it may have a syntax error in an editor.
struct UserFunction {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    signature: Signature,
    body: TokenStream,
}

impl Parse for UserFunction {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        let signature = input.parse().map_err(|error| {
            syn::Error::new(error.span(), format!("`#[system]` goes on a function; {error}"))
        })?;
        Ok(Self { attributes, visibility, signature, body: input.parse()? })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum SystemKind {
    System,
    Condition,
}

pub fn expand(kind: SystemKind, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let known = if kind == SystemKind::System { OPTIONS } else { &[] };
    let options = Options::parse(arguments.clone(), known, &mut errors);
    let function = match syn::parse2::<UserFunction>(item.clone()) {
        Ok(function) => function,
        Err(error) => {
            errors.push(error);
            return quote!(#item #errors);
        }
    };
    if let Some(receiver) = function.signature.receiver() {
        errors.add(
            receiver,
            "a system is a free function, so it has no `self`; keep its state in a `Local<T>`",
        );
        return quote!(#item #errors);
    }
    if let Some(versions) = decide_cfg(kind, &options, &arguments, &function) {
        return versions;
    }

    let is_valid = validate(kind, &function.signature, &mut errors);
    // The kernel is only vectorised if the function is inlined into it.
    let chose_inlining =
        function.attributes.iter().any(|attribute| attribute.path().is_ident("inline"));
    let inline = (!chose_inlining).then(|| quote!(#[inline(always)]));
    let names = parameters(&function.signature).filter_map(|parameter| match &*parameter.pat {
        Pat::Ident(binding) => Some(&binding.ident),
        _ => None,
    });
    let rewritten = nest_loops(&item, names.collect(), &options.krate);
    let glue = glue(kind, &function, &options, is_valid, rewritten.is_some());
    let item = rewritten.unwrap_or(item);
    quote! {
        #inline
        // A public system can be listed even if its components are private.
        #[allow(private_interfaces, clippy::inline_always, clippy::too_many_arguments, clippy::type_complexity)]
        // The library decides which parameters are taken by value.
        #[allow(clippy::needless_pass_by_value, clippy::trivially_copy_pass_by_ref)]
        #item
        #glue
        #errors
    }
}

/// Applies the attribute again to each version of a function with a `cfg` in its signature.
fn decide_cfg(
    kind: SystemKind,
    options: &Options,
    arguments: &TokenStream,
    function: &UserFunction,
) -> Option<TokenStream> {
    let UserFunction { attributes, visibility, signature, body } = function;
    let krate = &options.krate;
    let attribute = if kind == SystemKind::System { quote!(system) } else { quote!(condition) };
    let head = quote!(#[#krate::#attribute(#arguments)] #visibility #signature);
    split_on_cfg(&head, |head| {
        let mut head = head.into_iter();
        let system: TokenStream = head.by_ref().take(2).collect();
        quote!(#system #(#attributes)* #(#head)* #body)
    })
}

fn parameters(signature: &Signature) -> impl Iterator<Item = &PatType> {
    signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) if !is_cfg_false(&typed.attrs) => Some(typed),
        _ => None,
    })
}

fn validate(kind: SystemKind, signature: &Signature, errors: &mut Errors) -> bool {
    let mut found = Errors::default();
    if kind == SystemKind::Condition && matches!(signature.output, ReturnType::Default) {
        found.add(&signature.ident, "a condition returns `bool`; add `-> bool`");
    }
    if let Some(token) = &signature.asyncness {
        found.add(token, "a system can't be `async`: it must finish within its tick; remove this");
    }
    if let syn::Safety::Unsafe(token) = &signature.safety {
        found.add(
            token,
            "a system can't be `unsafe`, as the schedule calls it; use an `unsafe` block inside it",
        );
    }
    if let Some(extra) = parameters(signature).nth(MOST_PARAMETERS) {
        found.add(extra, "a system takes at most 16 parameters; group some in a tuple or a `#[derive(SystemParam)]` struct");
    }
    for parameter in parameters(signature) {
        if contains(&parameter.ty, &|token| is_ident(token, "impl")) {
            found.add(
                &parameter.ty,
                "a system's parameter can't be `impl Trait`; name a type parameter",
            );
        }
        if let Some(lifetime) =
            outer_lifetime(&parameter.ty).filter(|lifetime| lifetime.ident == "static")
        {
            found.add(
                lifetime,
                "a parameter is lent for one call, so it can't be `'static`; remove this, and copy what must last",
            );
        }
    }
    let is_valid = found.is_empty();
    errors.absorb(found);
    is_valid
}

/// The lifetime of a reference, or the first argument of a type such as `Res<'a, R>`.
fn outer_lifetime(ty: &Type) -> Option<&Lifetime> {
    match ty {
        Type::Reference(reference) => reference.lifetime.as_ref(),
        Type::Path(path) => match &path.path.segments.last()?.arguments {
            PathArguments::AngleBracketed(list) => match list.args.first()? {
                GenericArgument::Lifetime(lifetime) => Some(lifetime),
                _ => None,
            },
            _ => None,
        },
        _ => None,
    }
}

/// The checks that need no schema. For a generic system, they only test that its concrete types are
/// parameters, since a generic filter could still prove two queries disjoint.
fn checks(signature: &Signature, parameters: &[&PatType], types: &[TokenStream]) -> TokenStream {
    let mut checks = TokenStream::new();
    for parameter in parameters {
        // These checks only move the error to a part of a `Query`. A valid parameter skips them.
        let parts = query_parts(&parameter.ty);
        if parts.is_empty() {
            continue;
        }
        let whole = with_lifetime(&parameter.ty, &signature.generics, "'static");
        let parts = parts.into_iter().map(|(part, property, message)| {
            require(&with_lifetime(part, &signature.generics, "'static"), property, &message)
        });
        let parts: TokenStream = parts.collect();
        if !is_generic(&whole, &signature.generics) {
            checks.extend(quote!(if !<__ecs::Probe<#whole>>::PARAMETER { #parts }));
        }
    }
    checks.extend(signature_checks(signature, parameters, types));
    checks
}

fn signature_checks(
    signature: &Signature,
    parameters: &[&PatType],
    types: &[TokenStream],
) -> TokenStream {
    let messages = parameters.iter().map(|parameter| not_a_parameter(&parameter.ty));
    if GenericParams::of(&signature.generics).is_empty() {
        let (system, names) =
            (name_text(&signature.ident), parameters.iter().map(|p| parameter_name(p)));
        let accesses = types.iter().map(|ty| quote!(<__ecs::Probe<#ty>>::ACCESS));
        let access = quote!(&__ecs::Access::All(&[#(#accesses),*]));
        let diagnostic =
            quote!(__ecs::check_signature(#system, &[#(#names),*], &[#(#messages),*], #access));
        return report_on_one_of(diagnostic, parameters);
    }
    (types.iter().zip(messages))
        .filter(|(ty, _)| !is_generic(ty, &signature.generics))
        .map(|(ty, message)| require(ty, "PARAMETER", &message))
        .collect()
}

/// The system's type and its impls. For an invalid signature they describe a system that does
/// nothing, so that a schedule which lists it has no error of its own.
fn glue(
    kind: SystemKind,
    function: &UserFunction,
    options: &Options,
    is_valid: bool,
    loops: bool,
) -> TokenStream {
    let UserFunction { visibility, signature, .. } = function;
    let generics = GenericParams::of(&signature.generics);
    let GenericParams { declared, arguments, bounds, phantom } = &generics;
    let name = &signature.ident;
    let (text, key) = (name_text(name), key(name));
    // The symbols of the system's machine code carry this name.
    let marker = format_ident!("__system_{text}");

    let parameters: Vec<_> = parameters(signature).filter(|_| is_valid).collect();
    let names: Vec<_> = parameters.iter().map(|parameter| parameter_name(parameter)).collect();
    let types: Vec<_> =
        parameters.iter().map(|p| with_lifetime(&p.ty, &signature.generics, "'static")).collect();
    let gate = gate(checks(signature, &parameters, &types));
    let gate_bound = gate_bound();
    // The gate is innermost, so that rustc never looks into a type that has failed its check.
    let params = gated(&quote!((#(#types,)*)));

    let locals: Vec<_> = (parameters.iter().enumerate())
        .map(|(at, parameter)| {
            format_ident!("__{at}", span = Span::mixed_site().located_at(parameter.span()))
        })
        .collect();
    let condition = kind == SystemKind::Condition;
    let inputs = quote!((#(#locals,)*): <Self::Params as __ecs::SystemParam>::Item<'_>);
    let ReturnGlue { output, returns, methods, is_callable } = match is_valid {
        true => {
            return_glue(condition, signature, &inputs, &invocation(signature, arguments, &locals))
        }
        false => ReturnGlue::returning_nothing(&inputs, &TokenStream::new()),
    };
    let [serial, main_thread] = ["serial", "main_thread"].map(|flag| options.flag(flag).is_some());
    let orders = orders(options, &signature.generics, &marker);
    let orders_type = if orders.is_some() { quote!(__F) } else { quote!(()) };
    // In the library itself, `kernels!` is a local macro, whose `unsafe` the lint would refuse.
    let is_built_in = condition && options.krate.to_string() == "crate";
    let kernels = (!is_built_in).then(|| quote!(__ecs::kernels!();));

    let impls = quote! {
        #gate
        struct #marker<#declared>(#phantom) where #bounds;

        impl<#declared> __ecs::Function for #marker<#arguments> where #gate_bound #bounds {
            type Params = <fn(&'static ()) -> #params as __ecs::Elided>::Type;
            type Output = #output;
            type Facts = __ecs::Facts;
            const DECLARATION: __ecs::Declaration = __ecs::Declaration {
                name: #text,
                module: ::core::module_path!(),
                key: #key,
                parameters: &[#(#names),*],
                serial: #serial,
                main_thread: #main_thread,
                condition: #condition,
                loops: #loops,
                returns: #returns,
            };
            #methods
            #kernels
        }

        impl<#declared __F: __ecs::Function> __ecs::System for #name<#arguments>
        where
            #marker<#arguments>: __ecs::Same<Type = __F>,
            #bounds
        {
            type Definition = __ecs::FunctionSystem<__F, #orders_type, #is_callable>;
        }

        #orders
    };
    let impls = scoped(&options.krate, impls);
    let allowed = allowed(&function.attributes);
    // A schedule names the type, and so warns of a deprecated system.
    let deprecated = function.attributes.iter().filter(|it| it.path().is_ident("deprecated"));
    let docs = docs_for_editors(&function.attributes);
    quote! {
        #(#deprecated)*
        #docs
        #allowed
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        #visibility struct #name<#declared> where #bounds {
            __system: #phantom,
        }

        #allowed
        #impls
    }
}

/// The function's documentation, for the type that an editor finds in a schedule. Rustdoc and Clippy
/// don't get this copy, so that examples run once and each lint is reported once.
fn docs_for_editors(attributes: &[Attribute]) -> Option<TokenStream> {
    let texts = attributes.iter().filter_map(|it| it.meta.require_name_value().ok());
    let docs: Vec<_> = texts.filter(|it| it.path.is_ident("doc")).collect();
    (!docs.is_empty()).then(|| quote!(#[cfg_attr(not(any(doc, doctest, clippy)), #(#docs),*)]))
}

fn invocation(signature: &Signature, arguments: &TokenStream, locals: &[Ident]) -> TokenStream {
    let name = &signature.ident;
    let at_name = Span::mixed_site().located_at(name.span());
    quote_spanned!(at_name=> #name::<#arguments>(#(#locals),*))
}

/// The impl that lists the system's `after`s and `before`s, if it has any. It has a gate of its
/// own, since the system's gate would be part of a cycle where two systems name each other.
fn orders(options: &Options, generics: &syn::Generics, marker: &Ident) -> Option<TokenStream> {
    let [mut orders, mut instance_bounds, mut checks] = std::array::from_fn(|_| TokenStream::new());
    for option in ["after", "before", "after_if_listed", "before_if_listed"] {
        let (after, if_listed) = (option.starts_with("after"), option.ends_with("if_listed"));
        for other in options.types(option) {
            if !is_generic(other, generics) {
                checks.extend(require_system(other));
            }
            let (text, other) = (source_text(other), gated(&as_type(other)));
            let target = if text.contains('<') {
                instance_bounds.extend(quote!(#other: __ecs::Instance<__S>,));
                quote!(__ecs::OrderTarget::instance::<#other, __S>(#text))
            } else {
                quote!(__ecs::OrderTarget::of::<#other>())
            };
            orders.extend(
                quote!(__ecs::Order { after: #after, if_listed: #if_listed, target: #target },),
            );
        }
    }
    if orders.is_empty() {
        return None;
    }
    let (gate, GenericParams { declared, arguments, bounds, .. }) =
        (gate(checks), GenericParams::of(generics));
    Some(quote! {
        const _: () = {
            #gate

            impl<#declared __S> __ecs::OrdersIn<__S> for #marker<#arguments> where #instance_bounds #bounds {
                const ORDERS: &'static [__ecs::Order] = &[#orders];
            }
        };
    })
}

fn parameter_name(parameter: &PatType) -> String {
    match &*parameter.pat {
        Pat::Ident(binding) => name_text(&binding.ident),
        pattern => source_text(pattern),
    }
}
