//! A throwaway home and repository, with a cleared environment and a scripted editor.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_git-describe-change");
pub const SOURCE: &str = "def send(mail):\n    \"\"\"Post the mail.\"\"\"\n    return post(mail)\n";
/// Stages an exact edit, so that tests know the subject whatever the model.
pub const RENAME: &str = "git mv mail.py post.py";

/// Keeps a copy of what it was shown, and saves unless `QUIT` is set.
const EDITOR: &str = "#!/bin/sh\ncp \"$1\" \"$HOME/shown\"\n[ -n \"$QUIT\" ] || cat \"$HOME/shown\" >\"$1\"\n";

pub struct Sandbox {
    root: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Outcome {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn notices(&self) -> Vec<&str> {
        self.stderr.lines().filter_map(|line| line.strip_prefix("git-describe-change: ")).collect()
    }
}

#[track_caller]
pub fn assert_describes_rename(subject: &str) {
    let lower = subject.to_lowercase();
    assert!(
        lower.find("mail").zip(lower.find("post")).is_some_and(|(old, new)| old < new) && !lower.starts_with('#'),
        "{subject}"
    );
}

fn git() -> PathBuf {
    let on_path = || {
        std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join("git")).find(|path| path.is_file())
    };
    std::env::var_os("TEST_GIT").map(PathBuf::from).or_else(on_path).expect("git is installed")
}

impl Sandbox {
    /// No repository yet.
    pub fn empty() -> Self {
        // The name makes every test one of paths with spaces, quotes and dollars.
        let sandbox = Self { root: tempfile::Builder::new().prefix("it's $a \"b\" ").tempdir().unwrap() };
        for folder in ["work", "bin"] {
            fs::create_dir(sandbox.root.path().join(folder)).unwrap();
        }
        symlink(PROGRAM, sandbox.path("../bin/git-describe-change")).unwrap();
        symlink(git(), sandbox.path("../bin/git")).unwrap();
        sandbox.script("../bin/scripted-editor", EDITOR);
        sandbox.write("../.gitconfig", "[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\n[core]\neditor = ~/bin/scripted-editor\n[protocol \"file\"]\nallow = always\n");
        // A busy machine must not turn into a failed test.
        sandbox.configure("");
        sandbox
    }

    /// One commit with `mail.py`, and no hooks.
    pub fn uninstalled() -> Self {
        let sandbox = Self::empty();
        sandbox.write("mail.py", SOURCE);
        sandbox.run("git init -q && git add . && git commit -qm 'Add the mail module'");
        sandbox
    }

    pub fn new() -> Self {
        let sandbox = Self::uninstalled();
        sandbox.run("git describe-change install");
        sandbox
    }

    /// Relative to the work tree, whose parent is the home folder.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.path().join("work").join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Written by a child: a file that this process has open while another test forks cannot be run.
    pub fn script(&self, name: &str, content: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        let written =
            Command::new("sh").args(["-c", "printf %s \"$1\" >\"$0\""]).arg(self.path(name)).arg(content).status();
        assert!(written.unwrap().success());
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned()
    }

    /// Replaces the user's settings.
    pub fn configure(&self, settings: &str) {
        let folder = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
        let deadline = if settings.contains("deadline_ms") { "" } else { "deadline_ms = 10000\n" };
        self.write(format!("../{folder}/git-describe-change/config.toml"), format!("{settings}\n{deadline}"));
    }

    pub fn command(&self, program: &str) -> Command {
        let mut path = OsString::from(self.root.path().join("bin"));
        path.push(":/usr/bin:/bin");
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env_clear().stdin(Stdio::null());
        command.env("PATH", path).env("HOME", self.root.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("ORT_DYLIB_PATH", git_describe_change::runtime::find().expect("./test.sh gets ONNX Runtime"));
        command
    }

    pub fn attempt(&self, script: &str) -> Outcome {
        let output = self.command("/bin/sh").args(["-c", script]).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Outcome { succeeded: output.status.success(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Returns standard output without its last newline.
    #[track_caller]
    pub fn run(&self, script: &str) -> String {
        let outcome = self.attempt(script);
        assert!(outcome.succeeded, "{script}\n{outcome:#?}");
        outcome.stdout.trim_end().to_owned()
    }

    /// What the editor last opened with.
    pub fn shown(&self) -> String {
        self.read("../shown")
    }

    /// Runs a script that ends in a commit, and returns the message.
    #[track_caller]
    pub fn commit(&self, script: &str) -> String {
        let outcome = self.attempt(&format!("{{ {script}; }} >/dev/null && git log -1 --format=%B"));
        assert!(outcome.succeeded && outcome.notices().is_empty(), "{script}\n{outcome:#?}");
        outcome.stdout.trim_end().to_owned()
    }

    pub fn suggest(&self, arguments: &str) -> String {
        self.run(&format!("git add -A && git describe-change suggest {arguments}"))
    }

    pub fn git_is_at_least(&self, minor: u32) -> bool {
        self.run("git --version").split('.').nth(1).unwrap().parse::<u32>().unwrap() >= minor
    }

    /// Every name, mode, link and byte under a folder.
    pub fn snapshot(&self, folder: &str) -> String {
        self.run(&format!("cd {folder} && find . | sort | while read -r f; do ls -ld \"$f\" | cut -c1-10; echo \"$f\"; readlink \"$f\"; [ ! -f \"$f\" ] || cksum <\"$f\"; done"))
    }
}
