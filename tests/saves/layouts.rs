//! Changes to a schema that need nothing, and its names.

use ecs::prelude::*;
use ecs::save::{Member, SaveErrorKind, Unknown};

use super::forms::{FORMS, Form, data, refusal, schema};
use super::game::{ChildOf, Dice, Fuse, Hit, Log, Name, Team};

#[test]
fn a_schema_can_be_reordered_and_added_to() {
    schema!(Before: components(Name, Fuse), resources(Dice));
    schema!(After: components(Team, Fuse, Name), relations(ChildOf), resources(Log, Dice), events(Hit));
    let mut world = World::<Before>::with_resources(Dice(4));
    let order = [world.spawn((Name("a".into()), Fuse(1))), world.spawn(Fuse(2))];
    for form in FORMS {
        let loaded: World<After> = form.carry(&world).unwrap();
        let fuses = loaded.view::<(Entity, &Fuse)>();
        assert!(fuses.iter().map(|(entity, fuse)| (entity, fuse.0)).eq(order.into_iter().zip(1..)));
        assert_eq!(
            (&*loaded.get::<Name>(order[0]).unwrap().0, loaded.resource::<Dice>().0),
            ("a", 4)
        );
    }
}

/// A schema for each way of storing `Spot`, with a world to save and a check of a loaded one.
macro_rules! layouts {
    ($($module:ident($($option:ident),*))*) => {
        $(mod $module {
            use super::*;

            data! {
                #[derive(Component, Copy, Eq, Hash)]
                #[component($($option),*)]
                struct Spot { x: u32, y: u32 }
            }
            schema!(Map: components(Spot, Name));

            fn world() -> World<Map> {
                let mut world = World::new();
                for x in 0..200 {
                    let name = (x % 2 == 0).then(|| Name(x.to_string()));
                    world.try_spawn(((x % 3 != 0).then_some(Spot { x, y: !x }), name)).unwrap();
                }
                world
            }

            pub fn save(form: Form) -> Vec<u8> {
                form.save(&world())
            }

            pub fn check(form: Form, file: &[u8]) {
                let mut loaded: World<Map> = form.open(file).unwrap();
                assert_eq!(loaded.checksum(), world().checksum());
                assert_eq!(loaded.fast_checksum(), world().fast_checksum());
                let spots: Vec<_> = loaded.view::<(Entity, &Spot)>().iter().map(|(e, spot)| (e, *spot)).collect();
                assert_eq!(spots.len(), 133);
                for (entity, spot) in spots {
                    assert_eq!(spot, Spot { x: entity.index(), y: !entity.index() });
                    loaded.despawn(entity).unwrap();
                }
                assert_eq!(loaded.view::<&Spot>().count(), 0);
            }
        })*

        #[test]
        fn any_layout_opens_a_save_of_any_other() {
            for form in [Form::Compact, Form::Json] {
                for file in [$($module::save(form)),*] {
                    $($module::check(form, &file);)*
                }
            }
        }
    };
}

layouts! {
    split(split) whole(whole) sparse(sparse) toggled(toggle, track) both(sparse, toggle) keyed(key)
}

#[test]
fn a_disabled_value_needs_its_toggle() {
    data! {
        #[derive(Component)]
        #[component(name = "Fuse")]
        struct Wick(u32);
    }
    schema!(Before: components(Fuse));
    schema!(After: components(Wick));
    let mut world = World::<Before>::new();
    let entity = world.spawn(Fuse(1));
    for form in FORMS {
        world.set_enabled::<Fuse>(entity, true).unwrap();
        assert_eq!(form.carry::<After>(&world).unwrap().get::<Wick>(entity).unwrap().0, 1);
        world.set_enabled::<Fuse>(entity, false).unwrap();
        let error = refusal(form.carry::<After>(&world));
        assert_eq!((error.kind(), error.member()), (SaveErrorKind::ChangedShape, Some("Fuse")));
    }
}

#[test]
fn an_unknown_member_of_any_kind_is_an_error_unless_it_is_dropped() {
    schema!(Before: components(Name, Fuse), relations(ChildOf), resources(Dice), events(Hit));
    schema!(NoFuse: components(Name), relations(ChildOf), resources(Dice), events(Hit));
    schema!(NoChild: components(Name, Fuse), resources(Dice), events(Hit));
    schema!(NoDice: components(Name, Fuse), relations(ChildOf), events(Hit));
    schema!(NoHit: components(Name, Fuse), relations(ChildOf), resources(Dice));
    schema!(Least: components(Name));
    let mut world = World::<Before>::new();
    let [a, b] = ["a", "b"].map(|name| world.spawn((Name(name.into()), Off(Fuse(1)))));
    world.link::<ChildOf>(a, b).and(world.send(Hit(1))).unwrap();
    for form in FORMS {
        let errors = [
            refusal(form.carry::<NoFuse>(&world)),
            refusal(form.carry::<NoChild>(&world)),
            refusal(form.carry::<NoDice>(&world)),
            refusal(form.carry::<NoHit>(&world)),
        ];
        for (error, name) in errors.iter().zip(["Fuse", "ChildOf", "Dice", "Hit"]) {
            assert_eq!((error.kind(), error.member()), (SaveErrorKind::UnknownMember, Some(name)));
        }
        let mut least = World::<Least>::new();
        form.load(&mut least, &form.save(&world), Unknown::Drop).unwrap();
        assert_eq!((least.len(), &*least.get::<Name>(b).unwrap().0), (2, "b"));
    }
}

mod fire {
    super::data! {
        #[derive(ecs::Component)]
        pub struct Power(pub u32);
    }
}

mod ice {
    super::data! {
        #[derive(ecs::Component)]
        pub struct Power(pub u32);
    }
}

#[test]
fn namesakes_and_generic_types_keep_their_own_values() {
    data! {
        #[derive(Component)]
        struct Aged<T>(T);
    }
    type Fire = fire::Power;
    type Ice = ice::Power;
    schema!(Before: components(Fire, Ice, Aged<Fire>, Aged<Ice>, Aged<u8>));
    schema!(After: components(Aged<u8>, Aged<Ice>, Aged<Fire>, Ice, Fire));
    let names: Vec<_> = Member::<Before>::all().map(Member::name).collect();
    assert_eq!(names[..2], ["fire::Power", "ice::Power"]);
    assert!(names[2].ends_with("::Aged<fire::Power>") && names[4] == "Aged<u8>", "{names:?}");

    let mut world = World::<Before>::new();
    let e = world.spawn((fire::Power(1), ice::Power(2), Aged(fire::Power(3)), Aged(ice::Power(4))));
    for form in FORMS {
        let loaded: World<After> = form.carry(&world).unwrap();
        let (a, b, c, d) = loaded.view::<(&Fire, &Ice, &Aged<Fire>, &Aged<Ice>)>().get(e).unwrap();
        assert_eq!([a.0, b.0, c.0.0, d.0.0], [1, 2, 3, 4]);
    }
}

#[test]
fn a_name_that_has_become_ambiguous_is_never_guessed_or_dropped() {
    schema!(Before: components(fire::Power));
    schema!(After: components(ice::Power, fire::Power));
    let mut world = World::<Before>::new();
    world.spawn(fire::Power(1));
    for form in FORMS {
        let result = form.load(&mut World::<After>::new(), &form.save(&world), Unknown::Drop);
        assert!(refusal(result).to_string().contains("could be `ice::Power` or `fire::Power`"));
    }
}
