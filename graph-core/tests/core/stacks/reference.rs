//! Compares selections of random stacks with a naive reference implementation.

use std::collections::BTreeMap;

use costgraph_core::stacks::Selection;
use proptest::prelude::*;

use super::select;
use crate::{
    create_proptest_config,
    formats::{format_sums, parse},
};

type Stack = (Vec<&'static str>, u32);

fn function_strategy() -> impl Strategy<Value = &'static str> {
    prop::sample::select(vec!["a", "b", "c", "d"])
}

/// The frames from the outermost call of `function`, if it is on the stack.
fn find_frames_beneath<'a>(frames: &'a [&'static str], function: Option<&str>) -> Option<&'a [&'static str]> {
    Some(&frames[function.map_or(Some(0), |function| frames.iter().position(|frame| *frame == function))?..])
}

fn compute_band(frames: &[&'static str], entry: Option<&str>, split: &[&'static str]) -> Option<String> {
    let mut frames = find_frames_beneath(find_frames_beneath(frames, entry)?, split.first().copied())?.to_vec();
    frames.dedup();
    match (split.last(), frames.strip_prefix(split)?) {
        (None, frames) => frames.last().map(|frame| frame.to_string()),
        (Some(last), []) => Some(format!("{last} (self)")),
        (Some(_), [callee, ..]) => Some(callee.to_string()),
    }
}

fn format_folded(stacks: &[Stack]) -> String {
    // Every function is known to the profile, whatever the stacks.
    stacks.iter().map(|(frames, cost)| format!("{} {cost}\n", frames.join(";"))).collect::<String>() + "a;b;c;d 1\n"
}

proptest! {
    #![proptest_config(create_proptest_config(500))]

    #[test]
    fn selections_match_the_reference(
        mut stacks in prop::collection::vec((prop::collection::vec(function_strategy(), 1..7), 1..100u32), 1..25),
        entry in prop::option::of(function_strategy()),
        mut split in prop::collection::vec(function_strategy(), 0..4),
    ) {
        split.dedup();
        let document = parse(format_folded(&stacks));
        stacks.push((vec!["a", "b", "c", "d"], 1));
        let selection = Selection { entry: entry.map(Into::into), ..super::split(&split) };

        let (mut bands, mut inclusive) = (BTreeMap::new(), BTreeMap::new());
        for (frames, cost) in &stacks {
            compute_band(frames, entry, &split).into_iter().for_each(|band| *bands.entry(band).or_insert(0) += cost);
            let mut distinct = find_frames_beneath(frames, entry).unwrap_or_default().to_vec();
            distinct.sort();
            distinct.dedup();
            distinct.into_iter().for_each(|function| *inclusive.entry(function.to_string()).or_insert(0.0) += f64::from(*cost));
        }
        let mut expected: Vec<_> = bands.iter().map(|(band, cost)| format!("{band}={cost}")).collect();
        expected.sort();
        prop_assert_eq!(format_sums(&select(&document, &selection)), expected.join(" "));

        let tree = document.stacks.as_ref().unwrap();
        let rows = tree.compute_breakdown(&selection, 0.0..=0.0).unwrap().rows;
        prop_assert_eq!(rows.into_iter().map(|row| (row.name, row.inclusive.unwrap())).collect::<BTreeMap<_, _>>(), inclusive);

        // Each step of a hot path has the cost that splitting down to it shows.
        if entry.is_some() || !split.is_empty() {
            let mut chain = selection.clone();
            chain.split.pop();
            for step in tree.find_hot_path(&selection, 0.0..=0.0).unwrap().steps {
                chain.split.push(step.function);
                prop_assert_eq!(select(&document, &chain).totals(0..1).sum, step.inclusive);
            }
        }
    }
}
