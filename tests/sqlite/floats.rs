//! An `f64` that becomes an `f32` is never rounded in silence, but a typed number is.

use std::collections::BTreeMap;

use ecs::prelude::*;
use ecs::sqlite::{Database, DatabaseErrorKind as Kind};
use serde::{Deserialize, Serialize};

use super::game::{File, Outcome, place};

macro_rules! release {
    ($module:ident, $float:ty, $vector:ty) => {
        mod $module {
            use super::*;

            #[derive(Component, Default, Serialize, Deserialize)]
            pub struct Probe {
                pub plain: $float,
                maybe: Option<$float>,
                vector: $vector,
                log: BTreeMap<u8, Vec<$float>>,
                orbit: Orbit,
                pub always_single: f32,
            }
            #[derive(Default, Serialize, Deserialize)]
            enum Orbit {
                #[default]
                None,
                Nested(Box<Orbit>),
                Round(Result<u8, $float>),
            }
            #[derive(Component, Default, Serialize, Deserialize)]
            pub struct Pair(u8, $float);
            #[derive(Resource, Default, Serialize, Deserialize)]
            pub struct Clock($float);
            #[derive(Schema)]
            #[schema(components(Probe, Pair), resources(Clock))]
            pub struct Space;
        }
    };
}

release!(wide, f64, glam::DVec2);
release!(narrow, f32, glam::Vec2);

fn saved_wide() -> File {
    let (file, mut world) = (File::new(), World::<wide::Space>::new());
    world.spawn((wide::Probe::default(), wide::Pair::default()));
    Database::open(&file.path).unwrap().save(&world).unwrap();
    file
}

#[test]
fn a_number_that_would_be_rounded_is_refused_wherever_it_is() -> Outcome {
    for (table, column, cell) in [
        ("Probe", "plain", "#"),
        ("Probe", "maybe", "#"),
        ("Probe", "vector", "'[0, #]'"),
        ("Probe", "log", r#"'{"1": [2, #]}'"#),
        ("Probe", "orbit", r#"'{"Round": {"Err": #}}'"#),
        ("Pair", "_1", "#"),
        ("Clock", "value", "#"),
    ] {
        let file = saved_wide();
        let set = |number| format!("UPDATE {table} SET {column} = {}", cell.replace('#', number));
        file.edit(&set("1234567.891"));
        let error = Database::<narrow::Space>::open(&file.path).expect_err(column);
        assert_eq!(error.kind(), Kind::ChangedShape);
        assert_eq!(place(&error), (Some(table), Some(1), Some(column)));
        assert!(error.to_string().contains("would round 1234567.891;"), "{error}");

        file.edit(&set("0.1"));
        Database::<narrow::Space>::open(&file.path)?.load()?;
    }
    Ok(())
}

#[test]
fn a_typed_number_is_rounded_to_an_f32() -> Outcome {
    let file = saved_wide();
    let tenth = f64::from(0.1_f32);
    file.edit(&format!("UPDATE Probe SET plain = {tenth}, always_single = 1 / 3.0"));
    let mut database = Database::<narrow::Space>::open(&file.path)?;
    let floats = |world: World<narrow::Space>| {
        world.view::<&narrow::Probe>().single().map(|it| (it.plain, it.always_single))
    };
    assert_eq!(floats(database.load()?)?, (0.1, 1.0 / 3.0));
    file.edit("UPDATE Probe SET plain = 2 / 3.0");
    assert_eq!(floats(Database::open(&file.path)?.load()?)?, (2.0 / 3.0, 1.0 / 3.0));
    Ok(())
}

#[test]
fn an_f64_is_recorded_by_the_first_save_that_has_it() -> Outcome {
    let file = File::new();
    Database::<narrow::Space>::open(&file.path)?;
    let before = std::fs::read(&file.path)?;
    let mut database = Database::<wide::Space>::open(&file.path)?;
    let mut world = database.load()?;
    assert!(std::fs::read(&file.path)? == before);

    let probe = world.spawn(wide::Probe::default());
    world.get_mut::<wide::Probe>(probe).unwrap().plain = 1.0 / 3.0;
    database.save(&world)?;
    let error = Database::<narrow::Space>::open(&file.path).unwrap_err();
    assert_eq!(place(&error), (Some("Probe"), Some(1), Some("plain")));
    Ok(())
}
