//! Times the real window under Xvfb: start-up, many graphs, each action, and following a program.
//!
//! `window [PART...] [BANDSxSAMPLES...] [ACTION...]` runs only the named parts. Scenes and actions replace those
//! of `actions`. An action starts in the state that the earlier ones leave: `filter` needs `search`.
//! The `costgraph` binary must be in the same directory. It needs Linux, Xvfb, xdotool and ghc.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use costgraph::window_harness::{ChildGuard, WindowHarness};
use costgraph_benches::{HOLDOUT_SCENES, find_viewer_binary, median, write_scene};
use costgraph_core::synthetic::Scene;

/// A window that draws no frame for this long is idle.
const IDLE_TIMEOUT: Duration = Duration::from_millis(700);

/// Prints one table. It may write files in the given directory.
type Measurement<'a> = &'a dyn Fn(&Path) -> anyhow::Result<()>;

fn main() -> anyhow::Result<()> {
    let directory = tempfile::tempdir()?;
    let (scenes, parts): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with(|first: char| first.is_ascii_digit()));
    let scenes =
        scenes.iter().map(|scene| scene.parse().map_err(anyhow::Error::msg)).collect::<Result<Vec<Scene>, _>>()?;
    let scenes = if scenes.is_empty() { HOLDOUT_SCENES.into() } else { scenes };
    let (action_names, parts): (Vec<_>, Vec<_>) =
        parts.into_iter().partition(|part| ACTIONS.iter().any(|(name, _)| name == part));
    let is_selected = |name: &str| action_names.is_empty() || action_names.iter().any(|other| other == name);
    let actions: Vec<_> = ACTIONS.into_iter().filter(|action| *action == ACTIONS[0] || is_selected(action.0)).collect();
    let all: [(_, Measurement<'_>); 4] = [
        ("start", &measure_startup),
        ("many", &measure_many_graphs),
        ("actions", &|directory| measure_actions(directory, &scenes, &actions)),
        ("follow", &measure_following),
    ];
    ensure!(
        parts.iter().all(|part| all.iter().any(|(name, _)| name == part)),
        "the parts are start, many, actions and follow; the actions are: {}",
        ACTIONS.map(|(name, _)| name).join(", ")
    );
    let mut selected = all.into_iter().filter(|(name, _)| parts.is_empty() || parts.iter().any(|part| part == name));
    selected.try_for_each(|(_, time)| time(directory.path()))
}

fn open_window(directory: &Path, args: &[&str]) -> anyhow::Result<WindowHarness> {
    let viewer = find_viewer_binary()?;
    let window = WindowHarness::open(Command::new(&viewer).arg("--log-frames").args(args).current_dir(directory));
    window.with_context(|| format!("cannot show {}", viewer.display()))
}

/// Returns the CPU time of all threads of `process`, in seconds.
fn read_cpu_seconds(process: &ChildGuard) -> anyhow::Result<f64> {
    let mut nanoseconds = 0.0;
    for thread in fs::read_dir(format!("/proc/{}/task", process.0.id()))? {
        let schedstat = fs::read_to_string(thread?.path().join("schedstat"))?;
        nanoseconds += schedstat.split(' ').next().unwrap_or_default().parse::<f64>()?;
    }
    Ok(nanoseconds / 1e9)
}

/// A window that uses more CPU time than this within [`IDLE_TIMEOUT`] is running a job or a slow frame.
/// Polling the files of an idle one can take over 0.01 s.
const MAX_IDLE_CPU_SECONDS: f64 = 0.05;
/// The longest wait for the next frame of a busy window.
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);

/// The wall time of a frame, and the CPU time of the window's thread, in seconds.
#[derive(Clone, Copy, Default)]
struct FrameTime {
    wall: f64,
    cpu: f64,
}

/// Waits until the window is idle and has no source loading, and returns the times of the frames until then.
fn wait_until_idle(window: &WindowHarness) -> Vec<FrameTime> {
    let (mut times, mut is_loading, mut deadline) = (Vec::new(), false, Instant::now() + BUSY_TIMEOUT);
    loop {
        let cpu_before = read_cpu_seconds(&window.viewer).unwrap_or_default();
        if let Ok(frame) = window.frames.recv_timeout(IDLE_TIMEOUT) {
            let [wall, cpu] = ["seconds", "cpu_seconds"].map(|name| frame[name].as_f64().unwrap_or_default());
            times.push(FrameTime { wall, cpu });
            (is_loading, deadline) = (frame["loading"] != 0, Instant::now() + BUSY_TIMEOUT);
            continue;
        }
        let is_busy = read_cpu_seconds(&window.viewer).unwrap_or_default() - cpu_before > MAX_IDLE_CPU_SECONDS;
        if !(is_loading || is_busy) || Instant::now() > deadline {
            return times;
        }
    }
}

