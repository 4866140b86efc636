//! The state of a pane that drill-down reads and changes.

use std::sync::Arc;

use costgraph_core::stacks::{Selection, Stacks};
use costgraph_render::EguiGraph;

use crate::window::pane::{flame::FlamePosition, snapshot::PaneSnapshot};

/// The stacks, selection and graph of a pane.
pub struct DrillContext<'a> {
    pub stacks: &'a Stacks,
    /// Holds `stacks`. Its selection lags behind `selection` while that is being applied.
    pub snapshot: &'a Arc<PaneSnapshot>,
    pub selection: &'a mut Selection,
    pub graph: &'a mut EguiGraph,
    pub flame_position: FlamePosition,
}
