//! Random operations, against a map that does the same in the plainest way.

use std::collections::BTreeMap;

use ecs::prelude::*;
use ecs::{Has, Toggleable};

use super::kinds::*;
use crate::support::Dice;

/// For each kind of component: which sample the entity has, and whether it is enabled.
type Row = BTreeMap<&'static str, (u32, bool)>;

#[derive(Default)]
struct Trial {
    world: World<Kinds>,
    model: BTreeMap<Entity, Row>,
    /// Every live handle, and some dead ones.
    handles: Vec<Entity>,
    dice: Dice,
}

fn kind<C>() -> &'static str {
    std::any::type_name::<C>()
}

impl Trial {
    fn step(&mut self) {
        let n = self.dice.below(1000);
        if self.handles.is_empty() || self.dice.below(25) == 0 {
            return self.spawn(n);
        }
        let at = self.dice.below(self.handles.len() as u32) as usize;
        let entity = self.handles[at];
        match self.dice.below(11) {
            0 => self.change::<Guessed>(entity, n),
            1 => self.change::<Text>(entity, n),
            2 => self.change::<Marker>(entity, n),
            3 => self.change::<Sparse>(entity, n),
            4 => self.change::<Toggled>(entity, n),
            5 => self.change::<SparseToggled>(entity, n),
            6 => self.toggle::<Toggled>(entity, n.is_multiple_of(2)),
            7 => self.toggle::<SparseToggled>(entity, n.is_multiple_of(2)),
            8 => self.insert_several(entity, n),
            _ => {
                assert_eq!(
                    self.world.despawn(entity).is_ok(),
                    self.model.remove(&entity).is_some()
                );
                if !n.is_multiple_of(4) {
                    self.handles.swap_remove(at);
                }
            }
        }
    }

    fn spawn(&mut self, n: u32) {
        let bundles = (0..n % 16).map(|_| (Guessed::nth(n), Text::nth(n)));
        for entity in self.world.spawn_batch(bundles) {
            assert!(!self.handles.contains(&entity));
            let row = [kind::<Guessed>(), kind::<Text>()].map(|kind| (kind, (n, true)));
            self.model.insert(entity, row.into());
            self.handles.push(entity);
        }
    }

    fn insert_several(&mut self, entity: Entity, n: u32) {
        let bundle = (Sparse::nth(n), Off(Toggled::nth(n)), Text::nth(n));
        assert_eq!(self.world.insert(entity, bundle).is_ok(), self.model.contains_key(&entity));
        if let Some(row) = self.model.get_mut(&entity) {
            row.extend([kind::<Sparse>(), kind::<Text>()].map(|kind| (kind, (n, true))));
            row.insert(kind::<Toggled>(), (n, false));
        }
    }

    fn change<C: Sample>(&mut self, entity: Entity, n: u32)
    where
        Kinds: Has<C>,
    {
        let row = self.model.get_mut(&entity);
        if self.dice.below(3) == 0 {
            let expected = row.and_then(|row| row.remove(kind::<C>()));
            assert_eq!(self.world.remove::<C>(entity).ok(), expected.map(|(n, _)| C::nth(n)));
        } else {
            let is_alive = row.map(|row| row.insert(kind::<C>(), (n, true))).is_some();
            assert_eq!(self.world.insert(entity, C::nth(n)).is_ok(), is_alive);
        }
    }

    fn toggle<C: Toggleable>(&mut self, entity: Entity, on: bool)
    where
        Kinds: Has<C>,
    {
        let held = self.model.get_mut(&entity).and_then(|row| row.get_mut(kind::<C>()));
        assert_eq!(self.world.set_enabled::<C>(entity, on).is_ok(), held.is_some());
        if let Some((_, enabled)) = held {
            *enabled = on;
        }
    }

    fn compare<C: Sample>(&self)
    where
        Kinds: Has<C>,
    {
        let enabled = |row: &Row| row.get(kind::<C>()).filter(|held| held.1).map(|held| held.0);
        let expected: Vec<_> = (self.model.iter())
            .filter_map(|(&entity, row)| Some((entity, C::nth(enabled(row)?))))
            .collect();
        let mut found = Vec::new();
        self.world.view::<(Entity, &C)>().for_each(|(me, value)| found.push((me, value.clone())));
        found.sort_by_key(|(entity, _)| *entity);
        assert_eq!(found, expected);
        for entity in &self.handles {
            let expected = self.model.get(entity).and_then(enabled).map(C::nth);
            assert_eq!(value(&self.world, *entity), expected);
        }
    }
}

#[test]
fn the_world_agrees_with_a_map() {
    for seed in 0..4 {
        let mut trial = Trial { dice: Dice(seed), ..Trial::default() };
        for round in 0..40 {
            (0..200).for_each(|_| trial.step());
            if round == 30 {
                trial.world.clear();
                trial.model.clear();
            }
            assert_eq!(trial.world.len(), trial.model.len());
            trial.compare::<Guessed>();
            trial.compare::<Text>();
            trial.compare::<Marker>();
            trial.compare::<Sparse>();
            trial.compare::<Toggled>();
            trial.compare::<SparseToggled>();
        }
    }
}
