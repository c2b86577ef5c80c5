//! Looking at a world in every way, beside the model.

use std::collections::BTreeMap;
use std::hash::Hash;

use ecs::prelude::*;
use ecs::{Has, HasRelation, Indexed, Toggleable};

use super::focus::Focus;
use super::kinds::*;
use super::plain::{Model, present, reach};
use crate::support::sorted;

pub fn assert_same(world: &World<Game>, model: &Model, focus: Focus) {
    assert_eq!(world.len(), model.rows.len());
    assert_eq!(sorted(world.view::<Entity>().iter()), model.matching(|_| true));
    for entity in &model.handles {
        assert_eq!(world.contains(*entity), model.rows.contains_key(entity), "{entity}");
    }
    for kind in focus.kinds() {
        with_type!(any C = kind => values::<C>(world, model));
        if kind.is_toggled() {
            with_type!(toggled C = kind => disabled_values::<C>(world, model));
        }
        if let Some(count) = kind.indexed_values() {
            with_type!(indexed C = kind => lookups::<C>(world, model, count));
        }
    }
    for tie in focus.ties() {
        with_type!(relation R = tie => links::<R>(world, model, tie));
    }
    if focus == Focus::Everything {
        keys(world, model);
        joins(world, model);
    }
}

/// What would take too long for every pair of entities, so is compared for the pair of an edit.
pub fn assert_same_around(world: &World<Game>, model: &Model, link: (Tie, Entity, Entity)) {
    let (tie, source, target) = link;
    let is_linked = with_type!(relation R = tie => world.links::<R>().contains(source, target));
    assert_eq!(is_linked, model.links.contains(&link), "{link:?}");
    if tie.is("acyclic") && world.contains(source) {
        let found = with_type!(acyclic R = tie => {
            let links = world.links::<R>();
            [sorted(links.ancestors(source)), sorted(links.descendants(source))]
        });
        let ancestors = reach(source, |from| model.targets(tie, from));
        let descendants = reach(source, |to| model.sources(tie, to));
        assert_eq!(found, [ancestors, descendants].map(sorted), "{tie:?} around {source}");
    }
}

fn values<C: Sample>(world: &World<Game>, model: &Model)
where
    Game: Has<C>,
{
    let mut looped = Vec::new();
    let mut query = world.view::<(Entity, &C)>();
    query.for_each(|(entity, value)| looped.push((entity, value.number())));
    let iterated = query.iter().map(|(me, value)| (me, value.number()));
    assert!(iterated.eq(looped.iter().copied()), "`iter` and `for_each` differ on {:?}", C::KIND);

    let mut expected = Vec::new();
    for &entity in &model.handles {
        let number = model.rows.get(&entity).and_then(|row| present(row, C::KIND));
        let found = world.get::<C>(entity);
        assert_eq!(found.map(|value| value.number()), number, "{:?} of {entity}", C::KIND);
        expected.extend(number.map(|number| (entity, number)));
    }
    assert_eq!(sorted(looped), sorted(expected), "{:?}", C::KIND);
}

fn disabled_values<C: Sample + Toggleable>(world: &World<Game>, model: &Model)
where
    Game: Has<C>,
{
    let query = world.view_filtered::<(Entity, AnyState<C>), Disabled<C>>();
    let found = sorted(query.iter().map(|(entity, value)| (entity, value.number())));
    let expected = model.rows.iter().filter_map(|(&entity, row)| {
        row.get(&C::KIND).filter(|held| !held.enabled).map(|held| (entity, held.number))
    });
    assert_eq!(found, Vec::from_iter(expected), "disabled {:?}", C::KIND);
}

fn links<R: Relation>(world: &World<Game>, model: &Model, tie: Tie)
where
    Game: HasRelation<R>,
{
    let links = world.links::<R>();
    let [mut targets, mut sources] = [(); 2].map(|()| BTreeMap::<_, Vec<_>>::new());
    for &(_, source, target) in model.links.iter().filter(|link| link.0 == tie) {
        targets.entry(source).or_default().push(target);
        sources.entry(target).or_default().push(source);
    }
    assert_eq!(links.len(), targets.values().map(Vec::len).sum::<usize>(), "{tie:?}");
    for &entity in model.rows.keys() {
        let [targets, sources] = [&targets, &sources]
            .map(|lists| lists.get(&entity).map_or(&[][..], Vec::as_slice).iter().copied());
        assert!(links.targets(entity).eq(targets), "{tie:?} from {entity}");
        assert!(links.sources(entity).eq(sources.clone()), "{tie:?} to {entity}");
        assert!(links.sources(entity).rev().eq(sources.rev()), "{tie:?} to {entity}, backwards");
    }
    let (linked, unlinked): (Vec<Entity>, Vec<Entity>) =
        model.rows.keys().partition(|entity| targets.contains_key(entity));
    assert_eq!(sorted(world.view_filtered::<Entity, Linked<R>>()), linked, "{tie:?}");
    assert_eq!(sorted(world.view_filtered::<Entity, Unlinked<R>>()), unlinked, "{tie:?}");
}

fn lookups<C: Sample + Indexed + Hash + Eq>(world: &World<Game>, model: &Model, count: u64)
where
    Game: Has<C>,
{
    let mut holders = vec![Vec::new(); count as usize];
    for &(_, entity) in model.index_order.iter().filter(|holder| holder.0 == C::KIND) {
        if let Some(number) = present(&model.rows[&entity], C::KIND) {
            holders[number as usize].push(entity);
        }
    }
    for (number, holders) in (0..).zip(holders) {
        assert!(world.lookup::<C>().all(&C::of(number)).eq(holders), "{:?} {number}", C::KIND);
    }
}

fn keys(world: &World<Game>, model: &Model) {
    let mut holders = vec![None; Kind::Key.indexed_values().unwrap() as usize];
    for (&entity, row) in &model.rows {
        if let Some(key) = present(row, Kind::Key) {
            holders[key as usize] = Some(entity);
        }
    }
    for (key, holder) in (0..).zip(holders) {
        assert_eq!(world.lookup::<Key>().get(&Key::of(key)), holder, "key {key}");
    }
}

fn joins(world: &World<Game>, model: &Model) {
    type Filter = (Or<(With<Sparse>, With<Toggled>)>, Without<SparseToggled>, Without<Marker>);
    let expected = model.matching(|row| {
        let has = |kind| present(row, kind).is_some();
        (has(Kind::Sparse) || has(Kind::Toggled)) && !has(Kind::SparseToggled) && !has(Kind::Marker)
    });
    let query = world.view_filtered::<Entity, Filter>();
    assert_eq!((query.count(), sorted(query.iter())), (expected.len(), expected));

    let query = world.view::<(Entity, Related<ChildOf, &Scalars>)>();
    let expected = model
        .links
        .iter()
        .filter(|link| link.0 == Tie::ChildOf)
        .filter_map(|link| Some((link.1, present(&model.rows[&link.2], Kind::Scalars)?)));
    assert_eq!(sorted(query.iter().map(|(me, parent)| (me, parent.number()))), sorted(expected));
}
