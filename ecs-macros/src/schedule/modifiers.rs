//! The attributes that say when a stage or an entry runs, and for how long.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::ParseStream;
use syn::{Attribute, Expr, Meta, Token, Type};

use super::state::State;
use crate::errors::Errors;
use crate::gate::call_at;
use crate::options::{Form, Options, unknown};

const ANYWHERE: [&str; 2] = ["run_if", "budget"];
const RATES: [&str; 3] = ["once", "every", "fixed"];
const STATES: [&str; 3] = ["in_state", "on_enter", "on_exit"];
const BUDGET: &[(&str, Form)] =
    &[("items", Form::Number), ("time", Form::Number), ("shared", Form::Flag)];
const FIXED: &[(&str, Form)] = &[("hz", Form::Number), ("catch_up", Form::Number)];

#[derive(Default)]
pub struct Modifiers {
    /// For each `run_if`, its conditions with their results. One must give its result for the entry to run.
    pub conditions: Vec<Vec<(Type, bool)>>,
    pub budget: Option<TokenStream>,
    rate: Option<TokenStream>,
    /// The state of a stage, and that of an entry or a group.
    state: Option<State>,
    pub entry_state: Option<State>,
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
            "in_state" if !on_stage && self.entry_state.is_some() => {
                return fail("an entry has one state; add a `run_if` for more");
            }
            "in_state" if !on_stage => self.entry_state = Some(State::parse(attribute, "While")?),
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
            "run_if" => self.conditions.push(attribute.parse_args_with(alternatives)?),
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
            "in_state" => self.state = Some(State::parse(attribute, "While")?),
            "on_enter" => self.state = Some(State::parse(attribute, "Enter")?),
            "on_exit" => self.state = Some(State::parse(attribute, "Exit")?),
            _ => return Err(unknown(name, ANYWHERE.into_iter().chain(RATES).chain(STATES))),
        }
        Ok(())
    }

    /// The checks on the stage's state, for `__Gate`.
    pub fn checks(&self, schema: &Type) -> Option<TokenStream> {
        Some(self.state.as_ref()?.checks(schema))
    }

    /// The last arguments of `StageInfo::nth`.
    pub fn timing(&self) -> TokenStream {
        let rate = self.rate.clone().unwrap_or_else(|| quote!(__ecs::Rate::EachTick));
        let state = optional(self.state.as_ref().map(State::of_stage));
        quote!(#rate, #state)
    }
}

/// Reads `a || !b`.
fn alternatives(input: ParseStream<'_>) -> syn::Result<Vec<(Type, bool)>> {
    let advice = "expected the name of a `#[condition]`, or `a || b`; if both must hold, repeat `#[run_if(..)]`";
    let mut conditions = Vec::new();
    loop {
        let negated = input.parse::<Option<Token![!]>>()?.is_some();
        let condition = input.parse().ok().filter(|_| input.is_empty() || input.peek(Token![||]));
        conditions.push((condition.ok_or_else(|| input.error(advice))?, !negated));
        if input.parse::<Option<Token![||]>>()?.is_none() {
            return Ok(conditions);
        }
    }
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
