//! `#[derive(Component)]`

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput};

use crate::definition::definition;
use crate::gate::{gate, hush, require};
use crate::member::identity;
use crate::options::{Form, Options};
use crate::split;
use crate::syntax::{
    Errors, Parameters, forbid_lifetimes, outside, plain, scoped, split_on_cfg, static_type,
    written,
};

pub const OPTIONS: &[(&str, Form)] = &[
    ("split", Form::Flag),
    ("whole", Form::Flag),
    ("sparse", Form::Flag),
    ("toggle", Form::Flag),
    ("track", Form::Flag),
    ("previous", Form::Flag),
    ("key", Form::Flag),
    ("index", Form::Flag),
    ("requires", Form::Types),
    ("excludes", Form::Types),
    ("transient", Form::Flag),
    ("version", Form::Number),
    ("from", Form::Types),
    ("name", Form::Text),
    ("module", Form::Type),
];

const NOT_SHAREABLE: &str = "`{}` is not `Send + Sync`, as a component must be; use `Arc` for `Rc` and a `Mutex` or an atomic for a `Cell`, or keep the value in a `#[resource(main_thread)]`";

const NOT_CLONE: &str = "`{}` is not `Clone`, so its previous value can't be kept; derive `Clone`, or remove `previous`";

const NOT_HASHABLE: &str = "`{}` is not `Hash + Eq`, so it can't be looked up; derive `PartialEq`, `Eq` and `Hash`, and keep a float as an integer";

#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Guessed,
    Split,
    Whole,
    Sparse,
}

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    let options = Options::of_attributes(&input.attrs, "component", OPTIONS, &mut errors);
    let attributes = input.attrs.iter().filter(|attribute| attribute.path().is_ident("component"));
    let (krate, bare) = (&options.krate, DeriveInput { attrs: Vec::new(), ..input.clone() });
    let again = |attributes| quote!(#krate::__private::component! { #attributes #bare });
    if let Some(calls) = split_on_cfg(&quote!(#(#attributes)*), again) {
        return Ok(calls);
    }

    let mut storage = storage(input, &options, &mut errors);
    if let Err(error) = forbid_lifetimes(&input.generics, "a component") {
        errors.push(error);
        storage = Storage::Whole;
    }
    let parameters = Parameters::of_type(input);
    let (declared, this) = (&parameters.declared, static_type(input));

    let mut bounds = parameters.bounds.clone();
    let (mut checks, mut taint) = (None, TokenStream::new());
    if parameters.is_empty() {
        checks = Some(gate(require(&this, "SEND_SYNC", NOT_SHAREABLE)));
        bounds.extend(hush());
        // This makes `NAME` an error too, which closes the gate of a schema that lists it.
        taint = quote!(let _: ::core::option::Option<__Gate> = ::core::option::Option::None;);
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
    let identity = identity(input, &options, taint, &mut errors);
    let (layout, mut extras) = match (&input.data, storage) {
        (Data::Struct(data), Storage::Guessed)
            if parameters.is_empty() && !data.fields.is_empty() =>
        {
            let scalars = quote!(<__ecs::Probe<#this, __ecs::Guessed>>::SCALARS);
            let layout = choose(quote!(__ecs::splits_by_default(#scalars)), quote!(__ecs::Guessed));
            (layout, split::guessed(input, &data.fields))
        }
        (Data::Struct(data), Storage::Split) if parameters.is_empty() => {
            // If it can't be split, that is reported once, and it falls back to whole.
            let splits = quote!(<__ecs::Probe<#this, __ecs::Declared>>::SPLITS);
            (choose(splits, quote!(__ecs::Declared)), split::declared(input, &data.fields))
        }
        (Data::Struct(data), Storage::Split) => {
            bounds.extend(quote!(Self: __ecs::Split,));
            (quote!(__ecs::Fieldwise<__ecs::Declared>), split::declared(input, &data.fields))
        }
        _ => (quote!(__ecs::Whole), TokenStream::new()),
    };

    let (sparse, toggle) = (storage == Storage::Sparse, options.flag("toggle").is_some());
    if matches!(storage, Storage::Split | Storage::Whole) {
        extras.extend(quote!(impl<#declared> __ecs::Sliceable for #this where #bounds {}));
    }
    let (tracked, previous) = (options.flag("track").is_some(), options.flag("previous"));
    let tracking = tracked.then(|| {
        extras.extend(quote!(impl<#declared> __ecs::Tracked for #this where #bounds {}));
        let keeps_previous = previous.is_some();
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
            const CLONE: ::core::option::Option<fn(&Self) -> Self> = #clone;
        }
    });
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
    let definition = (storage == Storage::Guessed).then(|| definition(input));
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
            #identity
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

/// The item `FIELDS`, for a struct that has any.
fn fields(input: &DeriveInput) -> Option<TokenStream> {
    let Data::Struct(syn::DataStruct { fields, .. }) = &input.data else { return None };
    let described = fields.iter().enumerate().map(|(position, field)| {
        let name = field.ident.as_ref().map_or_else(|| position.to_string(), plain);
        let ty = written(&field.ty);
        quote!((#name, #ty))
    });
    let text = quote!(&'static ::core::primitive::str);
    (!fields.is_empty())
        .then(|| quote!(const FIELDS: &'static [(#text, #text)] = &[#(#described),*];))
}

fn choose(splits: TokenStream, by: TokenStream) -> TokenStream {
    quote!(<__ecs::If<{ #splits }> as __ecs::Choose<#by>>::Layout)
}

fn storage(input: &DeriveInput, options: &Options, errors: &mut Errors) -> Storage {
    let [split, whole, sparse] = ["split", "whole", "sparse"].map(|name| options.flag(name));
    match (split, whole.or(sparse)) {
        (Some(split), Some(other)) => {
            errors
                .add(split, format!("a component can't be both `split` and `{other}`; remove one"));
        }
        (Some(split), None) if !matches!(input.data, Data::Struct(_)) => {
            errors.add(split, "only a struct can be split; store this `whole`");
            return Storage::Whole;
        }
        (Some(_), None) => return Storage::Split,
        (None, _) => {}
    }
    match (sparse, whole) {
        (Some(_), _) => Storage::Sparse,
        (None, Some(_)) => Storage::Whole,
        (None, None) => Storage::Guessed,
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
        let name = written(other);
        let problem = if name == "Self" || input.ident == name {
            "a component can't exclude itself".to_owned()
        } else if required.iter().any(|required| written(required) == name) {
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
    rules.map(|(other, requires)| (outside(other, input), requires)).unzip()
}
