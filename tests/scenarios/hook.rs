//! When the hook writes, and what.

use crate::harness::{RENAME, SOURCE, Sandbox, assert_describes_rename};

#[test]
fn a_plain_commit_opens_with_the_subject_and_saving_commits_only_that() {
    let sandbox = Sandbox::new();
    let suggested = sandbox.run(&format!("{RENAME} && git describe-change suggest"));
    assert_describes_rename(&suggested);
    assert_eq!(sandbox.commit("git commit"), suggested);
    assert!(sandbox.shown().starts_with(&format!("{suggested}\n\n#")));
}

#[test]
fn every_byte_that_git_wrote_stays() {
    for flags in ["", "-s", "-v", "-n", "-s -v --trailer 'Acked-by: Bo'"] {
        let sandbox = Sandbox::new();
        sandbox.attempt(&format!("{RENAME} && QUIT=1 GIT_DESCRIBE_CHANGE=0 git commit {flags}; git reset -q --soft $(git rev-list --max-parents=0 HEAD)"));
        let untouched = sandbox.shown();
        let message = sandbox.commit(&format!("git commit {flags}"));
        assert!(untouched.starts_with('\n') && sandbox.shown().ends_with(&untouched), "{flags}");
        assert_describes_rename(message.lines().next().unwrap());
        assert_eq!(message.contains("\n\nSigned-off-by: Ada"), flags.contains("-s"), "{message}");
        assert!(!message.contains('#') && !message.contains("diff --git"));
    }
}

#[test]
fn commit_all_and_commit_path_describe_what_is_committed_not_the_work_tree() {
    let sandbox = Sandbox::new();
    sandbox.write("sub/Cargo.toml", "[package]\nversion = \"1.0.0\"\n");
    sandbox.run("git add . && git commit -qm 'Add the manifest'");
    sandbox.write("sub/Cargo.toml", "[package]\nversion = \"1.1.0\"\n");
    assert!(sandbox.commit("git commit -a").contains("1.1.0"));

    sandbox.write("sub/Cargo.toml", "[package]\nversion = \"1.2.0\"\n");
    assert!(sandbox.commit(&format!("{RENAME} && cd sub && git commit Cargo.toml")).contains("1.2.0"));

    sandbox.write("sub/Cargo.toml", "[package]\nversion = \"9.9.9\"\n");
    assert_describes_rename(&sandbox.commit("git commit"));
}

#[test]
fn a_template_of_comments_is_prefilled_and_one_with_text_gets_a_comment() {
    let sandbox = Sandbox::new();
    sandbox.write("../comments", "# Say why.\n\n");
    assert_describes_rename(&sandbox.commit(&format!("{RENAME} && git commit -t ../comments")));
    assert!(sandbox.shown().contains("\n\n# Say why.\n"));

    sandbox.write("../text", "TEAM: \n\nWhy:\n");
    let outcome = sandbox.attempt("git mv post.py send.py && git commit -t ../text");
    assert!(outcome.stderr.contains("did not edit the message"), "{outcome:?}");
    assert!(sandbox.shown().starts_with("TEAM:") && sandbox.shown().contains("# Suggested subjects:\n#   "));
}

#[test]
fn commits_that_have_a_message_never_start_the_program() {
    let sandbox = Sandbox::new();
    sandbox.script("../spy", "#!/bin/sh\necho \"$@\" >>\"$HOME/started\"\n");
    sandbox.run(r#"for hook in .git/hooks/*commit-msg; do sed 's|^installed=.*|installed=$HOME/spy|' $hook >../t && cat ../t >$hook; done"#);
    sandbox.run(
        "set -e; change() { echo $1 >$1; git add $1; }
        change a; git commit -qm one
        change b; echo two >../m; git commit -qF ../m
        change c; git commit -q --amend
        change d; git commit -q --fixup HEAD
        change e; git commit -qc HEAD~2
        git revert HEAD
        git checkout -qb side HEAD~4; change f; git commit -qm six
        git cherry-pick main~2
        git rebase -q main
        git checkout -qb other HEAD~2; change g; git commit -qm seven
        git merge --edit side
        git checkout -q main; git merge --squash other; git commit -q
        change h; git commit -q --no-edit --allow-empty-message
        change i; GIT_DESCRIBE_CHANGE=0 git commit -q --allow-empty-message",
    );
    assert!(!sandbox.path("../started").exists(), "{}", sandbox.read("../started"));
    sandbox.attempt(&format!("{RENAME} && git commit"));
    assert!(sandbox.read("../started").starts_with("hook prepare-commit-msg"));
}

#[test]
fn called_directly_it_also_leaves_given_messages_alone() {
    let sandbox = Sandbox::new();
    sandbox.run(RENAME);
    let after = |call: &str| sandbox.run(&format!("echo >../m && {call} && cat ../m"));
    for source in ["message", "merge", "squash", "commit HEAD"] {
        assert_eq!(after(&format!("git describe-change hook prepare-commit-msg ../m {source}")), "");
    }
    assert_eq!(after("GIT_EDITOR=: git describe-change hook prepare-commit-msg ../m"), "");
    assert_eq!(after("PRE_COMMIT_COMMIT_MSG_SOURCE=message git describe-change hook prepare-commit-msg ../m"), "");
    assert_describes_rename(&after("git describe-change hook prepare-commit-msg ../m"));
}

#[test]
fn under_the_hooks_name_the_binary_is_the_hook() {
    let sandbox = Sandbox::uninstalled();
    sandbox.run("mkdir -p .git/hooks && ln -s \"$HOME/bin/git-describe-change\" .git/hooks/prepare-commit-msg");
    assert_describes_rename(&sandbox.commit(&format!("{RENAME} && git commit")));
}

#[test]
fn quitting_without_saving_aborts_unless_that_is_turned_off() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.attempt(&format!("{RENAME} && QUIT=1 git commit"));
    assert!(
        !outcome.succeeded && outcome.stderr.lines().count() == 1 && outcome.stderr.contains("save it to accept"),
        "{outcome:?}"
    );
    assert_eq!(sandbox.run("git rev-list --count HEAD"), "1");
    sandbox.configure("require_save = false");
    assert_describes_rename(&sandbox.commit("QUIT=1 git commit"));
}

