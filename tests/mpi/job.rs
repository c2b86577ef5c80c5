use std::env;
use std::path::Path;
use std::process::Command;

use ecs::mpi::{Cluster, Error, ErrorKind};

const FOLDER: &str = "ECS_TEST_JOB_FOLDER";
const FINISHED: &str = "this rank has finished";

/// Runs `body` on every rank of a job of each size in turn, all on this machine. The jobs share
/// an empty folder. Call it once, straight from a test.
pub fn on_ranks<F: Fn(Cluster, &Path)>(sizes: &[usize], body: F) {
    if let Some(folder) = env::var_os(FOLDER) {
        body(Cluster::join().unwrap(), folder.as_ref());
        return println!("{FINISHED}");
    }
    let (_, test) = std::any::type_name::<F>().split_once("::").unwrap();
    let folder = tempfile::tempdir().unwrap();
    for &size in sizes {
        let output = Command::new("mpiexec.mpich")
            .args(["-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo"])
            .args(["-n", &size.to_string()])
            .arg(env::current_exe().unwrap())
            .args(["--exact", test.trim_end_matches("::{{closure}}"), "--nocapture"])
            .envs([("UCX_TLS", "self,sm"), ("MPIEXEC_TIMEOUT", "120")])
            .env(FOLDER, folder.path())
            .output()
            .expect("`.ci/mpi install` installs MPICH");
        let [out, err] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        let has_passed = output.status.success() && out.matches(FINISHED).count() == size;
        assert!(has_passed, "on {size} ranks:\n{out}\n{err}");
    }
}

#[track_caller]
pub fn assert_fails<T>(outcome: Result<T, Error>, kind: ErrorKind, text: &str) {
    let error = outcome.err().expect("it should fail");
    assert!(error.kind() == kind && error.to_string().contains(text), "{error:?}");
}
