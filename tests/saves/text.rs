//! The readable form as people write and edit it.

use ecs::prelude::*;
use ecs::save::SaveErrorKind;

use super::damage::sample;
use super::forms::{Form, data, refusal, schema};
use super::game::*;

#[test]
fn a_file_loads_however_an_editor_encoded_it() {
    let world = sample();
    let ron = ron::ser::to_string_pretty(&world, Default::default()).unwrap();
    for (form, text) in
        [(Form::Json, serde_json::to_string_pretty(&world).unwrap()), (Form::Ron, ron)]
    {
        for text in [format!("\u{feff}{text}"), text.replace('\n', "\r\n")] {
            let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
            for file in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), text.into_bytes()] {
                assert_eq!(form.open::<Game>(&file).unwrap().to_bytes(), world.to_bytes());
            }
        }
    }
    let latin1 = b"{\"entities\": [\n{\"components\": {\"Name\": \"Zo\xeb\"}}]}";
    assert!(refusal(Form::Json.open::<Game>(latin1)).to_string().contains("line 2 is not UTF-8"));
    for utf32 in [&b"\xff\xfe\0\0{\0\0\0}\0\0\0"[..], b"{\0\0\0}\0\0\0"] {
        let error = refusal(Form::Json.open::<Game>(utf32));
        assert!(error.to_string().contains("line 1 is not UTF-8"), "{error}");
    }
}

#[test]
fn a_scene_written_by_hand_needs_only_its_entities() {
    let file = br#"{
        "entities": [
            {"id": "0v1", "components": {"Position": {"y": 2, "x": 1}}},
            {"components": {"Foe": "0v1", "Fuse": 3.0}, "disabled": ["Fuse"]}
        ],
        "links": {"Likes": [["0v1", "1v1"]], "Likes": [["1v1", "0v1"]]}
    }"#;
    let world: World<Game> = Form::Json.open(file).unwrap();
    let foe = world.view::<&Foe>().single().unwrap().0;
    assert_eq!(*world.get::<Position>(foe).unwrap(), Position { x: 1.0, y: 2.0 });
    assert_eq!((world.view::<&Fuse>().count(), world.links::<Likes>().len()), (0, 2));
}

#[test]
fn a_mistake_is_named_with_its_place() {
    let open = |components: &str| {
        let file = format!("{{\"entities\": [\n{{\"components\": {components}}}]}}");
        refusal(Form::Json.open::<Game>(file.as_bytes()))
    };
    let error = open(r#"{"Position": {"x": 1, "y": true}}"#);
    assert_eq!((error.kind(), error.field()), (SaveErrorKind::BadValue, Some("y")));
    assert!(error.member() == Some("Position") && error.to_string().contains("line 2"), "{error}");
    assert!(open(r#"{"Positoin": {}}"#).to_string().contains("did you mean `Position`?"));
    assert!(open(r#"{"Fuse": 1, "Fuse": 2}"#).to_string().contains("`Fuse` twice"));
}

#[test]
fn a_syntax_error_is_given_its_likely_cause() {
    for (form, file, advice) in [
        (Form::Json, "// Two\n{\"entities\": []}", "line 1 column 1; JSON has no comments"),
        (Form::Json, "```json\n{\"entities\": []}\n```", "remove the Markdown fence"),
        (Form::Ron, "(entities: [“orc”])", "straight double quotes"),
    ] {
        let error = refusal(form.open::<Game>(file.as_bytes()));
        assert!(error.to_string().contains(advice), "{error}");
    }
}

#[test]
fn an_edited_save_loads_once_its_checksums_are_deleted() {
    let mut world = World::<Game>::new();
    let entity = world.spawn(Fuse(1));
    let mut save = serde_json::to_value(&world).unwrap();
    save["entities"][0]["components"]["Fuse"] = 2.into();
    let error = refusal(Form::Json.open::<Game>(save.to_string().as_bytes()));
    assert_eq!((error.kind(), error.member()), (SaveErrorKind::Corrupt, Some("Fuse")));

    save.as_object_mut().unwrap().remove("checksums");
    let loaded: World<Game> = Form::Json.open(save.to_string().as_bytes()).unwrap();
    assert_eq!(loaded.get::<Fuse>(entity).unwrap().0, 2);
}

#[test]
fn a_comment_in_ron_ends_at_any_line_end() {
    let lines = ["// Two", "(entities: [", "(), // one", "(),", "// no more", "])"];
    for end in ["\n", "\r\n", "\r"] {
        assert_eq!(Form::Ron.open::<Game>(lines.join(end).as_bytes()).unwrap().len(), 2);
    }
    let mixed = "(entities: [(), // one\r(),\n])";
    assert_eq!(Form::Ron.open::<Game>(mixed.as_bytes()).unwrap().len(), 2);
}

#[test]
fn lines_that_end_in_cr_are_counted() {
    for (form, file, place) in [
        (Form::Json, &b"{\r\"entities\":\r7}"[..], "line 3"),
        (Form::Json, b"{\r\r\xeb }", "line 3"),
        (Form::Ron, b"(\r\rentities: 7)", "3:"),
    ] {
        let error = refusal(form.open::<Game>(file));
        assert!(error.to_string().contains(place), "{error}");
    }
}

#[test]
fn a_cr_in_a_string_that_ron_left_unescaped_comes_back() {
    let mut world = World::<Game>::new();
    let entity = world.spawn(Name("a\rb\r\nc".into()));
    let unescaped = ron::ser::PrettyConfig::new().escape_strings(false);
    let file = ron::ser::to_string_pretty(&world, unescaped).unwrap();
    let loaded: World<Game> = Form::Ron.open(file.as_bytes()).unwrap();
    assert_eq!(loaded.get::<Name>(entity).unwrap().0, "a\rb\r\nc");
}

#[test]
fn a_mistake_in_ron_is_told_what_to_write() {
    data!(
        #[derive(Component)]
        struct Quiver {
            arrows: Option<u8>,
        }
    );
    schema!(Hunt: components(Quiver));
    for (entities, advice) in [
        (
            r#"[(components: {"Quiver": (arrows: 3)})]"#,
            "field `arrows`: Expected option; write `Some(..)`",
        ),
        (r#"[(components: [Quiver(arrows: None)])]"#, "this must be a map"),
        ("(components: {})", "this must be a list"),
    ] {
        let error = refusal(Form::Ron.open::<Hunt>(format!("(entities: {entities})").as_bytes()));
        assert!(error.to_string().contains(advice), "{error}");
    }
}
