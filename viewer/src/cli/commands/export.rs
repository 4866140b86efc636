//! `costgraph export`.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Context;
use costgraph_core::{
    Meta, Theme,
    document::{FlameComparer, shorten_run_paths},
    export::{Export, FlameExport, Panel, Report, ReportRun},
    flame::FlameTree,
    live::Address,
    stacks::{Selection, Stacks},
};

use super::board_report::BoardReport;
use crate::{
    board::{Board, FlameSettings},
    cli::{
        options::{
            flame::FlameOptions,
            hosts::AllowHostOption,
            picture::PictureOptions,
            range::RangeOptions,
            selection::{self, AllCodeOption, SelectionOptions, TrendOption, name_sources},
            source::{self, LoadedSource, SourceOptions},
        },
        signals,
        terminal::{self, usage_error},
    },
    export_format::ExportFormat,
    output,
    search_query::SearchQuery,
    text::sanitize,
};

/// Write profiles as a picture, an HTML report or data
#[derive(Debug, clap::Args)]
pub struct ExportCommand {
    /// The profiles, or a board. Several are drawn side by side, with shared colours and scales. As a flame graph,
    /// two are compared
    #[arg(required = true, value_name = "SOURCE", value_parser = source::address_parser())]
    sources: Vec<Address>,
    #[command(flatten)]
    trend: TrendOption,
    /// The file to write: .png, .svg, .pdf, .ps, .eps, .html, .csv or .hp
    #[arg(short, long, value_name = "OUT", value_hint = clap::ValueHint::FilePath)]
    output: PathBuf,
    /// The title, instead of the profile's own. Give it once for each source
    #[arg(long, value_name = "TEXT")]
    title: Vec<String>,
    #[command(flatten)]
    range: RangeOptions,
    #[command(flatten)]
    picture: PictureOptions,
    #[command(flatten)]
    flame: FlameOptions,
    #[command(flatten)]
    selection: SelectionOptions,
    #[command(flatten)]
    all_code: AllCodeOption,
    #[command(flatten)]
    source_options: SourceOptions,
    #[command(flatten)]
    allowed: AllowHostOption,
}

impl ExportCommand {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        self.range.check()?;
        let format = ExportFormat::from_path(&self.output).map_err(usage_error)?;
        let graph_count = if self.trend.trend { 1 } else { self.sources.len() };
        if self.title.len() > graph_count {
            return Err(usage_error("there are more titles than graphs"));
        }
        let flame = self.flame.to_settings()?;
        if let Some(path) = self.sources.iter().filter_map(Address::path).find(|path| Board::is_board_file(path)) {
            return match flame.shown {
                None => self.export_board(path, format),
                Some(_) => Err(usage_error("--view and the options of a flame graph do not apply to a board")),
            };
        }
        if flame.shown == Some(true) {
            check_flame_graph(&flame, format, graph_count)?;
        }
        if format.is_data() && graph_count > 1 {
            let extension = format.extension();
            return Err(usage_error(format_args!(
                "a .{extension} file holds one profile; export each separately, or add --trend"
            )));
        }
        // A live source cannot be read again, so everything that can be is checked first.
        self.source_options.save_log.check_distinct_from(&self.output)?;
        let file = output::prepare_file(&self.output, &self.sources)?;
        if self.sources.iter().any(|address| self.source_options.is_live(address)) {
            format.check_available()?;
        }

