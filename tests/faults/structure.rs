//! Panics during direct calls on a world.

use ecs::prelude::*;

use super::fuse::{Site, Token, trip};
use super::game::*;
use super::inject::Leaves::{AllOrNothing, AnyPart};
use super::inject::{inject, inject_with};

use Site::{Clone, Closure, Default, Drop, Eq, Hash};

#[test]
fn spawning() {
    inject(AllOrNothing, &[Hash, Eq], |it| it.world.spawn(keyless(8)));
    inject(AllOrNothing, &[Hash, Eq], |it| it.world.try_spawn(everything(8)).unwrap());
    inject(AllOrNothing, &[Hash, Eq, Drop], |it| it.world.try_spawn(everything(1)).unwrap_err());
}

#[test]
fn spawning_a_tree() {
    let tree = |last| WithChildren(everything(8), [everything(9), everything(last)]);
    inject(AnyPart, &[Hash, Eq], |it| it.world.spawn_tree::<ChildOf>(tree(10)).unwrap());
    inject(AllOrNothing, &[Hash, Eq, Drop], |it| {
        it.world.spawn_tree::<ChildOf>(tree(9)).unwrap_err()
    });
}

/// An iterator with a token of its own, that can panic in each of its methods.
struct Bundles<B>(std::ops::Range<u32>, fn(u32) -> B, Token);

impl<B> Iterator for Bundles<B> {
    type Item = B;

    fn next(&mut self) -> Option<B> {
        trip(Site::Iterator);
        self.2.number();
        self.0.next().map(self.1)
    }

    /// Too low, so that the table grows on the way.
    fn size_hint(&self) -> (usize, Option<usize>) {
        trip(Site::Iterator);
        (self.0.len().min(2), None)
    }
}

#[test]
fn spawning_a_batch() {
    let plain = || Bundles(0..70, |n| (Tabled::of(n), Migrated::of(n)), Token::new(0));
    inject(AnyPart, &[Site::Iterator, Drop], |it| it.world.spawn_batch(plain()));
    let mixed = || Bundles(0..5, keyless, Token::new(0));
    inject(AnyPart, &[Site::Iterator, Hash, Eq, Drop], |it| it.world.spawn_batch(mixed()));
}

#[test]
fn inserting() {
    for key in [2, 8] {
        inject(AllOrNothing, &[Hash, Eq, Drop], |it| {
            it.world.insert(it.loner, everything(key)).unwrap()
        });
    }
    inject(AllOrNothing, &[Hash, Eq, Drop], |it| it.world.insert(it.bare, everything(8)).unwrap());
    inject(AllOrNothing, &[Hash, Eq, Drop], |it| {
        it.world.insert(it.bare, everything(0)).unwrap_err()
    });
    inject(AllOrNothing, &[Hash, Eq, Drop], |it| {
        it.world.insert(Entity::PLACEHOLDER, everything(8)).unwrap_err()
    });
}

#[test]
fn removing() {
    macro_rules! each {
        ($($name:ident)*) => {$(
            inject(AllOrNothing, &[Drop], |it| it.world.remove::<$name>(it.child).unwrap());
            inject(AllOrNothing, &[Drop], |it| it.world.discard::<$name>(it.child).unwrap());
        )*};
    }
    each!(Tabled Toggled Sparse Key Team);
    inject(AllOrNothing, &[Clone, Drop], |it| it.world.remove::<Tracked>(it.child).unwrap());
    inject(AllOrNothing, &[Clone, Drop], |it| it.world.remove::<SparseTracked>(it.child).unwrap());
}

#[test]
fn despawning() {
    inject(AllOrNothing, &[Drop], |it| it.world.despawn(it.loner).unwrap());
    inject(AllOrNothing, &[Drop], |it| it.world.despawn(it.parent).unwrap());
    inject(AnyPart, &[Drop], |it| it.world.clear());
    // With no reader left, tracked values are dropped at once, with the removals that waited.
    let forget_reader = |it: &mut Fixture| {
        it.watch = Watch::new();
        it.world.resource_mut::<Mirror>().0.clear();
    };
    inject_with(AllOrNothing, &[Drop], forget_reader, |it, ()| {
        it.world.despawn(it.parent).unwrap()
    });
}

#[test]
fn making_and_dropping_a_world_or_a_schedule() {
    inject(AllOrNothing, &[Default, Drop], |_| World::<Game>::new());
    inject(AllOrNothing, &[Default, Drop], |_| {
        World::<Game>::with_resources(Trophy(Token::new(1)))
    });
    inject(AllOrNothing, &[Default, Drop], |_| Watch::new());
    inject_with(AllOrNothing, &[Drop], |_| Some(Fixture::new()), |_, other| other.take());
}

#[test]
fn replacing_resources() {
    inject(AllOrNothing, &[Drop], |it| it.world.insert_resource(Treasure(Token::new(1))));
    inject(AllOrNothing, &[Drop], |it| it.world.insert_resource(Window(Token::new(1))));
    inject(AllOrNothing, &[Drop], |it| it.world.remove_resource::<Window>());
}

#[test]
fn looking_up() {
    inject(AllOrNothing, &[Hash, Eq, Drop], |it| it.world.lookup::<Key>().get(&Key::of(1)));
}

#[test]
fn looping_over_a_query() {
    let touch = |twins: &mut Twins, tracked: &mut Tracked| {
        *twins = Twins(twins.0 + 1, twins.1 + 1);
        *tracked = Tracked::of(twins.0);
        trip(Closure);
    };
    type Way<'a> = &'a dyn Fn(&mut World<Game>);
    let each_way: [Way<'_>; 4] = [
        &|world| world.query::<(&mut Twins, &mut Tracked)>().for_each(|(a, b)| touch(a, b)),
        &|world| {
            let mut query = world.query::<(&mut Twins, &mut Tracked)>();
            query.iter_mut().for_each(|(mut a, mut b)| touch(&mut a, &mut b));
        },
        &|world| {
            world
                .query::<(&mut Twins, &mut Tracked)>()
                .for_each_pair(|one, other| touch(one.0, other.1));
        },
        &|world| {
            let mut query = world.query::<(&mut Twins, &mut Tracked)>();
            let sorted = query.sorted_by_key_mut(|(twins, _)| (trip(Closure), twins.0));
            sorted.for_each(|(mut a, mut b)| touch(&mut a, &mut b));
        },
    ];
    for way in each_way {
        inject(AnyPart, &[Closure, Drop], |it| way(&mut it.world));
    }
}
