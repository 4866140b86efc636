//! Profiles, statistics, colours and layout for stacked cost-centre graphs, with no GPU.
//!
//! A [`Profile`] holds samples and answers questions about any range of them in logarithmic time:
//!
//! ```
//! use costgraph_core::{Profile, Unit};
//!
//! let mut profile = Profile::new().with_units(Unit::Seconds, Unit::Bytes);
//! for second in 0..600 {
//!     profile.push(second.into(), [("cache", 4096.0 * f64::from(second)), ("parser", 1.2e6)])?;
//! }
//!
//! let largest = profile.largest_first(profile.range(300.0, 599.0))[0];
//! assert_eq!(profile.name(largest.centre), "cache");
//! assert_eq!(Unit::Bytes.display(largest.growth).to_string(), "4.00 KiB");
//! # Ok::<(), costgraph_core::PushError>(())
//! ```
//!
//! To draw one, use `costgraph-render`, which re-exports this crate. The types that it takes are:
//!
//! | type | describes |
//! | --- | --- |
//! | [`Profile`] | the samples; a [`Feed`] pushes them from other threads |
//! | [`View`] | which part is shown, and how; a [`Controller`] changes it from [`Input`] |
//! | [`Style`] | the appearance: a [`Theme`] and a [`ColorMap`] |
//! | [`Viewport`] | the position on the target |
//!
//! From these a [`Layout`] positions everything, for any [back end](backend). Call stacks are drawn as a
//! [flame graph](flame).
//!
//! # Features
//!
//! None is on by default.
//!
//! | feature | adds |
//! | --- | --- |
//! | `export` | pictures, reports and data as files |
//! | `formats` | readers for profile files |
//! | `http` | `live` sources that poll a pprof or Prometheus URL |
//! | `live` | sources that are read in the background and keep growing |
//! | `scopes` | guards that time scopes inside a Rust program |
//! | `serde` | `Serialize` and `Deserialize` for the settings of a view |
//! | `time-zones` | the system's time zone database, for `TimeZone::system` and `TimeZone::get` |
//! | `synthetic` | seeded profiles that look like heaps |

pub mod analysis;
pub mod backend;
mod choice;
mod color;
mod columns;
mod core_count;
#[cfg(feature = "formats")]
pub mod counters;
#[cfg(any(feature = "formats", feature = "export"))]
mod csv_names;
#[cfg(feature = "formats")]
pub mod document;
mod ellipsis;
#[cfg(feature = "export")]
pub mod export;
pub mod flame;
mod float;
#[cfg(feature = "formats")]
pub mod formats;
mod geometry;
#[cfg(any(feature = "formats", feature = "export"))]
mod hp_names;
mod interaction;
mod layout;
#[cfg(feature = "live")]
pub mod live;
mod profile;
#[cfg(feature = "scopes")]
pub mod scopes;
#[cfg(feature = "formats")]
pub mod stacks;
mod style;
#[cfg(feature = "synthetic")]
pub mod synthetic;
mod unit;
mod view;

pub use choice::Choice;
pub use color::{Color, ColorMap, ParseColorError};
pub use ellipsis::{ElidedText, elide_middle};
pub use geometry::{Interval, Point, Rect, Viewport};
pub use interaction::{Action, Button, Controller, GraphEvent, Input, Key, Modifiers};
pub use jiff::tz::TimeZone;
pub use layout::{Hit, Layout, LineHit, SettingError, XAxis, YAxis};
pub use profile::{
    CentreId, CentreStats, Derived, Fate, Feed, FeedId, Generation, Kind, LateSamples, Limit, MAX_CENTRES, MAX_NAME,
    MAX_VALUE, Marker, Meta, Profile, PushError, Retention, Sample, SecondaryAxis, Totals,
};
pub use style::{AxisStyle, FontData, Legend, Style, Theme, ValueFormatter};
pub use unit::Unit;
pub use view::{Link, Mode, Order, RollingWindow, Scale, ScrollClock, Span, View, Visibility};
