//! The name to suggest in place of a misspelt one.

/// The one of `names` that `wanted` is most likely a misspelling of, if any is close. Of equally
/// close names it gives the first in the alphabet, so the order of `names` plays no part.
pub fn nearest<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = wanted.to_lowercase();
    let is_in_reach = |name: &&str| wanted.len() <= 2 * name.len() + 8;
    let distance = |name: &str| strsim::damerau_levenshtein(&wanted, &name.to_lowercase());
    let (distance, name) = names.filter(is_in_reach).map(|name| (distance(name), name)).min()?;
    (distance <= name.chars().count().div_ceil(2)).then_some(name)
}
