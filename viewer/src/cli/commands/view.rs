//! `costgraph [SOURCE...]`.

use std::{path::PathBuf, process::ExitCode};

use costgraph_core::live::{Address, Options};

use crate::{
    board::Board,
    cli::{
        options::{
            flame::FlameOptions,
            hosts::AllowHostOption,
            hp2any::Hp2anyOptions,
            live::{KeepOption, TimingOptions},
            range::RangeOptions,
            selection::{AllCodeOption, SelectionOptions, TrendOption},
            source,
            window::WindowOptions,
        },
        signals,
        terminal::usage_error,
    },
    input::InputOptions,
    window::{PaneSource, Window},
};

/// The arguments of the viewer.
#[derive(Debug, clap::Args)]
pub struct ViewCommand {
    /// What to show in a window: profiles, a board, - for standard input, a URL to poll, tcp://HOST:PORT or udp://ADDR:PORT
    #[arg(value_name = "SOURCE", value_parser = source::address_parser())]
    sources: Vec<Address>,
    #[command(flatten)]
    trend: TrendOption,
    /// Keep a graph for each file, even if there are three or more with one sample each
    #[arg(long, conflicts_with = "trend")]
    no_trend: bool,
    /// The directory that annotated source is read from. Nothing outside it is read
    #[arg(long, value_name = "DIR")]
    source_dir: Option<PathBuf>,
    #[command(flatten)]
    range: RangeOptions,
    #[command(flatten)]
    selection: SelectionOptions,
    #[command(flatten)]
    all_code: AllCodeOption,
    #[command(flatten)]
    window: WindowOptions,
    #[command(flatten)]
    flame: FlameOptions,
    #[command(flatten)]
    timing: TimingOptions,
    #[command(flatten)]
    keep: KeepOption,
    #[command(flatten)]
    allowed: AllowHostOption,
    #[command(flatten)]
    hp2any: Hp2anyOptions,
    #[command(flatten)]
    input: InputOptions,
}

impl ViewCommand {
    pub fn run(mut self) -> anyhow::Result<ExitCode> {
        self.range.check()?;
        let flame = self.flame.to_settings()?;
        let (options, selection) =
            (self.input.apply(self.timing.apply(self.keep.to_options())), self.selection.to_selection());
        if let Some(launch) = self.hp2any.resolve(&mut self.sources)? {
            return super::run::show_program(
                &launch,
                options,
                self.range.span(),
                &selection,
                self.window,
                self.input.time_zone(),
            );
        }
        self.selection.check(&self.sources)?;
        self.allowed.hosts.extend(self.sources.iter().filter_map(Address::remote_host));
        let (boards, sources): (Vec<_>, Vec<_>) =
            self.sources.into_iter().partition(|address| address.path().is_some_and(Board::is_board_file));
        if boards.len() > 1 {
            return Err(usage_error("a window shows one board at a time"));
        }
        let mut board = boards.first().and_then(Address::path).map(Board::open).transpose()?.unwrap_or_default();
        board.theme.take_if(|_| self.window.picture.theme.is_some());
        if let Some(directory) = &self.source_dir {
            board.set_source_directory(Some(directory));
        }
        let sources: Vec<_> = sources.into_iter().filter(|address| !board.apply_credentials(address)).collect();
        let (runs, sources) = if self.trend.trend { (sources, Vec::new()) } else { (Vec::new(), sources) };
        let window = Window::connect()?;
        signals::on_termination(window.terminator())?;
        let first_options = Options { metric: selection.metric.clone(), ..options.clone() };
        let origins: Vec<_> = sources
            .into_iter()
            .map(|address| PaneSource::open(address, first_options.clone(), window.waker()))
            .collect();
        let view = self.window.picture.to_view(self.range.span());
        let time_zone = self.input.time_zone().or_else(|| board.find_time_zone());
        window.run(self.window.to_config(time_zone), |viewer| {
            viewer.input_options = self.input;
            viewer.source_options = options;
            self.allowed.hosts.iter().for_each(|host| viewer.host_permissions.allow(host));
            (viewer.shows_all_code, viewer.opened_files.keeps_panes) = (self.all_code.all_code, self.no_trend);
            viewer.load_board(board);
            viewer.add_panes(origins, &view);
            if !runs.is_empty() {
                viewer.add_trend(runs, &view);
            }
            viewer.apply_default_selection(&selection);
            viewer.apply_default_flame_settings(&flame);
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
