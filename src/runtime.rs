//! Finding ONNX Runtime's library, and getting it when it is missing.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::fs;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};

use crate::{NAME, files, text};

/// Names a library to use before any other, such as a build with CUDA.
pub const OVERRIDE: &str = "ORT_DYLIB_PATH";

/// Microsoft's wheel for a platform. Only its library is used, so the Python version is arbitrary.
struct Wheel {
    target: (&'static str, &'static str),
    version: &'static str,
    platform: &'static str,
    sha256: &'static str,
}

const WHEELS: &[Wheel] = &[
    Wheel {
        target: ("linux", "x86_64"),
        version: "1.32.0",
        platform: "manylinux_2_28_x86_64",
        sha256: "99e1074c4b2197accd5073052a465361be17b89c093b8ffb6e6bd8f986c52df8",
    },
    Wheel {
        target: ("linux", "aarch64"),
        version: "1.32.0",
        platform: "manylinux_2_28_aarch64",
        sha256: "e36c187006e7a7c8b8d6d57f1a209dd63f52430dca6c282b177718ad6b841054",
    },
    Wheel {
        target: ("macos", "aarch64"),
        version: "1.32.0",
        platform: "macosx_14_0_arm64",
        sha256: "d52510bbbcc880c13b826f7d75cdf33ac5cf0bb864d960000fc29ce73f0cb83e",
    },
    Wheel {
        target: ("macos", "x86_64"),
        version: "1.23.2",
        platform: "macosx_13_0_x86_64",
        sha256: "218295a8acae83905f6f1aed8cacb8e3eb3bd7513a13fe4ba3b2664a19fc4a6b",
    },
    Wheel {
        target: ("windows", "x86_64"),
        version: "1.32.0",
        platform: "win_amd64",
        sha256: "efe7456952c243a05a53d5b8732953625144642c2f3989094277f6217f0c0c40",
    },
];

fn library_name() -> String {
    format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}")
}

/// Where `install` puts the library.
pub fn user_folder() -> Option<PathBuf> {
    Some(directories::ProjectDirs::from("", "", NAME)?.data_local_dir().to_owned())
}

/// Always an absolute path, so that nothing in the work tree can be loaded in its place.
pub fn find() -> Option<PathBuf> {
    if let Some(chosen) = std::env::var_os(OVERRIDE).map(PathBuf::from).filter(|path| path.is_absolute()) {
        return Some(chosen);
    }
    let program = std::env::current_exe().and_then(fs::canonicalize).ok();
    let beside = program
        .as_deref()
        .and_then(Path::parent)
        .into_iter()
        .flat_map(|bin| [bin.to_owned(), bin.join("../lib").join(NAME)]);
    let system =
        ["/usr/local/lib", "/opt/homebrew/lib", "/usr/lib", "/usr/lib64", &format!("/usr/lib/{ARCH}-linux-gnu")]
            .map(PathBuf::from);
    let folders = beside.chain(user_folder()).chain(system).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(library_name())).find(|path| path.is_file())
}

/// Downloads the pinned release with pip, checks its hash, and unpacks the library and its licence.
pub fn download(folder: &Path) -> Result<PathBuf> {
    let by_hand = format!("put {} (1.21 or later) in {}", library_name(), folder.display());
    let Some(wheel) = WHEELS.iter().find(|wheel| wheel.target == (OS, ARCH)) else {
        bail!("there is no ONNX Runtime release for {OS} on {ARCH}; {by_hand}");
    };
    let bytes =
        fetch(wheel).with_context(|| format!("cannot download ONNX Runtime; install Python with pip, or {by_hand}"))?;
    let hash: String = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    ensure!(hash == wheel.sha256, "the downloaded ONNX Runtime has SHA-256 {hash}, not {}", wheel.sha256);

    let library = match OS {
        "linux" => format!("libonnxruntime.so.{}", wheel.version),
        "macos" => format!("libonnxruntime.{}.dylib", wheel.version),
        _ => library_name(),
    };
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    for (member, name) in
        [("LICENSE".to_owned(), "LICENSE-onnxruntime".to_owned()), (format!("capi/{library}"), library_name())]
    {
        let mut content = Vec::new();
        archive.by_name(&format!("onnxruntime/{member}"))?.read_to_end(&mut content)?;
        files::replace(&folder.join(name), &content)?;
    }
    Ok(folder.join(library_name()))
}

fn fetch(wheel: &Wheel) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir()?;
    // Run in an empty folder: `python -m` would otherwise import a cloned repository's `pip.py`.
    let output = Command::new(if cfg!(windows) { "python" } else { "python3" })
        .current_dir(scratch.path())
        .args(["-m", "pip", "download", "--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:"])
        .args(["--python-version=3.12", "--platform", wheel.platform, &format!("onnxruntime=={}", wheel.version)])
        .stdin(Stdio::null())
        .output()
        .context("cannot run Python")?;
    ensure!(output.status.success(), "pip: {}", text::decode(&output.stderr).trim().lines().last().unwrap_or("failed"));
    Ok(fs::read(fs::read_dir(scratch.path())?.next().context("pip downloaded nothing")??.path())?)
}
