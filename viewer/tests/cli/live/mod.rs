mod counters;
mod launch;
mod polling;
mod relay;
mod signals;
mod sources;
mod window;

use std::{
    io::{BufRead, BufReader, Lines},
    process::{Child, ChildStderr, Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError, Sender},
    time::Duration,
};

/// A child process that is killed when this is dropped, or after two minutes.
struct BackgroundProcess {
    child: Child,
    stderr: Lines<BufReader<ChildStderr>>,
    _watchdog: Sender<()>,
}

impl BackgroundProcess {
    fn start(command: &mut Command) -> Self {
        Self::start_with_stdin(command, Stdio::null())
    }

    fn start_with_stdin(command: &mut Command, stdin: Stdio) -> Self {
        let mut child = command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (id, (watchdog, dropped)) = (child.id(), mpsc::channel());
        std::thread::spawn(move || {
            if dropped.recv_timeout(Duration::from_secs(120)) == Err(RecvTimeoutError::Timeout) {
                send_signal("KILL", id);
            }
        });
        Self { stderr: BufReader::new(child.stderr.take().unwrap()).lines(), child, _watchdog: watchdog }
    }

    /// Reads standard error up to a line that contains `text`, and returns that line's last word.
    #[track_caller]
    fn wait_for_stderr_line(&mut self, text: &str) -> String {
        let line = self.stderr.by_ref().map(Result::unwrap).find(|line| line.contains(text));
        line.expect(text).rsplit(' ').next().unwrap().into()
    }

    /// Waits for the process to exit, and returns the exit status and standard output.
    fn wait_for_exit(mut self) -> (Option<i32>, String) {
        let output = std::io::read_to_string(self.child.stdout.take().unwrap()).unwrap();
        (self.child.wait().unwrap().code(), output)
    }

    /// Sends SIGINT, as Ctrl-C does.
    fn interrupt(self) -> Self {
        send_signal("INT", self.child.id());
        self
    }

    #[track_caller]
    fn wait_for_json(self) -> serde_json::Value {
        let (status, output) = self.wait_for_exit();
        assert_eq!(status, Some(0));
        serde_json::from_str(&output).unwrap()
    }
}

impl Drop for BackgroundProcess {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn send_signal(name: &str, id: u32) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {id}")]).status().unwrap().success());
}

/// A directory with a script `prog` that mocks a GHC program. It can call
/// `sample TIME NAME` to write one sample to standard output.
fn create_program(script: &str) -> tempfile::TempDir {
    const SAMPLE: &str = r#"sample() { printf 'BEGIN_SAMPLE %s\n%s\t1024\nEND_SAMPLE %s\n' "$1" "$2" "$1"; }"#;
    let directory = tempfile::tempdir().unwrap();
    // Another process writes the script: executing a file fails while any thread of this one has it open.
    let mut write = Command::new("sh");
    write.args(["-c", r#"printf '%s\n' "$0" >prog && chmod +x prog"#, &format!("#!/bin/sh\n{SAMPLE}\n{script}")]);
    assert!(write.current_dir(&directory).status().unwrap().success());
    directory
}
