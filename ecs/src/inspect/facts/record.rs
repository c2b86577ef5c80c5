//! Writing one record, at compile time.

/// The digit is the version of the fields. `bin/ecs-report/facts.rs` reads them.
const MAGIC: &[u8] = b"\x7fecs-facts/1";
const SEPARATOR: u8 = 0x1f;
const CAPACITY: usize = 4096;

/// A record that is being written. Fields that don't fit are left out.
pub struct FactRecord {
    bytes: [u8; CAPACITY],
    pub len: usize,
}

impl FactRecord {
    pub const fn new(kind: &str) -> Self {
        let mut record = Self { bytes: [0; CAPACITY], len: MAGIC.len() };
        record.bytes.split_at_mut(MAGIC.len()).0.copy_from_slice(MAGIC);
        record.text(kind);
        record
    }

    pub const fn text(&mut self, text: &str) {
        self.field(text.as_bytes());
    }

    /// Writes the low 32 bits, in hexadecimal.
    pub const fn number(&mut self, mut number: u64) {
        let (mut digits, mut at) = ([b'0'; 8], 8);
        while at > 0 && number != 0 {
            at -= 1;
            digits[at] = b"0123456789abcdef"[number as usize % 16];
            number /= 16;
        }
        self.field(&digits);
    }

    const fn field(&mut self, field: &[u8]) {
        let (start, end) = (self.len + 1, self.len + 1 + field.len());
        if end < CAPACITY {
            self.bytes[self.len] = SEPARATOR;
            self.bytes.split_at_mut(end).0.split_at_mut(start).1.copy_from_slice(field);
            self.len = end;
        }
    }

    pub const fn first<const N: usize>(&self) -> [u8; N] {
        *self.bytes.first_chunk().expect("no size is above the capacity")
    }
}

/// The body of a [`KeepAlive`](crate::meta::KeepAlive). An array's length can't depend on a type parameter, so the record
/// takes the first of a few sizes that leaves room for its zero byte.
macro_rules! embed {
    ($record:expr) => {
        core::hint::black_box::<&[u8]>(
            const {
                match $record {
                    record @ FactRecord { len: ..64, .. } => &record.first::<64>() as &[u8],
                    record @ FactRecord { len: ..128, .. } => &record.first::<128>() as &[u8],
                    record @ FactRecord { len: ..256, .. } => &record.first::<256>() as &[u8],
                    record @ FactRecord { len: ..1024, .. } => &record.first::<1024>() as &[u8],
                    record => &record.first::<4096>() as &[u8],
                }
            },
        )
    };
}

pub(super) use embed;
