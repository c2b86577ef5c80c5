//! Templates with children, links and several bases.

use ecs::prelude::*;
use ecs::template::{
    EntityPath, InstanceOf, Prototype, SpawnTemplate, Template, TemplateChild,
    TemplateErrorKind as Kind, TemplateLink, TemplateParts, Templates,
};
use ecs::{Commands, Error};

use super::camp::*;

/// Checks every link and reference of a chief.
#[track_caller]
fn assert_is_chief(world: &World<Camp>, chief: Entity) {
    let [belt, axe] = held(world, chief)[..] else { panic!("{:?}", held(world, chief)) };
    let (knife, wolf) = (held(world, belt)[0], world.links::<Rides>().target(chief).unwrap());
    assert_eq!(
        *world.get::<Guard>(chief).unwrap(),
        Guard { ward: Some(knife), posts: vec![chief, wolf] }
    );
    assert_eq!([knife, axe].map(|it| world.get::<Owner>(it).unwrap().0), [chief, belt]);
    assert!(world.lookup::<Owner>().all(&Owner(chief)).eq([knife]));
    assert_eq!(world.links::<Follows>().target(axe), Some(wolf));
    let debts = world.links::<Owes>();
    assert_eq!(debts.get(wolf, chief), Some(&Owes { coins: 4, witness: Some(axe) }));
    assert!(debts.targets(chief).eq([belt, axe]));
    assert_eq!([belt, axe].map(|it| debts.get(chief, it).unwrap().coins), [0, 7]);
    assert_eq!(world.view::<Related<InstanceOf, &Stats>>().get(belt).unwrap().wits, 2);
}

#[test]
fn an_orc_comes_with_its_axe_and_observers_see_each_part() {
    let (mut world, orc) = instance(&camp(), "orc");
    assert_eq!(edges(&world, orc), [3, 1]);
    assert_eq!(world.resource::<Seen>().0, ["Hp(5)", "Edge(3)", "held", "Edge(1)", "held"]);
    world.despawn(orc).unwrap();
    assert_eq!(world.len(), 0);
}

#[test]
fn json_and_ron_give_the_same_trees() {
    let mut ron = Templates::<Camp>::new();
    ron.load_bytes("camp.ron", CAMP_RON).unwrap();
    assert_eq!(Vec::from_iter(ron.iter()), Vec::from_iter(camp().iter()));
    let edited = CAMP_JSON.replace(r#""Edge": 2"#, r#""Edge": 22"#);
    let mut other = Templates::<Camp>::new();
    other.load_bytes("camp.json", edited).unwrap();
    assert_ne!(other.get("chief"), ron.get("chief"));
}

#[test]
fn each_instance_refers_to_its_own_entities() {
    let (camp, mut world) = (camp(), World::<Camp>::new());
    let spare = [(); 3].map(|()| world.spawn(()));
    spare.iter().try_for_each(|&it| world.despawn(it)).unwrap();
    let chiefs = [1, 2].map(|hp| world.spawn_template(camp.get("chief").unwrap(), Hp(hp)).unwrap());
    chiefs.iter().for_each(|&chief| assert_is_chief(&world, chief));
    assert_eq!(chiefs.map(|chief| world.get::<Hp>(chief).unwrap().0), [1, 2]);
    assert!(world.view::<&Prototype>().iter().map(|it| it.name().to_owned()).eq(["chief/belt"]));
    assert_eq!((world.view::<&Blunt>().count(), world.len()), (2, 13));
}

#[test]
fn a_name_is_any_text_and_the_nearest_entity_with_it_is_meant() {
    let set = camp_with(
        r#"{
        "arms/axe": (),
        t: (links: { Rides: "arms/axe" }, children: { HeldBy: [
            "arms/axe",
            (name: 帯, children: { HeldBy: [(name: 帯), (components: { Guard: (ward: Some("帯"), posts: ["arms/axe", "root/帯", "parent"]) })] }),
        ] }),
    }"#,
    );
    let (world, root) = instance(&set, "t");
    let [[axe, outer], [inner, guard]]: [[_; 2]; 2] =
        [root, held(&world, root)[1]].map(|it| held(&world, it).try_into().unwrap());
    assert_eq!(
        *world.get::<Guard>(guard).unwrap(),
        Guard { ward: Some(inner), posts: vec![axe, outer, outer] }
    );
    assert_eq!(world.links::<Rides>().target(root), Some(axe));
}

