//! `Satisfies`, derived enums, read-only views, lengths, copies, comparisons and generic helpers.

use ecs::inspect::{Data, SystemDescription};
use ecs::prelude::*;
use ecs::{
    BundleOf, CompareGuards, DataIn, Error, FilterIn, Has, IntoOwned, KnownLen, QueryFilter,
    Satisfies, Threading,
};

use crate::support::{SIZES, in_pool, sorted};

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Id(u32);
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[component(split, track)]
struct Sword(u32, u32);
#[derive(Component, Clone, Debug, PartialEq)]
struct Bow(String);
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(sparse)]
struct Wand(u32);
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(toggle)]
struct Shield(u32);
#[derive(Relation)]
struct Follows;
#[derive(Resource, Default)]
struct Seen(Vec<(u32, bool, bool)>);

impl CompareGuards for Sword {}
impl CompareGuards for Bow {}

#[derive(Schema)]
#[schema(components(Id, Sword, Bow, Wand, Shield), relations(Follows), resources(Seen))]
struct Game;

/// An entity has a sword, a bow, a wand and a shield if its id is a multiple of 2, 3, 5 and 7.
fn army(size: u32) -> (World<Game>, Vec<Entity>) {
    let mut world = World::new();
    world.set_threading(Threading::Always);
    let soldier = |n: u32| {
        (
            Id(n),
            n.is_multiple_of(2).then_some(Sword(n, 0)),
            n.is_multiple_of(3).then(|| Bow(n.to_string())),
            n.is_multiple_of(5).then_some(Wand(n)),
            n.is_multiple_of(7).then_some(Shield(n)),
        )
    };
    let all = world.spawn_batch((0..size).map(soldier)).collect();
    (world, all)
}

fn passing<F: FilterIn<Game>>(world: &World<Game>) -> Vec<u32> {
    let query = world.view::<(&Id, Satisfies<F>)>();
    assert_eq!(query.count(), world.len());
    sorted(query.iter().filter(|(_, passes)| **passes).map(|(id, _)| id.0))
}

#[test]
fn satisfies_answers_for_every_kind_of_filter() {
    let (mut world, all) = army(15);
    world.set_enabled::<Shield>(all[7], false).unwrap();
    world.link::<Follows>(all[4], all[1]).unwrap();
    assert_eq!(passing::<With<Bow>>(&world), [0, 3, 6, 9, 12]);
    assert_eq!(passing::<With<Wand>>(&world), [0, 5, 10]);
    assert_eq!(passing::<With<Shield>>(&world), [0, 14]);
    assert_eq!(passing::<Disabled<Shield>>(&world), [7]);
    assert_eq!(passing::<Linked<Follows>>(&world), [4]);
    assert_eq!(passing::<(With<Bow>, Without<Sword>)>(&world), [3, 9]);
    assert_eq!(passing::<Or<(With<Wand>, With<Shield>)>>(&world), [0, 5, 10, 14]);
}

#[test]
fn satisfies_works_where_a_sparse_set_drives_the_query() {
    let (mut world, _) = army(200);
    let mut count = 0;
    world.query::<(&Wand, Satisfies<With<Shield>>)>().for_each(|(wand, has_shield)| {
        assert_eq!(*has_shield, wand.0.is_multiple_of(7));
        count += 1;
    });
    assert_eq!(count, 40);
}

#[system]
fn count_swords(id: &mut Id, has_sword: Satisfies<With<Sword>>) {
    id.0 = u32::from(*has_sword);
}

#[system]
fn sharpen(sword: &mut Sword) {
    sword.1 += 1;
}

