//! Text in aligned columns.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display, Write};

use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

pub struct TextTable {
    aligns: Vec<Align>,
    /// The first row holds the headings.
    rows: Vec<Vec<String>>,
}

impl TextTable {
    pub fn new<'a>(columns: impl IntoIterator<Item = (&'a str, Align)>) -> Self {
        let (headings, aligns) =
            columns.into_iter().map(|(heading, align)| (one_line(heading), align)).unzip();
        Self { aligns, rows: alloc::vec![headings] }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Display>) {
        self.rows.push(cells.into_iter().map(|cell| one_line(&cell.to_string())).collect());
    }
}

/// Escapes control characters, which would break a row or command a terminal.
#[inline]
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        match character.is_control() {
            true => line.extend(character.escape_default()),
            false => line.push(character),
        }
    }
    line
}

pub fn joined(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

impl Display for TextTable {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut widths = alloc::vec![0; self.aligns.len()];
        for row in &self.rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.width().max(*width);
            }
        }
        let rule: Vec<_> = widths.iter().map(|&width| "-".repeat(width)).collect();
        let mut line = String::new();
        for row in [&self.rows[0], &rule].into_iter().chain(&self.rows[1..]) {
            line.clear();
            for ((cell, width), align) in row.iter().zip(&widths).zip(&self.aligns) {
                // A width in a format string can't exceed 65,535.
                let padding = " ".repeat(width - cell.width());
                match align {
                    Align::Left => write!(line, "{cell}{padding}  ")?,
                    Align::Right => write!(line, "{padding}{cell}  ")?,
                }
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
