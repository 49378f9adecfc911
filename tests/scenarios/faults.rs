//! Whatever breaks, the commit goes on with its message file whole.

use std::fs;
use std::time::Duration;

use crate::harness::{PROGRAM, RENAME, Sandbox, assert_describes_rename};

const GITS_TEXT: &str = "\n# Please enter the commit message.\n#\n";

/// Commits with an editor that types a subject, and expects one line that holds `cause`.
#[track_caller]
fn commits_anyway(sandbox: &Sandbox, before: &str, cause: &str) {
    sandbox.script("../bin/typist", "#!/bin/sh\ncp \"$1\" ~/shown\necho typed >\"$1\"\n");
    let outcome = sandbox
        .attempt(&format!("echo x >>mail.py && {before} GIT_EDITOR=typist git commit -qa && git log -1 --format=%s"));
    assert_eq!(outcome.stdout, "typed\n", "{outcome:?}");
    assert!(outcome.stderr.lines().count() == 1 && outcome.notices()[0].contains(cause), "{outcome:?}");
    assert!(sandbox.shown().contains("\n# Please enter the commit message") && sandbox.shown().ends_with("#\n"));
}

#[test]
fn a_missing_or_damaged_runtime() {
    let sandbox = Sandbox::new();
    commits_anyway(&sandbox, "ORT_DYLIB_PATH=/missing/lib.so", "cannot load ONNX Runtime");
    commits_anyway(&sandbox, "ORT_DYLIB_PATH=~/.gitconfig", "cannot load ONNX Runtime");
}

#[test]
fn bad_settings_and_a_passed_deadline() {
    let sandbox = Sandbox::new();
    sandbox.configure("deadline_ms = 1");
    commits_anyway(&sandbox, "", "deadline of 1 ms");
    sandbox.write(".git-describe-change.toml", "\nstlye = 'plain'\n");
    commits_anyway(&sandbox, "", "line 2: `stlye`: unknown key; the nearest is `style`");
    sandbox.write(".git-describe-change.toml", "model = 'evil'\n");
    commits_anyway(&sandbox, "", "may not choose what is loaded");
    commits_anyway(&sandbox, "ln -sf /dev/zero .git-describe-change.toml &&", "must be a file");
}

#[test]
fn each_damaged_model_file_is_named() {
    let sandbox = Sandbox::new();
    sandbox.configure("model = '../../model'");
    let models = concat!(env!("CARGO_MANIFEST_DIR"), "/models");
    let copy = format!("rm -rf ~/model && cp -R '{models}' ~/model &&");
    for name in
        ["manifest.json", "encoder.onnx", "decoder.onnx", "tokenizer.json", "words.txt", "mask.bin", "chooser.json"]
    {
        commits_anyway(&sandbox, &format!("{copy} head -c 9 '{models}/{name}' >~/model/{name} &&"), name);
        commits_anyway(&sandbox, &format!("{copy} rm ~/model/{name} &&"), name);
    }
    commits_anyway(
        &sandbox,
        &format!("{copy} echo '{{\"format_version\": 99}}' >~/model/manifest.json &&"),
        "format version 99",
    );
}

#[test]
fn a_crash() {
    let sandbox = Sandbox::uninstalled();
    sandbox.run("git config core.hooksPath .githooks && git describe-change install && rm ~/bin/git-describe-change");
    sandbox.script("../bin/git-describe-change", "#!/bin/sh\nexit 139\n");
    commits_anyway(&sandbox, "", "stopped with status 139");
}

#[test]
fn a_damaged_index_still_gives_a_subject_and_is_rebuilt() {
    let sandbox = Sandbox::new();
    sandbox.write(".git/describe-change/history", "gdc-idx1 and then rubbish");
    commits_anyway(&sandbox, "", "is damaged");
    assert!(!sandbox.shown().starts_with('\n'));
    sandbox.run("git describe-change index");
    assert_describes_rename(&sandbox.commit(&format!("{RENAME} && git commit")));
}

#[test]
fn a_full_disk() {
    let sandbox = Sandbox::new();
    sandbox.write("../m", GITS_TEXT);
    let outcome = sandbox.attempt(&format!(
        "{RENAME} && trap '' XFSZ && ulimit -f 0 && git-describe-change hook prepare-commit-msg ../m"
    ));
    assert!(outcome.succeeded && outcome.notices()[0].contains("cannot write"), "{outcome:?}");
    assert_eq!(sandbox.read("../m"), GITS_TEXT);
    assert_eq!(sandbox.run("ls ~/m*").lines().count(), 1);
}

#[test]
fn being_killed_at_any_moment() {
    let sandbox = Sandbox::new();
    sandbox.run(RENAME);
    let repository = sandbox.snapshot(".");
    let hook = || {
        sandbox.write("../m", GITS_TEXT);
        sandbox.command(PROGRAM).args(["hook", "prepare-commit-msg", "../m"]).spawn().unwrap()
    };
    let start = std::time::Instant::now();
    hook().wait().unwrap();
    let (lifetime, filled) = (start.elapsed().min(Duration::from_millis(300)), sandbox.read("../m"));
    assert_ne!(filled, GITS_TEXT);
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..std::env::var("KILLS").map_or(40, |kills| kills.parse().unwrap()) {
        let mut child = hook();
        std::thread::sleep(lifetime.mul_f32(1.2 * random.f32()));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!([GITS_TEXT, &filled].contains(&sandbox.read("../m").as_str()));
    }
    assert_eq!(sandbox.snapshot("."), repository);
    assert_describes_rename(&sandbox.commit("git commit"));
}

#[test]
fn two_worktrees_committing_at_once() {
    let sandbox = Sandbox::new();
    sandbox.run(
        "git worktree add -q ../linked
        work() { for n in 1 2 3 4 5 6; do echo $n >$1$n.txt && git add . && GIT_EDITOR=touch git commit -q && git describe-change index || return; done; }
        work left & left=$!; (cd ../linked && work right) && wait $left",
    );
    let subjects = sandbox.run("git log --format=%s main").to_lowercase();
    assert!(subjects.lines().count() == 7 && !subjects.contains("right"), "{subjects}");
    assert!(sandbox.attempt("git describe-change index").stderr.contains("indexed 7 commits, 0 of them new"));
}

#[test]
fn history_rewritten_under_the_index() {
    let sandbox = Sandbox::new();
    sandbox.run("for n in 1 2 3 4; do echo $n >f; git add f; git commit -qm \"feat: count to $n\"; done; git describe-change index");
    sandbox.run("git reset -q --hard HEAD~4 && git commit -q --amend -m 'Start the project' && git reflog expire --expire=now --all && git gc -q --prune=now");
    let subject = sandbox.commit(&format!("{RENAME} && git commit"));
    assert!(!subject.contains(':') && fs::exists(sandbox.path("post.py")).unwrap(), "{subject}");
}
