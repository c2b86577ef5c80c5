//! Systems that run at the moment of a change.

use ecs::prelude::*;
use ecs::{
    Commands, Error, On, OnAdd, OnLink, OnRemove, OnReplace, OnUnlink, Random, Seed, Threading,
};
use serde::{Deserialize, Serialize};

use crate::support::{in_pool, panic_of};

macro_rules! components {
    ($($name:ident)*) => {$(
        #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
        struct $name(u32);
    )*};
}

components!(Health Armour Fuse Doomed Ping Pong Cursed Luck Hydra);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Friend(Entity);
#[derive(Relation)]
#[relation(acyclic, cascade)]
struct ChildOf;

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(target = victim, bubble = ChildOf)]
struct Hit {
    victim: Entity,
    damage: u32,
}

#[derive(Event, Clone, Serialize, Deserialize)]
struct Died(Entity);

#[derive(Resource, Clone, Default)]
#[resource(transient)]
struct Log(Vec<String>);

#[system]
fn armoured(on: OnAdd<Armour>, mut log: ResMut<Log>) {
    log.0.push(format!("armour {}", on.entity()));
}

#[system]
fn born(_: OnAdd<Health>, health: &mut Health, armour: Option<&Armour>, mut log: ResMut<Log>) {
    health.0 += armour.map_or(0, |armour| armour.0);
    log.0.push(format!("born {}", health.0));
}

#[system]
fn healed(on: OnReplace<Health>, health: &Health, mut log: ResMut<Log>) {
    log.0.push(format!("{} to {}", on.previous().0, health.0));
}

#[system]
fn died(
    on: OnRemove<Health>,
    all: Query<&Health>,
    mut log: ResMut<Log>,
    mut deaths: EventWriter<Died>,
) {
    log.0.push(format!("died {} of {}, {}", on.entity(), all.count(), on.is_despawn()));
    deaths.send(Died(on.entity()));
}

#[system]
fn adopted(on: OnLink<ChildOf>, _: With<Health>, mut log: ResMut<Log>) {
    log.0.push(format!("link {} {}", on.source(), on.target()));
}

#[system]
fn orphaned(on: OnUnlink<ChildOf>, _: With<Health>, mut log: ResMut<Log>) {
    log.0.push(format!("unlink {} {}, {}", on.source(), on.target(), on.is_despawn()));
}

#[system]
fn absorb(mut hit: On<Hit>, armour: &Armour) {
    hit.damage = hit.damage.saturating_sub(armour.0);
    if hit.damage == 0 {
        hit.stop();
    }
}

#[system]
fn wound(hit: On<Hit>, health: &mut Health) {
    health.0 -= hit.damage;
}

#[system]
fn burn(_: OnAdd<Fuse>, fuse: &Fuse, mut spawn: Spawn<Fuse>, mut log: ResMut<Log>) {
    log.0.push(format!("fuse {}", fuse.0));
    if (1..4).contains(&fuse.0) {
        spawn.spawn(Fuse(2 * fuse.0));
        spawn.spawn(Fuse(2 * fuse.0 + 1));
    } else if fuse.0 > 100 {
        spawn.spawn(Fuse(fuse.0 - 1));
    }
}

#[system]
fn doom(on: OnAdd<Doomed>, mut commands: Commands<Game>) {
    commands.despawn(on.entity());
    commands.insert(on.entity(), Luck(0));
}

#[system]
fn ping(on: OnAdd<Ping>, mut commands: Commands<Game>) {
    commands.exchange::<Ping, _>(on.entity(), Pong(0));
}

#[system]
fn pong(on: OnAdd<Pong>, mut commands: Commands<Game>) {
    commands.exchange::<Pong, _>(on.entity(), Ping(0));
}

#[system]
fn sprout(_: OnAdd<Hydra>, mut spawn: Spawn<Hydra>) {
    spawn.spawn(Hydra(0));
    spawn.spawn(Hydra(1));
}

#[system]
fn refuse(_: OnAdd<Cursed>) -> Result<(), &'static str> {
    Err("no curses")
}

#[system]
fn roll(_: OnAdd<Luck>, luck: &mut Luck, mut random: Random) {
    luck.0 = random.u32();
}

#[system]
fn escort(on: OnAdd<Friend>, mut commands: Commands<Game>) {
    let guard = commands.spawn(());
    commands.link::<ChildOf>(guard, on.entity());
}

#[derive(Schema)]
#[schema(components(Health, Armour, Fuse, Doomed, Ping, Pong, Cursed, Luck, Hydra, Friend))]
#[schema(relations(ChildOf), resources(Log, Seed), events(Hit, Died))]
#[schema(observers(armoured, born, healed, died, adopted, orphaned, absorb, wound))]
#[schema(observers(burn, doom, ping, pong, sprout, refuse, roll, escort))]
struct Game;

