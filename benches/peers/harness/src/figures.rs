//! Measured values, and the file that carries them from a benchmark to the docs.

use std::{env, fs, io, path::Path};

use crate::{Contender, library, variant};

/// Names the file to which a benchmark saves its figures. Unset, it only prints them.
pub const RESULTS_FILE_VARIABLE: &str = "BENCH_RESULTS_FILE";

/// One measurement of one contender.
#[derive(Clone, Debug)]
pub struct Figure {
    /// What was measured.
    pub workload: String,
    /// The crate that it was measured on.
    pub library: String,
    /// Which of that crate's contenders.
    pub variant: String,
    /// Seconds a run, unless the workload counts something else.
    pub value: f64,
}

impl Figure {
    /// A measurement of `contender`.
    pub fn new(workload: &str, contender: &Contender, value: f64) -> Self {
        let (library, variant) = (contender.library.into(), contender.variant.clone());
        Self { workload: workload.into(), library, variant, value }
    }

    /// The library, with the variant unless that is the default.
    pub fn contender(&self) -> String {
        match self.variant.as_str() {
            variant::DEFAULT => self.library.clone(),
            variant => format!("{} ({variant})", self.library),
        }
    }

    fn parse(line: &str) -> Option<Self> {
        let mut cells = line.split('\t').map(String::from);
        Some(Self {
            workload: cells.next()?,
            library: cells.next()?,
            variant: cells.next()?,
            value: cells.next()?.parse().ok()?,
        })
    }
}

/// Everything that one process measured.
#[derive(Default)]
pub struct Figures(Vec<Figure>);

impl Figures {
    /// Adds a figure.
    pub fn push(&mut self, figure: Figure) {
        self.0.push(figure);
    }

    /// The figures, in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = &Figure> {
        self.0.iter()
    }

    /// The lowest figure of a workload among those that `accept` takes.
    pub fn lowest(&self, workload: &str, accept: impl Fn(&Figure) -> bool) -> Option<&Figure> {
        let candidates = self.iter().filter(|it| it.workload == workload && accept(it));
        candidates.min_by(|a, b| a.value.total_cmp(&b.value))
    }

    /// Our figure for one variant of a workload.
    pub fn ours(&self, workload: &str, variant: &str) -> Option<&Figure> {
        self.lowest(workload, |it| it.library == library::OURS && it.variant == variant)
    }

    /// Each of our figures that has a twin kept on one thread, with its speed relative to the twin.
    pub fn against_one_thread(&self) -> impl Iterator<Item = (&Figure, f64)> {
        self.iter().filter(|it| it.library == library::OURS).filter_map(|figure| {
            let twin = self.ours(&figure.workload, &variant::on_one_thread(&figure.variant))?;
            Some((figure, twin.value / figure.value))
        })
    }

    /// Writes the file that [`RESULTS_FILE_VARIABLE`] names, if it is set.
    pub fn save_if_asked(&self) -> io::Result<()> {
        let Some(path) = env::var_os(RESULTS_FILE_VARIABLE) else {
            return Ok(());
        };
        let line = |it: &Figure| {
            format!("{}\t{}\t{}\t{}\n", it.workload, it.library, it.variant, it.value)
        };
        fs::write(path, self.iter().map(line).collect::<String>())
    }

    /// Reads what [`Self::save_if_asked`] wrote.
    pub fn load(path: &Path) -> io::Result<Self> {
        let parse = |line| {
            Figure::parse(line).ok_or_else(|| io::Error::other(format!("not a figure: {line}")))
        };
        fs::read_to_string(path)?.lines().map(parse).collect::<Result<_, _>>().map(Self)
    }
}

/// Microseconds, to at least three significant digits.
pub fn format_time(seconds: f64) -> String {
    let micros = seconds * 1e6;
    let decimals = (2.0 - micros.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{micros:.decimals$} µs")
}
