//! Changes to types that serde reads from its own buffer, where it ignores what it doesn't know.

use ecs::prelude::*;
use ecs::save::Unknown;

use super::forms::{FORMS, data, schema};
use super::stores::{STORES, Store, assert_refused};

data! {
    #[derive(Component)]
    #[serde(tag = "type")]
    enum Effect { Burn { turns: u8, heat: f64 }, Slow { by: u8 } }
}
schema!(Before: components(Effect));

fn before() -> World<Before> {
    let mut world = World::new();
    world.spawn_batch([Effect::Burn { turns: 3, heat: 0.123_456_789_012 }, Effect::Slow { by: 2 }]);
    world
}

macro_rules! after {
    ($variants:tt) => {
        data!(#[derive(Component)] #[serde(tag = "type")] enum Effect $variants);
        schema!(After: components(Effect));
        fn carry(store: Store, unknown: Unknown) -> Result<World<After>, String> {
            store.carry_with(&before(), unknown)
        }
    };
}

macro_rules! effects {
    ($world:expr) => {
        $world
            .unwrap()
            .view::<&Effect>()
            .iter()
            .map(|it| format!("{:?}; ", *it))
            .collect::<String>()
    };
}

#[test]
fn a_tagged_enum_can_be_reordered_renamed_and_grown() {
    after!({
        Stun,
        #[serde(alias = "Slow")] Chill { by: u8, #[serde(default = "one")] turns: u8 },
        Burn { #[serde(alias = "heat")] warmth: f64, turns: u8 },
    });
    for store in STORES {
        let expected = "Burn { warmth: 0.123456789012, turns: 3 }; Chill { by: 2, turns: 1 }; ";
        assert_eq!(effects!(carry(store, Unknown::Refuse)), expected, "{store:?}");
    }
}

#[test]
fn a_tag_alone_can_be_renamed() {
    after!({ Burn { turns: u8, heat: f64 }, #[serde(alias = "Slow")] Chill { by: u8 } });
    for store in STORES {
        assert!(effects!(carry(store, Unknown::Refuse)).ends_with("Chill { by: 2 }; "));
    }
}

#[test]
fn a_field_of_a_tagged_enum_is_dropped_only_with_leave() {
    after!({ Burn { heat: f64 }, Slow { by: u8 } });
    for store in STORES {
        assert_refused(store, carry(store, Unknown::Refuse), &["`Effect`", "`turns`"]);
        let expected = "Burn { heat: 0.123456789012 }; Slow { by: 2 }; ";
        assert_eq!(effects!(carry(store, Unknown::Drop)), expected, "{store:?}");
    }
}

#[test]
fn a_field_of_a_tagged_enum_is_not_rounded() {
    after!({ Burn { turns: u8, heat: f32 }, Slow { by: u8 } });
    for store in FORMS.map(Store::File) {
        for unknown in [Unknown::Refuse, Unknown::Drop] {
            assert_refused(store, carry(store, unknown), &["`Effect`", "`f64`"]);
        }
    }
}

mod old {
    use super::*;

    data! {
        pub enum Element { Fire }
        #[derive(Default)]
        pub struct Stats { pub hp: u8, pub attack: u8 }
        #[derive(Component)]
        #[serde(tag = "type")]
        pub enum Deed {
            Hurt { amount: u8, element: Element },
            Heal { amount: u8 },
            Raise { base: Stats, bonus: Stats },
        }
    }
    #[derive(Schema)]
    #[schema(components(Deed))]
    pub struct Game;

    pub fn world(deeds: &[Deed]) -> World<Game> {
        let mut world = World::new();
        world.spawn_batch(deeds.to_vec());
        world
    }
}

data! {
    enum Element { #[serde(alias = "Fire")] Flame }
    #[derive(Component)]
    #[serde(tag = "type")]
    enum Deed {
        Hurt { #[serde(alias = "amount")] damage: u8, #[serde(alias = "element")] by: Element },
        Heal { #[serde(alias = "amount")] healing: u8, #[serde(default = "one")] damage: u8 },
        Raise { #[serde(default)] extra: old::Stats, base: old::Stats },
    }
}
schema!(Game: components(Deed));

fn one() -> u8 {
    1
}

#[test]
fn variants_that_shared_the_name_of_a_field_can_each_rename_it() {
    let saved =
        [old::Deed::Hurt { amount: 5, element: old::Element::Fire }, old::Deed::Heal { amount: 6 }];
    let mut expected = World::<Game>::new();
    expected.spawn_batch([
        Deed::Hurt { damage: 5, by: Element::Flame },
        Deed::Heal { healing: 6, damage: 1 },
    ]);
    for store in STORES {
        let loaded =
            store.carry::<Game>(&old::world(&saved)).unwrap_or_else(|it| panic!("{store:?}: {it}"));
        assert_eq!(loaded.checksum(), expected.checksum(), "{store:?}");
    }
}

#[test]
fn a_removed_field_is_noticed_whatever_it_holds() {
    for (hp, attack) in [(30, 7), (1, 2), (0, 0)] {
        let (base, bonus) = (old::Stats { hp: 1, attack: 2 }, old::Stats { hp, attack });
        let saved = old::world(&[old::Deed::Raise { base, bonus }]);
        for store in STORES {
            assert_refused(store, store.carry::<Game>(&saved), &["`Deed`", "`bonus`"]);
            assert!(store.carry_with::<Game, _>(&saved, Unknown::Drop).is_ok(), "{store:?}");
        }
    }
}
