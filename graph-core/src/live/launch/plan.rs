//! The command line that makes a GHC program write a heap profile.

use std::{
    env,
    ffi::OsString,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    process::Command,
};

use memchr::memmem;

use crate::formats::document::READ_CHUNK_BYTES;

/// A GHC executable contains one of these: the `+RTS --info` text of a statically linked runtime,
/// or the file name of a dynamically linked one.
const RUNTIME_MARKERS: [&[u8]; 2] = [b"(\"GHC RTS\", \"YES\")", b"libHSrts"];

/// An executable built with `-prof` contains one of these: the usage text of a statically linked
/// profiling runtime, or part of the file name of a shared profiling library.
const PROFILING_MARKERS: [&[u8]; 2] = [b"-hc<cc>,...", b"_p-ghc"];

/// GHC executables that start another program.
const BUILD_TOOLS: [&str; 2] = ["cabal", "stack"];

/// How a program is started, and where its profile is expected.
pub(super) struct LaunchPlan {
    pub name: String,
    pub working_directory: PathBuf,
    /// The path of the program's own profile: the one that `-po` names, or else `PROGRAM.hp`.
    pub profile_path: PathBuf,
    /// `PROGRAM.hp`, if `-po` names another path. GHC 9.0 applies `-po` only to the `.prof` file.
    pub fallback_profile_path: Option<PathBuf>,
    /// Whether the program is a script or build tool, so that another program writes the profile.
    pub is_wrapper: bool,
    pub is_biographical: bool,
    executable: PathBuf,
    args: Vec<OsString>,
}

impl LaunchPlan {
    /// If `add_flag` is set, `args` get a heap profiling flag unless they or `GHCRTS` have one.
    pub fn new(program: &Path, args: &[OsString], directory: Option<&Path>, add_flag: bool) -> io::Result<Self> {
        if let Some(directory) = directory.filter(|directory| !directory.is_dir()) {
            return Err(io::Error::new(io::ErrorKind::NotFound, format!("{} is not a directory", directory.display())));
        }
        let working_directory = directory.map(Path::to_owned).unwrap_or_default();
        let executable = find_executable(program, &working_directory, env::consts::EXE_SUFFIX)?;
        let name = executable.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let stem = name.strip_suffix(".exe").unwrap_or(&name);
        let is_build_tool = BUILD_TOOLS.contains(&stem);
        let [is_ghc, is_profiling_build] =
            if is_build_tool { [false; 2] } else { find_markers(&executable, [RUNTIME_MARKERS, PROFILING_MARKERS]) };

        // A build tool forwards the arguments after `--`, whereas the GHC runtime reads no flags after it.
        let mut args = args.to_vec();
        if is_build_tool && add_flag && !args.iter().any(|arg| arg == "--") {
            args.push("--".into());
        }
        let start = args.iter().position(|arg| arg == "--").filter(|_| !is_ghc).map_or(0, |index| index + 1);
        let end = start + args[start..].iter().take_while(|arg| *arg != "--" && *arg != "--RTS").count();
        let flags = collect_runtime_flags(&args[start..end]);
        if add_flag && !flags.iter().any(|flag| is_breakdown_flag(flag)) {
            args.splice(end..end, ["+RTS", if is_profiling_build { "-hc" } else { "-hT" }, "-RTS"].map(OsString::from));
        }
        let to_profile_path = |stem: &str| working_directory.join(format!("{stem}.hp"));
        let requested_stem = flags.iter().rev().find_map(|flag| flag.strip_prefix("-po"));
        Ok(Self {
            profile_path: to_profile_path(requested_stem.unwrap_or(stem)),
            fallback_profile_path: requested_stem.map(|_| to_profile_path(stem)),
            is_wrapper: !is_ghc,
            is_biographical: flags.iter().any(|flag| flag == "-hb"),
            name,
            working_directory,
            executable,
            args,
        })
    }

