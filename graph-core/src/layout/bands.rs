//! The order and colours of the bands.

use std::sync::Arc;

use foldhash::HashMap;

use super::settings::{self, SettingError};
use crate::{
    CentreId, Color, Generation, Order, Profile, Retention, Style, View,
    columns::{BandOrder, BandTreeCache},
};

/// The bands of dropped centres are removed once there are more than this, and more than live ones.
/// Removing them renumbers the rest, which rebuilds every tile.
const MAX_DEAD_BANDS: usize = 256;

/// What the order of the bands was chosen for.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct OrderKey {
    pub run_id: Generation,
    order: Order,
    explicit: Option<Arc<[String]>>,
    /// Whether the backlog has been read.
    pub is_settled: bool,
}

impl OrderKey {
    fn is_by_name(&self) -> bool {
        self.is_settled && self.order == Order::Name
    }
}

/// The band of each centre, and the colour of each band. Both are fixed once the backlog has been
/// read. Later centres go on top, so they move nothing.
#[derive(Debug, Default)]
pub(super) struct Bands {
    /// By centre index.
    pub by_centre: Vec<u32>,
    /// By band. The id of a dropped centre stays until the bands are renumbered.
    pub centres: Vec<CentreId>,
    pub colors: Vec<Color>,
    pub order: Generation,
    pub coloring: Generation,
    /// Samples with many centres, summarised in this order.
    pub trees: BandTreeCache,
    /// Whether a sample has arrived since the backlog.
    pub has_grown: bool,
    key: Option<OrderKey>,
    color_key: Option<(Generation, Color)>,
    /// The profile's names revision and number of centres at the last update.
    known: (Generation, usize),
    /// The result of [`get_progress`] at the last update.
    progress: (Generation, usize, usize),
    /// The names whose colours are held in the colour map, for as long as the centre is kept.
    held_names: HashMap<CentreId, Box<str>>,
    /// The names of the bands from this one on may not be in `held_names` yet.
    first_unheld_band: usize,
}

impl Bands {
    /// The order that `view` asks for.
    pub fn create_key(&self, profile: &Profile, view: &View) -> OrderKey {
        // Replacing the samples keeps the order, even if the profile is drawn while it is empty.
        let has_content = !(profile.is_empty() && profile.lines().is_empty()) || self.is_settled_for(profile);
        let is_settled = has_content && !profile.is_loading();
        OrderKey { run_id: profile.run_id(), order: view.order, explicit: view.band_order.clone(), is_settled }
    }

    /// The order that is in effect.
    pub fn key(&self) -> Option<&OrderKey> {
        self.key.as_ref()
    }

    pub fn is_of_run(&self, profile: &Profile) -> bool {
        self.key.as_ref().is_some_and(|key| key.run_id == profile.run_id())
    }

    fn is_settled_for(&self, profile: &Profile) -> bool {
        self.key.as_ref().is_some_and(|key| key.run_id == profile.run_id() && key.is_settled)
    }

    /// Whether `profile` is another run, or has loaded further since the last update.
    pub fn has_backlog(&self, profile: &Profile) -> bool {
        !self.is_settled_for(profile)
            && !(self.is_of_run(profile) && profile.is_loading() && self.progress == get_progress(profile))
    }

    /// Sorts and colours the centres of `profile`. It changes no graph, so it can run on any thread.
    pub fn sort(profile: &Profile, key: OrderKey, style: &Style) -> Self {
        let mut centres: Vec<_> = profile.centres().collect();
        if key.is_settled {
            let largest = profile.largest_first(profile.indices());
            style.colors.assign_names(largest.iter().map(|stats| profile.name(stats.centre)));
            if key.order == Order::Size {
                let mut ranks = vec![u32::MAX; profile.centre_index_bound()];
                (0..).zip(&largest).for_each(|(rank, stats)| ranks[stats.centre.index()] = rank);
                centres.sort_by_key(|centre| ranks[centre.index()]);
            }
        }
        let mut bands = Self { centres, known: get_known(profile), key: Some(key), ..Self::default() };
        bands.renumber(profile);
        // `update` stops at the same band, and returns the error.
        _ = bands.update_colors(profile, style);
        bands
    }

