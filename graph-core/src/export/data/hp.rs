//! GHC's `.hp` format.
//!
//! `hp2ps` accepts only unsigned numbers and has no comments, so reserved names carry negative costs and gaps.

use std::io::{self, Write};

use super::{append_cost, chunks::write_chunks, to_single_line};
use crate::{
    Profile,
    export::Panel,
    hp_names::{GAP_NAME, NEGATIVE_PREFIX},
};

pub fn write(out: &mut dyn Write, panel: &Panel<'_>) -> io::Result<()> {
    panel.with_visible_centres(|profile| {
        write_header(out, profile)?;
        let samples = || profile.samples(panel.samples());
        let Some((first, last)) = samples().next().zip(samples().next_back()) else { return Ok(()) };
        let mut names = vec![String::new(); profile.centre_index_bound()];
        profile.centres().for_each(|centre| names[centre.index()] = format_name(profile.name(centre)));
        let bounds = panel.view.span.bounds(profile);
        let find_markers = |after: Option<f64>| profile.markers(after.map_or(bounds.from, f64::next_up), bounds.to);

        // Readers drop an empty first or last sample, because GHC writes one at each end. These two placeholders
        // protect real empty samples, and add no area.
        let format_empty_sample = |x: f64| format!("BEGIN_SAMPLE {0}\nEND_SAMPLE {0}\n", format_time(x));
        out.write_all(format_empty_sample(first.x).as_bytes())?;
        write_chunks(out, profile, panel.samples(), 0, |chunk, lines| {
            let mut markers = find_markers(chunk.previous_x).peekable();
            for (gap_start, sample) in chunk.iter() {
                for x in gap_start.into_iter().flat_map(|start| [start, sample.x]) {
                    writeln!(lines, "BEGIN_SAMPLE {0}\n{GAP_NAME}\t0\nEND_SAMPLE {0}", format_time(x))?;
                }
                while let Some(marker) = markers.next_if(|marker| marker.x <= sample.x) {
                    writeln!(lines, "MARK {}", format_time(marker.x))?;
                }
                let time = format_time(sample.x);
                writeln!(lines, "BEGIN_SAMPLE {time}")?;
                for (centre, cost) in sample.iter() {
                    if cost < 0.0 {
                        lines.extend_from_slice(NEGATIVE_PREFIX.as_bytes());
                    }
                    lines.extend_from_slice(names[centre.index()].as_bytes());
                    append_cost(lines, cost.abs());
                    lines.push(b'\n');
                }
                writeln!(lines, "END_SAMPLE {time}")?;
            }
            Ok(())
        })?;
        find_markers(Some(last.x)).try_for_each(|marker| writeln!(out, "MARK {}", format_time(marker.x)))?;
        out.write_all(format_empty_sample(last.x).as_bytes())
    })
}

fn write_header(out: &mut dyn Write, profile: &Profile) -> io::Result<()> {
    let meta = &profile.meta;
    let fields = [
        ("JOB", meta.title.as_str()),
        ("DATE", &meta.subtitle),
        ("SAMPLE_UNIT", meta.x_unit.name()),
        ("VALUE_UNIT", meta.y_unit.name()),
    ];
    fields.into_iter().try_for_each(|(keyword, text)| {
        writeln!(out, "{keyword} \"{}\"", text.replace(char::is_control, " ").replace('"', "\"\""))
    })
}

/// Formats a name and its tab. Readers strip a leading `(123)`, so a name that starts like that, or is reserved,
/// gets a dummy id.
fn format_name(name: &str) -> String {
    let name = to_single_line(name);
    let is_reserved = name == GAP_NAME || name.starts_with(NEGATIVE_PREFIX);
    let id = if is_reserved || matches!(name.as_bytes(), [b'(', b'0'..=b'9', ..]) { "(0)" } else { "" };
    format!("{id}{name}\t")
}

/// Formats `x` with a decimal point, which hp2ps requires.
fn format_time(x: f64) -> String {
    if x.fract() == 0.0 { format!("{x:.1}") } else { x.to_string() }
}
