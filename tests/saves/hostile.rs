//! Saves whose checksum is good and whose contents are not.

use ecs::Error;
use ecs::prelude::*;
use ecs::save::{SaveErrorKind, Scene, Unknown};
use serde_json::{Value, json};

use super::damage::sample;
use super::forged::{Directory, Node, Section, seal};
use super::forms::{Form, data, refusal, schema};
use super::game::*;
use crate::allocator::{leaked, peak};

/// Whatever is let in must be a world like any other.
fn exercise(mut world: World<Game>) {
    let mut tick = Tick::new();
    world.set_clock(|| std::time::Duration::ZERO);
    for _ in 0..3 {
        tick.run(&mut world).unwrap();
    }
    tick.idle_for(&mut world);
    tick.record_progress(&mut world).unwrap();
    let again = World::<Game>::from_bytes(&world.to_bytes().unwrap()).unwrap();
    assert_eq!(again.checksum(), world.clone().checksum());
    world.clear();
}

#[test]
fn no_change_to_one_number_of_the_compact_form_does_harm() {
    const LARGEST_U32: &[u8] = &[0xff, 0xff, 0xff, 0xff, 0x0f];
    const LARGEST_U64: &[u8] = &[0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1];
    let (file, mut accepted) = (sample().to_bytes().unwrap(), 0);
    for at in 20..file.len() - 8 {
        let near = [file[at].wrapping_add(1), file[at].wrapping_sub(1)];
        for new in [&near[..1], &near[1..], &[0], &[0x7f], LARGEST_U32, LARGEST_U64] {
            let mut file = [&file[..at], new, &file[at + 1..]].concat();
            seal(&mut file);
            let (bytes, (world, scene)) = peak(|| {
                (World::<Game>::from_bytes(&file), Scene::<Game>::from_bytes(&file, Unknown::Drop))
            });
            assert!(bytes < 100 * file.len(), "{bytes} bytes for {new:?} at {at}");
            if let Ok(scene) = scene {
                let mut host = World::<Game>::new();
                let merged = host.merge(&scene).map_or(0, |new| new.len());
                assert_eq!(host.len(), merged);
            }
            accepted += world.map(exercise).iter().count();
        }
    }
    assert!(accepted > 100, "only {accepted} were let in");
}

/// Each part of a JSON value, as a pointer.
fn parts(value: &Value, at: String, all: &mut Vec<String>) {
    let items = value.as_array().into_iter().flatten().enumerate();
    items.for_each(|(n, item)| parts(item, format!("{at}/{n}"), all));
    let fields = value.as_object().into_iter().flatten();
    fields.for_each(|(name, field)| parts(field, format!("{at}/{name}"), all));
    all.push(at);
}

#[test]
fn no_change_to_one_part_of_the_readable_form_does_harm() {
    let (mut save, mut all, mut accepted) =
        (serde_json::to_value(sample()).unwrap(), Vec::new(), 0);
    save["checksums"] = json!({});
    parts(&save, String::new(), &mut all);
    for pointer in all {
        let edits = match save.pointer(&pointer).unwrap() {
            Value::Number(_) => vec![json!(0), json!(3), json!(u32::MAX), json!(u64::MAX)],
            Value::String(_) => {
                ["0v9", "1v1", "4294967295v1", "Aura", "Event"].map(Value::from).into()
            }
            Value::Bool(flag) => vec![json!(!flag)],
            Value::Array(items) => vec![json!([]), json!([&**items, items].concat())],
            _ => vec![json!({}), json!(null)],
        };
        for edit in edits {
            let mut save = save.clone();
            *save.pointer_mut(&pointer).unwrap() = edit;
            let file = save.to_string();
            let (bytes, world) = peak(|| Form::Json.open::<Game>(file.as_bytes()));
            assert!(bytes < 100 * file.len() + 1000, "{bytes} bytes for {pointer}");
            accepted += world.map(exercise).iter().count();
        }
    }
    assert!(accepted > 100, "only {accepted} were let in");
}

#[test]
fn a_save_that_contradicts_itself_is_invalid_and_leaves_no_partial_world() {
    let edits: [fn(&mut Directory); 14] = [
        |save| save.rows[1] = vec![(0, 1), (0, 1)],
        |save| save.rows[0] = vec![(1, 1)],
        |save| save.rows[1] = vec![(1, 2)],
        |save| save.rows[1] = vec![(u32::MAX, 2)],
        |save| save.rows[1] = vec![(0, 1)],
        |save| save.slots = u32::MAX,
        |save| save.free = vec![(1, 2)],
        |save| save.free = vec![(2, 1)],
        |save| save.tables[1].push("Team"),
        |save| save.sections[0].disabled = vec![2],
        |save| save.sections[0].bytes = u64::MAX,
        |save| save.sections.push(Section::numbers("Fuse", 0)),
        |save| save.sections.push(Section::links("ChildOf", &[(0, 2)])),
        |save| save.sections.push(Section::links("Wields", &[(0, 1), (1, 1)])),
    ];
    let (mut world, _) = played(1, 5);
    let before = world.to_bytes();
    for (n, edit) in edits.into_iter().enumerate() {
        let mut save = Directory::table("Fuse", 2);
        edit(&mut save);
        let error = refusal(world.load(&save.file(&[5, 6]), Unknown::Drop));
        assert_eq!(error.kind(), SaveErrorKind::Invalid, "edit {n}: {error}");
        assert_eq!(world.to_bytes(), before);
    }
    for entities in [json!([{"id": "0v1"}, {"id": "0v2"}]), json!([{"id": "4000000000v1"}])] {
        let file = json!({ "entities": entities }).to_string();
        assert_eq!(
            refusal(Form::Json.open::<Game>(file.as_bytes())).kind(),
            SaveErrorKind::Invalid
        );
    }
}

