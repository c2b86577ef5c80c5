//! Machine code, reduced to what the analysis needs. Each processor's decoder produces these types.

use std::collections::BTreeMap;

/// Decodes a function's bytes, which start at an address.
pub type Decode = fn(&[u8], u64) -> Vec<Instruction>;

/// An instruction, or one part of it. The parts of an instruction share its address.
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
    /// Whether the instruction is of a vector extension that the decoder doesn't know.
    pub has_unknown_vectors: bool,
}

impl Instruction {
    /// A value that the instruction puts in a register, and that may be an address in the binary.
    /// In a program that isn't position-independent, an address is a plain number.
    pub fn address_taken(&self) -> Option<u64> {
        match self.value.as_ref()? {
            Value::Address(address) => Some(*address),
            Value::Sum(sum) => sum.as_constant().map(i64::cast_unsigned),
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
    /// A table of distances, whose address `base` holds at the instruction `load`.
    Relative {
        base: Place,
        load: usize,
        /// The address that the distances are from, unless that is the table's own.
        origin: Option<u64>,
        entry: Entry,
        len: Option<usize>,
    },
    /// A table of addresses, which starts at this address.
    Absolute(u64),
}

/// How a jump table stores a distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A signed number of bytes, in 32 bits.
    Offset,
    /// An unsigned number of four-byte instructions.
    Instructions { bytes: usize },
}

impl Entry {
    pub fn bytes(self) -> usize {
        match self {
            Self::Offset => 4,
            Self::Instructions { bytes } => bytes,
        }
    }

    /// The distance in bytes that an entry gives.
    pub fn offset(self, entry: &[u8]) -> i64 {
        let number = entry.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte));
        match self {
            Self::Offset => number.cast_signed().into(),
            Self::Instructions { .. } => 4 * i64::from(number),
        }
    }
}

#[derive(Debug)]
pub enum Value {
    Sum(Sum<Place>),
    /// The product of two places, plus a sum.
    Product {
        factors: [Place; 2],
        plus: Sum<Place>,
    },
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

impl Value {
    /// The value of `x & mask`. A mask that is a run of ones rounds down, or takes the lane within
    /// a block, and the lane then advances as the row does.
    pub fn masked(mask: u64) -> Option<Self> {
        let shift = mask.trailing_zeros() & 63;
        let is_run = (mask >> shift).wrapping_add(1) & (mask >> shift) == 0;
        (is_run && mask >= 16).then_some(Self::Quotient { shift, scale: 1 << shift })
    }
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

    pub fn times(&self, factor: i64) -> Self {
        Self::constant(0).plus(self, factor)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The sum's variable, if the sum is just one variable.
    pub fn as_variable(&self) -> Option<T> {
        self.terms.keys().next().copied().filter(|&variable| *self == Self::of(variable))
    }
}
