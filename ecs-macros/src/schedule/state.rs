//! The patterns in `in_state`, `on_enter` and `on_exit`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Attribute, Pat, Path, Token, Type};

use crate::gate::{call_at, gate, gated, require};
use crate::options::unknown;
use crate::tokens::source_text;

const NOT_A_STATE: &str = "`{}` is not a resource; a state is an enum with `#[derive(Resource)]`";
const NOT_HASHED: &str =
    "`each_value` must tell the values of `{}` apart; derive `PartialEq`, `Eq` and `Hash` for it";

pub struct State {
    /// The name of a `StateTrigger`.
    trigger: &'static str,
    resource: Path,
    pattern: Pat,
    each_value: bool,
}

impl State {
    /// Reads `Mode::Level(_)`, or `Mode::Level(_), each_value`.
    pub fn parse(attribute: &Attribute, trigger: &'static str) -> syn::Result<Self> {
        attribute.parse_args_with(|input: ParseStream<'_>| {
            let pattern = Pat::parse_multi(input)?;
            let resource = enum_of(&pattern).ok_or_else(|| {
                let message = "name a variant with its enum, such as `Mode::Playing`";
                syn::Error::new_spanned(&pattern, message)
            })?;
            let option: Option<Ident> = match input.parse::<Option<Token![,]>>()? {
                Some(_) => input.parse()?,
                None => None,
            };
            match &option {
                Some(option) if option != "each_value" => {
                    Err(unknown(option, ["each_value"].into_iter()))
                }
                Some(option) if trigger == "While" => {
                    let message = "`each_value` goes in `on_enter` or `on_exit`; remove this";
                    Err(syn::Error::new(option.span(), message))
                }
                _ => Ok(Self { trigger, resource, pattern, each_value: option.is_some() }),
            }
        })
    }

    /// The checks that a stage's state is a resource which the schema always has.
    pub fn checks(&self, schema: &Type) -> TokenStream {
        let message = format!(
            "the schema `{}` has no resource `{}` that always exists, as a state must; add it to `resources(..)`, without `external`",
            source_text(schema),
            source_text(&self.resource),
        );
        let is_hashed = self.each_value.then(|| require(&self.resource, "HASH_EQ", NOT_HASHED));
        let is_listed = self.always_in(&quote!(#schema), &message);
        quote!(#is_listed #is_hashed)
    }

    fn always_in(&self, schema: &TokenStream, message: &str) -> TokenStream {
        let resource = &self.resource;
        let is_resource = require(resource, "RESOURCE", NOT_A_STATE);
        let is_in_schema = quote!(<__ecs::Probe<#resource, #schema>>::ALWAYS_IN);
        let is_listed = call_at(resource, "emit_error_unless", quote!(#is_in_schema, #message));
        quote!(#is_resource let () = #is_listed;)
    }

    /// A stage's trigger, and its test of a world.
    pub fn of_stage(&self) -> TokenStream {
        let (trigger, pattern) = (format_ident!("{}", self.trigger), &self.pattern);
        let resource = gated(&self.resource);
        let state = quote!(__world.resource::<#resource>());
        let value = match self.each_value {
            true => quote!(__ecs::state_value(#state)),
            false => quote!(__ecs::ANY_VALUE),
        };
        quote!((__ecs::StateTrigger::#trigger, |__world| ::core::matches!(#state, #pattern).then(|| #value)))
    }

    /// The condition that tests an entry's state, and the items that it needs. `number` is unique
    /// within the macro call.
    pub fn of_entry(&self, number: usize) -> (Type, TokenStream) {
        let (name, pattern) = (format_ident!("__Pattern{number}"), &self.pattern);
        let message = format!(
            "`{}` may be absent, so it can't be a state; remove `external`",
            source_text(&self.resource)
        );
        // The list's own gate asks whether the condition is a system, so can't be part of it.
        let gate = gate(self.always_in(&quote!(__ecs::AnyWorld), &message));
        let resource = gated(&self.resource);
        let items = quote! {
            struct #name;

            const _: () = {
                #gate

                impl __ecs::StatePattern for #name {
                    type State = #resource;

                    fn matches(__state: &Self::State) -> ::core::primitive::bool {
                        ::core::matches!(__state, #pattern)
                    }
                }
            };
        };
        let span = Span::call_site().located_at(pattern.span());
        (Type::Verbatim(quote_spanned!(span=> __ecs::in_state<#name>)), items)
    }
}

/// The `Mode` of `Mode::Playing`.
fn enum_of(pattern: &Pat) -> Option<Path> {
    let variant = match pattern {
        Pat::Or(cases) => return enum_of(cases.cases.first()?),
        Pat::Path(syn::PatPath { path, .. })
        | Pat::Struct(syn::PatStruct { path, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { path, .. }) => path,
        _ => return None,
    };
    let segments = variant.segments.iter().take(variant.segments.len() - 1).cloned().collect();
    (variant.segments.len() > 1).then_some(Path { leading_colon: variant.leading_colon, segments })
}