        let mut inputs = self.selection.read_unselected(&self.source_options, &self.sources, self.trend.trend)?;
        let mut selection = self.selection.to_selection();
        let defaults_to_my_code = !format.is_data()
            && !self.all_code.all_code
            && selection == Selection::default()
            && inputs.iter().any(|input| input.document.prefers_my_code())
            && inputs.iter().all(|input| input.document.stacks.as_ref().is_some_and(Stacks::has_full_stacks));
        if defaults_to_my_code {
            selection.my_code = true;
            terminal::print_message(format_args!(
                "library costs are attributed to their callers; --all-code shows them"
            ));
        }
        let unselected: Vec<_> =
            inputs.iter().filter(|_| format == ExportFormat::HTML).map(|input| input.document.clone()).collect();
        let names = if self.trend.trend { vec!["the trend".into()] } else { name_sources(&self.sources) };
        let runs: Vec<_> = (names.iter().zip(&unselected))
            .map(|(name, document)| ReportRun { name, document, selection: &selection, span: self.range.span() })
            .collect();
        selection::apply_to_inputs(&mut inputs, &selection, &self.sources, self.trend.trend)?;
        let exit_code =
            inputs.iter().find(|input| input.has_error).map_or(ExitCode::SUCCESS, |input| input.exit_code());
        let prefers_flame_graph = inputs.iter().all(|input| input.document.prefers_flame_graph())
            && !self.picture.has_graph_options()
            && self.title.len() <= 1
            && check_flame_graph(&flame, format, inputs.len()).is_ok();
        if flame.shown.unwrap_or(prefers_flame_graph) {
            let export = self.create_flame_export(&inputs, &selection, &flame)?;
            signals::write_file(&file, |out| match format {
                ExportFormat::HTML => Report::from_flame_export(&export)?.findings(&runs)?.write(out),
                _ => format.write_flame_graph(&export, out),
            })?;
            return Ok(exit_code);
        }
        for (index, input) in inputs.iter_mut().enumerate() {
            self.set_title(&mut input.document.profile.meta, index, &names);
        }
        let view = self.picture.to_view(self.range.span());
        let panels = inputs.iter().map(|input| Panel { profile: &input.document.profile, view: view.clone() });
        let mut export = Export::side_by_side(panels)
            .with_style(self.picture.to_style(Theme::LIGHT, self.source_options.input.time_zone()));
        export.size = self.picture.size;
        for (panel, source) in export.panels.iter().zip(&self.sources).filter(|(panel, _)| panel.samples().is_empty()) {
            let qualifier = if panel.profile.is_empty() { "" } else { " in that range" };
            terminal::print_message(format_args!("warning: {}: there are no samples{qualifier}", source.full_name()));
        }
        signals::write_file(&file, |out| match format {
            ExportFormat::HTML => Report::from_export(&export)?.findings(&runs)?.write(out),
            _ => format.write(&export, out),
        })?;
        Ok(exit_code)
    }

    /// The flame graph of one input, or the differential one of two.
    fn create_flame_export(
        &self,
        inputs: &[LoadedSource],
        selection: &Selection,
        settings: &FlameSettings,
    ) -> anyhow::Result<FlameExport> {
        let (span, document) = (self.range.span(), &inputs[0].document);
        let names = shorten_run_paths(&self.sources.iter().map(Address::full_name).collect::<Vec<_>>());
        let (tree, title) = if let [before, after] = inputs {
            let runs = [before, after].map(|input| (&input.document, selection));
            let tree = FlameComparer::default().compare(runs, [span; 2], &settings.focus);
            let title = names.join(" → ");
            (tree.with_context(|| format!("cannot compare {}", sanitize(&names.join(" with "))))?, title)
        } else {
            let build_tree = |span| {
                let tree = document.build_flame_tree(selection, span, &settings.focus);
                tree.with_context(|| sanitize(&self.sources[0].full_name()))
            };
            let tree = build_tree(span)?;
            let baseline = settings.baseline.map(|range| build_tree(range.0.into())).transpose()?;
            for (tree, range) in [(Some(&tree), "that range"), (baseline.as_ref(), "the baseline")] {
                if tree.is_some_and(|tree| tree.sample_count() == 0) {
                    let name = sanitize(&self.sources[0].full_name());
                    terminal::print_message(format_args!("warning: {name}: there are no samples in {range}"));
                }
            }
            let title =
                Some(tree.title()).filter(|title| !title.is_empty()).map_or(self.sources[0].name(), String::from);
            (baseline.map_or(Ok(tree.clone()), |baseline| FlameTree::compare_ranges(&baseline, &tree))?, title)
        };
        let tree =
            SearchQuery::new(&settings.search).mark_matches(tree.with_title(self.title.first().unwrap_or(&title)));
        let mut export = FlameExport::new(&tree).with_style(self.picture.to_style(Theme::LIGHT, None));
        export.style.colors.assign(&document.profile);
        (export.width, export.height) = self.picture.size.map(<(_, _)>::from).unzip();
        Ok(export)
    }

    fn export_board(&self, path: &Path, format: ExportFormat) -> anyhow::Result<ExitCode> {
        if format != ExportFormat::HTML {
            return Err(usage_error("a board exports as an .html report"));
        }
        if self.source_options.save_log != Default::default() {
            return Err(usage_error("--save-log does not apply to a board"));
        }
        let report = BoardReport {
            title: self.title.first().map(String::as_str),
            force_trend: self.trend.trend,
            span: self.range.span(),
            picture: &self.picture,
            selection: self.selection.to_selection(),
            source_options: &self.source_options,
            allowed: &self.allowed,
        };
        let mut board = Board::open(path)?;
        if self.sources.iter().filter(|address| !board.apply_credentials(address)).count() > 1 {
            return Err(usage_error("a board must be the only source, apart from the full URLs of its graphs"));
        }
        report.export(board, path, &self.output)
    }

    /// Sets the title of the graph at `index`. Runs of one program have the same title, so each of several graphs is
    /// titled with its entry in `names`.
    fn set_title(&self, meta: &mut Meta, index: usize, names: &[String]) {
        if let Some(title) = self.title.get(index) {
            meta.title.clone_from(title);
        } else if names.len() > 1 {
            meta.subtitle = std::mem::replace(&mut meta.title, names[index].clone());
        }
    }
}

/// Fails unless `profile_count` profiles can be written as one flame graph in `format`.
fn check_flame_graph(settings: &FlameSettings, format: ExportFormat, profile_count: usize) -> anyhow::Result<()> {
    match profile_count {
        _ if format.is_data() => {
            Err(usage_error(format_args!("a .{} file cannot hold a flame graph", format.extension())))
        }
        2 if settings.baseline.is_some() => Err(usage_error("--baseline compares two ranges of one profile")),
        1 | 2 => Ok(()),
        _ => Err(usage_error("a flame graph shows one profile or compares two; add --trend for the mean of several")),
    }
}
