//! The real husky, lefthook and pre-commit. `.ci/run` installs them and names their folders in
//! `HOOK_MANAGERS`.

use crate::harness::{RENAME, Sandbox, assert_describes_rename};

const OWN_HOOK: &str = "touch ../own-hook-ran";

/// `setup` brings in the manager with a hook of the team's own, and then us.
fn commits_through(sandbox: &Sandbox, setup: &str) {
    let tools = format!("PATH=$PATH:'{}'", std::env::var("HOOK_MANAGERS").expect("HOOK_MANAGERS is set"));
    sandbox.run(&format!("{tools}; git add . && git commit -qm 'Add the settings' && {setup} && {RENAME}"));
    let quit = sandbox.attempt(&format!("{tools}; QUIT=1 git commit"));
    assert!(!quit.succeeded && format!("{quit:?}").contains("save it to accept"), "{quit:?}");
    assert_describes_rename(&sandbox.commit(&format!("{tools}; rm -f ../own-hook-ran; git commit")));
    assert!(sandbox.path("../own-hook-ran").exists());
    assert_eq!(sandbox.commit(&format!("{tools}; git mv post.py a.py && git commit -m mine")), "mine");
    let without_us = "mv ~/bin/git-describe-change ~/away && git mv a.py b.py && GIT_EDITOR='echo typed >' git commit";
    sandbox
        .run(&format!("{tools}; {without_us} && mv ~/away ~/bin/git-describe-change && git describe-change uninstall"));
    assert_eq!(sandbox.run("git status --porcelain"), "");
}

#[test]
#[ignore = "needs husky"]
fn husky() {
    let sandbox = Sandbox::uninstalled();
    sandbox.write(".husky/commit-msg", OWN_HOOK);
    sandbox.write(".husky/prepare-commit-msg", OWN_HOOK);
    commits_through(&sandbox, "husky && git describe-change install && git describe-change install && husky");
}

#[test]
#[ignore = "needs lefthook"]
fn lefthook() {
    let sandbox = Sandbox::uninstalled();
    sandbox.write("lefthook.yml", format!("commit-msg:\n  commands:\n    own:\n      run: {OWN_HOOK}\n"));
    commits_through(&sandbox, "lefthook install && git describe-change install && lefthook install");
}

fn pre_commit_config(more: &str) -> String {
    format!(
        "repos:\n- repo: local\n  hooks:\n  - {{id: own, name: own, entry: {OWN_HOOK}, language: system, pass_filenames: false, stages: [commit-msg]}}\n{more}"
    )
}

#[test]
#[ignore = "needs pre-commit"]
fn beside_pre_commit() {
    let sandbox = Sandbox::uninstalled();
    sandbox.write(".pre-commit-config.yaml", pre_commit_config(""));
    let setup = "pre-commit install -t commit-msg && git describe-change install && pre-commit install -t commit-msg -t prepare-commit-msg";
    commits_through(&sandbox, setup);
}

#[test]
#[ignore = "needs pre-commit"]
fn as_a_pre_commit_repository() {
    let sandbox = Sandbox::uninstalled();
    let ours = env!("CARGO_MANIFEST_DIR");
    sandbox.run(&format!("git init -q ../ours && cd ../ours && cp -R '{ours}/hooks' '{ours}/.pre-commit-hooks.yaml' . && git add . && git commit -qm x && git tag v0.1"));
    let entry = "- repo: ../ours\n  rev: v0.1\n  hooks:\n  - id: git-describe-change\n  - id: git-describe-change-require-save\n";
    sandbox.write(".pre-commit-config.yaml", pre_commit_config(entry));
    commits_through(&sandbox, "pre-commit install -t commit-msg -t prepare-commit-msg");
}