fn log(world: &mut World<Game>) -> Vec<String> {
    std::mem::take(&mut world.resource_mut::<Log>().0)
}

#[test]
fn observers_run_in_the_order_of_their_list_on_a_whole_entity() {
    let mut world = World::<Game>::new();
    let knight = world.spawn((Health(5), Armour(2)));
    assert_eq!(log(&mut world), ["armour 0v1", "born 7"]);
    world.insert(knight, (Health(9), Armour(1))).unwrap();
    world.get_mut::<Health>(knight).unwrap().0 += 1;
    assert_eq!(world.remove(knight), Ok(Health(10)));
    assert!(world.remove::<Health>(knight).is_err());
    assert_eq!(log(&mut world), ["7 to 9", "died 0v1 of 1, false"]);
}

#[test]
fn a_cascade_is_observed_while_all_of_it_is_there() {
    let mut world = World::<Game>::new();
    let mut deaths = world.subscribe::<Died>();
    let [other, root] = [
        world.spawn(()),
        world.spawn_tree::<ChildOf>(WithChildren(Health(1), [Health(2)])).unwrap(),
    ];
    world.link::<ChildOf>(root, other).unwrap();
    assert_eq!(log(&mut world), ["born 1", "born 2", "link 2v1 1v1", "link 1v1 0v1"]);
    world.despawn(root).unwrap();
    assert_eq!(
        log(&mut world),
        [
            "unlink 1v1 0v1, true",
            "unlink 2v1 1v1, true",
            "died 1v1 of 2, true",
            "died 2v1 of 2, true"
        ]
    );
    assert_eq!(world.read(&mut deaths).unwrap().count(), 2);
}

#[test]
fn a_link_that_is_replaced_is_cut_first() {
    let mut world = World::<Game>::new();
    let [child, one, other] = [world.spawn(Health(1)), world.spawn(()), world.spawn(())];
    for parent in [one, one, other] {
        world.link::<ChildOf>(child, parent).unwrap();
    }
    assert!(world.link::<ChildOf>(child, child).is_err());
    assert_eq!(
        log(&mut world),
        ["born 1", "link 0v1 1v1", "unlink 0v1 1v1, false", "link 0v1 2v1"]
    );
}

#[test]
fn an_event_bubbles_until_it_is_stopped() {
    let mut world = World::<Game>::new();
    let [plate, turret, tank] =
        [world.spawn(Armour(3)), world.spawn(Health(20)), world.spawn(Health(50))];
    world.link::<ChildOf>(plate, turret).unwrap();
    world.link::<ChildOf>(turret, tank).unwrap();
    for (damage, left) in [(5, 2), (2, 0)] {
        assert_eq!(world.trigger(Hit { victim: plate, damage }).unwrap().damage, left);
    }
    assert_eq!([turret, tank].map(|it| world.get::<Health>(it).unwrap().0), [18, 48]);
    let miss = world.trigger(Hit { victim: Entity::PLACEHOLDER, damage: 1 });
    assert!(matches!(miss, Err(Error::NoSuchEntity { .. })));
}

#[test]
fn commands_are_applied_depth_first_before_the_call_returns() {
    let mut world = World::<Game>::new();
    world.spawn(Fuse(1));
    assert_eq!(log(&mut world), [1, 2, 3, 4, 5, 6, 7].map(|n| format!("fuse {n}")));
    world.spawn(Fuse(20_100));
    assert_eq!((world.len(), world.take_observer_error()), (7 + 20_001, None));
}

#[system]
fn hex(In(kind): In<u8>, mut commands: Commands<Game>) {
    commands.spawn((kind == 0).then_some(Doomed(0)));
}

#[system]
fn curse(mut doomed: Spawn<Doomed>, mut cursed: Spawn<Cursed>) {
    doomed.spawn(Doomed(0));
    cursed.spawn(Cursed(0));
}

schedule! { Curse for Game { update: [curse] } }
schedule! { Idle for Game { update: [] } }

#[test]
fn an_observer_can_despawn_the_entity_in_hand() {
    let mut world = World::<Game>::new();
    let doomed = world.spawn((Doomed(0), Health(1)));
    assert!(!world.contains(doomed) && world.is_empty());
    assert_eq!(
        Vec::from_iter(world.skipped().iter().map(|it| (it.system, it.entity))),
        [("doom", doomed)]
    );
    world.run_with::<hex>(1);
    assert_eq!(world.skipped(), []);
    world.run_with::<hex>(0);
    assert_eq!(world.skipped().len(), 1);
}

