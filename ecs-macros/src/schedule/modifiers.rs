//! The attributes that say when a stage or an entry runs, and for how long.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::ParseStream;
use syn::{Attribute, Expr, Meta, Pat, Path, Token, Type};

use crate::errors::Errors;
use crate::gate::{call_at, gated, require};
use crate::options::{Form, Options, unknown};
use crate::tokens::source_text;

const ANYWHERE: [&str; 2] = ["run_if", "budget"];
const RATES: [&str; 3] = ["once", "every", "fixed"];
const STATES: [&str; 3] = ["in_state", "on_enter", "on_exit"];
const BUDGET: &[(&str, Form)] =
    &[("items", Form::Number), ("time", Form::Number), ("shared", Form::Flag)];
const FIXED: &[(&str, Form)] = &[("hz", Form::Number), ("catch_up", Form::Number)];
const NOT_A_STATE: &str = "`{}` is not a resource; a state is an enum with `#[derive(Resource)]`";

#[derive(Default)]
pub struct Modifiers {
    /// Each condition, and the result that it must give for the entry to run.
    pub conditions: Vec<(Type, bool)>,
    pub budget: Option<TokenStream>,
    rate: Option<TokenStream>,
    state: Option<State>,
}

struct State {
    trigger: TokenStream,
    resource: Path,
    pattern: Pat,
}

impl Modifiers {
    /// Removes the modifiers from `attributes`, and leaves the compiler's built-in attributes.
    pub fn take(attributes: &mut Vec<Attribute>, on_stage: bool, errors: &mut Errors) -> Self {
        let mut modifiers = Self::default();
        attributes.retain(|attribute| {
            let Some(name) = attribute.path().get_ident() else { return true };
            if ["cfg", "doc", "allow", "deprecated"].iter().any(|builtin| name == builtin) {
                return true;
            }
            if let Err(error) = modifiers.read(attribute, name, on_stage, errors) {
                errors.push(error);
            }
            false
        });
        modifiers
    }

    fn read(
        &mut self,
        attribute: &Attribute,
        name: &syn::Ident,
        on_stage: bool,
        errors: &mut Errors,
    ) -> syn::Result<()> {
        let word = name.to_string();
        let fail = |message: &str| Err(syn::Error::new_spanned(&attribute.meta, message));
        let (is_rate, is_state) = (RATES.contains(&&*word), STATES.contains(&&*word));
        let mut options =
            |known| Options::of_attributes(std::slice::from_ref(attribute), &word, known, errors);
        match &*word {
            _ if (is_rate || is_state) && !on_stage => {
                return fail(
                    "this goes on a stage of a schedule; give the system a stage of its own",
                );
            }
            _ if is_rate && self.rate.is_some() => {
                return fail("a stage has one of `once`, `every` and `fixed`; remove one");
            }
            _ if is_state && self.state.is_some() => {
                return fail("a stage has one state; add a `run_if` for more");
            }
            "budget" if self.budget.is_some() => {
                return fail("give all the limits in one `#[budget(..)]`");
            }
            "run_if" => self.conditions.push(attribute.parse_args_with(condition)?),
            "budget" => {
                if attribute.meta.require_list()?.tokens.is_empty() {
                    return fail("a budget needs `items = ..`, `time = ..` or `shared`");
                }
                let options = options(BUDGET);
                let (items, time) = (
                    optional(options.number("items").map(integer)),
                    optional(options.number("time")),
                );
                let shared = options.flag("shared").is_some();
                self.budget =
                    Some(call_at(&attribute.meta, "budget", quote!(#items, #time, #shared)));
            }
            "once" if matches!(attribute.meta, Meta::Path(_)) => {
                self.rate = Some(quote!(__ecs::Rate::Once))
            }
            "once" => return fail("write this as `#[once]`"),
            "every" => {
                self.rate =
                    Some(call_at(&attribute.meta, "every", integer(&attribute.parse_args()?)))
            }
            "fixed" => {
                let options = options(FIXED);
                let Some(hertz) = options.number("hz") else {
                    return if errors.is_empty() {
                        fail("write this as `#[fixed(hz = 60)]`")
                    } else {
                        Ok(())
                    };
                };
                let catch_up = options.number("catch_up").map_or_else(|| quote!(4), integer);
                self.rate = Some(call_at(
                    &attribute.meta,
                    "fixed",
                    quote!((#hertz) as ::core::primitive::f64, #catch_up),
                ));
            }
            "in_state" => self.state = Some(State::parse(attribute, quote!(While))?),
            "on_enter" => self.state = Some(State::parse(attribute, quote!(Enter))?),
            "on_exit" => self.state = Some(State::parse(attribute, quote!(Exit))?),
            _ => return Err(unknown(name, ANYWHERE.into_iter().chain(RATES).chain(STATES))),
        }
        Ok(())
    }

    /// The checks that the stage's state is a resource which the schema always has, for `__Gate`.
    pub fn checks(&self, schema: &Type) -> Option<TokenStream> {
        let resource = &self.state.as_ref()?.resource;
        let is_resource = require(resource, "RESOURCE", NOT_A_STATE);
        let message = format!(
            "the schema `{}` has no resource `{}` that always exists, as a state must; add it to `resources(..)`, without `external`",
            source_text(schema),
            source_text(resource),
        );
        let is_in_schema = quote!(<__ecs::Probe<#resource, #schema>>::ALWAYS_IN);
        let is_listed = call_at(resource, "emit_error_unless", quote!(#is_in_schema, #message));
        Some(quote!(#is_resource let () = #is_listed;))
    }

    /// The last arguments of `StageInfo::nth`.
    pub fn timing(&self) -> TokenStream {
        let rate = self.rate.clone().unwrap_or_else(|| quote!(__ecs::Rate::EachTick));
        let state = optional(self.state.as_ref().map(|State { trigger, resource, pattern }| {
            let resource = gated(resource);
            quote!((__ecs::StateTrigger::#trigger, |__world| ::core::matches!(__world.resource::<#resource>(), #pattern)))
        }));
        quote!(#rate, #state)
    }
}

impl State {
    fn parse(attribute: &Attribute, trigger: TokenStream) -> syn::Result<Self> {
        let pattern = attribute.parse_args_with(Pat::parse_multi)?;
        let resource = enum_of(&pattern).ok_or_else(|| {
            syn::Error::new_spanned(
                &pattern,
                "name a variant with its enum, such as `Mode::Playing`",
            )
        })?;
        Ok(Self { trigger, resource, pattern })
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

fn condition(input: ParseStream<'_>) -> syn::Result<(Type, bool)> {
    let negated = input.parse::<Option<Token![!]>>()?.is_some();
    let condition = input.parse().ok().filter(|_| input.is_empty());
    let advice = "expected the name of one `#[condition]`; for several, repeat `#[run_if(..)]`";
    Ok((condition.ok_or_else(|| input.error(advice))?, !negated))
}

/// Casts the number to `i128`, so that a negative one reaches the library, which has a clear error
/// for it.
fn integer(number: &Expr) -> TokenStream {
    quote!((#number) as ::core::primitive::i128)
}

fn optional(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or_else(
        || quote!(::core::option::Option::None),
        |value| quote!(::core::option::Option::Some(#value)),
    )
}
