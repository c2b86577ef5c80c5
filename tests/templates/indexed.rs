//! Keys and indexed components whose value differs from one instance to the next.

use std::cell::Cell;

use ecs::prelude::*;
use ecs::template::{Sharing, Templates};
use serde::{Deserialize, Serialize};

thread_local! {
    static NEXT: Cell<u32> = const { Cell::new(0) };
}

fn next() -> u32 {
    NEXT.replace(NEXT.get() + 1)
}

#[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(key)]
struct Serial {
    #[serde(skip, default = "next")]
    number: u32,
}
#[derive(Component, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(key)]
struct Ticket(Serial);
#[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(index)]
struct Batch(Serial);
#[derive(Component, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(index)]
struct Owner(Entity);
#[derive(Relation)]
struct PartOf;

#[derive(Schema)]
#[schema(components(Serial, Ticket, Batch, Owner), relations(PartOf), include(Sharing))]
struct Mint;

#[test]
fn each_instance_is_checked_and_found_by_its_own_value() {
    let text = "{
        pair: (children: { PartOf: [coin, coin, stub, stub, die] }),
        coin: (components: { Serial: () }),
        stub: (components: { Ticket: (()) }),
        die: (shared: { Serial: (), Ticket: (()) }),
    }";
    let (mut set, mut world) = (Templates::new(), World::<Mint>::new());
    set.load_bytes("a.ron", text).unwrap();
    for template in set.iter().chain(set.iter()) {
        world.spawn_template(template, ()).unwrap();
    }
    assert_eq!([world.view::<&Serial>().count(), world.view::<&Ticket>().count()], [7, 7]);
    for (entity, serial) in world.view::<(Entity, &Serial)>().iter() {
        assert_eq!(world.lookup::<Serial>().get(&*serial), Some(entity));
    }
    for (entity, ticket) in world.view::<(Entity, &Ticket)>().iter() {
        assert_eq!(world.lookup::<Ticket>().get(&*ticket), Some(entity));
    }
}

#[test]
fn each_instance_is_filed_in_an_index_under_its_own_value() {
    let text = r#"{
        purse: (components: { Batch: (()) }, children: { PartOf: [coin, coin] }),
        coin: (components: { Batch: (()) }),
        roll: (children: { PartOf: [(components: { Owner: ("parent") }), (components: { Owner: ("root") })] }),
    }"#;
    let (mut set, mut world) = (Templates::new(), World::<Mint>::new());
    set.load_bytes("a.ron", text).unwrap();
    for name in ["purse", "coin", "roll", "coin", "roll"] {
        let root = world.spawn_template(set.get(name).unwrap(), ()).unwrap();
        let owned = world.lookup::<Owner>().all(&Owner(root)).count();
        assert_eq!(owned, if name == "roll" { 2 } else { 0 });
    }
    assert_eq!(world.view::<&Batch>().count(), 5);
    for (entity, batch) in world.view::<(Entity, &Batch)>().iter() {
        assert_eq!(Vec::from_iter(world.lookup::<Batch>().all(&*batch)), [entity]);
    }
}
