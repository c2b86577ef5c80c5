//! The macros, and their reference documentation.

#![forbid(unsafe_code)]

/// Makes a struct or an enum a component. It must be `Send + Sync + 'static`.
///
/// | `#[component(..)]` | Meaning |
/// |---|---|
/// | no layout | split if it is a non-generic `Copy` struct of 2 to 16 scalars, else whole |
/// | `split` | an array for each scalar, for any `Copy` struct; a field that isn't [`Split`](trait@crate::Split), such as an enum, is cut into words |
/// | `whole` | one array of values |
/// | `sparse` | a sparse set of values: adding or removing it moves nothing else |
/// | `toggle` | it can be disabled, which keeps its value |
/// | `track` | its changes are recorded, for [`Added`](crate::Added), [`Changed`](crate::Changed) and [`Changes`](crate::Changes) |
/// | `previous` | with `track`: an update also gives the value before it; needs `Clone` |
/// | `expire` | with `track`: a [`Changes`](crate::Changes) that is held back passes over its changes |
/// | `key`, `index` | entities can be [looked up](crate::Lookup) by its value, which for a `key` is unique; needs `Hash + Eq`, and is changed only by `insert` |
/// | `requires(A, ..)`, `excludes(B, ..)` | no entity has it without `A`, or with `B` |
/// | `transient` | it is left out of saves and checksums |
/// | `version = n`, `from(Old, ..)` | its version in saves, and the types of the versions just before, oldest first; each is `Into` this one |
/// | `name = ".."` | its stable name, in place of the type's |
/// | `was = ".."` | an earlier stable name, under which saves, databases and templates still load; give it once for each such name |
/// | `module = M` | the schema that lists it, if others `include` that one |
/// | `crate = path` | where `ecs` is, if it is renamed or re-exported; the derive trusts that the path leads to it |
pub use ecs_macros::Component;

/// Lists the fields of a `Copy` struct. As a field of a component, it then has a slice for each,
/// and if they are all scalars it lets the component be split by default. It takes
/// `#[split(crate = path)]`.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Split, Clone, Copy)]
/// struct Point { x: f32, y: f32 }
///
/// #[derive(Component, Clone, Copy)]
/// #[component(split)]
/// struct Segment { from: Point, to: Point }
/// ```
pub use ecs_macros::Split;

/// Makes a struct whose fields are bundles a bundle. It takes `#[bundle(crate = path)]`.
///
/// The struct may be `repr(packed)`. If its fields are `Copy` it may have a `Drop`, which runs
/// after they are copied out and before the world changes.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Component)] struct Health(i32);
/// # #[derive(Component)] struct Hops;
/// #[derive(Bundle)]
/// struct Bunny { health: Health, hops: Option<Hops> }
/// ```
pub use ecs_macros::Bundle;

/// Makes a type a resource. It must be `'static`, and `Send + Sync` unless it is `main_thread`.
///
/// | `#[resource(..)]` | Meaning |
/// |---|---|
/// | `external` | it may be absent, and is taken as `Option<Res<R>>` or `Option<ResMut<R>>` |
/// | `track` | its writes are counted, for [`ResChanged`](crate::ResChanged) and [`resource_changed`](fn@crate::resource_changed); not with `external` |
/// | `main_thread` | its systems stay on the calling thread, and the world is not `Send` |
/// | `transient`, `version`, `from`, `name`, `was`, `module`, `crate` | as for a [component](macro@crate::Component) |
pub use ecs_macros::Resource;

/// Makes a type an event. It must be `Send + Sync + 'static`.
///
/// | `#[event(..)]` | Meaning |
/// |---|---|
/// | `capacity = n` | the most that are kept unread, and the most timers; by default 1,048,576 |
/// | `expire` | a reader that a state, a condition or a switch holds back passes over what it would have read |
/// | `target = field` | it is addressed to the entity in that field, for [`Received`](crate::Received) and [`World::trigger`](crate::World::trigger) |
/// | `bubble = R` | with `target`: a trigger goes on to the target's ancestors by the relation `R` |
/// | `transient`, `version`, `from`, `name`, `was`, `module`, `crate` | as for a [component](macro@crate::Component) |
pub use ecs_macros::Event;

