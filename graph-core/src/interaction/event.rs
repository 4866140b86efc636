//! What a controller reports to its host.

use crate::{Hit, Interval, Visibility};

/// Something that the user did with a graph. See [`Controller::take_events`](super::Controller::take_events).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GraphEvent {
    /// A band or line was clicked with the primary button.
    BandClicked {
        /// The name of its centre.
        name: String,
        /// The sample and cost at the click.
        hit: Hit,
    },
    /// A centre or extra line was hidden, shown or soloed. This is the new state.
    LegendChanged(Visibility),
    /// An x range was selected, without zooming.
    RangeSelected(Interval),
    /// The selection was removed.
    SelectionCleared,
}
