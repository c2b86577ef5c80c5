//! Values at the edges of what a format can hold.

use std::collections::BTreeMap;

use ecs::prelude::*;
use ecs::save::SaveErrorKind;

use super::forms::{FORMS, Form, data, refusal, schema};

data! {
    #[derive(Component)]
    struct Extremes(Vec<f32>, Vec<f64>, u64, i128, String, BTreeMap<Entity, u8>);
    #[derive(Component)]
    struct Maybe(Option<Option<u8>>);
    #[derive(Component)]
    enum Chain { End, Link(Box<Chain>) }
    #[derive(Component)]
    #[serde(transparent)]
    struct Nest(Vec<Nest>);
    #[derive(Component)]
    struct Loose { #[serde(skip_serializing)] number: u8 }
}
schema!(Edges: components(Extremes, Maybe, Chain, Nest, Loose));

#[test]
fn nan_infinities_and_the_largest_integers_come_back() {
    let value = Extremes(
        vec![f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -0.0, f32::MAX, 1e-45, 0.1],
        vec![f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, f64::MAX, 5e-324, 0.1 + 0.2],
        u64::MAX,
        i128::MIN,
        "NaN \0 \"名前\"\r\n".into(),
        [(Entity::PLACEHOLDER, 1)].into(),
    );
    let mut world = World::<Edges>::new();
    let entity = world.spawn(value.clone());
    for form in FORMS {
        let loaded: World<Edges> = form.carry(&world).unwrap();
        assert_eq!(format!("{:?}", *loaded.get::<Extremes>(entity).unwrap()), format!("{value:?}"));
    }
}

#[test]
fn a_number_loads_in_the_form_that_arbitrary_precision_gives_it() {
    let open = |single: &str, whole: &str| {
        let [single, whole] =
            [single, whole].map(|text| format!(r#"{{"$serde_json::private::Number": "{text}"}}"#));
        let value = format!(r#"[[{single}], [], {whole}, 0, "", {{}}]"#);
        let file = format!(r#"{{"entities": [{{"components": {{"Extremes": {value}}}}}]}}"#);
        let world = Form::Json.open::<Edges>(file.as_bytes())?;
        let loaded = world.view::<&Extremes>().single()?;
        Ok((loaded.0[0], loaded.2))
    };
    assert_eq!(open("0.1", "2.0"), Ok((0.1, 2)));
    for (single, whole) in [("1e999", "2"), ("1e39", "2"), ("0.1", "2.5")] {
        assert_eq!(refusal(open(single, whole)).kind(), SaveErrorKind::BadValue);
    }
}

#[test]
fn some_none_comes_back_or_is_refused_by_name() {
    let mut world = World::<Edges>::new();
    let entity = world.spawn(Maybe(Some(None)));
    for form in [Form::Compact, Form::Ron] {
        assert_eq!(
            form.carry::<Edges>(&world).unwrap().get::<Maybe>(entity).unwrap().0,
            Some(None)
        );
    }
    let message = serde_json::to_string(&world).unwrap_err().to_string();
    assert!(message.contains("`Maybe`") && message.contains("`Some(None)`"), "{message}");
}

#[test]
fn a_type_that_could_not_be_read_back_is_refused_when_it_is_saved() {
    let mut world = World::<Edges>::new();
    world.spawn(Loose { number: 1 });
    let error = refusal(world.to_bytes());
    assert_eq!((error.kind(), error.member()), (SaveErrorKind::Unsaveable, Some("Loose")));
}

fn chained(links: usize) -> World<Edges> {
    let mut world = World::new();
    world.spawn((0..links).fold(Chain::End, |rest, _| Chain::Link(Box::new(rest))));
    world.spawn((0..links).fold(Nest(Vec::new()), |rest, _| Nest(vec![rest])));
    world
}

#[test]
fn the_deepest_value_goes_through_each_form_and_a_deeper_one_is_refused() {
    for form in FORMS {
        let carried = form.carry::<Edges>(&chained(64)).unwrap();
        assert_eq!(carried.checksum(), chained(64).checksum());
        assert_eq!(carried.fast_checksum().unwrap(), chained(64).fast_checksum().unwrap());
    }
    assert_eq!(refusal(chained(65).fast_checksum()).member(), Some("Chain"));
    let error = refusal(chained(65).to_bytes());
    assert!(error.member() == Some("Chain") && error.to_string().contains("64 levels"), "{error}");
}

#[test]
fn rons_own_limit_is_too_low_to_read_the_deepest_values() {
    let text = String::from_utf8(Form::Ron.save(&chained(64))).unwrap();
    let read = ron::from_str::<World<Edges>>(&text).unwrap_err().to_string();
    assert!(read.contains("recursion limit"), "{read}");
    let options = ron::Options::default().with_recursion_limit(300);
    assert_eq!(options.from_str::<World<Edges>>(&text).unwrap().len(), 2);
}

#[test]
fn endless_nesting_in_text_is_an_error_and_no_overflow() {
    for name in ["Chain", "Unknown"] {
        let json =
            format!(r#"{{"entities":[{{"components":{{"{name}":{}"#, r#"{"Link":"#.repeat(100_000));
        let ron = format!(r#"(entities:[(components:{{"{name}":{}"#, "Link(".repeat(2_000));
        assert!(Form::Json.open::<Edges>(json.as_bytes()).is_err());
        assert!(Form::Ron.open::<Edges>(ron.as_bytes()).is_err());
    }
}
