//! What snapshot, save and load share. A copy counts only if the original's handles work in it.

use crate::{Contender, Step, Value, Workload, build_and_drop, digest_words};

/// Declares `Position` and `Velocity` with serde's derives, and the given attributes.
#[macro_export]
macro_rules! saved_components {
    ($(#[$option:meta])*) => {
        $crate::float_components!(#[derive(serde::Serialize, serde::Deserialize)] $(#[$option])* {
            Position { x y z } within 100.0;
            Velocity { x y z } within 1.0;
        });

        /// The components of the first `count` entities.
        pub fn samples(count: usize) -> impl ExactSizeIterator<Item = (Position, Velocity)> {
            (0..count).map(|index| ($crate::Value::sample(index), $crate::Value::sample(index)))
        }
    };
}

/// A hash of what `read` finds through each handle, in order.
pub fn checksum<Handle: Copy, P: Value, V: Value>(
    handles: &[Handle],
    mut read: impl FnMut(Handle) -> (P, V),
) -> u64 {
    digest_words(handles.iter().flat_map(|&entity| {
        let (pos, vel) = read(entity);
        [pos.digest() as u32, vel.digest() as u32]
    }))
}

/// The contender for save or for load. Dropping the result is off the clock.
pub fn save_or_load<W: 'static>(
    library: &'static str,
    workload: Workload,
    world: W,
    save: impl Fn(&W) -> Vec<u8> + 'static,
    load: impl Fn(&[u8]) -> W + 'static,
    checksum: impl Fn(&mut W) -> u64 + 'static,
) -> Contender {
    let contender = if workload == Workload::Save {
        build_and_drop(library, move || save(&world), move |bytes| checksum(&mut load(bytes)))
    } else {
        let bytes = save(&world);
        build_and_drop(library, move || load(&bytes), checksum)
    };
    contender.timing_only(Step::Apply)
}
