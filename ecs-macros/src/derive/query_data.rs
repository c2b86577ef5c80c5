//! `#[derive(QueryData)]`

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use super::composite::Composite;
use crate::generics::GenericParams;

const NOT_A_FIELD: &str = "`{}` can't be a field of a query item; write `Ref<'a, C>` for `&C` and `Mut<'a, C>` for `&mut C`, which work for every layout";

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    Composite::expand(input, "query_data", "a query item", |item| {
        let GenericParams { declared, bounds, .. } = &item.parameters;
        let (fields, checks) = item.checked(item.tuple("'static"), "FIELD", NOT_A_FIELD);
        let (this, item_type) = (item.named("'__x"), item.named("'__a"));
        let (pattern, assembled) = item.assembly();
        quote! {
            #checks

            impl<'__x, #declared> __ecs::NamedTerm for #this where #bounds {
                type Fields = #fields;
                type WithLifetime<'__a> = #item_type;

                #[inline(always)]
                fn from_item<'__a>(#pattern: <#fields as __ecs::QueryData>::Item<'__a>) -> Self::WithLifetime<'__a> {
                    #assembled
                }

                #[inline(always)]
                fn from_arg<'__a>(#pattern: <#fields as __ecs::QueryData>::Arg<'__a>) -> Self::WithLifetime<'__a> {
                    #assembled
                }
            }

            __ecs::named_term!(['__x, #declared] #this where [#bounds]);
        }
    })
}
