//! Placing a suggestion in the text of a message file. Bytes are only ever inserted.

use encoding_rs::Encoding;

/// What `core.commentChar = auto` picks from.
const AUTOMATIC_MARKS: &str = "#;@!$%^&|:";
const SCISSORS: &[u8] = b" ------------------------ >8 ------------------------";

/// The git settings that decide how a message file is read.
#[derive(Default)]
pub struct Config {
    /// `core.commentString` and `core.commentChar`, where set.
    pub comment_marks: Vec<String>,
    pub cleanup: Option<String>,
    pub encoding: Option<String>,
}

pub struct Message<'a> {
    bytes: &'a [u8],
    mark: String,
    strips_comments: bool,
    /// None for one that is unknown here, in which only ASCII is safe.
    encoding: Option<&'static Encoding>,
}

impl<'a> Message<'a> {
    pub fn new(bytes: &'a [u8], config: &Config) -> Self {
        let mut marks: Vec<String> = Vec::new();
        for mark in &config.comment_marks {
            match mark.eq_ignore_ascii_case("auto") {
                true => marks.extend(AUTOMATIC_MARKS.chars().map(String::from)),
                false => marks.push(mark.clone()),
            }
        }
        marks.push("#".to_owned());
        // Which setting wins depends on git's version. Its own comments show the one in force.
        let mut lines = bytes.split(|&byte| byte == b'\n');
        let shown = lines.clone().rev().find_map(|line| marks.iter().find(|mark| line == mark.as_bytes()));
        let mark = shown.unwrap_or(&marks[0]).clone();

        // `--cleanup` reaches a hook only through the wording of those comments.
        let first_comment = lines.find(|line| line.starts_with(mark.as_bytes()));
        let says_kept = first_comment.is_some_and(|line| line.ends_with(SCISSORS))
            || memchr::memmem::find(bytes, b"will be kept; you may remove").is_some();
        let is_stripping = config.cleanup.as_deref().is_none_or(|mode| ["default", "strip"].contains(&mode));
        let encoding =
            config.encoding.as_ref().map_or(Some(encoding_rs::UTF_8), |label| Encoding::for_label(label.as_bytes()));
        Self { bytes, strips_comments: shown.is_some() && is_stripping && !says_kept, mark, encoding }
    }