/// Like [`wait_until_idle`], but first waits for a frame. Returns the longest times, or `None` if no frame came.
fn wait_for_worst_frame(window: &WindowHarness) -> Option<FrameTime> {
    let deadline = Instant::now() + BUSY_TIMEOUT;
    let mut batches = std::iter::from_fn(|| (Instant::now() < deadline).then(|| wait_until_idle(window)));
    batches.find_map(find_worst)
}

fn find_worst(frames: Vec<FrameTime>) -> Option<FrameTime> {
    frames.into_iter().reduce(|a, b| FrameTime { wall: a.wall.max(b.wall), cpu: a.cpu.max(b.cpu) })
}

fn measure_startup(directory: &Path) -> anyhow::Result<()> {
    const RUN_COUNT: usize = 5;
    println!("| file | first picture | whole profile |\n| --- | --: | --: |");
    for scene in [Scene::new(30, 200), Scene::new(100, 48_000)] {
        let (megabytes, mut first, mut complete) =
            (write_scene(scene, &directory.join("run.hp"))?, Vec::new(), Vec::new());
        for _ in 0..RUN_COUNT {
            let window = open_window(directory, &["run.hp"])?;
            let is_complete = window.frames.recv()?["samples"] == scene.samples;
            first.push(window.start_time.elapsed().as_secs_f64());
            if !is_complete {
                window.wait_for_values(&[("loading", 0), ("samples", scene.samples as u64)])?;
            }
            complete.push(window.start_time.elapsed().as_secs_f64());
        }
        println!("| {scene}, {megabytes:.1} MB | {:.2} s | {:.2} s |", median(first), median(complete));
    }
    println!();
    Ok(())
}

fn measure_many_graphs(directory: &Path) -> anyhow::Result<()> {
    const MOVE_COUNT: usize = 60;
    write_scene(Scene::new(100, 20_000), &directory.join("run.hp"))?;
    println!("| open | hover: frame | processor | zoom: frame | processor |\n| --- | --: | --: | --: | --: |");
    for (name, count, key) in
        [("1", 1, "0"), ("12", 12, "0"), ("12, one maximised", 12, "f"), ("12, time linked", 12, "t")]
    {
        let window = open_window(directory, &vec!["run.hp"; count])?;
        window.wait_for_values(&[("loading", 0)])?;
        window.focus("costgraph$")?;
        window.run_xdotool(&["mousemove", "200", "130", "key", key])?;
        wait_until_idle(&window);
        let hover =
            (0..MOVE_COUNT).map(|step| format!("mousemove {} 130 sleep 0.04 ", 100 + 4 * step)).collect::<String>();
        let zoom = ["click 4 sleep 0.15 ".repeat(8), "click 5 sleep 0.15 ".repeat(8)].concat();
        print!("| {name} |");
        for gestures in [hover, zoom] {
            let before = read_cpu_seconds(&window.viewer)?;
            window.run_xdotool(&gestures.split_whitespace().collect::<Vec<_>>())?;
            let frames = wait_until_idle(&window);
            let cpu_seconds = (read_cpu_seconds(&window.viewer)? - before) / frames.len() as f64;
            print!(
                " {:.1} ms | {:.1} ms |",
                1e3 * median(frames.iter().map(|frame| frame.wall).collect::<Vec<_>>()),
                1e3 * cpu_seconds
            );
        }
        println!();
        window.quit()?;
    }
    println!();
    Ok(())
}

/// The name and the xdotool arguments of each action. The coordinates assume the first one.
const ACTIONS: [(&str, &str); 24] = [
    ("maximise", "mousemove 200 200 key f"),
    ("hover", "mousemove 300 500 sleep 0.1 mousemove 340 560"),
    ("zoom", "click 4"),
    ("pan", "key Left"),
    ("reset", "key 0"),
    ("select a range", "keydown ctrl mousedown 1 mousemove 400 560 sleep 0.1 mousemove 500 560 mouseup 1 keyup ctrl"),
    ("clear the range", "key Escape"),
    ("lines", "key m"),
    ("percent", "key p"),
    ("stacked", "key p"),
    (
        "order by name",
        "mousemove 1213 51 click 1 sleep 0.5 mousemove 1130 124 sleep 0.8 mousemove 930 130 mousemove 900 152 sleep 0.3 click 1",
    ),
    ("hide and show the list", "mousemove 340 560 key i sleep 0.3 key i"),
    ("scroll the list", "mousemove 900 400 click 5"),
    ("sort by leak", "key k"),
    ("hide a centre", "mousemove 766 135 sleep 0.3 click 1"),
    ("solo", "mousemove 766 155 keydown shift sleep 0.3 click 1 keyup shift"),
    ("show all", "key a"),
    // Some names of every scene have this letter, so that no list or graph is empty from here on.
    ("search", "key ctrl+f sleep 0.3 key u"),
    ("filter", "mousemove 1261 84 click 1 sleep 0.5 mousemove 1160 258 sleep 0.3 click 1"),
    ("group by module", "mousemove 1205 84 sleep 0.2 click 1"),
    ("compare", "key c"),
    ("link the axes", "key t y"),
    ("theme", "key ctrl+t"),
    ("export", "key ctrl+e sleep 0.5 key Return"),
];

