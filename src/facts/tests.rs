use crate::change::sample;
use crate::syntax::Reader;

fn sentences(files: &[(&str, &str, &str)]) -> Vec<String> {
    let mut change = sample::change(files);
    let outlines = Reader::default().outline(&mut change);
    super::extract(&change, &outlines, None).iter().map(|fact| fact.sentences().remove(0)).collect()
}

/// Rows of path, old text, the part that is replaced, its replacement, and the main fact.
fn check(rows: &[(&str, &str, &str, &str, &str)]) {
    let main_fact = |&(path, old, from, to, _): &(&str, &str, &str, &str, &str)| {
        sentences(&[(path, old, &old.replace(from, to))]).into_iter().next().unwrap_or_default()
    };
    assert_eq!(rows.iter().map(main_fact).collect::<Vec<_>>(), rows.iter().map(|row| row.4).collect::<Vec<_>>());
}

const RUST: &str = "use std::fs;\n\nconst LIMIT: u32 = 3;\n\nstruct Job {\n    id: u32,\n}\n\n// Waits before the next attempt.\nfn backoff(attempt: u32) {\n    let wait = attempt * 2;\n    sleep(wait);\n}\n\nfn run() {\n    backoff(1);\n}\n";

#[test]
fn edits_to_code_are_named() {
    check(&[
        ("a.rs", RUST, "backoff", "pause", "Rename backoff to pause"),
        ("a.rs", RUST, "fn run() {\n    backoff(1);\n}\n", "", "Remove run"),
        ("a.rs", RUST, "fn run", "fn stop() {\n    exit();\n}\n\nfn run", "Add stop"),
        ("a.rs", RUST, "fn run", "#[test]\nfn waits() {\n    go();\n}\n\nfn run", "Add waits test"),
        ("a.rs", RUST, "    id: u32,\n", "    id: u32,\n    name: String,\n", "Add name to Job"),
        ("a.rs", RUST, "attempt: u32", "attempt: u32, jitter: bool", "Add jitter parameter to backoff"),
        ("a.rs", RUST, "= 3", "= 5", "Change LIMIT from 3 to 5"),
        ("a.rs", RUST, "sleep(", "park(", "Use park instead of sleep in backoff"),
        ("a.rs", RUST, "fn run", "pub fn run", "Make run public"),
        ("a.rs", RUST, "use std::fs;\n", "", "Remove fs import from a.rs"),
        ("a.rs", RUST, "attempt * 2", "(attempt + 1).pow(2)", "Update backoff"),
        ("a.rs", RUST, "before the next attempt", "for a while", "Update comments in a.rs"),
        (
            "a.test.js",
            "it('starts', () => {\n  go()\n})\n",
            "})\n",
            "})\nit('stops twice', () => {\n  stop()\n})\n",
            "Add \"stops twice\" test",
        ),
    ]);
}

#[test]
fn typos_and_formatting_are_told_from_real_changes() {
    let python = "def f(x):\n    if x:\n        g(x)\n    h(x)\n";
    check(&[
        ("README.md", "We recieve mail.\n", "recieve", "receive", "Fix typo in README.md"),
        ("README.md", "We read the the mail.\n", "the the", "the", "Fix typo in README.md"),
        ("README.md", "We can load mail.\n", "load", "unload", "Replace load with unload in README.md"),
        ("a.rs", RUST, "    ", "\t", "Fix formatting in a.rs"),
        ("a.rs", RUST, "\n", "\r\n", "Change line endings or encoding in a.rs"),
        ("a.py", python, "g(x)", "g( x )", "Fix formatting in a.py"),
        ("a.py", python, "    h(x)", "        h(x)", "Update f"),
        ("a.py", "def f():\n    return \"a b\"\n", "a b", "ab", "Update f"),
        ("LICENSE", "Copyright 2025 A\n", "2025", "2026", "Update copyright year"),
    ]);
}

#[test]
fn a_version_bump_leads_unless_code_changes_beside_it() {
    let bump = ("Cargo.toml", "[package]\nversion = \"0.3.0\"\n", "[package]\nversion = \"0.4.0\"\n");
    let longer = format!("{RUST}\nfn stop() {{\n{}}}\n", "    exit();\n".repeat(10));
    assert_eq!(sentences(&[bump, ("a.rs", RUST, &RUST.replace("= 3", "= 4"))])[0], "Bump version to 0.4.0");
    assert_eq!(sentences(&[bump, ("a.rs", RUST, &longer)])[0], "Add stop");
}

