//! What a sequence of operations is about. Among all operations, few would meet on one relation or
//! one index, so each of those also has sequences of its own.

use std::collections::BTreeSet;
use std::ops::Range;

use super::kinds::{Kind, Tie};
use super::plain::Refusal;
use super::trial::Tried;

/// Those that [`Focus::Everything`] draws.
const KINDS_OF_OPERATION: usize = 19;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Focus {
    Everything,
    Links(Tie),
    Lookups(Kind),
    /// Readers of changes and events, which run at random moments.
    Readers {
        budget_odds: u32,
    },
}

impl Focus {
    pub fn all() -> impl Iterator<Item = Self> {
        std::iter::once(Self::Everything)
            .chain(Tie::ALL.iter().copied().map(Self::Links))
            .chain(Kind::LOOKED_UP.iter().copied().map(Self::Lookups))
            .chain([3, 6, 12, 18, 27, 36].map(|budget_odds| Self::Readers { budget_odds }))
    }

    pub fn length(self) -> Range<usize> {
        match self {
            Self::Everything => 0..500,
            Self::Links(_) | Self::Lookups(_) => 500..1500,
            Self::Readers { .. } => 2000..3500,
        }
    }

    /// The components that its operations use.
    pub fn kinds(self) -> Vec<Kind> {
        match self {
            Self::Everything => Kind::BUNDLED.to_vec(),
            Self::Links(_) => vec![Kind::Boxed],
            Self::Lookups(kind) => vec![kind],
            Self::Readers { .. } => vec![Kind::Journaled],
        }
    }

    /// The relations that its operations use.
    pub fn ties(self) -> Vec<Tie> {
        match self {
            Self::Everything => Tie::COMMANDED.to_vec(),
            Self::Links(tie) => vec![tie],
            Self::Lookups(_) | Self::Readers { .. } => Vec::new(),
        }
    }

    /// The sequences must have met every outcome that there is.
    pub fn assert_covered(self, tried: &Tried) {
        let message = format!("{self:?} has too few operations to try everything");
        match self {
            Self::Everything => {
                let counts = (tried.operations.len(), tried.refusals.len());
                assert_eq!(counts, (KINDS_OF_OPERATION, Refusal::COUNT), "{message}");
            }
            Self::Links(tie) => {
                let mut outcomes = BTreeSet::from([None, Some(Refusal::Dead)]);
                outcomes.extend(tie.is("acyclic").then_some(Some(Refusal::Cycle)));
                assert_eq!(tried.links, outcomes, "{message}");
            }
            Self::Lookups(kind) => {
                assert_eq!(
                    tried.refusals.contains(&Refusal::DuplicateKey),
                    kind.is_key(),
                    "{message}"
                );
            }
            Self::Readers { .. } => {}
        }
    }
}
