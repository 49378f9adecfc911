//! Putting the hooks in and taking them out.

use crate::harness::{RENAME, SOURCE, Sandbox, assert_describes_rename};

const COMMIT: &str = "git mv mail.py post.py && git commit";

#[test]
fn twice_is_once_and_uninstall_leaves_things_as_they_were() {
    for setup in ["true", "rm -rf .git/hooks", "git config core.hooksPath 'team hooks'"] {
        let sandbox = Sandbox::uninstalled();
        sandbox.run(setup);
        let before = sandbox.snapshot(".");
        sandbox.run("git describe-change install");
        let once = sandbox.snapshot(".");
        sandbox.run("git describe-change install");
        assert_eq!(sandbox.snapshot("."), once);
        sandbox.run("git describe-change uninstall");
        assert_eq!(sandbox.snapshot("."), before, "{setup}");
    }
}

#[test]
fn hooks_in_the_work_tree_name_no_path_of_this_machine() {
    let sandbox = Sandbox::uninstalled();
    sandbox.run("git config core.hooksPath .githooks && mkdir sub && cd sub && git describe-change install");
    assert!(sandbox.read(".githooks/prepare-commit-msg").contains("installed=''"));
    assert_describes_rename(&sandbox.commit(COMMIT));
}

#[test]
fn an_earlier_hook_keeps_its_name_neighbours_and_status_and_comes_back() {
    let sandbox = Sandbox::uninstalled();
    sandbox.script("tools/dispatch", "#!/bin/sh\nexec \"$(dirname \"$0\")/$(basename \"$0\").d/run\" \"$@\"\n");
    sandbox.script(
        ".git/hooks/prepare-commit-msg.d/run",
        "#!/bin/sh\nprintf '\\nChange-Id: I1\\n' >>\"$1\"\nexit ${PREPARE-0}\n",
    );
    sandbox.script(".git/hooks/commit-msg", "#!/bin/sh\necho 'Checked-by: hook' >>\"$1\"\nexit ${CHECK-0}\n");
    let before = sandbox.run("ln -s ../../tools/dispatch .git/hooks/prepare-commit-msg && ls .git")
        + &sandbox.snapshot(".git/hooks");
    sandbox.run(&format!("git describe-change install && git describe-change install && {RENAME}"));

    for failing in ["PREPARE=3 git commit", "CHECK=3 git commit", "CHECK=3 git commit -m x", "QUIT=1 git commit"] {
        assert!(!sandbox.attempt(failing).succeeded, "{failing}");
    }
    let message = sandbox.commit("git commit");
    assert_describes_rename(message.lines().next().unwrap());
    assert!(message.ends_with("\n\nChange-Id: I1\nChecked-by: hook"), "{message}");
    assert_eq!(sandbox.run("git describe-change uninstall && ls .git") + &sandbox.snapshot(".git/hooks"), before);
}

#[test]
fn a_second_foreign_hook_is_never_overwritten() {
    let sandbox = Sandbox::uninstalled();
    sandbox.script(".git/hooks/commit-msg", "#!/bin/sh\n# first\n");
    sandbox.run("git describe-change install");
    sandbox.script(".git/hooks/commit-msg", "#!/bin/sh\n# second\n");
    assert!(sandbox.attempt("git describe-change install").stderr.contains("merge the two"));
    sandbox.run("git describe-change uninstall");
    assert!(
        sandbox.read(".git/hooks/commit-msg").contains("second")
            && sandbox.read(".git/describe-change-kept/commit-msg").contains("first")
    );
}

#[test]
fn a_global_install_keeps_each_repositorys_own_hooks_running() {
    let sandbox = Sandbox::new();
    sandbox.script(".git/hooks/pre-commit", "#!/bin/sh\nexit ${STATUS-0}\n");
    let config = sandbox.read("../.gitconfig");
    sandbox.run("git describe-change install --global && git describe-change install --global");
    assert!(!sandbox.attempt("STATUS=1 git commit --allow-empty -m x").succeeded);
    assert!(
        !sandbox
            .attempt("git worktree add -q ../linked && cd ../linked && STATUS=1 git commit --allow-empty -m x")
            .succeeded
    );
    assert_describes_rename(&sandbox.commit(&format!("git clone -q . ../clone && cd ../clone && {COMMIT}")));

    sandbox.run("git config receive.denyCurrentBranch updateInstead && git -C ../clone push -q && test -f post.py");
    sandbox.commit("git mv post.py mail.py && git commit");
    assert!(!sandbox.shown().contains("Suggested subjects"), "it ran twice");

    sandbox.run("git describe-change uninstall --global");
    assert_eq!(sandbox.read("../.gitconfig"), config);
    assert_eq!(sandbox.run("find ~/.local ~/Library -type f ! -name config.toml 2>/dev/null; true"), "");
}

#[test]
fn a_global_install_joins_a_hooks_folder_that_the_user_already_has() {
    let sandbox = Sandbox::uninstalled();
    sandbox.script("../mine/commit-msg", "#!/bin/sh\nprintf '\\nSeen: yes\\n' >>\"$1\"\n");
    sandbox.run("git config --global core.hooksPath '~/mine' && git describe-change install --global");
    assert!(sandbox.commit(COMMIT).ends_with("\n\nSeen: yes"));
    assert_eq!(
        sandbox.run("git describe-change uninstall --global && ls ~/mine && git config core.hooksPath"),
        "commit-msg\n~/mine"
    );
}

#[test]
fn a_template_serves_init_and_clone() {
    let sandbox = Sandbox::uninstalled();
    sandbox.run("git describe-change install --template ~/template && git config --global init.templateDir ~/template");
    assert_describes_rename(&sandbox.commit(&format!("git clone -q . ../clone && cd ../clone && {COMMIT}")));
    sandbox.write("../fresh/mail.py", SOURCE);
    assert!(!sandbox.commit("cd ../fresh && git init -q && git add . && git commit").is_empty());
    assert_eq!(sandbox.run("git describe-change uninstall --template ~/template && ls -A ~/template"), "");
}

#[test]
fn a_teammate_without_the_program_commits_as_usual() {
    let sandbox = Sandbox::uninstalled();
    sandbox.run(&format!(
        "git config core.hooksPath .githooks && git describe-change install && rm ~/bin/git-describe-change && {RENAME}"
    ));
    let outcome = sandbox.attempt("GIT_EDITOR='echo mine >' git commit -q");
    assert!(
        outcome.succeeded && outcome.stderr == "git-describe-change: no suggestion: the program is not installed\n",
        "{outcome:?}"
    );
    assert_eq!(sandbox.attempt("git commit -q --allow-empty -m x").stderr, "");
}

#[test]
fn the_frameworks_entry_reads_the_source_from_the_environment() {
    let sandbox = Sandbox::uninstalled();
    let shim = concat!(env!("CARGO_MANIFEST_DIR"), "/hooks/shim");
    let after = |source| {
        sandbox.run(&format!(
            "echo >../m && PRE_COMMIT_COMMIT_MSG_SOURCE={source} '{shim}' prepare-commit-msg ../m && cat ../m"
        ))
    };
    sandbox.run(RENAME);
    assert_eq!(after("message"), "");
    assert_describes_rename(&after(""));
}
