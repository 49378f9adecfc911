//! `suggest -i`: pick a subject, edit it with completion, and commit.

mod line;
mod screen;

use std::io::{IsTerminal, Write, stderr, stdin};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use git_describe_change::candidates;
use git_describe_change::suggestion::Suggestion;

use line::Line;
use screen::{Screen, View};

const SUBJECTS_SHOWN: usize = 5;
const CANCELLED: u8 = 1;

enum Ending {
    Commit,
    Edit,
    Cancel,
}

/// Returns git's exit status.
pub fn run(suggestion: &mut Suggestion, body: &[String], amend: bool) -> Result<u8> {
    ensure!(stdin().is_terminal() && stderr().is_terminal(), "-i needs a terminal");
    let subjects = candidates::distinct(&suggestion.candidates, SUBJECTS_SHOWN)
        .iter()
        .map(|candidate| candidate.subject.clone())
        .collect();
    let mut view = View::new(&suggestion.situation, subjects);
    let ending = converse(&mut view, suggestion)?;
    if matches!(ending, Ending::Cancel) {
        return Ok(CANCELLED);
    }

    let mut git = Command::new("git");
    git.args(["commit", "--message", &view.subject()]);
    if !body.is_empty() {
        git.args(["--message", &body.join("\n")]);
    }
    git.args(amend.then_some("--amend")).args(matches!(ending, Ending::Edit).then_some("--edit"));
    let status = git.status().context("cannot run git")?;
    if !status.success() {
        // A hook may have refused before git saved the message anywhere.
        writeln!(stderr(), "Not committed. The subject was: {}", view.subject())?;
    }
    Ok(status.code().unwrap_or(1) as u8)
}

fn converse(view: &mut View, suggestion: &mut Suggestion) -> Result<Ending> {
    let screen = Screen::enter()?;
    loop {
        screen.draw(view)?;
        let before = view.line.text();
        // Keys that are already waiting are all taken before the model is asked.
        loop {
            match event::read()? {
                Event::Key(key) if key.kind != KeyEventKind::Release => {
                    if let Some(ending) = press(view, key) {
                        return Ok(ending);
                    }
                }
                Event::Paste(text) => view.type_text(&git_describe_change::text::one_line(&text)),
                _ => {}
            }
            if !event::poll(Duration::ZERO)? {
                break;
            }
        }
        let typed = view.line.text();
        if typed != before && !typed.trim().is_empty() && view.completion.is_empty() {
            view.completion = match view.subjects.iter().find_map(|subject| subject.strip_prefix(&typed)) {
                Some(rest) => rest.to_owned(),
                None => suggestion.suggester.complete(&suggestion.situation, &typed)?.unwrap_or_default(),
            };
        }
    }
}

fn press(view: &mut View, key: KeyEvent) -> Option<Ending> {
    let control = key.modifiers == KeyModifiers::CONTROL;
    match key.code {
        KeyCode::Enter => return Some(Ending::Commit),
        KeyCode::Char('o') if control => return Some(Ending::Edit),
        KeyCode::Esc => return Some(Ending::Cancel),
        KeyCode::Char('c') if control => return Some(Ending::Cancel),
        KeyCode::Up => view.select(view.subjects.len() - 1),
        KeyCode::Down => view.select(1),
        KeyCode::Tab => view.accept(usize::MAX),
        KeyCode::Right if view.line.is_at_end() => view.accept(1),
        KeyCode::Char('u') if control => view.edit(Line::clear),
        KeyCode::Char('w') if control => view.edit(Line::delete_word),
        KeyCode::Char('a') if control => view.edit(Line::home),
        KeyCode::Char('e') if control => view.edit(Line::end),
        KeyCode::Char(c) if !control && git_describe_change::text::is_printable(c) => view.type_text(&c.to_string()),
        KeyCode::Backspace => view.edit(Line::backspace),
        KeyCode::Delete => view.edit(Line::delete),
        KeyCode::Left => view.edit(Line::left),
        KeyCode::Right => view.edit(Line::right),
        KeyCode::Home => view.edit(Line::home),
        KeyCode::End => view.edit(Line::end),
        _ => {}
    }
    None
}
