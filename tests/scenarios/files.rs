//! Files as people really save them, and files that are far too large.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::harness::{RENAME, SOURCE, Sandbox};

#[track_caller]
fn assert_one_printable_line(subject: &str, limit: usize) {
    assert!(
        (1..=limit).contains(&subject.chars().count())
            && subject.chars().all(|c| !c.is_control() && c != '\u{fffd}' && c != '\u{202e}'),
        "{subject:?}"
    );
}

#[test]
fn every_encoding_gives_the_subject_of_the_clean_file() {
    let encodings: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| format!("{text}\n\n\n").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.chars().map(|c| c as u8).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let subjects = encodings.map(|encode| {
        let sandbox = Sandbox::uninstalled();
        let old = format!("# Copyright Zoë\n\n{SOURCE}");
        sandbox.write("mail.py", encode(&old));
        sandbox.run("git commit -qam 'Name the author'");
        sandbox.write(
            "mail.py",
            encode(&format!("{old}\ndef retry_later(mail):\n    \"\"\"Send it again.\"\"\"\n    send(mail)\n")),
        );
        sandbox.suggest("-n 3 --body")
    });
    assert!(
        subjects[0].contains("- Add retry_later") && subjects.iter().all(|subject| *subject == subjects[0]),
        "{subjects:#?}"
    );
}

#[test]
fn settings_saved_on_windows_read_the_same() {
    let sandbox = Sandbox::uninstalled();
    sandbox.write(".git-describe-change.toml", "\u{feff}# Ours\r\nstyle = \"gitmoji\"\r\n");
    assert!(!sandbox.run(&format!("{RENAME} && git describe-change suggest")).is_ascii());
}

#[test]
fn links_modes_pointers_notebooks_and_empty_or_broken_files_are_named() {
    for (script, word) in [
        ("ln -s mail.py latest", "latest"),
        ("chmod +x mail.py", "executable"),
        ("touch placeholder.txt", "placeholder"),
        ("printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:ab\\nsize 9\\n' >scene.psd", "scene"),
        ("echo '{\"cells\": []}' >survey.ipynb", "survey"),
        ("printf '\\0\\1\\2' >firmware.bin", "firmware"),
        ("echo 'def ((( broken' >draft.py", "draft"),
    ] {
        let sandbox = Sandbox::uninstalled();
        sandbox.run(script);
        let text = sandbox.suggest("--body");
        assert!(
            text.lines().skip(2).any(|bullet| bullet.contains(word)) && !text.contains("sha256"),
            "{script}: {text}"
        );
    }
}

#[test]
fn secrets_and_marked_files_never_reach_a_message() {
    let sandbox = Sandbox::uninstalled();
    sandbox.write(".gitattributes", "marked.py -diff\nmade/** linguist-generated\n");
    sandbox.write(".git-describe-change.toml", "exclude = ['private']\n");
    sandbox.write("app.yml", "db:\n  password: oldword\n");
    sandbox.run("git add . && git commit -qm 'Add the settings'");
    for (path, content) in [
        ("app.yml", "db:\n  password: swordfish\n"),
        ("mail.py", "API_KEY = \"swordfish\"\nURL = \"https://me:swordfish@example.com\"\n"),
        ("app.yml", "secrets:\n  db: swordfish\n"),
        ("mail.py", "PASSWORD = (\n    \"swordfish\"\n)\n"),
        ("credentials.json", "{\n  \"db\": \"swordfish\"\n}\n"),
        (".env", "DB=swordfish\n"),
        ("marked.py", "def swordfish():\n    pass\n"),
        ("made/a.py", "def swordfish():\n    pass\n"),
        ("private/a.py", "def swordfish():\n    pass\n"),
        ("yarn.lock", "swordfish@1.0.0:\n"),
    ] {
        sandbox.write(path, content);
        let everything = sandbox.suggest("--json -n 30");
        assert!(!everything.contains("swordfish") && !everything.contains("oldword"), "{path}: {everything}");
        sandbox.run("git reset -q --hard");
    }
}

#[test]
fn whatever_is_staged_the_subject_is_one_printable_line_within_the_limit() {
    let names: [&[u8]; 12] = [
        b"a",
        b" ",
        b"\n",
        b"\x1b[31m",
        "é世".as_bytes(),
        "\u{202e}".as_bytes(),
        b"#",
        b"`$(",
        b"\"",
        b"-",
        b"a_very_long_name_indeed",
        if cfg!(target_os = "linux") { b"\xff" } else { b"b" },
    ];
    let lines = [
        "def f():\n",
        "    x = 1\n",
        "# \x1b]0;title\x07 note\n",
        "- entry one two\n",
        "version = \"1.2\"\n",
        "\r",
        "\n",
        "}{",
        "## Title\n",
        "\0",
    ];
    let sandbox = Sandbox::uninstalled();
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..40 {
        for _ in 0..random.usize(1..3) {
            let mut name: Vec<u8> =
                (0..random.usize(1..6)).flat_map(|_| names[random.usize(..names.len())]).copied().collect();
            name.extend(format!("{round}{}", [".py", ".md", ".toml", ""][random.usize(..4)]).bytes());
            sandbox.write(
                OsStr::from_bytes(&name),
                (0..random.usize(..8)).map(|_| lines[random.usize(..lines.len())]).collect::<String>(),
            );
        }
        let limit = [20, 50, 72][round % 3];
        sandbox.configure(&format!("max_length = {limit}"));
        let subjects = sandbox.suggest("-n 20");
        subjects.split('\n').for_each(|subject| assert_one_printable_line(subject, limit));
        sandbox.run("git commit -qm 'Add some \x1b[1m more'");
    }
}

#[test]
fn a_huge_line_deep_nesting_and_many_files_get_a_subject() {
    let sandbox = Sandbox::uninstalled();
    for (path, content) in [
        ("bundle.js", "x=1;".repeat(1 << 20)),
        ("nested.py", format!("x = {}{}", "(".repeat(100_000), ")".repeat(100_000))),
        ("nested.json", "[".repeat(100_000)),
    ] {
        sandbox.write(path, content);
        assert_one_printable_line(&sandbox.suggest(""), 72);
        sandbox.run("git reset -q --hard");
    }
    let many = "id=$(git hash-object -w mail.py); seq 20000 | awk -v id=$id '{print \"100644 \" id \"\\tdata/\" $1 % 99 \"/\" $1}' | git update-index --index-info";
    assert!(sandbox.run(&format!("{many} && git describe-change suggest --body")).contains("- Add files to data"));
}