#[test]
fn running_twice_is_running_once() {
    let sandbox = Sandbox::new();
    let hook = "git-describe-change hook prepare-commit-msg ../m && cat ../m";
    let once = sandbox.run(&format!("{RENAME} && printf '\\n#\\n' >../m && {hook}"));
    assert_eq!(sandbox.run(hook), once);
    assert!(!sandbox.attempt("git-describe-change hook commit-msg ../m").succeeded);
}

#[test]
fn an_abandoned_prefill_does_not_abort_the_next_commit() {
    let sandbox = Sandbox::new();
    assert!(!sandbox.attempt(&format!("{RENAME} && GIT_EDITOR=false git commit")).succeeded);
    assert_eq!(sandbox.commit("git commit -m mine"), "mine");
}

#[test]
fn other_subjects_are_offered_only_where_git_strips_them() {
    for (options, flags, is_offered) in [
        ("", "", true),
        ("-c core.commentChar=';'", "", true),
        ("-c core.commentChar=auto", "", true),
        ("-c core.commentString=//", "", true),
        ("-c commit.cleanup=whitespace", "", false),
        ("-c commit.cleanup=scissors", "", false),
        ("-c commit.status=false", "", false),
        ("", "--cleanup=verbatim", false),
        ("", "--cleanup=scissors", false),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("mail.py", format!("{SOURCE}\ndef retry(mail):\n    return send(mail)\n"));
        let message = sandbox.commit(&format!("git {options} commit -a {flags} 2>/dev/null"));
        assert_eq!(sandbox.shown().contains("Other suggestions"), is_offered, "{options} {flags}");
        assert!(!message.is_empty() && !message.contains("Other suggestions"), "{options} {flags}");
    }
}

#[test]
fn a_subject_never_starts_with_the_comment_character() {
    let sandbox = Sandbox::new();
    sandbox.write("mail.py", SOURCE.replace("post(mail)", "post(mail) or queue(mail)"));
    let first = sandbox.suggest("").remove(0);
    sandbox.attempt(&format!("git -c core.commentChar={first} commit"));
    assert!(!sandbox.shown().starts_with(first));
}

#[test]
fn comment_mode_leaves_line_one_empty_and_body_lists_the_edits() {
    let sandbox = Sandbox::new();
    sandbox.configure("mode = 'comment'");
    assert!(!sandbox.attempt(&format!("{RENAME} && git commit")).succeeded);
    assert!(sandbox.shown().starts_with("\n# Suggested subjects:\n"));
    sandbox.configure("body = true");
    assert!(
        sandbox
            .commit("git commit -s")
            .ends_with("\n\n- Rename mail.py to post.py\n\nSigned-off-by: Ada <ada@example.com>")
    );
}

#[test]
fn the_message_stays_valid_in_another_encoding() {
    let sandbox = Sandbox::new();
    sandbox.run("git config i18n.commitEncoding ISO-8859-1 && git config i18n.logOutputEncoding UTF-8");
    assert!(sandbox.commit("git mv mail.py café.py && git commit").contains("café"));
    sandbox.write("世界.py", "x = 1\n");
    let message = sandbox.attempt("git add . && git commit -q && git log -1 --format=%s").stdout;
    assert!(message.is_ascii() && !message.contains("&#"), "{message}");
}

#[test]
fn it_works_with_a_bare_path_and_no_terminal() {
    let sandbox = Sandbox::new();
    assert_describes_rename(&sandbox.commit(&format!("{RENAME} && PATH=/usr/bin:/bin \"$HOME/bin/git\" commit")));
}

#[test]
fn the_index_catches_up_by_itself() {
    let sandbox = Sandbox::new();
    sandbox.run("for n in 1 2 3 4 5; do echo $n >f; git add f; git commit -qm \"Count to $n\"; done");
    let before = std::fs::read(sandbox.path(".git/describe-change/history")).unwrap();
    sandbox.commit(&format!("{RENAME} && git commit"));
    let has_grown = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        std::fs::read(sandbox.path(".git/describe-change/history")).unwrap().len() > before.len()
    };
    assert!((0..1200).any(has_grown));
}
