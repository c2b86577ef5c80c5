use std::fs;
use std::path::Path;
use std::process::Command;

use ecs::mpi::{Cluster, ErrorKind, GlobalId, Mail};

use crate::job::{assert_fails, on_ranks};
use crate::line::*;
use crate::pond::Run;

fn files(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_run_goes_on_from_a_checkpoint_on_any_number_of_ranks() {
    const SIZES: [usize; 6] = [4, 4, 3, 1, 2, 5];
    on_ranks(&SIZES, |cluster, folder| {
        let mut run = Run::new(&cluster);
        let job = match run.shard.restore(&mut run.world, folder) {
            Err(error) if error.kind() == ErrorKind::NoCheckpoint => 1,
            restored => {
                restored.unwrap();
                let manifest = fs::read(folder.join("checkpoint.json")).unwrap();
                let manifest: serde_json::Value = serde_json::from_slice(&manifest).unwrap();
                manifest["generation"].as_u64().unwrap() + 1
            }
        };
        assert_eq!(SIZES[job as usize - 1], cluster.size());
        let run = run.advance(4);
        assert_eq!(run.fish(), Run::new(&Cluster::alone()).advance(4 * job).fish());
        run.shard.checkpoint(&run.world, folder).unwrap();
        assert_eq!(files(folder).len(), cluster.size() + 1);
    });
}

#[test]
fn a_checkpoint_that_fails_on_one_rank_leaves_the_old_one() {
    on_ranks(&[3], |cluster, folder| {
        let ((mut world, mut shard), rank) = (line(&cluster), cluster.rank());
        let (shared, private) = (folder.join("shared"), folder.join(format!("private-{rank}")));
        world.try_spawn(named(rank as u64, seat(rank, []))).unwrap();
        shard.checkpoint(&world, &shared).unwrap();

        world.clear();
        let own = if rank == 2 { &private } else { &shared };
        assert_fails(
            shard.checkpoint(&world, own),
            ErrorKind::Checkpoint,
            "on rank 2: can't write",
        );
        fs::create_dir(&private).unwrap();
        assert_fails(shard.checkpoint(&world, own), ErrorKind::Checkpoint, "one shared folder");

        shard.restore(&mut world, &shared).unwrap();
        assert!(world.len() == 1 && find(&world, rank as u64).is_some());
        shard.checkpoint(&world, &shared).unwrap();
        assert_eq!(
            files(&shared),
            ["checkpoint.json", "part-4-0.save", "part-4-1.save", "part-4-2.save"]
        );
    });
}

/// The test runs itself under `strace`, which fails the folder's syncs from the first on, then from
/// the second on, and so forth.
#[test]
fn the_old_parts_stay_if_the_folder_fails_to_sync() {
    const CHILD: &str = "ECS_TEST_FOLDER_TO_CHECKPOINT";
    let cluster = Cluster::alone();
    let (mut world, mut shard) = line(&cluster);
    if let Some(folder) = std::env::var_os(CHILD) {
        return println!("{:?}", shard.checkpoint(&world, folder));
    }
    let mut has_failed_late = false;
    for first_failure in 1.. {
        let folder = tempfile::tempdir().unwrap();
        let folder = &folder.path().canonicalize().unwrap();
        shard.checkpoint(&world, folder).unwrap();
        let output = Command::new("strace")
            .args(["--follow-forks", "--trace=fsync", "--trace-path"])
            .arg(folder)
            .arg(format!("--inject=fsync:error=EIO:when={first_failure}+"))
            .arg(std::env::current_exe().unwrap())
            .args(["the_old_parts_stay_if_the_folder_fails_to_sync", "--nocapture"])
            .env(CHILD, folder)
            .output()
            .expect("`.ci/mpi install` installs strace");
        let [out, err] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        assert!(output.status.success(), "{out}\n{err}");
        shard.restore(&mut world, folder).unwrap();
        if !err.contains("INJECTED") {
            assert_eq!(files(folder), ["checkpoint.json", "part-2-0.save"]);
            break;
        }
        assert!(out.contains("Input/output error"), "{out}");
        assert!(folder.join("part-1-0.save").exists());
        has_failed_late |= out.contains("the new checkpoint is in place");
    }
    assert!(has_failed_late);
}

#[test]
fn resources_that_differ_restore_only_on_the_same_number_of_ranks() {
    on_ranks(&[2, 1, 3], |cluster, folder| {
        let (mut world, mut shard) = line(&cluster);
        if cluster.size() == 2 {
            world.resource_mut::<Score>().0 = cluster.rank() as u64;
            shard.checkpoint(&world, folder).unwrap();
            world.resource_mut::<Score>().0 = 9;
            shard.restore(&mut world, folder).unwrap();
            assert_eq!(world.resource::<Score>().0, cluster.rank() as u64);
        } else {
            let text = "only on the 2 ranks that wrote it, since `Score` differs";
            assert_fails(shard.restore(&mut world, folder), ErrorKind::Checkpoint, text);
        }
    });
}

#[test]
fn damage_is_named_and_other_files_are_left_alone() {
    let (cluster, folder) = (Cluster::alone(), tempfile::tempdir().unwrap());
    let (folder, (mut world, mut shard)) = (folder.path(), line(&cluster));
    world.try_spawn(named(1, seat(0, []))).unwrap();
    assert_fails(shard.restore(&mut world, folder), ErrorKind::NoCheckpoint, "no checkpoint");
    fs::write(folder.join("part-0-0.save.txt"), "notes").unwrap();
    shard.checkpoint(&world, folder).unwrap();
    assert_eq!(files(folder), ["checkpoint.json", "part-0-0.save.txt", "part-1-0.save"]);

    let other_world = ecs::World::<Line>::new().to_bytes().unwrap();
    for (file, contents, text) in [
        ("checkpoint.json", &b"{"[..], "damaged"),
        ("checkpoint.json", br#"{"format":2}"#, "format 2 is newer"),
        ("checkpoint.json", br#"{"format":1,"generation":1,"parts":[]}"#, "damaged"),
        ("part-1-0.save", b"", "damaged"),
        ("part-1-0.save", &other_world, "another checkpoint"),
    ] {
        let path = folder.join(file);
        let intact = fs::read(&path).unwrap();
        fs::write(&path, contents).unwrap();
        assert_fails(shard.restore(&mut world, folder), ErrorKind::Checkpoint, text);
        fs::write(&path, intact).unwrap();
    }
    shard.restore(&mut world, folder).unwrap();
    assert!(find(&world, 1).is_some());
}

/// The folder was written by two ranks in format 1. Never write it again.
#[test]
fn a_checkpoint_in_format_1_still_opens() {
    on_ranks(&[2, 3], |cluster, _| {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("mpi/format-1");
        let ((mut world, mut shard), rank) = (line(&cluster), cluster.rank());
        shard.restore(&mut world, folder).unwrap();
        assert_eq!((world.resource::<Score>().0, world.len()), (42, usize::from(rank < 2)));
        for (id, name) in &world.view::<(&GlobalId, &Name)>() {
            assert_eq!(
                (*id, &name.0),
                (GlobalId::new(1).child(rank as u64), &format!("child {rank}"))
            );
            assert!(world.resource::<Mail<u8>>().to(*id).eq(&[7]));
        }
    });
}
