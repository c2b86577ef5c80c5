//! `#[derive(Schema)]`

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Index};

use super::observers;
use crate::alias::repeatable;
use crate::cfg::split_on_cfg;
use crate::errors::{Errors, struct_fields};
use crate::gate::{NOT_A_SCHEMA, call_at, gate, gate_bound, gated, report_on_one_of, require_all};
use crate::generics::GenericParams;
use crate::glue::{key, scoped};
use crate::options::{Form, Options};
use crate::tokens::{name_text, source_text};

const OPTIONS: &[(&str, Form)] = &[
    ("components", Form::Types),
    ("resources", Form::Types),
    ("events", Form::Types),
    ("relations", Form::Types),
    ("observers", Form::Types),
    ("include", Form::Types),
];

const NOT_A_COMPONENT: &str = "`{}` is not a component; add `#[derive(Component)]` to it, or list a resource in `resources(..)`";
const NOT_A_RESOURCE: &str = "`{}` is not a resource; add `#[derive(Resource)]` to it, or list a component in `components(..)`";
const NOT_AN_EVENT: &str = "`{}` is not an event; add `#[derive(Event)]` to it";
const NOT_A_RELATION: &str = "`{}` is not a relation; add `#[derive(Relation)]` to it";

/// A table with an optional function for each member, and the constants of the library's `Probe`
/// that fill it.
struct VTable {
    table: &'static str,
    ty: &'static str,
    of_component: &'static str,
    of_resource: Option<&'static str>,
}

const VTABLES: &[VTable] = &[
    VTable {
        table: "CODECS",
        ty: "Codecs",
        of_component: "COMPONENT_CODEC",
        of_resource: Some("RESOURCE_CODEC"),
    },
    VTable { table: "DECODERS", ty: "Decoders", of_component: "DECODER", of_resource: None },
    VTable { table: "MOVERS", ty: "Movers", of_component: "MOVER", of_resource: None },
    VTable {
        table: "PRINTERS",
        ty: "Printers",
        of_component: "PRINTER",
        of_resource: Some("RESOURCE_PRINTER"),
    },
    VTable {
        table: "CLONERS",
        ty: "Cloners",
        of_component: "COMPONENT_CLONER",
        of_resource: Some("RESOURCE_CLONER"),
    },
];

