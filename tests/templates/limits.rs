//! Files that are long, deep or greedy.

use ecs::template::{TemplateErrorKind as Kind, Templates};

use super::game::*;
use crate::allocator::allocations;

/// Each template extends the next, and the last is `last`.
fn chain(length: usize, last: &str) -> String {
    let links = (0..length).map(|at| format!("\"t{at}\": {{ \"extends\": \"t{}\" }},\n", at + 1));
    format!("{{ {} \"t{length}\": {last} }}", links.collect::<String>())
}

#[test]
fn a_chain_of_any_length_loads() {
    let set = load("a.json", chain(50_000, r#"{ "components": { "Wear": 6 } }"#));
    assert_eq!(part(&set, "t0"), Some(Wear(6)));
}

#[test]
fn a_long_cycle_has_a_short_message() {
    let error = try_load("a.json", chain(50_000, r#"{ "extends": "t0" }"#)).unwrap_err();
    assert!(error.to_string().ends_with("`t19` -> 49981 more -> `t0`"), "{error}");
}

#[test]
fn copies_are_limited_by_the_size_of_the_files() {
    let heavy = format!(r#"{{ "components": {{ "Label": "{}" }} }}"#, "x".repeat(100_000));
    assert!(try_load("a.json", chain(200, &heavy)).is_ok());
    assert_eq!(try_load("a.json", chain(2_000, &heavy)).unwrap_err().kind(), Kind::TooLarge);
}

#[test]
fn a_file_over_the_limit_is_refused() {
    assert_eq!(try_load("a.json", vec![b' '; (64 << 20) + 1]).unwrap_err().kind(), Kind::TooLarge);
}

#[test]
fn values_nest_64_deep() {
    for (file, open, close) in [("a.json", '{', '}'), ("a.ron", '(', ')')] {
        let field = if open == '{' { "\"components\"" } else { "components" };
        let nested = |depth: usize| {
            let value = "[".repeat(depth + 1) + &"]".repeat(depth + 1);
            try_load(file, format!(r#"{{ "t": {open} {field}: {{ "Nest": {value} }} {close} }}"#))
        };
        let nest = part::<Nest>(&nested(64).unwrap(), "t").unwrap();
        assert_eq!(std::iter::successors(Some(&nest), |nest| nest.0.first()).count(), 65);
        for depth in [65, 100_000] {
            let error = nested(depth).unwrap_err();
            assert!(error.to_string().contains("more than 64 levels deep"), "{error}");
        }
    }
}

#[test]
fn a_miss_searches_no_names_until_it_is_shown() {
    let [small, mut big] = [1, 2000].map(|length| load("a.json", chain(length, "{}")));
    let cost = |set: &Templates<Game>| allocations(|| assert!(set.get("t1999x").is_err()));
    assert_eq!(cost(&big), cost(&small));

    let error = big.get("t1999x").unwrap_err();
    big.load_bytes("b.json", r#"{ "t1999x": {} }"#).unwrap();
    drop(big);
    assert_eq!(error.to_string(), "there is no template `t1999x`; did you mean `t1999`?");
}
