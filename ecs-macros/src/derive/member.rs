//! What all members of a schema have in common: a name, a home and a way of being saved.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::errors::Errors;
use crate::gate::call_at;
use crate::generics::GenericParams;
use crate::glue::key;
use crate::options::Options;
use crate::tokens::{name_text, source_text};

/// The items of a member's impl that give its name, its home and its versions. The constant `NAME`
/// starts with the statements in `prelude`.
pub fn member_items(
    input: &DeriveInput,
    options: &Options,
    prelude: TokenStream,
    errors: &mut Errors,
) -> TokenStream {
    let parameters = GenericParams::of(&input.generics);
    let mut name = name_text(&input.ident);
    let key = if parameters.is_empty() {
        key(&input.ident)
    } else {
        name = format!("{name}<{}>", source_text(&parameters.arguments).trim_end_matches(", "));
        quote!(__ecs::Name::UNKNOWN)
    };
    for text in options.texts("name").chain(options.texts("was")) {
        if text.value().is_empty() {
            errors.add(text, "a stable name can't be empty");
        }
    }
    let stable = options.text("name").map_or_else(|| quote!(None), |text| quote!(Some(#text)));
    let earlier = options.texts("was");
    let home = options.types("module").first().map_or_else(|| quote!(()), |module| quote!(#module));
    let saving = saving(options, errors);
    let version_check = version_check(options);
    quote! {
        #saving
        type Home = #home;
        const NAME: __ecs::Name = {
            #prelude
            #version_check
            __ecs::Name {
                written: #name,
                stable: ::core::option::Option::#stable,
                earlier: &[#(#earlier),*],
                key: #key,
            }
        };
    }
}

fn saving(options: &Options, errors: &mut Errors) -> TokenStream {
    let (version, older) = (options.number("version"), options.types("from"));
    if options.flag("transient").is_some() {
        if let Some(other) = options.flag("version").or(options.flag("from")) {
            errors.add(
                other,
                "a `transient` member is never saved, so it has no versions; remove one",
            );
        }
        return quote!(
            const TRANSIENT: ::core::primitive::bool = true;
        );
    }
    let Some(version) = version else {
        if let Some(from) = options.flag("from") {
            let count = older.len() + 1;
            errors.add(from, format!("`from` lists the types of the versions before this one; add `version = {count}`"));
        }
        return TokenStream::new();
    };
    quote! {
        const SAVING: __ecs::Saving<Self> =
            __ecs::Saving { version: #version, older: &[#(__ecs::Migration::of::<#older>()),*] };
    }
}

/// Statements that check the version. They go in `NAME`, which every schema evaluates, since
/// `SAVING` is evaluated only in a program that saves.
fn version_check(options: &Options) -> Option<TokenStream> {
    let version = options.number("version")?;
    let count = u32::try_from(options.types("from").len()).unwrap_or(u32::MAX);
    let message =
        "versions start at 1, and `from` lists only those before this one; raise `version`";
    let check = call_at(version, "emit_error_unless", quote!(__version > #count, #message));
    Some(quote! {
        let __version: ::core::primitive::u32 = #version;
        let () = #check;
    })
}