impl VTable {
    /// The names of a schema's table and of a module's table, and the type of a module's table.
    fn names(&self) -> (syn::Ident, syn::Ident, TokenStream) {
        let ty = format_ident!("{}", self.ty);
        (format_ident!("{}", self.table), format_ident!("OWN_{}", self.table), quote!(__ecs::#ty))
    }
}

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    let fields = struct_fields(input, "a schema")?;
    if !fields.is_empty() {
        errors.add(fields, "a schema has no fields; list its members in `#[schema(components(..), resources(..))]`");
    }
    if !input.generics.params.is_empty() {
        return Err(syn::Error::new_spanned(&input.generics, "a schema can't be generic"));
    }
    let options = Options::of_attributes(&input.attrs, "schema", OPTIONS, &mut errors);
    let (name, krate) = (&input.ident, &options.krate);
    let lists = input.attrs.iter().filter(|attribute| attribute.path().is_ident("schema"));
    let expand_again = |lists| quote!(#krate::__private::schema! { #lists struct #name; });
    if let Some(calls) =
        split_on_cfg(&quote!(#(#lists)*), expand_again).filter(|_| errors.is_empty())
    {
        return Ok(calls);
    }

    let [components, relations, resources, events, observers, mut modules] =
        ["components", "relations", "resources", "events", "observers", "include"].map(|list| {
            let (mut types, mut seen) = (options.types(list), HashSet::new());
            types.retain(|ty| {
                let is_new = seen.insert(source_text(ty));
                if !is_new {
                    errors.add(
                        ty,
                        format!("`{}` is in this schema twice; remove one", source_text(ty)),
                    );
                }
                is_new
            });
            types
        });
    if let Some(at) = modules
        .iter()
        .position(|module| *name == source_text(module) || source_text(module) == "Self")
    {
        errors.add(modules.remove(at), "a schema can't include itself");
    }

    let targets = [&*components, &relations, &resources, &events, &modules].concat();
    let diagnostic = quote!(__ecs::check_schema(<#name as __ecs::Schema>::MODULES, __RULES));
    let checks = report_on_one_of(diagnostic, &targets);
    let gate = gate(TokenStream::from_iter([
        require_all(&components, "COMPONENT", NOT_A_COMPONENT),
        require_all(&relations, "RELATION", NOT_A_RELATION),
        require_all(&resources, "RESOURCE", NOT_A_RESOURCE),
        require_all(&events, "EVENT", NOT_AN_EVENT),
        require_all(&modules, "SCHEMA", NOT_A_SCHEMA),
    ]));

    let (observer_table, observer_items) = observers::glue(name, &observers, &modules);

    let mut aliases = Vec::new();
    let [components, relations, resources, events, modules] =
        [components, relations, resources, events, modules].map(|types| {
            Vec::from_iter(types.into_iter().map(|ty| {
                let (alias, ty) = repeatable(ty, aliases.len(), &GenericParams::none());
                aliases.push(alias);
                ty
            }))
        });
    // A relation is kept in a component of the library's, after the schema's own.
    let linkages = relations.iter().map(|relation| quote!(__ecs::Linkage<#relation>));
    let stored = Vec::from_iter(components.into_iter().chain(linkages));
    let own = own_members(name, &stored, &resources, &events, !modules.is_empty());
    // No component has this home. With the impl, a relation that is used as a component gets only the error
    // that says so, and not another that the schema lacks it.
    let gate_bound = gate_bound();
    let relations_as_components = relations.iter().map(|relation| {
        quote! {
            unsafe impl __ecs::HasIndex<__ecs::Direct, #relation> for #name where #gate_bound {
                const INDEX: ::core::primitive::usize = ::core::primitive::usize::MAX;
            }
        }
    });
    let included =
        modules.iter().enumerate().map(|(at, module)| included_members(name, module, at + 1));
    let positions: Vec<_> = (1..=modules.len()).map(Index::from).collect();
    let modules: Vec<_> = modules.iter().map(gated).collect();
    let vtables = VTABLES.iter().map(|vtable| {
        let (all, own, ty) = vtable.names();
        let tables = quote!(&[<Self as __ecs::Module>::#own, #(<#modules as __ecs::Module>::#own,)*]);
        if vtable.table != "CODECS" {
            return quote!(const #all: &'static [#ty] = #tables;);
        }
        let check = call_at(name, "emit_error", quote!(&__ecs::check_codecs::<Self>(__codecs)));
        quote! {
            const UNCHECKED_CODECS: &'static [#ty] = #tables;
            const #all: &'static [#ty] = { let __codecs = <Self as __ecs::Schema>::UNCHECKED_CODECS; let () = #check; __codecs };
        }
    });
    let glue = quote! {
        use __ecs::{FallbackMover as _, FallbackObservers as _, FallbackRules as _};

        #(#aliases)*
        #gate
        #own
        #(#relations_as_components)*
        #(#included)*

        #[derive(::core::default::Default)]
        pub struct __Resources(__Own, #(<#modules as __ecs::Module>::Own,)*);

        const __RULES: &[&[&[__ecs::Rule]]] = &[
            <__ecs::Probe<#name, #name>>::NESTED,
            #(<__ecs::Probe<#modules, #name>>::NESTED,)*
        ];

        impl __ecs::Members for #name {
            type Resources = __Resources;
            type Facts = __ecs::Facts;
            const RULES: &'static [__ecs::Rule] = &__ecs::join_rules::<{ __ecs::count_rules(__RULES) }>(__RULES);
        }

        unsafe impl __ecs::Schema for #name {
            const MODULES: &'static [&'static __ecs::Listing] =
                &[<Self as __ecs::Module>::LISTING, #(<#modules as __ecs::Module>::LISTING,)*];
            #(#vtables)*
            #observer_table

            #[inline]
            fn catalogue() -> __ecs::Erased {
                static __CATALOGUE: __ecs::CatalogueCell = __ecs::CatalogueCell::empty();
                __ecs::Erased(&__CATALOGUE)
            }

            fn fill_all(__resources: &mut __Resources) {
                <Self as __ecs::Module>::fill(&mut __resources.0);
                #(<#modules as __ecs::Module>::fill(&mut __resources.#positions);)*
            }

            #[inline]
            fn cell_at(__resources: &__Resources, __index: ::core::primitive::usize) -> *mut dyn ::core::any::Any {
                <Self as __ecs::Module>::own_cell_at(&__resources.0, __index)
                    #(.or_else(|__index| <#modules as __ecs::Module>::own_cell_at(&__resources.#positions, __index)))*
                    .unwrap()
            }

            fn visit_events(__resources: &mut __Resources, __visit: &mut dyn ::core::ops::FnMut(&mut dyn __ecs::EventUpdate)) {
                <Self as __ecs::Module>::visit_own_events(&mut __resources.0, __visit);
                #(<#modules as __ecs::Module>::visit_own_events(&mut __resources.#positions, __visit);)*
            }
        }

        #observer_items

        const _: () = { #checks };
    };
    let glue = scoped(krate, glue);
    Ok(quote!(#errors #glue))
}

fn own_members(
    name: &syn::Ident,
    components: &[TokenStream],
    resources: &[TokenStream],
    events: &[TokenStream],
    has_modules: bool,
) -> TokenStream {
    // An event is kept in a resource of the library's, after the schema's own.
    let event_fields = (resources.len()..).take(events.len()).map(Index::from);
    let queues = events.iter().map(|event| quote!(__ecs::Events<#event>));
    let resources = &*Vec::from_iter(resources.iter().cloned().chain(queues));
    let (text, key) = (name_text(name), key(name));
    let gate_bound = gate_bound();
    let home = |ty: &TokenStream, kind: TokenStream, member: TokenStream| {
        let (home, checked) = (quote!(<#ty as __ecs::#kind>::Home), gated(&ty));
        if !has_modules {
            return home;
        }
        let kind_of_home = quote!(__ecs::home_kind::<#name, <#checked as __ecs::#kind>::Home>());
        quote!(<__ecs::HomeKind<{ #kind_of_home }> as __ecs::KnownHome<#name, #member>>::Home)
    };
    let resource_homes =
        resources.iter().map(|ty| home(ty, quote!(Resource), quote!(__ecs::ResourceCell<#ty>)));
    let index_impls = components.iter().enumerate().map(|(index, ty)| {
        // The impl starts and ends with the entry's span, so rustc shows a duplicate type there.
        let entry = Span::call_site().located_at(ty.span());
        let home = home(ty, quote!(Component), quote!(#ty));
        let header = quote!(__ecs::HasIndex<#home, #ty> for #name where #gate_bound);
        let index = quote!(const INDEX: ::core::primitive::usize = #index;);
        quote_spanned!(entry=> unsafe impl #header { #index })
    });
    let positions: Vec<_> = (0..resources.len()).map(Index::from).collect();
    let (indices, count) = (Vec::from_iter(0..resources.len()), resources.len());
    // An impl's header names a member directly, so that rustc finds the impl quickly, and has the
    // gate's bound. Everything else names the member through the gate.
    let listed = resources;
    let [components, resources] =
        [components, resources].map(|types| types.iter().map(gated).collect::<Vec<_>>());
    let vtables = VTABLES.iter().map(|vtable| {
        let (_, own, ty) = vtable.names();
        let probe = |types: &[TokenStream], property: Option<&str>| {
            let property = format_ident!("{}", property?);
            Some(quote!(#(<__ecs::Probe<#types>>::#property),*))
        };
        let components = probe(&components, Some(vtable.of_component));
        let resources = probe(&resources, vtable.of_resource);
        quote!(const #own: #ty = __ecs::VTables { components: &[#components], resources: &[#resources] };)
    });
    quote! {
        #[derive(::core::default::Default)]
        pub struct __Own(#(__ecs::ResourceCell<#resources>,)*);

        impl __ecs::Home for #name {
            const KEY: ::core::primitive::u64 = #key;
        }

        impl __ecs::Module for #name {
            type Own = __Own;
            const LISTING: &'static __ecs::Listing = &__ecs::Listing {
                name: #text,
                key: <Self as __ecs::Home>::KEY,
                components: &[#(__ecs::ComponentInfo::of::<#components>()),*],
                resources: &[#(__ecs::ResourceInfo::of::<#resources>(<__ecs::Probe<#resources>>::DEFAULT.is_some())),*],
            };
            #(#vtables)*

            fn fill(__own: &mut __Own) {
                #(__own.#positions.fill(<__ecs::Probe<#resources>>::DEFAULT);)*
            }

            #[inline]
            fn own_cell_at(
                __own: &__Own,
                __index: ::core::primitive::usize,
            ) -> ::core::result::Result<*mut dyn ::core::any::Any, ::core::primitive::usize> {
                match __index {
                    #(#indices => ::core::result::Result::Ok(__own.#positions.erased()),)*
                    _ => ::core::result::Result::Err(__index.wrapping_sub(#count)),
                }
            }

            fn visit_own_events(__own: &mut __Own, __visit: &mut dyn ::core::ops::FnMut(&mut dyn __ecs::EventUpdate)) {
                #(__own.#event_fields.visit_event(__visit);)*
            }
        }

        impl<__S> __ecs::RulesIn<__S> for #name
        where
            #(<#components as __ecs::Component>::Rules: __ecs::RulesIn<__S>,)*
        {
            const NESTED: &'static [&'static [__ecs::Rule]] =
                &[#(<<#components as __ecs::Component>::Rules as __ecs::RulesIn<__S>>::RULES),*];
        }

        #(#index_impls)*

        #(
            impl __ecs::HasField<#listed> for #name where #gate_bound {
                #[inline(always)]
                fn cell(__own: &__Own) -> &__ecs::ResourceCell<#resources> {
                    &__own.#positions
                }
            }

            unsafe impl __ecs::HasResourceIndex<#resource_homes, #listed> for #name
            where
                #gate_bound
            {
                const INDEX: ::core::primitive::usize = #indices;

                #[inline(always)]
                fn cell(__resources: &__Resources) -> &__ecs::ResourceCell<#resources> {
                    &__resources.0.#positions
                }
            }
        )*
    }
}

/// Forwards to the members of the module at `position` of the schema's modules.
fn included_members(name: &syn::Ident, module: &impl ToTokens, position: usize) -> TokenStream {
    let base = quote!(__ecs::Listing::base(<Self as __ecs::Schema>::MODULES, #position));
    let (field, checked) = (Index::from(position), gated(module));
    let check = call_at(
        module,
        "emit_error",
        quote!(&__ecs::check_module(<#checked as __ecs::Module>::LISTING)),
    );
    // A member that doesn't name its module has another home. No member has `__NoHome`, but if the gate
    // fails it stands for any home, so that rustc doesn't also report each use of that member.
    let no_home = quote!(<__ModuleGate as __ecs::Checked<__NoHome>>::Type);
    quote! { const _: () = {
        type __ModuleGate = __ecs::Gate<{ let () = #check; true }>;
        pub struct __NoHome;

        unsafe impl<__C> __ecs::HasIndex<#no_home, __C> for #name {
            const INDEX: ::core::primitive::usize = ::core::primitive::usize::MAX;
        }

        unsafe impl<__R: __ecs::Resource> __ecs::HasResourceIndex<#no_home, __R> for #name {
            const INDEX: ::core::primitive::usize = ::core::primitive::usize::MAX;

            fn cell(_: &__Resources) -> &__ecs::ResourceCell<__R> {
                ::core::unreachable!()
            }
        }

        unsafe impl<__C> __ecs::HasIndex<#module, __C> for #name
        where
            #checked: __ecs::HasIndex<#module, __C>,
        {
            const INDEX: ::core::primitive::usize = #base.0 + <#module as __ecs::HasIndex<#module, __C>>::INDEX;
        }

        unsafe impl<__R: __ecs::Resource> __ecs::HasResourceIndex<#module, __R> for #name
        where
            #checked: __ecs::HasResourceIndex<#module, __R> + __ecs::HasField<__R>,
        {
            const INDEX: ::core::primitive::usize = #base.1 + <#module as __ecs::HasResourceIndex<#module, __R>>::INDEX;

            #[inline(always)]
            fn cell(__resources: &__Resources) -> &__ecs::ResourceCell<__R> {
                <#module as __ecs::HasField<__R>>::cell(&__resources.#field)
            }
        }
    }; }
}
