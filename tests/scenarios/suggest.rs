//! The commands that print.

use crate::harness::{RENAME, SOURCE, Sandbox, assert_describes_rename};

fn with_new_function() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "mail.py",
        format!(
            "{SOURCE}\ndef retry(mail):\n    \"\"\"Send the mail again after a timeout.\"\"\"\n    return send(mail)\n"
        ),
    );
    sandbox
}

#[test]
fn bad_requests_say_why_and_fail() {
    let sandbox = Sandbox::new();
    for (command, cause) in [
        ("git describe-change suggest", "nothing is staged"),
        ("git describe-change suggest nonsense", "'nonsense' does not name a commit"),
        ("git describe-change suggest HEAD --model ~/none", "manifest.json"),
        ("CUDA_VISIBLE_DEVICES= git describe-change suggest HEAD --provider cuda", "CUDA is not available"),
        ("cd .. && git describe-change suggest", "cannot open a git repository"),
    ] {
        let outcome = sandbox.attempt(command);
        assert!(!outcome.succeeded && outcome.stdout.is_empty() && outcome.stderr.contains(cause), "{outcome:?}");
    }
}

#[test]
fn the_same_change_gets_the_same_subjects_staged_or_committed() {
    let sandbox = with_new_function();
    let staged = sandbox.suggest("-n 3");
    assert_eq!(staged.lines().collect::<std::collections::BTreeSet<_>>().len(), 3);
    assert!(staged.lines().next().unwrap().to_lowercase().contains("retry"), "{staged}");
    assert_eq!(sandbox.suggest("-n 3"), staged);
    sandbox.run("git commit -qm wip");
    for arguments in ["HEAD", "HEAD~1..", "--amend"] {
        assert_eq!(sandbox.suggest(&format!("-n 3 {arguments}")), staged, "{arguments}");
    }
}

#[test]
fn a_range_starts_where_the_branches_parted() {
    let sandbox = Sandbox::new();
    sandbox.run("git checkout -qb topic && git mv mail.py x.py && git commit -qm one && git mv x.py post.py && git commit -qm two");
    sandbox.run("git checkout -q main && echo x >other && git add . && git commit -qm three");
    assert_describes_rename(&sandbox.suggest("main..topic"));
}

#[test]
fn a_prefix_is_kept_exactly() {
    let sandbox = with_new_function();
    for prefix in ["feat(Mailer): ", "Add", "Zorbify THE "] {
        let subjects = sandbox.suggest(&format!("-n 5 --prefix '{prefix}'"));
        assert!(
            subjects.lines().all(|subject| subject.starts_with(prefix) && subject.len() > prefix.len()),
            "{subjects}"
        );
    }
}

#[test]
fn the_words_of_a_hint_reach_the_subject() {
    let sandbox = with_new_function();
    for (hint, word) in [("for flaky Zorblat relays", "Zorblat"), ("survive outages of the relay", "outages")] {
        let subjects = sandbox.suggest(&format!("-n 3 --hint '{hint}'"));
        assert!(subjects.lines().all(|subject| subject.contains(word) && !subject.starts_with("For")), "{subjects}");
    }
    assert!(
        sandbox
            .attempt(&format!(
                "git describe-change suggest --hint '{}'",
                (0..20).map(|n| format!("word{n} ")).collect::<String>()
            ))
            .stderr
            .contains("does not fit")
    );
}

#[test]
fn json_links_each_candidate_to_its_facts() {
    let sandbox = Sandbox::new();
    sandbox.run(RENAME);
    let json: serde_json::Value = serde_json::from_str(&sandbox.suggest("--json")).unwrap();
    assert_eq!(json["subject"], json["candidates"][0]["subject"]);
    assert_eq!(json["candidates"][0]["facts"], serde_json::json!([0]));
    assert_eq!(
        json["facts"][0],
        serde_json::json!({"action": "rename", "kind": "file", "name": "", "from": "mail.py", "to": "post.py", "owner": "", "share": 1.0})
    );
}

