//! `#[derive(Split)]`

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use super::{component, scalars};
use crate::errors::{Errors, forbid_lifetimes, struct_fields};
use crate::glue::scoped;
use crate::options::Options;

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    forbid_lifetimes(&input.generics, "a split struct")?;
    let fields = struct_fields(input, "split")?;
    let mut errors = Errors::default();
    let options = Options::of_attributes(&input.attrs, "split", &[], &mut errors);
    let as_component = Options::of_attributes(
        &input.attrs,
        "component",
        component::OPTIONS,
        &mut Errors::default(),
    );
    // A component that is declared `split` has these impls already.
    let glue = as_component
        .flag("split")
        .is_none()
        .then(|| scoped(&options.krate, scalars::declared(input, fields)));
    Ok(quote!(#errors #glue))
}
