//! Flame graphs: call stacks as nested frames, each as wide as its cost.
//!
//! ```
//! use costgraph_core::{Span, Unit, flame::{FlameFocus, FlameProfile}};
//!
//! let mut profile = FlameProfile::new().with_unit(Unit::Milliseconds);
//! profile.push(0.0, ["main", "parse", "lex"], 7.0)?;
//! profile.push(1.0, ["main", "emit", "lex"], 2.0)?;
//!
//! let tree = profile.build_tree(Span::All, &FlameFocus::Inverted);
//! assert_eq!(tree.root().find_child("lex").map(|lex| lex.cost()), Some(9.0));
//! # Ok::<(), costgraph_core::PushError>(())
//! ```
//!
//! | type | describes | built in time proportional to |
//! | --- | --- | --- |
//! | [`FlameProfile`] | stacks and their costs over x | the input |
//! | [`FlameTree`] | the frames of one range and [`FlameFocus`]; immutable | the distinct stacks |
//! | [`FlameView`] | the zoom, scroll and pointer; a [`FlameController`] changes it | |
//! | [`FlameLayout`] | the picture, for any [back end](crate::backend) | the pixels |

mod comparison;
mod controller;
mod functions;
mod layout;
mod outline;
mod paths;
mod profile;
mod projection;
mod timeline;
mod tree;
mod view;

pub use controller::{FlameController, FlameEvent};
pub use layout::FlameLayout;
#[cfg(feature = "export")]
pub(crate) use layout::FrameTooltip;
pub use profile::FlameProfile;
pub use projection::FlameFocus;
pub use tree::{FlameNode, FlameTree};
pub use view::FlameView;
#[cfg(feature = "formats")]
pub(crate) use {
    functions::FunctionId,
    paths::{NodeId, PathNode, PathTree, ROOT},
};
