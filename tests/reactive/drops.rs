//! Tracked values that own memory are dropped once, even if a `Drop` or a `Clone` panics.

use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use ecs::prelude::*;

use super::app::{Log, describe, step};
use crate::support::panic_of;

const IN_CLONE: u8 = 1;
const IN_DROP: u8 = 2;

/// Its count of references tells how many exist. Its value says what panics next, once.
type Fuse = Arc<AtomicU8>;

struct Token(u32, Fuse);

impl Token {
    fn blow(&self, moment: u8) {
        assert!(self.1.compare_exchange(moment, 0, Relaxed, Relaxed).is_err());
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        self.blow(IN_CLONE);
        Self(self.0, Arc::clone(&self.1))
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        self.blow(IN_DROP);
    }
}

macro_rules! for_each_storage {
    ($($storage:ident: $($option:ident)*;)*) => {$(mod $storage {
        use super::*;

        #[derive(Component, Clone)]
        #[component(track, previous, $($option),*)]
        struct Owner(Token);
        #[derive(Event, Clone)]
        struct Parcel(Token);
        #[derive(Schema)]
        #[schema(components(Owner), resources(Log), events(Parcel))]
        struct Game;

        #[system]
        fn history(mut changes: Changes<Owner>, mut parcels: EventReader<Parcel>, mut log: ResMut<Log>) {
            changes.read().for_each(|change| log.note(describe(&change, |owner| owner.0.0)));
            parcels.read().for_each(|parcel| log.note(parcel.0.0));
        }

        schedule! { Tick for Game { watch: [history] } }

        fn start() -> (World<Game>, [Entity; 4], Fuse) {
            let (mut world, fuse) = (World::new(), Fuse::default());
            let all = [0, 1, 2, 3].map(|n| world.spawn(Owner(Token(n, fuse.clone()))));
            (world, all, fuse)
        }

        #[test]
        fn a_removed_value_lives_only_until_it_is_read() {
            let ((mut world, [a, b, c, d], fuse), mut tick) = (start(), Tick::new());
            let alive = || Arc::strong_count(&fuse) - 1;
            world.despawn(a).unwrap();
            assert_eq!(alive(), 3, "nothing reads removals yet");
            assert_eq!(step!(tick, world), "+1 +2 +3");
            world.despawn(b).unwrap();
            world.remove::<Owner>(c).unwrap();
            assert_eq!(alive(), 6, "each has a previous value too");
            assert_eq!(step!(tick, world), "-1 -2");
            assert_eq!(alive(), 2);
            world.discard::<Owner>(d).unwrap();
            drop((world, tick));
            assert_eq!(alive(), 0);
        }

        #[test]
        fn a_clone_that_panics_loses_no_change_and_no_timer() {
            let ((mut world, [a, ..], fuse), mut tick) = (start(), Tick::new());
            fuse.store(IN_CLONE, Relaxed);
            panic_of(|| tick.run(&mut world));
            assert_eq!(step!(tick, world), "+0 +1 +2 +3");
            fuse.store(IN_CLONE, Relaxed);
            panic_of(|| world.remove::<Owner>(a));
            assert_eq!(step!(tick, world), "-0");
            world.timers().repeat(Delay::ticks(1), Parcel(Token(9, fuse.clone()))).unwrap();
            fuse.store(IN_CLONE, Relaxed);
            panic_of(|| tick.run(&mut world));
            assert_eq!(step!(tick, world), "9");
            drop((world, tick));
            assert_eq!(Arc::strong_count(&fuse), 1);
        }

        #[test]
        fn a_drop_that_panics_loses_no_change() {
            let ((mut world, [a, b, c, _], fuse), mut tick) = (start(), Tick::new());
            fuse.store(IN_DROP, Relaxed);
            panic_of(|| world.despawn(a));
            assert_eq!(step!(tick, world), "+1 +2 +3");
            fuse.store(IN_DROP, Relaxed);
            panic_of(|| world.insert(b, Owner(Token(7, fuse.clone()))));
            world.despawn(c).unwrap();
            fuse.store(IN_DROP, Relaxed);
            panic_of(|| tick.run(&mut world));
            assert_eq!(step!(tick, world), "-2 1>7");
            drop((world, tick));
            assert_eq!(Arc::strong_count(&fuse), 1);
        }
    })*};
}

for_each_storage! {
    tabled: whole;
    toggled: toggle;
    sparse: sparse toggle;
}
