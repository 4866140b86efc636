//! Finding the profile of a new run among those of earlier runs.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use foldhash::HashMap;

use super::plan::LaunchPlan;
use crate::live::tail::{FileFingerprint, FileTail};

/// The time that the expected file has to appear before one with another name is accepted.
const FALLBACK_DELAY: Duration = Duration::from_millis(300);

pub(super) struct ProfileDiscovery {
    expected_path: PathBuf,
    fallback_path: Option<PathBuf>,
    /// If the profile's name cannot be known, the directory in which any new `.hp` file is accepted.
    search_directory: Option<PathBuf>,
    /// The profiles that existed before the program started.
    stale_profiles: HashMap<PathBuf, FileFingerprint>,
}

impl ProfileDiscovery {
    /// Records the existing profiles. Call it before the program starts.
    pub fn new(plan: &LaunchPlan) -> Self {
        let mut discovery = Self {
            expected_path: plan.profile_path.clone(),
            fallback_path: plan.fallback_profile_path.clone(),
            search_directory: plan.is_wrapper.then(|| plan.working_directory.clone()),
            stale_profiles: HashMap::default(),
        };
        let paths = std::iter::once(discovery.expected_path.clone()).chain(discovery.list_fallback_paths());
        discovery.stale_profiles =
            paths.filter_map(|path| Some((path.clone(), FileFingerprint::from_path(&path).ok()?))).collect();
        discovery
    }

    /// Opens the new run's profile, if it exists yet. `elapsed` is the time since the program started.
    pub fn find_profile(&self, elapsed: Duration, has_exited: bool) -> Option<FileTail> {
        let open_if_new = |path: &Path| {
            let is_new = path.is_file() && self.stale_profiles.get(path).is_none_or(|stale| stale.is_superseded(path));
            is_new.then(|| FileTail::open(path).ok())?
        };
        open_if_new(&self.expected_path).or_else(|| {
            let paths = (has_exited || elapsed > FALLBACK_DELAY).then(|| self.list_fallback_paths())?;
            paths.iter().find_map(|path| open_if_new(path))
        })
    }

    fn list_fallback_paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        if let Some(directory) = &self.search_directory {
            let entries = fs::read_dir(Path::new(".").join(directory)).into_iter().flatten().flatten();
            paths.extend(entries.map(|entry| directory.join(entry.file_name())));
            paths.retain(|path| path.extension().is_some_and(|extension| extension == "hp"));
            paths.sort();
        }
        self.fallback_path.iter().cloned().chain(paths).collect()
    }
}
