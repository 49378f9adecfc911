//! Every shape that a repository can have.

use crate::harness::{RENAME, SOURCE, Sandbox, assert_describes_rename};

/// `setup` must end in the folder to commit in.
#[track_caller]
fn works_after(sandbox: &Sandbox, setup: &str) {
    assert_describes_rename(
        &sandbox.commit(&format!("{setup} && git describe-change install 2>/dev/null && {RENAME} && git commit")),
    );
}

fn initialised_with(flags: &str) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("mail.py", SOURCE);
    sandbox.run(&format!("git init -q {flags} && git describe-change install"));
    assert!(!sandbox.commit("git add . && git commit").is_empty());
    sandbox
}

#[test]
fn the_first_commit_and_a_detached_head() {
    works_after(&initialised_with(""), "git checkout -q --detach");
}

#[test]
fn sha256() {
    works_after(&initialised_with("--object-format=sha256"), "true");
}

#[test]
fn reftable() {
    if Sandbox::empty().git_is_at_least(45) {
        let sandbox = initialised_with("--ref-format=reftable");
        works_after(&sandbox, "true");
        assert_describes_rename(&sandbox.suggest("HEAD"));
    }
}

#[test]
fn a_linked_worktree() {
    works_after(&Sandbox::uninstalled(), "git worktree add -q ../linked && cd ../linked");
}

#[test]
fn a_submodule_and_its_bump() {
    let sandbox = Sandbox::uninstalled();
    works_after(
        &sandbox,
        "git clone -q . ../lib && git submodule -q add ../lib engine && git commit -qm 'Add it' && cd engine",
    );
    assert!(sandbox.suggest("").contains("engine"));
}

#[test]
fn shallow_and_partial_clones() {
    for flags in ["--depth=1", "--filter=blob:none", "--filter=tree:0"] {
        let sandbox = Sandbox::uninstalled();
        sandbox.run("git config uploadpack.allowFilter true && for n in 1 2; do echo $n >f; git add f; git commit -qm \"Count to $n\"; done");
        works_after(&sandbox, &format!("git clone -q --no-local {flags} . ../clone && cd ../clone"));
    }
}

#[test]
fn sparse_split_and_version_4_indexes() {
    for setup in [
        "git sparse-checkout set --sparse-index near",
        "git update-index --split-index",
        "git update-index --index-version 4",
    ] {
        let sandbox = Sandbox::uninstalled();
        sandbox.write("near/a", "a");
        sandbox.write("far/away/b", "b");
        sandbox.run("git add . && git commit -qm 'Add two folders'");
        works_after(&sandbox, setup);
        assert!(sandbox.commit("rm near/a && git commit -a").contains('a'));
    }
}

#[test]
fn a_file_only_intended_to_be_added_is_not_described() {
    let sandbox = Sandbox::new();
    sandbox.write("later.py", SOURCE);
    assert!(sandbox.attempt("git add -N later.py && git describe-change suggest").stderr.contains("nothing is staged"));
}
