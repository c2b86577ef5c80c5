//! A mod: a totem that freezes whatever moves near it. It works in any game that uses
//! [`motion`], and none of that game's systems has to change.

use ecs::prelude::*;
use motion::{Position, Velocity};

const RECHARGE_TICKS: u32 = 14;
const FREEZE_TICKS: u32 = 9;

/// What an application includes to use this module, along with [`motion::Motion`].
#[derive(Schema)]
#[schema(components(Totem, Cooldown, Frozen), events(Froze))]
pub struct Frost;

/// Freezes all that moves within its reach whenever its [`Cooldown`] is over.
#[derive(Component)]
#[component(module = Frost)]
pub struct Totem {
    /// How far its cold carries.
    pub reach: f32,
}

/// The ticks until a totem can strike again. Another module may use the same name.
#[derive(Component)]
#[component(module = Frost)]
pub struct Cooldown(pub u32);

/// Private: only this crate can read, add or remove it.
#[derive(Component)]
#[component(module = Frost, sparse)]
struct Frozen {
    ticks: u32,
    resume: Velocity,
}

/// Sent for each entity that a totem catches.
#[derive(Event)]
#[event(module = Frost)]
pub struct Froze(pub Entity);

systems! {
    /// Run each tick, before things move.
    pub Chill: [thaw, freeze],
}

#[system(before = motion::travel)]
fn freeze(
    totem: &Totem,
    cooldown: &mut Cooldown,
    centre: &Position,
    mut movers: Query<(Entity, &Position, &mut Velocity), Without<Frozen>>,
    mut ice: Insert<Frozen>,
    mut news: EventWriter<Froze>,
) {
    cooldown.0 = cooldown.0.saturating_sub(1);
    if cooldown.0 > 0 {
        return;
    }
    movers.for_each(|(mover, at, velocity)| {
        // One that stands still may have been caught by another totem in this same tick.
        if velocity.0 != 0.0 && (at.0 - centre.0).abs() <= totem.reach {
            ice.insert(mover, Frozen { ticks: FREEZE_TICKS, resume: *velocity });
            velocity.0 = 0.0;
            news.send(Froze(mover));
            cooldown.0 = RECHARGE_TICKS;
        }
    });
}

#[system]
fn thaw(me: Entity, frozen: &mut Frozen, velocity: &mut Velocity, mut ice: Remove<Frozen>) {
    frozen.ticks -= 1;
    if frozen.ticks == 0 {
        *velocity = frozen.resume;
        ice.remove(me);
    }
}
