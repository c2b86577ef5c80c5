//! The systems. None knows what a Killer Bunny is: each asks only for components.

use ecs::prelude::*;

use crate::creatures::*;

/// What has happened, and has not been told yet.
#[derive(Resource, Default)]
pub struct Story(pub Vec<String>);

impl Story {
    fn tell(&mut self, who: &Name, what: &str) {
        self.0.push(format!("{} {what}.", who.0));
    }
}

#[system]
pub fn age(age: &mut Age) {
    age.0 += 1;
}

#[system]
pub fn fall(name: &Name, at: &mut Position, falls: &mut Falls, mut story: ResMut<Story>) {
    falls.speed += 1;
    at.height -= falls.speed;
    if at.height <= 0 {
        if falls.speed > 3 {
            story.tell(name, "falls to the ground with a thud");
        }
        (at.height, falls.speed) = (0, 0);
    }
}

/// Hops towards the sea, as far as the last dry spot.
#[system]
pub fn hop(name: &Name, at: &mut Position, hops: &Hops, mut story: ResMut<Story>) {
    const BEACH: i32 = -1;
    if at.height == 0 && at.x < BEACH {
        *at = Position { x: (at.x + hops.length).min(BEACH), height: 2 };
        story
            .tell(name, if at.x == BEACH { "hops to the water's edge, and stops" } else { "hops" });
    }
}

#[system]
pub fn swim(at: &mut Position, swims: &Swims) {
    if at.is_at_sea() {
        at.x += swims.speed;
    }
}

/// Kills the first prey in sight, on the killer's own side of the shore.
#[system(after(hop, swim))]
pub fn kill(
    name: &Name,
    at: &Position,
    sight: &Sight,
    _: With<Kills>,
    prey: Query<(Entity, &Name, &Position), (With<Health>, Without<Kills>)>,
    mut dead: Despawn,
    mut story: ResMut<Story>,
) {
    let seen = prey.iter().find(|(_, _, there)| {
        there.is_at_sea() == at.is_at_sea() && (there.x - at.x).abs() <= sight.range
    });
    if let Some((victim, victims_name, _)) = seen {
        dead.despawn(victim);
        story.tell(name, &format!("kills {}", victims_name.0));
    }
}

#[system]
pub fn poison(
    me: Entity,
    name: &Name,
    health: &mut Health,
    poisoned: &mut Poisoned,
    mut cure: Remove<Poisoned>,
    mut dead: Despawn,
    mut story: ResMut<Story>,
) {
    health.0 = health.0.saturating_sub(1);
    poisoned.days = poisoned.days.saturating_sub(1);
    story.tell(name, &format!("is poisoned, and down to {} health", health.0));
    if health.0 == 0 {
        dead.despawn(me);
        story.tell(name, "dies");
    } else if poisoned.days == 0 {
        cure.remove(me);
        story.tell(name, "is cured");
    }
}

/// `kill` needs no special case for the blind: without `Sight` they no longer match it.
#[system]
pub fn go_blind(
    me: Entity,
    name: &Name,
    _: (With<Blinded>, With<Sight>),
    mut sight: Remove<Sight>,
    mut story: ResMut<Story>,
) {
    sight.remove(me);
    story.tell(name, "goes blind");
}
