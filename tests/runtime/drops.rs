//! Every value is dropped exactly once, even when a `Drop` or a system panics.

use std::sync::{Arc, Mutex};

use ecs::prelude::*;

use crate::support::{panic_of, sorted};

/// The numbers of the tokens that have been dropped.
#[derive(Resource, Clone, Default)]
struct Ledger(Arc<Mutex<Vec<u32>>>);

/// The token with this number panics when it is dropped.
const BOMB: u32 = 0;

struct Token(u32, Ledger);

impl Drop for Token {
    fn drop(&mut self) {
        self.1.0.lock().unwrap().push(self.0);
        assert_ne!(self.0, BOMB);
    }
}

impl Ledger {
    fn token(&self, n: u32) -> Token {
        Token(n, self.clone())
    }

    fn all_three(&self, [a, b, c]: [u32; 3]) -> (Tabled, Toggled, Sparse) {
        (Tabled(self.token(a)), Toggled(self.token(b)), Sparse(self.token(c)))
    }

    /// What was dropped since the last call.
    fn take(&self) -> Vec<u32> {
        sorted(self.0.lock().unwrap().drain(..))
    }
}

#[derive(Component)]
struct Tabled(Token);
#[derive(Component)]
#[component(toggle)]
struct Toggled(Token);
#[derive(Component)]
#[component(sparse)]
struct Sparse(Token);
#[derive(Component)]
struct Marker;

#[derive(Schema)]
#[schema(components(Tabled, Toggled, Sparse, Marker), resources(Ledger))]
struct Tokens;

/// A world with these tokens on the entity returned, and 7, 8 and 9 on another.
fn setup(tokens: [u32; 3]) -> (World<Tokens>, Ledger, Entity) {
    let ledger = Ledger::default();
    let mut world = World::with_resources(ledger.clone());
    let entity = world.spawn(ledger.all_three(tokens));
    world.spawn(ledger.all_three([7, 8, 9]));
    (world, ledger, entity)
}

fn held(world: &World<Tokens>) -> Vec<[u32; 3]> {
    let all = world.view::<(&Tabled, &Toggled, &Sparse)>();
    sorted(all.iter().map(|(a, b, c)| [a.0.0, b.0.0, c.0.0]))
}

const WITH_A_BOMB: [[u32; 3]; 3] = [[BOMB, 1, 2], [1, BOMB, 2], [1, 2, BOMB]];

#[test]
fn each_change_drops_only_what_it_ends() {
    let (mut world, ledger, entity) = setup([1, 2, 3]);
    world.insert(entity, Marker).unwrap();
    world.set_enabled::<Toggled>(entity, false).unwrap();
    assert!(ledger.take().is_empty());
    world.insert(entity, ledger.all_three([4, 5, 6])).unwrap();
    assert_eq!(ledger.take(), [1, 2, 3]);

    let removed = (world.remove::<Tabled>(entity), world.remove::<Sparse>(entity));
    assert!(ledger.take().is_empty());
    drop(removed);
    assert_eq!(ledger.take(), [4, 6]);
    world.set_enabled::<Toggled>(entity, false).unwrap();
    world.despawn(entity).unwrap();
    assert_eq!(ledger.take(), [5]);

    world.insert(entity, ledger.all_three([1, 2, 3])).unwrap_err();
    assert_eq!(ledger.take(), [1, 2, 3]);
    world.clear();
    assert_eq!(ledger.take(), [7, 8, 9]);
    drop(world);
    assert!(ledger.take().is_empty());
}

#[test]
fn a_panic_during_a_despawn_still_drops_the_rest() {
    for tokens in WITH_A_BOMB {
        let (mut world, ledger, entity) = setup(tokens);
        panic_of(|| world.despawn(entity));
        assert_eq!(ledger.take(), [BOMB, 1, 2]);
        assert!(!world.contains(entity));
        world.spawn(ledger.all_three([4, 5, 6]));
        assert_eq!(held(&world), [[4, 5, 6], [7, 8, 9]]);
        drop(world);
        assert_eq!(ledger.take(), [4, 5, 6, 7, 8, 9]);
    }
}

#[test]
fn a_panic_during_an_overwrite_leaves_the_new_values() {
    for tokens in WITH_A_BOMB {
        let (mut world, ledger, entity) = setup(tokens);
        panic_of(|| world.insert(entity, (ledger.all_three([4, 5, 6]), Marker)));
        assert_eq!(ledger.take(), [BOMB, 1, 2]);
        assert_eq!(held(&world), [[4, 5, 6], [7, 8, 9]]);
    }
}

#[test]
fn a_panic_while_the_world_ends_drops_nothing_twice() {
    for tokens in WITH_A_BOMB {
        let (world, ledger, _) = setup(tokens);
        panic_of(|| drop(world));
        assert_eq!(ledger.take(), [BOMB, 1, 2, 7, 8, 9]);

        let (mut world, ledger, _) = setup(tokens);
        panic_of(|| world.clear());
        assert_eq!(world.len(), held(&world).len());
        drop(world);
        assert_eq!(ledger.take(), [BOMB, 1, 2, 7, 8, 9]);
    }
}

#[test]
fn a_marker_with_a_drop_is_dropped() {
    static DROPS: Mutex<u32> = Mutex::new(0);
    #[derive(Component)]
    struct Guard;
    impl Drop for Guard {
        fn drop(&mut self) {
            *DROPS.lock().unwrap() += 1;
        }
    }
    #[derive(Schema)]
    #[schema(components(Guard))]
    struct Guards;

    let mut world = World::<Guards>::new();
    let first = world.spawn_batch((0..5).map(|_| Guard)).next().unwrap();
    world.despawn(first).unwrap();
    assert_eq!(*DROPS.lock().unwrap(), 1);
    drop(world);
    assert_eq!(*DROPS.lock().unwrap(), 5);
}

#[system]
fn despawn_marked(me: Entity, _: With<Marker>, mut despawn: Despawn) {
    despawn.despawn(me);
}

#[system]
fn renew_marked(me: Entity, _: With<Marker>, ledger: Res<Ledger>, mut renew: Insert<Tabled>) {
    renew.insert(me, Tabled(ledger.token(4)));
}

schedule! { Tick for Tokens { update: [despawn_marked, renew_marked] } }

#[test]
fn an_insert_after_a_despawn_is_skipped_and_dropped_once() {
    let (mut world, ledger, entity) = setup([1, 2, 3]);
    world.insert(entity, Marker).unwrap();
    let mut tick = Tick::new();
    tick.run(&mut world).unwrap();
    assert_eq!((tick.skipped().len(), ledger.take()), (1, vec![1, 2, 3, 4]));
}

#[test]
fn commands_cut_off_by_a_panic_never_reach_a_world() {
    let (mut world, ledger, entity) = setup([BOMB, 1, 2]);
    world.insert(entity, Marker).unwrap();
    let mut tick = Tick::new();
    panic_of(|| tick.run(&mut world));

    // The same handle is alive in this world.
    let (mut other, _, _) = setup([1, 2, 3]);
    tick.run(&mut other).unwrap();
    assert_eq!(held(&other), [[1, 2, 3], [7, 8, 9]]);
    assert_eq!(ledger.take(), [BOMB, 1, 2, 4]);
}
