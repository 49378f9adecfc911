//! Progress bars, which stay silent when standard error is not a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub fn bar(label: &'static str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len}, {eta} left").expect("a valid template");
    ProgressBar::new(total as u64).with_style(style).with_prefix(label).with_finish(ProgressFinish::AndClear)
}
