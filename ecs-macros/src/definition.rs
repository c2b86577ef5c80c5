//! What `ecs-report` needs in order to explain the layout of a component that names none.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput};

use crate::syntax::{Parameters, outside};

/// The item `DEFINITION`, unless its default is right.
pub fn definition(input: &DeriveInput) -> Option<TokenStream> {
    let variant = match &input.data {
        Data::Enum(_) => quote!(Enum),
        Data::Union(_) => quote!(Union),
        Data::Struct(data) if data.fields.is_empty() => return None,
        Data::Struct(_) if !Parameters::of_type(input).is_empty() => quote!(Generic),
        Data::Struct(data) => {
            let types = data.fields.iter().map(|field| outside(&field.ty, input));
            quote!(Struct {
                copy: <__ecs::Probe<Self>>::COPY,
                scalars: &[#(<__ecs::Probe<#types, __ecs::Declared>>::SCALARS),*],
            })
        }
    };
    Some(quote!(const DEFINITION: __ecs::Definition = __ecs::Definition::#variant;))
}
