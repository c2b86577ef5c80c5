//! `#[derive(Resource)]`

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput};

use super::member::member_items;
use crate::alias::may_vary;
use crate::errors::{Errors, forbid_lifetimes};
use crate::gate::require;
use crate::generics::{GenericParams, static_type};
use crate::glue::scoped;
use crate::options::{Form, Options};

const OPTIONS: &[(&str, Form)] = &[
    ("external", Form::Flag),
    ("main_thread", Form::Flag),
    ("track", Form::Flag),
    ("transient", Form::Flag),
    ("version", Form::Number),
    ("from", Form::Types),
    ("name", Form::Text),
    ("was", Form::Texts),
    ("module", Form::Type),
];

const NOT_SHAREABLE: &str = "`{}` is not `Send + Sync`; add `#[resource(main_thread)]` to keep it and its systems on the calling thread";

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    if let Err(error) = forbid_lifetimes(&input.generics, "a resource") {
        errors.push(error);
    }
    let options = Options::of_attributes(&input.attrs, "resource", OPTIONS, &mut errors);
    let member_items = member_items(input, &options, TokenStream::new(), &mut errors);
    let GenericParams { declared, arguments, mut bounds, .. } = GenericParams::of_type(input);
    let this = static_type(input);
    let main_thread = options.flag("main_thread").is_some();
    if !arguments.is_empty() {
        bounds.extend(quote!(Self: 'static,));
        if !main_thread {
            bounds.extend(quote!(Self: ::core::marker::Send + ::core::marker::Sync,));
        }
    }
    // This check, or the bound above for a generic type, ensures that a resource which the pool's
    // threads can reach is `Send + Sync`.
    let check =
        (arguments.is_empty() && !main_thread).then(|| require(&this, "SEND_SYNC", NOT_SHAREABLE));
    let thread = if main_thread { quote!(MainThread) } else { quote!(AnyThread) };
    let external = options.flag("external").is_some();
    let existence = if external { quote!(External) } else { quote!(Listed) };
    let is_plain = is_plain(input);
    let tracked = options.flag("track").map(|track| {
        if external {
            errors.add(
                track,
                "an external resource may be absent, so it can't be tracked; remove one option",
            );
        }
        quote!(
            const TRACKED: ::core::primitive::bool = true;
        )
    });
    let glue = quote! {
        #check

        unsafe impl<#declared> __ecs::Resource for #this where #bounds {
            #member_items
            type Thread = __ecs::#thread;
            const EXTERNAL: ::core::primitive::bool = #external;
            const PLAIN: ::core::primitive::bool = #is_plain;
            #tracked
        }

        unsafe impl<#declared> __ecs::#existence for #this where #bounds {}
    };
    let glue = scoped(&options.krate, glue);
    Ok(quote!(#errors #glue))
}

/// A constant expression for whether the type or all of its fields are `Copy`.
fn is_plain(input: &DeriveInput) -> TokenStream {
    let itself = quote!(<__ecs::Probe<Self>>::COPY);
    let Data::Struct(data) = &input.data else { return itself };
    let types: Vec<_> = data.fields.iter().map(|field| &field.ty).collect();
    // Written again, a macro or a name of the glue's could give another type than the field's.
    if input.generics.lifetimes().next().is_some() || types.iter().any(may_vary) {
        return itself;
    }
    quote!(true #(&& <__ecs::Probe<#types>>::COPY)*)
}
