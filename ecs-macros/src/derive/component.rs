//! `#[derive(Component)]`

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput};

use super::layout_facts::definition;
use super::member::member_items;
use super::scalars;
use crate::cfg::split_on_cfg;
use crate::errors::{Errors, forbid_lifetimes};
use crate::gate::{gate, gate_bound, require};
use crate::generics::{GenericParams, replace_self, static_type};
use crate::glue::scoped;
use crate::options::{Form, Options};
use crate::tokens::{name_text, source_text};

pub const OPTIONS: &[(&str, Form)] = &[
    ("split", Form::Flag),
    ("whole", Form::Flag),
    ("sparse", Form::Flag),
    ("toggle", Form::Flag),
    ("track", Form::Flag),
    ("previous", Form::Flag),
    ("expire", Form::Flag),
    ("key", Form::Flag),
    ("index", Form::Flag),
    ("requires", Form::Types),
    ("excludes", Form::Types),
    ("transient", Form::Flag),
    ("version", Form::Number),
    ("from", Form::Types),
    ("name", Form::Text),
    ("was", Form::Texts),
    ("module", Form::Type),
];

const NOT_SHAREABLE: &str = "`{}` is not `Send + Sync`, as a component must be; use `Arc` for `Rc` and a `Mutex` or an atomic for a `Cell`, or keep the value in a `#[resource(main_thread)]`";

const NOT_CLONE: &str = "`{}` is not `Clone`, so its previous value can't be kept; derive `Clone`, or remove `previous`";

const NOT_HASHABLE: &str = "`{}` is not `Hash + Eq`, so it can't be looked up; derive `PartialEq`, `Eq` and `Hash`, and keep a float as an integer";

