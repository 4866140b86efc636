//! Comma-separated values.

use std::{
    fmt,
    io::{self, Write},
    ops::Range,
};

use foldhash::HashSet;

use super::{append_cost, chunks::write_chunks, to_single_line};
use crate::{
    CentreId, Kind, Profile, TimeZone, Unit,
    csv_names::{
        EXPORTED_X_HEADINGS, MAX_WIDE_COLUMNS, has_formula_prefix, is_process_id_name, is_total_name,
        split_bracket_suffix,
    },
    export::Panel,
    unit::write_date,
};

/// The long form is used if the wide form would have more than `MAX_WIDE_COLUMNS` columns, and more than
/// `MIN_CELLS_PER_COST` cells per stored cost.
const MIN_CELLS_PER_COST: usize = 10;

pub fn write(out: &mut dyn Write, panel: &Panel<'_>) -> io::Result<()> {
    panel.with_visible_centres(|profile| {
        let samples = panel.samples();
        let centres: Vec<_> = profile.largest_first(samples.clone()).iter().map(|stats| stats.centre).collect();
        let x_heading = match (profile.meta.kind, &profile.meta.x_unit) {
            (Kind::Runs, _) => "run",
            (_, Unit::UnixTime) => "time",
            (_, Unit::Plain) => "x",
            // The reader recognises a table of one column only by a standard heading.
            (_, unit) if centres.is_empty() && !EXPORTED_X_HEADINGS.contains(&unit.name()) => "x",
            (_, unit) => unit.name(),
        };
        out.write_all(format_text_cell(x_heading, false).as_bytes())?;
        match should_use_long_form(profile, samples.clone(), &centres) {
            true => write_long(out, profile, samples, &centres),
            false => write_wide(out, profile, samples, &centres),
        }
    })
}

/// Writes one row for each sample, and one column for each centre.
fn write_wide(out: &mut dyn Write, profile: &Profile, samples: Range<usize>, centres: &[CentreId]) -> io::Result<()> {
    let names = || centres.iter().map(|&centre| profile.name(centre));
    // The reader would convert the costs if every heading ended in a unit and the units differed.
    let find_unit = |name| {
        let name = to_single_line(name);
        split_bracket_suffix(&name).map(|(_, unit)| unit.to_owned()).filter(|unit| !unit.contains(['.', ':']))
    };
    let has_mixed_units = names().map(find_unit).collect::<Option<HashSet<_>>>().is_some_and(|units| units.len() > 1);
    names().try_for_each(|name| write!(out, ",{}", format_text_cell(name, has_mixed_units || is_keyword(name))))?;
    writeln!(out)?;
    write_chunks(out, profile, samples, centres.len(), |chunk, lines| {
        let mut costs = vec![0.0; profile.centre_index_bound()];
        for (gap_start, sample) in chunk.iter() {
            // With no centre, a row has no cell to leave empty.
            if let Some(start) = gap_start.filter(|_| !centres.is_empty()) {
                writeln!(lines, "{}{}", format_x_cell(profile, start.midpoint(sample.x)), ",".repeat(centres.len()))?;
            }
            sample.iter().for_each(|(centre, cost)| costs[centre.index()] = cost);
            lines.extend(format_x_cell(profile, sample.x).bytes());
            for centre in centres {
                lines.push(b',');
                append_cost(lines, std::mem::take(&mut costs[centre.index()]));
            }
            lines.push(b'\n');
        }
        Ok(())
    })
}

/// Writes one row for each cost.
fn write_long(out: &mut dyn Write, profile: &Profile, samples: Range<usize>, centres: &[CentreId]) -> io::Result<()> {
    let unit = Some(profile.meta.y_unit.name()).filter(|unit| !unit.is_empty());
    writeln!(out, ",centre,{}", format_text_cell(unit.unwrap_or("cost"), false))?;
    let mut names = vec![String::new(); profile.centre_index_bound()];
    for &centre in centres {
        let name = profile.name(centre);
        names[centre.index()] = format!(",{},", format_text_cell(name, is_keyword(name)));
    }
    write_chunks(out, profile, samples, 0, |chunk, lines| {
        for (gap_start, sample) in chunk.iter() {
            if let Some(start) = gap_start {
                writeln!(lines, "{}{}", format_x_cell(profile, start.midpoint(sample.x)), names[centres[0].index()])?;
            }
            let x = format_x_cell(profile, sample.x);
            // An empty sample needs a row too.
            let placeholder = sample.iter().next().is_none().then_some((centres[0], 0.0));
            for (centre, cost) in sample.iter().chain(placeholder) {
                lines.extend(x.bytes().chain(names[centre.index()].bytes()));
                append_cost(lines, cost);
                lines.push(b'\n');
            }
        }
        Ok(())
    })
}

/// Whether the wide form would be mostly zeros and the long form is lossless. The reader of a long table merges
/// samples that share an x or a label, and it needs names that are not numbers.
fn should_use_long_form(profile: &Profile, samples: Range<usize>, centres: &[CentreId]) -> bool {
    let all = || profile.samples(samples.clone());
    let has_distinct_labels =
        || all().map(|sample| format_x_cell(profile, sample.x)).collect::<HashSet<_>>().len() == samples.len();
    centres.len() > MAX_WIDE_COLUMNS
        && MIN_CELLS_PER_COST * all().map(|sample| sample.iter().count()).sum::<usize>() < centres.len() * samples.len()
        && all().zip(all().skip(1)).all(|(sample, next)| sample.x < next.x)
        && (profile.meta.kind != Kind::Runs || has_distinct_labels())
        && centres.iter().all(|&centre| profile.name(centre).trim().parse::<f64>().is_err())
}

fn format_x_cell(profile: &Profile, x: f64) -> String {
    let number = x.to_string();
    match profile.markers(x, x).next() {
        Some(run) if profile.meta.kind == Kind::Runs => format_text_cell(&run.text, is_keyword(&run.text)),
        _ if profile.meta.x_unit == Unit::UnixTime => {
            let decimals = number.split_once('.').map_or(0, |(_, fraction)| fraction.len());
            format!("{}Z", fmt::from_fn(|f| write_date(f, x, &TimeZone::UTC, "%Y-%m-%dT%H:%M:%S", decimals)))
        }
        _ => number,
    }
}

/// Whether the reader could take `name` for a total or an id.
fn is_keyword(name: &str) -> bool {
    let name = to_single_line(name);
    is_total_name(&name) || is_process_id_name(&name)
}

/// Quotes `text` if necessary, and writes an apostrophe before it if `needs_escape` or if it starts like a formula.
/// A spreadsheet evaluates a formula even in quotes, but not after an apostrophe. Text that starts with an
/// apostrophe gets a second one, so that the reader can remove the first.
fn format_text_cell(text: &str, needs_escape: bool) -> String {
    let text = to_single_line(text);
    let prefix = if needs_escape || has_formula_prefix(&text) { "'" } else { "" };
    match text.contains([',', ';', '|', '"', '#']) {
        true => format!("\"{prefix}{}\"", text.replace('"', "\"\"")),
        false => format!("{prefix}{text}"),
    }
}
