//! `Commands`, and the commands that are asked for quietly.

use ecs::prelude::*;
use ecs::{Commands, Error, Threading};

use crate::support::in_pool;

#[derive(Component, Clone, Debug, PartialEq)]
struct Step(u32);
#[derive(Component, Clone)]
#[component(toggle)]
struct Lit;
#[derive(Component, Clone, PartialEq, Eq, Hash)]
#[component(key)]
struct Serial(u32);
#[derive(Component, Clone, Debug, PartialEq)]
#[repr(align(128))]
struct Aligned(Box<u8>);
#[derive(Relation)]
#[relation(acyclic, cascade)]
struct ChildOf;

#[derive(Schema)]
#[schema(components(Step, Lit, Serial, Aligned), relations(ChildOf))]
struct Game;

#[system]
fn interleave(
    me: Entity,
    _: With<Lit>,
    mut one: Commands<Game>,
    mut insert: Insert<Step>,
    mut two: Commands<Game>,
) {
    two.insert(me, Step(1));
    one.remove::<Step>(me);
    insert.insert(me, Step(2));
    two.remove::<Step>(me);
    one.insert(me, (Step(3), Aligned(Box::new(4))));
    one.set_enabled::<Lit>(me, false);
}

#[test]
fn commands_keep_the_order_of_the_calls_across_parameters() {
    let mut world = World::<Game>::new();
    world.spawn_batch(vec![Lit; 100]);
    world.run::<interleave>().unwrap();
    assert_eq!(world.skipped(), []);
    let mut rows = world.view_filtered::<(&Step, &Aligned), Disabled<Lit>>().into_iter();
    assert_eq!(rows.by_ref().filter(|(step, aligned)| step.0 == 3 && *aligned.0 == 4).count(), 100);
}

#[system]
fn plant(mut commands: Commands<Game>) -> [Entity; 2] {
    let tree = |last: u32| WithChildren(Step(0), ([Serial(last + 1)], [Serial(0)]));
    let roots = [commands.spawn_tree::<ChildOf>(tree(1)), commands.spawn_tree::<ChildOf>(tree(2))];
    assert_eq!(format!("{commands:?}"), "Commands { queued: 2 }");
    roots
}

#[test]
fn a_tree_that_is_refused_leaves_nothing_and_frees_its_handle() {
    let mut world = World::<Game>::new();
    let [grown, refused] = world.run_with::<plant>(());
    assert_eq!((world.len(), world.links::<ChildOf>().sources(grown).len()), (3, 2));
    let [skipped] = world.skipped() else { panic!("{:?}", world.skipped()) };
    assert_eq!((skipped.system, skipped.entity), ("plant", refused));
    assert!(matches!(skipped.reason, Error::DuplicateKey { .. }));
    assert_eq!(world.spawn(()).index(), refused.index());
}

#[system]
fn quietly(me: Entity, step: &Step, mut remove: Remove<(Lit, Serial)>, mut despawn: Despawn) {
    remove.try_remove(me);
    if step.0 == 0 {
        despawn.try_despawn(me);
        despawn.try_despawn(me);
        remove.try_remove(me);
    } else if step.0 == 1 {
        remove.remove(me);
    }
}

schedule! { Quietly for Game { update: [quietly] } }

#[test]
fn only_a_command_that_is_not_quiet_is_listed_as_skipped() {
    for threading in [Threading::Single, Threading::Always] {
        in_pool(4, || {
            let (mut world, mut tick) = (World::<Game>::new(), Quietly::new());
            world.set_threading(threading);
            let all = Vec::from_iter(world.spawn_batch((0..999).map(|n| (Step(n % 3), Lit))));
            world.link::<ChildOf>(all[3], all[0]).unwrap();
            tick.run(&mut world).unwrap();
            assert_eq!((world.len(), world.view::<&Lit>().count()), (666, 0));
            assert!(
                tick.skipped().iter().map(|it| it.entity).eq(all.into_iter().skip(1).step_by(3))
            );
        });
    }
}

#[system]
fn twice(In(entity): In<Entity>, mut commands: Commands<Game>) {
    commands.try_remove::<Lit>(entity);
    commands.despawn(entity);
    commands.try_despawn(entity);
    commands.try_remove::<Lit>(entity);
    commands.despawn(entity);
}

#[test]
fn commands_has_the_same_quiet_calls() {
    let mut world = World::<Game>::new();
    let entity = world.spawn(());
    world.run_with::<twice>(entity);
    assert_eq!(world.skipped().len(), 1);
}