    /// If these bands are those of `profile` and `key`, returns a copy that can only add trees to their cache.
    pub fn share_order(&self, profile: &Profile, key: &OrderKey) -> Option<Self> {
        (self.key() == Some(key) && self.known == get_known(profile)).then(|| Self {
            by_centre: self.by_centre.clone(),
            centres: self.centres.clone(),
            order: self.order,
            trees: self.trees.clone(),
            ..Self::default()
        })
    }

    /// Takes the order and colours of `sorted`.
    pub fn replace_order(&mut self, sorted: Self) {
        let held_names = std::mem::take(&mut self.held_names);
        *self = Self { has_grown: self.has_grown, progress: self.progress, held_names, ..sorted };
    }

    /// Records how `profile` has changed. Call it in each frame, before the order is replaced or updated.
    pub fn track_profile(&mut self, profile: &Profile, key: &OrderKey, style: &Style) {
        let (is_continuation, progress) = (key.is_settled && self.is_settled_for(profile), get_progress(profile));
        let previous = std::mem::replace(&mut self.progress, progress);
        self.has_grown = is_continuation && (self.has_grown || (previous.0 == progress.0 && previous != progress));
        if !self.is_of_run(profile) {
            self.held_names.clear();
        } else if self.known.0 != profile.names_revision() {
            self.update_held_names(profile, style);
        }
    }

    /// Catches up with the centres of `profile`, which must be of the run that was sorted, and with `style`.
    pub fn update(&mut self, profile: &Profile, style: &Style) -> Result<(), SettingError> {
        let known = std::mem::replace(&mut self.known, get_known(profile));
        if known != self.known {
            self.add_centres(profile, (known.0 == self.known.0).then_some(known.1));
        }
        self.update_colors(profile, style).map(|()| self.hold_colors(profile, style))
    }

    /// Releases the colours of dropped centres, and moves those of renamed ones.
    fn update_held_names(&mut self, profile: &Profile, style: &Style) {
        self.held_names.retain(|&centre, name| {
            if profile.name(centre) != &**name || !profile.contains(centre) {
                let color = self.by_centre.get(centre.index()).and_then(|&band| self.colors.get(band as usize));
                if let Some(&color) = color.filter(|_| profile.contains(centre)) {
                    style.colors.hold(profile.name(centre), color);
                }
                style.colors.release(&std::mem::replace(name, profile.name(centre).into()));
            }
            profile.contains(centre)
        });
    }

    /// Adds new centres on top. `known_count` is `None` if centres have been renamed or dropped.
    fn add_centres(&mut self, profile: &Profile, known_count: Option<usize>) {
        let first_new = self.centres.len();
        self.by_centre.resize(profile.centre_index_bound(), u32::MAX);
        for centre in profile.centres().skip(known_count.unwrap_or(0)) {
            let band = &mut self.by_centre[centre.index()];
            if self.centres.get(*band as usize) != Some(&centre) {
                *band = self.centres.len() as u32;
                self.centres.push(centre);
            }
        }
        let is_named = |names: &Arc<[String]>| {
            let mut changed = self.centres[known_count.map_or(0, |_| first_new)..].iter();
            changed.any(|&centre| names.iter().any(|name| name == profile.name(centre)))
        };
        let dead_count = self.centres.len() - profile.centre_count();
        if self.key().is_some_and(|key| key.is_by_name() || key.explicit.as_ref().is_some_and(is_named))
            || dead_count > profile.centre_count().max(MAX_DEAD_BANDS)
        {
            self.renumber(profile);
        }
    }