#[test]
fn every_way_in_checks_rules_keys_and_links() {
    let one = |components| json!({"entities": [{"components": components}]});
    let two =
        |links| json!({"entities": [{"id": "0v1"}, {"id": "1v1"}], "links": {"ChildOf": links}});
    let slug = json!({"components": {"Slug": "twin"}});
    type Expected = fn(&Error) -> bool;
    let cases: [(Value, Expected); 5] = [
        (one(json!({"Poison": 1})), |e| matches!(e, Error::Requires { required: "Position", .. })),
        (one(json!({"Ghost": null, "Team": 1})), |e| matches!(e, Error::Excludes { .. })),
        (json!({"entities": [slug, slug]}), |e| matches!(e, Error::DuplicateKey { .. })),
        (two(json!([["0v1", "1v1"], ["1v1", "0v1"]])), |e| matches!(e, Error::Cycle { .. })),
        (two(json!([["0v1", "1v2"]])), |e| matches!(e, Error::DeadLink { .. })),
    ];
    let (mut world, _) = played(1, 5);
    let before = world.to_bytes();
    for (file, is_expected) in cases {
        let scene = Scene::from_json(file.to_string(), Unknown::Refuse).unwrap();
        assert!(is_expected(&world.load_scene(&scene).unwrap_err()), "{file}");
        // A merge leaves such a link out.
        if !matches!(world.load_scene(&scene), Err(Error::DeadLink { .. })) {
            assert!(is_expected(&world.merge(&scene).unwrap_err()), "{file}");
        }
        assert_eq!(world.to_bytes(), before);
    }

    let poisoned = Directory::table("Poison", 1).file(&[1]);
    assert!(matches!(World::<Game>::from_bytes(&poisoned), Err(Error::Requires { .. })));
    let mut cyclic = Directory::table("Fuse", 1);
    cyclic.sections.push(Section::links("ChildOf", &[(0, 0)]));
    assert!(matches!(World::<Game>::from_bytes(&cyclic.file(&[1])), Err(Error::Cycle { .. })));
}

#[test]
fn room_is_not_made_for_values_that_are_only_promised() {
    data! {
        #[derive(Component)]
        struct Wide([[u64; 32]; 32]);
    }
    schema!(Large: components(Wide), resources(Log));
    let promised = Directory::table("Wide", 20_000).file(&[0; 20_000]);
    let log = Section { kind: 2, bytes: 5, ..Section::numbers("Log", 0) };
    let endless = Directory { sections: vec![log], ..Directory::default() };
    for file in [promised, endless.file(&[0xff, 0xff, 0xff, 0xff, 0x0f])] {
        let (bytes, world) = peak(|| World::<Large>::from_bytes(&file));
        assert_eq!(refusal(world).kind(), SaveErrorKind::ChangedShape);
        assert!(bytes < 10 * file.len() + 10_000, "{bytes} bytes for a file of {}", file.len());
    }
}

#[test]
fn a_load_that_fails_at_any_value_frees_those_before_it() {
    let file = sample().to_bytes().unwrap();
    let values = u64::from_le_bytes(file[20..28].try_into().unwrap()) as usize;
    for at in 28..28 + values {
        let mut file = file.clone();
        file[at] = 0xff;
        seal(&mut file);
        assert_eq!(leaked(|| drop(World::<Game>::from_bytes(&file))), 0, "byte {at}");
    }
}

#[test]
fn a_type_tree_or_a_tagged_value_without_end_is_refused() {
    const UNIT: u32 = 17;
    const SEQUENCE: u32 = 19;
    const STRUCT: u32 = 21;
    data!(
        #[derive(Component)]
        struct Heap {
            #[serde(default)]
            size: u8,
        }
    );
    schema!(Small: components(Heap));
    let refuses = |values: &[u8], tree: &[Node], tagged_bytes| {
        let mut directory = Directory::table("Heap", 1);
        directory.sections[0].bytes = values.len() as u64;
        let file = directory.described(values, tree, tagged_bytes);
        let (bytes, scene) = peak(|| Scene::<Small>::from_bytes(&file, Unknown::Drop));
        assert!(bytes < 1 << 20, "{bytes} bytes");
        scene.is_err()
    };
    assert!(!refuses(
        &[3],
        &[(STRUCT, &[(0, "list", 1)]), (SEQUENCE, &[(0, "", 2)]), (UNIT, &[])],
        0
    ));

    let most = [0xff, 0xff, 0xff, 0xff, 0x0f];
    assert!(refuses(
        &most,
        &[(STRUCT, &[(0, "list", 1)]), (SEQUENCE, &[(0, "", 2)]), (UNIT, &[])],
        0
    ));
    assert!(refuses(&[], &[(STRUCT, &[(0, "cycle", 0)])], 0));
    assert!(refuses(&[], &[(STRUCT, &[(0, "stray", 1)])], 0));
    let pairs = Vec::from_iter((1..50).map(|next| [(0, "a", next), (1, "b", next)]));
    let doubling =
        Vec::from_iter(pairs.iter().map(|pair| (STRUCT, &pair[..])).chain([(UNIT, &[][..])]));
    assert!(refuses(&[], &doubling, 0));

    const TAGGED_STRUCT: u8 = 22;
    let nested =
        |levels| Vec::from_iter((0..=levels).flat_map(|depth| [depth, 1, 1, b'a', TAGGED_STRUCT]));
    assert!(!refuses(&nested(3), &[], 20));
    assert!(refuses(&nested(255), &[], 1280));
    assert!(refuses(&nested(3), &[], 21));
}
