//! A schedule in Graphviz's DOT.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use super::ScheduleDescription;
use super::diagram::{Arrow, Diagram, DiagramNode, NodeShape, OVERLAP, Stroke};
use super::text_table::{joined, one_line};

const STYLE: &str = r##"  graph [compound=true, fontname="Helvetica", labeljust=l, ranksep=0.3]
  node [fontname="Helvetica", shape=box, style="filled,rounded", fillcolor=white]
  edge [fontname="Helvetica", fontsize=11]"##;

impl ScheduleDescription {
    /// The picture of [`to_mermaid`](Self::to_mermaid), for [Graphviz](https://graphviz.org).
    #[inline]
    pub fn to_dot(&self) -> String {
        let stages: Vec<_> = self.stages().enumerate().map(Diagram::of).collect();
        fmt::from_fn(|f| write_graph(f, self.name(), &stages)).to_string()
    }
}

#[inline]
fn write_graph(f: &mut fmt::Formatter<'_>, name: &str, stages: &[Diagram]) -> fmt::Result {
    writeln!(f, "digraph \"{}\" {{\n{STYLE}", escaped(name))?;
    stages.iter().try_for_each(|stage| write_stage(f, stage))?;
    // An arrow can only join two nodes, so an arrow between stages is clipped at the stages' boxes.
    for [one, next] in stages.array_windows() {
        let last = one.rows.last().and_then(|row| row.nodes.last());
        let (Some(last), [first, rest @ ..]) = (last, &*next.rows[0].nodes) else { continue };
        let (from, tail, head) = (&last.id, &one.id, &next.id);
        let boxes = format_args!("ltail=cluster_{tail}, lhead=cluster_{head}");
        writeln!(f, "  {from} -> {} [{boxes}, minlen=2, penwidth=2]", first.id)?;
        for node in rest {
            writeln!(f, "  {from} -> {} [minlen=2, style=invis]", node.id)?;
        }
    }
    writeln!(f, "}}")
}

#[inline]
fn write_stage(f: &mut fmt::Formatter<'_>, stage: &Diagram) -> fmt::Result {
    let Diagram { id, title, rows, arrows } = stage;
    writeln!(f, "  subgraph cluster_{id} {{")?;
    writeln!(f, "    graph [label=\"{}\", style=filled, fillcolor=gray95]", escaped(title))?;
    for (number, row) in rows.iter().enumerate() {
        if row.overlaps {
            writeln!(f, "    subgraph cluster_{id}_w{number} {{")?;
            writeln!(f, "      graph [label=\"{OVERLAP}\", style=dashed, fontsize=11]")?;
        }
        for DiagramNode { id, lines, shape } in &row.nodes {
            let shape = match shape {
                NodeShape::System => "",
                NodeShape::Condition => ", shape=hexagon, style=filled",
                NodeShape::Exclusive => ", peripheries=2",
                NodeShape::Nothing => ", shape=plain, style=solid",
            };
            let indent = if row.overlaps { "      " } else { "    " };
            let label = joined(lines.iter().map(|line| escaped(line)), "\\n");
            writeln!(f, "{indent}{id} [label=\"{label}\"{shape}]")?;
        }
        if row.overlaps {
            writeln!(f, "    }}")?;
        }
    }
    for Arrow { from, to, stroke } in arrows {
        write!(f, "    {from} -> {to} ")?;
        match stroke {
            Stroke::Solid(label) => writeln!(f, "[label=\" {}\"]", escaped(label))?,
            Stroke::Dashed(label) => writeln!(f, "[label=\" {}\", style=dashed]", escaped(label))?,
            Stroke::Hidden => writeln!(f, "[style=invis]")?,
        }
    }
    writeln!(f, "  }}")
}

#[inline]
fn escaped(text: &str) -> String {
    one_line(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
