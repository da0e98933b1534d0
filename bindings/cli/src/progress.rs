//! A progress bar on standard error, drawn only on a terminal.

use indicatif::{ProgressBar, ProgressStyle};
use proxfit::Progress;
use std::ops::ControlFlow;

/// Runs `work` with a callback that moves a bar, and clears the bar afterwards.
pub fn with_bar<T>(
    title: &str,
    work: impl FnOnce(&mut dyn FnMut(&Progress) -> ControlFlow<()>) -> T,
) -> T {
    let layout = "{prefix} [{wide_bar}] {pos}/{len} fits, {msg}{elapsed}";
    let style = ProgressStyle::with_template(layout).unwrap_or(ProgressStyle::default_bar());
    let bar = ProgressBar::new(1).with_style(style.progress_chars("=> "));
    bar.set_prefix(title.to_owned());
    let result = work(&mut |progress| {
        if !bar.is_hidden() && progress.total() > 0 {
            bar.update(|state| {
                state.set_len(progress.total() as u64);
                state.set_pos(progress.done() as u64);
            });
            bar.set_message(format!("lambda {:.2e}, ", progress.lambda()));
        }
        ControlFlow::Continue(())
    });
    bar.finish_and_clear();
    result
}
