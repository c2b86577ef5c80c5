//! `#[derive(QueryData)]`

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error};

use super::composite::{Composite, Form};
use crate::generics::GenericParams;

const MOST_VARIANTS: usize = 16;
const NOT_A_FIELD: &str = "`{}` can't be a field of a query item; write `Ref<'a, C>` for `&C` and `Mut<'a, C>` for `&mut C`, which work for every layout";

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    Composite::expand(input, "query_data", "a query item", forms(input)?, |item| {
        let GenericParams { declared, bounds, .. } = &item.parameters;
        let (fields, checks) = item.checked(terms(&item.forms), "FIELD", NOT_A_FIELD);
        let (this, item_type) = (item.named("'__x"), item.named("'__a"));
        let assembled = assembly(&item.forms);
        quote! {
            #checks

            impl<'__x, #declared> __ecs::NamedTerm for #this where #bounds {
                type Fields = #fields;
                type WithLifetime<'__a> = #item_type;

                #[inline(always)]
                fn from_item<'__a>(__fields: <#fields as __ecs::QueryData>::Item<'__a>) -> <Self as __ecs::NamedTerm>::WithLifetime<'__a> {
                    #assembled
                }

                #[inline(always)]
                fn from_arg<'__a>(__fields: <#fields as __ecs::QueryData>::Arg<'__a>) -> <Self as __ecs::NamedTerm>::WithLifetime<'__a> {
                    #assembled
                }
            }

            __ecs::named_term!(['__x, #declared] #this where [#bounds]);
        }
    })
}

/// The struct, or each variant of the enum. There is at least one.
fn forms(input: &DeriveInput) -> syn::Result<Vec<Form<'_>>> {
    let variants = match &input.data {
        Data::Struct(data) => return Ok(vec![Form::of_struct(input, &data.fields)]),
        Data::Enum(data) => &data.variants,
        Data::Union(data) => {
            let message = "only a struct or an enum can be a query item";
            return Err(Error::new_spanned(data.union_token, message));
        }
    };
    if variants.is_empty() {
        let message = "a query item with no variants can never match; add one";
        return Err(Error::new_spanned(&input.ident, message));
    }
    if let Some(extra) = variants.iter().nth(MOST_VARIANTS) {
        let message = "a query item has at most 16 variants; nest some in another";
        return Err(Error::new_spanned(extra, message));
    }
    Ok(variants.iter().map(|variant| Form::of_variant(input, variant)).collect())
}

/// The term that the item stands for: the tuple of a form's fields, or else that of a later form.
fn terms(forms: &[Form<'_>]) -> TokenStream {
    let tuples = forms.iter().rev().map(|form| form.tuple("'static"));
    tuples.reduce(|later, tuple| quote!(__ecs::Either<#tuple, #later>)).unwrap_or_default()
}

/// An expression that makes the item of `__fields`, which is what its `terms` give.
fn assembly(forms: &[Form<'_>]) -> TokenStream {
    let arms = forms.iter().enumerate().map(|(at, form)| {
        let (mut pattern, assembled) = form.assembly();
        if at + 1 < forms.len() {
            pattern = quote!(__ecs::Either::First(#pattern));
        }
        let pattern = (0..at).fold(pattern, |inner, _| quote!(__ecs::Either::Second(#inner)));
        quote!(#pattern => #assembled,)
    });
    quote!(match __fields { #(#arms)* })
}