#[test]
fn a_template_that_is_a_child_keeps_its_own_root() {
    let (world, tent) =
        instance(&camp_with("{ tent: (children: { Follows: [chief, chief] }) }"), "tent");
    let chiefs = Vec::from_iter(world.links::<Follows>().sources(tent));
    assert_eq!(chiefs.len(), 2);
    chiefs.iter().for_each(|&chief| assert_is_chief(&world, chief));
}

schedule! { Muster for Camp { update: [muster] } }

#[system]
fn muster(
    bestiary: Option<Res<Bestiary>>,
    mut spawn: SpawnTemplate<Camp, Title>,
    mut commands: Commands<Camp>,
) {
    let bestiary = bestiary.unwrap();
    let chief = bestiary.0.get("chief").unwrap();
    for _ in 0..2 {
        spawn.spawn(chief, Title("the Red".into()));
    }
    let third = commands.spawn_template(chief, ());
    commands.insert(third, Title("the Grey".into()));
}

#[test]
fn commands_spawn_trees_and_a_refused_one_leaves_nothing() {
    let (mut world, mut tick) = (World::<Camp>::with_resources(Bestiary(camp())), Muster::new());
    tick.run(&mut world).unwrap();
    let [skipped] = tick.skipped() else { panic!("{:?}", tick.skipped()) };
    assert!(!world.contains(skipped.entity));
    for title in ["the Red", "the Grey"] {
        assert_is_chief(&world, world.lookup::<Title>().get(&Title(title.into())).unwrap());
    }
    assert_eq!(world.len(), 13);
}

#[test]
fn a_refused_tree_changes_nothing_and_fires_no_observer() {
    let set = camp_with(
        r#"{
        relic: (components: { Title: ("relic"), Edge: (1) }),
        bearer: (extends: orc, children: { HeldBy: relic }),
        twins: (extends: chief, children: { Follows: [relic, relic] }),
        shrine: (extends: orc, children: { HeldBy: (shared: { Title: ("relic") }) }),
    }"#,
    );
    let (mut world, _) = instance(&set, "relic");
    let mut empty = World::<Camp>::new();
    let refuse = |world: &mut World<Camp>, name, bundle: Option<(Edge, Title)>| {
        let before = (world.to_bytes().unwrap(), world.resource::<Seen>().0.len());
        let error = world.spawn_template(set.get(name).unwrap(), bundle).unwrap_err();
        assert!(matches!(error, Error::DuplicateKey { .. }), "{error}");
        assert_eq!((world.to_bytes().unwrap(), world.resource::<Seen>().0.len()), before);
    };
    let relic = || Some((Edge(1), Title("relic".into())));
    ["bearer", "shrine"].into_iter().for_each(|name| refuse(&mut world, name, None));
    ["orc", "chief"].into_iter().for_each(|name| refuse(&mut world, name, relic()));
    refuse(&mut empty, "twins", None);
    refuse(&mut empty, "bearer", relic());
}

#[test]
fn children_are_inherited_overridden_by_name_and_removed_by_relation() {
    let set = camp_with(
        "{
        raider: (extends: orc, children: { HeldBy: [axe] }),
        smith: (extends: orc, children: { HeldBy: (name: axe, components: { Hp: (2) }) }),
        monk: (extends: orc, children: { HeldBy: (name: axe, extends: orc) }),
        beggar: (extends: orc, remove: [HeldBy], children: { HeldBy: (components: { Edge: (8) }) }),
        elder: (extends: chief, children: {
            HeldBy: (name: belt, children: { HeldBy: (name: knife, components: { Edge: (6) }) }),
            Owes: (name: wolf, data: (coins: 4)),
        }),
    }",
    );
    for (name, expected) in
        [("raider", &[3, 1, 3][..]), ("smith", &[3, 1]), ("monk", &[0, 1]), ("beggar", &[8])]
    {
        let (world, root) = instance(&set, name);
        assert_eq!(edges(&world, root), expected, "{name}");
    }
    let (world, smith) = instance(&set, "smith");
    assert_eq!(world.get::<Hp>(held(&world, smith)[0]).unwrap().0, 2);
    let (world, elder) = instance(&set, "elder");
    assert_is_chief(&world, elder);
    assert_eq!(edges(&world, held(&world, elder)[0]), [6]);
}