schedule! { Together for Game { update: [parallel[count_swords, sharpen]] } }
schedule! { InTurn for Game { update: [count_swords, sharpen] } }
schedule! { Budgeted for Game { update: [#[budget(items = 2)] count_swords] } }

#[test]
fn satisfies_borrows_no_value_in_a_system() {
    for size in SIZES {
        let (mut world, _) = army(size);
        in_pool(3, || Together::new().run(&mut world)).unwrap();
        world.set_threading(Threading::Single);
        InTurn::new().run(&mut world).unwrap();
        assert_eq!(world.view::<&Id>().iter().map(|id| id.0).sum::<u32>(), size.div_ceil(2));
    }
    let mut id = Id(9);
    count_swords(&mut id, Satisfies::new(true));
    assert_eq!(id, Id(1));
}

#[test]
fn satisfies_works_under_a_budget() {
    let ((mut world, all), mut tick) = (army(6), Budgeted::new());
    (0..3).for_each(|_| tick.run(&mut world).unwrap());
    let ids = all.iter().map(|&entity| world.get::<Id>(entity).unwrap().0);
    assert_eq!(Vec::from_iter(ids), [1, 0, 1, 0, 1, 0]);
}

#[derive(QueryData)]
struct News<'a> {
    id: Ref<'a, Id>,
    added: Satisfies<Added<Sword>>,
    changed: Satisfies<Changed<Sword>>,
}

#[system]
fn read_news(news: News, sword: Option<&mut Sword>, mut seen: ResMut<Seen>) {
    seen.0.push((news.id.0, *news.added, *news.changed));
    sword.into_iter().for_each(|sword| sword.1 += 1);
}

schedule! { Watch for Game { update: [read_news] } }

#[test]
fn satisfies_says_whether_a_tracked_value_has_changed() {
    let ((mut world, all), mut tick) = (army(3), Watch::new());
    let mut news = |world: &mut World<Game>| {
        tick.run(world).unwrap();
        sorted(std::mem::take(&mut world.resource_mut::<Seen>().0))
    };
    assert_eq!(news(&mut world), [(0, true, true), (1, false, false), (2, true, true)]);
    // The system's own writes don't count.
    assert_eq!(news(&mut world), [(0, false, false), (1, false, false), (2, false, false)]);
    world.insert(all[1], Sword(0, 0)).unwrap();
    world.get_mut::<Sword>(all[2]).unwrap().0 = 9;
    assert_eq!(news(&mut world), [(0, false, false), (1, true, true), (2, false, true)]);
}

#[derive(QueryData)]
enum Weapon<'a> {
    Both { sword: Mut<'a, Sword>, bow: Ref<'a, Bow> },
    Sword(Mut<'a, Sword>),
    Bow(Mut<'a, Bow>),
    Wand(Mut<'a, Wand>),
}

fn train(weapon: Weapon) {
    match weapon {
        Weapon::Both { mut sword, bow } => sword.1 += bow.0.len() as u32 * 10,
        Weapon::Sword(mut sword) => sword.1 += 1,
        Weapon::Bow(mut bow) => bow.0.push('!'),
        Weapon::Wand(mut wand) => wand.0 += 1,
    }
}

#[system]
fn train_each(weapon: Weapon) {
    train(weapon);
}

#[system]
fn train_in_a_loop(mut weapons: Query<Weapon>) {
    for weapon in &mut weapons {
        train(weapon);
    }
}

schedule! { Slowly for Game { update: [#[budget(items = 1000)] train_each] } }

#[test]
fn an_enum_gives_its_first_variant_that_matches_in_every_loop() {
    let ways: [fn(&mut World<Game>); 6] = [
        |world| world.query::<Weapon>().for_each(train),
        |world| world.query::<Weapon>().par_for_each(train),
        |world| Vec::from_iter(world.query::<Weapon>()).into_iter().for_each(train),
        |world| world.run::<train_each>().unwrap(),
        |world| world.run::<train_in_a_loop>().unwrap(),
        |world| Slowly::new().run(world).unwrap(),
    ];
    for (way, size) in ways.into_iter().flat_map(|way| SIZES.map(|size| (way, size))) {
        let (mut world, all) = army(size);
        way(&mut world);
        for (n, entity) in (0u32..).zip(all) {
            let ([sword, bow, wand], name) = ([2, 3, 5].map(|by| n % by == 0), n.to_string());
            let expected = (
                sword.then_some(Sword(n, if bow { name.len() as u32 * 10 } else { 1 })),
                bow.then(|| Bow(if sword { name } else { name + "!" })),
                wand.then_some(Wand(n + u32::from(!sword && !bow))),
            );
            let found = world.query_one::<(Option<&Sword>, Option<&Bow>, Option<&Wand>)>(entity);
            assert_eq!(found.unwrap().into_owned(), expected);
        }
    }
}

#[test]
fn an_enum_matches_no_entity_that_lacks_every_variant() {
    let (mut world, all) = army(30);
    assert_eq!(world.query::<Weapon>().count(), 22);
    assert!(world.query_one::<Weapon>(all[1]).is_none());
    assert!(world.query_one::<Option<Weapon>>(all[1]).unwrap().is_none());
    assert!(matches!(world.run_on::<train_each>(all[1]), Err(Error::NoMatch { .. })));
}

#[derive(QueryData, Debug, PartialEq)]
enum Arms<'a> {
    Sword(Ref<'a, Sword>),
    Nothing,
    Unreachable(Ref<'a, Bow>),
}

#[derive(QueryData)]
enum OneOf<'a, A: Component, B: Component> {
    First(Ref<'a, A>),
    Second(Ref<'a, B>),
}

#[derive(QueryData)]
enum Guard<'a> {
    Raised(Mut<'a, Shield>),
    Lowered(AnyState<'a, Shield>),
    Behind(Related<'a, Follows, &'static Id>),
    Armed(OneOf<'a, Bow, Wand>),
}

#[test]
fn an_enum_can_be_generic_nested_and_have_a_variant_with_no_fields() {
    let (mut world, all) = army(8);
    let arms = world.view::<Arms>();
    assert_eq!(arms.get(all[2]), Some(Arms::Sword(world.get(all[2]).unwrap())));
    assert_eq!((arms.get(all[3]), arms.len()), (Some(Arms::Nothing), 8));

    world.set_enabled::<Shield>(all[7], false).unwrap();
    world.link::<Follows>(all[6], all[1]).unwrap();
    let describe = |(id, guard): (&Id, Guard)| match guard {
        Guard::Raised(shield) => (id.0, "raised", shield.0),
        Guard::Lowered(shield) => (id.0, "lowered", shield.0),
        Guard::Behind(leader) => (id.0, "behind", leader.0),
        Guard::Armed(OneOf::First(bow)) => (id.0, "bow", bow.0.len() as u32),
        Guard::Armed(OneOf::Second(wand)) => (id.0, "wand", wand.0),
    };
    let mut found = Vec::new();
    world.query::<(&Id, Guard)>().for_each(|item| found.push(describe(item)));
    assert_eq!(
        sorted(found),
        [(0, "raised", 0), (3, "bow", 1), (5, "wand", 5), (6, "behind", 1), (7, "lowered", 7)]
    );
}

/// The names are those of the associated types of a term.
#[derive(QueryData)]
enum Clashing<'a> {
    Item(Ref<'a, Wand>),
    Arg(Ref<'a, Bow>),
    Loaded(Ref<'a, Sword>),
    Cursor,
    Matcher,
    View,
}

#[test]
fn a_variant_can_have_the_name_of_an_associated_type() {
    let (world, all) = army(6);
    let name = |entity| match world.view::<Clashing>().get(entity).unwrap() {
        Clashing::Item(wand) => wand.0.to_string(),
        Clashing::Arg(bow) => bow.0.clone(),
        Clashing::Loaded(sword) => sword.0.to_string(),
        _ => "-".to_owned(),
    };
    assert_eq!(String::from_iter(all.into_iter().map(name)), "0-2345");
}

#[system]
fn armed_or_not(
    mut armed: Query<(&mut Id, OneOf<Sword, Bow>)>,
    mut unarmed: Query<&mut Id, (Without<Sword>, Without<Bow>)>,
) {
    armed.for_each(|(id, _)| id.0 = 1);
    unarmed.for_each(|id| id.0 = 0);
}

#[test]
fn an_enum_proves_queries_disjoint() {
    let (mut world, _) = army(60);
    world.run::<armed_or_not>().unwrap();
    assert_eq!(world.view::<&Id>().iter().map(|id| id.0).sum::<u32>(), 40);
}

#[test]
fn the_inspector_lists_what_the_terms_borrow() {
    let train = SystemDescription::of::<train_each, Game>();
    let news = SystemDescription::of::<read_news, Game>();
    assert_eq!(train.writes(), ["Sword", "Bow", "Wand"].map(Data::Component));
    assert_eq!(news.reads(), [Data::Component("Id"), Data::Changes("Sword")]);
}

fn total<'a>(swords: Query<'a, &'a Sword>) -> u32 {
    swords.iter().map(|sword| sword.0).sum()
}

fn with_bows<F: QueryFilter>(all: &Query<(&'static Sword, Option<Ref<Bow>>), F>) -> usize {
    all.iter().filter(|(_, bow)| bow.is_some()).count()
}

#[system]
fn share(mut swords: Query<&mut Sword>) {
    let total = total(swords.as_readonly());
    swords.for_each(|sword| sword.1 = total);
}

#[test]
fn a_read_only_view_has_the_same_entities_and_marks_nothing() {
    let ((mut world, all), mut tick) = (army(13), Watch::new());
    world.run::<share>().unwrap();
    assert_eq!(world.get::<Sword>(all[2]).unwrap(), Sword(2, 42));

    tick.run(&mut world).unwrap();
    let query = world.query_filtered::<(&mut Sword, Option<Mut<Bow>>), Without<Wand>>();
    assert_eq!(with_bows(&query.as_readonly()), 2);
    query.as_readonly().for_each(|(sword, _)| assert_eq!(sword.1, 43));
    world.resource_mut::<Seen>().0.clear();
    tick.run(&mut world).unwrap();
    assert!(world.resource::<Seen>().0.iter().all(|&(_, _, changed)| !changed));
}

fn length<Q: QueryData, F: QueryFilter>(mut query: Query<Q, F>) -> usize
where
    for<'w> Query<'w, Q, F>: KnownLen,
{
    let (len, mut items) = (query.len(), query.iter_mut());
    for left in (0..=len).rev() {
        assert_eq!((items.len(), items.next().is_some()), (left, left != 0));
    }
    len
}

#[test]
fn a_query_of_whole_tables_knows_its_length() {
    let (mut world, _) = army(150);
    assert_eq!(length(world.query::<&mut Sword>()), 75);
    assert_eq!(length(world.query_filtered::<Entity, Or<(With<Bow>, Without<Sword>)>>()), 100);
    assert_eq!(length(world.query::<(Option<&Wand>, Satisfies<With<Shield>>)>()), 150);
    assert_eq!(length(world.query::<OneOf<Sword, Bow>>()), 100);
    assert_eq!(world.view::<&Sword>().iter().copied().skip(5).len(), 70);
}

#[test]
fn copies_of_items_outlive_the_world() {
    let (mut world, all) = army(1);
    world.link::<Follows>(all[0], all[0]).unwrap();
    type Plain<'a> = (Entity, &'a mut Sword, AnyState<'a, Shield>, Satisfies<With<Wand>>);
    let copies = Vec::from_iter(world.query::<Plain>().into_iter().copied());
    let clones = world.view::<(Option<&Bow>, Related<Follows, &Id>)>().iter().cloned().next();
    drop(world);
    assert_eq!(copies, [(all[0], Sword(0, 0), Shield(0), true)]);
    assert_eq!(clones, Some((Some(Bow("0".into())), Id(0))));
}

#[test]
fn guards_compare_as_their_values_do() {
    let (mut world, all) = army(5);
    assert_eq!(world.get::<Sword>(all[1]), None);
    assert!(world.get::<Sword>(all[2]) < world.get::<Sword>(all[4]));
    assert_eq!(world.view::<&Sword>().iter().max().unwrap(), Sword(4, 0));

    let (other, _) = army(5);
    let (mut written, read) =
        (world.get_mut::<Sword>(all[2]).unwrap(), other.get::<Sword>(all[2]).unwrap());
    assert_eq!([written == read, read == written], [true; 2]);
    written.1 = 1;
    assert_eq!([written != read, read < written], [true; 2]);
}

#[test]
fn a_guard_that_is_compared_with_a_value_still_infers_its_type() {
    fn is_default<C: Component + Default + PartialEq>(guard: Ref<C>) -> bool {
        guard == Default::default()
    }
    let (mut world, all) = army(1);
    assert_eq!(world.get::<Id>(all[0]).unwrap(), Default::default());
    assert_eq!(world.get_mut::<Id>(all[0]).unwrap(), Default::default());
    assert_eq!(world.get(all[0]).unwrap(), Sword(0, 0));
    assert!(is_default(world.get::<Id>(all[0]).unwrap()));
}

fn archer<S: Has<Id> + Has<Bow>>(id: u32) -> impl BundleOf<S> {
    (Id(id), Bow("yew".into()))
}

fn spawn_with<S: Schema + Has<Wand>>(world: &mut World<S>, bundle: impl BundleOf<S>) -> Entity {
    world.spawn((bundle, Wand(1)))
}

fn copy_of<C: Component + Copy>(world: &World<Game>, entity: Entity) -> Option<C>
where
    Game: Has<C>,
{
    world.get::<C>(entity).map(IntoOwned::into_owned)
}

fn count<S: Schema, Q: DataIn<S>, F: FilterIn<S>>(world: &mut World<S>) -> usize {
    world.query_filtered::<Q, F>().count()
}

#[test]
fn helpers_can_be_generic() {
    let mut world = World::<Game>::new();
    let entity = spawn_with(&mut world, archer(7));
    world.spawn_batch((0..3).map(archer));
    assert_eq!(copy_of::<Id>(&world, entity), Some(Id(7)));
    assert_eq!(count::<_, &mut Bow, Without<Wand>>(&mut world), 3);
}
