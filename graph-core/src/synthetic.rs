//! Seeded profiles that look like heaps, for demos, tests and benchmarks.

use std::{fmt, str::FromStr};

use fastrand::Rng;

use crate::{CentreId, Profile, PushError, Unit};

/// The seconds between two samples.
pub const INTERVAL: f64 = 0.05;

/// The typical size of the largest band, in bytes.
const LARGEST_BAND_BYTES: f64 = 48.0 * 1024.0 * 1024.0;
/// Each cost is off by up to this share, independently of every other.
const NOISE: f64 = 0.03;

const MODULES: [&str; 8] = ["Cache", "Parser", "Index", "Session", "Render", "Query", "Socket", "Journal"];
const TYPES: [&str; 9] = ["Entry", "Node", "Buffer", "Token", "Page", "Frame", "Chunk", "Closure", "Table"];

/// The shape of a synthetic profile. Band sizes fall as 1/rank, and each band wanders, has a
/// sawtooth and sample-to-sample noise; a few samples are spikes.
///
/// It reads from and prints as `BANDSxSAMPLES`, or `sparse`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scene {
    /// The centres alive at a time.
    pub bands: usize,
    /// The length of the run.
    pub samples: usize,
    /// The samples for which a centre lives before another replaces it, if limited.
    pub lifetime: Option<usize>,
    /// The same seed gives the same costs.
    pub seed: u64,
}

impl Scene {
    /// 10,000 samples in which 50,000 centres come and go, 200 alive at a time.
    pub const SPARSE: Self = Self { bands: 200, samples: 10_000, lifetime: Some(40), seed: 1 };

    /// A scene whose centres live for ever.
    pub const fn new(bands: usize, samples: usize) -> Self {
        Self { bands, samples, lifetime: None, seed: 1 }
    }

    /// An empty profile with the scene's title and units.
    pub fn empty_profile(&self) -> Profile {
        Profile::new().with_title(format!("synthetic heap, {self}")).with_units(Unit::Seconds, Unit::Bytes)
    }

    /// The whole run.
    pub fn profile(&self) -> Result<Profile, PushError> {
        let (mut profile, mut heap) = (self.empty_profile(), self.heap());
        (0..self.samples).try_for_each(|_| heap.push_next(&mut profile))?;
        Ok(profile)
    }

    /// The run sample by sample. It goes on past `samples` for as long as it is asked.
    pub fn heap(&self) -> Heap {
        let mut rng = Rng::with_seed(self.seed);
        let sample_count = self.samples.max(1) as f64;
        let bands = (0..self.bands)
            .map(|rank| Band {
                size: LARGEST_BAND_BYTES / (rank + 1) as f64,
                waves: [3.0, 9.0].map(|max_cycles| ((0.5 + max_cycles * rng.f64()) / sample_count, rng.f64())),
                sawtooth_frequency: (4.0 + 12.0 * rng.f64()) / sample_count,
                phase: rng.f64(),
                age: self.lifetime.map_or(0, |lifetime| rank % lifetime.max(1)),
                centre: None,
            })
            .collect();
        Heap { scene: *self, rng, bands, next_index: 0, name_count: 0 }
    }
}

impl fmt::Display for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lifetime {
            Some(_) => f.write_str("sparse"),
            None => write!(f, "{}x{}", self.bands, self.samples),
        }
    }
}

impl FromStr for Scene {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const MAX_COSTS: usize = 1_000_000_000;
        if text.eq_ignore_ascii_case("sparse") {
            return Ok(Self::SPARSE);
        }
        let number = |text: &str| text.replace([',', '_'], "").parse().ok().filter(|&number: &usize| number > 0);
        match text.split_once(['x', 'X']).and_then(|(bands, samples)| number(bands).zip(number(samples))) {
            Some((bands, samples)) if bands.saturating_mul(samples) <= MAX_COSTS => Ok(Self::new(bands, samples)),
            Some(_) => Err(format!("{text} has more than the limit of {MAX_COSTS} costs")),
            None => Err(format!("{text:?} is neither BANDSxSAMPLES, such as 20x2000, nor sparse")),
        }
    }
}

#[derive(Clone, Debug)]
struct Band {
    size: f64,
    /// Two slow waves: cycles per sample, and a phase.
    waves: [(f64, f64); 2],
    sawtooth_frequency: f64,
    phase: f64,
    age: usize,
    centre: Option<CentreId>,
}

/// Makes the samples of a [`Scene`], one at a time.
#[derive(Clone, Debug)]
pub struct Heap {
    scene: Scene,
    rng: Rng,
    bands: Vec<Band>,
    next_index: usize,
    name_count: usize,
}

impl Heap {
    /// Appends the next sample. Give it the same profile each time.
    pub fn push_next(&mut self, profile: &mut Profile) -> Result<(), PushError> {
        const SPIKES_PER_RUN: usize = 5;
        for band in &mut self.bands {
            if self.scene.lifetime.is_some_and(|lifetime| band.age >= lifetime) {
                (band.age, band.centre) = (0, None);
            }
            band.age += 1;
            if band.centre.is_none() {
                band.centre = Some(profile.intern(&create_name(self.name_count))?);
                self.name_count += 1;
            }
        }
        let (index, rng) = (self.next_index as f64, &mut self.rng);
        let is_spike = rng.usize(..self.scene.samples.max(40)) < SPIKES_PER_RUN;
        let spike_rank = is_spike.then(|| rng.usize(..self.bands.len().clamp(1, 8)));
        let costs = self.bands.iter().enumerate().filter_map(|(rank, band)| {
            let [slow, fast] = band.waves.map(|(rate, phase)| (std::f64::consts::TAU * (rate * index + phase)).sin());
            let sawtooth = (band.sawtooth_frequency * index + band.phase).fract() - 0.5;
            let noise = NOISE * (2.0 * rng.f64() - 1.0);
            let spike = if spike_rank == Some(rank) { 0.6 * LARGEST_BAND_BYTES } else { 0.0 };
            let cost = band.size * (1.0 + 0.2 * slow + 0.08 * fast + 0.2 * sawtooth) * (1.0 + noise) + spike;
            Some((band.centre?, cost.round()))
        });
        self.next_index += 1;
        profile.push_ids(index * INTERVAL, costs)
    }
}

fn create_name(number: usize) -> String {
    let (module, kind) = (MODULES[number % MODULES.len()], TYPES[number % TYPES.len()]);
    match number / (MODULES.len() * TYPES.len()) {
        0 => format!("{module}.{kind}"),
        suffix => format!("{module}.{kind}{suffix}"),
    }
}
