//! `#[derive(SystemParam)]`

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::DeriveInput;

use super::composite::{Composite, Form};
use crate::alias;
use crate::errors::struct_fields;
use crate::generics::GenericParams;

const NOT_A_FIELD: &str = "`{}` can't be a field of a custom parameter, which holds resources, queries, commands and `Local`s; put terms in a `Query`, or derive `QueryData`";

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let what = "a custom parameter";
    let forms = vec![Form::of_struct(input, struct_fields(input, what)?)];
    Composite::expand(input, "system_param", what, forms, |param| {
        let GenericParams { declared, arguments, bounds, phantom } = &param.parameters;
        let param_generics = param.param_generics();
        let bounds = TokenStream::from_iter([bounds.clone(), param_generics.bounds()]);
        let (name, tuple) = (format_ident!("__Fields"), param.forms[0].tuple("'__a"));
        let alias = alias::define(&name, &quote!('__a,), &param.parameters, &tuple);
        let (fields, checks) =
            param.checked(quote!(__Fields<'static, #arguments>), "TERMLESS", NOT_A_FIELD);
        let (this, item_type) =
            (param.named("'__x"), param_generics.with_items(param.named("'__a")));
        let (pattern, assembled) = param.forms[0].assembly();

        let inner = quote!(<#fields as __ecs::SystemParam>::State);
        // A state is `'static`, so it can't be a wrapper over parameters that borrow.
        let (wrapper, state, unwrapped) = if param_generics.is_empty() {
            let wrapper = state_wrapper(&inner, &param.parameters);
            (Some(wrapper), quote!(__State<#arguments>), quote!(&mut __state.0))
        } else {
            (None, quote!(__Inner), quote!(__state))
        };
        let (state_parameter, state_bounds) = wrapper
            .is_none()
            .then(|| {
                let declared =
                    quote!(__Inner: ::core::default::Default + ::core::marker::Send + 'static);
                (declared, quote!(#inner: __ecs::Same<Type = __Inner>,))
            })
            .unzip();
        quote! {
            #alias
            #checks
            #wrapper

            struct __Assembler<#declared>(#phantom) where #bounds;

            impl<#declared> __Assembler<#arguments> where #bounds {
                #[inline(always)]
                unsafe fn assemble<'__a>(__fields: <#fields as __ecs::SystemParam>::Item<'__a>, _: &'__a ()) -> #item_type {
                    // One alias names both tuples, so they differ only in the lifetimes within a
                    // query's terms.
                    let #pattern = unsafe { __ecs::relabel::<'__a, #fields, __Fields<'__a, #arguments>>(__fields) };
                    #assembled
                }
            }

            impl<'__x, #declared #state_parameter> __ecs::SystemParam for #this where #state_bounds #bounds {
                type Item<'__a> = #item_type;
                type Data = ();
                type Input = ();
                type Kind = __ecs::Direct;
                type State = #state;
            }

            unsafe impl<'__x, #declared __S: __ecs::Members> __ecs::ParamIn<__S, __ecs::Direct> for #this
            where
                #fields: __ecs::ParamIn<__S, __ecs::Direct>,
                #bounds
            {
                const ACCESS: &'static __ecs::Access = __ecs::termless_access::<__S, #fields, __ecs::Direct>();
                const MATCHER: __ecs::SealedMatcher<()> = __ecs::SealedMatcher::NONE;

                #[inline(always)]
                unsafe fn fetch<'__a>(__state: &'__a mut Self::State, __from: __ecs::FetchContext<'__a>, (): ()) -> Self::Item<'__a> {
                    unsafe { <__Assembler<#arguments>>::assemble(__ecs::fetch_termless::<__S, #fields, __ecs::Direct>(#unwrapped, __from), &()) }
                }

                #[inline(always)]
                unsafe fn drain(__state: &mut Self::State, __staged: &mut __ecs::Staged<'_>) {
                    unsafe { <#fields as __ecs::ParamIn<__S, __ecs::Direct>>::drain(#unwrapped, __staged) }
                }

                fn exchange(__state: &mut Self::State, __later: &mut Self::State, __when: __ecs::Exchange) {
                    let (__first, __state) = (#unwrapped, __later);
                    <#fields as __ecs::ParamIn<__S, __ecs::Direct>>::exchange(__first, #unwrapped, __when);
                }

                unsafe fn reorder<__Row>(__from: __ecs::FetchContext<'_>, __rows: &mut [__Row]) {
                    unsafe { <#fields as __ecs::ParamIn<__S, __ecs::Direct>>::reorder(__from, __rows) }
                }

                fn run_phase(__state: &mut Self::State, __lifecycle: &mut __ecs::Lifecycle<'_, __S>)
                where
                    __S: __ecs::Schema,
                {
                    <#fields as __ecs::ParamIn<__S, __ecs::Direct>>::run_phase(#unwrapped, __lifecycle);
                }
            }
        }
    })
}

/// The definition of `__State`, which keeps a type that may be private out of public impls.
fn state_wrapper(inner: &TokenStream, parameters: &GenericParams) -> TokenStream {
    let GenericParams { declared, arguments, bounds, phantom } = parameters;
    quote! {
        #[repr(transparent)]
        pub struct __State<#declared>(#inner, #phantom) where #bounds;

        impl<#declared> ::core::default::Default for __State<#arguments> where #bounds {
            fn default() -> Self {
                Self(::core::default::Default::default(), ::core::marker::PhantomData)
            }
        }

        impl<#declared> ::core::clone::Clone for __State<#arguments>
        where
            for<'__x> #inner: ::core::clone::Clone,
            #bounds
        {
            #[inline]
            fn clone(&self) -> Self {
                Self(::core::clone::Clone::clone(&self.0), ::core::marker::PhantomData)
            }

            #[inline]
            fn clone_from(&mut self, __source: &Self) {
                ::core::clone::Clone::clone_from(&mut self.0, &__source.0);
            }
        }
    }
}