/// The slowest frame of each action, with two runs open and one of them maximised, and the ratio of the
/// larger scenes' to the first's.
fn measure_actions(directory: &Path, scenes: &[Scene], actions: &[(&str, &str)]) -> anyhow::Result<()> {
    let mut columns = Vec::new();
    for &scene in scenes {
        write_scene(scene, &directory.join("run.hp"))?;
        fs::remove_file(directory.join("run.png")).ok();
        let window = open_window(directory, &["run.hp", "run.hp"])?;
        let mut column = vec![wait_for_worst_frame(&window).context("the window drew nothing")?];
        window.focus("costgraph$")?;
        for (name, gestures) in actions {
            window.run_xdotool(&gestures.split(' ').collect::<Vec<_>>())?;
            column.push(wait_for_worst_frame(&window).with_context(|| format!("{name} drew nothing"))?);
        }
        window.quit()?;
        columns.push(column);
    }
    println!("Worst frame in ms: wall time (CPU time of the window's thread)\n");
    println!("| action | {} | ratio |", scenes.iter().map(Scene::to_string).collect::<Vec<_>>().join(" | "));
    println!("| --- |{}", " --: |".repeat(scenes.len() + 1));
    for (index, name) in ["open"].into_iter().chain(actions.iter().map(|&(name, _)| name)).enumerate() {
        let times: Vec<_> = columns.iter().map(|column| column[index]).collect();
        let cells: String =
            times.iter().map(|time| format!(" {:.0} ({:.1}) |", 1e3 * time.wall, 1e3 * time.cpu)).collect();
        let (small, large) = (times[0], find_worst(times[1..].into()).unwrap_or_default());
        println!("| {name} |{cells} {:.1} ({:.1}) |", large.wall / small.wall, large.cpu / small.cpu);
    }
    println!();
    Ok(())
}

fn measure_following(directory: &Path) -> anyhow::Result<()> {
    const MEASUREMENT_PERIOD: Duration = Duration::from_secs(10);
    let programs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata/ghc/programs");
    let mut ghc = Command::new("ghc");
    ghc.args(["-v0", "-O", "-rtsopts", "Server.hs", "-outputdir"])
        .arg(directory)
        .arg("-o")
        .arg(directory.join("server"));
    ensure!(ghc.current_dir(programs).status().context("cannot start ghc")?.success(), "Server.hs does not build");
    let mut server = Command::new(directory.join("server"));
    let server = ChildGuard(
        server.args(["600", "+RTS", "-hT", "-i0.003"]).current_dir(directory).stdout(Stdio::null()).spawn()?,
    );

    let window = open_window(directory, &["server.hp"])?;
    window.wait_for_frame(|frame| frame["samples"].as_u64() > Some(100))?;
    // Returns each process's CPU load as a percentage of one core, and the frame rate.
    let measure_load = |processes: &[&ChildGuard]| -> anyhow::Result<(Vec<f64>, f64)> {
        let times = || processes.iter().map(|process| read_cpu_seconds(process)).collect::<anyhow::Result<Vec<_>>>();
        window.frames.try_iter().for_each(drop);
        let (start, before) = (Instant::now(), times()?);
        thread::sleep(MEASUREMENT_PERIOD);
        let (after, seconds) = (times()?, start.elapsed().as_secs_f64());
        let shares = after.iter().zip(before).map(|(after, before)| 100.0 * (after - before) / seconds);
        Ok((shares.collect(), window.frames.try_iter().count() as f64 / seconds))
    };
    println!("| while | viewer | Server.hs | frames a second |\n| --- | --: | --: | --: |");
    let (shares, rate) = measure_load(&[&window.viewer, &server])?;
    println!("| the program runs | {:.1}% | {:.1}% | {rate:.1} |", shares[0], shares[1]);
    drop(server);
    (0..4).for_each(|_| drop(wait_until_idle(&window)));
    let (shares, rate) = measure_load(&[&window.viewer])?;
    println!("| it has ended | {:.1}% | | {rate:.1} |", shares[0]);
    Ok(())
}
