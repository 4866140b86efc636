//! Draws a profile into a PNG, with no window: `png PROFILE OUT.png`.

use std::{fs::File, io::BufWriter};

use anyhow::Context;
use costgraph_render::{Style, Theme, View, Viewport, formats::Document, offscreen::Gpu};

fn main() -> anyhow::Result<()> {
    let mut args = std::env::args_os().skip(1);
    let (input, output) = args.next().zip(args.next()).context("usage: png PROFILE OUT.png")?;
    let profile = Document::open(input)?.profile;
    let image = Gpu::new()?.draw(
        &profile,
        &View::new(),
        &Style::new(Theme::LIGHT),
        Viewport::new(2000, 1000).with_scale_factor(2.0),
    )?;
    Ok(image.write_png(BufWriter::new(File::create_new(output)?))?)
}
