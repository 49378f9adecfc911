//! What is on the screen, and drawing it.

use std::io::{Write, stderr};

use anyhow::Result;
use crossterm::style::{Attribute, Print, SetAttribute};
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, event, execute, queue};
use git_describe_change::change::Status;
use git_describe_change::situation::Situation;
use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;

use super::line::Line;

const FILES_SHOWN: usize = 6;
const FACTS_SHOWN: usize = 5;
const PROMPT: &str = "> ";
const HELP: &str = "Enter commit  Tab complete  ↑↓ choose  Ctrl-O editor  Esc cancel";

pub struct View {
    /// The files and facts.
    summary: Vec<String>,
    pub subjects: Vec<String>,
    selected: usize,
    pub line: Line,
    /// What Tab would add to a line that is not empty.
    pub completion: String,
}

impl View {
    pub fn new(situation: &Situation, subjects: Vec<String>) -> Self {
        let files = &situation.reading.change.files;
        let letter = |status: &Status| match status {
            Status::Added => 'A',
            Status::Removed => 'D',
            Status::Renamed { .. } => 'R',
            _ => 'M',
        };
        let mut summary: Vec<String> =
            files.iter().take(FILES_SHOWN).map(|file| format!("{} {}", letter(&file.status), file.path)).collect();
        summary.extend((files.len() > FILES_SHOWN).then(|| format!("  and {} more", files.len() - FILES_SHOWN)));
        summary.push(String::new());
        summary.extend(situation.edits().into_iter().take(FACTS_SHOWN));
        Self { summary, subjects, selected: 0, line: Line::default(), completion: String::new() }
    }

    /// What was typed, or else the chosen subject. A completion counts only once it is accepted.
    pub fn subject(&self) -> String {
        Some(self.line.text().trim().to_owned())
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| self.subjects[self.selected].clone())
    }

    fn offer(&self) -> &str {
        match self.line.text().is_empty() {
            true => &self.subjects[self.selected],
            false => &self.completion,
        }
    }

    /// Typed text is the user's, so choosing waits until the line is empty or holds a choice.
    pub fn select(&mut self, step: usize) {
        if self.line.text().is_empty() || self.subjects.contains(&self.line.text()) {
            self.selected = (self.selected + step) % self.subjects.len();
            self.edit(Line::clear);
        }
    }

    pub fn accept(&mut self, words: usize) {
        let offer = self.offer();
        let taken: String = offer.trim_start().split_inclusive(' ').take(words).collect();
        let taken = format!("{}{taken}", &offer[..offer.len() - offer.trim_start().len()]);
        self.completion = offer.to_owned();
        self.line.end();
        self.type_text(&taken);
    }

    pub fn type_text(&mut self, text: &str) {
        self.completion =
            self.completion.strip_prefix(text).filter(|_| self.line.is_at_end()).unwrap_or_default().to_owned();
        self.line.before.push_str(text);
    }

    pub fn edit(&mut self, change: fn(&mut Line)) {
        let before = self.line.text();
        change(&mut self.line);
        if self.line.text() != before {
            self.completion.clear();
        }
    }
}

/// Restores the terminal when dropped, and before a panic's message is printed.
pub struct Screen {
    is_styled: bool,
}

fn restore() {
    let _ = execute!(stderr(), event::DisableBracketedPaste, terminal::LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
}

impl Drop for Screen {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            restore();
        }
    }
}

impl Screen {
    pub fn enter() -> Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        terminal::enable_raw_mode()?;
        let screen = Self { is_styled: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) };
        execute!(stderr(), terminal::EnterAlternateScreen, event::EnableBracketedPaste)?;
        Ok(screen)
    }

    pub fn draw(&self, view: &View) -> Result<()> {
        let (columns, height) = terminal::size()?;
        let width = usize::from(columns).saturating_sub(1).max(PROMPT.len() + 1);
        let mut rows: Vec<Vec<(Attribute, String)>> =
            view.summary.iter().map(|line| vec![(Attribute::Dim, line.clone())]).collect();
        rows.push(Vec::new());
        rows.extend(view.subjects.iter().enumerate().map(|(at, subject)| match at == view.selected {
            true => vec![(Attribute::Bold, format!("* {subject}"))],
            false => vec![(Attribute::Reset, format!("  {subject}"))],
        }));
        // A long line scrolls, leaving room after the cursor.
        let before = format!("{PROMPT}{}", view.line.before.unicode_truncate_start((width - PROMPT.len()) * 4 / 5).0);
        let offer = if self.is_styled || view.offer().is_empty() {
            view.offer().to_owned()
        } else {
            format!("[{}]", view.offer())
        };
        let edited = vec![(Attribute::Reset, before.clone() + &view.line.after), (Attribute::Dim, offer)];
        rows.extend([Vec::new(), edited, vec![(Attribute::Dim, HELP.to_owned())]]);
        rows.drain(..rows.len().saturating_sub(usize::from(height).max(2)));

        let mut frame = Vec::new();
        for (row, parts) in (0..).zip(&rows) {
            queue!(frame, cursor::MoveTo(0, row))?;
            let mut room = width;
            for (attribute, text) in parts {
                let (shown, used) = text.unicode_truncate(room);
                room -= used;
                match self.is_styled {
                    true => queue!(frame, SetAttribute(*attribute), Print(shown), SetAttribute(Attribute::Reset))?,
                    false => queue!(frame, Print(shown))?,
                }
            }
            queue!(frame, Clear(ClearType::UntilNewLine))?;
        }
        queue!(frame, Clear(ClearType::FromCursorDown), cursor::MoveTo(before.width() as u16, rows.len() as u16 - 2))?;
        Ok(stderr().write_all(&frame)?)
    }
}
