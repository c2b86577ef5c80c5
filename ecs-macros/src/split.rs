//! `#[derive(Split)]`, and the same glue for `#[derive(Component)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{DeriveInput, Fields, Type};

use crate::alias::repeatable;
use crate::component;
use crate::gate::{require, require_all};
use crate::options::Options;
use crate::syntax::{
    Errors, Parameters, forbid_lifetimes, is_generic, outside, scoped, struct_fields,
};

const FIELD_NOT_COPY: &str = "`{}` is not `Copy`, so a component with this field can't be split; make it `Copy`, or store the component `whole`";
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

/// How one field is cut into scalars.
struct Cut {
    /// What must hold of the field's type. A derive can't see whether it does, and the `for` keeps
    /// rustc from refusing a bound that is false of a concrete type.
    bound: TokenStream,
    /// What has `SHAPE`, `load`, `store` and `mix`.
    scalars: TokenStream,
    /// What has `Slices` and `slices`.
    slices: TokenStream,
}

impl Cut {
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

    /// For a struct that asks to be split: the field's own scalars if it is `Split`, else its
    /// words. rustc can't be asked about a generic type, which must be `Split` unless it is
    /// written as one that never is. `aliases` gains what the result refers to.
    fn any(input: &DeriveInput, at: usize, ty: &TokenStream, aliases: &mut TokenStream) -> Self {
        if Parameters::of_type(input).is_empty() || !is_generic(ty, &input.generics) {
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
fn conditions(input: &DeriveInput, cuts: &[Cut]) -> TokenStream {
    let Parameters { arguments, bounds, .. } = Parameters::of_type(input);
    let (name, fields) = (&input.ident, cuts.iter().map(|cut| &cut.bound));
    quote! {
        for<'__x> #name<#arguments>: ::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static,
        #(#fields,)*
        #bounds
    }
}

/// An impl of `Scalars<Guessed>` that applies if every field is `Split`.
pub fn guessed(input: &DeriveInput, fields: &Fields) -> TokenStream {
    let cuts: Vec<_> = field_types(input, fields).iter().map(Cut::own_scalars).collect();
    scalars(input, fields, &cuts, &quote!(__ecs::Guessed))
}

fn scalars(input: &DeriveInput, fields: &Fields, cuts: &[Cut], by: &TokenStream) -> TokenStream {
    let Parameters { declared, arguments, .. } = Parameters::of_type(input);
    let (name, conditions) = (&input.ident, conditions(input, cuts));
    let (aliases, _) = aliased_types(input, fields);
    let paths: Vec<_> = cuts.iter().map(|cut| &cut.scalars).collect();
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

/// The impls for a struct that asks to be split, and an error if it can't be.
pub fn declared(input: &DeriveInput, fields: &Fields) -> TokenStream {
    let parameters = Parameters::of_type(input);
    let Parameters { declared, arguments, .. } = &parameters;
    let (types, mut aliases) = (field_types(input, fields), TokenStream::new());
    let cuts = types.iter().enumerate().map(|(at, ty)| Cut::any(input, at, ty, &mut aliases));
    let cuts: Vec<_> = cuts.collect();
    let (name, conditions) = (&input.ident, conditions(input, &cuts));
    let scalars = scalars(input, fields, &cuts, &quote!(__ecs::Declared));
    let paths: Vec<_> = cuts.iter().map(|cut| &cut.slices).collect();

    // A field that isn't `Copy` is often why the struct isn't, so it is told first.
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
