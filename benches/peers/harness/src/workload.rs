//! The names and sizes of the workloads, and the names of the contenders.

macro_rules! workloads {
    (
        ordinary { $($ordinary:ident $ordinary_name:literal $ordinary_work:literal,)+ }
        models { $($model:ident $model_name:literal $model_work:literal,)+ }
        $($variant:ident $name:literal $work:literal,)+
    ) => {
        /// A piece of work that every contender does in its own way.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Workload {
            $(#[doc = $ordinary_work] $ordinary,)+
            $(#[doc = $model_work] $model,)+
            $(#[doc = $work] $variant,)+
        }

        impl Workload {
            /// Every workload, in the order of the published table.
            pub const ALL: &[Self] = &[$(Self::$ordinary,)+ $(Self::$model,)+ $(Self::$variant),+];

            /// The loops that are written the way a game programmer first writes them. They run on
            /// one thread, over 20k entities unless they name another number.
            pub const ORDINARY: &[Self] = &[$(Self::$ordinary),+];

            /// Whole simulations, each timed with its set-up, and searches for neighbours.
            pub const MODELS: &[Self] = &[$(Self::$model),+];

            /// Whether this is one of [`Self::MODELS`].
            pub fn is_model(self) -> bool {
                Self::MODELS.contains(&self)
            }

            /// Whether this is one of [`Self::ORDINARY`].
            pub fn is_ordinary(self) -> bool {
                Self::ORDINARY.contains(&self)
            }

            /// The name used in filters and tables.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$ordinary => $ordinary_name,)+
                    $(Self::$model => $model_name,)+
                    $(Self::$variant => $name,)+
                }
            }
        }
    };
}

workloads! {
    ordinary {
        SmallFrame "frame_16k" "Runs the seven systems of a game's frame over 16k entities.",
        LargeFrame "frame_1m" "The same over a million.",
        ForLoop "for_loop" "Adds Velocity to Position in a `for` loop over a query.",
        ForLoopWide "for_loop_wide" "The same loop, writing one field of ten.",
        EnumField "enum_field" "Updates two integers and an enum, by branches that vary by row.",
        OptionField "option_field" "Writes two floats beside an untouched `Option<u16>`.",
        Toggled "toggled" "Adds Engine to Position, with 5% of the engines disabled at random.",
        WithoutSparse "without_sparse" "Moves all but the 2% that have a sparse component.",
        TrackedWrite "tracked_write" "Adds Velocity to a position whose changes are tracked.",
        MayDespawn "may_despawn" "Counts down, and despawns the one row in 2,000 that hits zero.",
        MaySend "may_send" "Counts down, and sends an event from as many rows.",
        ScalarAssert "scalar_loop_assert" "Steps a spring, with an `assert!`.",
        ScalarLookup "scalar_loop_lookup" "Steps a spring whose stiffness is looked up in a table.",
        ScalarResult "scalar_loop_result" "Steps a spring, and returns a `Result`.",
        RareBranch "rare_branch" "Rewrites all ten fields of one row in 64.",
        FusedMultiply "fused_multiply" "Steps a spring that is written with `mul_add`.",
        HelperCall "helper_call" "Passes a struct of ten floats to a function that isn't inlined.",
        SmallTables "small_tables" "Adds Velocity to Position on 2k entities in 256 tables.",
        Chain "chain" "Runs five light systems over one ten-field component, on 4M entities.",
        ManyWorlds "many_worlds" "Runs three systems on each of 1,024 worlds of four entities.",
    }
    models {
        SmallWolfSheep "wolf_sheep_small" "100 steps of 60 sheep and 40 wolves on 25 x 25 cells.",
        LargeWolfSheep "wolf_sheep_large" "100 steps of 1,000 sheep and 500 wolves on 100 x 100.",
        SmallSchelling "schelling_small" "20 steps of 1,000 agents on 40 x 40 cells, at radius 1.",
        LargeSchelling "schelling_large" "20 steps of 8,000 agents on 100 x 100, at radius 2.",
        SmallFlocking "flocking_small" "100 steps of 200 birds, one at a time, with sight 5.",
        LargeFlocking "flocking_large" "100 steps of 400 birds, one at a time, with sight 15.",
        HugeFlocking "flocking_20k" "10 steps of 20,000 birds, which all see the previous step.",
        NBody "n_body" "8 steps of 1,024 bodies that all attract each other, with the energy.",
        Particles "particles" "20 steps of 100k particles with sines, noise and the energy.",
        WithinRadius "within_radius" "Indexes 20,000 points, and counts about 12 around each.",
        NearestEight "nearest_8" "Indexes 20,000 points, and finds the nearest 8 to each.",
    }
    SimpleInsert "simple_insert" "Fills a new world with 10k entities, then drops it.",
    SimpleIter "simple_iter" "Adds Velocity to Position on those entities.",
    FragIter "frag_iter" "Doubles the `f32` that 26 component sets of 20 entities share.",
    Schedule "schedule" "Swaps A with B, C with D and C with E on 10k each of AB, ABC, ABCD, ABCE.",
    HeavyCompute "heavy_compute" "Inverts 1k matrices 100 times each, in parallel.",
    AddRemove "add_remove" "Adds a component to 10k entities, then removes it.",
    AddRemoveTable "add_remove_table" "The same with the component stored in tables.",
    SimpleIterMillion "simple_iter_1m" "simple_iter on a million entities.",
    HotField "hot_field" "Adds one field of a 16-field struct to another, on 100k entities.",
    Steer "steer" "Adds Velocity to Position and clamps its length, on 10k entities.",
    Bounce "bounce" "Negates each Velocity field under its own `if`, on 10k entities.",
    SteerGlam "steer_glam" "steer on glam's vectors.",
    MoveTransform "transform" "Moves only the position of 100k transforms.",
    OpaqueCall "opaque_call" "Passes 10k structs of 8 integers to a function that isn't inlined.",
    RandomGet "random_get" "Reads Position through 100k shuffled handles.",
    Churn "churn" "Spawns 10k entities singly, then despawns them shuffled.",
    ManySystems "many_systems" "Runs 100 one-line systems over 100 entities.",
    Commands "commands" "Defers and applies 10k spawns, then 10k despawns.",
    MixedCommands "mixed_commands" "Queues a spawn and an insert for each of 10k, then a removal and a despawn.",
    Observers "observers" "add_remove_table, with an observer of each addition and each removal.",
    ChangedPercent "changed_1pct" "Writes 1k of 100k entities by handle, then visits the changed.",
    Snapshot "snapshot" "Clones a world of 100k entities, then drops the clone.",
    Save "save" "Encodes a million entities with postcard, into a new buffer.",
    Load "load" "Decodes those bytes into a new world.",
    TreeBuild "tree_build" "Spawns and links a tree of 100k nodes, in a world that has held one.",
    TreePropagate "tree_propagate" "Composes each node's local transform with its parent's global one.",
    TreeDespawn "tree_despawn" "Despawns the root, and with it the whole tree.",
    TemplateSpawn "template_spawn" "Spawns a template of four components 10k times.",
    TemplateTree "template_tree" "The same, with two children in the template.",
    FastChecksum "fast_checksum" "Takes `fast_checksum` of 200k entities, as netcode does each tick.",
    Checksum "checksum" "The same with `checksum`.",
    HeapBytes "heap_bytes" "Holds a million entities with 24 bytes of data. Weighed, not timed.",
}

