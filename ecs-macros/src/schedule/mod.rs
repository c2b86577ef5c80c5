//! `schedule!` and `systems!`. Both are called with the library's path in parentheses first.

mod list;
mod modifiers;
mod names;
mod state;

use proc_macro2::{Group, Ident, TokenStream};
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Token, Type, Visibility};

use self::list::{List, ListBuilder, list_impl, path_in_tree, tree};
use self::modifiers::Modifiers;
pub use self::names::{as_type, require_system};
use crate::cfg::{is_cfg_false, split_on_cfg};
use crate::errors::Errors;
use crate::gate::{NOT_A_SCHEMA, call_at, gate, gated, report_on_one_of, require};
use crate::glue::{key, scoped};
use crate::lints::allowed;
use crate::tokens::name_text;

/// A stage or a group: `name: [..]`.
struct NamedList {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    name: Ident,
    list: List,
    modifiers: Modifiers,
    errors: Errors,
}

impl Parse for NamedList {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        let expected =
            |error: syn::Error| syn::Error::new(error.span(), "expected `name: [system, ..]`");
        let name = input.parse().map_err(expected)?;
        input.parse::<Token![:]>().map_err(expected)?;
        Ok(Self {
            attributes,
            visibility,
            name,
            list: List::parse(input)?,
            modifiers: Modifiers::default(),
            errors: Errors::default(),
        })
    }
}

fn parse_named_lists(input: ParseStream<'_>, are_stages: bool) -> syn::Result<Vec<NamedList>> {
    let lists = input.parse_terminated(NamedList::parse, Token![,])?;
    let mut lists: Vec<_> =
        lists.into_iter().filter(|list| !is_cfg_false(&list.attributes)).collect();
    for list in &mut lists {
        list.modifiers = Modifiers::take(&mut list.attributes, are_stages, &mut list.errors);
    }
    Ok(lists)
}

struct Schedule {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    name: Ident,
    schema: Type,
    stages: Vec<NamedList>,
}

impl Parse for Schedule {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        let expected = |error: syn::Error| {
            syn::Error::new(error.span(), "expected `Name for Schema { stage: [system, ..] }`")
        };
        let name = input.parse().map_err(expected)?;
        input.parse::<Token![for]>().map_err(expected)?;
        let schema = input.parse().map_err(expected)?;
        let stages;
        syn::braced!(stages in input);
        Ok(Self { attributes, visibility, name, schema, stages: parse_named_lists(&stages, true)? })
    }
}

/// Reads the library's path, decides any `cfg`, and expands each item that `parse` finds.
fn expand_each<T>(
    input: TokenStream,
    this_macro: TokenStream,
    parse: fn(ParseStream<'_>) -> syn::Result<Vec<T>>,
    expand: fn(&TokenStream, &T) -> TokenStream,
) -> syn::Result<TokenStream> {
    let split = |input: ParseStream<'_>| {
        Ok((input.parse::<Group>()?.stream(), input.parse::<TokenStream>()?))
    };
    let (krate, input) = syn::parse::Parser::parse2(split, input)?;
    if let Some(calls) = split_on_cfg(&input, |input| quote!(#krate::#this_macro! { #input })) {
        return Ok(calls);
    }
    let items = syn::parse::Parser::parse2(parse, input)?;
    Ok(items.iter().map(|item| expand(&krate, item)).collect())
}

pub fn expand_schedule(input: TokenStream) -> syn::Result<TokenStream> {
    let schedules = |input: ParseStream<'_>| {
        let mut schedules: Vec<Schedule> = vec![input.parse()?];
        while !input.is_empty() {
            schedules.push(input.parse()?);
        }
        schedules.retain(|schedule| !is_cfg_false(&schedule.attributes));
        Ok(schedules)
    };
    expand_each(input, quote!(schedule), schedules, schedule)
}

pub fn expand_groups(input: TokenStream) -> syn::Result<TokenStream> {
    expand_each(input, quote!(systems), |input| parse_named_lists(input, false), group)
}

