//! `Satisfies`, derived enums, read-only views, lengths and copies, beside a plain model.

use std::collections::BTreeMap;

use ecs::prelude::*;
use ecs::{CompareGuards, IntoOwned, Satisfies, Threading};

use super::setting;
use crate::support::{Dice, in_pool, sorted};

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[component(split, track)]
struct Sword(u32, u8);
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[component(toggle)]
struct Shield(u32);
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[component(sparse)]
struct Wand(u32);
/// Whether the sword was added and changed, as the last watcher saw it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct News(bool, bool);

impl CompareGuards for Sword {}

#[derive(Schema)]
#[schema(components(Sword, Shield, Wand, News))]
struct Game;

#[derive(QueryData)]
enum Arms<'a> {
    Both(Mut<'a, Sword>, Mut<'a, Shield>),
    Wand(Mut<'a, Wand>),
    Sword(Mut<'a, Sword>),
}

/// An odd sword beside a shield is only read, and so doesn't count as changed.
fn drill(arms: Arms) {
    match arms {
        Arms::Both(sword, mut shield) if sword.0 % 2 == 1 => shield.0 += 1,
        Arms::Both(mut sword, _) => sword.0 += 3,
        Arms::Wand(mut wand) => wand.0 += 1,
        Arms::Sword(mut sword) => sword.0 += 1,
    }
}

#[system]
fn drill_each(arms: Arms) {
    drill(arms);
}

#[system]
fn drill_in_a_loop(mut all: Query<Arms>) {
    for arms in &mut all {
        drill(arms);
    }
}

#[system]
fn watch(news: &mut News, added: Satisfies<Added<Sword>>, changed: Satisfies<Changed<Sword>>) {
    *news = News(*added, *changed);
}

schedule! { Watch for Game { update: [watch] } }
schedule! { Twice for Game { update: [drill_each, drill_each] } }

#[derive(Default)]
struct Plain {
    sword: Option<Sword>,
    shield: Option<Shield>,
    is_lowered: bool,
    wand: Option<Wand>,
    unseen: News,
    seen: News,
}

impl Plain {
    fn raised_shield(&self) -> Option<Shield> {
        self.shield.filter(|_| !self.is_lowered)
    }

    fn drill(&mut self) {
        let shield = self.shield.as_mut().filter(|_| !self.is_lowered);
        match (&mut self.sword, shield, &mut self.wand) {
            (Some(sword), Some(shield), _) if sword.0 % 2 == 1 => shield.0 += 1,
            (Some(sword), Some(_), _) => (sword.0, self.unseen.1) = (sword.0 + 3, true),
            (_, _, Some(wand)) => wand.0 += 1,
            (Some(sword), ..) => (sword.0, self.unseen.1) = (sword.0 + 1, true),
            _ => {}
        }
    }
}

type Model = BTreeMap<Entity, Plain>;

fn spawn(world: &mut World<Game>, model: &mut Model, dice: &mut Dice) {
    let mut value = |chance| (dice.below(4) < chance).then(|| dice.below(4));
    let (sword, shield, wand) =
        (value(3).map(|n| Sword(n, 7)), value(3).map(Shield), value(1).map(Wand));
    let unseen = News(sword.is_some(), sword.is_some());
    let entity = world.spawn((News::default(), sword, shield, wand));
    model.insert(entity, Plain { sword, shield, wand, unseen, ..Plain::default() });
}

fn step(world: &mut World<Game>, tick: &mut Watch, model: &mut Model, dice: &mut Dice) {
    let entity = *model.keys().nth(dice.below(model.len() as u32) as usize).unwrap();
    let (plain, n) = (model.get_mut(&entity).unwrap(), dice.below(4));
    match dice.below(9) {
        0 => {
            world.despawn(entity).unwrap();
            model.remove(&entity);
            spawn(world, model, dice);
        }
        1 => {
            world.insert(entity, Sword(n, 7)).unwrap();
            plain.unseen = News(plain.unseen.0 | plain.sword.replace(Sword(n, 7)).is_none(), true);
        }
        2 => {
            assert_eq!(world.remove::<Sword>(entity).ok(), plain.sword.take());
            plain.unseen = News::default();
        }
        3 => {
            plain.is_lowered ^= true;
            let outcome = world.set_enabled::<Shield>(entity, !plain.is_lowered);
            assert_eq!(outcome.is_ok(), plain.shield.is_some());
        }
        4 if plain.wand.is_some() => assert_eq!(world.remove(entity).ok(), plain.wand.take()),
        4 => world.insert(entity, *plain.wand.insert(Wand(n))).unwrap(),
        5 => {
            world.query_one::<Arms>(entity).into_iter().for_each(drill);
            plain.drill();
        }
        6 => {
            match dice.below(5) {
                0 => world.query::<Arms>().for_each(drill),
                1 => world.query::<Arms>().par_for_each(drill),
                2 => world.query::<Arms>().iter_mut().for_each(drill),
                3 => world.run::<drill_in_a_loop>().unwrap(),
                _ => {
                    Twice::new().run(world).unwrap();
                    model.values_mut().for_each(Plain::drill);
                }
            }
            model.values_mut().for_each(Plain::drill);
        }
        _ => {
            tick.run(world).unwrap();
            model.values_mut().for_each(|plain| plain.seen = std::mem::take(&mut plain.unseen));
        }
    }
}

fn compare(world: &mut World<Game>, model: &Model) {
    type Guarded = Satisfies<Or<(With<Shield>, With<Wand>)>>;
    type All<'a> = (
        Entity,
        &'a mut News,
        Option<&'a mut Sword>,
        Option<Mut<'a, Shield>>,
        Option<&'a Wand>,
        Guarded,
    );
    let expected = model.iter().map(|(&entity, it)| {
        let shield = it.raised_shield();
        (entity, it.seen, it.sword, shield, it.wand, shield.is_some() || it.wand.is_some())
    });
    let all = world.query::<All>();
    assert_eq!(sorted(all.as_readonly().into_iter().copied()), Vec::from_iter(expected));

    let (swords, expected) = (world.view::<&Sword>(), model.values().filter_map(|it| it.sword));
    assert_eq!([swords.len(), swords.iter().len()], [expected.clone().count(); 2]);
    assert_eq!(swords.iter().max().into_owned(), expected.max());
    let armed = model.values().filter(|it| it.sword.is_some() || it.wand.is_some());
    assert_eq!(world.query::<Arms>().count(), armed.count());
}

#[test]
fn the_terms_agree_with_the_model_after_every_operation() {
    let operations = setting("ECS_MODEL_OPERATIONS", 5000) / 8;
    let runs = [(5, Threading::Single), (300, Threading::Single), (300, Threading::Always)];
    for (nth, (size, threading)) in (0..).zip(runs) {
        in_pool(3, || {
            let mut dice = Dice(setting("ECS_MODEL_SEED", 0).rotate_left(32) ^ nth);
            let (mut world, mut tick, mut model) = (World::new(), Watch::new(), Model::new());
            world.set_threading(threading);
            (0..size).for_each(|_| spawn(&mut world, &mut model, &mut dice));
            for _ in 0..operations {
                step(&mut world, &mut tick, &mut model, &mut dice);
                compare(&mut world, &model);
            }
        });
    }
}
