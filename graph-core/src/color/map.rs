//! The assignment of colours to centres.
//!
//! The colours of [`PALETTE`] are ranked by a fixed hash of the name, and the first that is far
//! enough from those in use is chosen. If none is, a larger pool is tried, and then the farthest wins.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::{Color, perception::PerceivedColor};
use crate::{Generation, Profile};

/// Spread by a search for the greatest least distance, under normal vision, deuteranopia and
/// protanopia, among colours of OKLab lightness 0.51 to 0.88 (so that they show on dark and on
/// white) and chroma 0.085 to 0.15, without the dark yellows, which look muddy.
const PALETTE: [u32; 32] = [
    0xfe86aa, 0xd45c6e, 0xda9286, 0xa46256, 0xd46e26, 0xfeaa6e, 0xe0921a, 0xfece50, 0xd4b626, 0xc2da98, 0x8caa50,
    0x509838, 0x74ce74, 0x14b680, 0x50e6b6, 0x149886, 0x26c8c2, 0x147a86, 0x14aac8, 0x86cef8, 0x208cd4, 0x56aafe,
    0x1468b6, 0xaab0fe, 0x6868c8, 0x8c86ec, 0x864a9e, 0xd486e0, 0xb062b6, 0xe6aad4, 0xbc80a4, 0xb04474,
];

/// Only this many colours count as in use. Nobody can tell more apart, and it keeps colouring linear.
const MAX_IN_USE: usize = 64;

/// This many of a profile's largest centres are assigned together, so that their order does not matter.
const JOINT_ASSIGNMENT_COUNT: usize = 20;

/// How many colours of the pool are tried for a name.
const POOL_ATTEMPTS: u64 = 64;

/// A lattice over sRGB, restricted to colours that show on both themes and have moderate chroma.
static POOL: LazyLock<Vec<(Color, PerceivedColor)>> = LazyLock::new(|| {
    let steps = || (0x1e..=0xfa).step_by(0x16);
    (steps().flat_map(|r| steps().flat_map(move |g| steps().map(move |b| Color::hex(r << 16 | g << 8 | b)))))
        .map(|color| (color, PerceivedColor::new(color)))
        .filter(|(_, PerceivedColor { normal, .. })| {
            (0.53..0.86).contains(&normal.l) && (0.05..0.16).contains(&normal.a.hypot(normal.b))
        })
        .collect()
});

/// Gives each centre name a colour, which does not change while a graph has the centre. The same names in the same order
/// get the same colours on any machine.
///
/// Clones share one map: give a clone to each graph that is shown together with the others.
///
/// ```
/// use costgraph_core::{Color, ColorMap};
///
/// let colors = ColorMap::new();
/// colors.pin("errors", Color::hex(0xe5484d));
/// assert_eq!(colors.color("errors").to_string(), "#e5484d");
/// assert_ne!(colors.color("cache"), colors.color("parser"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct ColorMap(Arc<Mutex<ColorAssignments>>);

#[derive(Clone, Copy, Debug)]
struct Assignment {
    color: Color,
    is_pinned: bool,
    /// The number of graphs that will [release](ColorMap::release) it.
    holder_count: u32,
}

#[derive(Debug, Default)]
struct ColorAssignments {
    /// The colours that are pinned, in use or held. Any other depends on its name alone.
    by_name: HashMap<Box<str>, Assignment>,
    in_use: Vec<(Color, PerceivedColor)>,
    revision: Generation,
    /// The number of insertions into `by_name` and removals from it.
    change_count: u64,
}

/// Clones are equal.
impl PartialEq for ColorMap {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl ColorMap {
    /// A map in which no colour is in use.
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns the colour of `name`, assigning one if it has none.
    pub fn color(&self, name: &str) -> Color {
        self.0.lock().get_or_assign(name)
    }

    /// Sets the colour of the centre or extra line called `name`. It must be opaque. Colours that are
    /// assigned later are chosen to differ from it.
    pub fn pin(&self, name: &str, color: Color) {
        let mut assignments = self.0.lock();
        if assignments.by_name.get(name).map(|assignment| assignment.color) != Some(color) {
            assignments.insert(name, color);
            assignments.revision = Generation::new();
        }
        assignments.by_name.get_mut(name).into_iter().for_each(|assignment| assignment.is_pinned = true);
    }

    /// The colours that are pinned or in use, by name. Pinning them restores the map.
    pub fn entries(&self) -> Vec<(String, Color)> {
        let mut entries: Vec<_> = self.0.lock().by_name.iter().map(|(name, it)| (name.to_string(), it.color)).collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries
    }

    /// Assigns the most distinct colours to the largest centres of `profile`. A graph does this when it
    /// first draws a profile.
    pub fn assign(&self, profile: &Profile) {
        self.assign_names(profile.largest_first(profile.indices()).iter().map(|stats| profile.name(stats.centre)));
    }

