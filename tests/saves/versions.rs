//! Types that have changed, with a migration and without.

use ecs::prelude::*;
use ecs::save::SaveErrorKind;

use super::forms::{FORMS, data, refusal, schema};

data! {
    #[derive(Component)]
    #[component(name = "Health")]
    struct First(u8);
    #[derive(Component)]
    #[component(name = "Health", version = 2, from(First))]
    struct Second { now: u32 }
    #[derive(Component)]
    #[component(sparse, version = 3, from(First, Second))]
    struct Health { now: u32, most: u32 }
    #[derive(Component)]
    #[component(name = "Health", version = 3, from(Second))]
    struct Forgetful(u32);
}

impl From<First> for Second {
    fn from(old: First) -> Self {
        Self { now: old.0.into() }
    }
}

impl From<First> for Health {
    fn from(old: First) -> Self {
        Second::from(old).into()
    }
}

impl From<Second> for Health {
    fn from(old: Second) -> Self {
        Self { now: old.now, most: 100 }
    }
}

impl From<Second> for Forgetful {
    fn from(old: Second) -> Self {
        Self(old.now)
    }
}

schema!(V1: components(First));
schema!(V2: components(Second));
schema!(V3: components(Health));

#[test]
fn each_older_version_is_migrated_and_a_newer_one_is_refused() {
    schema!(Pruned: components(Forgetful));
    let mut world = World::<V1>::new();
    let entity = world.spawn(First(200));
    for form in FORMS {
        let second: World<V2> = form.carry(&world).unwrap();
        for third in [form.carry::<V3>(&world).unwrap(), form.carry(&second).unwrap()] {
            let again: World<V3> = form.carry(&third).unwrap();
            assert_eq!(*again.get::<Health>(entity).unwrap(), Health { now: 200, most: 100 });
        }
        assert_eq!(form.carry::<Pruned>(&second).unwrap().get::<Forgetful>(entity).unwrap().0, 200);

        let error = refusal(form.carry::<Pruned>(&world));
        assert_eq!((error.kind(), error.member()), (SaveErrorKind::ChangedShape, Some("Health")));
        let error = refusal(form.carry::<V1>(&second));
        assert_eq!((error.kind(), error.member()), (SaveErrorKind::Newer, Some("Health")));
    }
}

#[test]
fn resources_events_and_timers_are_migrated_too() {
    data! {
        #[derive(Resource, Default)]
        struct Gold(u8);
        #[derive(Event)]
        struct Gift(u8);
        #[derive(Resource, Default)]
        #[resource(name = "Gold", version = 2, from(Gold))]
        struct Purse(String);
        #[derive(Event)]
        #[event(name = "Gift", version = 2, from(Gift))]
        struct Parcel(String);
    }
    impl From<Gold> for Purse {
        fn from(old: Gold) -> Self {
            Self(old.0.to_string())
        }
    }
    impl From<Gift> for Parcel {
        fn from(old: Gift) -> Self {
            Self(old.0.to_string())
        }
    }
    schema!(Before: resources(Gold), events(Gift));
    schema!(After: resources(Purse), events(Parcel));
    schedule! { Tick for After {} }

    let mut world = World::<Before>::with_resources(Gold(7));
    world.send(Gift(1)).unwrap();
    world.timers().repeat(Delay::ticks(1), Gift(2)).unwrap();
    for form in FORMS {
        let mut loaded: World<After> = form.carry(&world).unwrap();
        let mut parcels = loaded.subscribe::<Parcel>();
        (0..2).for_each(|_| Tick::new().run(&mut loaded).unwrap());
        assert!(loaded.read(&mut parcels).unwrap().map(|parcel| &*parcel.0).eq(["1", "2", "2"]));
        assert_eq!(loaded.resource::<Purse>().0, "7");
    }
}

#[test]
fn members_that_only_their_order_tells_apart_are_not_saved() {
    trait Declares {
        type Member;
    }
    // Types in two anonymous blocks have one path, as have those of two versions of a crate.
    macro_rules! declare {
        ($($key:ty)*) => {$(
            const _: () = {
                data!(#[derive(Component)] struct Power(u8););
                impl Declares for $key {
                    type Member = Power;
                }
            };
        )*};
    }
    declare!(u8 u16);
    type One = <u8 as Declares>::Member;
    type Other = <u16 as Declares>::Member;
    schema!(Twins: components(One, Other));

    let world = World::<Twins>::new();
    for error in [refusal(world.to_bytes()), refusal(world.to_scene()), refusal(world.checksum())] {
        assert_eq!(error.kind(), SaveErrorKind::Unsaveable);
        assert!(
            error.to_string().ends_with("Power`; give all but one a `name = \"..\"`"),
            "{error}"
        );
    }
}
