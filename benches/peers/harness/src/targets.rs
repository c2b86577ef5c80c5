//! How much faster than the peers each workload should be, and whether it is.

use crate::variant::{
    CLONE_FROM, DEFAULT, IN_CODE, ONE_THREAD, PLAIN_SPRING, SPLIT, WHOLE, on_one_thread,
};
use crate::{Figure, Figures, Workload, format_time, library};

/// Times within this factor of each other are a tie.
pub const TIE: f64 = 1.1;

/// One row of the comparison.
#[derive(Clone, Copy)]
pub struct Target {
    /// What is compared.
    pub workload: Workload,
    /// The least that the peer's time over ours should be. A row without one is only published.
    pub ratio: Option<f64>,
    /// Our layout. Without one, the fastest counts and the default is shown beside it.
    layout: Option<&'static str>,
    /// The peers that count. If it is empty, all do.
    peers: &'static [&'static str],
    /// A variant of ours that takes the place of the peers.
    yardstick: Option<&'static str>,
}

/// Every row, in the published order.
pub const TARGETS: &[Target] = &[
    Target::new(Workload::SmallFrame, 1.0).layout(DEFAULT),
    Target::new(Workload::SmallFrame, 2.0).layout(SPLIT),
    Target::new(Workload::LargeFrame, 1.0).layout(DEFAULT),
    Target::new(Workload::LargeFrame, 2.0).layout(SPLIT),
    Target::new(Workload::ForLoop, 4.0),
    Target::new(Workload::ForLoopWide, 4.0),
    Target::new(Workload::EnumField, 0.95).layout(DEFAULT),
    Target::new(Workload::EnumField, 3.0).layout(SPLIT),
    Target::new(Workload::OptionField, 0.95).layout(DEFAULT),
    Target::new(Workload::OptionField, 2.0).layout(SPLIT),
    Target::new(Workload::Toggled, 0.95),
    Target::new(Workload::WithoutSparse, 0.8),
    Target::new(Workload::TrackedWrite, 1.2),
    Target::new(Workload::MayDespawn, 2.5),
    Target::new(Workload::MaySend, 2.5),
    Target::new(Workload::ScalarAssert, 0.95),
    Target::new(Workload::ScalarLookup, 0.95),
    Target::new(Workload::ScalarResult, 0.95),
    Target::new(Workload::RareBranch, 0.8),
    // Within 1.1x of its time.
    Target::new(Workload::FusedMultiply, 0.91).layout(DEFAULT).against_our(PLAIN_SPRING),
    Target::new(Workload::HelperCall, 0.3),
    Target::new(Workload::SmallTables, 1.0),
    Target::new(Workload::Chain, 3.5),
    Target::new(Workload::ManyWorlds, 1.0),
    Target::new(Workload::SmallWolfSheep, 1.3),
    Target::new(Workload::LargeWolfSheep, 1.3),
    Target::new(Workload::SmallSchelling, 1.5),
    Target::new(Workload::LargeSchelling, 1.5),
    Target::new(Workload::SmallFlocking, 1.5),
    Target::new(Workload::LargeFlocking, 1.5),
    Target::new(Workload::HugeFlocking, 2.0),
    Target::new(Workload::NBody, 2.5),
    Target::new(Workload::Particles, 5.0),
    Target { ratio: None, ..Target::new(Workload::WithinRadius, 0.0) },
    Target { ratio: None, ..Target::new(Workload::NearestEight, 0.0) },
    Target::new(Workload::SimpleInsert, 1.2),
    Target::new(Workload::SimpleIter, 2.5),
    Target::new(Workload::FragIter, 1.0),
    Target::new(Workload::Schedule, 1.1),
    Target::new(Workload::HeavyCompute, 0.95),
    Target::new(Workload::AddRemove, 2.0),
    Target::new(Workload::AddRemoveTable, 1.5),
    Target::new(Workload::SimpleIterMillion, 1.1),
    Target::new(Workload::HotField, 6.0),
    Target::new(Workload::Steer, 4.0),
    Target::new(Workload::Bounce, 2.5),
    Target::new(Workload::SteerGlam, 3.0),
    Target::new(Workload::MoveTransform, 2.0),
    Target::new(Workload::OpaqueCall, 0.95).layout(WHOLE),
    Target { ratio: None, ..Target::new(Workload::OpaqueCall, 0.0).layout(DEFAULT) },
    Target::new(Workload::RandomGet, 0.9).layout(WHOLE),
    Target::new(Workload::RandomGet, 0.6).layout(DEFAULT),
    Target::new(Workload::Churn, 0.8).layout(WHOLE).against(&["gecs"]),
    Target::new(Workload::Churn, 2.0).layout(DEFAULT).against(&["hecs"]),
    // hecs and gecs count too, though they have no scheduler and their loops are called by hand.
    Target::new(Workload::ManySystems, 2.0),
    Target::new(Workload::Commands, 3.0),
    Target::new(Workload::MixedCommands, 2.0),
    Target::new(Workload::Observers, 2.0),
    Target::new(Workload::ChangedPercent, 2.0),
    Target::new(Workload::Snapshot, 3.0),
    Target::new(Workload::Save, 2.0),
    Target::new(Workload::Load, 2.0),
    Target::new(Workload::TreeBuild, 1.5),
    Target::new(Workload::TreePropagate, 1.5),
    Target::new(Workload::TreeDespawn, 1.5),
    // Within 2x of its time.
    Target::new(Workload::TemplateSpawn, 0.5).layout(DEFAULT).against_our(IN_CODE),
    Target::new(Workload::TemplateTree, 0.5).layout(DEFAULT).against_our(IN_CODE),
    Target::new(Workload::FastChecksum, 0.5).layout(DEFAULT).against_our(CLONE_FROM),
    Target {
        ratio: None,
        ..Target::new(Workload::Checksum, 0.0).layout(DEFAULT).against_our(CLONE_FROM)
    },
];

