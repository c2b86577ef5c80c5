//! What `ecs-report` needs in order to explain the layout of a component with no layout option.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput};

use crate::generics::{GenericParams, replace_self};

/// The item `DEFINITION`, or nothing where the trait's default is right.
pub fn definition(input: &DeriveInput) -> Option<TokenStream> {
    let variant = match &input.data {
        Data::Enum(_) => quote!(Enum),
        Data::Union(_) => quote!(Union),
        Data::Struct(data) if data.fields.is_empty() => return None,
        Data::Struct(_) if !GenericParams::of_type(input).is_empty() => quote!(Generic),
        Data::Struct(data) => {
            let types = data.fields.iter().map(|field| replace_self(&field.ty, input));
            quote!(Struct {
                copy: <__ecs::Probe<Self>>::COPY,
                scalars: &[#(<__ecs::Probe<#types, __ecs::Declared>>::SCALARS),*],
            })
        }
    };
    Some(quote!(const DEFINITION: __ecs::Definition = __ecs::Definition::#variant;))
}
