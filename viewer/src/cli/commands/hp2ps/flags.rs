//! hp2ps's flags. clap cannot read them: values are attached, and letters after a flag are ignored.

use std::{ffi::OsString, fmt, path::PathBuf};

use costgraph_core::export::{
    MAX_SIDE,
    hp2ps::{ChartOptions, NameOrder, Paper},
};

pub const HELP: &str = "\
Flags, each an argument of its own with its value attached:
  -c               Colours in place of greys
  -t<percent>      Put the smallest centres, up to this share in all, into OTHER (0 to 5, default 1)
  -m<count>        The maximum number of bands (default 20). Above 20 implies -M; -m0 is no limit and no key
  -M               Put the key on pages of its own
  -d               Order the bands by standard deviation, the largest on top
  -i, -i+, -i-     Order the bands by name: the last on top or, with -i-, the first
  -p               Keep the ranges, order and shades of FILE.aux
  -e<width>[unit]  Encapsulated PostScript, this wide in pt, in or mm (over 2in)
  -g               Upright, for a previewer
  -b, -s           A title of two lines, or of one
  -y               Leave out the marks";

/// An unknown flag, or a flag with an invalid value.
#[derive(Debug)]
pub struct FlagError {
    flag: String,
    cause: &'static str,
}

impl fmt::Display for FlagError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.flag, self.cause)
    }
}

impl std::error::Error for FlagError {}

#[derive(Debug, Default)]
pub struct Flags {
    pub options: ChartOptions,
    pub reuses_aux: bool,
    /// Without a file, the command filters standard input.
    pub file: Option<PathBuf>,
    /// Warnings about the arguments that hp2ps silently ignores.
    pub warnings: Vec<String>,
}

impl Flags {
    pub fn parse(args: &[OsString]) -> Result<Self, FlagError> {
        let mut flags = Self::default();
        let (flag_args, rest) =
            args.split_at(args.iter().take_while(|arg| arg.as_encoded_bytes().starts_with(b"-")).count());
        for arg in flag_args.iter().map(|arg| arg.to_string_lossy()) {
            let ignored = flags.parse_flag(&arg[1..]).map_err(|cause| FlagError { flag: arg.to_string(), cause })?;
            if !ignored.is_empty() {
                flags
                    .warnings
                    .push(format!("{ignored:?} in {arg:?} is ignored, as in hp2ps; give each flag by itself"));
            }
        }
        flags.file = rest.first().map(PathBuf::from);
        if let Some(extra) = rest.get(1) {
            flags.warnings.push(format!("{extra:?} is ignored, as in hp2ps; flags go before the one file"));
        }
        Ok(flags)
    }

    /// Parses one argument without its dash, and returns the trailing text that is ignored.
    fn parse_flag<'a>(&mut self, arg: &'a str) -> Result<&'a str, &'static str> {
        // Only -p may have another flag after it.
        self.reuses_aux |= arg.starts_with('p');
        let (options, mut letters) = (&mut self.options, arg.trim_start_matches('p').chars());
        let (flag, suffix) = (letters.next(), letters.as_str());
        let (number, after_number) = split_number(suffix);
        match flag {
            None => {}
            Some('b') => options.two_line_title = Some(true),
            Some('s') => _ = options.two_line_title.get_or_insert(false),
            Some('c') => options.color = true,
            Some('d') => options.by_deviation = true,
            Some('g') if options.paper == Paper::Sideways => options.paper = Paper::Upright,
            Some('g') => {}
            Some('M') => options.key_pages = true,
            Some('y') => options.marks = false,
            Some('i') => {
                options.by_name =
                    Some(if suffix.starts_with('-') { NameOrder::Descending } else { NameOrder::Ascending });
                return Ok(suffix.strip_prefix(['+', '-']).unwrap_or(suffix));
            }
            Some('t') if (0.0..=5.0).contains(&number) => {
                options.threshold = number;
                return Ok(after_number);
            }
            Some('t') => return Err("the threshold must be from 0 to 5"),
            Some('m') if number >= 0.0 => {
                options.max_bands = Some(number as usize).filter(|&count| count > 0);
                options.key_pages |= number as usize > ChartOptions::KEY_ENTRIES_PER_PAGE;
                return Ok(after_number);
            }
            Some('m') => return Err("the number of bands cannot be negative"),
            Some('e') => {
                let units = [("pt", 1.0), ("in", 72.0), ("mm", 72.0 / 25.4)];
                let unit =
                    units.into_iter().find_map(|(name, points)| Some((after_number.strip_suffix(name)?, points)));
                let (ignored, points) = unit.unwrap_or((after_number, 1.0));
                if number * points <= 144.0 || number * points > f64::from(MAX_SIDE) {
                    return Err("the width must be over 2in and under 227in");
                }
                options.paper = Paper::Encapsulated((number * points) as f32);
                return Ok(ignored);
            }
            Some(_) => return Err("hp2ps has no such flag"),
        }
        Ok(suffix)
    }
}

/// Parses the number at the start of `text` like C's `atof`, which defaults to 0. Also returns the remaining text.
fn split_number(text: &str) -> (f64, &str) {
    let number =
        |end: usize| Some((text.get(..end)?.parse().ok().filter(|number: &f64| number.is_finite())?, &text[end..]));
    (1..=text.len().min(32)).rev().find_map(number).unwrap_or((0.0, text))
}
