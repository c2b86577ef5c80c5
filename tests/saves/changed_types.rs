//! Types that have changed with no migration, from the old type to the new in each store.

use std::collections::{BTreeMap, HashSet};

use ecs::prelude::*;
use ecs::save::{SaveErrorKind, Unknown};

use super::forms::{Form, data, refusal, schema};
use super::stores::{STORES, Store, assert_refused};

data! {
    #[derive(Copy)]
    enum Mood { Calm, Angry(u8), Hurt { arm: u8, leg: u8 } }
    #[derive(Component)]
    struct Stats { low: u32, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> }
}
schema!(Original: components(Stats));

const SAVED: &str = "low: 2, high: 4, speed: 0.123456789012, moods: [Calm, Angry(1), Hurt { arm: 5, leg: 6 }], owner: Some(0v1)";

fn original() -> World<Original> {
    let mut world = World::new();
    let owner = Some(world.spawn(()));
    let moods = vec![Mood::Calm, Mood::Angry(1), Mood::Hurt { arm: 5, leg: 6 }];
    world.spawn(Stats { low: 2, high: 4, speed: 0.123_456_789_012, moods, owner });
    world
}

/// Declares the schema `Changed`, with a new `Stats` and perhaps a new `Mood`.
macro_rules! changed {
    ({ $($fields:tt)* } $(enum Mood $variants:tt)?) => {
        data! {
            #[derive(Component)]
            struct Stats { $($fields)* }
            $(enum Mood $variants)?
        }
        schema!(Changed: components(Stats));
    };
}

/// A test for each change that loads, with what it replaces in the `Debug` text of the saved value.
macro_rules! loads {
    ($($test:ident: $fields:tt $(enum Mood $variants:tt)? => $unknown:ident [$($old:literal => $new:literal),*],)*) => {$(
        #[test]
        fn $test() {
            changed!($fields $(enum Mood $variants)?);
            let expected = format!("Stats {{ {SAVED} }}")$(.replace($old, $new))*;
            for store in STORES {
                let world: World<Changed> = store
                    .carry_with(&original(), Unknown::$unknown)
                    .unwrap_or_else(|error| panic!("{store:?}: {error}"));
                assert_eq!(format!("{:?}", *world.view::<&Stats>().single().unwrap()), expected, "{store:?}");
            }
        }
    )*};
}

fn seven() -> Option<u8> {
    Some(7)
}

fn two() -> u32 {
    2
}

fn is_two(number: &u32) -> bool {
    *number == 2
}

