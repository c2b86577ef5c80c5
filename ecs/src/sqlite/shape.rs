//! The columns that a member's type gets, and the member's values as rows of those columns.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use rusqlite::Row;
use rusqlite::types::{Value as Cell, ValueRef};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::cell::{CellType, EMPTY};
use super::error::{DatabaseError, DatabaseErrorKind, OrFail, Result};
use super::names::Identifiers;
use super::trace::{Request, Trace, TraceOptions, Tracer};
use crate::save::{Member, SaveError, Unknown, Value};

/// SQLite allows 2,000 columns, and a table or a view needs a few besides the fields.
const MOST_FIELDS: usize = 1990;

/// The blob that stands for the default of an `Option`, if that isn't `None`.
const DEFAULT: &[u8] = b"default";

/// How deep the search for a type's `f64`s goes within collections and `Option`s.
const DEEPEST_DOUBLE: usize = 5;
/// How many choices of variants the search for `f64`s tries.
const MOST_CHOICES: usize = 1024;

/// The columns of a member's fields. The shape is stored with each table, so that the rows can be
/// read after the type has changed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TableShape {
    form: RowForm,
    pub columns: Vec<FieldColumn>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum RowForm {
    #[default]
    Unit,
    Single,
    Tuple,
    Struct,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FieldColumn {
    pub name: String,
    pub field: String,
    #[serde(rename = "type")]
    pub holds: CellType,
    pub optional: bool,
    /// The path to each `f64` that the column is known to hold.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub doubles: BTreeSet<String>,
}

type JsonFields<'a> = BTreeMap<String, &'a RawValue>;

impl TableShape {
    /// The shape of a member's current type. `own` has the names of the table's other columns,
    /// which no field may take.
    pub fn of<S>(member: Member<S>, own: &[&str]) -> Self {
        // The readable form is what is stored, but only the compact form tells the types of numbers
        // apart.
        let traces = |only| {
            let options = TraceOptions { none_from: 2, only, ..TraceOptions::default() };
            [true, false]
                .map(|is_readable| trace_type(member, TraceOptions { is_readable, ..options }).0)
        };
        let mut names = Identifiers::new(own.iter().chain(&["rowid"]));
        let mut column =
            |name: &str, field: &str, traces: [Option<&Trace>; 2], doubles| FieldColumn {
                name: names.claim(name),
                field: field.into(),
                holds: cell_type(traces),
                optional: traces.iter().flatten().any(|trace| trace.is_optional),
                doubles,
            };
        let whole = traces(None);
        let (form, columns) = match (whole[0].request, whole[0].is_optional) {
            (Request::Unit, false) => (RowForm::Unit, Vec::new()),
            (Request::TupleStruct(length @ ..=MOST_FIELDS), false) => {
                let part = |at| whole.each_ref().map(|trace| trace.parts.get(at));
                let doubles = doubles(member, None, |trace| &trace.parts).into_iter();
                let each = (0..length).zip(doubles.chain(core::iter::repeat(BTreeSet::new())));
                let each = each.map(|(at, doubles)| {
                    column(&format!("_{at}"), &at.to_string(), part(at), doubles)
                });
                (RowForm::Tuple, each.collect())
            }
            (Request::Struct(fields), false) if fields.len() <= MOST_FIELDS => {
                let each = fields
                    .iter()
                    .filter(|field| aliased_field(member, field).is_none())
                    .map(|&field| {
                        let doubles =
                            doubles(member, Some(field), |trace| &trace.parts).into_iter();
                        let traces = traces(Some(field));
                        let own = traces.each_ref().map(|it| it.parts.first());
                        column(field, field, own, doubles.flatten().collect())
                    });
                (RowForm::Struct, each.collect())
            }
            _ => {
                let doubles = doubles(member, None, core::slice::from_ref).remove(0);
                let column = column("value", "", whole.each_ref().map(Some), doubles);
                (RowForm::Single, alloc::vec![column])
            }
        };
        Self { form, columns }
    }

    /// Whether the two shapes differ at most in the order of named fields.
    pub fn matches(&self, other: &Self) -> bool {
        self.form == other.form && self.fields() == other.fields()
    }

    /// Whether the columns can be matched with those of `later`: by name, or by position if a tuple
    /// struct has only grown.
    pub fn may_become(&self, later: &Self) -> bool {
        match (self.form, later.form) {
            (RowForm::Unit | RowForm::Struct, RowForm::Struct) => true,
            (RowForm::Tuple, RowForm::Tuple) => self.columns.len() <= later.columns.len(),
            _ => false,
        }
    }

    /// The column of the field with this name or alias, in the shape of the member's current type.
    pub fn position_of<S>(&self, member: Member<S>, field: &str) -> Option<usize> {
        let find = |field: &str| self.columns.iter().position(|column| column.field == field);
        find(field).or_else(|| {
            let options = TraceOptions { is_readable: true, ..TraceOptions::default() };
            let Request::Struct(names) = trace_type(member, options).0.request else { return None };
            find(&aliased_field(member, names.iter().find(|&&name| name == field)?)?)
        })
    }

    /// Takes the form of a shape that this one [may become](Self::may_become). A marker's rows then
    /// read as those of a struct with no fields.
    pub fn read_as(&mut self, later: &Self) {
        self.form = later.form;
    }

    fn fields(&self) -> BTreeMap<&str, (CellType, bool)> {
        self.columns.iter().map(|it| (&*it.field, (it.holds, it.optional))).collect()
    }

    /// Takes the `doubles` of `current`, which must match this shape. It returns the index of each
    /// column in which something was an `f64` and no longer is.
    pub fn adopt_doubles(&mut self, current: &Self) -> Vec<usize> {
        let mut by_field: BTreeMap<_, _> =
            current.columns.iter().map(|it| (&*it.field, it.doubles.clone())).collect();
        let narrowed = self.columns.iter_mut().enumerate().filter_map(|(at, column)| {
            let now = by_field.remove(&*column.field).unwrap_or_default();
            let before = core::mem::replace(&mut column.doubles, now);
            (!before.is_subset(&column.doubles)).then_some(at)
        });
        narrowed.collect()
    }

    /// The columns as text for an error, as in `(rating INTEGER, note TEXT or NULL)`.
    pub fn describe(&self) -> String {
        let describe = |it: &FieldColumn| {
            format!(
                "{} {}{}",
                it.name,
                it.holds.declared(),
                if it.optional { " or NULL" } else { "" }
            )
        };
        format!("({})", self.columns.iter().map(describe).collect::<Vec<_>>().join(", "))
    }

    /// The value as a cell for each column.
    pub fn encode<S>(&self, value: &Value<S>) -> Result<Vec<Cell>> {
        let json = to_json(value)?;
        let misfit = || {
            let (name, columns) = (value.member().name(), self.describe());
            let message =
                format_args!("`{name}` writes something other than it reads, which is {columns}");
            DatabaseError::new(DatabaseErrorKind::Unsaveable, message)
        };
        let parts: Vec<Option<&str>> = match self.form {
            RowForm::Unit if json == "null" => Vec::new(),
            RowForm::Unit | RowForm::Single => alloc::vec![Some(&json)],
            RowForm::Tuple => {
                let parts: Vec<&RawValue> = serde_json::from_str(&json).map_err(|_| misfit())?;
                parts.into_iter().map(|part| Some(part.get())).collect()
            }
            RowForm::Struct => {
                let mut fields: JsonFields<'_> =
                    serde_json::from_str(&json).map_err(|_| misfit())?;
                let each =
                    self.columns.iter().map(|it| fields.remove(&it.field).map(RawValue::get));
                let parts = each.collect();
                fields.is_empty().then_some(parts).ok_or_else(misfit)?
            }
        };
        if parts.len() != self.columns.len() {
            return Err(misfit());
        }
        let encode = |(column, part): (&FieldColumn, Option<&str>)| match part {
            Some(json) if json != "null" || !column.optional => {
                column.holds.encode(json).ok_or_else(|| misfit().in_column(&column.name))
            }
            _ => Ok(Cell::Null),
        };
        let is_skipped = |at: &usize| parts[*at].is_none() && self.columns[*at].optional;
        let skipped = Vec::from_iter((0..parts.len()).filter(is_skipped));
        let mut cells: Vec<_> =
            self.columns.iter().zip(parts).map(encode).collect::<Result<_>>()?;
        if !skipped.is_empty() {
            // `NULL` reads as `None`, which may not be the value that the type skips.
            let member = (value.member(), value.member().version());
            let refs = Vec::from_iter(cells.iter().map(ValueRef::from));
            let with_none =
                self.decode_cells(member, &refs, Unknown::Refuse).and_then(|it| to_json(&it))?;
            let written: JsonFields<'_> = serde_json::from_str(&with_none).map_err(|_| misfit())?;
            for at in
                skipped.into_iter().filter(|&at| written.contains_key(&self.columns[at].field))
            {
                cells[at] = Cell::Blob(DEFAULT.into());
            }
        }
        Ok(cells)
    }

    /// Reads a value of some version from a row that starts with this shape's columns. An empty cell counts as
    /// `NULL`, unless the cell's field takes the empty string.
    pub fn decode<S>(
        &self,
        member: (Member<S>, u32),
        row: &Row<'_>,
        unknown: Unknown,
    ) -> Result<Value<S>> {
        let cell = |(at, column): (usize, &FieldColumn)| {
            let (cell, has_text) =
                (row.get_ref(at)?, matches!(column.holds, CellType::Text | CellType::Json));
            Ok(if cell == EMPTY && !has_text { ValueRef::Null } else { cell })
        };
        let cells: rusqlite::Result<Vec<_>> = self.columns.iter().enumerate().map(cell).collect();
        let mut cells = cells.or_fail()?;
        loop {
            let outcome = self.decode_cells(member, &cells, unknown);
            let Some(at_fault) = outcome.as_ref().err().and_then(DatabaseError::column) else {
                return outcome;
            };
            match self.columns.iter().position(|column| column.name == at_fault) {
                Some(at) if cells[at] == EMPTY => cells[at] = ValueRef::Null,
                _ => return outcome,
            }
        }
    }

    fn decode_cells<S>(
        &self,
        (member, version): (Member<S>, u32),
        cells: &[ValueRef<'_>],
        unknown: Unknown,
    ) -> Result<Value<S>> {
        let [open, close] = match self.form {
            RowForm::Unit => ["null", ""],
            RowForm::Single => ["", ""],
            RowForm::Tuple => ["[", "]"],
            RowForm::Struct => ["{", "}"],
        };
        let (mut json, mut left_out) = (String::from(open), Vec::new());
        for (column, &cell) in self.columns.iter().zip(cells) {
            // The field is left out, since it may have a default.
            let absent = if column.optional { ValueRef::Blob(DEFAULT) } else { ValueRef::Null };
            if cell == absent && self.form == RowForm::Struct {
                left_out.push(column);
                continue;
            }
            if json.len() > open.len() {
                json.push(',');
            }
            if self.form == RowForm::Struct {
                json.extend([&serde_json::Value::from(&*column.field).to_string(), ":"]);
            }
            column.holds.decode(cell, &mut json).map_err(|why| {
                DatabaseError::new(DatabaseErrorKind::BadRow, why).in_column(&column.name)
            })?;
        }
        json.push_str(close);
        let value =
            member.parse_with(version, &mut serde_json::Deserializer::from_str(&json), unknown);
        value.map_err(|error| self.explain(error, &left_out))
    }

    #[cold]
    fn explain(&self, error: SaveError, left_out: &[&FieldColumn]) -> DatabaseError {
        let (path, message) = (error.field().unwrap_or_default(), error.to_string());
        // A position in the JSON that was made from the row would mean nothing to the reader.
        let message = message.rsplit_once(" at line ").map_or(&*message, |(start, _)| start);
        let starts_path = |column: &&FieldColumn| match self.form {
            RowForm::Struct => path
                .strip_prefix(&column.field)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '['])),
            RowForm::Tuple => path.starts_with(&format!("[{}]", column.field)),
            RowForm::Unit | RowForm::Single => true,
        };
        let is_missed =
            |column: &&FieldColumn| message.ends_with(&format!("missing field `{}`", column.field));
        let column =
            self.columns.iter().find(starts_path).or(left_out.iter().copied().find(is_missed));
        let error = DatabaseError::from(error.clone());
        let advice = match message.contains("unknown field `") {
            true => " (a renamed field needs `#[serde(alias)]`, and a removed one `Unknown::Drop`)",
            false => "",
        };
        let error = error.clone().reworded(error.kind(), format_args!("{message}{advice}"));
        column.into_iter().fold(error, |error, column| error.in_column(&column.name))
    }
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value)
        .map_err(|why| DatabaseError::new(DatabaseErrorKind::Unsaveable, why))
}

