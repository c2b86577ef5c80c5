//! Two members of a `ParamSet` are held at once
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(mut both: ParamSet<(Query<&Health>, Query<&mut Health>)>) {
    let before = both.p0();
    //= let before = 0..both.p0().count();
    both.p1().for_each(|health| health.0 += 1);
    before.count();
}

fn main() {}
