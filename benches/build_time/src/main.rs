//! Times the builds of the same generated programs on `ecs` and on bevy_ecs, and rewrites the
//! build times in docs/reference/performance.md.
//!
//! `cargo run -- ecs` or `cargo run -- bevy_ecs` measures one side, and only prints.

#[path = "../../peers/publish/src/page.rs"]
mod page;
mod program;
mod project;

use std::path::Path;
use std::{env, io};

use program::{Library, Size};
use project::{Mode, Project};

const SIZES: [Size; 2] =
    [Size { systems: 50, components: 26 }, Size { systems: 500, components: 256 }];

/// The most that our clean build may cost, as a share of bevy_ecs's.
const MOST_CLEAN_SHARE: f64 = 1.0 / 3.0;
/// The most that checking the large program may take, as a multiple of the small one.
const MOST_CHECK_GROWTH: f64 = 12.0;
/// The most that the large program may take in each of [`Mode::ALL`], as a multiple of bevy_ecs's time.
const MOST_LARGE_RATIOS: [f64; 3] = [1.8, 0.8, 0.8];

struct Times {
    clean_cpu_seconds: f64,
    /// For each of [`SIZES`], the seconds for each of [`Mode::ALL`].
    seconds: Vec<Vec<f64>>,
    /// What the program of each size printed.
    outputs: Vec<String>,
}

impl Times {
    fn check_growth(&self) -> f64 {
        self.seconds[1][Mode::Check as usize] / self.seconds[0][Mode::Check as usize]
    }
}

fn main() -> io::Result<()> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    if let Some(name) = env::args().nth(1) {
        let library = Library::ALL.into_iter().find(|library| library.name() == name);
        let library =
            library.ok_or_else(|| io::Error::other("name `ecs`, `bevy_ecs` or nothing"))?;
        return measure(here, library).map(drop);
    }

    let (ours, bevy) = (measure(here, Library::Ours)?, measure(here, Library::Bevy)?);
    assert_eq!(ours.outputs, bevy.outputs, "the two libraries' programs don't do the same thing");
    let section = format!("{}\n\n{}", page::machine(), table(&ours, &bevy));
    println!("\n{section}");
    page::replace_section(
        &here.join("../../docs/reference/performance.md"),
        "build-times",
        &section,
    )
}

fn measure(here: &Path, library: Library) -> io::Result<Times> {
    let name = library.name();
    let project = Project::create(here, library)?;
    let minimal = program::source(library, Size { systems: 1, components: 3 });
    let clean_cpu_seconds = project.clean_build_cpu_seconds(&minimal)?;
    println!("{name}: clean debug build of a minimal program: {clean_cpu_seconds:.1} CPU seconds");
    project.build_dependencies()?;

    let mut times = Times { clean_cpu_seconds, seconds: Vec::new(), outputs: Vec::new() };
    for size in SIZES {
        let source = program::source(library, size);
        let time = |mode: Mode| {
            let seconds = project.seconds_to_build(&source, mode)?;
            println!("{name}: {size}, {}: {seconds:.2} s", mode.name());
            Ok(seconds)
        };
        times.seconds.push(Mode::ALL.into_iter().map(time).collect::<io::Result<_>>()?);
        times.outputs.push(project.run()?);
    }
    println!("{name}: checking the large program takes {:.1}x the small one", times.check_growth());
    Ok(times)
}

fn table(ours: &Times, bevy: &Times) -> String {
    let row = |label: &str, target: String, cell: &dyn Fn(&Times) -> String| {
        [label.into(), cell(ours), cell(bevy), target]
    };
    let judge = |target: &str, met| format!("{target}: {}", if met { "met" } else { "missed" });

    let clean_is_met = ours.clean_cpu_seconds <= MOST_CLEAN_SHARE * bevy.clean_cpu_seconds;
    let mut rows = vec![row(
        "minimal program, clean debug build with dependencies",
        judge("at most a third of bevy_ecs's", clean_is_met),
        &|times| format!("{:.1} CPU s", times.clean_cpu_seconds),
    )];
    for (index, size) in SIZES.iter().enumerate() {
        rows.extend(Mode::ALL.map(|mode| {
            let seconds = |times: &Times| times.seconds[index][mode as usize];
            let target = if index == SIZES.len() - 1 {
                let most = MOST_LARGE_RATIOS[mode as usize];
                judge(&format!("at most {most}x bevy_ecs's"), seconds(ours) <= most * seconds(bevy))
            } else {
                "–".into()
            };
            let cell = |times: &Times| format!("{:.2} s", seconds(times));
            row(&format!("{size}, {}", mode.name()), target, &cell)
        }));
    }
    rows.push(row(
        "`cargo check`, the large program against the small one",
        judge(&format!("at most {MOST_CHECK_GROWTH}x"), ours.check_growth() <= MOST_CHECK_GROWTH),
        &|times| format!("{:.1}x", times.check_growth()),
    ));
    page::table(["Build", Library::Ours.name(), Library::Bevy.name(), "Target"], &rows)
}
