//! A real terminal, by way of tmux: `suggest -i`, and `git commit` in Vim.

use std::time::Duration;

use crate::harness::{RENAME, SOURCE, Sandbox, assert_describes_rename};

struct Terminal<'a> {
    sandbox: &'a Sandbox,
    /// One each, since the last terminal's server may still be closing.
    socket: String,
}

impl<'a> Terminal<'a> {
    /// When the script ends, the screen shows its status and whether the terminal is as it was.
    fn open(sandbox: &'a Sandbox, script: &str) -> Self {
        sandbox.write(
            "../script",
            format!(
                "was=$(stty -g); {script}; echo \"status $? $([ $was = $(stty -g) ] && echo restored)\"; read -r _"
            ),
        );
        let terminal = Self { sandbox, socket: format!("../tmux{}", fastrand::u32(..)) };
        terminal.tmux("new-session -d -x 80 -y 24 'sh ../script'");
        terminal
    }

    fn tmux(&self, arguments: &str) -> String {
        self.sandbox.run(&format!("LANG=C.UTF-8 tmux -u -f /dev/null -S {} {arguments}", self.socket))
    }

    fn keys(&self, keys: &str) {
        self.tmux(&format!("send-keys {keys}"));
    }

    #[track_caller]
    fn wait_for(&self, text: &str) -> String {
        for _ in 0..600 {
            let screen = self.tmux("capture-pane -p");
            if screen.contains(text) {
                return screen;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        panic!("no {text:?} in:\n{}", self.tmux("capture-pane -p"));
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.sandbox.attempt(&format!("tmux -S {} kill-server", self.socket));
    }
}

fn staged() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("mail.py", format!("{SOURCE}\ndef retry_later(mail):\n    return send(mail)\n"));
    sandbox.run("git add .");
    sandbox
}

#[test]
fn vim_shows_the_subject_and_commits_only_when_it_is_saved() {
    let sandbox = Sandbox::new();
    sandbox.run(RENAME);
    for (keys, status) in [(":q Enter", "status 1"), (":wq Enter", "status 0")] {
        let terminal = Terminal::open(&sandbox, "GIT_EDITOR='vim -u NONE -n' git commit");
        assert_describes_rename(terminal.wait_for("Please enter").lines().next().unwrap());
        terminal.keys(keys);
        terminal.wait_for(status);
    }
    assert_describes_rename(&sandbox.run("git log -1 --format=%B"));
}

#[test]
fn typing_is_completed_and_enter_commits_through_the_hooks() {
    let sandbox = staged();
    sandbox.script(".git/hooks/pre-commit", "#!/bin/sh\ntouch ../checked\n");
    let terminal = Terminal::open(&sandbox, "git describe-change suggest -i");
    assert!(terminal.wait_for("Enter commit").contains("M mail.py\n\n- Add retry_later"));
    terminal.keys("-l 'Introduce retry_l'");
    terminal.wait_for("> Introduce retry_later");
    terminal.keys("Tab Enter");
    terminal.wait_for("status 0 restored");
    assert!(sandbox.run("test -f ../checked && git log -1 --format=%s").starts_with("Introduce retry_later"));
}

#[test]
fn escape_and_interrupt_leave_all_as_it_was() {
    let sandbox = staged();
    let before = sandbox.snapshot(".");
    for key in ["Escape", "C-c"] {
        let terminal = Terminal::open(&sandbox, "git describe-change suggest -i");
        terminal.wait_for("Enter commit");
        terminal.keys(key);
        assert_eq!(terminal.wait_for("status"), "status 1 restored");
    }
    assert_eq!(sandbox.snapshot("."), before);
}

#[test]
fn a_narrow_plain_window_takes_wide_text_and_hands_it_to_the_editor() {
    let sandbox = staged();
    let terminal = Terminal::open(&sandbox, "NO_COLOR=1 git describe-change suggest -i");
    terminal.wait_for("Enter commit");
    assert!(!terminal.tmux("capture-pane -p -e").contains('\x1b'));
    terminal.tmux("resize-window -x 16 -y 4");
    terminal.keys("-l '再送する処理を追加する'");
    terminal.wait_for("追加する");
    terminal.keys("C-o");
    terminal.tmux("resize-window -x 80 -y 24");
    terminal.wait_for("status 0");
    assert!(sandbox.shown().starts_with("再送する処理を追加する\n"));
}