/// Traces a member's type, and also gives the type's error if it refused the made-up value.
fn trace_type<S>(member: Member<S>, options: TraceOptions) -> (Trace, Option<SaveError>) {
    let mut trace = Trace::default();
    let error = member.parse(member.version(), Tracer::new(&mut trace, options)).err();
    (trace, error)
}

/// The paths to the `f64`s in each of the parts that `columns` picks from the member's trace.
fn doubles<S>(
    member: Member<S>,
    only: Option<&'static str>,
    columns: fn(&Trace) -> &[Trace],
) -> Vec<BTreeSet<String>> {
    let options = TraceOptions {
        none_from: DEEPEST_DOUBLE,
        only,
        has_items: true,
        ..TraceOptions::default()
    };
    let (mut found, mut choice, mut choices) = (Vec::new(), 0, 1);
    while choice < choices.min(MOST_CHOICES) {
        let (trace, _) = trace_type(member, TraceOptions { choice, ..options });
        found.resize(found.len().max(columns(&trace).len()), BTreeSet::new());
        for (column, paths) in columns(&trace).iter().zip(&mut found) {
            column.find_doubles("$", paths);
        }
        (choice, choices) = (choice + 1, choices.max(trace.choices()));
    }
    found
}

/// The field of which `field` is only an alias, if any. The alias of a field that refuses every
/// made-up value isn't recognised, so that alias gets a column that stays `NULL`.
fn aliased_field<S>(member: Member<S>, field: &'static str) -> Option<String> {
    let options = TraceOptions { only: Some(field), ..TraceOptions::default() };
    let error = trace_type(member, options).1.map(|it| it.to_string()).unwrap_or_default();
    let own = error.split_once("duplicate field `")?.1.strip_suffix('`')?;
    (own != field).then(|| own.into())
}

/// The type of a field's column, from the field's traces in the readable form and in the compact
/// form.
fn cell_type(traces: [Option<&Trace>; 2]) -> CellType {
    match traces.map(|trace| trace.map_or(Request::Unknown, |trace| trace.request)) {
        [Request::Cell(holds), _] | [Request::Unknown, Request::Cell(holds)] => holds,
        _ => CellType::Json,
    }
}