loads! {
    a_field_added_first:
        { #[serde(default)] luck: u32, low: u32, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> }
        => Refuse ["low" => "luck: 0, low"],
    an_option_added_with_a_default_of_its_own:
        { low: u32, high: u32, speed: f64, moods: Vec<Mood>, #[serde(default = "seven")] luck: Option<u8>, owner: Option<Entity> }
        => Refuse ["owner" => "luck: Some(7), owner"],
    a_field_added_that_is_not_always_written:
        { low: u32, high: u32, speed: f64, moods: Vec<Mood>, #[serde(skip_serializing_if = "Option::is_none")] luck: Option<u8>, owner: Option<Entity> }
        => Refuse ["owner" => "luck: None, owner"],
    a_field_that_is_no_longer_written_at_its_default:
        { #[serde(default = "two", skip_serializing_if = "is_two")] low: u32, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> }
        => Refuse [],
    a_skipped_field_added:
        { low: u32, #[serde(skip)] cache: u8, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> }
        => Refuse ["high" => "cache: 0, high"],
    fields_of_one_type_swapped:
        { high: u32, low: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> }
        => Refuse ["low: 2, high: 4" => "high: 4, low: 2"],
    a_field_renamed:
        { #[serde(alias = "low")] least: u32, high: u32, speed: f64, #[serde(alias = "moods")] feelings: Vec<Mood>, owner: Option<Entity> }
        => Refuse ["low" => "least", "moods" => "feelings"],
    a_field_renamed_and_moved_and_one_added:
        { high: u32, #[serde(default)] luck: u32, #[serde(alias = "low")] least: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> }
        => Refuse ["low: 2, high: 4" => "high: 4, luck: 0, least: 2"],
    a_field_removed_with_leave:
        { high: u32, speed: f64, owner: Option<Entity> }
        => Drop ["low: 2, " => "", "moods: [Calm, Angry(1), Hurt { arm: 5, leg: 6 }], " => ""],
    variants_reordered:
        { low: u32, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> }
        enum Mood { Hurt { arm: u8, leg: u8 }, Angry(u8), Calm } => Refuse [],
    variants_added_anywhere:
        { low: u32, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> }
        enum Mood { Bored, Calm, Sad(u8), Angry(u8), Hurt { arm: u8, leg: u8 }, Glad } => Refuse [],
    variants_renamed:
        { low: u32, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> }
        enum Mood { #[serde(alias = "Angry")] Cross(u8), #[serde(alias = "Calm")] Quiet, Hurt { arm: u8, leg: u8 } }
        => Refuse ["Calm" => "Quiet", "Angry" => "Cross"],
    the_fields_of_a_variant_changed:
        { low: u32, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> }
        enum Mood { Calm, Angry(u8), Hurt { #[serde(default)] head: u8, leg: u8, #[serde(alias = "arm")] hand: u8 } }
        => Refuse ["arm: 5, leg: 6" => "head: 0, leg: 6, hand: 5"],
    a_field_of_a_variant_removed_with_leave:
        { low: u32, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> }
        enum Mood { Calm, Angry(u8), Hurt { leg: u8 } } => Drop ["arm: 5, " => ""],
}

/// A test for each change that is refused, even with leave to drop fields, and the name at fault.
macro_rules! refused {
    ($($test:ident: $fields:tt $(enum Mood $variants:tt)? => $name:literal in $stores:expr,)*) => {$(
        #[test]
        fn $test() {
            changed!($fields $(enum Mood $variants)?);
            for (store, unknown) in $stores.iter().flat_map(|&it| [(it, Unknown::Refuse), (it, Unknown::Drop)]) {
                assert_refused(store, store.carry_with::<Changed, _>(&original(), unknown), &["`Stats`", $name]);
            }
            let error = refusal(Form::Compact.carry::<Changed>(&original()));
            assert_eq!((error.kind(), error.member()), (SaveErrorKind::ChangedShape, Some("Stats")));
            assert!(error.field().is_some());
        }
    )*};
}

/// SQLite has one type for all integers, and checks each number as it loads.
const FILES: &[Store] = STORES.split_at(3).0;

refused! {
    a_field_added_with_no_default:
        { low: u32, high: u32, luck: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> } => "luck" in STORES,
    a_sign_gained: { low: i32, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> } => "low" in FILES,
    a_number_widened: { low: u64, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> } => "low" in FILES,
    an_integer_made_a_float: { low: f32, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> } => "low" in STORES,
    a_float_narrowed: { low: u32, high: u32, speed: f32, moods: Vec<Mood>, owner: Option<Entity> } => "speed" in STORES,
    a_float_narrowed_and_renamed:
        { low: u32, high: u32, #[serde(alias = "speed")] pace: f32, moods: Vec<Mood>, owner: Option<Entity> } => "speed" in STORES,
    a_field_made_optional:
        { low: Option<u32>, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> } => "low" in STORES,
    a_list_made_an_array: { low: u32, high: u32, speed: f64, moods: [Mood; 3], owner: Option<Entity> } => "moods" in FILES,
    a_handle_made_numbers:
        { low: u32, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<(u32, u32)> } => "owner" in STORES,
    a_variant_renamed_with_no_alias: { low: u32, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> }
        enum Mood { Quiet, Angry(u8), Hurt { arm: u8, leg: u8 } } => "Calm" in STORES,
    a_variant_retyped: { low: u32, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> }
        enum Mood { Calm, Angry(bool), Hurt { arm: u8, leg: u8 } } => "Angry" in STORES,
}

#[test]
fn a_field_is_not_dropped_without_leave() {
    {
        changed!({ #[serde(default)] least: u32, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> });
        for store in STORES {
            let words = ["`Stats`", "`low`", "alias", "Unknown::Drop"];
            assert_refused(store, store.carry::<Changed>(&original()), &words);
        }
    }
    changed!({ low: u32, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> }
        enum Mood { Calm, Angry(u8), Hurt { leg: u8 } });
    for store in STORES {
        assert_refused(store, store.carry::<Changed>(&original()), &["`Stats`", "`arm`"]);
    }
}

#[test]
fn damage_to_text_is_noticed_whether_or_not_the_type_has_changed() {
    changed!({ #[serde(default)] luck: u8, high: u32, low: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> }
        enum Mood { Sad, Calm, Angry(u8), Hurt { arm: u8, leg: u8 } });
    let json = serde_json::to_string(&original()).unwrap();
    let edits = [
        (r#""low":2"#, r#""low":3"#),
        (r#""low":2"#, r#""low":0"#),
        (r#""low":2,"high":4"#, r#""low":4,"high":2"#),
        (r#"["Calm","#, r#"["Sad","#),
        (r#"["Calm","#, r#"["Calm","Calm","#),
        (r#"["Calm","#, "["),
        (r#""owner":"0v1""#, r#""owner":null"#),
    ];
    for (old, new) in edits {
        let edited = json.replace(old, new);
        for unknown in [Unknown::Refuse, Unknown::Drop] {
            let error = Form::Json.scene::<Changed>(edited.as_bytes(), unknown).unwrap_err();
            assert_eq!(
                (error.kind(), error.member()),
                (SaveErrorKind::Corrupt, Some("Stats")),
                "{new}"
            );
            assert!(error.field().is_some(), "{error}");
        }
    }
    let reordered = json.replace(r#""Calm",{"Angry":1}"#, r#"{"Angry":1},"Calm""#);
    assert_eq!(
        refusal(Form::Json.open::<Original>(reordered.as_bytes())).kind(),
        SaveErrorKind::Corrupt
    );
}

#[test]
fn a_save_with_no_checksums_of_fields_names_the_field_that_it_lacks() {
    changed!({ #[serde(alias = "bottom")] low: u32, high: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity>, #[serde(default)] luck: u8 });
    let mut json = serde_json::to_value(original()).unwrap();
    json.as_object_mut().unwrap().remove("field_checksums").unwrap();
    let error = refusal(Form::Json.open::<Changed>(json.to_string().as_bytes()));
    assert_eq!((error.kind(), error.field()), (SaveErrorKind::ChangedShape, Some("luck")));
}

#[test]
fn resources_timers_links_and_disabled_values_follow_their_types() {
    macro_rules! game {
        ($($fields:tt)*) => {
            use super::*;
            data! {
                #[derive(Default)] pub struct Purse { $($fields)* }
                #[derive(Component)] #[component(toggle, sparse)] pub struct Loot(pub Purse);
                #[derive(Resource, Default)] pub struct Bank { pub vault: Purse }
                #[derive(Event)] pub struct Wage(pub Purse);
                #[derive(Relation, Default)] #[relation(data)] pub struct Owes(pub Purse);
            }
            #[derive(Schema)]
            #[schema(components(Loot), resources(Bank), events(Wage), relations(Owes))]
            pub struct Game;

            pub fn world(purse: impl Fn(u8) -> Purse) -> World<Game> {
                let mut world = World::with_resources(Bank { vault: purse(1) });
                let [one, other] = [2, 3].map(|gold| world.spawn(Loot(purse(gold))));
                world.set_enabled::<Loot>(other, false).unwrap();
                world.link_with(one, other, Owes(purse(4))).unwrap();
                world.timers().repeat(Delay::ticks(3), Wage(purse(5))).unwrap();
                world
            }
        };
    }
    mod old {
        game!(pub lint: u8, pub gold: u8);
    }
    mod new {
        game!(#[serde(alias = "gold")] pub coins: u8, #[serde(default)] pub gems: u8);
    }
    let saved = old::world(|gold| old::Purse { lint: 9, gold });
    let expected = new::world(|coins| new::Purse { coins, gems: 0 });
    for store in STORES {
        let loaded = store.carry_with::<new::Game, _>(&saved, Unknown::Drop).unwrap();
        assert_eq!(loaded.checksum(), expected.checksum(), "{store:?}");
        assert_refused(store, store.carry::<new::Game>(&saved), &["`lint`"]);
    }
}

#[test]
fn a_type_that_changed_before_its_migration_still_loads() {
    data! {
        struct StatsV1 { high: u32, #[serde(default = "seven")] luck: Option<u8>, low: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> }
        #[derive(Component)]
        #[component(version = 2, from(StatsV1))]
        struct Stats(String);
    }
    impl From<StatsV1> for Stats {
        fn from(old: StatsV1) -> Self {
            Self(format!("{} to {}, {:?}", old.low, old.high, old.luck))
        }
    }
    schema!(Migrated: components(Stats));
    for store in STORES {
        let world = store.carry::<Migrated>(&original()).unwrap();
        assert_eq!(world.view::<&Stats>().single().unwrap().0, "2 to 4, Some(7)");
    }
}

#[test]
fn recursive_types_sets_compound_keys_and_tuple_structs_can_grow() {
    macro_rules! game {
        ($($field:ident)?) => {
            use super::*;
            data! {
                pub enum Plan { $(#[expect(non_camel_case_types)] $field,)? Wait(u8), Then(Box<Plan>, Box<Plan>) }
                #[derive(Eq, PartialOrd, Ord)]
                pub struct Cell { $(#[serde(default)] pub $field: u8,)? pub x: u8 }
                #[derive(Component)]
                pub struct Mind(pub Plan, pub HashSet<u32>, pub BTreeMap<Cell, u8> $(, #[serde(default)] #[doc = stringify!($field)] pub u8)?);
            }
            #[derive(Schema)]
            #[schema(components(Mind))]
            pub struct Game;

            pub fn world() -> World<Game> {
                let then = |rest, n| Plan::Then(Box::new(Plan::Wait(n)), Box::new(rest));
                let cells = (1..4).map(|x| (Cell { $($field: 0,)? x }, x)).collect();
                let mut world = World::new();
                world.spawn(Mind((1..20).fold(Plan::Wait(0), then), (0..50).collect(), cells $(, { let $field = 0; $field })?));
                world
            }
        };
    }
    mod old {
        game!();
    }
    mod new {
        game!(floor);
    }
    for store in STORES {
        let loaded =
            store.carry::<new::Game>(&old::world()).unwrap_or_else(|it| panic!("{store:?}: {it}"));
        assert_eq!(loaded.checksum(), new::world().checksum(), "{store:?}");
    }
}

#[test]
fn a_partial_save_follows_its_types() {
    changed!({ high: u32, #[serde(default)] luck: u8, low: u32, speed: f64, moods: Vec<Mood>, owner: Option<Entity> });
    let world = original();
    let part =
        world.to_partial_scene(world.view_filtered::<Entity, With<self::Stats>>().iter()).unwrap();
    let files = [
        (Form::Compact, part.to_bytes().unwrap()),
        (Form::Json, serde_json::to_vec(&part).unwrap()),
    ];
    for (form, file) in files {
        let mut world = World::<Changed>::new();
        world.merge(&form.scene(&file, Unknown::Refuse).unwrap()).unwrap();
        assert_eq!(world.view::<&Stats>().single().map(|it| (it.low, it.high)), Ok((2, 4)));
    }
}

#[test]
fn a_marker_can_gain_a_field_and_variants_can_be_merged() {
    mod old {
        use super::*;
        data! {
            #[derive(Component)] pub struct Frozen;
            #[derive(Component)] pub enum Pet { Cat(u8), Dog(u8), Fox(u8) }
        }
        #[derive(Schema)]
        #[schema(components(Frozen, Pet))]
        pub struct Game;
    }
    data! {
        #[derive(Component)] struct Frozen { #[serde(default = "seven")] turns: Option<u8> }
        #[derive(Component)] enum Pet { #[serde(alias = "Dog", alias = "Fox")] Canine(u8), Cat(u8) }
    }
    schema!(Game: components(Frozen, Pet));
    let (mut saved, mut expected) = (World::<old::Game>::new(), World::<Game>::new());
    saved.spawn_batch(
        [old::Pet::Cat(1), old::Pet::Dog(2), old::Pet::Fox(3)].map(|pet| (pet, old::Frozen)),
    );
    expected.spawn_batch(
        [Pet::Cat(1), Pet::Canine(2), Pet::Canine(3)].map(|pet| (pet, Frozen { turns: Some(7) })),
    );
    for store in STORES {
        let loaded = store.carry::<Game>(&saved).unwrap_or_else(|it| panic!("{store:?}: {it}"));
        assert_eq!(loaded.checksum(), expected.checksum(), "{store:?}");
    }
}

#[test]
fn a_deep_variant_can_gain_a_field_but_two_keys_can_not_become_one() {
    mod old {
        use super::*;
        data! {
            #[derive(Eq, PartialOrd, Ord)] pub enum School { Fire, Ice }
            pub enum Plan { All(Vec<Plan>), Act { id: u32 }, Wait { ticks: u32 } }
            #[derive(Component)] pub struct Mage { pub plan: Plan, pub skills: BTreeMap<School, u8> }
        }
        #[derive(Schema)]
        #[schema(components(Mage))]
        pub struct Game;
    }
    data! {
        #[derive(Eq, PartialOrd, Ord)] enum School { #[serde(alias = "Fire", alias = "Ice")] Magic }
        enum Plan { All(Vec<Plan>), Act { id: u32, #[serde(default = "two")] ticks: u32 }, Wait { ticks: u32 } }
        #[derive(Component)] struct Mage { plan: Plan, skills: BTreeMap<School, u8> }
    }
    schema!(Game: components(Mage));
    let saved = |skills| {
        let steps = old::Plan::All(vec![old::Plan::Act { id: 1 }, old::Plan::Wait { ticks: 9 }]);
        let mut world = World::<old::Game>::new();
        world.spawn(old::Mage {
            plan: (0..8).fold(steps, |plan, _| old::Plan::All(vec![plan])),
            skills,
        });
        world
    };
    for store in STORES {
        let loaded = store.carry::<Game>(&saved([(old::School::Ice, 4)].into())).unwrap();
        let mage = format!("{:?}", *loaded.view::<&Mage>().single().unwrap());
        assert!(
            mage.contains("[Act { id: 1, ticks: 2 }, Wait { ticks: 9 }]")
                && mage.contains("{Magic: 4}")
        );
        let both = saved([(old::School::Fire, 3), (old::School::Ice, 4)].into());
        assert_refused(store, store.carry::<Game>(&both), &["`Mage`", "`skills`", "same key"]);
    }
}