impl Target {
    const fn new(workload: Workload, ratio: f64) -> Self {
        Self { workload, ratio: Some(ratio), layout: None, peers: &[], yardstick: None }
    }

    const fn layout(self, layout: &'static str) -> Self {
        Self { layout: Some(layout), ..self }
    }

    const fn against(self, peers: &'static [&'static str]) -> Self {
        Self { peers, ..self }
    }

    const fn against_our(self, variant: &'static str) -> Self {
        Self { yardstick: Some(variant), ..self }
    }

    /// Whether the row only iterates. Those must also hold their own when everyone has AVX2.
    pub fn is_iteration(&self) -> bool {
        use Workload::*;
        let loops = [SimpleIter, FragIter, Schedule, HeavyCompute, SimpleIterMillion, ManySystems];
        let kernels = [HotField, Steer, Bounce, SteerGlam, MoveTransform, OpaqueCall];
        self.ratio.is_some() && loops.iter().chain(&kernels).any(|&it| it == self.workload)
    }

    /// How this row came out, if its workload was run.
    pub fn outcome<'a>(&self, figures: &'a Figures) -> Option<Outcome<'a>> {
        let workload = self.workload.name();
        let ours = figures.lowest(workload, |it| {
            it.library == library::OURS
                && !it.variant.ends_with(ONE_THREAD)
                && self.layout.is_none_or(|layout| it.variant == layout)
        })?;
        let peer = match self.yardstick {
            Some(variant) => figures.ours(workload, variant),
            None => figures.lowest(workload, |it| {
                let name = it.library.as_str();
                ![library::OURS, library::PLAIN].contains(&name)
                    && (self.peers.is_empty() || self.peers.contains(&name))
            }),
        }?;
        let default = figures.ours(workload, DEFAULT).filter(|_| ours.variant != DEFAULT);
        // Only in heavy_compute do the peers spread a loop over threads. Elsewhere, a lead that we
        // owe to a second thread must show as such.
        let one_thread = figures.ours(workload, &on_one_thread(&ours.variant)).filter(|twin| {
            self.workload != Workload::HeavyCompute && twin.value > ours.value * TIE
        });
        Some(Outcome {
            ours,
            peer,
            ratio: peer.value / ours.value,
            default_ratio: default.map(|default| peer.value / default.value),
            one_thread_ratio: one_thread.map(|twin| peer.value / twin.value),
        })
    }
}

