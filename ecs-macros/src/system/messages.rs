//! The error messages for a type that is not a system parameter.
//!
//! The library's traits decide whether a type is a parameter. Its spelling only picks the advice.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericArgument, PathArguments, Type};

use crate::gate::Message;
use crate::glue::WIDEST_TUPLE;
use crate::tokens::{contains, is_punct, source_text};

pub fn not_a_parameter(ty: &Type) -> Message {
    let name = source_text(ty);
    // References are most of a program's parameters, and a test of each would slow every build.
    let is_plain = matches!(ty, Type::Reference(to) if !is_spelled_as_time(&to.elem));
    let advice =
        Message { text: advice(ty), special: if is_plain { None } else { wrong_kind(ty) } };
    advice.map(|advice| format!("`{name}` can't be a system's parameter{advice}"))
}

/// The advice for a relation in the place of a component, or for `Time` in that of a resource, with
/// the condition under which the type is one.
fn wrong_kind(ty: &Type) -> Option<(TokenStream, String)> {
    let (wrapper, inner) = match ty {
        Type::Group(group) => return wrong_kind(&group.elem),
        Type::Reference(to) if to.mutability.is_some() => ("&mut".to_owned(), &*to.elem),
        Type::Reference(to) => ("&".to_owned(), &*to.elem),
        _ => outermost(ty).and_then(|(name, argument)| Some((name, argument?)))?,
    };
    if wrapper == "Option" {
        return wrong_kind(inner);
    }
    // The function's lifetimes aren't in scope where the condition is.
    if contains(inner, &|token| is_punct(token, '\'')) {
        return None;
    }
    let name = source_text(inner);
    let remedy = match &*wrapper {
        "Res" | "ResMut" | "&" | "&mut" if is_spelled_as_time(inner) => {
            let advice = format!(": `{name}` is a parameter itself; write `time: {name}`");
            return Some((quote!(<__ecs::Probe<#inner>>::TERMLESS), advice));
        }
        "With" => format!("write `Linked<{name}>`"),
        "Without" => format!("write `Unlinked<{name}>`"),
        "OnAdd" => format!("write `OnLink<{name}>`"),
        "OnRemove" => format!("write `OnUnlink<{name}>`"),
        "Added" | "Changed" | "Changes" => {
            format!("read the links that were made and cut with `LinkChanges<{name}>`")
        }
        "&" => {
            format!("read its links with `Links<{name}>`, or its target with `Related<{name}, ..>`")
        }
        "&mut" | "Insert" | "Remove" => {
            format!("make and cut its links with `Link<{name}>`")
        }
        _ => return None,
    };
    Some((quote!(<__ecs::Probe<#inner>>::RELATION), format!(": `{name}` is a relation; {remedy}")))
}

fn is_spelled_as_time(ty: &Type) -> bool {
    matches!(ty, Type::Path(path) if path.path.segments.last().is_some_and(|it| it.ident == "Time"))
}

fn advice(ty: &Type) -> String {
    if let Type::Reference(reference) = ty {
        let inner = source_text(&reference.elem);
        let (res, links) =
            if reference.mutability.is_some() { ("ResMut", "Link") } else { ("Res", "Links") };
        return format!(
            ": `{inner}` is not a component; take a resource as `{res}<{inner}>` and a relation as `{links}<{inner}>`, or else add `#[derive(Component)]` to it"
        );
    }
    let general = || {
        "; take a component as `&C` or `&mut C`, a resource as `Res<R>` or `ResMut<R>`, and the system's own state as `Local<T>`".to_owned()
    };
    let (name, argument) = match ty {
        Type::Group(group) => return advice(&group.elem),
        _ => match outermost(ty) {
            Some((name, Some(argument))) => (name, argument),
            _ => return general(),
        },
    };
    let inner = source_text(argument);
    match &*name {
        "Res" | "ResMut" => format!(
            ": `{inner}` is not a resource that always exists; add `#[derive(Resource)]` to it, or take an `external` one as `Option<{name}<{inner}>>`, or a component as `&{inner}`"
        ),
        "Toggle" | "Disabled" | "AnyState" => {
            format!(": `{inner}` can't be disabled; add `#[component(toggle)]` to it")
        }
        "Added" | "Changed" | "Changes" => {
            format!(": changes to `{inner}` aren't tracked; add `#[component(track)]` to it")
        }
        "EventReader" | "EventWriter" | "Timers" => {
            format!(": `{inner}` is not an event; add `#[derive(Event)]` to it")
        }
        "With" | "Without" | "OnAdd" | "OnReplace" | "OnRemove" => {
            format!(": `{inner}` is not a component; add `#[derive(Component)]` to it")
        }
        "Links" | "Link" | "Linked" | "Unlinked" | "OnLink" | "OnUnlink" => {
            format!(": `{inner}` is not a relation; add `#[derive(Relation)]` to it")
        }
        "Related" => format!(
            ": `Related` reads one target, so `{inner}` must be a relation that isn't `many_to_many`, and the terms can't write; else take `Links<{inner}>` and a `Query`"
        ),
        "Reduce" => format!(
            ": `{inner}` must be a resource that implements `ecs::Combine`, with `Default` as the identity"
        ),
        "Lookup" => format!(
            ": `{inner}` is not indexed; add `#[component(key)]` to it if its values are unique, else `#[component(index)]`"
        ),
        "In" => format!(": `{inner}` must be `Send` and borrow nothing; pass an owned value"),
        "LinksMut" => {
            format!(": the links of `{inner}` carry no data; add `#[relation(data)]` to it")
        }
        "On" | "Received" => format!(
            ": `{inner}` is not an event with a target; give it a field of type `Entity`, and name that in `#[event(target = field)]`"
        ),
        "LinkChanges" => {
            format!(": the links of `{inner}` aren't tracked; add `#[relation(track)]` to it")
        }
        "Spawn" | "Insert" | "Remove" => format!(
            ": `{inner}` is not a bundle; each part needs `#[derive(Component)]` or `#[derive(Bundle)]`, and one in `Off` needs `#[component(toggle)]`"
        ),
        "Local" => format!(
            ": `{inner}` must be `Default + Send`; keep what isn't `Send` in a `#[resource(main_thread)]`"
        ),
        "Or" => "; `Or` takes a tuple of filters, such as `Or<(With<A>, With<B>)>`".to_owned(),
        "Satisfies" => "; `Satisfies` takes a filter, such as `Satisfies<With<C>>`".to_owned(),
        "Option" if is_spelled_as_a_term(argument) => advice(argument),
        _ => general(),
    }
}

fn is_spelled_as_a_term(ty: &Type) -> bool {
    matches!(ty, Type::Reference(_))
        || outermost(ty)
            .is_some_and(|(name, _)| matches!(&*name, "AnyState" | "Related" | "Satisfies"))
}

/// The name of a path type, and its first type argument.
fn outermost(ty: &Type) -> Option<(String, Option<&Type>)> {
    type_arguments(ty).map(|(name, arguments)| (name, arguments.first().copied()))
}

/// The name of a path type, and its type arguments.
fn type_arguments(ty: &Type) -> Option<(String, Vec<&Type>)> {
    let Type::Path(path) = ty else { return None };
    let segment = path.path.segments.last()?;
    let mut types = Vec::new();
    if let PathArguments::AngleBracketed(list) = &segment.arguments {
        types.extend(list.args.iter().filter_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(ty),
            _ => None,
        }));
    }
    Some((segment.ident.to_string(), types))
}

/// A term or a filter, the property that it must have, and the message if it lacks that property.
type Part<'a> = (&'a Type, &'static str, Message);

/// Where a type stands within a parameter.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Parameter,
    Term,
    /// The second argument of a `Query`, or within that.
    QueryFilter,
    /// Within an `Or` or a `Satisfies`.
    InnerFilter,
}

/// The terms and filters within a parameter's type, innermost first.
pub fn query_parts(ty: &Type) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    collect_parts(ty, Position::Parameter, &mut parts);
    parts
}

fn collect_parts<'a>(ty: &'a Type, position: Position, parts: &mut Vec<Part<'a>>) {
    use Position::{InnerFilter, Parameter, QueryFilter, Term};

    let (name, arguments) = type_arguments(ty).unwrap_or_default();
    let inner: &[Position] = match (&*name, position) {
        ("Query", Parameter) => &[Term, QueryFilter],
        ("Option", Term) => &[Term],
        ("Satisfies", Parameter | Term) | ("Or", Parameter | QueryFilter | InnerFilter) => {
            &[InnerFilter]
        }
        _ => &[],
    };
    for (argument, &position) in arguments.into_iter().zip(inner) {
        collect_parts(argument, position, parts);
    }
    if let Type::Tuple(tuple) = ty {
        tuple.elems.iter().for_each(|part| collect_parts(part, position, parts));
        if tuple.elems.len() <= WIDEST_TUPLE {
            return;
        }
    }
    let is_filter_name = matches!(
        &*name,
        "With" | "Without" | "Disabled" | "Added" | "Changed" | "Linked" | "Unlinked" | "Or"
    );
    let advice = match position {
        Parameter => return,
        Term if is_filter_name => "; filters go second, as in `Query<Entity, With<C>>`".into(),
        Term if is_spelled_as_a_term(ty) => Message { text: advice(ty), special: wrong_kind(ty) },
        Term => "; take a component as `&C` or `&mut C`".into(),
        _ if is_filter_name => Message { text: advice(ty), special: wrong_kind(ty) },
        QueryFilter => "; several terms go in a tuple, as in `Query<(&A, &B)>`, and a filter is one such as `With<C>`".into(),
        InnerFilter => "; test for a component with `With<C>`".into(),
    };
    let (property, kind) = if position == Term { ("TERM", "term") } else { ("FILTER", "filter") };
    let name = source_text(ty);
    parts.push((
        ty,
        property,
        advice.map(|advice| format!("`{name}` is not a query {kind}{advice}")),
    ));
}
