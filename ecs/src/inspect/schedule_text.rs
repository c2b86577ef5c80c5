//! A schedule's description and its profile, as tables.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::{self, Display};
use core::time::Duration;

use super::text_table::Align::{Left, Right};
use super::text_table::{TextTable, joined};
use super::{Profile, ScheduleDescription};

impl Display for ScheduleDescription {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings = ["stage", "system", "reads", "writes", "commands"];
        let mut table = TextTable::new(headings.map(|heading| (heading, Left)));
        for stage in self.stages() {
            for system in stage.systems() {
                table.row([
                    stage.name(),
                    system.name(),
                    &joined(system.reads(), ", "),
                    &joined(system.writes(), ", "),
                    &joined(system.commands(), ", "),
                ]);
            }
        }
        table.fmt(f)
    }
}

impl Display for Profile {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = TextTable::new([
            ("stage", Left),
            ("system", Left),
            ("runs", Right),
            ("mean", Right),
            ("longest", Right),
            ("total", Right),
            ("commands", Right),
            ("entities", Right),
            ("kernel", Left),
            ("threads", Right),
        ]);
        for system in &self.systems {
            let ran = system.runs != 0;
            let time = |time: Duration| or_dash(ran.then(|| format!("{time:.1?}")));
            table.row([
                system.stage,
                system.name,
                &system.runs.to_string(),
                &time(system.mean()),
                &time(system.longest),
                &time(system.time),
                &or_dash((!system.commands.is_zero()).then(|| time(system.commands))),
                &or_dash(system.entities),
                &or_dash(system.kernel),
                &or_dash(ran.then_some(system.threads)),
            ]);
        }
        table.fmt(f)
    }
}

fn or_dash(value: Option<impl Display>) -> String {
    value.map_or_else(|| "-".into(), |value| value.to_string())
}