/// The two contenders that a [`Target`] compares.
pub struct Outcome<'a> {
    /// Our figure.
    pub ours: &'a Figure,
    /// The fastest of the peers that count, or our own yardstick.
    pub peer: &'a Figure,
    /// The peer's time over ours.
    pub ratio: f64,
    /// The ratio of our default layout, where `ours` needed an option.
    pub default_ratio: Option<f64>,
    /// Our ratio on one thread, where `ours` gained from more.
    pub one_thread_ratio: Option<f64>,
}

impl Outcome<'_> {
    /// The workload, with the option that our figure needed.
    pub fn label(&self) -> String {
        match self.ours.variant.as_str() {
            DEFAULT => self.ours.workload.clone(),
            layout => format!("{} ({layout})", self.ours.workload),
        }
    }

    /// The ratio, with the default layout's and the single thread's beside it.
    pub fn ratios(&self) -> String {
        let aside = |name, ratio: Option<f64>| {
            ratio.map_or(String::new(), |ratio| format!(" ({name} {ratio:.2}x)"))
        };
        let default = aside(DEFAULT, self.default_ratio);
        format!("{:.2}x{default}{}", self.ratio, aside(ONE_THREAD, self.one_thread_ratio))
    }
}

/// The geometric means of the ordinary workloads' ratios, each with its label: with no option, and
/// with the best layout. A workload counts once, and not at all if its yardstick is our own.
///
/// There are none unless all of those workloads were run.
pub fn ordinary_means(figures: &Figures) -> Option<[(&'static str, f64); 2]> {
    let (mut defaults, mut bests) = (Vec::new(), Vec::new());
    for &workload in Workload::ORDINARY {
        let target = TARGETS.iter().find(|target| target.workload == workload)?;
        if target.yardstick.is_none() {
            let best = Target { layout: None, ..*target }.outcome(figures)?;
            defaults.push(best.default_ratio.unwrap_or(best.ratio));
            bests.push(best.ratio);
        }
    }
    let mean = |ratios: Vec<f64>| ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    Some([
        ("geometric mean, no option", mean(defaults)),
        ("geometric mean, best layout", mean(bests)),
    ])
}

/// Prints the [`ordinary_means`], if there are any.
pub fn print_ordinary_means(figures: &Figures) {
    for (label, mean) in ordinary_means(figures).into_iter().flatten() {
        println!("ordinary code, {label}: {mean:.2}x");
    }
}

/// The word for whether a target holds.
pub fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "missed" }
}

/// Prints the rows whose workloads were run.
pub fn print_outcomes(figures: &Figures) {
    for target in TARGETS {
        let Some(outcome) = target.outcome(figures) else {
            continue;
        };
        let judgement = target.ratio.map_or(String::new(), |least| {
            format!("target {least}x {}", verdict(outcome.ratio >= least))
        });
        println!(
            "{:<23}{:>10}  against {:<28}{:>10}  {:<26}{judgement}",
            outcome.label(),
            format_time(outcome.ours.value),
            outcome.peer.contender(),
            format_time(outcome.peer.value),
            outcome.ratios(),
        );
    }
    print_ordinary_means(figures);
    for (figure, ratio) in figures.against_one_thread() {
        println!("{} ({}): {ratio:.2}x its speed on one thread", figure.workload, figure.variant);
    }
}