#[test]
fn an_observers_error_ends_the_stage_or_waits_to_be_taken() {
    let (mut world, mut tick) = (World::<Game>::new(), Curse::new());
    let error = tick.run(&mut world).unwrap_err();
    assert_eq!(error.to_string(), "system `refuse` failed on entity 1v1: no curses");
    assert_eq!(Vec::from_iter(tick.skipped().iter().map(|it| it.system)), ["doom"]);
    assert!(world.run::<curse>().is_err());
    assert_eq!(world.take_observer_error(), None);

    world.spawn(Cursed(0));
    assert!(matches!(world.take_observer_error(), Some(Error::System { system: "refuse", .. })));
    world.spawn(Cursed(0));
    assert!(Idle::new().run(&mut world).is_err());
    assert_eq!(Idle::new().run(&mut world), Ok(()));
}

#[test]
fn an_endless_chain_is_an_error_that_names_its_observers() {
    let mut world = World::<Game>::new();
    world.spawn((Ping(0), Health(1)));
    let text = "the observers `ping` and `pong` kept causing each other to run, so their commands were dropped";
    assert_eq!(world.take_observer_error().unwrap().to_string(), text);

    world.spawn(Hydra(0));
    let text = "the observer `sprout` kept causing itself to run, so its commands were dropped";
    assert_eq!(world.take_observer_error().unwrap().to_string(), text);
    world.clear();
    world.spawn(Fuse(1));
    assert_eq!((world.len(), world.take_observer_error()), (7, None));
}

#[test]
fn merges_fire_observers_and_loads_and_rollbacks_do_not() {
    let mut world = World::<Game>::new();
    let first = world.spawn(Health(1));
    let second = world.spawn(Friend(first));
    world.insert(first, Friend(second)).unwrap();
    let (bytes, scene, snapshot) =
        (world.to_bytes().unwrap(), world.to_scene().unwrap(), world.clone());
    world.clone_from(&snapshot);
    assert_eq!(log(&mut world), ["born 1"]);
    world.load(&bytes, ecs::save::Unknown::Refuse).unwrap();
    assert_eq!((log(&mut world).len(), world.len()), (0, 4));

    let merged = world.merge(&scene).unwrap();
    assert_eq!((log(&mut world), world.len()), (vec!["born 1".to_owned()], 10));
    assert_eq!(world.get::<Friend>(merged[&first]).unwrap().0, merged[&second]);
    assert_eq!(world.get::<Friend>(merged[&second]).unwrap().0, merged[&first]);
}

#[system]
fn gamble(me: Entity, health: &Health, mut insert: Insert<Luck>, mut despawn: Despawn) {
    if health.0.is_multiple_of(7) { despawn.despawn(me) } else { insert.insert(me, Luck(0)) }
}

schedule! { Gamble for Game { update: [gamble] } }

#[test]
fn observers_give_one_result_at_any_thread_count() {
    let run = |threads, threading| {
        in_pool(threads, || {
            let mut world = World::<Game>::new();
            world.set_clock(|| std::time::Duration::ZERO);
            world.set_threading(threading);
            world.spawn_batch((0..2000).map(Health));
            Gamble::new().run(&mut world).unwrap();
            assert!(world.view::<&Luck>().iter().all(|luck| luck.0 != 0));
            (world.checksum().unwrap(), log(&mut world))
        })
    };
    assert_eq!(run(1, Threading::Single), run(8, Threading::Always));
}

#[test]
fn an_observer_cannot_reach_a_resource_that_is_in_a_scope() {
    let mut world = World::<Game>::new();
    panic_of(|| world.resource_scope(|world, _: &mut Log| world.spawn(Health(1))));
    world.spawn(Health(2));
    assert_eq!(log(&mut world), ["born 2"]);
}

#[test]
fn nothing_is_observed_without_observers_even_if_that_ends_in_a_panic() {
    let mut world = World::<Game>::new();
    world.without_observers(|world| {
        let knight = world.without_observers(|world| world.spawn(Health(1)));
        world.despawn(knight).unwrap();
    });
    panic_of(|| world.without_observers(|_| panic!("interrupted")));
    world.spawn(Health(2));
    assert_eq!(log(&mut world), ["born 2"]);
}

#[test]
fn a_kept_error_is_rolled_back_with_its_change() {
    let mut world = World::<Game>::new();
    let (before, save) = (world.clone(), world.to_bytes().unwrap());
    world.spawn(Cursed(0));
    let after = world.clone();
    world.clone_from(&before);
    assert_eq!(world.take_observer_error(), None);
    world.clone_from(&after);
    assert!(world.take_observer_error().is_some());
    world.spawn(Cursed(0));
    world.load(&save, ecs::save::Unknown::Refuse).unwrap();
    assert_eq!(world.take_observer_error(), None);
}

#[system]
fn curse_and_fail(mut spawn: Spawn<Cursed>) -> Result<(), &'static str> {
    spawn.spawn(Cursed(0));
    Err("a miscast")
}

