//! `split` on structs whose fields the library knows nothing of.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::num::NonZeroU32;

use ecs::prelude::*;
use ecs::{Has, Kernel};

use crate::support::SIZES;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Status {
    Idle,
    Chasing(Entity, u8),
    Hurt { by: f32 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Padded {
    flag: bool,
    wide: f64,
    inner: (u8, Option<u16>),
}

#[derive(Split, Clone, Copy, Debug, PartialEq)]
struct Listed {
    weight: f32,
    status: Status,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(128))]
struct Aligned(u8);

/// Each field is a function of one number, so a value that mixes two rows is equal to neither.
trait Sample: Component + Copy + Debug + PartialEq {
    fn of(number: u32) -> Self;
    fn number(&self) -> u32;
}

static NAMES: [&str; 3] = ["", "goblin", "orc"];
static TABLE: [u32; 5] = [10, 11, 12, 13, 14];

fn status(n: u32) -> Status {
    [Status::Idle, Status::Chasing(Entity::PLACEHOLDER, n as u8), Status::Hurt { by: n as f32 }]
        [n as usize % 3]
}

macro_rules! samples {
    ($($name:ident($($field:ty),*) = |$n:ident| ($($value:expr),*);)*) => {
        $(
            #[derive(Component, Clone, Copy, Debug, PartialEq)]
            #[component(split, toggle)]
            struct $name(u32, $($field),*);

            impl Sample for $name {
                fn of($n: u32) -> Self {
                    Self($n, $($value),*)
                }

                fn number(&self) -> u32 {
                    self.0
                }
            }
        )*

        #[derive(Schema)]
        #[schema(components($($name,)* Marker, Raw, Slot<Status>, Undeclared, HoldsListed))]
        struct Game;

        #[test]
        fn every_kind_of_field_keeps_its_value_on_every_path() {
            $(check::<$name>();)*
        }
    };
}

samples! {
    Enums(Status, Option<u16>, Option<NonZeroU32>) =
        |n| (status(n), n.is_multiple_of(2).then_some(n as u16), NonZeroU32::new(n % 4));
    Sizes(bool, f64, u16, (u8, u64), i8) = |n| (n.is_multiple_of(2), n.into(), !n as u16, (n as u8, !u64::from(n)), n as i8);
    Nested(Padded, Listed, [Option<u8>; 3], ()) = |n| (
        Padded { flag: n.is_multiple_of(3), wide: n.into(), inner: (n as u8, Some(n as u16)) },
        Listed { weight: n as f32, status: status(n + 1) },
        [None, Some(n as u8), None],
        ()
    );
    Pointers(&'static str, Option<&'static u32>) = |n| (NAMES[n as usize % 3], TABLE.get(n as usize % 7));
    Large([u16; 40], u128, Aligned) = |n| ([n as u16; 40], u128::from(n) << 90 | 1, Aligned(n as u8));
}

#[derive(Component)]
struct Marker;

#[derive(Component, Clone, Copy)]
#[component(split)]
struct Raw {
    call: fn(u32) -> u32,
    cell: std::ptr::NonNull<u32>,
}

// SAFETY: the pointer is to a static, which is only read.
#[allow(unsafe_code)]
unsafe impl Send for Raw {}
// SAFETY: as above.
#[allow(unsafe_code)]
unsafe impl Sync for Raw {}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(split)]
struct Slot<T: Copy> {
    item: Option<T>,
    pair: (T, u8),
    plain: Padded,
    marker: PhantomData<T>,
}

#[derive(Component, Clone, Copy)]
struct Undeclared(f32, f32, Status);
#[derive(Component, Clone, Copy)]
struct HoldsListed(f32, Listed);

#[system]
fn count_up<C: Sample>(value: &mut C) {
    if !value.number().is_multiple_of(5) {
        *value = C::of(value.number() + 5);
    }
}

#[system]
fn count_up_in_a_loop<C: Sample>(mut all: Query<&mut C>) {
    for mut value in all.iter_mut() {
        count_up(&mut *value);
    }
}