/// How much work there is.
pub mod size {
    /// Entities in a workload that names no other number.
    pub const ENTITIES: usize = 10_000;
    /// Entities in hot_field, transform, random_get, changed_1pct, snapshot and the tree.
    pub const LARGE: usize = 100_000;
    /// Entities in the checksum workloads.
    pub const CHECKSUMMED: usize = 200_000;
    /// Entities in simple_iter_1m, save, load and heap_bytes.
    pub const MILLION: usize = 1_000_000;
    /// Entities in each component set of frag_iter.
    pub const FRAGMENT: usize = 20;
    /// Entities in heavy_compute.
    pub const MATRICES: usize = 1_000;
    /// Systems in many_systems.
    pub const SYSTEMS: usize = 100;
    /// Entities in many_systems.
    pub const FEW: usize = 100;
}

/// Contenders that the tables treat specially.
pub mod library {
    /// This library.
    pub const OURS: &str = "ecs";
    /// Hand-written `Vec`s: the practical limit, never counted as a peer.
    pub const PLAIN: &str = "plain";
}

/// The ways in which one library takes part in a workload.
pub mod variant {
    /// No option named.
    pub const DEFAULT: &str = "default";
    /// Components stored as arrays of whole values.
    pub const WHOLE: &str = "whole";
    /// Components stored as an array for each field.
    pub const SPLIT: &str = "split";
    /// fused_multiply without `mul_add`: the yardstick of that workload, not a way to do it.
    pub const PLAIN_SPRING: &str = "plain spring";
    /// A template's entities as a bundle: the yardstick of the template workloads.
    pub const IN_CODE: &str = "in code";
    /// A snapshot over an earlier one: the yardstick of the checksum workloads.
    pub const CLONE_FROM: &str = "clone_from";
    /// The component stored in a sparse set.
    pub const SPARSE: &str = "sparse";
    /// Ends the name of a variant that is kept on one thread.
    pub const ONE_THREAD: &str = "one thread";
    /// bevy_ecs's ordinary `for` loop over a query.
    pub const QUERY_LOOP: &str = "query loop";

    /// The name of `layout`'s twin that is kept on one thread.
    pub fn on_one_thread(layout: &str) -> String {
        format!("{layout}, {ONE_THREAD}")
    }
}

/// The name of the figures that count the allocations in a tick.
pub const ALLOCATIONS: &str = "allocations";