schedule! { Miscast for Game { update: [curse_and_fail] } }

#[test]
fn an_observers_error_does_not_outlast_a_stage_that_fails() {
    let mut world = World::<Game>::new();
    assert!(Miscast::new().run(&mut world).unwrap_err().to_string().contains("a miscast"));
    assert_eq!(world.take_observer_error(), None);
    assert!(world.run::<curse_and_fail>().unwrap_err().to_string().contains("a miscast"));
    assert_eq!(world.take_observer_error(), None);
}

#[test]
fn a_batch_is_one_call() {
    let mut world = World::<Game>::new();
    world.spawn_batch([Doomed(0), Doomed(1), Doomed(2)]);
    assert_eq!(world.skipped().len(), 3);
    world.spawn_batch([Fuse(2), Fuse(9)]);
    assert_eq!(log(&mut world), ["fuse 2", "fuse 9", "fuse 4", "fuse 5"]);
}

#[test]
fn an_observer_that_panics_in_the_new_world_loses_no_moved_entity() {
    let (mut cave, mut castle) = (World::<Game>::new(), World::<Game>::new());
    let hero = cave.spawn_tree::<ChildOf>(WithChildren(Health(1), [Health(2)])).unwrap();
    let mut rehearsal = (cave.clone(), castle.clone());
    rehearsal.0.move_to(&mut rehearsal.1, [hero]).unwrap();
    assert_eq!(log(&mut rehearsal.1), ["born 1", "born 2", "link 1v1 0v1"]);

    panic_of(|| castle.resource_scope(|castle, _: &mut Log| cave.move_to(castle, [hero])));
    assert_eq!((cave.len(), castle.len(), castle.links::<ChildOf>().len()), (0, 2, 1));
}

mod refusals {
    use ecs::template::{Sharing, Templates};

    use super::*;

    #[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[component(key)]
    struct Id(u32);

    #[derive(Schema)]
    #[schema(components(Armour, Id), resources(Log), include(Sharing), observers(armoured))]
    struct Armoury;

    #[test]
    fn a_template_whose_prototype_is_refused_is_not_observed() {
        let mut templates = Templates::<Armoury>::new();
        let text = "{ knight: (shared: { Id: (1) }, components: { Armour: (0) }) }";
        templates.load_bytes("knights.ron", text).unwrap();
        let (mut world, knight) = (World::<Armoury>::new(), templates.get("knight").unwrap());
        assert!(matches!(world.spawn_template(knight, Id(1)), Err(Error::DuplicateKey { .. })));
        world.try_spawn(Id(1)).unwrap();
        assert!(matches!(world.spawn_template(knight, ()), Err(Error::DuplicateKey { .. })));
        assert_eq!((world.len(), world.resource::<Log>().0.len()), (1, 0));
    }

    #[derive(Relation, Default)]
    #[relation(data, track)]
    struct WornBy(u32);

    #[derive(Schema)]
    #[schema(relations(WornBy))]
    struct Wardrobe;

    #[test]
    fn tracked_link_data_must_be_clone_to_be_moved() {
        let (mut old, mut new) = (World::<Wardrobe>::new(), World::<Wardrobe>::new());
        let [hat, hero] = [old.spawn(()), old.spawn(())];
        old.link_with(hat, hero, WornBy(3)).unwrap();
        assert!(matches!(old.move_to(&mut new, [hat, hero]), Err(Error::NotClone { .. })));
        assert_eq!(old.links::<WornBy>().get(hat, hero).map(|worn| worn.0), Some(3));
        // A link that the move cuts keeps its data, for its readers.
        assert_eq!(old.move_to(&mut new, [hat]).unwrap().len(), 1);
    }
}

mod modules {
    use super::*;

    #[derive(Component)]
    #[component(module = Fire)]
    pub struct Burning;
    #[derive(Resource, Default)]
    #[resource(module = Fire)]
    pub struct Order(Vec<&'static str>);

    #[system]
    fn in_module(_: OnAdd<Burning>, mut order: ResMut<Order>) {
        order.0.push("module");
    }

    #[system]
    fn in_schema(_: OnAdd<Burning>, mut order: ResMut<Order>) {
        order.0.push("schema");
    }

    #[derive(Schema)]
    #[schema(components(Burning), resources(Order), observers(in_module))]
    pub struct Fire;

    #[derive(Schema)]
    #[schema(components(Health), resources(Log), include(Fire), observers(in_schema))]
    struct Forest;

    #[test]
    fn a_modules_observers_run_after_the_schemas_own() {
        let mut world = World::<Forest>::new();
        world.spawn((Health(1), Burning));
        assert_eq!(world.resource::<Order>().0, ["schema", "module"]);
    }
}
