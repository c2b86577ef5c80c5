//! Takes the names of the library's private and `#[doc(hidden)]` items out of rustdoc's JSON.
//! No program can depend on those names, so moving or renaming such an item changes no line.

use std::collections::HashSet;

use serde_json::{Value, json};

/// What the listing shows in place of such an item.
pub const HIDDEN: &str = "{hidden}";

/// `public` has the ids of the items that have a public path.
pub fn anonymise(krate: &mut Value, public: impl Iterator<Item = u32>) {
    let paths = krate["paths"].as_object_mut().expect("rustdoc lists the paths");
    // `public-api` looks here only for an item that has no public path.
    paths.retain(|_, summary| summary["crate_id"] != 0);
    let foreign = paths.keys().map(|id| id.parse::<u32>().expect("an id is a number"));
    let named = foreign.chain(public).map(u64::from).collect();
    rewrite(&mut krate["index"], &named);
}

fn rewrite(value: &mut Value, named: &HashSet<u64>) {
    match value {
        Value::Array(items) => {
            items.iter_mut().for_each(|item| rewrite(item, named));
            // A program can neither meet nor break a `where` clause on a hidden type.
            items.retain(|item| item["bound_predicate"]["type"]["resolved_path"]["path"] != HIDDEN);
            // Several hidden bounds say no more than one.
            let is_hidden_bound = |item: &Value| item["trait_bound"]["trait"]["path"] == HIDDEN;
            items.sort_by_key(is_hidden_bound);
            items.dedup_by(|one, other| is_hidden_bound(one) && is_hidden_bound(other));
        }
        Value::Object(fields) => {
            let id = fields.get("id").and_then(Value::as_u64);
            if fields.contains_key("path") && id.is_some_and(|id| !named.contains(&id)) {
                *value = json!({ "path": HIDDEN, "id": id, "args": null });
            } else {
                fields.values_mut().for_each(|field| rewrite(field, named));
            }
        }
        _ => {}
    }
}
