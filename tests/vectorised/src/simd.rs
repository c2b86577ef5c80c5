//! Systems that must be vectorised across rows. CI requires it of every one here.

use ecs::prelude::*;
use ecs::space::Space;
use ecs::{Random, Reduce, SpawnDetached, math};

use crate::game::*;

listed! {
    fn movement(p: &mut Position, v: &Velocity) { p.x += v.x; p.y += v.y }
    fn length(p: &mut Position, v: &Velocity) { p.x = (v.x * v.x + v.y * v.y).sqrt() }
    fn bounce(p: &Position, v: &mut Velocity) { if p.x < 0.0 { v.x = -v.x } }
    fn heal(health: &mut Health) { health.now = health.most.min(health.now + 1) }
    fn reset(health: &mut Health) { health.now = 7 }
    fn copy_field(p: &mut Position, v: &Velocity) { p.x = v.y }
    fn grow(age: &mut Age) { age.0 += 1 }
    fn fade(shade: &mut Shade) { shade.0 = shade.0.saturating_sub(1) }
    fn whole_pair(pair: &mut Pair, v: &Velocity) { pair.x += v.x; pair.y += v.y }
    fn adds_rows(colour: &mut Colour, tint: &Tint) { colour.0 = std::array::from_fn(|i| colour.0[i] + tint.0[i]) }
    fn copies_row(colour: &mut Colour, tint: &Tint) { colour.0 = tint.0 }
    fn sets_if(shade: &Shade, score: &mut Score) { if shade.0 > 9 { score.0 = 0 } }
    fn scaled(p: &mut Position, total: Res<Total>) { p.x *= total.0 }
    fn toggled(p: &mut Position, engine: &Engine) { p.x += engine.x; p.y += engine.y }
    fn sparse_alone(burning: &mut Burning) { burning.0 *= 0.5 }
    fn for_each(mut all: Query<&mut Position>) { all.for_each(|p| p.x *= p.y) }
    fn par_for_each(mut all: Query<&mut Position>) { all.par_for_each(|p| p.y *= p.x) }
    fn for_loop(mut all: Query<(&mut Position, &Velocity)>) { for (mut p, v) in all.iter_mut() { p.x += v.x } }
    fn two_for_loops(mut a: Query<&mut Position>, mut b: Query<&mut Age>) { for mut p in &mut a { p.x += 5.0; } for mut age in &mut b { age.0 += 5; } }
    fn blocks(mut all: Query<&mut Health>) { for block in all.blocks_mut() { for now in block.now { *now += 3; }; } }
    fn folds(all: Query<&Age>, mut total: ResMut<Total>) { total.0 = all.iter().map(|age| age.0).sum::<u32>() as f32 }
    fn tracked(heat: &mut Heat) { heat.now -= heat.loss }
    fn tracked_if(mut heat: Mut<Heat>) { if heat.now > 0.0 { heat.now -= 1.0 } }
    fn without_sparse(p: &mut Position, v: &Velocity, _: Without<Burning>) { p.x -= v.x }
    fn may_despawn(me: Entity, health: &mut Health, mut dead: Despawn) { health.now -= 1; if health.now == 0 { dead.despawn(me) } }
    fn may_send(me: Entity, age: &Age, mut deaths: EventWriter<Died>) { if age.0 == 99 { deaths.send(Died(me)) } }
    fn fused_multiply(p: &mut Position, v: &Velocity) { p.x = v.x.mul_add(0.5, p.x) }
    fn optional(p: &mut Position, v: Option<&Velocity>) { p.x += v.map_or(1.0, |v| v.x) }
    fn enum_field(unit: &mut Unit) { if unit.mood == Mood::Angry { unit.health -= 1 } else { unit.mood = Mood::Angry } }
    fn zeroes_if(p: &Position, v: &mut Velocity) { if p.y < 0.0 { v.y = 0.0 } }
    fn resource_if(p: &mut Position, total: Res<Total>) { if p.y > 0.0 { p.x += total.0 } }
    fn toggled_resource(p: &mut Position, engine: &Engine, total: Res<Total>) { p.x += engine.x * total.0 }
    fn toggled_time(p: &mut Position, engine: &Engine, time: Time) { p.x += engine.x * time.delta().as_secs_f32() }
    fn unlinked(p: &mut Position, v: &Velocity, _: Unlinked<Follows>) { p.y += v.y }
    fn despawns_and_sends(me: Entity, age: &Age, mut dead: Despawn, mut deaths: EventWriter<Died>) { if age.0 == 77 { dead.despawn(me); deaths.send(Died(me)) } }
    fn for_continue(mut all: Query<&mut Unit>) { for mut unit in &mut all { if unit.mood == Mood::Calm { continue } unit.health -= 2 } }
    fn for_reading_enum(all: Query<&Unit>, mut total: ResMut<Total>) { let mut sum = 0; for unit in &all { sum += unit.health } total.0 = sum as f32 }
    fn for_tracked(mut all: Query<&mut Heat>) { for mut heat in all.iter_mut() { heat.now += heat.loss } }
    fn for_toggled(mut all: Query<(&mut Position, &Engine)>) { for (mut p, engine) in all.iter_mut() { p.y -= engine.y } }
    fn iterator_for_each(mut all: Query<(&mut Position, &Velocity)>) { all.iter_mut().for_each(|(mut p, v)| p.y *= v.y) }
    fn angles(p: &mut Position, v: &Velocity) { p.x = math::sin(v.x) + math::cos(v.y); p.y = math::tan(p.y) }
    fn angles_wide(p: &mut Precise) { (p.0, p.1) = math::sin_cos(math::tan(p.0)) }
    fn bearing(p: &mut Position, v: &Velocity) { p.x = math::atan2(v.y, v.x) }
    fn bearing_wide(p: &mut Precise) { p.0 = math::atan2(p.0, p.1) }
    fn exponentials(p: &mut Position, v: &Velocity) { p.x = math::exp(v.x) + math::ln(v.y); p.y = math::tanh(p.y) }
    fn exponentials_wide(p: &mut Precise) { p.0 = math::exp(p.0) + math::ln(p.1); p.1 = math::tanh(p.1) }
    fn power(p: &mut Position, v: &Velocity) { p.x = math::powf(v.x, v.y) }
    fn power_wide(p: &mut Precise) { p.0 = math::powf(p.0, p.1) }
    fn bounds(p: &mut Position, v: &Velocity) { p.x = math::min(p.x, v.x); p.y = math::wrap(math::max(p.y, v.y), 0.0..v.x) }
    fn bounds_wide(p: &mut Precise) { p.0 = math::wrap(math::min(p.0, p.1), 0.0..9.0); p.1 = math::max(p.1, 0.0) }
    fn confined(p: &mut Position, space: Res<Space<Position>>) { [p.x, p.y] = space.confine([p.x + 1.0, p.y]) }
    fn kicks(p: &mut Position, mut random: Random) { p.x += random.f32(); p.y += random.range(-1.0..1.0) }
    fn kicks_toggled(p: &mut Position, engine: &Engine, mut random: Random) { p.x += engine.x * random.f32() }
    fn normal(p: &mut Precise, mut random: Random) { p.0 += random.normal(0.0, p.1) }
    fn rolls(health: &mut Health, mut random: Random) { if random.chance(0.3) { health.now -= random.range(1..=6) } }
    fn keyed(p: &mut Position, age: &Age, random: Random) { p.x += random.keyed(age.0.into()).f32() }
    fn sums(v: &Velocity, mut total: Reduce<Total>) { total.add(Total(v.x * v.x)) }
    fn statistics(p: &Precise, mut tally: Reduce<Tally>) { if p.1 > 0.0 { tally.add(Tally { least: p.0, bins: [0.0, 1.0, 2.0, 3.0].map(|from| (p.0 >= from && p.0 < from + 1.0).into()) }) } }
    fn may_spawn(p: &Position, age: &mut Age, mut born: SpawnDetached<Position>) { age.0 += 1; if age.0 == 55 { born.spawn(*p) } }
}
