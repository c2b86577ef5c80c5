//! Machine code, reduced to what the analysis needs. Each processor's decoder produces these types.

use std::collections::BTreeMap;

/// Decodes a function's bytes, which start at an address.
pub type Decode = fn(&[u8], u64) -> Vec<Instruction>;

#[derive(Debug, Default)]
pub struct Instruction {
    pub address: u64,
    pub flow: Flow,
    /// The places that the instruction reads, apart from the places in an address, and the places
    /// that it writes.
    pub reads: Vec<Place>,
    pub writes: Vec<Place>,
    /// The value that the instruction writes, if it writes one place and the value is simple.
    pub value: Option<Value>,
    pub access: Option<Access>,
    pub vector: Option<Vector>,
}

impl Instruction {
    /// A value that the instruction puts in a register, and that may be an address in the binary.
    /// In a program that isn't position-independent, an address is a plain number.
    pub fn address_taken(&self) -> Option<u64> {
        match self.value.as_ref()? {
            Value::Address(address) => Some(*address),
            Value::Sum(sum) if sum.terms.is_empty() => Some(sum.constant.cast_unsigned()),
            _ => None,
        }
    }
}

/// Somewhere that an integer or a pointer is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Register(usize),
    /// The stack pointer, or the frame pointer.
    Frame,
    /// A spill slot, by its base register and offset.
    Slot(usize, i64),
}

#[derive(Debug, Default)]
pub enum Flow {
    #[default]
    Next,
    /// A conditional jump: to the address, or else to the next instruction.
    Branch(u64),
    Jump(Target),
    /// A jump by a table.
    Switch(JumpTable),
    Call(Target),
    Return,
    Trap,
}

#[derive(Clone, Copy, Debug)]
pub enum Target {
    Address(u64),
    /// The target is in the pointer at this address.
    Slot(u64),
    Place(Place),
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub enum JumpTable {
    /// A table of 32-bit offsets from the table's start, which `base` holds at the instruction
    /// `load`.
    Relative { base: Place, load: usize },
    /// A table of addresses, which starts at this address.
    Absolute(u64),
}

#[derive(Debug)]
pub enum Value {
    Sum(Sum<Place>),
    /// `(x >> shift) * scale`, where `x` is the place that the instruction reads.
    Quotient {
        shift: u32,
        scale: i64,
    },
    /// An address in the binary.
    Address(u64),
    /// The word at an address in the binary.
    Word(u64),
}

/// A load or a store that is neither of a spill slot nor of a constant.
#[derive(Debug)]
pub struct Access {
    pub address: Sum<Place>,
    pub bytes: u32,
    pub loads: bool,
    pub stores: bool,
}

/// The use that an instruction makes of vector registers, in which scalar floats also live.
#[derive(Debug)]
pub struct Vector {
    pub to: Option<usize>,
    pub from: Vec<usize>,
    pub bits: u32,
    pub operation: Operation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Move,
    /// Builds a vector from the lanes of several operands.
    Shuffle,
    Gather,
    MaskedStore,
    Arithmetic {
        float: bool,
        packed: bool,
    },
}

/// A constant plus a multiple of each of some variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sum<T> {
    pub terms: BTreeMap<T, i64>,
    pub constant: i64,
}

impl<T: Ord + Copy> Sum<T> {
    pub fn constant(constant: i64) -> Self {
        Self { terms: BTreeMap::new(), constant }
    }

    pub fn of(variable: T) -> Self {
        Self { terms: BTreeMap::from([(variable, 1)]), constant: 0 }
    }

    /// `self + other * factor`, wrapping as the processor does.
    pub fn plus(mut self, other: &Self, factor: i64) -> Self {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        for (variable, multiple) in &other.terms {
            let total = self.terms.entry(*variable).or_default();
            *total = total.wrapping_add(multiple.wrapping_mul(factor));
        }
        self.terms.retain(|_, multiple| *multiple != 0);
        self
    }

    /// The sum's variable, if the sum is just one variable.
    pub fn as_variable(&self) -> Option<T> {
        self.terms.keys().next().copied().filter(|&variable| *self == Self::of(variable))
    }
}
