//! `#[derive(Bundle)]`

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::gate::require_all;
use crate::options::Options;
use crate::syntax::{Errors, Parameters, forbid_lifetimes, outside, scoped, struct_fields};

const NOT_A_BUNDLE: &str = "`{}` is not a component or a bundle; add `#[derive(Component)]` to it, or wrap it in a struct that has that";

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    forbid_lifetimes(&input.generics, "a bundle")?;
    let fields = struct_fields(input, "a bundle")?;
    let mut errors = Errors::default();
    let options = Options::of_attributes(&input.attrs, "bundle", &[], &mut errors);
    let Parameters { declared, arguments, mut bounds, .. } = Parameters::of_type(input);
    let name = &input.ident;
    let types: Vec<_> = fields.iter().map(|field| outside(&field.ty, input)).collect();
    let members: Vec<_> = fields.members().collect();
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
            const CONTENTS: &'static __ecs::Contents =
                &__ecs::Contents::Group(&[#(<#types as __ecs::BundleOf<__S>>::CONTENTS),*]);

            #[inline(always)]
            fn choose(&self, __choices: &mut __ecs::Choices<'_>) {
                #(<#types as __ecs::BundleOf<__S>>::choose(&self.#members, __choices);)*
            }

            #[inline(always)]
            fn write<__K: __ecs::Sink>(self, __sink: &mut __K) -> impl ::core::marker::Sized + use<#arguments __S, __K> {
                (#(<#types as __ecs::BundleOf<__S>>::write(self.#members, __sink),)*)
            }
        }
    };
    let glue = scoped(&options.krate, glue);
    Ok(quote!(#errors #glue))
}
