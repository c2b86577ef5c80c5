//! The data of links in each form: merges, changes of type, and damage.

use ecs::prelude::*;
use ecs::save::{Member, MemberKind, SaveErrorKind as Kind, Scene, Unknown};
use ecs::{Error, LinkChange, LinkChanges};

use super::forms::{FORMS, Form, data, refusal, schema};

data! {
    #[derive(Relation, Default)]
    #[relation(data, track, many_to_many)]
    struct Owes { coins: u32, witnesses: Vec<Entity> }

    #[derive(Relation, Default)]
    #[relation(data, name = "Owes", many_to_many)]
    struct Changed { coins: f32, witnesses: Vec<Entity> }

    #[derive(Relation)]
    #[relation(data, name = "Owes", many_to_many, version = 2, from(Owes))]
    struct Migrated(u64);
}

impl Default for Migrated {
    fn default() -> Self {
        Self(7)
    }
}

impl From<Owes> for Migrated {
    fn from(old: Owes) -> Self {
        Self(u64::from(old.coins) * 100)
    }
}

#[derive(Relation)]
#[relation(name = "Owes", many_to_many)]
struct Bare;
#[derive(Relation, Default)]
#[relation(data, transient, name = "Owes")]
struct Unsaved(#[expect(dead_code)] std::sync::Mutex<u8>);

schema!(Game: relations(Owes));
schema!(WithChanged: relations(Changed));
schema!(WithMigrated: relations(Migrated));
schema!(WithBare: relations(Bare));
schema!(WithUnsaved: relations(Unsaved));

#[system]
fn watch(mut debts: LinkChanges<Owes>) {
    for change in debts.read() {
        assert!(matches!(change, LinkChange::Linked { .. }));
    }
}

schedule! { Tick for Game { update: [watch] } }

/// Ada owes Bob 5, and the recorded schedule has yet to see that Bob's debt is gone.
fn debts() -> (World<Game>, [Entity; 2]) {
    let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
    let [ada, bob] = [(); 2].map(|()| world.spawn(()));
    world.link_with(ada, bob, Owes { coins: 5, witnesses: vec![bob] }).unwrap();
    world.link_with(bob, ada, Owes { coins: 6, witnesses: vec![] }).unwrap();
    tick.run(&mut world).unwrap();
    world.unlink::<Owes>(bob, ada).unwrap();
    tick.record_progress(&mut world).unwrap();
    (world, [ada, bob])
}

#[test]
fn the_checksum_covers_the_data() {
    let (mut world, [ada, bob]) = debts();
    let before = world.checksum().unwrap();
    world.links_mut::<Owes>().get_mut(ada, bob).unwrap().coins += 1;
    assert_ne!(world.checksum().unwrap(), before);
}

#[test]
fn a_merge_remaps_the_handles_in_the_data() -> Result<(), Error> {
    let (mut world, [ada, bob]) = debts();
    let gone = [(); 3].map(|()| world.spawn(()));
    world.link_with(ada, ada, Owes { coins: 1, witnesses: vec![gone[0], gone[1]] })?;
    world.link_with(bob, bob, Owes { coins: 2, witnesses: vec![gone[2]] })?;
    let mut scene = world.to_scene()?;
    scene.entities.retain(|(entity, _)| !gone.contains(entity));

    let new = world.merge(&scene)?;
    world.spawn_batch([(); 8]).for_each(drop);
    let witnesses =
        |source, target| &world.links::<Owes>().get(new[source], new[target]).unwrap().witnesses;
    assert_eq!(witnesses(&ada, &bob), &[new[&bob]]);
    assert_eq!(witnesses(&bob, &bob), &[Entity::PLACEHOLDER]);
    let [one, other] = witnesses(&ada, &ada)[..] else { panic!() };
    assert!(one != other && !world.contains(one) && !world.contains(other));
    Ok(())
}

#[test]
fn a_scene_gives_its_values_by_link() -> Result<(), Error> {
    let (world, [ada, bob]) = debts();
    let (mut scene, owes) = (world.to_scene()?, Member::find(MemberKind::Relation, "Owes")?);
    assert_eq!(
        scene.link_values.get(&(owes, ada, bob)),
        world.record_link::<Owes>(ada, bob)?.as_ref()
    );
    assert!(matches!(world.record_link::<Owes>(bob, ada), Err(Error::NotLinked { .. })));

    scene.links.extend([(owes, bob, ada), (owes, bob, bob)]);
    let value = owes.parse(1, serde_json::json!({ "coins": 9, "witnesses": [] }))?;
    scene.link_values.insert((owes, bob, bob), value);
    let through_text: World<Game> = Form::Json.open(&serde_json::to_vec(&scene).unwrap())?;
    for loaded in [World::from_scene(&scene)?, through_text] {
        assert!(loaded.links::<Owes>().iter().map(|it| it.2.coins).eq([5, 0, 9]));
    }
    Ok(())
}

#[test]
fn a_value_of_another_member_is_refused() -> Result<(), Error> {
    data! {
        #[derive(Resource, Default)]
        struct Score(u32);
    }
    schema!(Scored: relations(Owes), resources(Score));
    let (world, _) = debts();
    let mut scene = Scene::<Scored>::from_bytes(&world.to_bytes()?, Unknown::Refuse)?;
    let score = Member::find(MemberKind::Resource, "Score")?.parse(1, serde_json::json!(3))?;
    scene.link_values.insert(scene.links[0], score);
    let mut other = World::<Scored>::new();
    assert_eq!(refusal(other.merge(&scene)).kind(), Kind::Invalid);
    assert_eq!(refusal(other.load_scene(&scene)).kind(), Kind::Invalid);
    assert!(other.is_empty());
    Ok(())
}

#[test]
fn a_changed_type_needs_a_migration() {
    let (world, [ada, bob]) = debts();
    for form in FORMS {
        assert_eq!(refusal(form.carry::<WithChanged>(&world)).member(), Some("Owes"), "{form:?}");
        let migrated = form.carry::<WithMigrated>(&world).unwrap();
        let again = form.carry::<WithMigrated>(&migrated).unwrap();
        assert_eq!(again.links::<Migrated>().get(ada, bob), Some(&Migrated(500)));
        assert_eq!(refusal(form.carry::<Game>(&migrated)).kind(), Kind::Newer);
        assert!(form.carry::<WithUnsaved>(&world).unwrap().links::<Unsaved>().is_empty());
    }
}

#[test]
fn a_relation_gains_the_default_and_loses_data_only_if_allowed() {
    let (world, [ada, bob]) = debts();
    let migrated = Form::Compact.carry::<WithMigrated>(&world).unwrap();
    for form in FORMS {
        for file in [form.save(&world), form.save(&migrated)] {
            let mut bare = World::<WithBare>::new();
            let error = refusal(form.load(&mut bare, &file, Unknown::Refuse));
            assert!(error.kind() == Kind::ChangedShape && bare.is_empty(), "{form:?}: {error}");
            form.load(&mut bare, &file, Unknown::Drop).unwrap();

            let gained = form.carry::<WithMigrated>(&bare).unwrap();
            assert!(gained.links::<Migrated>().iter().eq([(ada, bob, &Migrated(7))]));
        }
    }
}

#[test]
fn a_bad_link_in_text_is_named_and_changes_nothing() {
    let (mut world, _) = debts();
    let before = world.checksum();
    for (link, expected) in [
        (r#"["0v1", "0v1", {"coins": -1, "witnesses": []}]"#, "in `Owes`, field `coins`"),
        (r#"["0v1", "0v1", {"coins": 1, "witnesses": [], "when": 2}]"#, "unknown field `when`"),
        (r#"["0v1"]"#, "expected a link of `Owes`"),
        (r#"["0v1", "0v1", {"coins": 1, "witnesses": []}, 4]"#, "expected a link of `Owes`"),
        (r#"["0v1", "5v1", {"coins": 1, "witnesses": []}]"#, "5v1 does not exist"),
        (r#"["0v1", "0v1"], ["0v1", "0v1"]"#, "is there twice"),
    ] {
        let text = format!(r#"{{"entities": [{{"id": "0v1"}}], "links": {{"Owes": [{link}]}}}}"#);
        let error = Form::Json.load(&mut world, text.as_bytes(), Unknown::Refuse).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
    for (old, new) in [(r#""coins":5"#, r#""coins":4"#), (r#""coins":6"#, r#""coins":4"#)] {
        let edited = serde_json::to_string(&world).unwrap().replace(old, new);
        let error = refusal(Form::Json.load(&mut world, edited.as_bytes(), Unknown::Refuse));
        assert_eq!((error.kind(), error.member()), (Kind::Corrupt, Some("Owes")));
    }
    assert_eq!(world.checksum(), before);
}

#[test]
fn a_forged_save_is_refused_or_gives_a_world_that_works() {
    #[system]
    fn read_all(mut debts: LinkChanges<Owes>) {
        debts.read().for_each(drop);
    }
    let (file, mut refused) = (debts().0.to_bytes().unwrap(), 0);
    let end = file.len() - 8;
    for (at, byte) in (8..end).flat_map(|at| [0, 1, 2, 3, 0x7f, 0xff].map(|byte| (at, byte))) {
        let mut forged = file.clone();
        forged[at] = byte;
        let checksum = xxhash_rust::xxh3::xxh3_64(&forged[..end]);
        forged[end..].copy_from_slice(&checksum.to_le_bytes());
        let Ok(mut world) = World::<Game>::from_bytes(&forged) else {
            refused += 1;
            continue;
        };
        world.run::<read_all>().unwrap();
        assert_eq!(Form::Json.carry::<Game>(&world).unwrap().checksum(), world.checksum());
    }
    assert!(refused > end);
}

#[test]
fn observers_that_spawn_and_despawn_wait_for_the_whole_merge() -> Result<(), Error> {
    data! {
        #[derive(Component)]
        struct Debtor;
    }
    #[system]
    fn echo(_: ecs::OnAdd<Debtor>, mut commands: ecs::Commands<Watched>) {
        commands.spawn(());
    }
    #[system]
    fn forgive(link: ecs::OnLink<Owes>, debts: Links<Owes>, mut despawn: Despawn) {
        if debts.get(link.source(), link.target()).unwrap().coins == 0 {
            despawn.despawn(link.source());
        }
    }
    schema!(Plain: components(Debtor), relations(Owes));
    schema!(Watched: components(Debtor), relations(Owes), observers(echo, forgive));

    let mut plain = World::<Plain>::new();
    let [ada, bob, eve] = [(); 3].map(|()| plain.spawn(Debtor));
    for (source, target, coins) in [(ada, bob, 0), (ada, eve, 1), (bob, eve, 2)] {
        plain.link_with(source, target, Owes { coins, witnesses: vec![eve] })?;
    }
    let mut world = World::<Watched>::new();
    let new = world.merge(&Scene::from_bytes(&plain.to_bytes()?, Unknown::Refuse)?)?;
    let owes = Owes { coins: 2, witnesses: vec![new[&eve]] };
    assert!(world.links::<Owes>().iter().eq([(new[&bob], new[&eve], &owes)]));
    assert!(world.len() == 5 && world.has::<Debtor>(new[&eve]) && !world.contains(new[&ada]));
    Ok(())
}