fn schedule(krate: &TokenStream, schedule: &Schedule) -> TokenStream {
    let Schedule { attributes, visibility, name, schema, stages } = schedule;
    let mut errors = Errors::default();
    let mut builder = ListBuilder::new(
        |system| quote!((<__ecs::Probe<#system, __S>>::NODE as __ecs::NodeOf<#system, __S>).0),
    );
    let (mut nodes, mut stage_lists) = (Vec::new(), TokenStream::new());
    for (position, stage) in stages.iter().enumerate() {
        let first = builder.systems.len();
        nodes.push(builder.list(&stage.modifiers, &stage.list));
        let tree = builder.state_tree(first..builder.systems.len());
        stage_lists.extend(list_impl(&quote!(__Stage<#position>), &tree));
    }
    // A stage's tree has a short name, since rustc goes through a type wherever it is written.
    let stage_state = |position: usize| quote!(__ecs::ListState<__Stage<#position>>);
    let calls = (0..stages.len()).map(|position| {
        let path = path_in_tree(position, stages.len());
        quote!(#position => __ecs::StateTree::call(
            &raw mut (*__state).0 #path,
            &mut __ecs::Caller::new::<Self, #position>(__run),
        ),)
    });
    let constants = stage_constants(stages, &mut errors);
    let state = builder.state(name, &tree((0..stages.len()).map(stage_state).collect()));
    let text = name_text(name);
    // Each entry has its own constant, so that each mistake is reported, and on its own entry.
    let checks = (builder.systems.iter().enumerate())
        .map(|(number, system)| call_at(system, "emit_error", quote!(&__check_entry(#number))));
    let timings = stages.iter().enumerate().map(|(position, stage)| {
        let timing = stage.modifiers.timing();
        quote!(__ecs::StageInfo::nth(__ROOT, #position, #timing))
    });
    let stage_names = stages.iter().map(|stage| name_text(&stage.name));
    let states = stages.iter().filter_map(|stage| stage.modifiers.checks(schema)).collect();
    let members = quote!(__ecs::check_members(__ROOT, <__S as __ecs::Schema>::MODULES));
    let members = report_on_one_of(members, &builder.systems);
    let gate = gate(TokenStream::from_iter([
        require(schema, "SCHEMA", NOT_A_SCHEMA),
        builder.checks(),
        states,
    ]));
    let schema = gated(schema);
    let glue = quote! {
        use __ecs::FallbackNode as _;

        #gate
        type __S = #schema;
        struct __Stage<const __POSITION: ::core::primitive::usize>;
        #stage_lists
        #state

        const __ROOT: &__ecs::Node = &__ecs::Node::list(0, __ecs::GroupKind::InOrder, &[#(#nodes),*]);
        const __STEPS: &[__ecs::Step] =
            &__ecs::plan::<{ __ecs::count_steps(__ROOT) }, { __ecs::count_members::<__S>() }>(__ROOT);
        const __STAGES: &[__ecs::StageInfo<__S>] = &[#(#timings),*];
        const _: () = { #members };

        const fn __check_entry(__number: ::core::primitive::usize) -> ::core::option::Option<__ecs::Diagnostic> {
            __ecs::check_entry(__ROOT, __STEPS, <__S as __ecs::Members>::RULES, __number)
        }
        #(const _: () = #checks;)*

        unsafe impl __ecs::Plan for #name {
            type Schema = __S;
            type State = __State;
            const NAME: &'static ::core::primitive::str = #text;
            const STAGES: &'static [__ecs::StageInfo<__S>] = __STAGES;
            const STAGE_NAMES: &'static [&'static ::core::primitive::str] = &[#(#stage_names),*];
            const STEPS: &'static [__ecs::Step] = __STEPS;

            #[inline]
            unsafe fn call_stage(__position: ::core::primitive::usize, __state: *mut __State, __run: __ecs::StageRun<'_>) {
                unsafe { match __position { #(#calls)* _ => {} } }
            }
        }

        impl #name {
            #constants

            /// The schedule, with each system's state at its default.
            pub fn new() -> Self {
                Self(::core::default::Default::default())
            }
        }

        impl ::core::default::Default for #name {
            fn default() -> Self {
                Self::new()
            }
        }

        impl<__C: __ecs::CloneOf<__ecs::Schedule<Self>>> ::core::clone::Clone for #name
        where
            __ecs::Schedule<Self>: __ecs::Same<Type = __C>,
        {
            #[inline]
            fn clone(&self) -> Self {
                Self(__C::clone_of(&self.0))
            }

            #[inline]
            fn clone_from(&mut self, __source: &Self) {
                __C::clone_to(&__source.0, &mut self.0);
            }
        }

        impl ::core::ops::Deref for #name {
            type Target = __ecs::Schedule<Self>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl ::core::ops::DerefMut for #name {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }

        impl ::core::fmt::Debug for #name {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(&self.0, __f)
            }
        }
    };
    let (glue, in_lists) = (scoped(krate, glue), &builder.errors);
    let in_stages = stages.iter().map(|stage| &stage.errors);
    let allowed = allowed(attributes.iter().chain(stages.iter().flat_map(|it| &it.attributes)));
    quote! {
        #(#in_stages)*
        #in_lists
        #(#attributes)*
        #visibility struct #name(#krate::Schedule<#name>);
        #allowed
        #glue
        #errors
    }
}

fn stage_constants(stages: &[NamedList], errors: &mut Errors) -> TokenStream {
    let mut constants = TokenStream::new();
    let mut taken = Vec::new();
    for (position, NamedList { attributes, visibility, name, .. }) in stages.iter().enumerate() {
        if !matches!(visibility, Visibility::Inherited) {
            errors.add(visibility, "a stage is as visible as its schedule; remove this");
        }
        let text = name_text(name);
        let constant = format_ident!("{}", text.to_uppercase());
        if taken.contains(&constant) {
            errors.add(
                name,
                format!("there is a stage `{text}` already; rename this one, or merge the two"),
            );
            continue;
        }
        let doc = format!("The stage `{text}`.");
        constants.extend(quote! {
            #(#attributes)*
            #[doc = #doc]
            pub const #constant: __ecs::Stage<Self> = __ecs::Stage::nth(#position, #text);
        });
        taken.push(constant);
    }
    constants
}

fn group(
    krate: &TokenStream,
    NamedList { attributes, visibility, name, list, modifiers, errors }: &NamedList,
) -> TokenStream {
    let mut builder = ListBuilder::new(|system| {
        let system = gated(system);
        quote!(<#system as __ecs::SystemIn<__S>>::NODE)
    });
    let (entry, in_lists) = (builder.list(modifiers, list), &builder.errors);
    let (gate, state) = (
        gate(builder.checks()),
        builder.state(name, &builder.state_tree(0..builder.systems.len())),
    );
    let systems = builder.systems.iter().map(|system| gated(&as_type(system)));
    let (text, key) = (name_text(name), key(name));
    let glue = quote! {
        #gate
        #state

        impl __ecs::System for #name {
            type Definition = Self;
        }

        unsafe impl __ecs::SystemDefinition for #name {
            type State = __State;
            const NAME: &'static ::core::primitive::str = #text;
            const KEY: ::core::primitive::u64 = #key;

            #[inline(always)]
            unsafe fn call(__state: *mut __State, __caller: &mut __ecs::Caller<'_>) {
                unsafe { __ecs::StateTree::call(__state, __caller) }
            }
        }

        unsafe impl<__S> __ecs::DefinitionIn<__S> for #name where #(#systems: __ecs::SystemIn<__S>,)* {
            const NODE: &'static __ecs::Node =
                &__ecs::Node::list(<Self as __ecs::SystemDefinition>::KEY, __ecs::GroupKind::InOrder, &[#entry]);
        }
    };
    let (allowed, glue) = (allowed(attributes), scoped(krate, glue));
    quote! {
        #(#attributes)*
        #[derive(::core::fmt::Debug)]
        #visibility enum #name {}
        #errors
        #in_lists
        #allowed
        #glue
    }
}
