use std::env;
use std::path::Path;
use std::process::Command;

use ecs::mpi::{Cluster, Error, ErrorKind};

const FOLDER: &str = "ECS_TEST_JOB_FOLDER";
const FINISHED: &str = "this rank has finished";

/// Runs `body` on every rank of a job of each size in turn, all on this machine. The jobs share
/// an empty folder. Call it once, straight from a test.
pub fn on_ranks<F: Fn(Cluster, &Path)>(sizes: &[usize], body: F) {
    launch::<F>(sizes, |folder| body(Cluster::join().unwrap(), folder));
}

/// As [`on_ranks`], for ranks that start MPI themselves.
pub fn before_joining<F: Fn(&Path)>(sizes: &[usize], body: F) {
    launch::<F>(sizes, body);
}

/// `F` is the type of a closure in the test, which has the test's name.
fn launch<F>(sizes: &[usize], body: impl Fn(&Path)) {
    if let Some(folder) = env::var_os(FOLDER) {
        body(folder.as_ref());
        return println!("{FINISHED}");
    }
    let (_, test) = std::any::type_name::<F>().split_once("::").unwrap();
    let folder = tempfile::tempdir().unwrap();
    for &size in sizes {
        let output = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.ci/mpiexec"))
            .args([library(), "-n", &size.to_string()])
            .arg(env::current_exe().unwrap())
            .args(["--exact", test.trim_end_matches("::{{closure}}"), "--nocapture"])
            .env(FOLDER, folder.path())
            .output()
            .unwrap();
        let [out, err] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        let has_passed = output.status.success() && out.matches(FINISHED).count() == size;
        assert!(has_passed, "on {size} ranks:\n{out}\n{err}");
    }
}

/// Debian's name for the library that the tests are linked with.
fn library() -> &'static str {
    let version = mpi::environment::library_version().unwrap();
    let library = if version.contains("Open MPI") { "openmpi" } else { "mpich" };
    if let Some((_, wanted)) = env::var("MPICC").unwrap_or_default().split_once("mpicc.") {
        assert_eq!(library, wanted, "after a change of `MPICC`, run `cargo clean -p mpi-sys`");
    }
    library
}

#[track_caller]
pub fn assert_fails<T>(outcome: Result<T, Error>, kind: ErrorKind, text: &str) {
    let error = outcome.err().expect("it should fail");
    assert!(error.kind() == kind && error.to_string().contains(text), "{error:?}");
}
