//! The impls that take a struct apart into scalars, for `#[derive(Split)]` and
//! `#[derive(Component)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{DeriveInput, Fields, Type};

use crate::alias::repeatable;
use crate::gate::{require, require_all};
use crate::generics::{GenericParams, is_generic, replace_self};

const FIELD_NOT_COPY: &str = "`{}` is not `Copy`, so a component with this field can't be split; make it `Copy`, or store the component `whole`";
const NOT_COPY: &str = "`{}` is not `Copy`, so it can't be split; add `#[derive(Clone, Copy)]`, or store the component `whole`";

fn field_types(input: &DeriveInput, fields: &Fields) -> Vec<TokenStream> {
    aliased_types(input, fields).1
}

/// The aliases that the fields' types need, and those types.
fn aliased_types(input: &DeriveInput, fields: &Fields) -> (TokenStream, Vec<TokenStream>) {
    let parameters = GenericParams::of_type(input);
    let types = fields.iter().map(|field| replace_self(&field.ty, input)).enumerate();
    types.map(|(number, ty)| repeatable(&ty, number, &parameters)).unzip()
}

/// The impls that take one field apart into scalars.
struct FieldImpls {
    /// The bound on the field's type. A derive can't see whether it holds, and its `for` keeps
    /// rustc from rejecting a bound that is false of a concrete type.
    bound: TokenStream,
    /// The path that has `SHAPE`, `load`, `store` and `mix`.
    scalars: TokenStream,
    /// The path that has `Slices` and `slices`.
    slices: TokenStream,
}

impl FieldImpls {
    fn own_scalars(ty: &TokenStream) -> Self {
        Self {
            bound: quote!(for<'__x> #ty: __ecs::Split),
            scalars: quote!(<#ty as __ecs::Scalars>),
            slices: quote!(<#ty as __ecs::Split>),
        }
    }

    fn by_layout(ty: &TokenStream, layout: TokenStream) -> Self {
        let path = quote!(<#layout as __ecs::FieldLayout<#ty>>);
        let bound = quote!(for<'__x> #layout: __ecs::FieldLayout<#ty>);
        Self { bound, scalars: path.clone(), slices: path }
    }

    /// For a struct that asks to be split: uses the field's own scalars if its type is `Split`, and
    /// its words otherwise. A generic type can't be probed, so it must be `Split` unless it is
    /// written as an `Option`, a tuple or a reference. The aliases that the result names go into
    /// `aliases`.
    fn any(input: &DeriveInput, at: usize, ty: &TokenStream, aliases: &mut TokenStream) -> Self {
        if GenericParams::of_type(input).is_empty() || !is_generic(ty, &input.generics) {
            let alias = format_ident!("__Layout{at}");
            aliases.extend(quote!(type #alias = __ecs::FieldAs<{ <__ecs::Probe<#ty>>::SPLIT }>;));
            return Self::by_layout(ty, quote!(#alias));
        }
        let is_never_split = match syn::parse2(ty.clone()) {
            Ok(Type::Path(ty)) => ty.path.segments.last().is_some_and(|it| it.ident == "Option"),
            other => matches!(other, Ok(Type::Tuple(_) | Type::Reference(_))),
        };
        match is_never_split {
            true => Self::by_layout(ty, quote!(__ecs::Words)),
            false => Self::own_scalars(ty),
        }
    }
}

/// The bounds under which the struct can be split.
fn conditions(input: &DeriveInput, field_impls: &[FieldImpls]) -> TokenStream {
    let GenericParams { arguments, bounds, .. } = GenericParams::of_type(input);
    let (name, fields) = (&input.ident, field_impls.iter().map(|impls| &impls.bound));
    quote! {
        for<'__x> #name<#arguments>: ::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static,
        #(#fields,)*
        #bounds
    }
}

/// An impl of `Scalars<Guessed>` that applies if every field is `Split`.
pub fn guessed(input: &DeriveInput, fields: &Fields) -> TokenStream {
    let field_impls: Vec<_> =
        field_types(input, fields).iter().map(FieldImpls::own_scalars).collect();
    scalars(input, fields, &field_impls, &quote!(__ecs::Guessed))
}

fn scalars(
    input: &DeriveInput,
    fields: &Fields,
    field_impls: &[FieldImpls],
    by: &TokenStream,
) -> TokenStream {
    let GenericParams { declared, arguments, .. } = GenericParams::of_type(input);
    let (name, conditions) = (&input.ident, conditions(input, field_impls));
    let (aliases, _) = aliased_types(input, fields);
    let paths: Vec<_> = field_impls.iter().map(|impls| &impls.scalars).collect();
    let members: Vec<_> = fields.members().collect();
    quote! {
        #aliases
        unsafe impl<#declared> __ecs::Scalars<#by> for #name<#arguments> where #conditions {
            const SHAPE: __ecs::Shape = __ecs::Shape::EMPTY #(.and(#paths::SHAPE))*;

            #[inline(always)]
            fn load(__at: &mut __ecs::Address) -> Self {
                Self { #(#members: #paths::load(__at),)* }
            }

            #[inline(always)]
            fn store(self, __at: &mut __ecs::Address) {
                #(#paths::store(self.#members, __at);)*
            }

            #[inline(always)]
            fn mix(self, __mixer: &mut __ecs::Mixer) -> Self {
                Self { #(#members: #paths::mix(self.#members, __mixer),)* }
            }
        }
    }
}

/// The impls for a struct that asks to be split, and an error if it can't be split.
pub fn declared(input: &DeriveInput, fields: &Fields) -> TokenStream {
    let parameters = GenericParams::of_type(input);
    let GenericParams { declared, arguments, .. } = &parameters;
    let (types, mut aliases) = (field_types(input, fields), TokenStream::new());
    let field_impls =
        types.iter().enumerate().map(|(at, ty)| FieldImpls::any(input, at, ty, &mut aliases));
    let field_impls: Vec<_> = field_impls.collect();
    let (name, conditions) = (&input.ident, conditions(input, &field_impls));
    let scalars = scalars(input, fields, &field_impls, &quote!(__ecs::Declared));
    let paths: Vec<_> = field_impls.iter().map(|impls| &impls.slices).collect();

    // A field that isn't `Copy` is often why the struct isn't, so it is reported first.
    let checks = parameters.is_empty().then(|| {
        let fields = require_all(&types, "COPY", FIELD_NOT_COPY);
        let copy = require(name, "COPY", NOT_COPY);
        quote!(#fields #copy)
    });

    let slices = format_ident!("{name}Slices", span = proc_macro2::Span::call_site());
    let definitions = fields.iter().zip(&paths).map(|(field, path)| {
        let (visibility, name) = (&field.vis, field.ident.iter());
        quote!(#[doc = "This field, of each row."] #visibility #(#name:)* #path::Slices<'__a, __B>)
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
        #aliases
        #checks
        #scalars
        #definition

        unsafe impl<#declared> __ecs::Split for #name<#arguments> where #conditions {
            type Slices<'__a, __B: __ecs::Borrow> = #slices<'__a, __B, #arguments>;

            #[inline]
            fn slices<'__a, __B: __ecs::Borrow>(__from: &mut __ecs::Slicer<'__a, __B>) -> #slices<'__a, __B, #arguments> {
                #slices { #(#members: #paths::slices(__from),)* #empty }
            }
        }
    }
}
