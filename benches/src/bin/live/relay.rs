//! A relay under load.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::ensure;
use costgraph_core::{Profile, formats::Document, live::Source, synthetic::Scene};

use crate::heap_file::{HeapFile, wait_for_samples};

pub fn measure_many_viewers() -> anyhow::Result<()> {
    const VIEWERS: usize = 100;
    const SAMPLES: usize = 5000;
    const BANDS: usize = 30;
    let mut file = HeapFile::new(Scene::new(BANDS, SAMPLES))?;
    file.grow_to(1)?;
    let (address, _relay) = file.serve()?;
    let viewers: Vec<_> = (0..VIEWERS).map(|_| Source::open(address.clone(), || {})).collect();
    viewers.iter().try_for_each(|viewer| wait_for_samples(viewer, 1))?;

    let start = Instant::now();
    while start.elapsed() < Duration::from_millis(SAMPLES as u64) {
        thread::sleep(Duration::from_micros(500));
        file.grow_to(start.elapsed().as_millis() as usize)?;
    }
    file.grow_to(SAMPLES)?;
    let end = Instant::now();
    viewers.iter().try_for_each(|viewer| wait_for_samples(viewer, SAMPLES))?;
    let lag = end.elapsed();

    let expected = Document::open(file.path())?.profile;
    let exact = viewers.iter().filter(|viewer| have_equal_samples(&viewer.lock().document.profile, &expected)).count();
    println!(
        "1,000 samples of {BANDS} costs a second: {exact} of {VIEWERS} viewers have exactly the file's {SAMPLES}, \
         the last {lag:.1?} after the last write"
    );
    Ok(())
}

pub fn measure_catch_up() -> anyhow::Result<()> {
    for scene in [Scene::new(30, 10_000), Scene::new(200, 50_000), Scene::SPARSE] {
        let mut file = HeapFile::new(scene)?;
        file.grow_to(scene.samples)?;
        let (address, _relay) = file.serve()?;
        let (mut reading, mut viewing) = (Vec::new(), Vec::new());
        for _ in 0..5 {
            let start = Instant::now();
            let expected = Document::open(file.path())?.profile;
            reading.push(start.elapsed().as_secs_f64());

            let start = Instant::now();
            let viewer = Source::open(address.clone(), || {});
            wait_for_samples(&viewer, scene.samples)?;
            viewing.push(start.elapsed().as_secs_f64());
            ensure!(
                have_equal_samples(&viewer.lock().document.profile, &expected),
                "the viewer's profile is not the file's"
            );
        }
        let [reading, viewing] =
            [reading, viewing].map(|times| Duration::from_secs_f64(costgraph_benches::median(times)));
        let (megabytes, speed) = (file.path().metadata()?.len() / 1_000_000, reading.div_duration_f64(viewing));
        println!(
            "{scene}, {megabytes} MB: file {reading:.1?}, late viewer {viewing:.1?}, {speed:.2} of the file's speed"
        );
    }
    Ok(())
}

fn have_equal_samples(a: &Profile, b: &Profile) -> bool {
    a.samples(a.indices()).eq(b.samples(b.indices()))
}
