//! `#[derive(Bundle)]`

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::DeriveInput;

use crate::errors::{Errors, forbid_lifetimes, struct_fields};
use crate::gate::require_all;
use crate::generics::{GenericParams, replace_self};
use crate::glue::{nest_in_tuples, scoped};
use crate::options::Options;

const NOT_A_BUNDLE: &str = "`{}` is not a component or a bundle; add `#[derive(Component)]` to it, or wrap it in a struct that has that";

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    forbid_lifetimes(&input.generics, "a bundle")?;
    let fields = struct_fields(input, "a bundle")?;
    let mut errors = Errors::default();
    let options = Options::of_attributes(&input.attrs, "bundle", &[], &mut errors);
    let GenericParams { declared, arguments, mut bounds, .. } = GenericParams::of_type(input);
    let name = &input.ident;
    let types: Vec<_> = fields.iter().map(|field| replace_self(&field.ty, input)).collect();
    let members: Vec<_> = fields.members().collect();
    let values = members.iter().map(|member| quote!(__ecs::unpack_field::<__S, _>(self.#member)));
    let values = nest_in_tuples(values.collect(), |tuple| tuple);
    let locals = Vec::from_iter((0..members.len()).map(|at| format_ident!("__field_{at}")));
    let mut checks = None;
    if arguments.is_empty() {
        checks = Some(require_all(&types, "BUNDLE", NOT_A_BUNDLE));
    } else {
        bounds.extend(quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static,));
    }
    let glue = quote! {
        #checks

        impl<#declared> __ecs::Bundle for #name<#arguments> where #bounds {
            type Kind = __ecs::Group;
        }

        unsafe impl<#declared __S> __ecs::BundleOf<__S, __ecs::Group> for #name<#arguments>
        where
            #(for<'__x> #types: __ecs::Bundle + __ecs::BundleOf<__S>,)*
            #bounds
        {
            const CONTENTS: &'static __ecs::BundleInfo = &__ecs::BundleInfo::Group(&[
                #(__ecs::field_contents::<__S, Self, _>(|__bundle| &raw const __bundle.#members)),*
            ]);

            #[inline(always)]
            fn unpack(self) -> impl __ecs::BundleValues<__S> + use<#arguments __S> {
                // The outer tuple is there because clippy objects to a body that is `()`.
                (#values,)
            }

            #[inline(always)]
            fn take(__source: &mut __ecs::BundleSource<'_, __S>) -> impl __ecs::Assemble<__S, Self> + use<#arguments __S> {
                #(let #locals = __ecs::take_field::<__S, Self, _>(__source, |__bundle| &raw const __bundle.#members);)*
                move |__journals: __ecs::Journals<'_, __S>| Self { #(#members: #locals(__journals)),* }
            }
        }
    };
    let glue = scoped(&options.krate, glue);
    Ok(quote!(#errors #glue))
}
