//! Looking at a world in every way, beside the model.

use ecs::prelude::*;
use ecs::{Has, HasRelation, Toggleable};

use super::kinds::*;
use super::plain::{Model, present};

pub fn assert_same(world: &World<Game>, model: &Model) {
    assert_eq!(world.len(), model.rows.len());
    assert_eq!(sorted(world.view::<Entity>().iter()), model.matching(|_| true));
    for entity in &model.handles {
        assert_eq!(world.contains(*entity), model.rows.contains_key(entity), "{entity}");
    }
    for &kind in Kind::ALL {
        with_type!(any C = kind => values::<C>(world, model));
    }
    for &kind in Kind::TOGGLED {
        with_type!(toggled C = kind => disabled_values::<C>(world, model));
    }
    for &tie in Tie::ALL {
        with_type!(relation R = tie => links::<R>(world, model, tie));
    }
    lookups(world, model);
    joins(world, model);
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_unstable();
    items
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
    for (&entity, row) in &model.rows {
        let (number, found) = (present(row, C::KIND), world.get::<C>(entity));
        assert_eq!(found.map(|value| value.number()), number, "{:?} of {entity}", C::KIND);
        expected.extend(number.map(|number| (entity, number)));
    }
    assert_eq!(sorted(looped), expected, "{:?}", C::KIND);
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
    let expected: Vec<_> = model.links.iter().filter(|link| link.0 == tie).collect();
    // With the count right, no other entity can have a link.
    assert_eq!(links.len(), expected.len(), "{tie:?}");
    for &&(_, source, target) in &expected {
        assert!(links.targets(source).eq(model.targets(tie, source)), "{tie:?} from {source}");
        assert!(links.sources(target).eq(model.sources(tie, target)), "{tie:?} to {target}");
    }
    let mut sources = sorted(expected.iter().map(|link| link.1));
    sources.dedup();
    assert_eq!(sorted(world.view_filtered::<Entity, Linked<R>>().iter()), sources, "{tie:?}");
}

fn lookups(world: &World<Game>, model: &Model) {
    let mut holders = [None; KEYS as usize];
    for (&entity, row) in &model.rows {
        if let Some(key) = present(row, Kind::Key) {
            holders[key as usize] = Some(entity);
        }
    }
    for (key, holder) in (0..).zip(holders) {
        assert_eq!(world.lookup::<Key>().get(&Key::of(key)), holder, "key {key}");
    }
    for team in 0..TEAMS {
        let is_in = |member: &Entity| present(&model.rows[member], Kind::Team) == Some(team);
        let expected = model.team_order.iter().copied().filter(is_in);
        assert!(world.lookup::<Team>().all(&Team(team)).eq(expected), "team {team}");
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
