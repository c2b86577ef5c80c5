//! Systems for the rest of the report, which `expected.txt` lists.

use ecs::prelude::*;

use crate::game::*;

listed! {
    fn layouts(p: &mut Position, _: (&Age, &Pair, &Label, &Shield, &Matrix, &Mood, &Timer<f32>, &Burning)) { p.x = p.x.tan() }
    fn ordered(p: &mut Position, mut count: Local<u32>, _both: (Res<Total>, ResMut<Table>), _others: Query<&mut Age>) { *count += 1; p.x += 1.0 }
    fn spawns(age: &Age, mut new: Spawn<Mood>) { new.spawn(if age.0 > 9 { Mood::Angry } else { Mood::Calm }); }
    fn reads_events(mut deaths: EventReader<Died>, mut dead: Despawn) { for died in deaths.read() { dead.despawn(died.0); } }
    fn prints(label: &Label) { println!("{}", label.text) }
    fn draws(p: &mut Position, window: Res<Window>) { p.x -= window.0 }
    fn no_loop(mut total: ResMut<Total>) { total.0 = 0.0 }
    fn exclusive(world: &mut World<Game>) { world.resource_mut::<Total>().0 = 1.0 }
    fn two_loops(mut all: Query<&mut Position>) { all.for_each(|p| p.x += 3.0); all.for_each(|p| p.y = p.y.sin()) }
    fn by_lane(shield: &mut Shield, v: &Velocity) { shield.x += v.x; shield.y += v.y }
    fn masked(shade: &Shade, age: &mut Age) { if shade.0 > 9 { age.0 = 0 } }
    fn movement(p: &mut Position) { p.y = p.y.cos() }
    fn two_for_loops(mut all: Query<&mut Position>) { for mut p in &mut all { p.x += 3.0; } for mut p in &mut all { p.y = p.y.sin(); } }
    fn par_only(mut all: Query<&mut Position>, _: Res<Window>) { all.par_for_each(|p| p.y = p.x.sin()) }
}

pub trait Countdown: Component {
    fn count(&mut self);
}

impl Countdown for Age {
    fn count(&mut self) {
        self.0 -= 1
    }
}

impl Countdown for Timer<u32> {
    fn count(&mut self) {
        self.left %= self.period
    }
}

#[system]
fn generic<T: Countdown>(value: &mut T) {
    value.count()
}

#[system(serial)]
fn serial(p: &mut Position) {
    p.y -= 2.0
}

#[system]
#[inline(never)]
fn kept_apart(mut all: Query<&mut Position>) {
    for mut p in &mut all {
        p.x += 9.0;
    }
}

systems! { pub Others: [serial, kept_apart, generic<Age>, generic<Timer<u32>>] }
