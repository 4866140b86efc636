//! The bands, pages and `.aux` file of GHC's hp2ps.
//!
//! To match it, read the profile with `HpReader::verbatim`, which keeps the ids before names, the
//! two empty samples and repeated names. Unlike hp2ps this deletes nothing: its trace elements go
//! into `OTHER`, so the top of the stack is the true total.

mod aux_file;
mod bands;
mod pages;
mod shades;

use std::io::{self, Write};

pub use aux_file::{Aux, AuxError};

use crate::{Profile, PushError};

/// The band for all centres that do not have their own.
const OTHER: &str = "OTHER";

/// hp2ps's flags.
#[derive(Clone, Debug, PartialEq)]
pub struct ChartOptions {
    /// `-t`: the smallest centres are trace elements while together they are under this percentage.
    pub threshold: f64,
    /// `-m`: the maximum number of bands, `OTHER` included unless it holds only trace elements. With `None`
    /// there is no limit, and no key beside the graph.
    pub max_bands: Option<usize>,
    /// `-M`: whether the key is on pages of its own.
    pub key_pages: bool,
    /// `-d`: whether bands are ordered by standard deviation instead of size.
    pub by_deviation: bool,
    /// `-i`: the direction, if bands are ordered by name.
    pub by_name: Option<NameOrder>,
    /// `-c`: whether bands have colours instead of greys.
    pub color: bool,
    /// `-e` and `-g`: the orientation and size of the picture.
    pub paper: Paper,
    /// `-b` and `-s`: whether the title has two lines. By default, that depends on the length of the job name.
    pub two_line_title: Option<bool>,
    /// Whether markers are drawn, which `-y` turns off.
    pub marks: bool,
}

impl ChartOptions {
    /// The maximum number of names on a page of the key.
    pub const KEY_ENTRIES_PER_PAGE: usize = 20;
}

impl Default for ChartOptions {
    fn default() -> Self {
        Self {
            threshold: 1.0,
            max_bands: Some(Self::KEY_ENTRIES_PER_PAGE),
            key_pages: false,
            by_deviation: false,
            by_name: None,
            color: false,
            paper: Paper::Sideways,
            two_line_title: None,
            marks: true,
        }
    }
}

/// The order of bands by name, from the bottom up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameOrder {
    /// The last name in byte order is on top.
    Ascending,
    /// The first name in byte order is on top.
    Descending,
}

/// The orientation and size of the picture, which is 9 by 6 inches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Paper {
    /// Rotated by 90 degrees, to fit a letter or A4 page.
    Sideways,
    /// Upright, for a previewer.
    Upright,
    /// As Encapsulated PostScript, scaled to this width in points.
    Encapsulated(f32),
}

/// A profile as hp2ps would draw it.
#[derive(Debug)]
pub struct Chart {
    options: ChartOptions,
    /// One centre for each band, from the bottom up.
    bands: Profile,
    /// Whether OTHER holds only trace elements, so that hp2ps would not have it.
    has_extra_band: bool,
    area: f64,
    aux: Aux,
}

impl Chart {
    /// Chooses the bands. `previous` gives the ranges, order and shades to keep, as under `-p`.
    pub fn new(profile: &Profile, options: ChartOptions, previous: &Aux) -> Result<Self, PushError> {
        let assignment = bands::assign_bands(profile, &options, previous);
        let (bands, area) = assignment.merge(profile, options.marks)?;
        let duration = bands.extent().map_or(0.0, |(first, last)| last - first);
        let ensure_positive = |range: f64| if range > 0.0 { range } else { 1.0 };
        let names = || bands.centres().map(|centre| bands.name(centre).to_owned());
        let aux = Aux {
            x_range: ensure_positive(duration.max(previous.x_range)),
            y_range: ensure_positive(bands.totals(bands.indices()).max_total.max(previous.y_range)),
            order: names().zip(1..).collect(),
            shades: names().zip(shades::assign_shades(&bands, options.color, &previous.shades)).collect(),
        };
        Ok(Self { options, bands, has_extra_band: assignment.has_extra_band, area, aux })
    }

    /// The area shown in the title. As in hp2ps, it is the area under all but the trace elements.
    pub fn area(&self) -> f64 {
        self.area
    }

    /// The contents of the `.aux` file.
    pub fn aux(&self) -> &Aux {
        &self.aux
    }

    /// Writes the PostScript.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        super::vector::postscript::write(out, pages::create_page_setup(self.options.paper), &pages::draw_pages(self)?)
    }
}
