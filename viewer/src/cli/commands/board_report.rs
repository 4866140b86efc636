//! `costgraph export BOARD`: the HTML report of a board.

use std::{path::Path, process::ExitCode};

use anyhow::ensure;
use costgraph_core::{
    Legend, Span, Theme, View,
    export::{Report, ScenarioOptions},
    formats::Document,
    live::{Address, Options},
    stacks::{Selection, SourceDirectory},
};

use crate::{
    board::{Board, Graph, open_source_directory},
    cli::{
        options::{hosts::AllowHostOption, picture::PictureOptions, selection, source::SourceOptions},
        signals, terminal,
    },
    input::InputOptions,
    output,
};

/// The command-line options of a board's report. They override the board's own settings.
pub struct BoardReport<'a> {
    pub title: Option<&'a str>,
    /// Whether a board with no runs gets a trend of its graphs' files even if it has no scenarios.
    pub force_trend: bool,
    pub span: Span,
    pub picture: &'a PictureOptions,
    pub selection: Selection,
    pub source_options: &'a SourceOptions,
    pub allowed: &'a AllowHostOption,
}

impl BoardReport<'_> {
    /// Writes a section for each scenario, then one for each graph. If a section or a run fails,
    /// the report includes the error and everything else, and the exit status is 1.
    pub fn export(&self, mut board: Board, board_path: &Path, output_path: &Path) -> anyhow::Result<ExitCode> {
        let graphs: Vec<_> = board.columns.iter().flat_map(|column| column.graphs.clone()).collect();
        let has_trend_graph = graphs.iter().any(|graph| graph.trend);
        if board.runs.is_empty() && (self.force_trend || has_trend_graph || !board.scenarios.is_empty()) {
            board.add_runs(graphs.iter().filter_map(|graph| graph.source.0.path()));
        }
        ensure!(
            !board.runs.is_empty() || !graphs.is_empty(),
            "{} has no runs or graphs; add runs with `costgraph board FILE add RUN...`",
            board_path.display()
        );
        if !board.runs.is_empty() && board.scenarios.is_empty() && !has_trend_graph {
            board.set_scenario("Everything", Selection::default());
        }
        let (runs, board_address) = (board.run_addresses(), Address::File(board_path.into()));
        let graph_sources = graphs.iter().map(|graph| &graph.source.0);
        let file = output::prepare_file(output_path, runs.iter().chain(graph_sources).chain([&board_address]))?;
        let polled = graphs.iter().filter(|graph| !graph.trend).map(|graph| &graph.source.0);
        let addresses: Vec<_> = runs.iter().chain(polled.filter(|address| self.is_polled(address))).collect();
        if self.source_options.duration.is_some() && addresses.iter().all(|address| address.path().is_some()) {
            return Err(terminal::usage_error("--for applies only to a board that has a URL or a relay"));
        }
        self.allowed.confirm(addresses)?;

        let time_zone = self.source_options.input.time_zone().or_else(|| board.find_time_zone());
        let style = self.picture.to_style(board.theme.unwrap_or(Theme::LIGHT), time_zone);
        board.colors.iter().for_each(|(name, color)| style.colors.pin(name, color.0));
        let default_title = board_path.file_stem().unwrap_or_default().to_string_lossy();
        let report = Report::new(self.title.unwrap_or(&default_title), &style);
        let mut writer =
            SectionWriter { options: self, report, source_directory: None, section_count: 0, has_error: false };
        match board.source_directory().map(open_source_directory).transpose() {
            Ok(directory) => writer.source_directory = directory,
            Err(error) => writer.add_error("the board", &error),
        }

        let mut source_options = self.override_input(&board.input);
        source_options.duration.take_if(|_| runs.iter().all(|run| run.path().is_some()));
        let trend = (!runs.is_empty()).then(|| selection::read_trend(&source_options, &runs)).transpose()?;
        if let Some(trend) = &trend {
            writer.has_error |= trend.has_error;
            for scenario in &board.scenarios {
                writer.report.heading(&scenario.name);
                let result = writer.add_selection(&trend.document, &scenario.selection, View::new(), None);
                result.unwrap_or_else(|error| writer.add_error(&format!("the scenario {:?}", scenario.name), &error));
            }
        }
        for (graph, name) in graphs.iter().zip(selection::name_sources(graphs.iter().map(|graph| &graph.source.0))) {
            let trend = trend.as_ref().filter(|_| graph.trend).map(|trend| &trend.document);
            let name = if trend.is_some() { "Trend".into() } else { name };
            writer.report.heading(&name);
            writer
                .add_graph(graph, trend)
                .unwrap_or_else(|error| writer.add_error(&format!("the graph {name:?}"), &error));
        }
        ensure!(
            trend.is_some() || writer.section_count > 0,
            "{} has no graph that can be exported",
            board_path.display()
        );
        signals::write_file(&file, |out| writer.report.write(out))?;
        Ok(if writer.has_error { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    /// Whether a graph of the live source `address` is in the report. Only `--for` says how long to read one.
    fn is_polled(&self, address: &Address) -> bool {
        self.source_options.duration.is_some() && matches!(address, Address::Url(_) | Address::Relay(_))
    }

    /// The input options of the command line if there are any, and otherwise `base`.
    fn override_input(&self, base: &InputOptions) -> SourceOptions {
        let mut options = self.source_options.clone();
        if options.input.is_empty() {
            options.input = base.clone();
        }
        options
    }

    /// Each option replaces the same setting of `base`, except that `--hide` adds to it.
    fn override_selection(&self, base: &Selection) -> Selection {
        let (options, base) = (self.selection.clone(), base.clone());
        let replace_if_given = |given: Vec<String>, base| if given.is_empty() { base } else { given };
        Selection {
            metric: options.metric.or(base.metric),
            entry: options.entry.or(base.entry),
            library: options.library.or(base.library),
            skip: options.skip.or(base.skip),
            my_code: options.my_code || base.my_code,
            labels: replace_if_given(options.labels, base.labels),
            group_label: options.group_label.or(base.group_label.filter(|_| options.group.is_none())),
            group: options.group.or(base.group),
            only: replace_if_given(options.only, base.only),
            hide: [base.hide, options.hide].concat(),
            split: replace_if_given(options.split, base.split),
            fold: options.fold.or(base.fold),
            clock: options.clock.or(base.clock),
        }
    }
}

struct SectionWriter<'a> {
    options: &'a BoardReport<'a>,
    report: Report,
    source_directory: Option<SourceDirectory>,
    /// The number of sections that have a graph.
    section_count: usize,
    has_error: bool,
}

impl SectionWriter<'_> {
    /// Adds `graph`, which shows `trend` if that is given and otherwise its own source.
    fn add_graph(&mut self, graph: &Graph, trend: Option<&Document>) -> anyhow::Result<()> {
        let (address, loaded);
        let document = match trend {
            Some(trend) => trend,
            None => {
                address = std::slice::from_ref(&graph.source.0);
                if address[0].path().is_none() && !self.options.is_polled(&address[0]) {
                    let message = format!("{} is a live source, so it is not in the report", address[0].full_name());
                    terminal::print_message(format_args!("warning: {message}"));
                    self.report.text(&message);
                    return Ok(());
                }
                let mut source_options = self.options.override_input(&graph.input);
                source_options.duration.take_if(|_| address[0].path().is_some());
                loaded = source_options.read_all(address, Options::default())?.remove(0);
                self.has_error |= loaded.has_error;
                &loaded.document
            }
        };
        self.add_selection(document, &graph.selection, graph.view(), Some(graph.legend))
    }

    fn add_selection(
        &mut self,
        document: &Document,
        selection: &Selection,
        view: View,
        legend: Option<Legend>,
    ) -> anyhow::Result<()> {
        let BoardReport { span, picture, .. } = *self.options;
        let selection = self.options.override_selection(selection);
        let view = picture.override_view(if span == Span::All { view } else { view.with_span(span) });
        let mut options = ScenarioOptions::default();
        (options.size, options.legend) = (picture.size, legend);
        options.source_directory = self.source_directory.as_ref();
        self.report.text(&selection.to_string()).scenario(document, &selection, &view, options)?;
        self.section_count += 1;
        Ok(())
    }

    /// Reports `error`, which occurred in `context`, on the page and on standard error.
    fn add_error(&mut self, context: &str, error: &anyhow::Error) {
        self.report.text(&format!("{error:#}"));
        terminal::print_message(format_args!("error: {context}: {error:#}"));
        self.has_error = true;
    }
}
