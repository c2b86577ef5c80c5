//! `#[derive(SystemParam)]`

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::DeriveInput;

use crate::alias;
use crate::composite::Composite;
use crate::syntax::{Parameters, state_wrapper};

const NOT_A_FIELD: &str = "`{}` can't be a field of a custom parameter, which holds resources, queries, commands and `Local`s; put terms in a `Query`, or derive `QueryData`";

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    Composite::expand(input, "system_param", "a custom parameter", |param| {
        let Parameters { declared, arguments, bounds, .. } = &param.parameters;
        let tuple = param.tuple("'__a");
        let alias =
            alias::define(&format_ident!("__Fields"), &quote!('__a,), &param.parameters, &tuple);
        let (fields, checks) =
            param.checked(quote!(__Fields<'static, #arguments>), "TERMLESS", NOT_A_FIELD);
        let (this, lent) = (param.named("'__x"), param.named("'__a"));
        let (pattern, assembled) = param.assembly();
        let state =
            state_wrapper(&quote!(<#fields as __ecs::SystemParam>::State), &param.parameters);
        quote! {
            #alias
            #checks

            #state

            impl<#declared> __State<#arguments> where #bounds {
                #[inline(always)]
                unsafe fn assemble<'__a>(__fields: <#fields as __ecs::SystemParam>::Item<'__a>, _: &'__a ()) -> #lent {
                    // One alias names both, so they differ only in the lifetimes within a query's terms.
                    let #pattern = unsafe { __ecs::relabel::<'__a, #fields, __Fields<'__a, #arguments>>(__fields) };
                    #assembled
                }
            }

            impl<'__x, #declared> __ecs::SystemParam for #this where #bounds {
                type Item<'__a> = #lent;
                type Data = ();
                type Input = ();
                type State = __State<#arguments>;
            }

            unsafe impl<'__x, #declared __S: __ecs::Members> __ecs::ParamIn<__S> for #this
            where
                #fields: __ecs::ParamIn<__S>,
                #bounds
            {
                const ACCESS: &'static __ecs::Access = __ecs::termless_access::<__S, #fields>();
                const MATCHER: () = ();

                #[inline(always)]
                unsafe fn lend<'__a>(__state: &'__a mut Self::State, __from: __ecs::Lender<'__a>, (): ()) -> Self::Item<'__a> {
                    unsafe { <__State<#arguments>>::assemble(__ecs::lend_whole::<__S, #fields>(&mut __state.0, __from), &()) }
                }

                fn apply(__state: &mut Self::State, __turn: &mut __ecs::Turn<'_, __S>)
                where
                    __S: __ecs::Schema,
                {
                    <#fields as __ecs::ParamIn<__S>>::apply(&mut __state.0, __turn);
                }
            }
        }
    })
}
