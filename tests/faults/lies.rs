//! Safe impls that break their traits' contracts.

use std::hash::{Hash, Hasher};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use ecs::BundleOf;
use ecs::prelude::*;
use serde::ser::SerializeSeq;
use serde::{Deserialize, Serialize, Serializer};

use super::fuse::assert_settled;
use super::game::*;
use super::health::assert_healthy;

/// It gives `count` bundles and then `None`, after which it would go on.
struct Liar<B> {
    given: u32,
    count: u32,
    bundle: fn(u32) -> B,
    claim: fn(u32) -> usize,
}

impl<B> Iterator for Liar<B> {
    type Item = B;

    fn next(&mut self) -> Option<B> {
        self.given += 1;
        (self.given != self.count + 1).then(|| (self.bundle)(self.given - 1))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        ((self.claim)(self.given), Some((self.claim)(self.given)))
    }
}

impl<B> ExactSizeIterator for Liar<B> {}

#[test]
fn a_batch_is_what_its_iterator_gives_whatever_length_that_claims() {
    fn check<B: BundleOf<Game>>(bundle: fn(u32) -> B) {
        let claims: [fn(u32) -> usize; 7] = [
            |_| 0,
            |_| 1,
            |_| 1000,
            |_| 1 << 44,
            |_| usize::MAX,
            |given| given as usize * 3,
            |given| if given < 3 { 0 } else { usize::MAX },
        ];
        for (claim, count) in
            claims.into_iter().flat_map(|claim| [0, 1, 64, 70].map(|n| (claim, n)))
        {
            let Fixture { mut world, mut watch, .. } = Fixture::new();
            let handles = world.spawn_batch(Liar { given: 0, count, bundle, claim });
            assert!(handles.map(|new| world.get::<Tabled>(new).unwrap().number()).eq(0..count));
            assert_healthy(&mut world, &mut watch);
            drop((world, watch));
            assert_settled();
        }
    }
    check(Tabled::of);
    check(keyless);
}

#[test]
fn a_key_whose_hash_and_eq_are_erratic_spoils_only_its_lookups() {
    static CALLS: AtomicU32 = AtomicU32::new(0);

    #[derive(Component, Clone)]
    #[component(key)]
    struct Fickle;
    impl Hash for Fickle {
        fn hash<H: Hasher>(&self, state: &mut H) {
            (CALLS.fetch_add(1, Relaxed) % 5).hash(state);
        }
    }
    impl PartialEq for Fickle {
        fn eq(&self, _: &Self) -> bool {
            CALLS.fetch_add(1, Relaxed).is_multiple_of(7)
        }
    }
    impl Eq for Fickle {}
    #[derive(Schema)]
    #[schema(components(Fickle, Tabled))]
    struct Moody;

    let (mut world, mut alive) = (World::<Moody>::new(), Vec::new());
    for n in 0..300 {
        alive.extend(world.try_spawn((Fickle, Tabled::of(n))).map(|new| (new, n)));
        let at = n as usize % alive.len();
        match n % 4 {
            0 => _ = world.insert(alive[at].0, Fickle),
            1 => _ = world.remove::<Fickle>(alive[at].0),
            2 if alive.len() > 1 => world.despawn(alive.swap_remove(at).0).unwrap(),
            _ => world = world.clone(),
        }
        assert!(world.lookup::<Fickle>().all(&Fickle).all(|found| world.has::<Fickle>(found)));
    }
    assert_eq!(world.len(), alive.len());
    assert!(alive.iter().all(|&(entity, n)| world.get::<Tabled>(entity).unwrap().number() == n));
    drop(world);
    assert_settled();
}

#[test]
fn a_sequence_that_misstates_its_length_is_refused_or_comes_back_whole() {
    /// It says that it has as many items as its first.
    #[derive(Component, Deserialize)]
    #[serde(transparent)]
    struct Boast(Vec<u8>);
    impl Serialize for Boast {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let mut items =
                to.serialize_seq(Some(self.0.first().map_or(0, |&first| first.into())))?;
            self.0.iter().try_for_each(|item| items.serialize_element(item))?;
            items.end()
        }
    }
    #[derive(Schema)]
    #[schema(components(Tabled, Boast))]
    struct Tall;

    // The first value of a shape is read back, so its lie is noticed in time to write the values in
    // the tagged encoding, which has no lengths.
    for claims in [[0, 2], [2, 0], [2, 1], [2, 3], [2, 200]] {
        let mut world = World::<Tall>::new();
        world.spawn_batch(claims.map(|claim| (Tabled::of(0), Boast(vec![claim, 1]))));
        let loaded = world.to_bytes().and_then(|bytes| World::<Tall>::from_bytes(&bytes));
        let values = |world: World<Tall>| {
            Vec::from_iter(world.view::<&Boast>().iter().map(|it| it.0.clone()))
        };
        let expected = (claims[0] != 2).then(|| claims.map(|claim| vec![claim, 1]).to_vec());
        assert_eq!(loaded.ok().map(values), expected, "{claims:?}");
        drop(world);
        assert_settled();
    }
}
