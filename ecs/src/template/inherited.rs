//! A base's value, taken apart into the parts that a template can override.
//!
//! A part is known by its position. The parts keep their own types, so their values stay exact
//! whichever format the template is in.

use alloc::vec::Vec;

use crate::encoding::{Token, ValuePart};
use crate::entity::Entity;

pub struct Inherited<'a> {
    parts: Vec<ValuePart<'a>>,
    /// Whether the parts are those that the value gives a human-readable format.
    pub is_readable: bool,
}

impl<'a> Inherited<'a> {
    /// `bytes` is a value in the tagged encoding, or is empty if nothing is inherited.
    pub fn new(bytes: &'a [u8], is_readable: bool) -> Self {
        Self { parts: ValuePart::all(bytes).collect(), is_readable }
    }

    pub fn part(&self, position: usize) -> Option<ValuePart<'a>> {
        self.parts.get(position).copied()
    }

    /// A part, and all the parts within it.
    pub fn whole(&self, position: usize) -> &[ValuePart<'a>] {
        let (depth, rest) = (self.parts[position].depth, &self.parts[position + 1..]);
        &self.parts[position..=position + rest.iter().take_while(|part| part.depth > depth).count()]
    }

    /// The name and the position of each field of a struct.
    pub fn fields(&self, position: usize) -> Option<Vec<(&'a str, usize)>> {
        let whole = Some(self.whole(position)).filter(|it| matches!(it[0].token, Token::Struct))?;
        let fields =
            whole.iter().zip(position..).filter(|(part, _)| part.depth == whole[0].depth + 1);
        fields.map(|(part, position)| Some((part.name?, position))).collect()
    }

    pub fn handles(&self) -> impl Iterator<Item = Entity> {
        self.parts.iter().filter_map(|part| match part.token {
            Token::Entity(entity) => Some(entity),
            _ => None,
        })
    }

    /// A part as a value of its own, in the tagged encoding.
    pub fn encode(&self, position: usize) -> Vec<u8> {
        let (whole, mut bytes) = (self.whole(position), Vec::new());
        for part in whole {
            ValuePart { depth: part.depth - whole[0].depth, ..*part }.append_to(&mut bytes);
        }
        bytes
    }

    /// The whole value in the tagged encoding, with `new` in place of `count` parts from a position.
    pub fn edited(&self, position: usize, count: usize, new: &[ValuePart<'_>]) -> Vec<u8> {
        let (before, after) = (&self.parts[..position], &self.parts[position + count..]);
        let mut bytes = Vec::new();
        before.iter().chain(new).chain(after).for_each(|part| part.append_to(&mut bytes));
        bytes
    }
}
