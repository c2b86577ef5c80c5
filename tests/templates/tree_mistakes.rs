//! Mistakes in children and links, and trees that are deep or huge.

use ecs::template::{TemplateErrorKind as Kind, Templates};

use super::camp::*;
use crate::allocator::peak;

#[test]
fn each_mistake_has_its_line_and_changes_nothing() {
    #[rustfmt::skip]
    let cases = [
        ("children: {\nHeldBy: t }", Kind::Cycle, ": the template contains itself: `t` -> `t`"),
        ("children: { HeldBy: (\nextends: t) }", Kind::Cycle, ": the template contains itself: `t` -> `t`"),
        ("children: {\nHeldBy: ax }", Kind::UnknownTemplate, ": there is no template `ax`; did you mean `axe`?"),
        ("children: {\nHeldby: axe }", Kind::UnknownRelation, ", at `Heldby`: the schema has no relation `Heldby`; did you mean `HeldBy`?"),
        ("links: {\nHp: root }", Kind::UnknownRelation, ", at `Hp`: the schema has no relation `Hp`"),
        ("children: { HeldBy: [axe, (links: {\nFollows: ax })] }", Kind::UnknownEntity, ", at `Follows`: no child or sibling is named `ax`; did you mean `axe`?"),
        ("children: { HeldBy: [axe, (components: {\nOwner: (\"ax\") })] }", Kind::UnknownEntity, ", at `Owner`: no child or sibling is named `ax`; did you mean `axe`?"),
        ("children: { HeldBy: orc }, links: {\nFollows: \"orc/ax\" }", Kind::UnknownEntity, ": `t` refers to `orc/ax`, but `orc` has no child named `ax`; did you mean `axe`?"),
        ("children: { HeldBy: [axe, axe] }, components: {\nOwner: (\"axe\") }", Kind::UnknownEntity, ": `t` refers to `axe`, but `t` has several children named `axe`; give one a `name` of its own"),
        ("children: { HeldBy: axe }, links: {\nFollows: belt }", Kind::UnknownEntity, ", at `Follows`: no child or sibling is named `belt`; write a name such as `axe`, `self`, `parent`, `root`"),
        ("links: {\nFollows: parent }", Kind::UnknownEntity, ", at `Follows`: the root of a template has no `parent`"),
        ("children: { HeldBy: [(name: a),\n(name: a)] }", Kind::Duplicate, ", at `a`: two children have this name"),
        ("children: { HeldBy: (\nname: root) }", Kind::Rule, ", at `root`: a child's name can't be `self`, `parent` or `root`, or have a `/`"),
        ("children: { HeldBy: axe,\nCarriedBy: axe }", Kind::Duplicate, ", at `CarriedBy`: the relation is given twice, also as `HeldBy`"),
        ("links: { Owes: [self,\nroot] }", Kind::Duplicate, ", at `Owes`: the link is given twice"),
        ("children: {\nRides: [axe, axe] }", Kind::Rule, ", at `Rides`: it is `one_to_one`, so an entity can have only one child by it"),
        ("children: { HeldBy: [axe, orc] }, links: {\nFollows: [axe, orc] }", Kind::Rule, ", at `Follows`: it allows one target, and an entity has two"),
        ("children: { HeldBy: [axe, (links: {\nHeldBy: axe })] }", Kind::Rule, ", at `HeldBy`: it allows one target, and the child `t/HeldBy` links to another than its parent"),
        ("children: { HeldBy: axe }, links: {\nHeldBy: axe }", Kind::Rule, ", at `HeldBy`: it is `acyclic`, and the template's links go in a cycle"),
        ("children: { HeldBy: (\ndata: (1)) }", Kind::Rule, ", at `HeldBy`: its links have no data without `#[relation(data)]`"),
        ("children: { Owes: (\ndata: (coin: 1)) }", Kind::BadValue, ", at `Owes`: unknown field `coin`; did you mean `coins`?"),
        ("children: {\n\"ecs.InstanceOf\": axe }", Kind::Rule, ", at `ecs.InstanceOf`: the library links instances by it; a template can't"),
        ("children: { HeldBy: (components: { \nEdge: (1), Blunt: () }) }", Kind::Rule, ", at `Blunt`: it excludes `Edge`, which the template has too"),
        ("children: { HeldBy: [axe,\n[axe]] }", Kind::Syntax, ", at `children`: a child is the name of a template, or a template in place"),
        ("children: { HeldBy: (\ncomponent: {}) }", Kind::Syntax, ", at `children`: unknown field `component`; did you mean `components`?"),
        ("\nname: a", Kind::Syntax, ", at `name`: only a child that is written in place has `name`"),
        ("extends: axe, remove: [\nHeldBy]", Kind::UnknownRelation, ", at `HeldBy`: there is no child or link by `HeldBy` here to remove"),
    ];
    let mut set = camp();
    for (fields, kind, message) in cases {
        let error = set.load_bytes("a.ron", format!("{{ fine: (),\nt: ({fields}) }}")).unwrap_err();
        assert_eq!((error.to_string(), error.kind()), (format!("a.ron:3: in `t`{message}"), kind));
        assert!(set.iter().eq(camp().iter()));
    }
}