    fn lines(&self) -> impl Iterator<Item = &'a [u8]> {
        self.bytes.split_inclusive(|&byte| byte == b'\n').take_while(|line| !line.trim_ascii_end().ends_with(SCISSORS))
    }

    fn is_comment(&self, line: &[u8]) -> bool {
        line.starts_with(self.mark.as_bytes())
    }

    /// Whether a template or another hook has begun the message. Trailers are no beginning.
    pub fn has_text(&self) -> bool {
        let is_trailer = |at: usize, line: &[u8]| {
            let key = line.split(|&byte| byte == b':').next().unwrap_or_default();
            let has_value = !line[key.len()..].get(1..).unwrap_or_default().trim_ascii().is_empty();
            at > 0 && has_value && key.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'-')
        };
        self.lines()
            .enumerate()
            .any(|(at, line)| !line.trim_ascii().is_empty() && !self.is_comment(line) && !is_trailer(at, line))
    }

    /// False if git would drop the line as a comment, or if the encoding cannot hold it.
    pub fn can_hold(&self, line: &str) -> bool {
        !self.is_comment(line.as_bytes()) && self.encode(line).is_some()
    }

    fn encode(&self, text: &str) -> Option<Vec<u8>> {
        if text.is_ascii() {
            return Some(text.into());
        }
        let (bytes, used, is_lossy) = self.encoding?.encode(text);
        // The library takes Latin-1 for Windows-1252, which alone has characters in this range.
        let is_doubtful = used.is_single_byte() && bytes.iter().any(|byte| (0x80..0xa0).contains(byte));
        (!is_lossy && !is_doubtful && Some(used) == self.encoding).then(|| bytes.into_owned())
    }

    fn paragraph(&self, prefix: &str, lines: &[String]) -> Vec<u8> {
        lines.iter().filter_map(|line| self.encode(&format!("{prefix}{line}\n"))).flatten().collect()
    }

    fn comments(&self, title: &str, subjects: &[String]) -> Vec<u8> {
        if !self.strips_comments || subjects.is_empty() {
            return Vec::new();
        }
        [format!("{} {title}\n", self.mark).into_bytes(), self.paragraph(&format!("{}   ", self.mark), subjects)]
            .concat()
    }

    /// The subject on line 1, the body under it, and the other subjects as comments.
    pub fn prefilled(&self, subject: &str, body: &[String], others: &[String]) -> Vec<u8> {
        let body: Vec<String> = body.iter().filter(|line| self.can_hold(line)).cloned().collect();
        let mut paragraphs = vec![
            self.paragraph("", &[subject.to_owned()]),
            self.paragraph("", &body),
            self.comments("Other suggestions:", others),
        ];
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        let mut head = paragraphs.join(&b'\n');
        // Git leaves line 1 empty for the subject, and with trailers line 2 as well.
        if self.bytes.starts_with(b"\n\n") {
            head.pop();
        } else if !self.bytes.is_empty() && !self.bytes.starts_with(b"\n") {
            head.push(b'\n');
        }
        [&head, self.bytes].concat()
    }

    /// The subjects as comments above git's own. None where git would commit them.
    pub fn annotated(&self, subjects: &[String]) -> Option<Vec<u8>> {
        let comments = self.comments("Suggested subjects:", subjects);
        let at = self.lines().take_while(|line| !self.is_comment(line)).map(<[u8]>::len).sum();
        (!comments.is_empty())
            .then(|| [&self.bytes[..at], &comments, self.mark.as_bytes(), b"\n", &self.bytes[at..]].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STATUS: &str = "# Please enter the commit message.\n#\n# On branch main\n";

    fn prefilled(text: &str, config: &Config) -> String {
        String::from_utf8(Message::new(text.as_bytes(), config).prefilled("Add it", &[], &["Add that".into()])).unwrap()
    }

    #[test]
    fn a_blank_line_parts_the_subject_from_what_follows() {
        assert_eq!(
            prefilled(&format!("\n{STATUS}"), &Config::default()),
            format!("Add it\n\n# Other suggestions:\n#   Add that\n\n{STATUS}")
        );
        assert_eq!(prefilled("\n\nSigned-off-by: A\n", &Config::default()), "Add it\n\nSigned-off-by: A\n");
        assert_eq!(prefilled("\nChange-Id: I1\n", &Config::default()), "Add it\n\nChange-Id: I1\n");
    }

    #[test]
    fn an_automatic_mark_is_read_from_gits_comments() {
        let config = Config { comment_marks: vec!["auto".into()], ..Config::default() };
        let message = Message::new(b"#12\n#\n\n; Please enter.\n;\n; On branch main\n", &config);
        assert!(message.has_text() && message.can_hold("#13") && !message.can_hold("; x"));
    }

    #[test]
    fn whatever_the_file_held_survives_in_order() {
        let parts: [&[u8]; 12] =
            [b"\n", b"\r\n", b"#", b"#\n", b";\n", b"text", b"Key: v", b":", b"\xff\xfe", b"\0", SCISSORS, b" "];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..20_000 {
            let bytes: Vec<u8> =
                (0..random.usize(..14)).flat_map(|_| parts[random.usize(..parts.len())]).copied().collect();
            let marks = ["auto", ";", "//"][..random.usize(..4)].iter().map(|&mark| mark.to_owned());
            let message = Message::new(&bytes, &Config { comment_marks: marks.collect(), ..Config::default() });
            message.has_text();
            let filled = message.prefilled("Add it", &["- one".into()], &["Other".into()]);
            assert!(filled.starts_with(b"Add it\n\n") && filled.ends_with(&bytes));
            if let Some(annotated) = message.annotated(&["Other".into()]) {
                let at = bytes.iter().zip(&annotated).take_while(|(old, new)| old == new).count();
                assert!(annotated.ends_with(&bytes[at..]));
            }
        }
    }
}
