//! Compact saves made from `docs/reference/format.md` alone, with a good checksum whatever is in them.

use serde::Serialize;

pub fn mix(a: u64, b: u64) -> u64 {
    let x = a.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(b);
    let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// Sets the length and the checksum.
pub fn seal(file: &mut [u8]) {
    let len = file.len();
    file[12..20].copy_from_slice(&(len as u64).to_le_bytes());
    let (checked, checksum) = file.split_at_mut(len - 8);
    checksum.copy_from_slice(&xxhash_rust::xxh3::xxh3_64(checked).to_le_bytes());
}

/// A node of a type tree: its kind, and the number, the name and the node of each edge.
pub type Node<'a> = (u32, &'a [(u32, &'a str, u32)]);

pub const U32: u32 = 8;

#[derive(Default, Serialize)]
pub struct Directory {
    pub ticks: u64,
    pub elapsed: (u64, u32),
    pub slots: u32,
    pub free: Vec<(u32, u32)>,
    pub tables: Vec<Vec<&'static str>>,
    pub notes: Vec<()>,
    pub progress: Vec<()>,
    pub generations: Vec<u32>,
    pub rows: Vec<Vec<(u32, u32)>>,
    pub sections: Vec<Section>,
}

#[derive(Clone, Default, Serialize)]
pub struct Section {
    pub kind: u32,
    pub name: &'static str,
    pub version: u32,
    pub shape: u64,
    pub holders: Option<Vec<u32>>,
    pub disabled: Vec<u32>,
    pub links: Vec<(u32, u32)>,
    pub bytes: u64,
}

impl Section {
    /// For a component that wraps a `u32`, with values below 128.
    pub fn numbers(name: &'static str, count: u64) -> Self {
        let shape = mix(0, 9).wrapping_mul(count);
        Self { name, version: 1, shape, bytes: count, ..Self::default() }
    }

    pub fn links(name: &'static str, links: &[(u32, u32)]) -> Self {
        Self { kind: 1, name, version: 1, links: links.into(), ..Self::default() }
    }
}

impl Directory {
    /// This many entities, in one table with one component.
    pub fn table(name: &'static str, count: u32) -> Self {
        Self {
            slots: count,
            tables: vec![vec![], vec![name]],
            generations: vec![1; count as usize],
            rows: vec![vec![], vec![(0, count)]],
            sections: vec![Section::numbers(name, count.into())],
            ..Self::default()
        }
    }

    pub fn file(&self, values: &[u8]) -> Vec<u8> {
        let (length, directory) = (values.len() as u64, postcard::to_stdvec(self).unwrap());
        let start = b"\x89ECSW\r\n\x1a\x01\0\0\0";
        let mut file =
            [&start[..], &[0; 8], &length.to_le_bytes(), values, &directory, &[0; 8]].concat();
        seal(&mut file);
        file
    }

    /// A file of format 2, for a directory with one section.
    pub fn described(&self, values: &[u8], tree: &[Node], tagged_bytes: u64) -> Vec<u8> {
        let descriptions = postcard::to_stdvec(&vec![(tree, tagged_bytes)]).unwrap();
        let mut file = self.file(&[values, &descriptions].concat());
        file[8] = 2;
        seal(&mut file);
        file
    }
}

#[test]
fn the_library_writes_what_the_specification_says() {
    use super::forms::schema;
    use super::game::Fuse;
    schema!(Small: components(Fuse));
    let mut world = ecs::World::<Small>::new();
    world.spawn_batch([Fuse(5), Fuse(6)]);
    let tree: &[Node] = &[(U32, &[])];
    assert_eq!(world.to_bytes().unwrap(), Directory::table("Fuse", 2).described(&[5, 6], tree, 0));
    let first_format = ecs::World::<Small>::from_bytes(&Directory::table("Fuse", 2).file(&[5, 6]));
    assert_eq!(first_format.unwrap().checksum(), world.checksum());

    let name = b"Fuse".iter().fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    let entities = [(1, 5), (1 << 32 | 1, 6)];
    let sum = |term: &dyn Fn(u64, u64) -> u64| {
        entities.iter().fold(0_u64, |sum, &(bits, fuse)| sum.wrapping_add(term(bits, mix(9, fuse))))
    };
    let checksum =
        sum(&|bits, digest| mix(1, bits).wrapping_add(mix(mix(mix(0, name), bits), digest)));
    assert_eq!(world.checksum(), Ok(checksum));
    assert_eq!(
        serde_json::to_value(&world).unwrap()["checksums"]["Fuse"],
        format!("{:016x}", sum(&mix))
    );
}
