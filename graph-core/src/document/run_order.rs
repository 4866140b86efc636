//! The names and the order of the runs in a trend.

use std::path::{Path, PathBuf};

/// Short names for the runs at `paths`: their paths relative to the deepest common directory.
pub fn shorten_run_paths<P: AsRef<Path>>(paths: &[P]) -> Vec<String> {
    let contains_all = |directory: &&Path| paths.iter().all(|path| path.as_ref().starts_with(directory));
    let directory = paths.first().and_then(|path| path.as_ref().ancestors().skip(1).find(contains_all));
    let depth = directory.map_or(0, |directory| directory.components().count());
    paths.iter().map(|path| path.as_ref().components().skip(depth).collect::<PathBuf>().display().to_string()).collect()
}

/// A name for each of `paths`: its file name or, among paths that share one, its [short path](shorten_run_paths).
pub fn name_runs<P: AsRef<Path>>(paths: &[P]) -> Vec<String> {
    let mut indices_by_name: foldhash::HashMap<_, Vec<_>> = foldhash::HashMap::default();
    for (index, path) in paths.iter().enumerate() {
        indices_by_name.entry(path.as_ref().file_name()).or_default().push(index);
    }
    let mut names = vec![String::new(); paths.len()];
    for indices in indices_by_name.values() {
        let namesakes: Vec<_> = indices.iter().map(|&index| &paths[index]).collect();
        indices.iter().zip(shorten_run_paths(&namesakes)).for_each(|(&index, name)| names[index] = name);
    }
    names
}

/// The extension, such as `.pb.gz`, that all `names` share. Column labels omit it.
pub(super) fn find_common_extension<'a>(names: &[&'a str]) -> &'a str {
    let [first, _, ..] = names else { return "" };
    let is_common = |suffix: &&str| {
        !suffix.contains(['/', '\\']) && names.iter().all(|name| name.len() > suffix.len() && name.ends_with(suffix))
    };
    first.match_indices('.').map(|(index, _)| &first[index..]).find(is_common).unwrap_or_default()
}

/// Whether `names` differ only in their numbers, and are in the order of a shell glob (`1`, `10`, `2`)
/// rather than in numeric order. Any other order is taken to be deliberate.
pub(super) fn is_glob_order(names: &[&str]) -> bool {
    let split_at_numbers = |name: &'_ str| -> Vec<String> {
        name.split(|character: char| character.is_ascii_digit())
            .filter(|text| !text.is_empty())
            .map(String::from)
            .collect()
    };
    // Shells sort by byte in the C locale, and ignore punctuation in most others.
    let is_collated = names.is_sorted()
        || names.is_sorted_by_key(|name| name.replace(|character: char| !character.is_alphanumeric(), ""));
    is_collated
        && names.windows(2).all(|pair| split_at_numbers(pair[0]) == split_at_numbers(pair[1]))
        && !names.is_sorted_by(|a, b| alphanumeric_sort::compare_str(a, b).is_le())
}
