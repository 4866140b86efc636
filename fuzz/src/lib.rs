//! The checks that the fuzz targets apply to every input: reading does not panic, the result does not
//! depend on how the input is split into chunks, and the document can be analysed and drawn.

use costgraph_core::{
    Mode, Profile, View,
    analysis::{CentreList, SortKey},
    export::{Export, Format},
    formats::{self, Document, Reader},
    stacks::{Group, Selection},
};
use libfuzzer_sys::Corpus;

/// Checks `bytes`, and keeps it in the corpus only if it is detected as the format `name`.
pub fn fuzz_format(name: &str, bytes: &[u8]) -> Corpus {
    if check_reader(bytes, formats::reader).format == name { Corpus::Keep } else { Corpus::Reject }
}

/// Reads `bytes` in one call and in chunks, compares the results, and exercises the document.
pub fn check_reader(bytes: &[u8], new_reader: fn() -> Box<dyn Reader>) -> Document {
    let mut one_shot = Document::default();
    let one_shot_result = one_shot.read(bytes, &mut *new_reader());

    let (mut chunked, mut reader) = (Document::default(), new_reader());
    let chunked_result = bytes.chunks(1 + bytes.len() % 61).try_for_each(|chunk| reader.feed(chunk, &mut chunked));
    let chunked_result =
        chunked_result.inspect_err(|_| _ = reader.flush(&mut chunked)).and_then(|()| reader.finish(&mut chunked));
    assert_eq!(
        chunked_result.is_ok(),
        one_shot_result.is_ok(),
        "{chunked_result:?} in chunks, but {one_shot_result:?} in one read"
    );
    if one_shot_result.is_ok() {
        let [a, b] = [&one_shot.profile, &chunked.profile].map(|profile| profile.samples(profile.indices()));
        assert!(a.eq(b), "the samples depend on the chunk boundaries");
    }

    // Drawing is much slower than reading, so only a quarter of the inputs are drawn.
    if bytes.len().is_multiple_of(4) {
        exercise_profile(&one_shot.profile);
    }
    exercise_stacks(&mut chunked);
    one_shot
}

/// Ranks a profile's centres, and draws it in one of the modes.
pub fn exercise_profile(profile: &Profile) {
    if profile.is_empty() {
        return;
    }
    CentreList::new(profile, profile.indices()).sort(profile, SortKey::Leak);
    let mode = [Mode::Stacked, Mode::Lines, Mode::Percent][profile.len() % 3];
    let view = View { log: profile.len().is_multiple_of(2), ..View::new().with_mode(mode) };
    let export = Export::new(profile, view).with_size(240, 200);
    export.write(Format::Svg, &mut std::io::sink()).expect("every profile can be drawn");
}

/// Follows the hot path. A selection may fail, but must not panic.
fn exercise_stacks(document: &mut Document) {
    let (full_range, empty_selection) = (f64::MIN..=f64::MAX, Selection::default());
    let Some(stacks) = &document.stacks else { return };
    let path =
        stacks.find_hot_path(&empty_selection, full_range.clone()).expect("the empty selection fits any profile");
    let split: Vec<_> = path.steps.into_iter().map(|step| step.function).collect();
    let entered = Selection { entry: split.first().cloned(), ..empty_selection };
    for group in [Group::Function, Group::Library, Group::Line] {
        stacks.compute_breakdown(&Selection { group: Some(group), ..entered.clone() }, full_range.clone()).ok();
    }
    if let Some(function) = split.last() {
        stacks.annotate(&entered, full_range, function, None).ok();
    }
    document.select(&Selection { split, fold: Some(0.01), ..entered }).ok();
}
