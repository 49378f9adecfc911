//! The text being edited, on the two sides of the cursor.

#[derive(Default)]
pub struct Line {
    pub before: String,
    pub after: String,
}

impl Line {
    pub fn text(&self) -> String {
        format!("{}{}", self.before, self.after)
    }

    pub fn is_at_end(&self) -> bool {
        self.after.is_empty()
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub fn backspace(&mut self) {
        self.before.pop();
    }

    pub fn delete(&mut self) {
        self.after = self.after.chars().skip(1).collect();
    }

    pub fn delete_word(&mut self) {
        self.before.truncate(self.before.trim_end().rfind(' ').map_or(0, |space| space + 1));
    }

    pub fn left(&mut self) {
        self.after = self.before.pop().into_iter().chain(self.after.chars()).collect();
    }

    pub fn right(&mut self) {
        self.before.extend(self.after.chars().next());
        self.delete();
    }

    pub fn home(&mut self) {
        *self = Self { before: String::new(), after: self.text() };
    }

    pub fn end(&mut self) {
        *self = Self { before: self.text(), after: String::new() };
    }
}