/// Makes a type a relation: a kind of link from a source to a target. See
/// [`Links`](crate::Links) for an example.
///
/// | `#[relation(..)]` | Meaning |
/// |---|---|
/// | `one_to_many`, the default | a source has one target, and a target any number of sources |
/// | `one_to_one` | a target has one source, too |
/// | `many_to_many` | either has any number |
/// | `acyclic` | a link that would close a cycle is refused, so it is a hierarchy |
/// | `cascade` | despawning a target despawns its sources; without this they are unlinked |
/// | `data` | each link carries a value of this type, which must be `Default + Send + Sync`; without this it is a unit struct |
/// | `track` | [`LinkChanges`](crate::LinkChanges) can read the links that were made and cut |
/// | `transient`, `version`, `from`, `name`, `was`, `module`, `crate` | as for a [component](macro@crate::Component); versions need `data` |
pub use ecs_macros::Relation;

/// Makes a function that returns `bool` a condition, for `#[run_if(..)]` in a
/// [`schedule!`](crate::schedule). It takes what a [system](macro@crate::system) does, but
/// only reads, and has no terms. It takes the option `crate = path`.
pub use ecs_macros::condition;

/// Makes a unit struct a schema: the list of what a [`World`](crate::World) can hold.
///
/// | `#[schema(..)]` | Meaning |
/// |---|---|
/// | `components(A, ..)`, `resources(R, ..)`, `events(E, ..)`, `relations(L, ..)` | its own members |
/// | `observers(a, ..)` | the systems that run at the moment of a change, in this order: see [`OnAdd`](crate::OnAdd) |
/// | `include(M, ..)` | the own members and observers of other schemas; each member says `module = M` |
/// | `crate = path` | where `ecs` is, if it is renamed or re-exported |
///
/// Including is not transitive: an application includes each module once, so two modules
/// can build on a third.
pub use ecs_macros::Schema;

/// Makes a struct of parameters a parameter. It has one lifetime, and its fields are not
/// terms or filters. It takes `#[system_param(crate = path)]`.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Component)] struct Health(i32);
/// # #[derive(Resource)] struct Score(u32);
/// #[derive(SystemParam)]
/// struct Arena<'a> {
///     fighters: Query<'a, (Entity, &'static Health)>,
///     score: ResMut<'a, Score>,
///     despawn: Despawn<'a>,
/// }
/// ```
///
/// It can be generic over another parameter. Where that is not itself a field, give it the bound
/// `SystemParam`.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Resource)] struct Score(u32);
/// #[derive(SystemParam)]
/// struct Counted<'a, P> {
///     inner: P,
///     runs: Local<'a, u32>,
/// }
///
/// #[system]
/// fn score(mut score: Counted<ResMut<Score>>) {
///     *score.runs += 1;
///     score.inner.0 += *score.runs;
/// }
/// ```
pub use ecs_macros::SystemParam;

/// Makes a struct or an enum of terms a term, so that a query's items have names and methods.
///
/// It has one lifetime. Its fields are [`Entity`](crate::Entity), [`Ref`](crate::Ref),
/// [`Mut`](crate::Mut), [`AnyState`](crate::AnyState), [`Satisfies`](crate::Satisfies), other such
/// items, or `Option`s of them. It takes `#[query_data(crate = path)]`.
///
/// An enum matches an entity that has all the fields of some variant, and gives the first such variant.
/// A variant with no fields matches every entity. There are at most 16 variants, and several may write
/// the same component.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Component)] struct Health(i32);
/// # #[derive(Component)] struct Armour(i32);
/// #[derive(QueryData)]
/// struct Victim<'a> {
///     health: Mut<'a, Health>,
///     armour: Option<Ref<'a, Armour>>,
/// }
///
/// #[system]
/// fn burn(mut victim: Victim) {
///     victim.health.0 -= 5 - victim.armour.map_or(0, |armour| armour.0);
/// }
/// ```
pub use ecs_macros::QueryData;

