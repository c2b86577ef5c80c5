//! The name to suggest in place of a misspelt one.

/// The one of `names` that `wanted` is most likely a misspelling of, if any is close. Of equally
/// close names it gives the first.
pub fn nearest<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = wanted.to_lowercase();
    let is_in_reach = |name: &&str| wanted.len() <= 2 * name.len() + 8;
    let distance = |name: &str| strsim::damerau_levenshtein(&wanted, &name.to_lowercase());
    let scored = names.into_iter().filter(is_in_reach).map(|name| (distance(name), name));
    let (distance, name) = scored.min_by_key(|&(distance, _)| distance)?;
    (distance <= name.chars().count().div_ceil(2)).then_some(name)
}
