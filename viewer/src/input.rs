//! `--encoding`, `--time-zone` and the options that assign roles to a table's columns.

use std::sync::Arc;

use costgraph_core::{
    formats::{MissingCells, ReadOptions, TextEncoding},
    live::Options,
};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::choice_parser::choice_parser;

/// How to read a text file or a table. Boards store these options with their sources.
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "Input")]
#[serde(default, deny_unknown_fields)]
pub struct InputOptions {
    /// The encoding of a text file that is not Unicode, such as windows-1252
    #[arg(long, value_name = "LABEL")]
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<TextEncoding>,
    /// The table column that holds x
    #[arg(long, value_name = "HEADING")]
    #[serde(skip_serializing_if = "Option::is_none")]
    x_column: Option<String>,
    /// The table column that holds the centre names
    #[arg(long, value_name = "HEADING")]
    #[serde(skip_serializing_if = "Option::is_none")]
    name_column: Option<String>,
    /// A table column that holds costs; repeat the option for several columns
    #[arg(long = "value-column", value_name = "HEADING")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    value_columns: Vec<String>,
    /// The time zone of labels, and of dates that have no UTC offset, such as Europe/Berlin or +02:00 [default: UTC]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true, value_parser = |name: &str| NamedTimeZone::try_from(name.to_owned()))]
    #[serde(skip_serializing_if = "Option::is_none")]
    time_zone: Option<NamedTimeZone>,
    /// What an empty table cell beside filled ones means [default: zero]
    #[arg(long, ignore_case = true, value_parser = choice_parser::<MissingCells>())]
    #[serde(skip_serializing_if = "Option::is_none")]
    missing: Option<MissingCells>,
    /// Read a table's headings and row labels as plain names, never as totals, ids or units
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    literal: bool,
}

impl InputOptions {
    /// Whether no option is set.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The same options for the library's readers.
    pub fn to_read_options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.encoding = self.encoding;
        options.x_column.clone_from(&self.x_column);
        options.name_column.clone_from(&self.name_column);
        options.value_columns.clone_from(&self.value_columns);
        options.time_zone = self.time_zone();
        (options.missing, options.is_literal) = (self.missing, self.literal);
        options
    }

    /// The zone of `--time-zone`, if it was given.
    pub fn time_zone(&self) -> Option<TimeZone> {
        self.time_zone.as_ref().map(|named| named.zone.clone())
    }

    /// Sets `options.reader` to use these options. If none is set, the reader is left unchanged.
    pub fn apply(&self, mut options: Options) -> Options {
        if !self.is_empty() {
            let read_options = self.to_read_options();
            options.reader = Arc::new(move || read_options.create_reader());
        }
        options
    }
}

/// A time zone with the name that it was parsed from, which is its serialized form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct NamedTimeZone {
    name: String,
    zone: TimeZone,
}

impl TryFrom<String> for NamedTimeZone {
    type Error = jiff::Error;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let zone = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(&name)?;
        Ok(Self { name, zone })
    }
}

impl From<NamedTimeZone> for String {
    fn from(named: NamedTimeZone) -> Self {
        named.name
    }
}
