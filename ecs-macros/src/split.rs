//! `#[derive(Split)]`, and the same glue for `#[derive(Component)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{DeriveInput, Fields};

use crate::alias::repeatable;
use crate::component;
use crate::gate::{require, require_all};
use crate::options::Options;
use crate::syntax::{Errors, Parameters, forbid_lifetimes, outside, scoped, struct_fields};

const NOT_SPLIT: &str = "`{}` can't be split: it is not a number, `bool`, `char`, `Entity`, array of up to 16, or `#[derive(Split)]` struct; derive that, or store the component `whole`";
const NOT_COPY: &str = "`{}` is not `Copy`, so it can't be split; add `#[derive(Clone, Copy)]`, or store the component `whole`";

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
        .then(|| scoped(&options.krate, declared(input, fields)));
    Ok(quote!(#errors #glue))
}

fn field_types(input: &DeriveInput, fields: &Fields) -> Vec<TokenStream> {
    aliased_types(input, fields).1
}

/// The aliases that the fields' types need, and those types.
fn aliased_types(input: &DeriveInput, fields: &Fields) -> (TokenStream, Vec<TokenStream>) {
    let parameters = Parameters::of_type(input);
    let types = fields.iter().map(|field| outside(&field.ty, input)).enumerate();
    types.map(|(number, ty)| repeatable(&ty, number, &parameters)).unzip()
}

/// The bounds under which the struct can be split. A derive can't see whether they hold, and
/// the `for` keeps rustc from refusing one that is false of a concrete type.
fn conditions(input: &DeriveInput, fields: &Fields) -> TokenStream {
    let Parameters { arguments, bounds, .. } = Parameters::of_type(input);
    let (name, types) = (&input.ident, field_types(input, fields));
    quote! {
        for<'__x> #name<#arguments>: ::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static,
        #(for<'__x> #types: __ecs::Split,)*
        #bounds
    }
}

/// An impl of `Scalars<by>` that applies if the struct can be split.
pub fn scalars(input: &DeriveInput, fields: &Fields, by: &TokenStream) -> TokenStream {
    let Parameters { declared, arguments, .. } = Parameters::of_type(input);
    let (name, conditions) = (&input.ident, conditions(input, fields));
    let (aliases, types) = aliased_types(input, fields);
    let members: Vec<_> = fields.members().collect();
    quote! {
        #aliases
        unsafe impl<#declared> __ecs::Scalars<#by> for #name<#arguments> where #conditions {
            const COUNT: ::core::primitive::usize = 0 #(+ <#types as __ecs::Scalars>::COUNT)*;
            const BYTES: ::core::primitive::usize = 0 #(+ <#types as __ecs::Scalars>::BYTES)*;

            #[inline(always)]
            fn load(__from: &mut __ecs::Reader) -> Self {
                Self { #(#members: <#types as __ecs::Scalars>::load(__from),)* }
            }

            #[inline(always)]
            fn store(self, __to: &mut __ecs::Writer) {
                #(<#types as __ecs::Scalars>::store(self.#members, __to);)*
            }
        }
    }
}

/// The impls for a struct that asks to be split, and an error if it can't be.
pub fn declared(input: &DeriveInput, fields: &Fields) -> TokenStream {
    let parameters = Parameters::of_type(input);
    let Parameters { declared, arguments, .. } = &parameters;
    let (name, conditions) = (&input.ident, conditions(input, fields));
    let types = field_types(input, fields);
    let scalars = scalars(input, fields, &quote!(__ecs::Declared));

    // A field that can't be split is often why the struct isn't `Copy`, so it is told first.
    let checks = parameters.is_empty().then(|| {
        let fields = require_all(&types, "SPLIT", NOT_SPLIT);
        let copy = require(name, "COPY", NOT_COPY);
        quote!(#fields #copy)
    });

    let slices = format_ident!("{name}Slices", span = proc_macro2::Span::call_site());
    let definitions = fields.iter().zip(&types).map(|(field, ty)| {
        let (visibility, name) = (&field.vis, field.ident.iter());
        quote!(#[doc = "This field, of each row."] #visibility #(#name:)* <#ty as __ecs::Split>::Slices<'__a, __B>)
    });
    let head = quote!(#[doc = "A slice for each field."] #[allow(dead_code)] pub struct #slices<'__a, __B: __ecs::Borrow, #declared>);
    let definition = match fields {
        _ if fields.is_empty() => quote!(#head(::core::marker::PhantomData<(&'__a (), __B)>);),
        Fields::Named(_) => quote!(#head where #conditions { #(#definitions,)* }),
        _ => quote!(#head(#(#definitions,)*) where #conditions;),
    };
    let members = fields.members();
    let empty = fields.is_empty().then(|| quote!(0: ::core::marker::PhantomData));

    quote! {
        #checks
        #scalars
        #definition

        unsafe impl<#declared> __ecs::Split for #name<#arguments> where #conditions {
            type Slices<'__a, __B: __ecs::Borrow> = #slices<'__a, __B, #arguments>;

            #[inline]
            fn slices<'__a, __B: __ecs::Borrow>(__from: &mut __ecs::Slicer<'__a, __B>) -> #slices<'__a, __B, #arguments> {
                #slices { #(#members: <#types as __ecs::Split>::slices(__from),)* #empty }
            }
        }
    }
}
