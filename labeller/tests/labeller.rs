//! The real program, over HTTP and in a browser.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

/// The emoji makes characters, UTF-16 units and bytes all count differently.
const CODE: &str = "def sat(n: int, s=\"🙂<script>\"):\r\n    assert n > 0\r\n    return n % 2 == 1";

struct Desk(tempfile::TempDir);

struct Server {
    process: Child,
    host: String,
}

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        let puzzles =
            json!([{"name": "Odd<b>:0", "sat": CODE}, {"name": "Other:0", "sat": "def sat(x):\n    return x"}]);
        fs::write(desk.0.path().join("puzzles.json"), format!("\u{feff}{puzzles}")).unwrap();
        desk
    }

    fn command(&self, verb: &str, source: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_git-describe-change-labeller"));
        command.current_dir(self.0.path()).args([verb, source, "labels.jsonl"]);
        command
    }

    fn serve(&self, source: &str) -> Server {
        let mut process = self.command("serve", source).stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Server { process, host: address.split('/').nth(2).unwrap().to_owned() }
    }

    /// Standard output and standard error.
    fn says(&self, verb: &str) -> String {
        let output = self.command(verb, "puzzles.json").output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    fn labels(&self) -> std::path::PathBuf {
        self.0.path().join("labels.jsonl")
    }
}

impl Server {
    fn exchange(&self, request: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let rest = format!("Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(format!("{request} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n{rest}").as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn get(&self, path: &str) -> Value {
        serde_json::from_str(&self.exchange(&format!("GET /api/{path}"), &format!("Host: {}", self.host), "").1)
            .unwrap()
    }

    fn post(&self, triple: &Value) -> u16 {
        self.exchange("POST /api/examples/0/triples", &format!("Host: {}", self.host), &triple.to_string()).0
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn triple(content: &str, postcondition: &str) -> Value {
    let start = CODE[..CODE.find(content).unwrap()].chars().count();
    let statement = json!({"trContent": content, "trStart": start, "trEnd": start + content.len()});
    json!({"precondition": "", "postcondition": postcondition, "statement": statement})
}

#[test]
fn saved_labels_outlive_kills_and_a_line_that_was_cut_off() {
    let desk = Desk::new();
    let (first, second) = (triple("assert n > 0", "'n' is positive"), triple("n > 0", "one\ntwo \u{202e}"));
    assert_eq!(desk.serve("puzzles.json").post(&first), 201);
    fs::File::options().append(true).open(desk.labels()).unwrap().write_all(b"{\"annTriple\":{\"postc").unwrap();
    let server = desk.serve("puzzles.json");
    assert_eq!([server.post(&second), server.post(&second)], [201; 2]);
    assert!(desk.says("serve").contains("another labeller is using"));
    drop(server);

    let server = desk.serve("puzzles.json");
    assert_eq!(server.get("examples/0/triples"), json!([first, second]));
    assert_eq!(server.get(&format!("examples/0/triples?at={}", first["statement"]["trStart"])), json!([first]));
    assert_eq!(server.get("next")["number"], 1);
}

#[test]
fn wrong_spans_and_other_sites_are_refused() {
    let desk = Desk::new();
    let server = desk.serve("puzzles.json");
    let mut shifted = triple("n > 0", "");
    shifted["statement"]["trStart"] = json!(0);
    assert_eq!(server.post(&shifted), 422);
    for headers in [format!("Host: {}\r\nOrigin: http://example.test", server.host), "Host: example.test".to_owned()] {
        assert_eq!(server.exchange("POST /api/examples/0/triples", &headers, &triple("n > 0", "").to_string()).0, 403);
    }
    assert_eq!(fs::read(desk.labels()).unwrap(), b"");

    fs::write(desk.labels(), format!("\n{}\n", json!({"annTriple": shifted, "source": "Odd<b>:0"}))).unwrap();
    assert!(desk.says("stats").contains("labels.jsonl, line 2: trContent is not what Odd<b>:0 has"));
}

#[test]
fn labels_in_the_papers_bare_schema_are_placed_and_counted() {
    let desk = Desk::new();
    let lines =
        [triple("assert n > 0", "1234"), triple("n > 0", "12345678")].map(|triple| json!({"annTriple": triple}));
    fs::write(desk.labels(), format!("\u{feff}{}\r\n{}", lines[0], lines[1])).unwrap();
    let report = desk.says("stats").split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in
        ["2 triples on 1 of 2 examples", "Postconditions 4 8 6.0 2.0", "Statements 5 12 8.5 3.5", "% 16 17 16.7"]
    {
        assert!(report.contains(expected), "{expected} in {report}");
    }
}

#[test]
fn a_repositorys_functions_come_with_proposals_that_can_be_saved() {
    let desk = Desk::new();
    fs::write(
        desk.0.path().join("a.js"),
        "// é\nclass A {\n  half(n) {\n    if (n < 0) throw new RangeError()\n  }\n}\n",
    )
    .unwrap();
    let script = "git init -q && git add a.js && git -c user.name=A -c user.email=a@example.com commit -qm Start";
    let mut git = Command::new("sh");
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(desk.0.path());
    assert!(git.args(["-c", script]).status().unwrap().success());
    let server = desk.serve(".");
    let proposal = &server.get("examples/0")["proposals"][0];
    assert_eq!(proposal["precondition"], "'n' must be at least 0");
    assert_eq!(server.post(proposal), 201);
}

#[test]
#[ignore = "needs Chromium, and `npm install` in labeller"]
fn labelling_in_a_browser() {
    let desk = Desk::new();
    let server = desk.serve("puzzles.json");
    let mut node = Command::new("node");
    node.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser.js")).arg(format!("http://{}/", server.host));
    assert!(node.arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("labeller.png")).status().unwrap().success());
    let saved = server.get("examples/0/triples");
    assert_eq!(saved.as_array().unwrap().len(), 2, "{saved}");
    assert_eq!(saved[0], triple("n % 2", "<img src=x onerror=alert(1)> is 0 or 1"));
}
