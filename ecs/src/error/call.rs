//! The error of a call on a world or a schedule.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::fmt;
use core::ops::Deref;

use super::save::SaveError;
use super::template::TemplateError;
use crate::entity::Entity;

/// An error that a system returned, with its type erased.
pub type BoxedError = Box<dyn core::error::Error + Send + Sync>;

/// Why a call was refused, or which system failed. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The entity was despawned, or has not been spawned yet.
    #[non_exhaustive]
    NoSuchEntity {
        /// The stale handle.
        entity: Entity,
        /// The component that the call was about, or the first of its bundle.
        component: Option<&'static str>,
    },
    /// The entity is alive, but lacks the component.
    #[non_exhaustive]
    MissingComponent {
        /// The entity.
        entity: Entity,
        /// The component that it lacks.
        component: &'static str,
    },
    /// The change would leave a component without one that it `requires`.
    #[non_exhaustive]
    Requires {
        /// The entity, or `None` for one that was to be spawned.
        entity: Option<Entity>,
        /// The component with the rule.
        component: &'static str,
        /// What it requires.
        required: &'static str,
    },
    /// The change would put a component beside one that it `excludes`.
    #[non_exhaustive]
    Excludes {
        /// The entity, or `None` for one that was to be spawned.
        entity: Option<Entity>,
        /// The component with the rule.
        component: &'static str,
        /// What it excludes.
        excluded: &'static str,
    },
    /// Another entity has an equal value of a `key` component.
    #[non_exhaustive]
    DuplicateKey {
        /// The entity, or `None` for one that was to be spawned.
        entity: Option<Entity>,
        /// The key component.
        component: &'static str,
        /// The entity that has the value, or `None` if it was to be spawned by the same call.
        holder: Option<Entity>,
    },
    /// One end of a new link doesn't exist.
    #[non_exhaustive]
    DeadLink {
        /// The relation.
        relation: &'static str,
        /// The link's source.
        source: Entity,
        /// The link's target.
        target: Entity,
        /// Whichever of them is dead.
        dead: Entity,
    },
    /// A new link would close a cycle in an `acyclic` relation.
    #[non_exhaustive]
    Cycle {
        /// The relation.
        relation: &'static str,
        /// The link's source.
        source: Entity,
        /// The link's target, which is the source or one of its descendants.
        target: Entity,
    },
    /// There is no such link to cut.
    #[non_exhaustive]
    NotLinked {
        /// The relation.
        relation: &'static str,
        /// The link's source.
        source: Entity,
        /// The link's target.
        target: Entity,
    },
    /// A value would have to be cloned, and its type isn't `Clone`.
    #[non_exhaustive]
    NotClone {
        /// The entity that has the value, or `None` for a `DynamicBundle`.
        entity: Option<Entity>,
        /// The component, or the relation whose data it is.
        component: &'static str,
    },
    /// The handle isn't from `World::reserve`, or has been spawned or released since.
    #[non_exhaustive]
    NotReserved {
        /// The handle.
        entity: Entity,
    },
    /// The columns of a spawn differ in length.
    #[non_exhaustive]
    UnequalColumns {
        /// The position of the first column that differs, from 0.
        column: usize,
        /// Its length.
        len: usize,
        /// The length of column 0.
        expected: usize,
    },
    /// The commands of some observers kept causing those observers to run, and were dropped.
    #[non_exhaustive]
    EndlessChain {
        /// Their names, in the order of the schema's list.
        observers: Box<[&'static str]>,
    },
    /// A per-entity system was run on an entity that its terms and filters don't match.
    #[non_exhaustive]
    NoMatch {
        /// The system's name.
        system: &'static str,
        /// The entity.
        entity: Entity,
        /// A component that it lacks, if that is the reason.
        missing: Option<&'static str>,
    },
    /// A query that should match one entity matches none, or several.
    #[non_exhaustive]
    NotSingle {
        /// The query's terms.
        query: &'static str,
        /// How many entities it matches.
        count: usize,
    },
    /// An event's queue, or its timers, are at their capacity.
    #[non_exhaustive]
    EventsFull {
        /// The event's type.
        event: &'static str,
        /// How many were refused.
        refused: usize,
        /// Whether it was a timer that was refused.
        timer: bool,
    },
    /// A reader fell so far behind that some of its events or removals were dropped.
    #[non_exhaustive]
    Missed {
        /// The type of the event or the component.
        what: &'static str,
        /// How many it will never see.
        count: usize,
    },
    /// A schedule or a cursor that keeps a place in one world was given another.
    OtherWorld,
    /// A period is zero, or a rate isn't a number above zero and at most a billion.
    InvalidRate,
    /// Data could not be saved or loaded.
    #[cfg(feature = "serde")]
    Save(SaveError),
    /// A template could not be loaded or found.
    #[cfg(feature = "serde")]
    Template(TemplateError),
    /// A system returned `Err`.
    #[non_exhaustive]
    System {
        /// The system's name.
        system: &'static str,
        /// The entity that a per-entity system was called for.
        entity: Option<Entity>,
        /// What it returned. This is also the error's [`source`](core::error::Error::source).
        error: SystemError,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = |entity: Option<Entity>| {
            fmt::from_fn(move |f| match entity {
                Some(entity) => write!(f, "entity {entity}"),
                None => f.write_str("a new entity"),
            })
        };
        match self {
            Self::NoSuchEntity { entity, component: None } => {
                write!(f, "entity {entity} does not exist")
            }
            Self::NoSuchEntity { entity, component: Some(component) } => {
                write!(f, "entity {entity} does not exist, so its `{component}` can't be changed")
            }
            Self::MissingComponent { entity, component } => {
                write!(f, "entity {entity} has no `{component}`")
            }
            Self::Requires { entity, component, required } => write!(
                f,
                "{} would have `{component}` without `{required}`, which it requires",
                subject(*entity)
            ),
            Self::Excludes { entity, component, excluded } => write!(
                f,
                "{} would have `{component}` with `{excluded}`, which it excludes",
                subject(*entity)
            ),
            Self::DuplicateKey { entity, component, holder } => write!(
                f,
                "{} would have the same `{component}` as {}, but that is a key",
                subject(*entity),
                subject(*holder)
            ),
            Self::DeadLink { relation, source, target, dead } => write!(
                f,
                "entity {source} can't be linked to {target} by `{relation}`: {dead} does not exist"
            ),
            Self::Cycle { relation, source, target } => write!(
                f,
                "linking entity {source} to {target} would close a cycle in `{relation}`, which is acyclic"
            ),
            Self::NotLinked { relation, source, target } => {
                write!(f, "entity {source} is not linked to {target} by `{relation}`")
            }
            Self::NotClone { entity: Some(entity), component } => {
                write!(f, "entity {entity} has `{component}`, which isn't `Clone`")
            }
            Self::NotClone { entity: None, component } => {
                write!(f, "the bundle has `{component}`, which isn't `Clone`")
            }
            Self::NotReserved { entity } => write!(f, "the handle {entity} is not reserved"),
            Self::UnequalColumns { column, len, expected } => {
                write!(f, "column {column} has a length of {len}, but column 0 of {expected}")
            }
            Self::EndlessChain { observers } => match &**observers {
                [others @ .., _, last] => write!(
                    f,
                    "the observers `{}` and `{last}` kept causing each other to run, so their commands were dropped",
                    observers[..=others.len()].join("`, `")
                ),
                one => write!(
                    f,
                    "the observer `{}` kept causing itself to run, so its commands were dropped",
                    one.concat()
                ),
            },
            Self::NoMatch { system, entity, missing: Some(missing) } => {
                write!(
                    f,
                    "system `{system}` can't run on entity {entity}, which has no `{missing}`"
                )
            }
            Self::NoMatch { system, entity, missing: None } => {
                write!(f, "system `{system}` can't run on entity {entity}, which it doesn't match")
            }
            Self::NotSingle { query, count } => {
                write!(f, "the query `{query}` should match one entity, but matches {count}")
            }
            Self::EventsFull { event, timer: true, .. } => write!(
                f,
                "as many timers of `{event}` are waiting as its `capacity`; cancel some, or raise that"
            ),
            Self::EventsFull { event, refused, timer: false } => write!(
                f,
                "{refused} of `{event}` didn't fit: nothing is reading it, or it needs a larger `capacity`"
            ),
            Self::Missed { what, count } => {
                write!(f, "the reader fell too far behind, and missed {count} of `{what}`")
            }
            Self::OtherWorld => f.write_str(
                "this keeps its place in the events or changes of another world; make a new one",
            ),
            #[cfg(feature = "serde")]
            Self::Save(error) => error.fmt(f),
            #[cfg(feature = "serde")]
            Self::Template(error) => error.fmt(f),
            Self::InvalidRate => f.write_str(
                "a rate or a period must be above zero, and a rate at most a billion a second",
            ),
            Self::System { system, entity: None, error } => {
                write!(f, "system `{system}` failed: {}", &**error)
            }
            Self::System { system, entity: Some(entity), error } => {
                write!(f, "system `{system}` failed on entity {entity}: {}", &**error)
            }
        }
    }
}

impl core::error::Error for Error {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        match self {
            Self::System { error, .. } => Some(&**error),
            _ => None,
        }
    }
}

/// What a system returned in its `Err`. It derefs to that error; two are equal if their
/// messages are.
#[derive(Clone)]
pub struct SystemError(pub(crate) Arc<dyn core::error::Error + Send + Sync>);

impl Deref for SystemError {
    type Target = dyn core::error::Error + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl fmt::Debug for SystemError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&*self.0, f)
    }
}

impl PartialEq for SystemError {
    fn eq(&self, other: &Self) -> bool {
        use alloc::string::ToString;
        self.0.to_string() == other.0.to_string()
    }
}

impl Eq for SystemError {}

/// A command that could not be carried out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// The system that gave it.
    pub system: &'static str,
    /// Its target. For a spawn, the handle that was given out, which stays dead. For events
    /// that didn't fit, [`Entity::PLACEHOLDER`].
    pub entity: Entity,
    /// What the same call on the world would have returned.
    pub reason: Error,
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a command of system `{}` was skipped: {}", self.system, self.reason)
    }
}
