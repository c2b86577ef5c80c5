//! A world comes back as it was.

use ecs::prelude::*;
use ecs::save::{SaveErrorKind, Unknown};

use super::forms::{FORMS, data, refusal, schema};
use super::game::*;

#[test]
fn handles_order_links_indices_and_next_handles_survive_each_form() {
    for seed in 0..8 {
        let (world, _) = played(seed, 5 * seed as usize);
        for form in FORMS {
            let file = form.save(&world);
            let mut live = played(99, 10).0;
            form.load(&mut live, &file, Unknown::Refuse).unwrap();
            for loaded in [form.open(&file).unwrap(), live] {
                assert_eq!(describe(&loaded), describe(&world), "{form:?}");
                assert_eq!(loaded.checksum(), world.checksum());
                assert_eq!(form.save(&loaded), file);
            }
        }
    }
}

#[test]
fn a_world_goes_through_serde_in_any_format() {
    let (world, _) = played(3, 12);
    let all: [World<Game>; 4] = [
        serde_json::from_str(&serde_json::to_string_pretty(&world).unwrap()).unwrap(),
        serde_json::from_value(serde_json::to_value(&world).unwrap()).unwrap(),
        ron::from_str(&ron::to_string(&world).unwrap()).unwrap(),
        postcard::from_bytes(&postcard::to_stdvec(&world).unwrap()).unwrap(),
    ];
    all.iter().for_each(|loaded| assert_eq!(describe(loaded), describe(&world)));
}

#[test]
fn what_opts_out_is_not_saved_and_a_load_leaves_such_resources_alone() {
    let mut world = World::<Game>::with_resources(Scratch(1));
    world.insert_resource(Window(1));
    let entity = world.spawn((Mesh, Fuse(3)));
    for form in FORMS {
        let loaded: World<Game> = form.carry(&world).unwrap();
        assert!(loaded.has::<Fuse>(entity) && !loaded.has::<Mesh>(entity));
        assert!(loaded.get_resource::<Window>().is_none() && loaded.resource::<Scratch>().0 == 0);
        assert_eq!(loaded.checksum(), world.checksum());

        let mut live = World::<Game>::with_resources(Scratch(2));
        live.insert_resource(Window(2));
        form.load(&mut live, &form.save(&world), Unknown::Refuse).unwrap();
        assert_eq!(
            (live.get_resource::<Window>().unwrap().0, live.resource::<Scratch>().0),
            (2, 2)
        );
    }
}

#[test]
fn a_resource_with_no_default_must_be_in_the_save_or_the_world() {
    data! {
        #[derive(Resource)]
        struct Gravity(f32);
    }
    schema!(Before: components(Fuse));
    schema!(After: components(Fuse), resources(Gravity));
    for form in FORMS {
        let file = form.save(&World::<Before>::new());
        let error = refusal(form.open::<After>(&file));
        assert_eq!(
            (error.kind(), error.member()),
            (SaveErrorKind::MissingResource, Some("Gravity"))
        );

        let mut world = World::<After>::with_resources(Gravity(9.8));
        form.load(&mut world, &file, Unknown::Refuse).unwrap();
        assert_eq!(form.carry::<After>(&world).unwrap().resource::<Gravity>().0, 9.8);
    }
}

#[test]
fn a_timer_can_be_cancelled_after_a_load() {
    let mut world = World::<Game>::new();
    let timer = world.timers().once(Delay::ticks(5), Hit(1)).unwrap();
    for form in FORMS {
        let mut loaded: World<Game> = form.carry(&world).unwrap();
        assert_ne!(loaded.timers().once(Delay::ticks(5), Hit(2)).unwrap(), timer);
        assert!(loaded.timers().cancel(timer));
    }
}

#[test]
fn the_resources_of_each_module_keep_their_own_values() {
    macro_rules! counters {
        ($($name:ident $module:ident)*) => {$(
            #[derive(Resource, Default, Clone, serde::Serialize, serde::Deserialize)]
            #[resource(module = $module)]
            struct $name(u8);
        )*};
    }
    counters!(Year Realm Wind Weather Rain Weather Gold Trade);
    #[derive(Schema)]
    #[schema(resources(Wind, Rain))]
    struct Weather;
    #[derive(Schema)]
    struct Empty;
    #[derive(Schema)]
    #[schema(resources(Gold))]
    struct Trade;
    #[derive(Schema)]
    #[schema(resources(Year), include(Weather, Empty, Trade))]
    struct Realm;

    let world = World::<Realm>::with_resources((Year(1), Wind(2), Rain(3), Gold(4)));
    for copy in FORMS.map(|form| form.carry(&world).unwrap()).into_iter().chain([world.clone()]) {
        let weather = (copy.resource::<Wind>().0, copy.resource::<Rain>().0);
        assert_eq!((copy.resource::<Year>().0, weather, copy.resource::<Gold>().0), (1, (2, 3), 4));
    }
}
