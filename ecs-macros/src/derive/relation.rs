//! `#[derive(Relation)]`

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use super::member::member_items;
use crate::errors::{Errors, forbid_lifetimes, struct_fields};
use crate::generics::{GenericParams, static_type};
use crate::glue::scoped;
use crate::options::{Form, Options};

const OPTIONS: &[(&str, Form)] = &[
    ("one_to_one", Form::Flag),
    ("one_to_many", Form::Flag),
    ("many_to_many", Form::Flag),
    ("acyclic", Form::Flag),
    ("cascade", Form::Flag),
    ("transient", Form::Flag),
    ("name", Form::Text),
    ("module", Form::Type),
];

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    if let Err(error) = forbid_lifetimes(&input.generics, "a relation") {
        errors.push(error);
    }
    let options = Options::of_attributes(&input.attrs, "relation", OPTIONS, &mut errors);
    let member_items = member_items(input, &options, TokenStream::new(), &mut errors);
    let GenericParams { declared, arguments, mut bounds, .. } = GenericParams::of_type(input);
    match struct_fields(input, "a relation") {
        // A generic relation needs a `PhantomData`.
        Ok(fields) if !fields.is_empty() && arguments.is_empty() => errors.add(
            fields,
            "a relation has no fields: `link` takes the target, and other data goes in a component",
        ),
        Ok(_) => {}
        Err(error) => errors.push(error),
    }
    let mut counts = ["one_to_one", "one_to_many", "many_to_many"]
        .into_iter()
        .filter_map(|name| options.flag(name));
    if let (Some(first), Some(second)) = (counts.next(), counts.next()) {
        errors
            .add(second, format!("a relation can't be both `{first}` and `{second}`; remove one"));
    }
    let [one_to_one, many_targets, acyclic, cascade] =
        ["one_to_one", "many_to_many", "acyclic", "cascade"]
            .map(|name| options.flag(name).is_some());
    let this = static_type(input);
    bounds.extend(quote!(Self: 'static,));
    let markers = [acyclic.then(|| quote!(Acyclic)), (!many_targets).then(|| quote!(SingleTarget))];
    let markers = markers.into_iter().flatten();
    let glue = quote! {
        impl<#declared> __ecs::Relation for #this where #bounds {
            #member_items
            const LINKING: __ecs::Linking = __ecs::Linking {
                many_sources: !#one_to_one,
                many_targets: #many_targets,
                acyclic: #acyclic,
                cascade: #cascade,
            };
        }

        #(#[diagnostic::do_not_recommend] impl<#declared> __ecs::#markers for #this where #bounds {})*
    };
    let glue = scoped(&options.krate, glue);
    Ok(quote!(#errors #glue))
}