    /// Like [`assign`](Self::assign), for names that are already sorted by descending size.
    pub fn assign_names<'a>(&self, largest_first: impl IntoIterator<Item = &'a str>) {
        let names: Vec<_> = largest_first.into_iter().take(JOINT_ASSIGNMENT_COUNT + MAX_IN_USE).collect();
        let (joint_names, other_names) = names.split_at(names.len().min(JOINT_ASSIGNMENT_COUNT));
        // Assign (name, color) pairs in ascending hash order, so that the order of `names` does not
        // matter. Two runs of one program then get nearly the same colours.
        let mut pairs: Vec<_> = (joint_names.iter())
            .flat_map(|&name| PALETTE.map(|rgb| (hash(name, rgb.into()), name, Color::hex(rgb))))
            .collect();
        pairs.sort_unstable_by_key(|&(rank, name, _)| (rank, name));
        let mut assignments = self.0.lock();
        let min_separation = min_separation(assignments.in_use.len() + joint_names.len());
        for &(_, name, color) in &pairs {
            let is_unassigned = !assignments.is_full() && !assignments.by_name.contains_key(name);
            if is_unassigned && assignments.separation(&PerceivedColor::new(color)) >= min_separation {
                assignments.insert(name, color);
            }
        }
        for name in pairs.iter().map(|pair| pair.1).chain(other_names.iter().copied()) {
            assignments.get_or_assign(name);
        }
    }

    /// The colour of `name`, if it has been pinned or assigned. This assigns none.
    pub fn find_color(&self, name: &str) -> Option<Color> {
        self.0.lock().by_name.get(name).map(|assignment| assignment.color)
    }

    /// The colour that `name` gets if all distinct colours are in use. It depends on the name alone.
    pub(crate) fn compute_fallback_color(name: &str) -> Color {
        POOL[(hash(name, 0) % POOL.len() as u64) as usize].0
    }

    /// Changes when a name gains or loses a colour, or a colour changes.
    pub(crate) fn content_version(&self) -> (Generation, u64) {
        let assignments = self.0.lock();
        (assignments.revision, assignments.change_count)
    }

    /// The colour of `name`, if the host has pinned it.
    pub(crate) fn pinned_color(&self, name: &str) -> Option<Color> {
        self.0.lock().by_name.get(name).filter(|assignment| assignment.is_pinned).map(|assignment| assignment.color)
    }

    /// Gives `name` the colour `color` unless it has one, and keeps it until [`Self::release`].
    pub(crate) fn hold(&self, name: &str, color: Color) {
        let mut assignments = self.0.lock();
        assignments.change_count += 1;
        let unassigned = Assignment { color, is_pinned: false, holder_count: 0 };
        assignments.by_name.entry(name.into()).or_insert(unassigned).holder_count += 1;
    }

    /// Ends a [`Self::hold`]. After the last, the colour is free for another name unless it is pinned.
    pub(crate) fn release(&self, name: &str) {
        let mut assignments = self.0.lock();
        let Some(assignment) = assignments.by_name.get_mut(name) else { return };
        assignment.holder_count = assignment.holder_count.saturating_sub(1);
        if let Assignment { color, is_pinned: false, holder_count: 0 } = *assignment {
            assignments.by_name.remove(name);
            assignments.change_count += 1;
            if assignments.by_name.values().all(|other| other.color != color) {
                assignments.in_use.retain(|&(other, _)| other != color);
            }
        }
    }

    /// Differs between maps, and changes when an assigned colour changes.
    pub(crate) fn revision(&self) -> Generation {
        self.0.lock().revision
    }
}

impl ColorAssignments {
    fn get_or_assign(&mut self, name: &str) -> Color {
        if let Some(assignment) = self.by_name.get(name) {
            return assignment.color;
        }
        let from_pool = |attempt| POOL[(hash(name, attempt) % POOL.len() as u64) as usize];
        if self.is_full() {
            return ColorMap::compute_fallback_color(name);
        }
        let mut palette = PALETTE;
        palette.sort_by_cached_key(|&rgb| hash(name, rgb.into()));
        let palette = palette.map(Color::hex).map(|color| (color, PerceivedColor::new(color)));
        let (mut best_separation, mut best_color) = (-1.0, palette[0].0);
        let min_separation = min_separation(self.in_use.len() + 1);
        for (attempt, (color, perceived)) in (1..).zip(palette.into_iter().chain((0..POOL_ATTEMPTS).map(from_pool))) {
            let separation = self.separation(&perceived);
            if separation > best_separation {
                (best_separation, best_color) = (separation, color);
            }
            if best_separation >= if attempt < PALETTE.len() { min_separation } else { 1.0 } {
                break;
            }
        }
        self.insert(name, best_color);
        best_color
    }

    fn is_full(&self) -> bool {
        self.in_use.len() >= MAX_IN_USE
    }

    /// The least separation of `color` from a colour in use.
    fn separation(&self, color: &PerceivedColor) -> f32 {
        self.in_use.iter().map(|(_, used)| used.separation(color)).fold(f32::INFINITY, f32::min)
    }

    fn insert(&mut self, name: &str, color: Color) {
        self.change_count += 1;
        self.by_name.insert(name.into(), Assignment { color, is_pinned: false, holder_count: 0 });
        if !self.is_full() {
            self.in_use.push((color, PerceivedColor::new(color)));
        }
    }
}

/// The separation to aim for between `color_count` colours, where 1 is enough to tell two apart. A
/// few colours can be farther apart than that, and look too similar if they are not.
fn min_separation(color_count: usize) -> f32 {
    match color_count {
        ..=4 => 2.5,
        5..=6 => 2.1,
        7..=10 => 1.6,
        _ => 1.0,
    }
}

/// FNV-1a with SplitMix64's finaliser. Implemented here because colours must not change with the
/// platform or with a dependency's version.
fn hash(name: &str, salt: u64) -> u64 {
    let folded =
        name.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    let mixed = folded.wrapping_add(salt.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}