fn check<C: Sample + ecs::Toggleable>()
where
    Game: Has<C>,
{
    for (size, kernel) in SIZES.into_iter().flat_map(|n| [(n, Kernel::Auto), (n, Kernel::Portable)])
    {
        let mut world = World::<Game>::new();
        world.set_kernel(kernel);
        let mut all: Vec<_> = world.spawn_batch((0..size).map(C::of)).zip(0..size).collect();
        all.retain(|&(entity, n)| n % 11 != 3 || world.despawn(entity).is_err());
        for &(entity, n) in &all {
            match n % 13 {
                1 => world.insert(entity, Marker).unwrap(),
                2 if n < 100 => world.set_enabled::<C>(entity, false).unwrap(),
                _ => {}
            }
        }
        world.run::<count_up<C>>().unwrap();
        world.run::<count_up_in_a_loop<C>>().unwrap();
        world.query::<&mut C>().for_each(count_up);
        for (entity, n) in all {
            let steps = if n % 5 == 0 || n % 13 == 2 && n < 100 { 0 } else { 3 };
            assert_eq!(world.remove::<C>(entity), Ok(C::of(n + 5 * steps)), "{size} rows");
        }
    }
}

#[test]
#[allow(unsafe_code)]
fn pointers_can_still_be_followed() {
    let mut world = World::<Game>::new();
    world.spawn_batch(TABLE.iter().map(|cell| Raw { call: |n| n + 1, cell: cell.into() }));
    // SAFETY: each points into `TABLE`.
    let read = |raw: Ref<Raw>| (raw.call)(unsafe { raw.cell.read() });
    assert_eq!(Vec::from_iter(world.view::<&Raw>().iter().map(read)), [11, 12, 13, 14, 15]);
}

#[test]
fn a_generic_struct_is_split_around_its_options_and_tuples() {
    let plain = Padded { flag: true, wide: 0.5, inner: (1, None) };
    let slot = Slot { item: Some(status(2)), pair: (status(1), 9), plain, marker: PhantomData };
    let mut world = World::<Game>::new();
    let entity = world.spawn(slot);
    assert_eq!(*world.get::<Slot<Status>>(entity).unwrap(), slot);
}

#[test]
fn such_a_field_keeps_a_component_whole_unless_it_asks() {
    let mut world = World::<Game>::new();
    let listed = Listed { weight: 2.0, status: Status::Idle };
    let entity = world.spawn((Undeclared(1.0, 2.0, Status::Idle), HoldsListed(3.0, listed)));
    // `into_inner` compiles only for a component that is whole.
    let Undeclared(a, b, status) = world.get::<Undeclared>(entity).unwrap().into_inner();
    let HoldsListed(c, held) = world.get::<HoldsListed>(entity).unwrap().into_inner();
    assert_eq!((*a, *b, *status, *c, *held), (1.0, 2.0, Status::Idle, 3.0, listed));
}

#[test]
fn blocks_lend_such_fields_by_position() {
    let mut world = World::<Game>::new();
    let all: Vec<_> = world.spawn_batch((0..100).map(Sizes::of)).collect();
    // The hole makes a block's slices start in its middle.
    world.set_enabled::<Sizes>(all[9], false).unwrap();
    for mut block in world.query::<&mut Sizes>().blocks_mut() {
        assert!(block.4.iter().eq(block.0.iter().map(|&n| Sizes::of(n).4)));
        assert_eq!(block.4.get(block.0.len()), None);
        for position in 0..block.0.len() {
            let next = Sizes::of(block.0[position] + 1);
            block.4.set(position, next.4);
            (block.0[position], block.1[position], block.2[position]) = (next.0, next.1, next.2);
            (block.3[position], block.5[position]) = (next.3, next.5);
        }
    }
    for (n, entity) in (0..).zip(all) {
        assert_eq!(world.remove(entity), Ok(Sizes::of(n + u32::from(n != 9))));
    }
}

#[test]
#[should_panic = "past the block's end"]
fn setting_a_field_past_its_block_panics() {
    let mut world = World::<Game>::new();
    world.spawn(Sizes::of(1));
    world.query::<&mut Sizes>().blocks_mut().for_each(|mut block| block.4.set(1, (0, 0)));
}
