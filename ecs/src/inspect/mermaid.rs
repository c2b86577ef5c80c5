//! A schedule as a Mermaid flowchart.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display, Write};

use super::ScheduleDescription;
use super::diagram::{Arrow, Diagram, DiagramNode, NodeShape, OVERLAP, Stroke};
use super::text_table::joined;

impl ScheduleDescription {
    /// A [Mermaid](https://mermaid.js.org) flowchart: a box for each stage, one around systems
    /// that may overlap, and an arrow for each ordering, labelled with its causes.
    #[inline]
    pub fn to_mermaid(&self) -> String {
        let stages: Vec<_> = self.stages().enumerate().map(Diagram::of).collect();
        fmt::from_fn(|f| write_chart(f, &stages)).to_string()
    }
}

#[inline]
fn write_chart(f: &mut fmt::Formatter<'_>, stages: &[Diagram]) -> fmt::Result {
    writeln!(f, "flowchart LR")?;
    for Diagram { id, title, rows, arrows } in stages {
        writeln!(f, "  subgraph {id}[\"{}\"]\n    direction TB", escaped(title))?;
        for (number, row) in rows.iter().enumerate() {
            if row.overlaps {
                writeln!(f, "    subgraph {id}_w{number}[\"{OVERLAP}\"]")?;
            }
            for DiagramNode { id, lines, shape } in &row.nodes {
                let (open, close) = match shape {
                    NodeShape::System | NodeShape::Nothing => ("(", ")"),
                    NodeShape::Condition => ("{{", "}}"),
                    NodeShape::Exclusive => ("[[", "]]"),
                };
                let indent = if row.overlaps { "      " } else { "    " };
                let label = joined(lines.iter().map(|line| escaped(line)), "<br>");
                writeln!(f, "{indent}{id}{open}\"{label}\"{close}")?;
            }
            if row.overlaps {
                writeln!(f, "    end\n    style {id}_w{number} stroke-dasharray: 4 4")?;
            }
        }
        for Arrow { from, to, stroke } in arrows {
            match stroke {
                Stroke::Solid(label) => writeln!(f, "    {from} -->|\"{}\"| {to}", escaped(label))?,
                Stroke::Dashed(label) => {
                    writeln!(f, "    {from} -.->|\"{}\"| {to}", escaped(label))?
                }
                Stroke::Hidden => writeln!(f, "    {from} ~~~ {to}")?,
            }
        }
        writeln!(f, "  end")?;
    }
    stages.array_windows().try_for_each(|[one, next]| writeln!(f, "  {} ==> {}", one.id, next.id))
}

/// A label is read as HTML and as Markdown, so all but plain characters become entity codes.
#[inline]
fn escaped(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        let mut in_word = false;
        for (at, character) in text.char_indices() {
            let joins_words =
                character == '_' && in_word && text[at + 1..].starts_with(char::is_alphanumeric);
            in_word = character.is_alphanumeric();
            match in_word || joins_words || " ,.()".contains(character) {
                true => f.write_char(character)?,
                false => write!(f, "#{};", u32::from(character))?,
            }
        }
        Ok(())
    })
}
