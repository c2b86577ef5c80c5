//! Random changes to links, compared with a model made of maps.

use std::collections::{BTreeMap, BTreeSet};

use ecs::prelude::*;
use ecs::{Error, HasRelation};

use crate::support::{Dice, sorted};

#[derive(Component)]
struct Mark(#[allow(dead_code)] String);

#[derive(Clone, Copy)]
struct Options {
    many_sources: bool,
    many_targets: bool,
    acyclic: bool,
    cascade: bool,
}

/// Each living entity's targets and sources, oldest first.
#[derive(Default)]
struct Model {
    targets: BTreeMap<Entity, Vec<Entity>>,
    sources: BTreeMap<Entity, Vec<Entity>>,
}

fn reach(links: &BTreeMap<Entity, Vec<Entity>>, start: Entity) -> BTreeSet<Entity> {
    let (mut found, mut due) = (BTreeSet::new(), vec![start]);
    while let Some(next) = due.pop() {
        due.extend(links[&next].iter().filter(|&&other| found.insert(other)));
    }
    found
}

impl Model {
    fn cut(&mut self, is_cut: impl Fn(Entity, Entity) -> bool) {
        self.targets.iter_mut().for_each(|(&from, list)| list.retain(|&to| !is_cut(from, to)));
        self.sources.iter_mut().for_each(|(&to, list)| list.retain(|&from| !is_cut(from, to)));
    }

    fn has(&self, source: Entity, target: Entity) -> bool {
        self.targets.get(&source).is_some_and(|targets| targets.contains(&target))
    }

    fn link(&mut self, options: Options, source: Entity, target: Entity) -> &'static str {
        if !self.targets.contains_key(&source) || !self.targets.contains_key(&target) {
            return "dead";
        }
        if options.acyclic && (source == target || reach(&self.targets, target).contains(&source)) {
            return "cycle";
        }
        if !self.has(source, target) {
            self.cut(|from, to| {
                !options.many_targets && from == source || !options.many_sources && to == target
            });
            self.targets.get_mut(&source).unwrap().push(target);
            self.sources.get_mut(&target).unwrap().push(source);
        }
        "linked"
    }

    fn despawn(&mut self, options: Options, entity: Entity) {
        let mut dead = if options.cascade { reach(&self.sources, entity) } else { [].into() };
        dead.insert(entity);
        self.cut(|from, to| dead.contains(&from) || dead.contains(&to));
        self.targets.retain(|entity, _| !dead.contains(entity));
        self.sources.retain(|entity, _| !dead.contains(entity));
    }
}

fn compare<R: Relation, S>(options: Options, check: impl Fn(Links<'_, R>, &Model, Entity))
where
    S: ecs::Schema + HasRelation<R> + ecs::Has<Mark>,
{
    let (mut world, mut model, mut dice) = (World::<S>::new(), Model::default(), Dice(7));
    let mut handles = [Entity::PLACEHOLDER; 16];
    let mut outcomes = BTreeSet::new();
    for _ in 0..4000 {
        let [one, other] = [(); 2].map(|()| dice.below(16) as usize);
        let (source, target) = (handles[one], handles[other]);
        let is_alive = model.targets.contains_key(&source);
        match dice.below(20) {
            ..12 if !is_alive => {
                handles[one] = world.spawn(());
                model.targets.insert(handles[one], Vec::new());
                model.sources.insert(handles[one], Vec::new());
            }
            ..14 => {
                let outcome = match world.link::<R>(source, target) {
                    Ok(()) => "linked",
                    Err(Error::DeadLink { .. }) => "dead",
                    Err(Error::Cycle { .. }) => "cycle",
                    Err(other) => panic!("{other}"),
                };
                assert_eq!(outcome, model.link(options, source, target));
                outcomes.insert(outcome);
            }
            14 | 15 => {
                assert_eq!(world.unlink::<R>(source, target).is_ok(), model.has(source, target));
                model.cut(|from, to| (from, to) == (source, target));
            }
            16 => {
                assert_eq!(world.unlink_all::<R>(source).is_ok(), is_alive);
                model.cut(|from, _| from == source);
            }
            17 if is_alive => {
                world.despawn(source).unwrap();
                model.despawn(options, source);
            }
            _ if world.has::<Mark>(source) => world.discard::<Mark>(source).unwrap(),
            _ => assert_eq!(world.insert(source, Mark("moved".into())).is_ok(), is_alive),
        }

        let links = world.links::<R>();
        assert_eq!(world.len(), model.targets.len());
        assert_eq!(links.len(), model.targets.values().map(Vec::len).sum::<usize>());
        assert_eq!(links.contains(source, target), model.has(source, target));
        for (&entity, targets) in &model.targets {
            assert_eq!(&links.targets(entity).collect::<Vec<_>>(), targets);
            assert_eq!(links.sources(entity).collect::<Vec<_>>(), model.sources[&entity]);
            assert!(links.sources(entity).rev().eq(model.sources[&entity].iter().rev().copied()));
        }
        let (linked, unlinked): (Vec<Entity>, Vec<Entity>) =
            model.targets.keys().partition(|entity| !model.targets[entity].is_empty());
        assert_eq!(sorted(world.view_filtered::<Entity, Linked<R>>()), linked);
        assert_eq!(sorted(world.view_filtered::<Entity, Unlinked<R>>()), unlinked);
        if world.contains(source) {
            check(links, &model, source);
        }
    }
    assert_eq!(outcomes.len(), 2 + usize::from(options.acyclic));
}

fn check_walks<R: ecs::Acyclic>(links: Links<'_, R>, model: &Model, entity: Entity) {
    assert_eq!(sorted(links.ancestors(entity)), sorted(reach(&model.targets, entity)));
    assert_eq!(sorted(links.descendants(entity)), sorted(reach(&model.sources, entity)));
}

macro_rules! relations {
    ($($test:ident: [$($option:ident),*] $check:expr;)*) => {$(
        #[test]
        fn $test() {
            #[derive(Relation)]
            #[relation($($option),*)]
            struct Tie;
            #[derive(Schema)]
            #[schema(components(Mark), relations(Tie))]
            struct Net;

            let has = |option| [$(stringify!($option)),*].contains(&option);
            let options = Options {
                many_sources: !has("one_to_one"),
                many_targets: has("many_to_many"),
                acyclic: has("acyclic"),
                cascade: has("cascade"),
            };
            compare::<Tie, Net>(options, $check);
        }
    )*};
}

relations! {
    one_to_one: [one_to_one] |_, _, _| ();
    one_to_one_cascading: [one_to_one, cascade] |_, _, _| ();
    one_to_one_acyclic: [one_to_one, acyclic] check_walks;
    one_to_many: [one_to_many] |_, _, _| ();
    one_to_many_cascading: [cascade] |_, _, _| ();
    one_to_many_acyclic_and_cascading: [acyclic, cascade] check_walks;
    many_to_many: [many_to_many] |_, _, _| ();
    many_to_many_cascading: [many_to_many, cascade] |_, _, _| ();
    many_to_many_acyclic: [many_to_many, acyclic] check_walks;
}
