mod cli;

use std::io::{ErrorKind, Write};
use std::path::Path;

use clap::Parser;
use git_describe_change::{hook, model, notice};

fn main() {
    // SAFETY: no thread has been started yet.
    unsafe { model::onnx::disable_telemetry() };
    // glibc otherwise grows a thread's heap a page at a time: 2,000 system calls to open the model.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for parameter in [libc::M_TOP_PAD, libc::M_MMAP_THRESHOLD] {
        // SAFETY: no thread has been started yet, and both take a number of bytes.
        unsafe { libc::mallopt(parameter, 32 << 20) };
    }
    let arguments: Vec<_> = std::env::args_os().collect();
    let name = arguments.first().and_then(|program| Path::new(program).file_stem()?.to_str());
    let outcome = match name {
        Some(name @ (hook::PREPARE | hook::CHECK)) => Ok(hook::run(name, &arguments[1..])),
        _ => cli::Command::parse().run(),
    };
    let status = outcome.unwrap_or_else(|error| {
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            return 0;
        }
        notice(format_args!("{error:#}"));
        1
    });
    let _ = std::io::stdout().flush();
    // SAFETY: all output is flushed. An ordinary exit would run ONNX Runtime's destructors, which
    // is slow, and which crashes if an abandoned thread is still inside the library.
    unsafe { libc::_exit(status.into()) }
}
