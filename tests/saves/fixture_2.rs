//! The saves of format 2. Never change their files, or these types: every release must open them.

use ecs::prelude::*;
use ecs::{LinkChange, LinkChanges};

use super::forms::{FORMS, Form, data, schema};

data! {
    #[derive(Relation, Default)]
    #[relation(data, track, cascade, version = 2)]
    struct HeldBy { count: u32, giver: Option<Entity> }

    #[derive(Relation, Default)]
    #[relation(data, many_to_many)]
    struct Rope(f32);

    #[derive(Resource, Default)]
    struct Log(Vec<String>);
}

#[derive(Relation)]
#[relation(track, one_to_one)]
struct Rides;

schema!(Camp: relations(HeldBy, Rope, Rides), resources(Log));

#[system]
fn on_equip(mut held: LinkChanges<HeldBy>, mut log: ResMut<Log>) {
    log.0.extend(held.read().take(1).map(|change| match change {
        LinkChange::Linked { source, value, .. } => format!("+{source} x{}", value.count),
        LinkChange::Unlinked { source, value, .. } => format!("-{source} x{}", value.count),
    }));
}

#[system]
fn on_mount(mut rides: LinkChanges<Rides>, mut log: ResMut<Log>) {
    log.0.extend(rides.read().map(|change| match change {
        LinkChange::Linked { target, .. } => format!("on {target}"),
        LinkChange::Unlinked { target, .. } => format!("off {target}"),
    }));
}

schedule! { Tick for Camp { update: [on_equip, on_mount] } }

/// The world that the files were written from.
fn original() -> Result<(World<Camp>, Tick), ecs::Error> {
    let (mut world, mut tick) = (World::new(), Tick::new());
    let [ada, bob, arrows, coins, torch, mule] = [(); 6].map(|()| world.spawn(()));
    world.link_with(arrows, ada, HeldBy { count: 20, giver: Some(bob) })?;
    world.link::<Rides>(ada, mule)?;
    tick.run(&mut world)?;
    world.link_with(torch, ada, HeldBy { count: 1, giver: None })?;
    world.link_with(coins, ada, HeldBy { count: 300, giver: None })?;
    world.link_at::<HeldBy>(coins, ada, 0)?;
    world.despawn(torch)?;
    tick.run(&mut world)?;
    world.link::<Rides>(ada, bob)?;
    let ropes =
        [(ada, mule, 1.5), (ada, coins, 2.0), (bob, coins, f32::INFINITY), (bob, mule, 0.1)];
    for (source, target, length) in ropes {
        world.link_with(source, target, Rope(length))?;
    }
    world.link_at::<Rope>(bob, mule, 0)?;
    tick.record_progress(&mut world)?;
    Ok((world, tick))
}

fn story(world: &mut World<Camp>, tick: &mut Tick) -> String {
    (0..3).for_each(|_| tick.run(world).unwrap());
    let (held, ropes) = (world.links::<HeldBy>(), world.links::<Rope>());
    let [ada, mule] = [0, 5].map(|index| Entity::from_bits(index << 32 | 1).unwrap());
    let lists: [Vec<_>; 2] = [held.sources(ada).collect(), ropes.sources(mule).collect()];
    format!(
        "{}; {lists:?}; {:?}",
        world.resource::<Log>().0.join(", "),
        Vec::from_iter(ropes.iter())
    )
}

#[test]
fn every_release_opens_the_saves_of_format_2() {
    const CHECKSUM: u64 = 16_275_796_897_395_099_677;
    const STORY: &str = "+2v1 x20, on 5v1, +4v1 x1, -4v1 x1, off 5v1, on 1v1, +3v1 x300; [[3v1, 2v1], [1v1, 0v1]]; \
        [(0v1, 5v1, Rope(1.5)), (0v1, 3v1, Rope(2.0)), (1v1, 3v1, Rope(inf)), (1v1, 5v1, Rope(0.1))]";
    let (mut world, mut tick) = original().unwrap();
    let files: [&[u8]; 3] = [
        include_bytes!("fixtures/format2.save"),
        include_bytes!("fixtures/format2.json"),
        include_bytes!("fixtures/format2.ron"),
    ];
    for (form, file) in FORMS.into_iter().zip(files) {
        let mut loaded: World<Camp> = form.open(file).unwrap();
        assert_eq!(loaded.checksum(), Ok(CHECKSUM), "{form:?}");
        assert_eq!(Form::Json.save(&loaded), Form::Json.save(&world), "{form:?}");
        assert_eq!(story(&mut loaded, &mut Tick::new()), STORY, "{form:?}");
    }
    assert_eq!((world.checksum(), &*story(&mut world, &mut tick)), (Ok(CHECKSUM), STORY));
}