#[test]
fn mechanical_changes_are_described_exactly() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "package.json",
        "{\n  \"version\": \"1.0.0\",\n  \"dependencies\": {\n    \"left-pad\": \"^2.0.0\"\n  }\n}\n",
    );
    sandbox.write("guide.md", "We recieve mail.\n");
    sandbox.run("git add . && git commit -qm 'Update left-pad to 1.9.9'");
    let edit = |file, from, to| format!("sed 's/{from}/{to}/' {file} >../t && cp ../t {file}");
    for (script, words) in [
        (edit("package.json", "1.0.0", "1.1.0"), &["1.1.0"][..]),
        (edit("package.json", "2.0.0", "2.3.0"), &["left-pad", "2.3.0"]),
        (edit("guide.md", "recieve", "receive"), &["typo|spelling"]),
        (edit("mail.py", "send", "deliver"), &["rename", "send", "deliver"]),
        (edit("mail.py", "post(mail)", "post( mail )"), &["format|whitespace|style"]),
        ("git rm -q guide.md".to_owned(), &["remove|delete|drop", "guide"]),
    ] {
        let subject = sandbox
            .run(&format!("{script} && git add -A && git describe-change suggest && git reset -q --hard"))
            .to_lowercase();
        assert!(
            words.iter().all(|options| options.split('|').any(|word| subject.contains(word)))
                && !subject.contains("1.9.9"),
            "{subject}"
        );
    }
    assert_eq!(sandbox.run("git revert -n HEAD && git describe-change suggest"), "Revert \"Update left-pad to 1.9.9\"");
}

#[test]
fn the_style_and_ticket_follow_history_and_branch() {
    let sandbox = Sandbox::new();
    sandbox.run("for n in 1 2 3 4 5; do echo $n >f; git add f; git commit -qm \"PAY-$n fix(count): stop at $n\"; done");
    let subject =
        sandbox.run(&format!("git checkout -qb feature/pay-482-x && {RENAME} && git describe-change suggest"));
    let label = subject.strip_prefix("PAY-482 ").and_then(|rest| rest.split_once(": ")).expect(&subject).0;
    assert!(["refactor", "chore", "fix", "feat", "style"].contains(&label.trim_end_matches("(count)")), "{subject}");
}

#[test]
fn backtest_and_doctor_change_nothing() {
    let sandbox = Sandbox::uninstalled();
    sandbox.run(&format!("{RENAME} && git commit -qm 'Give it a better name'"));
    let before = sandbox.snapshot(".");
    let report = sandbox.run("git describe-change backtest");
    assert!(report.contains("author  Give it a better name") && report.contains("2 commits: ROUGE-L"), "{report}");
    let diagnosis = sandbox.attempt("git describe-change doctor");
    assert!(
        !diagnosis.succeeded && diagnosis.stdout.contains("not installed. To mend it: git describe-change install"),
        "{diagnosis:?}"
    );
    assert_eq!(sandbox.snapshot("."), before);
    assert!(
        sandbox.run("git describe-change install && git describe-change doctor").contains("deadline_ms = 10000, from")
    );
}

#[test]
fn the_manual_and_completions_list_the_flags() {
    let sandbox = Sandbox::empty();
    for command in ["man", "completions bash", "completions zsh", "completions fish", "completions powershell"] {
        assert!(sandbox.run(&format!("git describe-change {command}")).contains("amend"), "{command}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn suggesting_opens_no_socket_and_writes_no_telemetry() {
    let sandbox = with_new_function();
    sandbox.run("git add . && touch ~/trace");
    let home = sandbox.run("find ~ | sort");
    let outcome = sandbox
        .attempt("ORT_DISABLE_TELEMETRY=0 strace -f -o ~/trace -e trace=%network,openat git-describe-change suggest");
    assert!(outcome.succeeded, "this test needs strace: {outcome:?}");
    let trace = sandbox.read("../trace");
    assert!(trace.contains("libonnxruntime") && !trace.contains("socket(") && !trace.contains("connect("), "{trace}");
    assert!(!trace.contains("O_CREAT"), "{trace}");
    assert_eq!(sandbox.run("find ~ | sort"), home);
}
