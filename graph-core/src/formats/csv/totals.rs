//! Finds a centre that is the total of the others, and removes it from the stack.

use super::{exported::is_export, layout::TableLayout, table::Table};
use crate::{
    CentreId, Kind, Profile, Sample,
    csv_names::is_total_name,
    formats::{ParseError, error::quote_excerpt},
};

/// If a centre of `profile` is a total, removes it from the stack and returns its name and a note that says so.
/// A wide table whose other columns add up to more than its total is rejected, and `profile` is then empty.
pub(super) fn unstack_total(
    table: &Table<'_>,
    layout: &TableLayout,
    profile: &mut Profile,
) -> Result<Option<(String, String)>, ParseError> {
    let Some(total) = find_total(table, profile) else { return Ok(None) };
    let stacked = profile.clone();
    let total_name = stacked.name(total);
    // Runs are separate columns, which a line would cut across.
    let has_line = profile.meta.kind != Kind::Runs;
    profile.clear();
    if layout.name.is_none() && is_total_name(total_name) && has_overlapping_parts(&stacked, total) {
        let cause = format_args!(
            "the other columns add up to more than {}, so they overlap or are not all costs; choose the costs with --value-column",
            quote_excerpt(total_name.as_bytes())
        );
        return Err(ParseError::on_line(table.header.line, cause));
    }
    let mut new_ids = vec![None; stacked.centre_index_bound()];
    for centre in stacked.centres().filter(|&centre| centre != total) {
        new_ids[centre.index()] = Some(profile.intern(stacked.name(centre))?);
    }
    for (index, sample) in stacked.indices().zip(stacked.samples(stacked.indices())) {
        if stacked.follows_gap(index) {
            profile.push_gap();
            profile.push_line_gap(total_name);
        }
        profile
            .push_ids(sample.x, sample.iter().filter_map(|(centre, cost)| Some((new_ids[centre.index()]?, cost))))?;
        if has_line {
            profile.push_line(total_name, sample.x, sample.cost(total))?;
        }
    }
    stacked.markers(f64::MIN, f64::MAX).try_for_each(|marker| profile.mark(marker.x, &marker.text))?;
    let note = format!(
        "{} is a total, so it is {}; to stack it, list all costs with --value-column",
        quote_excerpt(total_name.as_bytes()),
        if has_line { "drawn as a line" } else { "omitted" }
    );
    Ok(Some((total_name.into(), note)))
}

/// Whether the other centres add up to more than `total`, over the samples that have it.
fn has_overlapping_parts(profile: &Profile, total: CentreId) -> bool {
    /// Parts that are rounded, or are measured a little later, can exceed their total by a few percent.
    const MAX_RATIO: f64 = 1.1;
    let (mut total_sum, mut parts_sum) = (0.0, 0.0);
    for sample in profile.samples(profile.indices()) {
        let cost = sample.cost(total);
        if cost != 0.0 {
            total_sum += cost.abs();
            parts_sum += (sample.total + sample.negative_total - cost).abs();
        }
    }
    parts_sum > MAX_RATIO * total_sum
}

/// A centre is a total if its name says so and it is the largest in every sample, or if it equals the sum of at
/// least two others in every sample. In an export it must meet both conditions.
fn find_total(table: &Table<'_>, profile: &Profile) -> Option<CentreId> {
    /// Without a name, fewer different sums could be a coincidence.
    const MIN_DISTINCT_SUMS: usize = 3;
    const ROUNDING_TOLERANCE: f64 = 1e-9;
    let samples = || profile.samples(profile.indices());
    let has_two_parts = |sample: &Sample<'_>| sample.iter().filter(|&(_, cost)| cost != 0.0).count() > 2;
    let equals_sum = |centre| {
        let get_error = |sample: Sample<'_>| 2.0 * sample.cost(centre) - sample.total - sample.negative_total;
        samples().all(|sample| get_error(sample).abs() <= ROUNDING_TOLERANCE * sample.absolute_total())
            && samples().any(|sample| has_two_parts(&sample))
    };
    let is_largest = |centre| {
        samples().all(|sample| {
            let total = sample.cost(centre);
            total == 0.0 || sample.iter().all(|(_, cost)| cost.abs() <= total.abs())
        })
    };
    let starts_with_total = |name: &str| {
        is_total_name(name)
            || name.split([' ', '_', '(', '[']).next().is_some_and(|word| word.eq_ignore_ascii_case("total"))
    };
    let named: Vec<_> = profile.centres().filter(|&centre| starts_with_total(profile.name(centre))).take(2).collect();
    if let [centre] = named[..]
        && profile.centre_count() > 1
        && (is_largest(centre) || equals_sum(centre))
    {
        return (!is_export(table) || (is_total_name(profile.name(centre)) && equals_sum(centre))).then_some(centre);
    }
    if profile.centre_count() < 3 {
        return None;
    }
    let (largest, _) =
        samples().find(has_two_parts)?.iter().max_by(|left, right| left.1.abs().total_cmp(&right.1.abs()))?;
    let count_distinct_sums =
        || samples().map(|sample| sample.absolute_total().to_bits()).collect::<foldhash::HashSet<_>>().len();
    (equals_sum(largest) && count_distinct_sums() >= MIN_DISTINCT_SUMS && !is_export(table)).then_some(largest)
}
