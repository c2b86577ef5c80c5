//! flecs_ecs: `ChildOf` pairs, a bulk creation for each family, and a cached `cascade` query.

use flecs_ecs::prelude::*;
use harness::tree::{self, IDENTITY, Tree, compose};
use harness::{Contender, Workload};

use super::{Global, Local};

const NAME: &str = "flecs_ecs";

type Nodes = Query<(&'static Local, Option<&'static Global>, &'static mut Global)>;

pub fn build_or_despawn(workload: Workload) -> Vec<Contender> {
    let despawn = |world: &mut World, root: Entity| world.entity_from_id(root).destruct();
    vec![tree::build_or_despawn(NAME, workload, World::new(), build, despawn, checksum)]
}

fn build(world: &mut World, tree: &Tree, handles: &mut Vec<Entity>) {
    handles.push(world.entity().set(Local(tree.poses[0])).set(Global(IDENTITY)).id());
    let (mut locals, mut globals) = (Vec::new(), Vec::new());
    for (parent, family) in tree.families.iter().enumerate() {
        locals.clear();
        locals.extend(tree.poses[family.clone()].iter().copied().map(Local));
        globals.resize(family.len(), Global(IDENTITY));
        let mut children = world.entity_bulk(family.len() as u32);
        let link = (flecs::ChildOf::ID, handles[parent]);
        handles.extend(children.set(&locals).set(&globals).add_id(link).build());
    }
}

pub fn propagate() -> Vec<Contender> {
    // A query must be dropped before its world, so it comes first in the state.
    let contender = |run: fn(&Nodes)| {
        let mut world = World::new();
        tree::plant(&mut world, build);
        let nodes: Nodes = world.query().term_at(1).parent().cascade().set_cached().build();
        Contender::new(NAME, (nodes, world), move |(it, _)| run(it), |(_, world)| checksum(world))
    };
    vec![contender(by_entity), contender(by_table).variant("slices")]
}

fn by_entity(nodes: &Nodes) {
    nodes.each(|(local, parent, global)| {
        global.0 = compose(parent.map_or(IDENTITY, |it| it.0), local.0);
    });
}

fn by_table(nodes: &Nodes) {
    nodes.run(|mut table| {
        while table.next() {
            let above = table.get_field::<Global>(1).map_or(IDENTITY, |parent| parent[0].0);
            let (locals, mut globals) = (table.field::<Local>(0), table.field_mut::<Global>(2));
            for row in table.iter() {
                globals[row].0 = compose(above, locals[row].0);
            }
        }
    });
}

fn checksum(world: &mut World) -> u64 {
    let mut sum = 0_u64;
    world.each_entity::<(&Local, &Global)>(|entity, (local, global)| {
        let parent = entity.parent().map(|parent| parent.get::<&Local>(|it| it.0));
        sum = sum.wrapping_add(tree::digest(local.0, global.0, parent));
    });
    sum
}
