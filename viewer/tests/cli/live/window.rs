//! Live sources in the real window.

use costgraph::window_harness::WindowHarness;

use super::{BackgroundProcess, create_program, send_signal};
use crate::costgraph;

/// Writes one sample, and two more once there is a file `go`. It exits when its directory is deleted.
const TWO_STAGE_SCRIPT: &str = r#"{ echo 'JOB "x"'; sample 1 a; } >prog.hp
while [ -e prog ] && [ ! -e go ]; do sleep 0.05; done
{ sample 2 a; sample 3 a; } >>prog.hp
exit 5"#;

#[test]
fn running_program_is_shown_and_its_exit_status_is_returned() -> anyhow::Result<()> {
    let directory = create_program(TWO_STAGE_SCRIPT);
    let window = WindowHarness::open(costgraph(&["run", "--log-frames", "--", "./prog"]).current_dir(&directory))?;
    window.wait_for_values(&[("samples", 1)])?;
    std::fs::write(directory.path().join("go"), "")?;
    window.wait_for_values(&[("samples", 3)])?;
    window.focus("^prog - costgraph$")?;
    assert_eq!(window.quit()?.0, Some(5));
    Ok(())
}

#[test]
fn hp2any_server_flag_opens_a_relay() -> anyhow::Result<()> {
    let directory = create_program(TWO_STAGE_SCRIPT);
    let mut relay = BackgroundProcess::start(costgraph(&["relay", "-p", "0", "--", "./prog"]).current_dir(&directory));
    let window =
        WindowHarness::open(&mut costgraph(&["--log-frames", "-s", &relay.wait_for_stderr_line("Serving")[6..]]))?;
    window.wait_for_values(&[("samples", 1)])?;
    std::fs::write(directory.path().join("go"), "")?;
    window.wait_for_values(&[("samples", 3)])?;
    drop(relay);
    // With the relay gone, the window holds the only copy of the samples.
    std::thread::sleep(std::time::Duration::from_millis(500));
    window.focus("^tcp://127.0.0.1:[0-9]+ - costgraph$")?;
    assert_eq!(window.quit_without_saving()?.0, Some(0));
    Ok(())
}

#[test]
fn ctrl_c_after_saving_a_board_leaves_the_window_open() -> anyhow::Result<()> {
    let directory = create_program(TWO_STAGE_SCRIPT);
    let window = WindowHarness::open(costgraph(&["run", "--log-frames", "--", "./prog"]).current_dir(&directory))?;
    window.wait_for_values(&[("samples", 1)])?;
    window.focus("^prog - costgraph$")?;
    window.run_xdotool(&["key", "ctrl+s"])?;
    // Return has no effect until the dialog has opened, so it is repeated.
    let is_saved = (0..300).any(|_| {
        window.run_xdotool(&["key", "Return"]).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(200));
        directory.path().join("board.toml").exists()
    });
    assert!(is_saved);

    (0..2).for_each(|_| send_signal("INT", window.viewer.0.id()));
    std::fs::write(directory.path().join("go"), "")?;
    window.wait_for_values(&[("samples", 3)])
}
