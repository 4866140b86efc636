//! A board's runs and scenarios.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use costgraph_core::{document::shorten_run_paths, live::Address, stacks::Selection};

use super::{
    model::{Board, Scenario},
    source_path::{SourcePath, resolve_parent_links},
};

impl Board {
    /// Gives the credentials of the URL `address` to each graph that polls it, and returns whether there is one.
    pub fn apply_credentials(&mut self, address: &Address) -> bool {
        let graphs = self.columns.iter_mut().flat_map(|column| &mut column.graphs);
        let is_match =
            |source: &Address| matches!(source, Address::Url(_)) && source.to_string() == address.to_string();
        graphs.filter(|graph| is_match(&graph.source.0)).map(|graph| graph.source.0.clone_from(address)).count() > 0
    }

    /// The addresses of the runs, oldest first.
    pub fn run_addresses(&self) -> Vec<Address> {
        self.runs.iter().map(|run| run.0.clone()).collect()
    }

    /// The names of the runs, as the columns of a trend show them.
    pub fn run_names(&self) -> Vec<String> {
        shorten_run_paths(&self.runs.iter().map(|run| run.0.full_name()).collect::<Vec<_>>())
    }

    /// For each of `paths`, the index of the run that is the same file, however the path is spelled.
    pub fn find_runs(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<Option<usize>> {
        let indices: HashMap<_, _> = self.runs.iter().enumerate().map(|(index, run)| (run.identity(), index)).collect();
        paths.into_iter().map(|path| indices.get(&resolve_parent_links(path.as_ref())).copied()).collect()
    }

    /// Appends files as the newest runs. Returns those of `paths` that were already runs.
    pub fn add_runs<P: AsRef<Path>>(&mut self, paths: impl IntoIterator<Item = P>) -> Vec<P> {
        let mut known: HashSet<_> = self.runs.iter().map(SourcePath::identity).collect();
        let mut duplicates = Vec::new();
        for path in paths {
            let resolved = resolve_parent_links(path.as_ref());
            if known.insert(resolved.clone()) {
                self.runs.push(SourcePath(Address::File(resolved)));
            } else {
                duplicates.push(path);
            }
        }
        duplicates
    }

    /// Adds a scenario, or replaces the selection of the one called `name`.
    pub fn set_scenario(&mut self, name: &str, selection: Selection) {
        match self.scenarios.iter_mut().find(|scenario| scenario.name == name) {
            Some(scenario) => scenario.selection = selection,
            None => self.scenarios.push(Scenario { name: name.into(), selection, unknown_keys: toml::Table::new() }),
        }
    }

    /// The directory that annotated source is read from.
    pub fn source_directory(&self) -> Option<&Path> {
        self.source_dir.as_ref()?.0.path()
    }

    /// Sets or clears the directory that annotated source is read from.
    pub fn set_source_directory(&mut self, path: Option<&Path>) {
        self.source_dir = path.map(|path| SourcePath(Address::File(resolve_parent_links(path))));
    }
}