    /// Removes dead bands and applies the explicit order. Each centre keeps its colour.
    fn renumber(&mut self, profile: &Profile) {
        let colors = self.colors.iter().copied().map(Some).chain(std::iter::repeat(None));
        let mut bands: Vec<_> = self.centres.iter().copied().zip(colors).filter(|it| profile.contains(it.0)).collect();
        if self.key().is_some_and(OrderKey::is_by_name) {
            bands.sort_by_cached_key(|&(centre, _)| profile.name(centre));
        }
        if let Some(names) = self.key().and_then(|key| key.explicit.as_ref()) {
            let ranks: HashMap<_, _> =
                names.iter().enumerate().rev().filter_map(|(rank, name)| Some((profile.find(name)?, rank))).collect();
            bands.sort_by_key(|(centre, _)| ranks.get(centre).copied().unwrap_or(usize::MAX));
        }
        self.centres = bands.iter().map(|&(centre, _)| centre).collect();
        self.colors = bands.iter().map_while(|&(_, color)| color).collect();
        self.by_centre.resize(profile.centre_index_bound(), u32::MAX);
        (0..).zip(&self.centres).for_each(|(band, centre)| self.by_centre[centre.index()] = band);
        (self.order, self.coloring, self.trees) = Default::default();
    }

    fn update_colors(&mut self, profile: &Profile, style: &Style) -> Result<(), SettingError> {
        let color_key = Some((style.colors.revision(), style.theme.background));
        if std::mem::replace(&mut self.color_key, color_key) != color_key {
            self.colors.clear();
            self.coloring = Generation::new();
        }
        self.first_unheld_band = self.first_unheld_band.min(self.colors.len());
        let is_settled = self.is_settled_for(profile);
        for (band, &centre) in self.centres.iter().enumerate().skip(self.colors.len()) {
            self.colors.push(match is_settled && profile.contains(centre) {
                true => check_opaque(style.colors.color(profile.name(centre)))?,
                false => style.theme.background.mix(style.theme.muted, [0.55, 0.35, 0.45, 0.28][band % 4]),
            });
        }
        Ok(())
    }

    fn hold_colors(&mut self, profile: &Profile, style: &Style) {
        /// Without retention, only the first colours are held. The map remembers no others by name.
        const MAX_HELD_WITHOUT_RETENTION: usize = 256;
        let first_band = std::mem::replace(&mut self.first_unheld_band, self.centres.len());
        let max_held_count = match profile.retention() {
            _ if !self.is_settled_for(profile) => 0,
            Retention::All => MAX_HELD_WITHOUT_RETENTION,
            _ => usize::MAX,
        };
        for (&centre, &color) in self.centres[first_band..].iter().zip(&self.colors[first_band..]) {
            if self.held_names.len() >= max_held_count {
                break;
            } else if profile.contains(centre) {
                self.held_names.entry(centre).or_insert_with(|| {
                    style.colors.hold(profile.name(centre), color);
                    profile.name(centre).into()
                });
            }
        }
    }

    pub fn band_order(&self) -> BandOrder<'_> {
        BandOrder { bands: &self.by_centre, band_count: self.centres.len(), generation: self.order }
    }

    pub fn band(&self, centre: CentreId) -> u32 {
        self.by_centre[centre.index()]
    }

    pub fn color(&self, centre: CentreId) -> Color {
        self.colors[self.band(centre) as usize]
    }
}

fn get_known(profile: &Profile) -> (Generation, usize) {
    (profile.names_revision(), profile.centre_count())
}

/// The generation, the end of the indices and the number of line points of `profile`.
fn get_progress(profile: &Profile) -> (Generation, usize, usize) {
    (profile.generation(), profile.indices().end, profile.lines().iter().map(|line| line.indices().end).sum())
}

/// Bands overlap by design, so they cannot be translucent one by one.
pub(super) fn check_opaque(color: Color) -> Result<Color, SettingError> {
    let expected = "255; use Style::band_opacity for translucent bands";
    settings::check("the alpha of a pinned colour", color.a.into(), color.a == u8::MAX, expected).map(|()| color)
}
