//! Every sample file gives the values in the `expected.json` of its directory.

use std::{collections::BTreeMap, path::Path};

use costgraph_core::{formats::Document, stacks::Selection};
use serde::Deserialize;

use crate::{assert_close, list_sample_files};

/// One entry of an `expected.json`. An absent value is not checked, so an unknown key must be an error.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExpectedProfile {
    #[serde(default)]
    error: bool,
    #[serde(rename = "why")]
    _explanation: Option<String>,
    format: Option<String>,
    samples: Option<f64>,
    from: Option<f64>,
    to: Option<f64>,
    max_total: Option<f64>,
    integral: Option<f64>,
    sum: Option<f64>,
    centre_count: Option<f64>,
    #[serde(default)]
    centres: BTreeMap<String, ExpectedCentre>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExpectedCentre {
    max: Option<f64>,
    integral: Option<f64>,
    sum: Option<f64>,
    inclusive: Option<f64>,
}

fn check_sample(path: &Path) {
    let json = std::fs::read(path.with_file_name("expected.json")).unwrap();
    let entries: BTreeMap<String, ExpectedProfile> = serde_json::from_slice(&json).unwrap();
    let name = path.file_name().unwrap().to_str().unwrap();
    let expected = &entries[name];
    if expected.error {
        assert!(path.is_file() && Document::open(path).unwrap_err().to_string().contains(name), "{name}");
        return;
    }
    let Document { profile, format, stacks, .. } = Document::open(path).unwrap();
    let rows = stacks.map(|stacks| stacks.compute_breakdown(&Selection::default(), f64::MIN..=f64::MAX).unwrap().rows);
    assert_eq!(Some(format), expected.format.as_deref(), "{name}");
    let compare = |actual: f64, expected: Option<f64>, key: &str| {
        expected.inspect(|&expected| assert_close(actual, expected, &format!("{name}: {key}")));
    };
    let totals = profile.totals(profile.indices());
    let all_stats = profile.centre_stats(profile.indices());
    let (from, to) = profile.extent().unwrap_or((f64::NAN, f64::NAN));
    compare(totals.samples as f64, expected.samples, "samples");
    compare(from, expected.from, "from");
    compare(to, expected.to, "to");
    compare(totals.max_total, expected.max_total, "max_total");
    compare(totals.integral, expected.integral, "integral");
    compare(totals.sum, expected.sum, "sum");
    compare(profile.centre_count() as f64, expected.centre_count, "centre_count");
    for (centre, expected) in &expected.centres {
        let stats = all_stats.iter().find(|stats| profile.name(stats.centre) == centre);
        let row = rows.iter().flatten().find(|row| row.name == *centre);
        assert!(stats.is_some() || row.is_some(), "{name} has no centre {centre}");
        compare(stats.map_or(0.0, |stats| stats.max), expected.max, "max");
        compare(stats.map_or(0.0, |stats| stats.integral), expected.integral, "integral");
        compare(stats.map_or(0.0, |stats| stats.sum), expected.sum, "sum");
        compare(row.and_then(|row| row.inclusive).unwrap_or(f64::NAN), expected.inclusive, "inclusive");
    }
}

#[test]
fn every_sample_matches_its_expected_values() {
    list_sample_files().iter().for_each(|path| check_sample(path));
}

#[test]
fn a_misspelt_key_is_an_error() {
    for json in [r#"{"max_totl": 1}"#, r#"{"centres": {"a": {"mx": 1}}}"#, r#"{"sum": "1"}"#] {
        assert!(serde_json::from_str::<ExpectedProfile>(json).is_err(), "{json}");
    }
}

/// The sample files that `expected.json` does not mark as errors. Each of them must parse.
pub fn list_valid_samples() -> Vec<std::path::PathBuf> {
    let is_valid = |path: &std::path::PathBuf| {
        let json = std::fs::read(path.with_file_name("expected.json")).unwrap();
        let entries: BTreeMap<String, ExpectedProfile> = serde_json::from_slice(&json).unwrap();
        !entries[path.file_name().unwrap().to_str().unwrap()].error
    };
    list_sample_files().into_iter().filter(is_valid).collect()
}
