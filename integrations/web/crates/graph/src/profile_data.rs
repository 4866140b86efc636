//! Converts `ProfileData`, the form in which the readers' module hands over a profile.

use costgraph_render::{CentreId, Profile};

use crate::{
    options::ProfileSettings,
    value::{Result, Value, create_range_error},
};

/// Builds the profile that `data` describes. Returns it with `settings`, updated by the options in `data`.
pub fn convert_profile(data: &Value<'_>, settings: &ProfileSettings) -> Result<(Profile, ProfileSettings)> {
    let mut settings = settings.clone();
    for option in data.get("options")?.to_entries()? {
        if !settings.apply_option(&option)? {
            return Err(option.create_unknown_key_error());
        }
    }
    let mut profile = Profile::new();
    settings.write_changes(&ProfileSettings::default(), &mut profile);
    push_samples(data, &mut profile)?;
    for marker in data.get("markers")?.to_elements()? {
        profile.mark(marker.get("x")?.to_number()?, marker.get("text")?.to_text()?).map_err(create_range_error)?;
    }
    for line in data.get("lines")?.to_elements()? {
        push_line(&line, &mut profile)?;
    }
    Ok((profile, settings))
}

const FOLLOWS_GAP: u8 = 1;
const IS_ESTIMATED: u8 = 2;

fn push_samples(data: &Value<'_>, profile: &mut Profile) -> Result<()> {
    let [xs, flags, row_lengths] = convert_parallel_arrays(data, ["xs", "flags", "rowLengths"])?;
    let [name_indices, costs] = convert_parallel_arrays(data, ["nameIndices", "costs"])?;
    let is_count = |number: &f64| *number >= 0.0 && number.fract() == 0.0;
    if !row_lengths.iter().all(is_count) || row_lengths.iter().sum::<f64>() != costs.len() as f64 {
        return Err(create_range_error("data.rowLengths must be counts whose sum is the length of data.costs"));
    }
    let names = data.get("names")?.to_texts()?;
    if !name_indices.iter().all(|index| is_count(index) && *index < names.len() as f64) {
        return Err(create_range_error("each of data.nameIndices must be an index of data.names"));
    }
    let centres = names.iter().map(|name| profile.intern(name)).collect::<Result<Vec<CentreId>, _>>();
    let centres = centres.map_err(create_range_error)?;
    let mut cells = name_indices.iter().map(|&index| centres[index as usize]).zip(costs);
    for ((x, flags), row_length) in xs.into_iter().zip(flags).zip(row_lengths) {
        if flags as u8 & FOLLOWS_GAP != 0 {
            profile.push_gap();
        }
        profile.push_ids(x, cells.by_ref().take(row_length as usize)).map_err(create_range_error)?;
        if flags as u8 & IS_ESTIMATED != 0 {
            profile.mark_estimated(profile.indices().end - 1);
        }
    }
    Ok(())
}

fn push_line(line: &Value<'_>, profile: &mut Profile) -> Result<()> {
    let name = line.get("name")?.to_text()?;
    let [xs, flags, costs] = convert_parallel_arrays(line, ["xs", "flags", "costs"])?;
    for ((x, flags), cost) in xs.into_iter().zip(flags).zip(costs) {
        if flags as u8 & FOLLOWS_GAP != 0 {
            profile.push_line_gap(&name);
        }
        profile.push_line(&name, x, cost).map_err(create_range_error)?;
    }
    Ok(())
}

/// Copies the arrays called `keys`, which must have the same length.
fn convert_parallel_arrays<const N: usize>(object: &Value<'_>, keys: [&str; N]) -> Result<[Vec<f64>; N]> {
    let (first, mut arrays) = (object.get(keys[0])?, [const { Vec::new() }; N]);
    for (array, key) in arrays.iter_mut().zip(keys) {
        let value = object.get(key)?;
        first.check_same_length(&value)?;
        *array = value.to_numbers()?;
    }
    Ok(arrays)
}
