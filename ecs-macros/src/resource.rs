//! `#[derive(Resource)]`

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::DeriveInput;

use crate::member::identity;
use crate::options::{Form, Options};
use crate::syntax::{Errors, Parameters, forbid_lifetimes, scoped};

const OPTIONS: &[(&str, Form)] = &[
    ("external", Form::Flag),
    ("main_thread", Form::Flag),
    ("name", Form::Text),
    ("module", Form::Type),
];

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    forbid_lifetimes(&input.generics, "a resource")?;
    let mut errors = Errors::default();
    let options = Options::of_attributes(&input.attrs, "resource", OPTIONS, &mut errors);
    let identity = identity(input, &options, &mut errors);
    let Parameters { declared, arguments, mut bounds, .. } = Parameters::of_type(input);
    let name = &input.ident;
    let main_thread = options.flag("main_thread").is_some();
    if !arguments.is_empty() {
        bounds.extend(quote!(Self: 'static,));
        if !main_thread {
            bounds.extend(quote!(Self: ::core::marker::Send + ::core::marker::Sync,));
        }
    }
    let thread = if main_thread {
        quote!(__ecs::MainThread)
    } else {
        quote_spanned!(name.span()=> __ecs::AnyThread)
    };
    let external = options.flag("external").is_some();
    let existence = if external { quote!(External) } else { quote!(Listed) };
    let glue = quote! {
        unsafe impl<#declared> __ecs::Resource for #name<#arguments> where #bounds {
            #identity
            type Thread = #thread;
            const EXTERNAL: bool = #external;
        }

        unsafe impl<#declared> __ecs::#existence for #name<#arguments> where #bounds {}
    };
    let glue = scoped(&options.krate, glue);
    Ok(quote!(#errors #glue))
}
