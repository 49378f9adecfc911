//! Generated repositories: the small case, each way of being large, and commits with a message.

use anyhow::Result;

use crate::timing::{PROGRAM, Scratch, median_of};

const RUNS: usize = 15;
const ONE_LINE: &str = "echo '    return retry(mail, 3)' >>src/module7.py && git add src/module7.py";

fn module(version: usize) -> String {
    (0..40)
        .map(|at| {
            format!(
                "def step{at}(mail):\n    \"\"\"Send part {at}.\"\"\"\n    return post(mail, {})\n",
                if at == version % 40 { version } else { 0 }
            )
        })
        .collect()
}

/// With its history indexed.
fn repository(commits: usize) -> Result<Scratch> {
    let commit = |at: usize| {
        let (subject, source) = (format!("Raise the limit of step{} in module{}", at % 40, at % 50), module(at));
        let header = format!(
            "commit refs/heads/main\ncommitter Ada <ada@example.com> {at} +0000\ndata {}\n{subject}\n",
            subject.len()
        );
        format!("{header}M 100644 inline src/module{}.py\ndata {}\n{source}\n", at % 50, source.len())
    };
    let scratch = Scratch::new()?;
    scratch.feed(
        "git fast-import --quiet && git reset -q --hard && \"$PROGRAM\" index",
        (0..commits).map(commit).collect::<String>().as_bytes(),
    )?;
    Ok(scratch)
}

/// Stages `count` files that all have the content of one module.
fn many_files(count: usize, module: usize) -> String {
    format!(
        "seq {count} | awk -v id=$(git hash-object src/module{module}.py) '{{print \"100644 \" id \"\\tlib/p\" $1 % 500 \"/m\" $1 \".py\"}}' | git update-index --index-info"
    )
}

pub fn run() -> Result<()> {
    let committed = "git commit -qm 'Add the library' && \"$PROGRAM\" index";
    let lock = |version| format!("seq 50000 | sed 's/$/ = {version}/' >Cargo.lock && git add Cargo.lock");
    let cases = [
        ("One line, 200 commits", 200, ONE_LINE.to_owned()),
        ("One line among 100,000 files", 200, format!("{} && {committed} && {ONE_LINE}", many_files(100_000, 1))),
        ("One line, 100,000 commits", 100_000, ONE_LINE.to_owned()),
        ("5,000 changed files", 200, format!("{} && {committed} && {}", many_files(5000, 1), many_files(5000, 2))),
        (
            "One line and a 50,000-line lock file",
            200,
            format!("{} && {committed} && {} && {ONE_LINE}", lock(1), lock(2)),
        ),
        ("No index, 20,000 commits", 20_000, format!("rm -r .git/describe-change && {ONE_LINE}")),
        (
            "2,000 commits pulled",
            7000,
            format!(
                "git reset -q HEAD~2000 && rm -r .git/describe-change && \"$PROGRAM\" index && git reset -q ORIG_HEAD && {ONE_LINE}"
            ),
        ),
        (
            "A 1 GB blob",
            200,
            "head -c 1000000000 /dev/zero >big.txt && git -c core.compression=1 add big.txt".to_owned(),
        ),
        ("A 50 MB line", 200, "head -c 50000000 /dev/zero | tr '\\0' x >line.js && git add line.js".to_owned()),
        ("100,000 staged files", 200, many_files(100_000, 1)),
        (
            "Source nested 100,000 deep",
            200,
            "for mark in '(' ')'; do head -c 100000 /dev/zero | tr '\\0' $mark; done >deep.py && git add deep.py"
                .to_owned(),
        ),
    ];
    let mut small = None;
    for (name, commits, setup) in cases {
        let scratch = repository(commits)?;
        scratch.shell(&setup)?;
        let time = median_of(RUNS, || scratch.time_suggest())?;
        println!("{name:40}{time:6.0} ms {:5.1}x {:5.0} MB", time / *small.get_or_insert(time), scratch.peak_memory()?);
    }

    for has_hooks in [false, true] {
        let scratch = repository(250)?;
        if has_hooks {
            scratch.time(PROGRAM, &["install"])?;
        }
        let rebase = median_of(3, || scratch.time("git", &["rebase", "--force-rebase", "HEAD~200"]))? / 200.0;
        let commit = median_of(100, || scratch.time("git", &["commit", "--allow-empty", "-m", "Do it"]))?;
        println!(
            "{} hooks: commit -m {commit:.1} ms, rebase {rebase:.1} ms a commit",
            if has_hooks { "With" } else { "Without" }
        );
    }
    Ok(())
}
