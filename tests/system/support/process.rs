//! Running the real binary.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::{BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Command, ExitStatus, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::{NamedTempFile, TempPath};
use tonic::transport::Channel;

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub errors: String,
}

impl Ran {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out)
            .unwrap_or_else(|_| panic!("not JSON: {}{}", self.out, self.errors))
    }
}

/// The program under test: this build's, unless `BOXMAN` names another.
pub fn program() -> PathBuf {
    let named = std::env::var_os("BOXMAN").map(|path| std::path::absolute(path).unwrap());
    named.unwrap_or_else(|| env!("CARGO_BIN_EXE_boxman").into())
}

pub fn command(arguments: &[&dyn AsRef<OsStr>]) -> Command {
    command_of(&program(), arguments)
}

pub fn command_of(program: &Path, arguments: &[&dyn AsRef<OsStr>]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// A demo of one table, with no simulated players.
pub fn quiet_demo(data: &Path, port: &str) -> Command {
    command(&[&"demo", &"--data", &data, &"--tables", &"1", &"--players", &"0", &"--port", &port])
}

pub fn boxman(arguments: &[&dyn AsRef<OsStr>]) -> Ran {
    boxman_reading(arguments, b"")
}

pub fn boxman_reading(arguments: &[&dyn AsRef<OsStr>], input: &[u8]) -> Ran {
    run(command(arguments), input)
}

pub fn run(mut command: Command, input: &[u8]) -> Ran {
    let mut child = command.spawn().unwrap();
    // It may end before it has asked for any.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let errors = text(output.stderr);
    show_end(&format!("{command:?}"), output.status, &errors);
    Ran { code: output.status.code().unwrap(), out: text(output.stdout), errors }
}

/// The harness shows this only for a test that fails, whose assertion may know just the exit code.
fn show_end(what: &str, status: ExitStatus, errors: &str) {
    if !status.success() {
        let lines = Vec::from_iter(errors.lines());
        println!("--- {what}: {status}\n{}", lines[lines.len().saturating_sub(20)..].join("\n"));
    }
}

/// A running `boxman`. It is killed when dropped.
pub struct Running {
    child: Child,
    out: BufReader<ChildStdout>,
    /// Its standard error, if that is a file.
    log: Option<PathBuf>,
    _own_log: Option<TempPath>,
}

impl Running {
    pub fn start(arguments: &[&dyn AsRef<OsStr>]) -> Self {
        Self::logged(&mut command(arguments))
    }

    pub fn logged(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap().into_temp_path();
        let mut running = Self::logged_to(command, &log);
        running._own_log = Some(log);
        running
    }

    pub fn logged_to(command: &mut Command, log: &Path) -> Self {
        let mut running = Self::of(command.stderr(File::create(log).unwrap()));
        running.log = Some(log.to_owned());
        running
    }

    pub fn of(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        Self { out: BufReader::new(child.stdout.take().unwrap()), child, log: None, _own_log: None }
    }

    fn errors(&self) -> String {
        self.log.iter().flat_map(fs::read_to_string).collect()
    }

    /// A demo of two tables that plays flat out until it is stopped.
    pub fn busy_demo(folder: &Path) -> Self {
        Self::start(&[
            &"demo",
            &"--data",
            &folder,
            &"--tables",
            &"2",
            &"--port",
            &"0",
            &"--rolls",
            &"1000000",
        ])
    }

    /// Reads on to the line that starts with `label`, and gives the word after it.
    pub fn announced(&mut self, label: &str) -> String {
        let lines = self.out.by_ref().lines().map(Result::unwrap);
        let mut found = lines.filter_map(|line| {
            Some(line.trim().strip_prefix(label)?.split_whitespace().next()?.to_owned())
        });
        found.next().unwrap_or_else(|| panic!("it ended without announcing {label}"))
    }

    pub fn connect(&mut self, service: &str) -> Channel {
        Channel::from_shared(format!("http://{}", self.announced(service))).unwrap().connect_lazy()
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Gives the exit code.
    pub fn stop(self, signal: Signal) -> Option<i32> {
        self.signal(signal);
        self.wait()
    }

    pub fn wait(mut self) -> Option<i32> {
        self.out.read_to_end(&mut Vec::new()).unwrap();
        let status = self.child.wait().unwrap();
        show_end(&format!("process {}", self.pid()), status, &self.errors());
        status.code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        if let (Ok(status), true) = (self.child.wait(), std::thread::panicking()) {
            show_end(&format!("process {}", self.pid()), status, &self.errors());
        }
    }
}
