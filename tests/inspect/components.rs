use ecs::inspect::{ComponentDescription, Layout, SchemaDescription};
use ecs::prelude::*;

use super::zoo::*;

#[test]
fn a_component_is_described_at_compile_time() {
    const HUNGER: ComponentDescription = ComponentDescription::of::<Hunger>();
    const _: () = assert!(HUNGER.is_toggled() && HUNGER.size() == 8 && !HUNGER.is_tracked());
    assert_eq!((HUNGER.name(), HUNGER.layout()), ("Hunger", Layout::Sparse));
    assert!(HUNGER.fields().map(|field| (field.name, field.type_name)).eq([("0", "i64")]));
    let (tag, pen) = (ComponentDescription::of::<Tag>(), ComponentDescription::of::<Pen>());
    assert!(tag.is_key() && tag.is_indexed() && pen.is_indexed() && !pen.is_key());
}

#[test]
fn a_schema_lists_its_components_and_relations() {
    const ZOO: SchemaDescription = World::<Zoo>::DESCRIPTION;
    assert_eq!((ZOO.name(), ZOO.components().count()), ("Zoo", 11));
    assert!(ZOO.relation_names().eq(["ChildOf", "Knows"]));
    let table = "\
component              layout    bytes  options       fields
---------------------  --------  -----  ------------  --------------
Spot                   split         8                x: f32, y: f32
Notes                  whole        24  toggle        0: Vec<String>
Hunger                 sparse        8  toggle        0: i64
zoo.mood               whole         2  track
Tag                    whole         4  key           0: u32
Pen                    whole         4  index         0: u32
Awake                  whole         0  toggle
Secret                 whole         1                0: u8
Raw                    whole        24                0: String
Likes<u8>              whole         1                0: T
Likes<Option<String>>  whole        24                0: T
ChildOf                relation      -  acyclic
Knows                  relation      -  many_to_many
";
    assert_eq!(ZOO.to_string(), table);
}

#[derive(Component, Debug)]
struct Position(u8);

#[derive(Schema)]
#[schema(components(Position), include(motion::Motion))]
struct Modular;

#[test]
fn a_modules_components_are_shown_and_told_apart() {
    let mut world = World::<Modular>::new();
    let both = world.spawn((Position(7), motion::Position(1.0)));
    let view = world.inspect(both).unwrap();
    let names: Vec<_> = view.components.iter().map(|component| &component.name).collect();
    assert_eq!(names, ["extensions::inspect::components::Position", "motion::Position"]);
    assert_eq!(view.components[0].value, Some(world.get::<Position>(both).unwrap().0.to_string()));
}
