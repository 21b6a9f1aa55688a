//! Runs a program that the user has named: without a shell, for a limited time, and until it is cancelled.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(60);
/// The exit code of a run that Ctrl-C has ended.
pub const INTERRUPTED: u8 = 130;
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
const MOST_OUTPUT_BYTES: u64 = ide::FILE_BYTES as u64;
const MOST_MESSAGE_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub name: String,
    arguments: Vec<String>,
    pub time_limit: Duration,
}

#[derive(Clone, Copy, Debug)]
pub enum End {
    Exited(ExitStatus),
    TimedOut,
    /// It printed more than any file may have.
    Flooded,
    Cancelled,
}

pub struct Run {
    pub end: End,
    stdout: File,
    stderr: File,
}

/// For an option that gives seconds.
pub fn seconds(text: &str) -> Result<Duration> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).context("expected a number of seconds above 0")
}

/// From now on the first Ctrl-C only sets this flag. A second one ends the program.
pub fn catch_interrupts() -> Result<Arc<AtomicBool>> {
    let flag = Arc::<AtomicBool>::default();
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(signal, INTERRUPTED.into(), flag.clone())?;
        signal_hook::flag::register(signal, flag.clone())?;
    }
    Ok(flag)
}

impl Program {
    /// Quotes group words. Nothing is expanded.
    pub fn new(command_line: &str, time_limit: Duration) -> Result<Program> {
        // On Windows a backslash is part of a path.
        let escaped = if cfg!(windows) { command_line.replace('\\', r"\\") } else { command_line.to_owned() };
        let words = shlex::split(&escaped).with_context(|| format!("a quote is not closed in `{command_line}`"))?;
        let (name, arguments) = words.split_first().context("the command is empty")?;
        Ok(Program { name: name.clone(), arguments: arguments.to_vec(), time_limit })
    }

    /// `path` is its last argument.
    pub fn run(&self, path: &Path, cancel: &AtomicBool) -> Result<Run> {
        // Files and not pipes, which a process that outlives the program could hold open.
        let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().context("cannot make a temporary file"));
        let (stdout, stderr) = (stdout?, stderr?);
        let mut command = Command::new(&self.name);
        command.args(&self.arguments).arg(crate::files::absolute(path));
        command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn().with_context(|| format!("cannot run `{}`", self.name))?;
        let (start, mut pause) = (Instant::now(), Duration::from_millis(1));
        let is_full = |file: &File| file.metadata().is_ok_and(|metadata| metadata.len() > MOST_OUTPUT_BYTES);
        let end = loop {
            match child.try_wait()? {
                Some(status) => return Ok(Run { end: End::Exited(status), stdout, stderr }),
                None if cancel.load(Ordering::Relaxed) => break End::Cancelled,
                None if start.elapsed() > self.time_limit => break End::TimedOut,
                None if is_full(&stdout) || is_full(&stderr) => break End::Flooded,
                None => std::thread::sleep(pause),
            }
            pause = LONGEST_PAUSE.min(2 * pause);
        };
        kill(&mut child)?;
        Ok(Run { end, stdout, stderr })
    }

    /// What went wrong with a run, in words. `None` where it succeeded.
    pub fn failure(&self, end: End) -> Option<String> {
        let what = match end {
            End::Exited(status) if status.success() => return None,
            End::Exited(status) => match status.code() {
                Some(code) => format!("exited with {code}"),
                None => format!("crashed with {status}"),
            },
            End::TimedOut => format!("did not end within {} s, the time limit", self.time_limit.as_secs_f64()),
            End::Flooded => format!("printed more than {MOST_OUTPUT_BYTES} bytes, the limit"),
            End::Cancelled => "was cancelled".to_owned(),
        };
        Some(format!("`{}` {what}", self.name))
    }
}

/// A script's own children end with it.
fn kill(child: &mut Child) -> Result<()> {
    #[cfg(unix)]
    rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL).ok();
    child.kill()?;
    Ok(child.wait().map(drop)?)
}

impl Run {
    pub fn output(&self) -> Result<Vec<u8>> {
        read(&self.stdout, MOST_OUTPUT_BYTES)
    }

    /// Standard error, without colours.
    pub fn messages(&self) -> Result<String> {
        let bytes = read(&self.stderr, MOST_MESSAGE_BYTES)?;
        Ok(anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string())
    }
}

fn read(mut file: &File, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
