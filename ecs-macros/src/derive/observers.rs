//! The `observers(..)` of a schema.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Ident, Type};

use crate::gate::{call_at, gate, gated, require_all};
use crate::tokens::source_text;

const NOT_A_SYSTEM: &str = "`{}` is not a system; an observer is a function with `#[system]`";

/// The item of `Schema` that lists the observers, if there can be any, and the impl and the checks that
/// go beside it.
///
/// An observer may take `Commands` of this schema, so its gate needs the schema's impls. The observers
/// therefore have a gate of their own, or the two would be in a cycle.
pub fn glue(name: &Ident, observers: &[&Type], modules: &[&Type]) -> (TokenStream, TokenStream) {
    if observers.is_empty() && modules.is_empty() {
        return (TokenStream::new(), quote!(unsafe impl<__S> __ecs::ObserversIn<__S> for #name {}));
    }
    let of_module = |module: &TokenStream| {
        quote!({
            let __observers: __ecs::ObserversOf<#module, #name> = <__ecs::Probe<#module, #name>>::OBSERVERS;
            __observers
        })
    };
    let included = Vec::from_iter(modules.iter().map(|module| of_module(&gated(module))));
    let own = of_module(&quote!(#name));
    let table = quote! {
        const OBSERVERS: &'static [&'static [__ecs::Observer]] = &[#own.list(), #(#included.list(),)*];
    };
    let module_checks = modules.iter().zip(&included).map(|(module, observers)| {
        let message = format!(
            "an observer of `{}` uses something that the schema `{name}` lacks, or the `Commands` of another schema; include the modules that it needs, and give it typed commands such as `Spawn<..>`",
            source_text(module)
        );
        call_at(module, "emit_error_unless", quote!(#observers.fit(), #message))
    });
    let (gate, checked) = (
        gate(require_all(observers, "SYSTEM", NOT_A_SYSTEM)),
        Vec::from_iter(observers.iter().map(gated)),
    );
    let checks = observers.iter().zip(&checked).map(|(written, observer)| {
        let entry = quote!(__ecs::ListEntry::new(0, ::core::option::Option::None, <__ecs::Probe<#observer, #name>>::NODE.0));
        let diagnostic = quote! {
            &__ecs::check_listed_observer(const { &[#entry] }, <#name as __ecs::Schema>::MODULES, <#name as __ecs::Members>::RULES)
        };
        call_at(written, "emit_error", diagnostic)
    });
    let items = quote! {
        #(const _: () = #module_checks;)*

        const _: () = {
            use __ecs::FallbackNode as _;

            #gate

            // A public module can list private systems.
            #[allow(private_bounds)]
            unsafe impl<__S> __ecs::ObserversIn<__S> for #name where #(#checked: __ecs::ObserverIn<__S>,)* {
                const OBSERVERS: &'static [__ecs::Observer] = &[#(<#checked as __ecs::ObserverIn<__S>>::OBSERVER),*];
            }

            #(const _: () = #checks;)*
        };
    };
    (table, items)
}
