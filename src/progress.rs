//! Progress bars, which stay silent when standard error is not a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub fn bar(label: &'static str, total: Option<usize>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total as u64), "{prefix} {wide_bar} {pos}/{len}, {eta} left"),
        None => (ProgressBar::no_length(), "{prefix} {pos}"),
    };
    let style = ProgressStyle::with_template(template).expect("a valid template");
    bar.with_style(style).with_prefix(label).with_finish(ProgressFinish::AndClear)
}
