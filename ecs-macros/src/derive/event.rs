//! `#[derive(Event)]`

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use super::member::member_items;
use crate::errors::{Errors, forbid_lifetimes};
use crate::gate::{call_at, gate, gate_bound, require};
use crate::generics::{GenericParams, static_type};
use crate::glue::scoped;
use crate::options::{Form, Options};

const OPTIONS: &[(&str, Form)] = &[
    ("capacity", Form::Number),
    ("expire", Form::Flag),
    ("target", Form::Field),
    ("bubble", Form::Type),
    ("transient", Form::Flag),
    ("version", Form::Number),
    ("from", Form::Types),
    ("name", Form::Text),
    ("was", Form::Texts),
    ("module", Form::Type),
];

const NOT_SHAREABLE: &str = "`{}` is not `Send + Sync`, as an event must be; use `Arc` for `Rc`, or send a copy of the data";

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    if let Err(error) = forbid_lifetimes(&input.generics, "an event") {
        errors.push(error);
    }
    let options = Options::of_attributes(&input.attrs, "event", OPTIONS, &mut errors);
    let member_items = member_items(input, &options, TokenStream::new(), &mut errors);
    let GenericParams { declared, arguments, mut bounds, .. } = GenericParams::of_type(input);
    let this = static_type(input);
    let mut checks = None;
    if arguments.is_empty() {
        checks = Some(gate(require(&this, "SEND_SYNC", NOT_SHAREABLE)));
        bounds.extend(gate_bound());
    } else {
        bounds.extend(quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static,));
    }
    let capacity = options.number("capacity").map(|capacity| {
        let message = "an event's capacity must be at least 1";
        let check = call_at(capacity, "emit_error_unless", quote!(__CAPACITY != 0, #message));
        let items = quote! {
            const __CAPACITY: ::core::primitive::usize = #capacity;
            const _: () = #check;
        };
        (
            items,
            quote!(
                const CAPACITY: ::core::primitive::usize = __CAPACITY;
            ),
        )
    });
    let (capacity_items, capacity) = capacity.unzip();
    let expires = options.flag("expire").map(|_| {
        quote!(
            const EXPIRES: ::core::primitive::bool = true;
        )
    });
    if let (Some(bubble), None) = (options.flag("bubble"), options.field("target")) {
        errors.add(bubble, "an event bubbles up from its target; add `target = field`");
    }
    let targeted = options.field("target").map(|field| {
        let bubble =
            options.types("bubble").first().map_or(quote!(()), |it| quote!(__ecs::Linkage<#it>));
        quote! {
            impl<#declared> __ecs::Targeted for #this where #bounds {
                type Bubble = #bubble;

                #[inline]
                fn target(&self) -> __ecs::Entity {
                    self.#field
                }
            }
        }
    });
    let glue = quote! {
        #checks
        #capacity_items

        impl<#declared> __ecs::Event for #this where #bounds {
            #member_items
            #capacity
            #expires
        }

        #targeted
    };
    let glue = scoped(&options.krate, glue);
    Ok(quote!(#errors #glue))
}
