//! Measures how frames, appends and range queries scale with the length of the history.

use costgraph_benches::{compare_frames, time_median};
use costgraph_render::{CentreId, Profile, offscreen::Gpu, synthetic::Scene};

const LARGE_SCENES: [Scene; 3] =
    [Scene::new(20, 500_000), Scene::new(1000, 10_000), Scene { samples: 50_000, ..Scene::SPARSE }];

fn measure_frames() -> anyhow::Result<()> {
    let gpu = Gpu::new()?;
    for short in [Scene::new(20, 100_000), Scene::new(200, 20_000)] {
        let long = Scene { samples: 16 * short.samples, ..short };
        println!("Frame time, {long} over {short}:\n");
        compare_frames(&gpu, &[short.profile()?, long.profile()?], |timing| timing.frame_ms)?;
        println!();
    }
    Ok(())
}

/// The same samples in plain vectors.
#[derive(Default)]
struct BaselineVectors {
    xs: Vec<f64>,
    ends: Vec<usize>,
    centres: Vec<CentreId>,
    costs: Vec<f64>,
}

impl BaselineVectors {
    fn copy(profile: &Profile) -> Self {
        let mut baseline = Self::default();
        for sample in profile.samples(profile.indices()) {
            for (centre, cost) in sample.iter() {
                baseline.centres.push(centre);
                baseline.costs.push(cost);
            }
            baseline.xs.push(sample.x);
            baseline.ends.push(baseline.costs.len());
        }
        baseline
    }

    /// The largest total, the largest cost and the integral of the samples after `first` up to `last`.
    fn scan(&self, first: usize, last: usize) -> (f64, f64, f64) {
        let (mut max_total, mut max_cost, mut integral, mut previous_total) = (0f64, 0f64, 0.0, 0.0);
        for index in first + 1..=last {
            let costs = &self.costs[self.ends[index - 1]..self.ends[index]];
            let (total, largest) =
                costs.iter().fold((0.0, 0.0), |(sum, max), &cost| (sum + cost, if cost > max { cost } else { max }));
            (max_total, max_cost) = (max_total.max(total), max_cost.max(largest));
            integral +=
                (self.xs[index] - self.xs[index - 1]) * (total + std::mem::replace(&mut previous_total, total)) / 2.0;
        }
        (max_total, max_cost, integral)
    }
}

fn measure_storage() -> anyhow::Result<()> {
    println!(
        "\n| scene | append, ns a cost | times plain Vecs | by name, ns | totals, µs | times faster than a scan | each centre, µs |\n| --- | --: | --: | --: | --: | --: | --: |"
    );
    for scene in LARGE_SCENES {
        let source = scene.profile()?;
        let (samples, costs) = (|| source.samples(source.indices()), (scene.bands * scene.samples) as f64);
        let mut named = Profile::new();
        source.centres().try_for_each(|centre| named.intern(source.name(centre)).map(drop))?;
        let by_id = time_median(|| {
            let mut profile = named.clone();
            samples().try_for_each(|sample| profile.push_ids(sample.x, sample.iter()))?;
            Ok(profile)
        })?;
        let by_name = time_median(|| {
            let mut profile = Profile::new();
            samples().try_for_each(|sample| {
                profile.push(sample.x, sample.iter().map(|(centre, cost)| (source.name(centre), cost)))
            })?;
            Ok(profile)
        })?;
        let (vectors, baseline) = (time_median(|| Ok(BaselineVectors::copy(&source)))?, BaselineVectors::copy(&source));

        // Each query covers almost the whole profile, with different end points.
        let mut rng = fastrand::Rng::with_seed(1);
        let mut choose_ends = || [rng.usize(..500), scene.samples - 1 - rng.usize(..500)];
        let to_range = |[first, last]: [usize; 2]| source.range(baseline.xs[first], baseline.xs[last]);
        let totals = time_median(|| Ok(source.totals(to_range(choose_ends()))))?;
        let scan = time_median(|| {
            let [first, last] = choose_ends();
            Ok(baseline.scan(first, last))
        })?;
        let centres = time_median(|| Ok(source.centre_stats(to_range(choose_ends()))))?;
        let name =
            format!("{}x{}{}", scene.bands, scene.samples, if scene.lifetime.is_some() { ", sparse" } else { "" });
        println!(
            "| {name} | {:.1} | {:.2} | {:.1} | {:.2} | {:.0} | {:.0} |",
            1e9 * by_id / costs,
            by_id / vectors,
            1e9 * by_name / costs,
            1e6 * totals,
            scan / totals,
            1e6 * centres
        );
    }
    Ok(())
}

fn main() -> anyhow::Result<()> {
    measure_frames()?;
    measure_storage()
}
