//! The fields, variants and kinds that a run of postcard values has. It is stored once beside the
//! values, so that they can be read after their type has changed.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::limits::MAX_DEPTH;
use super::tagged::{Kind, Token, ValuePart, for_each_distinct_part};

/// The parts that some values have had, as a list of nodes with the root first. A variant that no
/// value had is not in the tree, nor is the item of a sequence that was always empty.
#[derive(Default, Serialize, Deserialize)]
pub struct TypeTree(Vec<TypeNode>);

#[derive(Serialize, Deserialize)]
struct TypeNode {
    kind: Kind,
    /// The fields, the variants, the item, or the key and the value, by their numbers.
    edges: Vec<Edge>,
}

#[derive(Serialize, Deserialize)]
struct Edge {
    /// The position of a field or a variant. An item and a key are 0, and a map's value is 1.
    number: u32,
    /// Empty, except for a struct's field or a variant.
    name: String,
    node: u32,
}

/// A part whose own parts are being added to the tree.
struct OpenNode {
    node: usize,
    /// How many of its parts have been added, or the number of its variant.
    position: u32,
    is_new: bool,
}

impl TypeTree {
    /// Adds the parts of a value. It returns false if they contradict those of an earlier value,
    /// as the content of an adjacently tagged enum can. The tree then still fits the earlier values.
    pub fn add(&mut self, value: &impl Serialize) -> bool {
        let (mut open, mut fits) = (Vec::new(), true);
        let mut add = |part: ValuePart<'_>| fits = fits && self.add_part(part, &mut open).is_some();
        for_each_distinct_part(value, &mut add).is_ok()
            && fits
            && self.close(&mut open, 0).is_some()
    }

    fn add_part(&mut self, part: ValuePart<'_>, open: &mut Vec<OpenNode>) -> Option<()> {
        self.close(open, part.depth.into())?;
        let (kind, fresh) = (part.token.kind(), self.0.len());
        let node = match open.last_mut() {
            None => 0,
            Some(parent) => {
                let (number, may_grow) = match self.0[parent.node].kind {
                    Kind::Struct | Kind::Tuple => (parent.position, parent.is_new),
                    Kind::Variant => (parent.position, true),
                    Kind::Map => (parent.position % 2, true),
                    _ => (0, true),
                };
                parent.position = parent.position.wrapping_add(1);
                let is_variant = self.0[parent.node].kind == Kind::Variant;
                let name = (!is_variant).then(|| part.name.unwrap_or_default());
                self.edge(parent.node, (number, name), may_grow.then_some(fresh))?
            }
        };
        if node == fresh {
            self.0.push(TypeNode { kind, edges: Vec::new() });
        }
        (self.0[node].kind == kind).then_some(())?;
        let mut position = 0;
        if let Token::Variant(number, name) = part.token {
            // The variant's content is the next part, and so becomes the next node.
            self.edge(node, (number, Some(name)), Some(self.0.len()))?;
            position = number;
        }
        open.push(OpenNode { node, position, is_new: node == fresh });
        Some(())
    }

    /// The node that an edge leads to. A missing edge is made to lead to `fresh`, if that is given.
    fn edge(
        &mut self,
        from: usize,
        (number, name): (u32, Option<&str>),
        fresh: Option<usize>,
    ) -> Option<usize> {
        let edges = &mut self.0[from].edges;
        let at = match edges.binary_search_by_key(&number, |edge| edge.number) {
            Ok(at) => name.is_none_or(|name| name == edges[at].name).then_some(at)?,
            Err(at) => {
                edges
                    .insert(at, Edge { number, name: name?.into(), node: fresh?.try_into().ok()? });
                at
            }
        };
        Some(edges[at].node as usize)
    }

    /// Ends the parts from `depth` on. It fails if one of them lacked a field.
    fn close(&self, open: &mut Vec<OpenNode>, depth: usize) -> Option<()> {
        let is_whole = |part: OpenNode| match &self.0[part.node] {
            TypeNode { kind: Kind::Struct | Kind::Tuple, edges } => {
                edges.len() == part.position as usize
            }
            _ => true,
        };
        open.drain(depth..).all(is_whole).then_some(())
    }

    /// Takes one value from the start of `from`, and appends it in the tagged encoding. It fails if
    /// the bytes don't fit the tree, or if `to` would grow longer than `most`.
    pub fn tag(&self, from: &mut &[u8], to: &mut Vec<u8>, most: usize) -> Option<()> {
        Tagger { tree: self, from, to, most }.part(0, 0, None)
    }
}

struct Tagger<'a, 'b> {
    tree: &'a TypeTree,
    from: &'a mut &'b [u8],
    to: &'a mut Vec<u8>,
    most: usize,
}

impl<'b> Tagger<'_, 'b> {
    fn take<T: Deserialize<'b>>(&mut self) -> Option<T> {
        let (value, rest) = postcard::take_from_bytes(self.from).ok()?;
        *self.from = rest;
        Some(value)
    }

    fn part(&mut self, node: u32, depth: u8, name: Option<&str>) -> Option<()> {
        let TypeNode { kind, edges } = self.tree.0.get(node as usize)?;
        // The edges to follow, and how many times.
        let (mut followed, mut times) = (&edges[..0], 1_usize);
        let token = match kind {
            Kind::Bool => Token::Bool(self.take()?),
            Kind::I8 => Token::I8(self.take()?),
            Kind::I16 => Token::I16(self.take()?),
            Kind::I32 => Token::I32(self.take()?),
            Kind::I64 => Token::I64(self.take()?),
            Kind::I128 => Token::I128(self.take()?),
            Kind::U8 => Token::U8(self.take()?),
            Kind::U16 => Token::U16(self.take()?),
            Kind::U32 => Token::U32(self.take()?),
            Kind::U64 => Token::U64(self.take()?),
            Kind::U128 => Token::U128(self.take()?),
            Kind::F32 => Token::F32(self.take()?),
            Kind::F64 => Token::F64(self.take()?),
            Kind::Char => Token::Char(self.take()?),
            Kind::Text => Token::Text(self.take()?),
            Kind::Bytes => Token::Bytes(self.take()?),
            Kind::Entity => Token::Entity(self.take()?),
            Kind::Unit => Token::Unit,
            Kind::Option if !self.take::<bool>()? => Token::None,
            Kind::Option => {
                followed = edges.get(..1)?;
                Token::Some
            }
            Kind::Sequence | Kind::Map => {
                times = self.take()?;
                let (token, parts) =
                    if *kind == Kind::Map { (Token::Map, 2) } else { (Token::Sequence, 1) };
                followed = edges.get(..if times == 0 { 0 } else { parts })?;
                token
            }
            Kind::Tuple | Kind::Struct => {
                followed = edges;
                if *kind == Kind::Struct { Token::Struct } else { Token::Tuple }
            }
            Kind::Variant => {
                let number = self.take()?;
                let at = edges.binary_search_by_key(&number, |edge| edge.number).ok()?;
                followed = &edges[at..=at];
                Token::Variant(number, &edges[at].name)
            }
        };
        ValuePart { depth, name, token }.append_to(self.to);
        (usize::from(depth) <= MAX_DEPTH + 1 && self.to.len() <= self.most).then_some(())?;
        (0..times).flat_map(|_| followed).try_for_each(|edge| {
            self.part(edge.node, depth + 1, (*kind == Kind::Struct).then_some(&edge.name))
        })
    }
}
