//! The two hooks. No other module edits the message file, and no failure here stops a commit.

mod message;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::repository::Repository;
use crate::settings::{Mode, Settings};
use crate::suggestion::{Guidance, Suggestion};
use crate::target::Target;
use crate::{NAME, candidates, files, notice};
use message::Message;

pub const PREPARE: &str = "prepare-commit-msg";
pub const CHECK: &str = "commit-msg";
/// The one status on which the shim aborts a commit.
pub const UNSAVED: u8 = 10;

const SUBJECTS_SHOWN: usize = 4;
/// `git commit -v` puts the whole diff in the message file.
const MAX_MESSAGE_BYTES: u64 = 64 << 20;
/// A few commits are quicker to read on the spot than to start a process for.
const MAX_UNINDEXED: usize = 2;

/// Returns the exit status.
pub fn run(name: &str, arguments: &[std::ffi::OsString]) -> u8 {
    let is_set = |variable, value| std::env::var_os(variable).is_some_and(|found| found == value);
    let Some(file) = arguments.first().map(Path::new).filter(|_| !is_set("GIT_DESCRIBE_CHANGE", "0")) else { return 0 };
    let is_untouched = is_as_prefilled(file);
    if name == CHECK {
        let _ = fs::remove_file(marker(file));
    }
    if name == CHECK && is_untouched {
        notice("commit aborted, as the message was not saved; save it to accept the suggestion");
        return UNSAVED;
    }
    let source =
        arguments.get(1).cloned().or_else(|| std::env::var_os("PRE_COMMIT_COMMIT_MSG_SOURCE")).unwrap_or_default();
    let opens_empty_editor = (source.is_empty() || source == "template") && !is_set("GIT_EDITOR", ":");
    // Installed in two places, we run twice, and a second write would pass for the user's save.
    if name == PREPARE && opens_empty_editor && !is_untouched {
        std::panic::set_hook(Box::new(|_| {}));
        if let Err(error) = catching_panics(|| prepare(file)) {
            notice(format_args!("no suggestion: {error:#}"));
        }
    }
    0
}

fn catching_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        Err(anyhow!("internal error: {}", text.unwrap_or("unknown")))
    })
}

fn prepare(file: &Path) -> Result<()> {
    let start = Instant::now();
    let repository = Repository::discover()?;
    let settings = Settings::load(repository.work_dir())?;
    let config = message::Config {
        comment_marks: ["core.commentString", "core.commentChar"]
            .iter()
            .filter_map(|key| repository.config(key))
            .filter(|mark| !mark.is_empty())
            .collect(),
        cleanup: repository.config("commit.cleanup"),
        encoding: repository.config("i18n.commitEncoding"),
    };
    let size = fs::metadata(file).with_context(|| format!("cannot read {}", file.display()))?.len();
    ensure!(size <= MAX_MESSAGE_BYTES, "the message file is larger than 64 MiB");

    // The worker only reads, so it can be abandoned at any point.
    let (sender, receiver) = mpsc::channel();
    let for_worker = settings.clone();
    std::thread::Builder::new().stack_size(16 << 20).spawn(move || {
        let wants_body = for_worker.body && for_worker.mode != Mode::Comment;
        let with_body = |made: Suggestion| (if wants_body { made.situation.body() } else { Vec::new() }, made);
        let suggest =
            || Ok(Suggestion::make(&repository, &Target::Staged, &for_worker, Guidance::default())?.map(with_body));
        let _ = sender.send(catching_panics(suggest));
    })?;
    let Ok(outcome) =
        receiver.recv_timeout(Duration::from_millis(settings.deadline_ms).saturating_sub(start.elapsed()))
    else {
        bail!("the deadline of {} ms passed", settings.deadline_ms);
    };
    let Some((body, suggestion)) = outcome? else { return Ok(()) };

    write(file, &config, &suggestion, &body, &settings)?;
    if let Some(damage) = &suggestion.index.damage {
        notice(format_args!("{damage}; rebuilding it"));
    }
    if suggestion.index.damage.is_some() || suggestion.index.unindexed > MAX_UNINDEXED {
        update_index_in_background();
    }
    Ok(())
}

fn write(
    file: &Path,
    config: &message::Config,
    suggestion: &Suggestion,
    body: &[String],
    settings: &Settings,
) -> Result<()> {
    let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let message = Message::new(&bytes, config);
    let mut usable = suggestion.candidates.clone();
    usable.retain(|candidate| message.can_hold(&candidate.subject));
    let subjects: Vec<String> =
        candidates::distinct(&usable, SUBJECTS_SHOWN).iter().map(|candidate| candidate.subject.clone()).collect();
    let (subject, others) = subjects
        .split_first()
        .context("every subject starts with the comment character or does not fit the encoding")?;
    if settings.mode == Mode::Comment || message.has_text() {
        return message.annotated(&subjects).map_or(Ok(()), |annotated| files::replace(file, &annotated));
    }
    files::replace_with(file, &message.prefilled(subject, body, others), |draft| match settings.require_save {
        // Any save gives the file a later time, even where times are kept to two seconds.
        true => draft
            .set_modified(SystemTime::now() - Duration::from_secs(3))
            .and_then(|()| fs::write(marker(file), stamp(&draft.metadata()?)?)),
        false => Ok(()),
    })
}

/// Holds the time that the prefilled file was given. The shim knows this name.
fn marker(file: &Path) -> PathBuf {
    file.with_added_extension("unsaved")
}

fn stamp(metadata: &fs::Metadata) -> std::io::Result<String> {
    Ok(format!("{:?} {}", metadata.modified()?, metadata.len()))
}

fn is_as_prefilled(file: &Path) -> bool {
    let Ok(noted) = fs::read_to_string(marker(file)) else { return false };
    fs::metadata(file).and_then(|metadata| stamp(&metadata)).is_ok_and(|now| now == noted)
}

/// It runs while the user is in the editor. If it cannot, the next commit tries again.
fn update_index_in_background() {
    let Ok(program) = std::env::current_exe() else { return };
    let mut command = Command::new(program);
    #[cfg(unix)]
    {
        use std::os::unix::process::CommandExt;
        command.arg0(NAME).process_group(0);
    }
    let _ = command.arg("index").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
}
