//! Properties of every reader.

use std::path::PathBuf;

use costgraph_core::{
    Kind,
    formats::{self, Document},
    stacks::{Group, Selection},
};
use proptest::prelude::*;

use super::{read, read_testdata};
use crate::{collect_samples, create_proptest_config, list_sample_files};

fn small_sample_strategy() -> impl Strategy<Value = PathBuf> {
    let is_small = |path: &PathBuf| path.metadata().unwrap().len() < 30_000;
    prop::sample::select(list_sample_files().into_iter().filter(is_small).collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(create_proptest_config(300))]

    #[test]
    fn chunk_size_does_not_change_the_result(path in small_sample_strategy(), chunk_len in 1..300usize) {
        let bytes = std::fs::read(path).unwrap();
        let (mut document, mut reader) = (Document::default(), formats::reader());
        let fed = bytes.chunks(chunk_len).try_for_each(|chunk| reader.feed(chunk, &mut document).and_then(|()| reader.flush(&mut document)));
        let result = fed.and_then(|()| reader.finish(&mut document));
        let (whole, whole_result) = read(&bytes);
        prop_assert_eq!(result, whole_result);
        prop_assert_eq!(collect_samples(&document.profile), collect_samples(&whole.profile));
        prop_assert_eq!(document.profile.meta, whole.profile.meta);
        prop_assert_eq!((document.warnings, document.notes), (whole.warnings, whole.notes));
    }

    #[test]
    fn a_prefix_reads_as_a_prefix(
        path in prop::sample::select(vec![
            "ghc/pair-lazyfold-hb.eventlog", "ghc/pair-cache-hc.eventlog", "ghc/cases/ipe-length-plus-one.eventlog",
            "massif/imaging-bytes-stacks.massif", "callgrind/imaging-parts.callgrind", "csv/ledger-memstats.csv",
        ]),
        fraction in 0.3..1.0f64,
    ) {
        let bytes = read_testdata(path);
        let mut len = (fraction * bytes.len() as f64) as usize;
        // A table cannot detect that its last number is truncated.
        if path.ends_with(".csv") {
            len = bytes[..len].iter().rposition(|&byte| byte == b'\n').unwrap();
        }
        let ((part, result), (whole, _)) = (read(&bytes[..len]), read(&bytes));
        prop_assert_eq!(result, Ok(()));
        prop_assert!(collect_samples(&whole.profile).starts_with(&collect_samples(&part.profile)));
    }

    /// If a file is one sample, or its slice width depends on its length, the samples of a prefix differ, but no sum grows.
    #[test]
    fn sums_of_a_prefix_do_not_exceed_those_of_the_file(path in small_sample_strategy(), fraction in 0.0..1.0f64) {
        let bytes = std::fs::read(&path).unwrap();
        let ((part, _), (whole, _)) = (read(&bytes[..(fraction * bytes.len() as f64) as usize]), read(&bytes));
        if part.format == whole.format && whole.profile.meta.kind != Kind::Levels && part.profile.meta.y_unit == whole.profile.meta.y_unit {
            let all = whole.profile.centre_stats(whole.profile.indices());
            for stats in part.profile.centre_stats(part.profile.indices()) {
                let centre = whole.profile.find(part.profile.name(stats.centre));
                let is_less = all.iter().any(|whole| Some(whole.centre) == centre && stats.sum <= whole.sum);
                // A name that ends in a number reads as a shorter name and a count.
                prop_assert!(is_less || path.ends_with("case-loose-lines.folded"), "{:?}: {}", path, part.profile.name(stats.centre));
            }
        }
    }
}

proptest! {
    #![proptest_config(create_proptest_config(1500))]

    #[test]
    fn corrupt_input_never_panics(path in small_sample_strategy(), edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>(), 0..4u8), 1..6)) {
        let mut bytes = std::fs::read(path).unwrap();
        bytes.truncate(4000);
        for (index, byte, edit_kind) in edits {
            let index = index.index(bytes.len());
            match edit_kind {
                0 => bytes[index] = byte,
                1 => bytes[index] = b"0123456789 \n\t,;\"(-"[usize::from(byte) % 18],
                2 => drop(bytes.splice(index..index, *b"99999999999999999999")),
                _ => drop(bytes.drain(index + 1..bytes.len().min(index + 1 + usize::from(byte % 16)))),
            }
        }
        let (mut document, result) = read(&bytes);
        prop_assert!(result.is_err() || !document.format.is_empty());
        if let Some(stacks) = &document.stacks {
            let all = f64::MIN..=f64::MAX;
            let path = stacks.find_hot_path(&Selection::default(), all.clone()).unwrap();
            let split: Vec<_> = path.steps.into_iter().map(|step| step.function).collect();
            let selection = Selection { entry: split.first().cloned(), group: Some(Group::Function), split, ..Selection::default() };
            stacks.compute_breakdown(&selection, all).ok();
            document.select(&selection).ok();
        }
    }
}
