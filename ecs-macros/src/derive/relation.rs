//! `#[derive(Relation)]`

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use super::member::member_items;
use crate::errors::{Errors, forbid_lifetimes, struct_fields};
use crate::gate::{call_at, gate, gate_bound, gated, require};
use crate::generics::{GenericParams, static_type};
use crate::glue::scoped;
use crate::options::{Form, Options};
use crate::tokens::{name_text, source_text};

const OPTIONS: &[(&str, Form)] = &[
    ("one_to_one", Form::Flag),
    ("one_to_many", Form::Flag),
    ("many_to_many", Form::Flag),
    ("acyclic", Form::Flag),
    ("cascade", Form::Flag),
    ("data", Form::Flag),
    ("track", Form::Flag),
    ("transient", Form::Flag),
    ("version", Form::Number),
    ("from", Form::Types),
    ("name", Form::Text),
    ("was", Form::Texts),
    ("module", Form::Type),
];

const HAS_FIELDS: &str = "`link` takes the target, so a relation needs no field for it; for data that each link carries, add `#[relation(data)]`";
const NOT_SHAREABLE: &str =
    "`{}` is not `Send + Sync`, as a link's data must be; use `Arc` for `Rc`";

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    if let Err(error) = forbid_lifetimes(&input.generics, "a relation") {
        errors.push(error);
    }
    let options = Options::of_attributes(&input.attrs, "relation", OPTIONS, &mut errors);
    let [one_to_one, many_targets, acyclic, cascade, data, tracked] =
        ["one_to_one", "many_to_many", "acyclic", "cascade", "data", "track"]
            .map(|name| options.flag(name).is_some());
    if let Some(version) = options.flag("version").or(options.flag("from")).filter(|_| !data) {
        return Err(syn::Error::new_spanned(
            version,
            "only a link's data has versions; add `data`, or remove this",
        ));
    }
    let member_items = member_items(input, &options, TokenStream::new(), &mut errors);
    let GenericParams { declared, arguments, mut bounds, .. } = GenericParams::of_type(input);
    match struct_fields(input, "a relation") {
        _ if data => {}
        // A generic relation needs a `PhantomData`.
        Ok(fields) if !fields.is_empty() && arguments.is_empty() => errors.add(fields, HAS_FIELDS),
        Ok(_) => {}
        Err(error) => errors.push(error),
    }
    let mut counts = ["one_to_one", "one_to_many", "many_to_many"]
        .into_iter()
        .filter_map(|name| options.flag(name));
    if let (Some(first), Some(second)) = (counts.next(), counts.next()) {
        errors
            .add(second, format!("a relation can't be both `{first}` and `{second}`; remove one"));
    }
    let this = static_type(input);
    bounds.extend(quote!(Self: 'static,));
    let mut checks = None;
    if data && arguments.is_empty() {
        checks = Some(data_gate(&this));
        bounds.extend(gate_bound());
    } else if data {
        bounds.extend(
            quote!(Self: ::core::default::Default + ::core::marker::Send + ::core::marker::Sync,),
        );
    }
    let data_items = match data {
        true => data_items(input, if checks.is_some() { gated(&this) } else { quote!(Self) }),
        false => quote!(
            type Data = ();
        ),
    };
    let markers = [
        acyclic.then(|| quote!(Acyclic)),
        (!many_targets).then(|| quote!(SingleTarget)),
        data.then(|| quote!(LinkData)),
        tracked.then(|| quote!(TrackedRelation)),
    ];
    let markers = markers.into_iter().flatten();
    let glue = quote! {
        #checks

        impl<#declared> __ecs::Relation for #this where #bounds {
            #member_items
            #data_items
            const LINKING: __ecs::Linking = __ecs::Linking {
                many_sources: !#one_to_one,
                many_targets: #many_targets,
                acyclic: #acyclic,
                cascade: #cascade,
                data: #data,
                tracked: #tracked,
            };
        }

        #(#[diagnostic::do_not_recommend] impl<#declared> __ecs::#markers for #this where #bounds {})*
    };
    let glue = scoped(&options.krate, glue);
    Ok(quote!(#errors #glue))
}

fn data_gate(this: &TokenStream) -> TokenStream {
    let message = format!(
        "`{}` has no `Default`, which is the data of a link that `link` makes; derive or implement it",
        source_text(this)
    );
    let has_default = quote!(<__ecs::Probe<#this>>::DEFAULT.is_some(), #message);
    let has_default = call_at(this, "emit_error_unless", has_default);
    let is_shareable = require(this, "SEND_SYNC", NOT_SHAREABLE);
    gate(quote!(#is_shareable let () = #has_default;))
}

fn data_items(input: &DeriveInput, ty: TokenStream) -> TokenStream {
    let fields = struct_fields(input, "").into_iter().flatten().enumerate().map(|(at, field)| {
        let name = field.ident.as_ref().map_or_else(|| at.to_string(), name_text);
        let ty = source_text(&field.ty);
        quote!((#name, #ty))
    });
    quote! {
        type Data = #ty;
        const FIELDS: &'static [(&'static ::core::primitive::str, &'static ::core::primitive::str)] = &[#(#fields),*];

        #[inline(always)]
        fn data_of(__value: Self) -> Self::Data {
            __value
        }
    }
}
