//! An item service with no game loop. Its items are rows in a SQLite database.
//!
//! ```sh
//! cargo run --example station -- seed
//! cargo run --example station -- show suit-1
//! cargo run --example station -- equip pistol-1 ada    # refused
//! cargo run --example station -- damage suit-1 30      # suit-2 is untouched
//! cargo run --example station -- import examples/station/salvage.ron
//! sqlite3 station.db < examples/station/riot_shield.sql
//! cargo run --example station -- make riot-shield shield-1
//! ```

mod items;
mod service;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::NonEmptyStringValueParser;
use clap::{ArgMatches, Command, arg, value_parser};

use crate::service::{Reply, Service};

fn command() -> Command {
    let database = arg!(-d --database <FILE> "The database, by default station.db").global(true);
    let subcommands = [
        Command::new("seed").about("Create a database with some templates, items and crew"),
        Command::new("import")
            .about("Add the templates of a JSON or RON file")
            .arg(arg!(<FILE>).value_parser(value_parser!(PathBuf))),
        Command::new("make").about("Make an item from a template").args([
            arg!(<TEMPLATE>),
            arg!(<ITEM> "Its slug").value_parser(NonEmptyStringValueParser::new()),
        ]),
        Command::new("show").about("Describe an item or a template").arg(arg!(<ITEM>)),
        Command::new("equip")
            .about("Put armour on one of the crew")
            .args([arg!(<ITEM>), arg!(<CREW>)]),
        Command::new("damage")
            .about("Add to the wear of one item")
            .args([arg!(<ITEM>), arg!(<PERCENT>).value_parser(value_parser!(u8).range(..=100))]),
    ];
    Command::new("station")
        .about("An item service whose items are rows in a SQLite database")
        .arg(
            database
                .value_parser(value_parser!(PathBuf))
                .default_value("station.db")
                .hide_default_value(true),
        )
        .subcommands(subcommands)
        .subcommand_required(true)
        .arg_required_else_help(true)
}

fn serve(request: &ArgMatches) -> Reply {
    const REQUIRED: &str = "clap requires it";
    let (name, arguments) = request.subcommand().expect(REQUIRED);
    let text = |name| arguments.get_one::<String>(name).expect(REQUIRED);
    let path = |name| arguments.get_one::<PathBuf>(name).expect(REQUIRED);
    let open = || Service::open(path("database"));
    match name {
        "seed" => Service::seed(path("database")),
        "import" => open()?.import(path("FILE")),
        "make" => open()?.make(text("TEMPLATE"), text("ITEM")),
        "show" => open()?.show(text("ITEM")),
        "equip" => open()?.equip(text("ITEM"), text("CREW")),
        "damage" => open()?.damage(text("ITEM"), *arguments.get_one("PERCENT").expect(REQUIRED)),
        _ => unreachable!("there is no other subcommand"),
    }
}

fn main() -> ExitCode {
    let outcome =
        serve(&command().get_matches()).and_then(|reply| match writeln!(io::stdout(), "{reply}") {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        });
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
