//! Types that a macro spells, in each place where the glue repeats a type.

use ecs::prelude::*;

macro_rules! same {
    ($ty:ty) => {
        $ty
    };
}

trait Scale: 'static {
    type Unit: Split;
}

impl Scale for u8 {
    type Unit = u16;
}

#[derive(Component, Clone, Copy)]
#[component(split)]
struct Spot(same!(f32), u8);

#[derive(Component)]
#[component(split)]
struct Span<T: Scale + Copy>(same!(T::Unit), same!(u8), T);

// The standard derives refuse a macro in a generic struct.
#[allow(clippy::expl_impl_clone_on_copy)]
impl<T: Scale + Copy> Clone for Span<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Scale + Copy> Copy for Span<T> {}

/// It has the name of a parameter in the glue for slices.
type __B = u32;

#[derive(Component, Clone, Copy)]
#[component(split)]
struct Age(__B);

#[derive(Resource, Default)]
struct Sum(u32);

#[derive(Event)]
struct Bell;

#[derive(Relation)]
struct Near;

#[derive(Bundle)]
struct Thing(same!(Spot), same!(Span<u8>), Age);

#[derive(Schema)]
#[schema(components(same!(Spot), Span<same!(u8)>, Age), resources(same!(Sum)))]
#[schema(events(same!(Bell)), relations(same!(Near)))]
struct Game;

#[derive(SystemParam)]
struct Census<'a> {
    all: same!(Query<'a, (&'a Spot, &'a Span<u8>)>),
    sum: same!(ResMut<'a, Sum>),
}

#[system]
fn count(mut census: Census) {
    let each = census.all.iter().map(|(spot, span)| u32::from(spot.1) + u32::from(span.0));
    census.sum.0 += each.sum::<u32>();
}

systems! { Counting: [same!(count)] }
schedule! { Tick for Game { update: [same!(count), Counting] } }

#[test]
fn each_is_the_type_that_its_macro_gives() -> Result<(), ecs::Error> {
    let mut world = World::<Game>::new();
    world.spawn(Thing(Spot(0.5, 1), Span(20, 0, 0), Age(7)));
    Tick::new().run(&mut world)?;
    assert_eq!(world.resource::<Sum>().0, 42);
    assert_eq!(world.view::<&Age>().blocks().next().unwrap().0, [7]);
    Ok(())
}
