//! `costgraph hp2ps`.

mod flags;

use std::{
    ffi::OsString,
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use anyhow::Context;
use costgraph_core::{
    export::hp2ps::{Aux, Chart},
    formats::HpReader,
    live::{Address, Options},
};

use crate::{
    cli::{
        options::source::SourceOptions,
        signals,
        terminal::{self, usage_error},
    },
    output,
};
use flags::Flags;

/// Replace GHC's hp2ps: write FILE.ps and FILE.aux here, or filter standard input
#[derive(Debug, clap::Args)]
#[command(override_usage = "costgraph hp2ps [FLAGS] [FILE[.hp]]", after_help = flags::HELP)]
pub struct Hp2ps {
    /// hp2ps's flags, then the profile
    #[arg(value_name = "ARGS", allow_hyphen_values = true, trailing_var_arg = true, value_hint = clap::ValueHint::FilePath)]
    args: Vec<OsString>,
}

/// Returns the process's arguments. If the binary is named hp2ps, they are rewritten to run that command.
pub fn collect_arguments() -> Vec<OsString> {
    let mut args: Vec<_> = std::env::args_os().collect();
    if args.first().and_then(|program| Path::new(program).file_stem()).is_some_and(|stem| stem == "hp2ps") {
        args.splice(..1, ["costgraph".into(), "hp2ps".into()]);
    }
    args
}

impl Hp2ps {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let flags =
            Flags::parse(&self.args).map_err(|cause| usage_error(format_args!("{cause}\n\n{}", flags::HELP)))?;
        flags.warnings.iter().for_each(|warning| terminal::print_message(format_args!("warning: {warning}")));
        let paths = flags.file.as_deref().map(FilePaths::from_argument);
        let previous = match &paths {
            Some(paths) if flags.reuses_aux => read_aux(&paths.aux)?,
            _ => Aux::default(),
        };

        let source = [paths.as_ref().map_or(Address::Stdin, |paths| Address::File(paths.hp.clone()))];
        let verbatim = Options { reader: Arc::new(|| Box::new(HpReader::verbatim())), ..Options::default() };
        let input = SourceOptions::default().read_all(&source, verbatim)?.remove(0);
        let chart = Chart::new(&input.document.profile, flags.options, &previous)?;
        if let Some(paths) = paths {
            let (ps, aux) = (output::prepare_file(paths.ps, &source)?, output::prepare_file(paths.aux, &source)?);
            signals::write_file(&ps, |out| chart.write(out))?;
            signals::write_file(&aux, |out| write!(out, "{}", chart.aux()))?;
        } else {
            let mut out = BufWriter::new(io::stdout().lock());
            chart.write(&mut out)?;
            out.flush()?;
        }
        Ok(input.exit_code())
    }
}

/// The input and output paths. The outputs are always in the working directory.
struct FilePaths {
    hp: PathBuf,
    ps: PathBuf,
    aux: PathBuf,
}

impl FilePaths {
    fn from_argument(file: &Path) -> Self {
        let is_stripped = |extension| extension == "hp" || (cfg!(windows) && extension == "exe");
        let stem = if file.extension().is_some_and(is_stripped) { file.with_extension("") } else { file.into() };
        let output_stem = Path::new(stem.file_name().unwrap_or_default());
        Self {
            hp: stem.with_added_extension("hp"),
            ps: output_stem.with_added_extension("ps"),
            aux: output_stem.with_added_extension("aux"),
        }
    }
}

fn read_aux(path: &Path) -> anyhow::Result<Aux> {
    let bytes =
        fs::read(path).with_context(|| format!("-p needs {}, which a run without it writes", path.display()))?;
    Aux::from_bytes(&bytes).with_context(|| path.display().to_string())
}