#[test]
fn a_reference_that_is_overridden_no_longer_needs_its_child() {
    let set = camp_with(
        r#"{ hermit: (
        extends: chief, remove: [HeldBy, Owes, Rides], components: { Guard: (ward: None, posts: ["root"]) },
    ) }"#,
    );
    let (world, hermit) = instance(&set, "hermit");
    assert_eq!(*world.get::<Guard>(hermit).unwrap(), Guard { ward: None, posts: vec![hermit] });
}

#[test]
fn a_later_base_wins_and_a_common_base_brings_its_children_once() {
    let set = camp_with(
        r#"{
        big: (extends: orc, components: { Hp: (20), Stats: (might: 9, wits: 1) }, children: { HeldBy: axe }),
        sly: (extends: orc, components: { Hp: (3), Owner: ("self") }, children: { HeldBy: axe }),
        both: (extends: [big, sly], components: { Stats: (wits: 5) }),
        pair: (extends: [chief, watcher]),
        watcher: (components: { Owner: ("pet") }, children: { Follows: (name: pet) }),
    }"#,
    );
    let (world, both) = instance(&set, "both");
    assert_eq!(world.get::<Hp>(both).unwrap().0, 3);
    assert_eq!(*world.get::<Stats>(both).unwrap(), Stats { might: 9, wits: 5 });
    assert_eq!(edges(&world, both), [3, 1, 3, 3]);

    let (world, pair) = instance(&set, "pair");
    assert_is_chief(&world, pair);
    assert!(world.links::<Follows>().sources(pair).eq([world.get::<Owner>(pair).unwrap().0]));
}

#[test]
fn a_component_is_read_by_its_type_and_a_name_is_looked_up() {
    let set = camp_with("{ idol: (shared: { Edge: (4) }) }");
    let orc = set.get("orc").unwrap();
    assert_eq!((orc.component::<Hp>(), orc.component::<Edge>()), (Some(Hp(5)), None));
    assert_eq!(orc.parts().children[0].template.component(), Some(Edge(3)));
    assert_eq!(set.get("idol").unwrap().component(), Some(Edge(4)));
    assert_eq!(["orc", "Orc", "chief/belt"].map(|name| set.contains(name)), [true, false, false]);
}

#[test]
fn earlier_names_load_and_merge_with_the_new_ones() {
    let set = camp_with(
        "{
        old: (components: { Life: (2), Abilities: (might: 1, wits: 1) }, children: { CarriedBy: axe }),
        new: (extends: old, remove: [Hp], components: { Stats: (wits: 7) }, children: { HeldBy: axe }),
    }",
    );
    assert_eq!(set.get("old").unwrap().component(), Some(Hp(2)));
    let (world, new) = instance(&set, "new");
    assert_eq!(*world.get::<Stats>(new).unwrap(), Stats { might: 1, wits: 7 });
    assert_eq!((world.has::<Hp>(new), edges(&world, new)), (false, vec![3, 3]));

    let error = try_camp_with("a.ron", "{ t: (components: { Hp: (1),\nLife: (2) }) }").unwrap_err();
    assert_eq!(
        error.to_string(),
        "a.ron:2: in `t`, at `Life`: the component is given twice, also as `Hp`"
    );
}

#[test]
fn a_tree_is_built_in_code() {
    let mut set = camp();
    let axe = set.get("orc").unwrap().parts().children[0].clone();
    let mut pet = TemplateParts::default();
    let target = EntityPath { up: 1, down: vec!["axe".into()] };
    pet.links.push(TemplateLink::new(axe.relation, target));
    let pet = Template::from_parts("pet", pet).unwrap();
    assert_eq!(set.insert(pet.clone()).unwrap_err().kind(), Kind::UnknownEntity);

    let follows = ecs::save::Member::find(ecs::save::MemberKind::Relation, "Follows").unwrap();
    let mut parts = TemplateParts::default();
    parts.children.push(TemplateChild::new(follows, pet));
    assert_eq!(
        Template::from_parts("lost", parts.clone()).unwrap_err().kind(),
        Kind::UnknownEntity
    );
    parts.children.push(axe);
    set.insert(Template::from_parts("keeper", parts).unwrap()).unwrap();
    let (world, keeper) = instance(&set, "keeper");
    assert!(world.links::<Follows>().sources(keeper).eq(held(&world, held(&world, keeper)[0])));
}
