use std::io::{Write, stdout};

use anyhow::{Context, Result};
use git_describe_change::candidates::{self, Candidate};
use git_describe_change::facts::Fact;
use git_describe_change::notice;
use git_describe_change::repository::Repository;
use git_describe_change::suggestion::{Guidance, Suggestion};
use git_describe_change::target::Target;
use serde_json::json;

use super::{ModelArgs, interactive};

const JSON_VERSION: u32 = 1;
const JSON_CANDIDATES: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// A commit, or a range to describe as one change
    #[arg(value_name = "REV|A..B")]
    revision: Option<String>,
    /// Print up to N subjects, one a line, best first
    #[arg(short = 'n', value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    count: Option<u16>,
    /// List the edits, and what they do to contracts, under the subject
    #[arg(long)]
    body: bool,
    /// Print the candidates, their confidence and the facts as JSON
    #[arg(long)]
    json: bool,
    /// Say what the diff cannot show, such as the reason; these words reach the subject
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    hint: String,
    /// Pick and edit a subject, with completion as you type, then commit
    #[arg(short, long, conflicts_with_all = ["revision", "json", "count"])]
    interactive: bool,
    /// Begin the subject with this text
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    prefix: String,
    /// Describe the last commit together with what is staged
    #[arg(long, conflicts_with = "revision")]
    amend: bool,
    #[command(flatten)]
    model: ModelArgs,
}

/// Returns the exit status.
pub fn run(args: &Args) -> Result<u8> {
    let repository = Repository::discover()?;
    let settings = args.model.settings(&repository)?;
    let target = match &args.revision {
        Some(revision) => Target::Revision(revision.clone()),
        None if args.amend => Target::Amended,
        None => Target::Staged,
    };
    let guidance = Guidance { hint: &args.hint, prefix: &args.prefix };
    let mut suggestion =
        Suggestion::make(&repository, &target, &settings, guidance)?.with_context(|| target.why_empty())?;
    if let Some(damage) = &suggestion.index.damage {
        notice(format_args!("{damage}; `git describe-change index` rebuilds it"));
    }

    if args.interactive {
        let body = if args.body || settings.body { suggestion.situation.body() } else { Vec::new() };
        return interactive::run(&mut suggestion, &body, args.amend);
    }

    let count = args.count.map_or(if args.json { JSON_CANDIDATES } else { 1 }, usize::from);
    let chosen = candidates::distinct(&suggestion.candidates, count);
    let mut lines: Vec<String> = chosen.iter().map(|candidate| candidate.subject.clone()).collect();
    let wants_body = args.json || args.body || settings.body && args.count.is_none();
    let body = if wants_body { suggestion.situation.body() } else { Vec::new() };
    if args.json {
        lines = vec![as_json(&chosen, &suggestion.situation.reading.facts, &body)?];
    } else if !body.is_empty() {
        lines.push(String::new());
        lines.extend(body);
    }
    writeln!(stdout(), "{}", lines.join("\n"))?;
    // The process is about to end, and closing the sessions takes a while.
    std::mem::forget(suggestion);
    Ok(0)
}

fn as_json(chosen: &[&Candidate], facts: &[Fact], body: &[String]) -> Result<String> {
    let rounded = |chance: f32| (f64::from(chance) * 100.0).round() / 100.0;
    let candidate = |candidate: &&Candidate| json!({"subject": candidate.subject, "confidence": rounded(candidate.verdict.keep), "risk": rounded(candidate.verdict.bad), "facts": candidate.facts});
    let fact = |fact: &Fact| json!({"action": fact.action, "kind": fact.kind, "name": fact.name, "from": fact.from, "to": fact.to, "owner": fact.owner, "share": rounded(fact.share.min(1.0))});
    Ok(serde_json::to_string_pretty(&json!({
        "version": JSON_VERSION,
        "subject": chosen[0].subject,
        "body": body,
        "candidates": chosen.iter().map(candidate).collect::<Vec<_>>(),
        "facts": facts.iter().map(fact).collect::<Vec<_>>(),
    }))?)
}
