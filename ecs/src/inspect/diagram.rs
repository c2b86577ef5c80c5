//! A stage as boxes and arrows, in no particular language.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::text_table::joined;
use super::{Cause, StageDescription, SystemDescription};

pub const OVERLAP: &str = "may overlap";

pub struct Diagram {
    pub id: String,
    pub title: String,
    /// The rows from top to bottom. There is at least one row, and no row is empty.
    pub rows: Vec<DiagramRow>,
    pub arrows: Vec<Arrow>,
}

pub struct DiagramRow {
    pub nodes: Vec<DiagramNode>,
    pub overlaps: bool,
}

pub struct DiagramNode {
    pub id: String,
    /// The system's name, and then a line for each of its commands.
    pub lines: Vec<String>,
    pub shape: NodeShape,
}

#[derive(Clone, Copy)]
pub enum NodeShape {
    System,
    Condition,
    Exclusive,
    Nothing,
}

pub struct Arrow {
    pub from: String,
    pub to: String,
    pub stroke: Stroke,
}

pub enum Stroke {
    /// The two systems share data.
    Solid(String),
    Dashed(String),
    /// An invisible arrow, which only keeps a row below the row before.
    Hidden,
}

impl Diagram {
    #[inline]
    pub fn of((number, stage): (usize, StageDescription)) -> Self {
        let id = |place: usize| format!("s{number}_{place}");
        let systems: Vec<_> = stage.systems().collect();
        let (waves, orderings) = (stage.waves(), stage.orderings());
        let row = |wave: &Vec<usize>| DiagramRow {
            nodes: wave.iter().map(|&place| DiagramNode::of(id(place), systems[place])).collect(),
            overlaps: wave.len() > 1 && !wave.iter().all(|&at| systems[at].is_on_calling_thread()),
        };
        let mut rows: Vec<_> = waves.iter().map(row).collect();
        if rows.is_empty() {
            let lines = alloc::vec!["no systems".into()];
            let nodes = alloc::vec![DiagramNode { id: id(0), lines, shape: NodeShape::Nothing }];
            rows.push(DiagramRow { nodes, overlaps: false });
        }
        let mut arrows = Vec::new();
        for ordering in &orderings {
            let label = joined(&ordering.causes, ", ");
            let shares = ordering.causes.iter().any(|cause| matches!(cause, Cause::Shares(_)));
            let stroke = if shares { Stroke::Solid(label) } else { Stroke::Dashed(label) };
            arrows.push(Arrow { from: id(ordering.before), to: id(ordering.after), stroke });
        }
        for [above, below] in waves.array_windows() {
            for &place in below {
                if !orderings.iter().any(|it| it.after == place && above.contains(&it.before)) {
                    arrows.push(Arrow {
                        from: id(above[0]),
                        to: id(place),
                        stroke: Stroke::Hidden,
                    });
                }
            }
        }
        Self { id: format!("s{number}"), title: stage.title(), rows, arrows }
    }
}

impl DiagramNode {
    #[inline]
    fn of(id: String, system: SystemDescription) -> Self {
        let mut lines = alloc::vec![system.name().into()];
        lines.extend(system.commands().iter().map(|command| format!("queues {command}")));
        let shape = match (system.is_condition(), system.is_exclusive()) {
            (true, _) => NodeShape::Condition,
            (false, true) => NodeShape::Exclusive,
            (false, false) => NodeShape::System,
        };
        Self { id, lines, shape }
    }
}
