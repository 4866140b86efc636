//! Options of the commands that open a window.

use costgraph_core::{Theme, TimeZone};

use super::picture::PictureOptions;
use crate::{cli::signals, window::WindowConfig};

/// The size and style of a window.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct WindowOptions {
    #[command(flatten)]
    pub picture: PictureOptions,
    /// Print the rendering statistics of each frame, as JSON lines
    #[arg(long)]
    log_frames: bool,
}

impl WindowOptions {
    /// The configuration for [`Window::run`](crate::window::Window::run).
    pub fn to_config(self, time_zone: Option<TimeZone>) -> WindowConfig {
        WindowConfig {
            size: self.picture.size_or_default(),
            style: self.picture.to_style(Theme::DARK, time_zone),
            log_frames: self.log_frames,
            write_export: |file, write| signals::write_file(file, write),
        }
    }
}
