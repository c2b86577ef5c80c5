//! What an item can be, and a handler for each request. No type says what a combat suit is.

use ecs::prelude::*;
use ecs::template::{InstanceOf, Prototype, Sharing};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Armour {
    rating: u16,
}
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Weapon {
    damage: u16,
    range: f32,
}
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Medkit {
    heals: u16,
}
/// The one thing in which two items of a kind differ.
#[derive(Component, Serialize, Deserialize)]
pub struct Wear {
    percent: u8,
}

#[derive(Component, Serialize, Deserialize)]
pub struct Crew;
#[derive(Relation)]
#[relation(one_to_one)]
pub struct WornBy;

#[derive(Schema)]
#[schema(components(Armour, Weapon, Medkit, Wear, Crew), relations(WornBy), include(Sharing))]
pub struct Station;

const BROKEN: u8 = 100;

/// An entity's own value of a component, or else that of its kind.
type Trait<'a, C> = (Option<&'a C>, Option<Related<'a, InstanceOf, &'static C>>);

fn either<C: Component + Clone>((own, shared): Trait<'_, C>) -> Option<C> {
    own.cloned().or(shared.map(|shared| C::clone(&shared)))
}

/// The name of the template that an item shares.
#[system]
pub fn kind(In(item): In<Entity>, kinds: Query<Related<InstanceOf, &Prototype>>) -> Option<String> {
    kinds.get(item).map(|prototype| prototype.name().into())
}

/// A line for each thing that the entity is.
#[system]
pub fn describe(
    armour: Trait<Armour>,
    weapon: Trait<Weapon>,
    medkit: Trait<Medkit>,
    wear: Option<&Wear>,
    crew: Option<&Crew>,
    wearer: Option<Related<WornBy, Entity>>,
) -> Vec<String> {
    let lines = [
        either(armour).map(|it| format!("armour: rating {}", it.rating)),
        either(weapon).map(|it| format!("weapon: damage {}, range {}", it.damage, it.range)),
        either(medkit).map(|it| format!("medkit: heals {}", it.heals)),
        wear.map(|it| format!("wear: {}%", it.percent)),
        crew.map(|_| "crew".into()),
        wearer.map(|_| "equipped".into()),
    ];
    lines.into_iter().flatten().collect()
}

/// Puts an item on a member of the crew, in place of any other, and returns its rating.
#[system]
pub fn equip(
    In(wearer): In<Entity>,
    item: Entity,
    armour: Trait<Armour>,
    wear: Option<&Wear>,
    crew: Query<&Crew>,
    mut worn: Link<WornBy>,
) -> Result<u16, &'static str> {
    crew.get(wearer).ok_or("only the crew wear armour")?;
    let rating = either(armour).ok_or("it isn't armour")?.rating;
    if wear.is_some_and(|wear| wear.percent >= BROKEN) {
        return Err("it is broken");
    }
    worn.link(item, wearer);
    Ok(rating)
}

/// Returns the item's wear. One that breaks falls off.
#[system]
pub fn damage(In(percent): In<u8>, me: Entity, wear: &mut Wear, mut worn: Link<WornBy>) -> u8 {
    wear.percent = wear.percent.saturating_add(percent).min(BROKEN);
    if wear.percent == BROKEN {
        worn.unlink_all(me);
    }
    wear.percent
}
