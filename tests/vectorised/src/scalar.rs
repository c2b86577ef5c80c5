//! Systems that can't be vectorised across rows, though some have packed instructions. CI requires
//! that the report calls every one scalar.

use ecs::prelude::*;

use crate::game::*;

#[inline(never)]
fn drag(v: &mut Velocity) {
    v.x *= 0.9;
}

listed! {
    fn calls_helper(v: &mut Velocity) { drag(v) }
    fn attract(p: &Position, v: &mut Velocity, near: ecs::space::Neighbours<Position, Age>) { let (seen, [pull, middle, aged]) = near.sum_within([p.x, p.y], 9.0, |it| (1.0_f32, [it.offset.map(|way| way / it.distance_squared.sqrt()), it.offset, it.offset.map(|way| way * it.data.0 as f32)])); [v.x, v.y] = [0, 1].map(|axis| pull[axis] + middle[axis] * aged[axis] / seen) }
    fn calls_libm(p: &mut Position) { p.x = p.y.sin() }
    fn asserts(p: &mut Position, v: &Velocity) { assert!(v.x < 9.0); p.x += v.x }
    fn may_fail(p: &mut Position) -> Result<(), &'static str> { p.x += 1.0; if p.x > 9.0 { Err("far") } else { Ok(()) } }
    fn looks_up(p: &mut Position, age: &Age, table: Res<Table>) { p.x += table.0[age.0 as usize] }
    fn sums(p: &Position, mut total: ResMut<Total>) { total.0 += p.x }
    fn packed_pair(label: &mut Label, age: &Age) { assert!(age.0 < 9); label.x += 1.0; label.y += 2.0 }
    fn packed_row(colour: &mut Colour, age: &Age) { assert!(age.0 < 9); colour.0 = colour.0.map(|c| c * 0.5) }
    fn zeroes(matrix: &mut Matrix) { matrix.cells = [0.0; 16] }
    fn inner_loop(samples: &mut Samples) { for sample in &mut samples.0 { *sample *= 0.5; } }
    fn inner_loop_on_resource(p: &Position, mut table: ResMut<Table>) { for cell in &mut table.0 { *cell += p.x; } }
    fn sparse_join(p: &mut Position, burning: &Burning) { p.x += burning.0 }
    fn for_each_calls(mut all: Query<&mut Velocity>) { all.for_each(drag) }
    fn jump_table(p: &mut Position, age: &Age) {
        match age.0 { 0 => p.x = p.x.cos(), 1 => p.y += 1.0, 2 => p.x = p.y.exp(), 3 => p.y = p.x.ln(), 4 => p.x = 0.0, _ => {} }
    }
    fn for_loop_calls(mut all: Query<&mut Velocity>) { for mut v in &mut all { drag(&mut v); } }
    fn divides_tracked(heat: &mut Heat, age: &Age) { heat.now = (1000 / age.0) as f32 }
    fn divides_and_despawns(me: Entity, age: &mut Age, mut dead: Despawn) { age.0 = 1000 / age.0; if age.0 == 1 { dead.despawn(me) } }
    fn masked_and_scalar(age: &mut Age, _: (With<Engine>, Without<Burning>)) { age.0 = 999 / age.0 }
    fn float_fold(all: Query<&Position>, mut total: ResMut<Total>) { total.0 = all.iter().map(|p| p.x).sum() }
    fn by_pointer(v: &mut Velocity, hook: Res<Hook>) { if let Some(hook) = hook.0 { hook(v) } }
}
