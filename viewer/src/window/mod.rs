//! The viewer's window: columns of graphs, and the controls around them.
//!
//! Each module imports only those below it in this table.
//!
//! | module | responsibility |
//! | --- | --- |
//! | [`host`] | The event loop, the surface and the GPU device. Calls [`Viewer::show`] for each frame. |
//! | [`app`] | [`Viewer`]: the state of the window, command dispatch, boards and runs. |
//! | [`panels`] | The grid of panes, the comparison, export, help and prompts. |
//! | [`columns`] | The arrangement of panes. |
//! | [`pane`] | One source with its graph, header, centre list and drill-down. |
//! | [`command`] | Commands and their shortcuts. |
//! | [`job`] | Background computation on snapshots, and background writes. |
//! | [`widgets`] | Tables, icons, the file dialog and the theme. |

mod app;
mod columns;
mod command;
mod host;
mod job;
mod pane;
mod panels;
#[cfg(test)]
mod tests;
mod widgets;

use anyhow::anyhow;
pub use app::Viewer;
pub use host::WindowConfig;
pub use pane::PaneSource;
use winit::event_loop::EventLoop;

/// A connection to the display, on which one window can be opened.
///
/// Start sources with the [`waker`](Self::waker) before [`run`](Self::run), so that they load while the
/// GPU device is created.
pub struct Window {
    event_loop: EventLoop<host::HostEvent>,
    ctx: egui::Context,
}

impl Window {
    /// Fails if there is no display. A process can connect only once.
    pub fn connect() -> anyhow::Result<Self> {
        let mut builder = EventLoop::with_user_event();
        // The default menu binds Cmd+Q to `terminate:`, which exits without returning from the event loop.
        // Without it the key runs `Command::Quit`, which prompts to save and then waits for a launched program.
        #[cfg(target_os = "macos")]
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
        let event_loop = builder.build().map_err(|error| {
            // winit prefixes the cause with its own source file and line.
            let error = error.to_string();
            let cause = error.split_once(": ").filter(|(prefix, _)| prefix.starts_with("os error at"));
            anyhow!(
                "cannot open a window: {}. With no display, `costgraph export SOURCE -o OUT.png` draws into a file, \
                 and `costgraph stats SOURCE` prints the statistics",
                cause.map_or(&*error, |(_, cause)| cause).trim_end_matches('.')
            )
        })?;
        Ok(Self { event_loop, ctx: egui::Context::default() })
    }

    /// Returns a callback that requests a frame from any thread.
    pub fn waker(&self) -> impl Fn() + Send + 'static {
        app::create_waker(&self.ctx)
    }

    /// Returns a callback that closes the window from any thread. Unsaved data is written to the
    /// working directory, with no prompt. The argument is whether the cause is SIGINT, which discards piped samples.
    pub fn terminator(&self) -> impl Fn(bool) + Send + 'static {
        let proxy = self.event_loop.create_proxy();
        move |is_sigint| _ = proxy.send_event(host::HostEvent::Terminate { is_sigint })
    }

    /// Opens the window, calls `init` to add graphs, and returns when the window is closed.
    pub fn run(self, config: WindowConfig, init: impl FnOnce(&mut Viewer)) -> anyhow::Result<()> {
        host::run(self.event_loop, self.ctx, config, Box::new(init))
    }
}
