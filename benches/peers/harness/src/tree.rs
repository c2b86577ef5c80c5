//! The tree that tree_build, tree_propagate and tree_despawn share.
//!
//! Each parent has 4 to 10 children. Nodes are numbered, and spawned, level by level, which lets
//! the peers use their batches.

use std::ops::Range;

use crate::{Contender, Step, Workload, digest_floats, digest_words, floats, size};

const FAN_OUT: Range<usize> = 4..11;

/// A transform in the plane: a translation, and a rotation with a scale as a complex number.
pub type Pose = [f32; 4];

/// The pose that changes nothing.
pub const IDENTITY: Pose = [0.0, 0.0, 1.0, 0.0];

/// Where a child is, given its parent's global pose and its own local one.
#[inline]
pub fn compose(parent: Pose, local: Pose) -> Pose {
    let ([x, y, cos, sin], [dx, dy, turn_cos, turn_sin]) = (parent, local);
    [
        x + (cos * dx - sin * dy),
        y + (sin * dx + cos * dy),
        cos * turn_cos - sin * turn_sin,
        sin * turn_cos + cos * turn_sin,
    ]
}

/// Declares the components `Local` and `Global`, with the given attributes on each.
#[macro_export]
macro_rules! tree_components {
    ($(#[$option:meta])*) => {
        #[derive(Clone, Copy)]
        $(#[$option])*
        pub struct Local(pub $crate::tree::Pose);

        #[derive(Clone, Copy)]
        $(#[$option])*
        pub struct Global(pub $crate::tree::Pose);

        /// The components that a node starts with.
        #[inline]
        pub fn node(local: $crate::tree::Pose) -> (Local, Global) {
            (Local(local), Global($crate::tree::IDENTITY))
        }
    };
}

/// What to build. Node 0 is the root.
pub struct Tree {
    /// The local pose of each node.
    pub poses: Vec<Pose>,
    /// The parent of each node. The root's is itself.
    pub parents: Vec<usize>,
    /// The children of each node that has any. Those nodes come first.
    pub families: Vec<Range<usize>>,
    /// The nodes of each level below the root.
    pub levels: Vec<Range<usize>>,
}

impl Tree {
    fn new() -> Self {
        let (mut parents, mut families) = (vec![0], Vec::new());
        while parents.len() < size::LARGE {
            let (parent, first) = (families.len(), parents.len());
            let children = FAN_OUT.start + digest_words([parent as u32]) as usize % FAN_OUT.len();
            parents.resize(size::LARGE.min(first + children), parent);
            families.push(first..parents.len());
        }
        let below = |level: &Range<usize>| {
            let end = families.get(level.end).map_or(size::LARGE, |next: &Range<usize>| next.start);
            (level.end < end).then_some(level.end..end)
        };
        let levels = std::iter::successors(below(&(0..1)), below).collect();
        let poses = (0..size::LARGE).map(|index| floats("Local", index, 1.0)).collect();
        Self { poses, parents, families, levels }
    }
}

/// One node's part of a checksum. The local pose of its parent stands for its link.
pub fn digest(local: Pose, global: Pose, parent: Option<Pose>) -> u64 {
    digest_floats([local, global].into_iter().chain(parent).flatten())
}

/// The contender for tree_build or for tree_despawn. `build` pushes the handle of each node in turn.
pub fn build_or_despawn<W: 'static, Handle: Copy + 'static>(
    library: &'static str,
    workload: Workload,
    world: W,
    build: impl Fn(&mut W, &Tree, &mut Vec<Handle>) + 'static,
    despawn: impl Fn(&mut W, Handle) + 'static,
    checksum: impl Fn(&mut W) -> u64 + 'static,
) -> Contender {
    let tree = Tree::new();
    let both = Contender::reversible(
        library,
        (world, Vec::new()),
        move |(world, handles)| build(world, &tree, handles),
        move |(world, handles)| {
            despawn(world, handles[0]);
            handles.clear();
        },
        move |(world, _)| checksum(world),
    );
    both.timing_only(if workload == Workload::TreeBuild { Step::Apply } else { Step::Undo })
}

/// Builds the tree for tree_propagate, and returns its root.
pub fn plant<W, Handle: Copy>(
    world: &mut W,
    build: impl Fn(&mut W, &Tree, &mut Vec<Handle>),
) -> Handle {
    let mut handles = Vec::new();
    build(world, &Tree::new(), &mut handles);
    handles[0]
}