#[test]
fn a_shared_value_names_no_entity_and_an_inherited_reference_needs_its_child() {
    let error = try_camp_with("a.ron", r#"{ t: (shared: { Owner: ("self") }) }"#).unwrap_err();
    assert!(error.to_string().contains("all instances have the one shared value"), "{error}");
    let error = try_camp_with("a.ron", "{\nt: (extends: chief, remove: [HeldBy]) }").unwrap_err();
    assert_eq!((error.kind(), error.line()), (Kind::UnknownEntity, Some(2)));
}

#[test]
fn a_cycle_through_children_and_bases_lists_its_members() {
    let text = "{ a: (extends: b),\nb: (children: { HeldBy: [axe, c] }), c: (extends: a) }";
    assert_eq!(
        try_camp_with("a.ron", text).unwrap_err().to_string(),
        "a.ron:1: in `a`: the template contains itself: `a` -> `b` -> `c` -> `a`"
    );
}

/// Each template has the children that `children` makes of the next one's name.
fn chain(length: usize, last: &str, children: impl Fn(String) -> String) -> String {
    let line = |at| {
        format!(
            r#""t{at}": {{ "children": {{ "HeldBy": [{}] }} }},"#,
            children(format!(r#""t{}""#, at + 1))
        )
    };
    format!("{{ {}\n\"t{length}\": {last} }}", Vec::from_iter((0..length).map(line)).join("\n"))
}

#[test]
fn a_deep_tree_loads_compares_spawns_and_drops() {
    let text = chain(20_000, r#"{ "components": { "Owner": "self" } }"#, |next| next);
    let [set, again] = [(); 2].map(|()| try_camp_with("a.json", &text).unwrap());
    assert_eq!(set.get("t0"), again.get("t0"));
    let (world, root) = instance(&set, "t0");
    let leaf = world.links::<HeldBy>().descendants(root).last().unwrap();
    assert_eq!((world.len(), world.get::<Owner>(leaf).unwrap().0), (20_001, leaf));
}

#[test]
fn a_tree_that_doubles_is_refused_before_it_is_expanded() {
    let by_name: fn(String) -> String = |next| format!("{next}, {next}");
    for children in [by_name, |next| format!(r#"{{ "extends": {next} }}, {{ "extends": {next} }}"#)]
    {
        let (bytes, set) = peak(|| try_camp_with("a.json", &chain(80, "{}", children)));
        assert_eq!(
            set.unwrap_err().to_string(),
            "a.json:65: in `t64`, at `children`: with its children, the template expands to more than 100000 entities"
        );
        assert!(bytes < 1 << 20, "{bytes}");
    }
    let heavy = format!(r#"{{ "components": {{ "Title": "{}" }} }}"#, "x".repeat(1 << 20));
    let error = try_camp_with("a.json", &chain(9, &heavy, by_name)).unwrap_err();
    assert!(error.to_string().ends_with("more than 256 MiB"), "{error}");
}

#[test]
fn children_are_written_in_place_64_deep_or_40_in_ron() {
    for (file, most, open, close) in [
        ("a.json", 64, r#"{ "children": { "HeldBy": ["#, "] } }"),
        ("a.ron", 40, "(children: { HeldBy: [", "] })"),
    ] {
        let nested = |depth: usize| {
            let mut set = Templates::<Camp>::new();
            let text =
                format!(r#"{{ "t": {}{} }}"#, open.repeat(depth + 1), close.repeat(depth + 1));
            set.load_bytes(file, text).map(|()| instance(&set, "t").0.len())
        };
        assert_eq!(nested(most), Ok(most + 1));
        for depth in [65, 5_000] {
            let error = nested(depth).unwrap_err();
            assert!(error.to_string().contains("more than 64 levels deep"), "{error}");
        }
    }
}

#[test]
fn every_truncation_is_an_error() {
    for (file, text) in [("a.json", CAMP_JSON), ("a.ron", CAMP_RON)] {
        for length in 0..text.trim_end().len() {
            let error = Templates::<Camp>::new().load_bytes(file, &text[..length]).unwrap_err();
            assert_eq!(error.kind(), Kind::Syntax, "{error}");
        }
    }
}
