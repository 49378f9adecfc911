//! `explain`, and its lines in a body.

use crate::harness::{SOURCE, Sandbox};

const SENTENCE: &str = "send: 'mail' must now not be None, or ValueError is raised (mail.py:3-4)";

fn guarded() -> String {
    SOURCE.replace("    return", "    if mail is None:\n        raise ValueError(\"né 🙂\")\n    return")
}

#[test]
fn a_new_guard_is_explained_when_staged_when_committed_and_in_the_body() {
    let sandbox = Sandbox::new();
    assert!(sandbox.attempt("git describe-change explain").stderr.contains("nothing is staged"));
    sandbox.write("mail.py", guarded());
    assert_eq!(sandbox.run("git add -A && git describe-change explain"), SENTENCE);
    assert!(sandbox.suggest("--body").ends_with(&format!("\n- {SENTENCE}")));
    sandbox.configure("body = true");
    assert!(sandbox.commit("git commit").contains(SENTENCE));
    assert_eq!(sandbox.run("git describe-change explain HEAD"), SENTENCE);
}

#[test]
fn offsets_count_the_characters_of_the_staged_file() {
    let sandbox = Sandbox::new();
    let staged = format!("# é\u{202e}\n{}", guarded()).replace('\n', "\r\n");
    sandbox.write("mail.py", format!("\u{feff}{staged}"));
    let output = sandbox.run("git add -A && echo other >mail.py && git describe-change explain --htl");
    let lines: Vec<serde_json::Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for line in &lines {
        let statement = &line["annTriple"]["statement"];
        let [start, end] = ["trStart", "trEnd"].map(|key| statement[key].as_u64().unwrap() as usize);
        assert_eq!(statement["trContent"], staged.chars().take(end).skip(start).collect::<String>());
    }
    let last = &lines.last().unwrap()["annTriple"];
    assert_eq!([&last["precondition"], &last["statement"]["trContent"]], ["'mail' is not None", "return post(mail)"]);
}

#[test]
fn deep_code_is_survived_and_a_file_past_the_limit_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("deep.js", format!("function f(a) {{ {} }}\n", "if (a) ".repeat(5000) + "throw a"));
    sandbox.write("large.py", "def f(a):\n    assert a\n".repeat(60_000));
    for flags in ["", "--htl"] {
        let outcome = sandbox.attempt(&format!("git add -A && git describe-change explain {flags}"));
        assert!(outcome.succeeded && outcome.notices()[0].starts_with("did not read large.py"), "{outcome:?}");
    }
}
