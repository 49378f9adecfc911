use super::*;
use crate::change::sample;
use crate::repository::{Commit, Id};

fn history(subjects: &[&str]) -> Vec<Record> {
    let commit = |subject: &&str| Commit {
        id: Id::Sha1([0; 20]),
        parents: vec![],
        time: 0,
        author: String::new(),
        name: String::new(),
        is_bot: false,
        subject: (*subject).into(),
    };
    subjects.iter().map(|subject| Record::new(&commit(subject), None)).collect()
}

fn reading(path: &str) -> Reading {
    Reading::of(sample::change(&[(path, "a\n", "b\n")]), &[], "", &mut Default::default())
}

fn mended(subjects: &[&str], wanted: Convention, guess: &str) -> String {
    Style::learn(&history(subjects), wanted).mend(guess, &reading("cli/parser.rs"))
}

const CONVENTIONAL: [&str; 2] = ["fix(cli): stop early", "feat: add colours"];

#[test]
fn a_scope_must_be_one_that_the_repository_uses() {
    assert_eq!(mended(&CONVENTIONAL, Convention::Auto, "feat(cli): add retry"), "feat(cli): add retry");
    assert_eq!(mended(&CONVENTIONAL, Convention::Auto, "feat(net)!: add retry"), "feat: add retry");
    assert_eq!(mended(&CONVENTIONAL, Convention::Auto, "Add retry"), "feat: add retry");
    assert_eq!(mended(&["fix(PAY-1): stop early"], Convention::Auto, "fix(PAY-1): add retry"), "fix: add retry");
}

#[test]
fn a_change_to_documents_alone_is_no_feature() {
    let style = Style::learn(&history(&CONVENTIONAL), Convention::Auto);
    assert_eq!(style.mend("feat: add guide", &reading("guide.md")), "docs: add guide");
}

#[test]
fn an_area_must_have_to_do_with_the_change() {
    let areas = ["lexer: Skip tabs", "cli: Stop early"];
    assert_eq!(mended(&areas, Convention::Auto, "parser: Add retry"), "parser: Add retry");
    assert_eq!(mended(&areas, Convention::Auto, "lexer: Add retry"), "Add retry");
    assert_eq!(mended(&areas, Convention::Auto, "network: Add retry"), "Add retry");
}

#[test]
fn a_version_follows_its_label_without_saying_it_again() {
    let style = Style::learn(&history(&["release: 9.1.0"]), Convention::Auto);
    assert_eq!(style.dress("Release 9.1.1", "release: ", &reading("release.toml")), "release: 9.1.1");
}

#[test]
fn without_useful_history_subjects_are_plain() {
    assert_eq!(mended(&[], Convention::Auto, "feat: add retry"), "Add retry");
    assert_eq!(mended(&["wip", "wip", "stuff"], Convention::Auto, "add retry"), "Add retry");
}

#[test]
fn a_setting_overrides_history() {
    assert_eq!(mended(&CONVENTIONAL, Convention::Plain, "feat: add retry"), "Add retry");
    assert_eq!(mended(&CONVENTIONAL, Convention::Gitmoji, "fix: stop retry"), "🐛 stop retry");
    assert_eq!(mended(&["Stop early"], Convention::Conventional, "Fix retry"), "fix: fix retry");
}

#[test]
fn a_fact_takes_the_repositorys_tense_capitals_backticks_and_emoji() {
    let dressed = |subjects: &[&str]| {
        Style::learn(&history(subjects), Convention::Auto).dress("Add max_depth", "", &reading("a.rs"))
    };
    assert_eq!(dressed(&["added `run_all`", "fixed `run_one`"]), "added `max_depth`");
    assert_eq!(dressed(&["Adds run_all", "Fixes run_one"]), "Adds max_depth");
    assert_eq!(dressed(&[":bug: Fix it", ":memo: Write it"]), ":sparkles: Add max_depth");
}

#[test]
fn the_ticket_comes_from_the_branch_and_stands_where_others_do() {
    let attached =
        |subjects: &[&str], branch, wanted| Ticket::from_branch(branch, &history(subjects), wanted).attach("Add retry");
    assert_eq!(attached(&["PAY-1 Stop early"], "feature/pay-482-x", None), "PAY-482 Add retry");
    assert_eq!(attached(&["[PAY-1] Stop early"], "pay-482", None), "[PAY-482] Add retry");
    assert_eq!(attached(&["Stop early (PAY-1)"], "pay-482", None), "Add retry (PAY-482)");
    assert_eq!(attached(&["PAY-1 Stop early"], "python-312", None), "Add retry");
    assert_eq!(attached(&["PAY-1 Stop early"], "pay-482", Some(false)), "Add retry");
    assert_eq!(attached(&["Stop early"], "pay-482", None), "Add retry");
    assert_eq!(attached(&["Stop early"], "pay-482", Some(true)), "PAY-482 Add retry");
}
