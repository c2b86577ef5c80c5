//! The error messages for a type that is not a system parameter.
//!
//! The library's traits decide whether a type is a parameter. Its spelling only picks the advice.

use syn::{GenericArgument, PathArguments, Type};

use crate::tokens::source_text;

pub fn not_a_parameter(ty: &Type) -> String {
    format!("`{}` can't be a system's parameter{}", source_text(ty), advice(ty))
}

fn advice(ty: &Type) -> String {
    if let Type::Reference(reference) = ty {
        let inner = source_text(&reference.elem);
        let res = if reference.mutability.is_some() { "ResMut" } else { "Res" };
        return match outermost(&reference.elem) {
            Some((name, Some(_))) if name == "World" => "; take the world as `&mut`".to_owned(),
            _ => format!(
                ": `{inner}` is not a component; add `#[derive(Component)]` to it, or take a resource as `{res}<{inner}>`"
            ),
        };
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
        "With" | "Without" | "Remove" => {
            format!(": `{inner}` is not a component; add `#[derive(Component)]` to it")
        }
        "Links" | "Link" | "Linked" | "Unlinked" => {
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
        "Spawn" | "Insert" => format!(
            ": `{inner}` is not a bundle; each part needs `#[derive(Component)]` or `#[derive(Bundle)]`, and one in `Off` needs `#[component(toggle)]`"
        ),
        "Local" => format!(
            ": `{inner}` must be `Default + Send`; keep what isn't `Send` in a `#[resource(main_thread)]`"
        ),
        "Or" => "; `Or` takes a tuple of filters, such as `Or<(With<A>, With<B>)>`".to_owned(),
        "Option" if is_spelled_as_a_term(argument) => advice(argument),
        _ => general(),
    }
}

fn is_spelled_as_a_term(ty: &Type) -> bool {
    matches!(ty, Type::Reference(_))
        || outermost(ty).is_some_and(|(name, _)| name == "AnyState" || name == "Related")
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

/// The terms and filters in a type that is spelled as a `Query`, each with the property that it
/// must have and the message if it lacks that property.
pub fn query_parts(ty: &Type) -> Vec<(&Type, &'static str, String)> {
    let arguments = type_arguments(ty).filter(|(name, _)| name == "Query").unwrap_or_default().1;
    let mut parts = Vec::new();
    for (argument, is_term) in arguments.into_iter().zip([true, false]) {
        collect_parts(argument, is_term, &mut parts);
    }
    parts
}

fn collect_parts<'a>(
    ty: &'a Type,
    is_term: bool,
    parts: &mut Vec<(&'a Type, &'static str, String)>,
) {
    let (name, arguments) = type_arguments(ty).unwrap_or_default();
    let inner = match ty {
        Type::Tuple(tuple) => tuple.elems.iter().collect(),
        _ if name == if is_term { "Option" } else { "Or" } => arguments,
        _ => Vec::new(),
    };
    inner.into_iter().for_each(|part| collect_parts(part, is_term, parts));
    let is_filter_name = matches!(
        &*name,
        "With" | "Without" | "Disabled" | "Added" | "Changed" | "Linked" | "Unlinked" | "Or"
    );
    let is_in_right_position = if is_term { is_spelled_as_a_term(ty) } else { is_filter_name };
    let advice = match (is_in_right_position, is_term) {
        (true, _) => advice(ty),
        (false, true) if is_filter_name => "; filters go second, as in `Query<Entity, With<C>>`".to_owned(),
        (false, true) => "; take a component as `&C` or `&mut C`".to_owned(),
        (false, false) => "; several terms go in a tuple, as in `Query<(&A, &B)>`, and a filter is one such as `With<C>`".to_owned(),
    };
    let (property, kind) = if is_term { ("TERM", "term") } else { ("FILTER", "filter") };
    parts.push((ty, property, format!("`{}` is not a query {kind}{advice}", source_text(ty))));
}
