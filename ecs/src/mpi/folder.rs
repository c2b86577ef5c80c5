//! The files of a checkpoint. `docs/reference/mpi.md` specifies the files, and every later release must read
//! them.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Error, ErrorKind};
use crate::save::write_file;

const FORMAT: u32 = 1;
const MANIFEST: &str = "checkpoint.json";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    format: u32,
    generation: u64,
    pub parts: Vec<PartDigest>,
}

/// The length and the hash of a part, which tell the part from any other file.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct PartDigest {
    bytes: u64,
    xxh3: String,
}

impl PartDigest {
    fn of(bytes: &[u8]) -> Self {
        Self { bytes: bytes.len() as u64, xxh3: format!("{:016x}", xxh3_64(bytes)) }
    }
}

#[derive(Clone, Copy)]
pub struct Folder<'a>(pub &'a Path);

impl Folder<'_> {
    fn part(self, generation: u64, rank: usize) -> PathBuf {
        self.0.join(format!("part-{generation}-{rank}.save"))
    }

    /// The parts in the folder, finished or not, with their generations.
    fn parts(self) -> io::Result<Vec<(u64, PathBuf)>> {
        let generation = |name: &str| {
            let (numbers, rest) = name.strip_prefix("part-")?.split_once(".save")?;
            let (generation, rank) = numbers.split_once('-')?;
            let is_ours =
                rank.parse::<usize>().is_ok() && (rest.is_empty() || rest.ends_with(".tmp"));
            generation.parse().ok().filter(|_| is_ours)
        };
        let mut parts = Vec::new();
        for entry in fs::read_dir(self.0)? {
            let entry = entry?;
            parts.extend(
                entry.file_name().to_str().and_then(generation).map(|it| (it, entry.path())),
            );
        }
        Ok(parts)
    }

    /// Makes the folder, and returns a generation that no file in the folder has.
    pub fn begin(self) -> Result<u64, Error> {
        let parts = fs::create_dir_all(self.0).and_then(|()| self.parts());
        let parts = parts.map_err(|why| problem(self.0, why))?;
        let latest = parts.iter().map(|(generation, _)| *generation).max().unwrap_or(0);
        latest.checked_add(1).ok_or_else(|| problem(self.0, "its generations have run out"))
    }

    pub fn write_part(
        self,
        generation: u64,
        rank: usize,
        bytes: &[u8],
    ) -> Result<PartDigest, Error> {
        let written = write_file(self.part(generation, rank), bytes);
        written.map_err(|why| Error::new(ErrorKind::Checkpoint, why))?;
        self.sync().map(|()| PartDigest::of(bytes)).map_err(|why| problem(self.0, why))
    }

    /// Syncs the folder, which puts the names of its files on the disk. [`write_file`] tries to do
    /// so too, but reports no failure.
    fn sync(self) -> io::Result<()> {
        use io::ErrorKind::{InvalidInput, Unsupported};
        // Other systems, and some file systems, have no such call.
        if !cfg!(unix) {
            return Ok(());
        }
        match fs::File::open(self.0)?.sync_all() {
            Err(why) if matches!(why.kind(), InvalidInput | Unsupported) => Ok(()),
            outcome => outcome,
        }
    }

    /// Makes these parts the checkpoint, in one step, and then removes the parts of older
    /// generations.
    pub fn commit(self, generation: u64, parts: Vec<PartDigest>) -> Result<(), Error> {
        for rank in 0..parts.len() {
            let path = self.part(generation, rank);
            fs::metadata(&path).map_err(|why| {
                problem(&path, format_args!("{why}; every rank must be given one shared folder"))
            })?;
        }
        let manifest = Manifest { format: FORMAT, generation, parts };
        let text = serde_json::to_string_pretty(&manifest).expect("it is plain data");
        write_file(self.0.join(MANIFEST), text + "\n")
            .map_err(|why| Error::new(ErrorKind::Checkpoint, why))?;
        // Until the rename is on the disk, a power cut can bring back the old manifest.
        self.sync().map_err(|why| {
            let outcome = "the new checkpoint is in place, but may not be on the disk";
            problem(self.0, format_args!("{why}; {outcome}, so the old parts are kept"))
        })?;
        // A failure is ignored: the checkpoint is whole either way, and the next checkpoint tries
        // again.
        for (_, path) in self.parts().into_iter().flatten().filter(|part| part.0 < generation) {
            let _ = fs::remove_file(path);
        }
        Ok(())
    }

    pub fn manifest(self) -> Result<Manifest, Error> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }

        let path = self.0.join(MANIFEST);
        let bytes = fs::read(&path).map_err(|why| match why.kind() {
            io::ErrorKind::NotFound => {
                let message = format_args!("there is no checkpoint in {}", self.0.display());
                Error::new(ErrorKind::NoCheckpoint, message)
            }
            _ => problem(&path, why),
        })?;
        let damaged = |why: &dyn Display| problem(&path, format_args!("it is damaged: {why}"));
        let Header { format } = serde_json::from_slice(&bytes).map_err(|why| damaged(&why))?;
        if format > FORMAT {
            let why = format_args!("its format {format} is newer than this program's {FORMAT}");
            return Err(problem(&path, why));
        }
        let manifest: Manifest = serde_json::from_slice(&bytes).map_err(|why| damaged(&why))?;
        if format == 0 || manifest.parts.is_empty() {
            return Err(damaged(&"it needs a format of 1 or more, and a part"));
        }
        let unlisted = self.part(manifest.generation, manifest.parts.len());
        if unlisted.exists() {
            return Err(damaged(&format_args!("it leaves out {}", unlisted.display())));
        }
        Ok(manifest)
    }

    /// Hands the bytes of a part to `load`.
    pub fn read_part(
        self,
        manifest: &Manifest,
        part: usize,
        load: impl FnOnce(&[u8]) -> Result<(), crate::Error>,
    ) -> Result<(), Error> {
        let path = self.part(manifest.generation, part);
        let bytes = fs::read(&path).map_err(|why| problem(&path, why))?;
        if PartDigest::of(&bytes) != manifest.parts[part] {
            return Err(problem(&path, "it is damaged, or belongs to another checkpoint"));
        }
        load(&bytes).map_err(|why| problem(&path, why))
    }
}

fn problem(path: &Path, why: impl Display) -> Error {
    Error::new(ErrorKind::Checkpoint, format_args!("can't use {}: {why}", path.display()))
}
