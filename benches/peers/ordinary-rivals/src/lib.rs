//! The workloads of ordinary code on bevy_ecs, gecs and hecs, on one thread.
//!
//! Each peer has two documented ways to loop: its query, and its columns as slices. In most workloads
//! both take part. `shared.rs` holds the workloads that are written alike on all three peers.

use harness::{Contender, Workload};

/// Calls `$step` on each row of the slices that have these names. As arguments of a function that
/// isn't inlined they are known not to overlap, which gives the optimiser its best chance.
macro_rules! over_slices {
    (
        $step:ident($($out:ident: $Out:ty),*; $($in:ident: $In:ty),* $(; $extra:ident: $Extra:ty)?)
    ) => {{
        #[inline(never)]
        #[allow(unused_parens, reason = "one slice makes no tuple")]
        fn rows($($out: &mut [$Out],)* $($in: &[$In],)* $($extra: $Extra)?) {
            over_slices!(@loop [$($out)* $($in)*] $step($($out,)* $($in,)* $($extra)?));
        }
        rows($($out,)* $($in,)* $($extra)?)
    }};
    (@loop [$($slice:ident)+] $call:expr) => {
        for ($($slice),+) in itertools::izip!($($slice),+) {
            $call;
        }
    };
}

mod components;
mod on_bevy;
mod on_gecs;
mod on_hecs;

/// Everyone that we are compared with on `workload`.
pub fn contenders(workload: Workload) -> Vec<Contender> {
    let libraries = [on_bevy::contenders, on_gecs::contenders, on_hecs::contenders];
    libraries.iter().flat_map(|contenders| contenders(workload)).collect()
}

/// A contender that loops by a query, and one that loops over slices.
fn both_ways(by_query: Option<Contender>, by_slices: Option<Contender>) -> Vec<Contender> {
    by_query.into_iter().chain(by_slices.map(|it| it.variant("slices"))).collect()
}
