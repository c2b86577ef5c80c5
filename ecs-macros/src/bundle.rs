//! `#[derive(Bundle)]`

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::gate::require_all;
use crate::options::Options;
use crate::syntax::{
    Errors, Parameters, WIDEST_TUPLE, forbid_lifetimes, outside, scoped, struct_fields,
};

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
    let values = members.iter().map(|member| quote!(__ecs::unpack_field::<__S, _>(self.#member)));
    let values = nested_tuple(values.collect());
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
                // A tuple around it, as clippy objects to a body that is `()`.
                (#values,)
            }
        }
    };
    let glue = scoped(&options.krate, glue);
    Ok(quote!(#errors #glue))
}

/// The items in order, in tuples that are short enough for the library's impls.
fn nested_tuple(items: Vec<TokenStream>) -> TokenStream {
    let tuple = |items: &[TokenStream]| quote!((#(#items,)*));
    if items.len() <= WIDEST_TUPLE {
        return tuple(&items);
    }
    nested_tuple(items.chunks(WIDEST_TUPLE).map(tuple).collect())
}
