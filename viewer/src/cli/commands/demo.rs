//! `costgraph demo`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use costgraph_core::{Span, Theme, View, Viewport, export::OutputFile};
use costgraph_render::offscreen::Gpu;

use crate::{
    cli::{
        options::{picture::PictureOptions, range::RangeOptions, window::WindowOptions},
        signals, terminal,
    },
    demo::Demo,
    output,
    window::{PaneSource, Window},
};

/// Show a synthetic heap profile that keeps growing; with no display, draw it into a PNG
#[derive(Debug, clap::Args)]
pub struct DemoCommand {
    #[command(flatten)]
    range: RangeOptions,
    #[command(flatten)]
    window: WindowOptions,
}

impl DemoCommand {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        self.range.check()?;
        let span = Some(self.range.span()).filter(|&span| span != Span::All);
        let view = self.window.picture.to_view(span.unwrap_or(Span::Last(Demo::INITIAL_SPAN_SECONDS)));
        match Window::connect() {
            Ok(window) => {
                window.run(self.window.to_config(None), |viewer| viewer.add_panes([PaneSource::demo()], &view))?
            }
            Err(_) => write_png(&self.window.picture, &view)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Writes the demo to a new file in the current directory.
fn write_png(picture: &PictureOptions, view: &View) -> anyhow::Result<()> {
    let ([width, height], style) = (picture.size_or_default(), picture.to_style(Theme::DARK, None));
    let image = Gpu::new()?.draw(&Demo::new().state.document.profile, view, &style, Viewport::new(width, height))?;
    let file = OutputFile::new(std::path::absolute(output::find_unused_name("costgraph-demo", "png"))?);
    signals::write_file(&file, |out| image.write_png(out))?;
    terminal::print_message("there is no display, so the demo is drawn into a file");
    Ok(writeln!(io::stdout(), "{}", file.path().display())?)
}
