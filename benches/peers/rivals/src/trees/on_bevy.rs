//! bevy_ecs: `ChildOf` and `Children`, built and walked in three ways each.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use bevy_ecs::relationship::RelationshipTarget;
use harness::tree::{self, IDENTITY, Pose, Tree, compose};
use harness::{Contender, Workload};

use super::{Global, Local, node};

const NAME: &str = "bevy_ecs";

type Build = fn(&mut World, &Tree, &mut Vec<Entity>);
type Terms = (&'static Local, &'static mut Global, Option<&'static Children>);

pub fn build_or_despawn(workload: Workload) -> Vec<Contender> {
    let contender = |(variant, build): (&str, Build)| {
        let despawn = |world: &mut World, root| assert!(world.despawn(root));
        tree::build_or_despawn(NAME, workload, World::new(), build, despawn, checksum)
            .variant(variant)
    };
    [("singly", singly as Build), ("batches", by_level), ("presized", presized)]
        .map(contender)
        .into()
}

fn singly(world: &mut World, tree: &Tree, handles: &mut Vec<Entity>) {
    handles.push(world.spawn(node(tree.poses[0])).id());
    for (&pose, &parent) in tree.poses.iter().zip(&tree.parents).skip(1) {
        handles.push(world.spawn((node(pose), ChildOf(handles[parent]))).id());
    }
}

fn by_level(world: &mut World, tree: &Tree, handles: &mut Vec<Entity>) {
    handles.push(world.spawn(node(tree.poses[0])).id());
    for level in &tree.levels {
        let child = |at: usize| (node(tree.poses[at]), ChildOf(handles[tree.parents[at]]));
        let spawned: Vec<Entity> = world.spawn_batch(level.clone().map(child)).collect();
        handles.extend(spawned);
    }
}

/// A parent that starts with room for its children neither changes table nor grows its list.
fn presized(world: &mut World, tree: &Tree, handles: &mut Vec<Entity>) {
    let room = |at: usize| Children::with_capacity(tree.families[at].len());
    handles.push(world.spawn((node(tree.poses[0]), room(0))).id());
    for level in &tree.levels {
        let first_leaf = tree.families.len().clamp(level.start, level.end);
        let child = |at: usize| (node(tree.poses[at]), ChildOf(handles[tree.parents[at]]));
        let parents = (level.start..first_leaf).map(|at| (child(at), room(at)));
        let mut spawned: Vec<Entity> = world.spawn_batch(parents).collect();
        spawned.extend(world.spawn_batch((first_leaf..level.end).map(child)));
        handles.extend(spawned);
    }
}

pub fn propagate() -> Vec<Contender> {
    let contender = |run: fn(&Query<Terms>, Entity)| {
        let mut world = World::new();
        let root = tree::plant(&mut world, presized);
        let mut nodes = world.query::<Terms>();
        let run = move |world: &mut World| run(&nodes.query_mut(world), root);
        Contender::new(NAME, world, run, checksum)
    };
    vec![
        contender(|nodes, root| depth_first(nodes, IDENTITY, root)).variant("depth first"),
        contender(breadth_first).variant("breadth first"),
        contender(by_family).variant("iter_many"),
    ]
}

/// Sets a node's global pose, and returns that with its children if it has any.
#[inline(always)]
fn place<'q>(nodes: &'q Query<Terms>, above: Pose, at: Entity) -> Option<(Pose, &'q Children)> {
    // SAFETY: the world is borrowed mutably, and no other `Global` is borrowed while this one is.
    let (local, mut global, children) = unsafe { nodes.get_unchecked(at) }.unwrap();
    let pose = compose(above, local.0);
    global.bypass_change_detection().0 = pose;
    Some((pose, children?))
}

fn depth_first(nodes: &Query<Terms>, above: Pose, at: Entity) {
    if let Some((pose, children)) = place(nodes, above, at) {
        children.iter().for_each(|child| depth_first(nodes, pose, child));
    }
}

fn breadth_first(nodes: &Query<Terms>, root: Entity) {
    let mut queue = VecDeque::from_iter(place(nodes, IDENTITY, root));
    while let Some((pose, children)) = queue.pop_front() {
        for child in children.iter() {
            if let Some(family) = place(nodes, pose, child) {
                queue.push_back(family);
            }
        }
    }
}

/// Breadth first, with one fetch for each family.
fn by_family(nodes: &Query<Terms>, root: Entity) {
    let mut queue = VecDeque::from_iter(place(nodes, IDENTITY, root));
    while let Some((above, family)) = queue.pop_front() {
        // SAFETY: the world is borrowed mutably, and each `Global` is borrowed alone.
        let mut members = unsafe { nodes.iter_many_unsafe(family) };
        while let Some(member) = members.fetch_next() {
            let (local, mut global, children) = member.unwrap();
            let pose = compose(above, local.0);
            global.bypass_change_detection().0 = pose;
            if let Some(children) = children {
                // SAFETY: only the iterator's borrow is lengthened. Nothing writes `Children`.
                queue.push_back((pose, unsafe { &*std::ptr::from_ref(children) }));
            }
        }
    }
}

fn checksum(world: &mut World) -> u64 {
    let mut nodes = world.query::<(&Local, &Global, Option<&ChildOf>)>();
    let digest = |(local, global, link): (&Local, &Global, Option<&ChildOf>)| {
        let parent = link.map(|link| world.get::<Local>(link.parent()).unwrap().0);
        tree::digest(local.0, global.0, parent)
    };
    nodes.iter(world).map(digest).fold(0, u64::wrapping_add)
}