#[derive(Clone, Copy, PartialEq)]
enum LayoutOption {
    Guessed,
    Split,
    Whole,
    Sparse,
}

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    let options = Options::of_attributes(&input.attrs, "component", OPTIONS, &mut errors);
    let attributes = input.attrs.iter().filter(|attribute| attribute.path().is_ident("component"));
    let expand_again = |attributes| {
        let (krate, item) = (&options.krate, DeriveInput { attrs: Vec::new(), ..input.clone() });
        quote!(#krate::__private::component! { #attributes #item })
    };
    if let Some(calls) = split_on_cfg(&quote!(#(#attributes)*), expand_again) {
        return Ok(calls);
    }

    let mut layout_option = layout_option(input, &options, &mut errors);
    if let Err(error) = forbid_lifetimes(&input.generics, "a component") {
        errors.push(error);
        layout_option = LayoutOption::Whole;
    }
    let parameters = GenericParams::of_type(input);
    let (declared, this) = (&parameters.declared, static_type(input));

    let mut bounds = parameters.bounds.clone();
    let (mut checks, mut use_of_gate) = (None, TokenStream::new());
    if parameters.is_empty() {
        checks = Some(gate(require(&this, "SEND_SYNC", NOT_SHAREABLE)));
        bounds.extend(gate_bound());
        // If the gate fails, this statement makes `NAME` an error too. A schema that lists the
        // component then reports nothing more.
        use_of_gate = quote!(let _: ::core::option::Option<__Gate> = ::core::option::Option::None;);
    } else {
        bounds.extend(quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static,));
    }
    let (key, index) = (options.flag("key"), options.flag("index"));
    if let (Some(_), Some(index)) = (key, index) {
        errors.add(index, "a `key` is an index whose values are unique; remove one");
    }
    if key.or(index).is_some() && !parameters.is_empty() {
        bounds.extend(quote!(Self: ::core::hash::Hash + ::core::cmp::Eq,));
    }
    let member_items = member_items(input, &options, use_of_gate, &mut errors);
    let (layout, mut extras) = match (&input.data, layout_option) {
        (Data::Struct(data), LayoutOption::Guessed)
            if parameters.is_empty() && !data.fields.is_empty() =>
        {
            let count = quote!(<__ecs::Probe<#this, __ecs::Guessed>>::SCALARS);
            let layout = choose(quote!(__ecs::splits_by_default(#count)), quote!(__ecs::Guessed));
            (layout, scalars::guessed(input, &data.fields))
        }
        (Data::Struct(data), LayoutOption::Split) if parameters.is_empty() => {
            // A struct that can't be split gets one error, and the whole layout.
            let splits = quote!(<__ecs::Probe<#this, __ecs::Declared>>::SPLITS);
            (choose(splits, quote!(__ecs::Declared)), scalars::declared(input, &data.fields))
        }
        (Data::Struct(data), LayoutOption::Split) => {
            bounds.extend(quote!(Self: __ecs::Split,));
            (quote!(__ecs::Fieldwise<__ecs::Declared>), scalars::declared(input, &data.fields))
        }
        _ => (quote!(__ecs::Whole), TokenStream::new()),
    };

    let (sparse, toggle) =
        (layout_option == LayoutOption::Sparse, options.flag("toggle").is_some());
    if matches!(layout_option, LayoutOption::Split | LayoutOption::Whole) {
        extras.extend(quote!(impl<#declared> __ecs::Sliceable for #this where #bounds {}));
    }
    let (tracked, previous) = (options.flag("track").is_some(), options.flag("previous"));
    let tracking = tracked.then(|| {
        extras.extend(quote!(impl<#declared> __ecs::Tracked for #this where #bounds {}));
        let (keeps_previous, expires) = (previous.is_some(), options.flag("expire").is_some());
        let clone = match keeps_previous {
            true if !parameters.is_empty() => {
                quote!(::core::option::Option::Some(<Self as ::core::clone::Clone>::clone))
            }
            _ => quote!(<__ecs::Probe<Self>>::CLONER),
        };
        if keeps_previous && parameters.is_empty() {
            let check = require(&this, "CLONE", NOT_CLONE);
            extras.extend(quote!(const _: () = { #check };));
        }
        quote! {
            const TRACKED: ::core::primitive::bool = true;
            const KEEPS_PREVIOUS: ::core::primitive::bool = #keeps_previous;
            const EXPIRES: ::core::primitive::bool = #expires;
            const CLONE: ::core::option::Option<fn(&Self) -> Self> = #clone;
        }
    });
    if let Some(expire) = options.flag("expire").filter(|_| !tracked) {
        errors.add(expire, "only a tracked component has changes that can expire; add `track`");
    }
    if let Some(previous) = previous.filter(|_| !tracked) {
        errors.add(previous, "only a tracked component has previous values; add `track`");
    }
    let indexing = key.or(index).map(|_| {
        extras.extend(quote!(#[diagnostic::do_not_recommend] impl<#declared> __ecs::Indexed for #this where #bounds {}));
        extras.extend(key.map(|_| quote!(#[diagnostic::do_not_recommend] impl<#declared> __ecs::Key for #this where #bounds {})));
        if parameters.is_empty() {
            let check = require(&this, "HASH_EQ", NOT_HASHABLE);
            extras.extend(quote!(const _: () = { #check };));
        }
        let role = if key.is_some() { quote!(Key) } else { quote!(Index) };
        quote! {
            const ROLE: __ecs::Role = __ecs::Role::#role;
            const COMPARE: ::core::option::Option<__ecs::Compare<Self>> = <__ecs::Probe<Self>>::COMPARE;
        }
    });
    let fields = fields(input);
    let definition = (layout_option == LayoutOption::Guessed).then(|| definition(input));
    let (others, requires) = rules(input, &options, &mut errors);
    let rules = if others.is_empty() {
        quote!(())
    } else {
        extras.extend(quote! {
            impl<#declared __S> __ecs::RulesIn<__S> for #this
            where
                __S: __ecs::Has<Self> #(+ __ecs::Has<#others>)*,
                #bounds
            {
                const RULES: &'static [__ecs::Rule] = &[#(__ecs::rule::<__S, Self, #others>(#requires)),*];
            }
        });
        quote!(Self)
    };

    let glue = quote! {
        #checks

        unsafe impl<#declared> __ecs::Component for #this where #bounds {
            #member_items
            type Layout = #layout;
            type Presence = __ecs::Stored<#sparse, #toggle>;
            type Rules = #rules;
            #fields
            #definition
            #tracking
            #indexing
        }

        #extras
    };
    let glue = scoped(&options.krate, glue);
    Ok(quote!(#errors #glue))
}

/// The item `FIELDS`, for a struct that has fields.
fn fields(input: &DeriveInput) -> Option<TokenStream> {
    let Data::Struct(syn::DataStruct { fields, .. }) = &input.data else { return None };
    let described = fields.iter().enumerate().map(|(position, field)| {
        let name = field.ident.as_ref().map_or_else(|| position.to_string(), name_text);
        let ty = source_text(&field.ty);
        quote!((#name, #ty))
    });
    let text = quote!(&'static ::core::primitive::str);
    (!fields.is_empty())
        .then(|| quote!(const FIELDS: &'static [(#text, #text)] = &[#(#described),*];))
}

fn choose(splits: TokenStream, by: TokenStream) -> TokenStream {
    quote!(<__ecs::If<{ #splits }> as __ecs::Choose<#by>>::Layout)
}

fn layout_option(input: &DeriveInput, options: &Options, errors: &mut Errors) -> LayoutOption {
    let [split, whole, sparse] = ["split", "whole", "sparse"].map(|name| options.flag(name));
    match (split, whole.or(sparse)) {
        (Some(split), Some(other)) => {
            errors
                .add(split, format!("a component can't be both `split` and `{other}`; remove one"));
        }
        (Some(split), None) if !matches!(input.data, Data::Struct(_)) => {
            errors.add(split, "only a struct can be split; store this `whole`");
            return LayoutOption::Whole;
        }
        (Some(_), None) => return LayoutOption::Split,
        (None, _) => {}
    }
    match (sparse, whole) {
        (Some(_), _) => LayoutOption::Sparse,
        (None, Some(_)) => LayoutOption::Whole,
        (None, None) => LayoutOption::Guessed,
    }
}

/// The other component of each rule, and whether it is required or excluded.
fn rules(
    input: &DeriveInput,
    options: &Options,
    errors: &mut Errors,
) -> (Vec<TokenStream>, Vec<bool>) {
    let required = options.types("requires");
    let mut excluded = options.types("excludes");
    excluded.retain(|other| {
        let name = source_text(other);
        let problem = if name == "Self" || input.ident == name {
            "a component can't exclude itself".to_owned()
        } else if required.iter().any(|required| source_text(required) == name) {
            format!(
                "`{name}` is both required and excluded, so no entity could have this; remove one"
            )
        } else {
            return true;
        };
        errors.add(other, problem);
        false
    });
    let rules = required
        .iter()
        .map(|other| (other, true))
        .chain(excluded.iter().map(|other| (other, false)));
    rules.map(|(other, requires)| (replace_self(other, input), requires)).unzip()
}
