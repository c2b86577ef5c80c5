//! An executable file: its functions, and the pointers that the loader fills in.

use std::collections::HashMap;

use object::{
    Architecture, FileKind, Object, ObjectKind, ObjectSection, ObjectSegment, ObjectSymbol,
    ObjectSymbolTable, RelocationTarget, SymbolKind,
};

use crate::error::Unreadable;
use crate::instruction::{Decode, Flow, Instruction, Target};
use crate::{aarch64, names, x86};

pub struct Function {
    pub name: String,
    pub address: u64,
    size: u64,
}

/// The function that a call reaches.
#[derive(Clone, Copy)]
pub enum Callee<'a> {
    Defined(&'a Function),
    /// A function of a shared library.
    Imported(&'a str),
    Unknown,
}

/// The name of a call whose target only the running program knows.
pub const INDIRECT: &str = "a function pointer or `dyn` method";

impl<'a> Callee<'a> {
    pub fn name(self) -> &'a str {
        match self {
            Self::Defined(function) => &function.name,
            Self::Imported(name) => name,
            Self::Unknown => INDIRECT,
        }
    }
}

enum Pointer {
    Address(u64),
    Import(String),
}

pub struct Binary<'a> {
    /// The functions, sorted by address. Functions that were merged share an address.
    pub functions: Vec<Function>,
    segments: Vec<(u64, &'a [u8])>,
    relocated: HashMap<u64, Pointer>,
    decode: Decode,
}

impl<'a> Binary<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Unreadable> {
        if bytes.starts_with(b"\0asm") {
            return Err(Unreadable::Processor("WebAssembly".into()));
        }
        use FileKind::*;
        match FileKind::parse(bytes) {
            Ok(Elf32 | Elf64 | MachO32 | MachO64 | Pe32 | Pe64) => {}
            Ok(MachOFat32 | MachOFat64) => {
                return Err(Unreadable::Processor("a universal binary".into()));
            }
            _ => return Err(Unreadable::NotBinary),
        }
        let file = object::File::parse(bytes).map_err(Unreadable::Damaged)?;
        if !matches!(file.kind(), ObjectKind::Executable | ObjectKind::Dynamic) {
            return Err(Unreadable::NotBinary);
        }
        let decode = match file.architecture() {
            Architecture::X86_64 => x86::decode,
            Architecture::Aarch64 => aarch64::decode,
            other => return Err(Unreadable::Processor(format!("{other:?}"))),
        };
        let segments = file.segments().map(|segment| Ok((segment.address(), segment.data()?)));
        let segments = segments.collect::<Result<_, _>>().map_err(Unreadable::Damaged)?;
        Ok(Self { functions: functions(&file), segments, relocated: relocations(&file), decode })
    }

    pub fn instructions(&self, function: &Function) -> Vec<Instruction> {
        let code = self.bytes_from(function.address);
        (self.decode)(code.get(..function.size as usize).unwrap_or(code), function.address)
    }

    /// The bytes from an address to the end of the segment that holds the address.
    pub fn bytes_from(&self, address: u64) -> &'a [u8] {
        let rest = |&(start, bytes): &(u64, &'a [u8])| {
            bytes.get(address.checked_sub(start)? as usize..).filter(|rest| !rest.is_empty())
        };
        self.segments.iter().find_map(rest).unwrap_or_default()
    }

    /// The value of the word at an address, once the program is loaded at its preferred base.
    pub fn word_at(&self, address: u64) -> Option<u64> {
        match self.relocated.get(&address) {
            Some(Pointer::Address(value)) => Some(*value),
            Some(Pointer::Import(_)) => None,
            None => self.bytes_from(address).first_chunk().copied().map(u64::from_le_bytes),
        }
    }

    pub fn function_at(&self, address: u64) -> Option<&Function> {
        let found = self.functions.binary_search_by_key(&address, |function| function.address);
        found.ok().map(|index| &self.functions[index])
    }

    /// The function that a direct call reaches, also through a stub of the PLT.
    pub fn callee_at(&self, address: u64) -> Callee<'_> {
        const STUB_BYTES: usize = 24;
        if let Some(function) = self.function_at(address) {
            return Callee::Defined(function);
        }
        let code = self.bytes_from(address);
        let stub = (self.decode)(&code[..code.len().min(STUB_BYTES)], address);
        match stub.iter().map(|it| &it.flow).find(|flow| !matches!(flow, Flow::Next)) {
            Some(Flow::Jump(Target::Slot(slot))) => self.callee_in(*slot),
            _ => Callee::Unknown,
        }
    }

    /// The function that a slot of the GOT, or of a vtable, points to.
    pub fn callee_in(&self, slot: u64) -> Callee<'_> {
        if let Some(Pointer::Import(name)) = self.relocated.get(&slot) {
            return Callee::Imported(name);
        }
        let function = self.word_at(slot).and_then(|address| self.function_at(address));
        function.map_or(Callee::Unknown, Callee::Defined)
    }
}

fn functions(file: &object::File<'_>) -> Vec<Function> {
    let is_code = |it: &object::Symbol<'_, '_>| it.kind() == SymbolKind::Text && it.is_definition();
    let symbols: Vec<_> = file.symbols().filter(is_code).collect();
    let mut starts: Vec<_> = symbols.iter().map(ObjectSymbol::address).collect();
    starts.sort_unstable();
    let function = |symbol: &object::Symbol<'_, '_>| {
        let address = symbol.address();
        // Only ELF gives sizes.
        let size = match symbol.size() {
            0 => {
                let section = file.section_by_index(symbol.section_index()?).ok()?;
                let next = starts.get(starts.partition_point(|&start| start <= address));
                let end = section.address().saturating_add(section.size());
                next.map_or(end, |&next| next.min(end)).saturating_sub(address)
            }
            size => size,
        };
        Some(Function { name: names::demangle(symbol.name().ok()?), address, size })
    };
    let mut functions: Vec<_> = symbols.iter().filter_map(function).collect();
    functions.sort_by_key(|function| function.address);
    functions
}

fn relocations(file: &object::File<'_>) -> HashMap<u64, Pointer> {
    let symbols = file.dynamic_symbol_table();
    let pointer = |(slot, relocation): (u64, object::Relocation)| {
        let pointer = match relocation.target() {
            RelocationTarget::Symbol(index) => {
                let symbol = symbols.as_ref()?.symbol_by_index(index).ok()?;
                match symbol.is_undefined() {
                    true => Pointer::Import(names::demangle(symbol.name().ok()?)),
                    false => Pointer::Address(symbol.address()),
                }
            }
            _ if relocation.has_implicit_addend() => return None,
            _ => Pointer::Address(relocation.addend().cast_unsigned()),
        };
        Some((slot, pointer))
    };
    file.dynamic_relocations().into_iter().flatten().filter_map(pointer).collect()
}
