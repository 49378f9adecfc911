//! A scratch repository, and the time and memory of commands in it.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_git-describe-change");

pub struct Scratch(pub tempfile::TempDir);

impl Scratch {
    pub fn new() -> Result<Self> {
        let scratch = Self(tempfile::tempdir()?);
        scratch.shell("git init -q -b main --template= && git config user.name Ada && git config user.email ada@example.com && git config gc.auto 0")?;
        Ok(scratch)
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.0.path()).env("PROGRAM", PROGRAM).env_remove("GIT_EDITOR");
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn shell(&self, script: &str) -> Result<String> {
        self.feed(script, b"")
    }

    pub fn feed(&self, script: &str, input: &[u8]) -> Result<String> {
        let mut child = self
            .command("sh", &["-c", script])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        child.stdin.take().map(|mut stdin| stdin.write_all(input)).transpose()?;
        let output = child.wait_with_output()?;
        ensure!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
    }

    /// Milliseconds.
    pub fn time(&self, program: &str, arguments: &[&str]) -> Result<f64> {
        let start = Instant::now();
        let status = self.command(program, arguments).stdout(Stdio::null()).stderr(Stdio::null()).status()?;
        ensure!(status.success(), "{program} {arguments:?} failed");
        Ok(start.elapsed().as_secs_f64() * 1000.0)
    }

    pub fn time_suggest(&self) -> Result<f64> {
        self.time(PROGRAM, &["suggest"])
    }

    /// Megabytes, by GNU time.
    pub fn peak_memory(&self) -> Result<f64> {
        Ok(self.shell("env time -f %M \"$PROGRAM\" suggest 2>&1 >/dev/null")?.parse::<f64>()? * 1024.0 / 1e6)
    }
}

pub fn percentile(times: &[f64], percent: usize) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() * percent / 100]
}

pub fn median_of(runs: usize, mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    Ok(percentile(&(0..runs).map(|_| measure()).collect::<Result<Vec<_>>>()?, 50))
}