#[test]
fn each_manifest_gives_its_dependencies_and_release() {
    let cargo = "[package]\nversion = \"0.3.0\"\n\n[dependencies]\nserde = { version = \"1.0.1\" }\n\n[dependencies.gix]\nversion = \"0.90\"\n";
    let npm = "{\n  \"version\": \"2.0.0\",\n  \"devDependencies\": {\n    \"@types/node\": \"^20.1.0\"\n  }\n}\n";
    let pom = "<project>\n  <dependencies>\n    <dependency>\n      <artifactId>gson</artifactId>\n      <version>2.9</version>\n    </dependency>\n  </dependencies>\n</project>\n";
    check(&[
        ("Cargo.toml", cargo, "0.3.0", "0.4.0", "Bump version to 0.4.0"),
        ("Cargo.toml", cargo, "1.0.1", "1.0.10", "Update serde to 1.0.10"),
        ("Cargo.toml", cargo, "0.90", "0.89", "Downgrade gix to 0.89"),
        ("Cargo.toml", cargo, "serde =", "log = \"0.4\"\nserde =", "Add log dependency"),
        ("package.json", npm, "2.0.0", "2.1.0-beta.1", "Bump version to 2.1.0-beta.1"),
        ("package.json", npm, "20.1.0", "22.0.0", "Update @types/node to 22.0.0"),
        (
            "composer.json",
            "{\n  \"require\": {\n    \"psr/log\": \"^2.0\"\n  }\n}\n",
            "2.0",
            "3.0",
            "Update psr/log to 3.0",
        ),
        ("requirements.txt", "attrs==23.1\nidna\n", "23.1", "24.2", "Update attrs to 24.2"),
        (
            "pyproject.toml",
            "[project]\ndependencies = [\n    \"click>=8.0\",\n]\n",
            "8.0",
            "8.1",
            "Update click to 8.1",
        ),
        ("go.mod", "require (\n\tgolang.org/x/net v0.30.0\n)\n", "0.30", "0.32", "Update golang.org/x/net to v0.32.0"),
        ("pom.xml", pom, "2.9", "2.10", "Update gson to 2.10"),
        (
            "build.gradle",
            "dependencies {\n  api 'org.slf4j:slf4j-api:1.7'\n}\n",
            "1.7",
            "2.0",
            "Update slf4j-api to 2.0",
        ),
        ("Gemfile", "gem 'rake', '~> 12.0'\n", "12.0", "13.0", "Update rake to 13.0"),
        (
            ".github/workflows/ci.yml",
            "steps:\n  - uses: actions/checkout@v3\n",
            "v3",
            "v4",
            "Update actions/checkout to v4",
        ),
        ("pkg/__init__.py", "__version__ = \"1.2.0\"\n", "1.2.0", "1.3.0", "Bump version to 1.3.0"),
    ]);
}

#[test]
fn settings_documents_and_changelogs_are_read() {
    check(&[
        ("app.yml", "server:\n  port: 80\n", "80", "8080", "Change port from 80 to 8080"),
        (
            ".github/workflows/ci.yml",
            "steps:\n  - run: make\n",
            "make\n",
            "make\n  - name: Lint\n    run: lint\n",
            "Add \"Lint\" step to ci.yml",
        ),
        (
            "guide.md",
            "# Guide\n\nText.\n",
            "Text.\n",
            "Text.\n\n## Proxies\n\nSet one.\n",
            "Add Proxies section to guide.md",
        ),
        (
            "guide.rst",
            "Setup\n=====\n\nRun it.\n",
            "Run it.",
            "Run it as a plain user.",
            "Update Setup section in guide.rst",
        ),
        (
            "CHANGES.rst",
            "Next\n----\n\n-   Old entry.\n",
            "-   Old",
            "-   Retry refunds that\n    time out. :issue:`12`\n-   Old",
            "Retry refunds that time out",
        ),
    ]);
}

#[test]
fn files_and_symbols_that_move_are_followed() {
    let main_fact = |files| sentences(files).remove(0);
    let edited = RUST.replace("= 3", "= 4");
    assert_eq!(main_fact(&[("src/a.rs", RUST, ""), ("src/b.rs", "", RUST)]), "Rename a.rs to b.rs");
    assert_eq!(sentences(&[("src/a.rs", RUST, ""), ("lib/a.rs", "", &edited)])[0], "Move a.rs to lib");
    assert_eq!(main_fact(&[("src/a.rs", RUST, "")]), "Remove a.rs");
    assert_eq!(sentences(&[("src/jobs/mod.rs", "", "mod a;\n"), ("src/jobs/a.rs", "", RUST)])[0], "Add jobs module");
    assert_eq!(main_fact(&[(".ci/run", "", "make\n")]), "Add .ci/run");
    let (stays, goes) = ("fn stays() {}\n", "fn goes() {\n    go();\n}\n");
    let both = format!("{stays}{goes}");
    assert_eq!(sentences(&[("a.rs", &both, stays), ("b.rs", stays, &both)]), ["Move goes to b.rs"]);
}

#[test]
fn the_edit_to_code_outranks_its_tests_and_lock_file() {
    let tests: String = (0..20).map(|number| format!("def test_{number}():\n    assert retry()\n")).collect();
    let code = "def send():\n    pass\n";
    let files = [
        ("poetry.lock", "a\n", "b\n"),
        ("tests/test_mail.py", "import mail\n", &tests[..]),
        ("mail.py", code, &format!("{code}\ndef retry():\n    send()\n")),
    ];
    assert_eq!(sentences(&files)[0], "Add retry");
}

#[test]
fn mangled_files_never_panic() {
    let paths = [
        "Cargo.toml",
        "package.json",
        "pom.xml",
        "go.mod",
        "CHANGELOG.md",
        "a.rst",
        "ci/a.yml",
        "requirements.txt",
        "a.py",
        "a.rs",
        "a.js",
    ];
    let parts: Vec<&str> = "\n|\n|\n|\n  |- |* |# |===|[|]|{|}|(|)|<|>|\"|'|\"\"\"|: | = |,|version|dependencies|name|uses: a@|1.2|v3|é|世|\u{1b}|fn |def |password|://|a| ".split('|').collect();
    let mut random = fastrand::Rng::with_seed(5);
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(2000, |rounds| rounds.parse().unwrap());
    for _ in 0..rounds {
        let mut pieces: Vec<&str> = (0..random.usize(1..50)).map(|_| parts[random.usize(..parts.len())]).collect();
        let old = pieces.concat();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..pieces.len());
            pieces[at] = parts[random.usize(..parts.len())];
        }
        let change = sample::change(&[(paths[random.usize(..paths.len())], &old, &pieces.concat())]);
        let reading = crate::digest::Reading::of(change, &[], "", &mut Reader::default());
        let words = reading.digest.tokens.into_iter().map(|token| token.text);
        for text in reading.facts.iter().flat_map(|fact| fact.sentences()).chain(words) {
            assert!(text.chars().all(crate::text::is_printable), "{text:?}");
        }
    }
}
