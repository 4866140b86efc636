//! The bytes that profiles hold. The counter sees only this thread's allocations.

use costgraph_core::{Derived, Fate, Profile, Retention, formats::Document, synthetic::Scene};

fn measure_bytes<T>(create: impl FnOnce() -> T) -> f64 {
    let mut result = None;
    allocation_counter::measure(|| result = Some(create())).bytes_current as f64
}

#[test]
fn an_integer_cost_takes_at_most_4_bytes_with_its_index() {
    for (scene, max_bytes) in [(Scene::new(20, 50_000), 4.0), (Scene::new(200, 10_000), 4.0), (Scene::SPARSE, 9.0)] {
        let bytes_per_cost = measure_bytes(|| scene.profile().unwrap()) / (scene.bands * scene.samples) as f64;
        println!("{scene}: {bytes_per_cost:.2} bytes per cost");
        assert!(bytes_per_cost <= max_bytes);
    }
}

#[test]
fn a_sample_of_one_series_takes_at_most_20_bytes() {
    let (mut rng, mut x) = (fastrand::Rng::with_seed(1), 0.0);
    let bytes = measure_bytes(|| {
        let mut profile = Profile::new();
        for _ in 0..100_000 {
            x += rng.f64() / 30.0;
            profile.push(x, [("frame time", 0.01 + rng.f64() / 100.0)]).unwrap();
        }
        profile
    });
    println!("{:.1} bytes per sample", bytes / 1e5);
    assert!(bytes / 1e5 <= 20.0);
}

#[test]
fn a_snapshot_copies_no_costs() {
    let profile = Scene::new(200, 10_000).profile().unwrap();
    assert!(measure_bytes(|| profile.clone()) < 5000.0);
}

#[test]
fn memory_is_flat_under_retention_when_names_come_and_go() {
    let mut profile = Profile::new().with_retention(Retention::Span(1000.0));
    let feed = profile.feed();
    let mut run = |xs: std::ops::Range<u32>| {
        measure_bytes(|| {
            for step in xs {
                let (x, name) = (f64::from(step), format!("job {step}"));
                match step % 4 {
                    0 => profile.push(x, [(&name, x)]).unwrap(),
                    1 => feed.push_ids(x, [(feed.intern(&name).unwrap(), x)]).unwrap(),
                    2 => feed.push_reading(&name, x, x).unwrap(),
                    _ => {
                        let id = profile.intern(&name).unwrap();
                        profile.push_ids(x, [(id, x)]).unwrap();
                    }
                }
                feed.push_line(&format!("line {}", step / 100), x, 1.0).unwrap();
                feed.mark(x, "").unwrap();
                profile.receive();
            }
        })
    };
    let (steady_bytes, growth) = (run(0..40_960), run(40_960..122_880));
    assert!(growth < steady_bytes / 10.0, "{steady_bytes} bytes grew by {growth}");
    assert!(profile.centre_count() < 2400 && profile.lines().len() <= 13);
}

#[test]
fn filtering_takes_at_most_15_percent_more_memory() {
    for scene in [Scene::new(47, 20_000), Scene::new(200, 10_000)] {
        let (mut profile, mut heap, mut derived) = (scene.empty_profile(), scene.heap(), Derived::new());
        let (mut source_bytes, mut derived_bytes) = (0.0, 0.0);
        // In steps that are too short for other threads.
        for _ in 0..scene.samples / 500 {
            source_bytes += measure_bytes(|| (0..500).for_each(|_| heap.push_next(&mut profile).unwrap()));
            let get_fate = |name: &str| if name == "Cache.Entry" { Fate::Drop } else { Fate::Keep };
            derived_bytes += measure_bytes(|| derived.update(&profile, |name| get_fate(name)).len());
        }
        println!("{scene}: {:.1}% more", 100.0 * derived_bytes / source_bytes);
        assert!(derived_bytes <= 0.15 * source_bytes);
    }
}

#[test]
fn the_estimate_of_a_document_is_near_its_memory() {
    /// Smaller allocations, such as those of the warnings, are not estimated.
    const TOLERANCE_BYTES: f64 = 32e3;
    for path in crate::list_sample_files() {
        // The first read initialises static tables, which stay allocated.
        let Ok(document) = Document::open(&path) else { continue };
        let (actual, estimate) = (measure_bytes(|| Document::open(&path)), document.estimate_memory_bytes() as f64);
        let expected = (actual - TOLERANCE_BYTES) / 1.5..5.0 * actual + TOLERANCE_BYTES;
        assert!(expected.contains(&estimate), "{}: {estimate} bytes are estimated, but {actual} held", path.display());
    }
}