/// Makes a function a system. It stays an ordinary function, and its name also becomes a
/// type, so it can't share that name with a module in the same scope.
///
/// With a term or a filter among its [parameters](trait@crate::SystemParam) it runs once for
/// each entity that matches, and otherwise once a tick. It takes up to 16 parameters, and
/// returns `()` or a `Result<(), E>`. If it is `#[deprecated]`, a schedule that lists it warns.
///
/// A `for` loop over a query that is a parameter is rewritten so that it can be vectorised. It
/// means what it did.
///
/// | `#[system(..)]` | Meaning |
/// |---|---|
/// | `after = a`, `after(a, b)`, `before = ..` | checked against each schedule; they never reorder it |
/// | `after_if_listed = a`, `before_if_listed = a` | the same, but a schedule need not list `a` |
/// | `serial` | it sees its entities in order, on one thread |
/// | `main_thread` | as `serial`, and on the thread that runs the schedule |
/// | `crate = path` | where `ecs` is, if it is renamed or re-exported |
pub use ecs_macros::system;

/// Declares a schedule: named stages, each a list of systems that run in that order.
///
/// The type has `new()` and a constant for each [`Stage`](crate::Stage), and derefs to
/// [`Schedule`](crate::Schedule). `parallel[..]` asserts that its members share nothing that
/// one of them writes; systems overlap without it too, where that changes nothing. A
/// schedule can be no more public than its schema.
///
/// | On a stage or an entry | Meaning |
/// |---|---|
/// | `#[run_if(c)]`, `#[run_if(!c)]` | it runs only if the [condition](macro@crate::condition) is true, or false, just then |
/// | `#[run_if(a \|\| !b)]` | one of the conditions is enough |
/// | `#[in_state(Mode::A)]` | it runs in the ticks that start with the resource `Mode` matching the pattern |
/// | `#[budget(items = n, time = span, shared)]` | any of these limits, for every per-entity system and each reader in it |
///
/// | On a stage | It runs |
/// |---|---|
/// | `#[once]` | in one tick |
/// | `#[every(n)]` | in its first tick, and every `n`th after that |
/// | `#[fixed(hz = 60, catch_up = 4)]` | once for each step of time, at most `catch_up` times a tick; 4 by default |
/// | `#[on_enter(Mode::A)]`, `#[on_exit(Mode::A)]` | in the first tick that starts with `Mode` matching, or no longer matching |
/// | `#[on_enter(Mode::Level(_), each_value)]`, and so for `on_exit` | also when one matching value follows another; needs `Eq + Hash` |
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Schema)] pub struct Game;
/// # #[system] fn input() {}
/// # #[system] fn movement() {}
/// # #[system] fn poison() {}
/// # #[system] fn draw() {}
/// schedule! {
///     pub Tick for Game {
///         update: [input, parallel[movement, poison]],
///         render: [draw],
///     }
/// }
///
/// let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
/// tick.run(&mut world)?;
/// tick.run_stage(Tick::RENDER, &mut world)?;
/// # Ok::<(), ecs::Error>(())
/// ```
#[macro_export]
macro_rules! schedule {
    ($($schedule:tt)*) => {
        $crate::__private::schedule! { ($crate) $($schedule)* }
    };
}

/// Declares ordered groups of systems. A group names no world, and is one entry in a schedule.
///
/// ```
/// # use ecs::prelude::*;
/// # #[system] fn gravity() {}
/// # #[system] fn drag() {}
/// # #[system] fn collide() {}
/// systems! {
///     pub Physics: [parallel[gravity, drag], collide],
/// }
/// ```
#[macro_export]
macro_rules! systems {
    ($($groups:tt)*) => {
        $crate::__private::systems! { ($crate) $($groups)* }
    };
}
