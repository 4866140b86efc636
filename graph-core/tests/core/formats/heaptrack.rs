use std::fmt::Write;

use costgraph_core::{formats::Document, stacks::Selection};

use super::{assert_warns, open_testdata, parse, read, read_error_message};
use crate::collect_samples;

/// Site 0 is 100 bytes in `f`, and site 1 is 7 bytes in `g`, through `operator new`.
const HEADER: &str = "v 10400 3\nX ./app\ns 4 /app\ns 1 f\ns 1 g\ns 1b operator new(unsigned long)\n\
    i 10 1 2\ni 20 1 3\ni 30 1 4\nt 1 0\nt 2 1\nt 3 2\na 64 1\na 7 3\n";
const TRAILER: &str = "# strings: 4\n# ips: 3\n";

fn format_samples(document: &Document) -> String {
    let samples = collect_samples(&document.profile).into_iter();
    let format_costs =
        |costs: Vec<(String, f64)>| costs.iter().map(|(name, cost)| format!(" {name}={cost}")).collect::<String>();
    samples.map(|(x, costs)| format!("{x}{}", format_costs(costs))).collect::<Vec<_>>().join(", ")
}

#[test]
fn peak_leaked_and_allocation_figures_match_heaptrack_print() {
    let document = open_testdata("heaptrack/sessions.zst");
    let sum = |metric: &str, entry: Option<&str>, is_peak: bool| {
        let (mut selected, profile) = (document.clone(), &document.profile);
        selected
            .select(&Selection { metric: Some(metric.into()), entry: entry.map(String::from), ..Selection::default() })
            .unwrap();
        let peak = profile.indices().max_by_key(|&index| profile.sample(index).unwrap().absolute_total() as u64);
        selected.profile.sample(if is_peak { peak.unwrap() } else { profile.len() - 1 }).unwrap().absolute_total()
    };
    let entries = [None, Some("AuditLog::record"), Some("PageCache::store")];
    assert_eq!(entries.map(|entry| sum("heap", entry, true)), [959_168.0, 492_528.0, 391_060.0]);
    assert_eq!(entries.map(|entry| sum("heap", entry, false)), [493_548.0, 493_500.0, 0.0]);
    assert_eq!(entries.map(|entry| sum("allocations", entry, false)), [5442.0, 1200.0, 640.0]);
}

#[test]
fn a_sample_is_the_peak_since_the_previous_timestamp() {
    let document = parse(format!("{HEADER}+ 1\n+ 0\n+ 0\n- 0\n- 0\nc a\n+ 1\nc 14\n- 1\n{TRAILER}"));
    assert_eq!(format_samples(&document), "0, 0.01 f=200 g=7, 0.02 g=14, 0.02 g=14, 0.021 g=7");
}

#[test]
fn a_long_run_has_a_bounded_number_of_real_samples_and_its_exact_peak() {
    let (mut text, mut random) = (HEADER.to_string(), fastrand::Rng::with_seed(7));
    let (mut counts, mut states, mut peak) = ([0_u32; 2], std::collections::HashSet::from([[0, 0]]), 0);
    for milliseconds in 1..6000 {
        for _ in 0..random.u8(..6) {
            let site = random.usize(..2);
            let is_release = counts[site] > 0 && random.bool();
            counts[site] = if is_release { counts[site] - 1 } else { counts[site] + 1 };
            writeln!(text, "{} {site}", if is_release { '-' } else { '+' }).unwrap();
            states.insert([100 * counts[0], 7 * counts[1]]);
            peak = peak.max(100 * counts[0] + 7 * counts[1]);
        }
        writeln!(text, "c {milliseconds:x}").unwrap();
    }
    let profile = parse(text + TRAILER).profile;
    let get_state = |costs: Vec<(String, f64)>| {
        ["f", "g"].map(|name| costs.iter().find(|cost| cost.0 == name).map_or(0, |cost| cost.1 as u32))
    };
    let samples: Vec<_> = collect_samples(&profile).into_iter().map(|(_, costs)| get_state(costs)).collect();
    assert!((512..=1026).contains(&samples.len()) && samples.iter().all(|state| states.contains(state)));
    assert_eq!(samples.last(), Some(&[100 * counts[0], 7 * counts[1]]));
    assert_eq!(profile.totals(profile.indices()).max_total, f64::from(peak));
}

#[test]
fn errors_name_the_line_and_keep_the_earlier_samples() {
    for (line, cause) in [
        ("+ 2", "allocation site 0x2 is not defined"),
        ("- 1", "not allocated"),
        ("t 9 1", "location 0x9 is not defined"),
        ("c 1x", "expected a hexadecimal number"),
    ] {
        let (document, result) = read(format!("{HEADER}+ 0\nc a\n{line}\n{TRAILER}"));
        let message = result.unwrap_err().to_string();
        assert!(message.starts_with("line 17: ") && message.contains(cause), "{message}");
        assert_eq!(document.profile.totals(document.profile.indices()).max_total, 100.0);
    }
    assert!(read_error_message("v 20000 4\nX ./app\n").contains("version 4"));
    assert_warns(&parse(format!("{HEADER}+ 0\nc a\n+")), "cut short");
}