    pub fn to_command(&self) -> Command {
        let mut command = Command::new(&self.executable);
        command.args(&self.args).current_dir(Path::new(".").join(&self.working_directory));
        command
    }
}

/// Returns the absolute path of `program`. Symbolic links are not resolved, because GHC names the
/// profile after the name that the program is invoked by. In each directory, `program` followed by
/// `suffix` (`.exe` on Windows) takes precedence over `program` itself.
fn find_executable(program: &Path, working_directory: &Path, suffix: &str) -> io::Result<PathBuf> {
    let mut candidates = vec![program.to_owned(), working_directory.join(program)];
    if program.components().count() == 1 {
        // hp2any resolves a bare name in the current directory, and a shell only in PATH.
        let search_path = env::var_os("PATH").unwrap_or_default();
        candidates.splice(..0, env::split_paths(&search_path).map(|directory| directory.join(program)));
    }
    let append_suffix = |path: &Path| PathBuf::from(OsString::from_iter([path.as_os_str(), suffix.as_ref()]));
    let mut paths = candidates.into_iter().flat_map(|path| [append_suffix(&path), path]);
    paths.find(|path| path.is_file()).map_or_else(|| Ok(program.into()), std::path::absolute)
}

/// The flags in `GHCRTS`, followed by those between `+RTS` and `-RTS` in `args`.
fn collect_runtime_flags(args: &[OsString]) -> Vec<String> {
    let mut flags: Vec<_> = env::var("GHCRTS").unwrap_or_default().split_whitespace().map(String::from).collect();
    let mut is_runtime_section = false;
    for arg in args {
        match arg.to_str() {
            Some(delimiter @ ("+RTS" | "-RTS")) => is_runtime_section = delimiter == "+RTS",
            Some(flag) if is_runtime_section => flags.push(flag.into()),
            _ => {}
        }
    }
    flags
}

/// `-h` and `-hy` request a profile, whereas `-hyMap` only filters one.
fn is_breakdown_flag(flag: &str) -> bool {
    flag.starts_with("-h") && flag.len() <= 3
}

/// For each group of markers, whether the file at `path` contains any of them. Running
/// `PROGRAM +RTS --info` instead would execute a program that GHC did not build.
fn find_markers<const N: usize>(path: &Path, groups: [[&[u8]; 2]; N]) -> [bool; N] {
    /// Longer than any marker, so that one that spans two chunks is found.
    const OVERLAP_BYTES: usize = 64;
    let (mut matches, mut window) = ([false; N], Vec::new());
    let Ok(file) = File::open(path) else { return matches };
    while (&file).take(READ_CHUNK_BYTES as u64).read_to_end(&mut window).is_ok_and(|len| len > 0) {
        for (is_match, markers) in matches.iter_mut().zip(groups) {
            *is_match = *is_match || markers.iter().any(|marker| memmem::find(&window, marker).is_some());
        }
        window.drain(..window.len().saturating_sub(OVERLAP_BYTES));
    }
    matches
}

#[cfg(test)]
mod tests {
    use super::find_executable;

    #[test]
    fn executable_suffix_is_appended_where_that_names_a_file() {
        let directory = tempfile::tempdir().unwrap();
        for name in ["my-server", "my-server.exe", "my-tool-1.2.exe", "my-script.cmd"] {
            std::fs::write(directory.path().join(name), "").unwrap();
        }
        for (program, suffix, expected) in [
            ("my-server", "", "my-server"),
            ("my-server", ".exe", "my-server.exe"),
            ("my-server.exe", ".exe", "my-server.exe"),
            ("my-tool-1.2", ".exe", "my-tool-1.2.exe"),
            ("my-script.cmd", ".exe", "my-script.cmd"),
        ] {
            let path = find_executable(program.as_ref(), directory.path(), suffix).unwrap();
            assert_eq!(path, directory.path().join(expected), "{program:?} with suffix {suffix:?}");
        }
    }
}
