//! Whole files, written so that a crash leaves the old one or the new one.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

const SUFFIX: &str = ".farfield-tmp";

/// Why a file was not read or written.
#[derive(Debug, thiserror::Error)]
#[error("cannot {verb} {}: {cause}", path.display())]
pub struct FileError {
    verb: &'static str,
    path: PathBuf,
    cause: io::Error,
}

impl FileError {
    /// What the system said.
    pub fn kind(&self) -> io::ErrorKind {
        self.cause.kind()
    }
}

/// Reads a whole file. A device or a pipe is refused, since it may never end.
pub fn read(path: impl AsRef<Path>) -> Result<Vec<u8>, FileError> {
    let path = path.as_ref();
    let bytes = fs::metadata(path).and_then(ordinary).and_then(|_| fs::read(path));
    bytes.map_err(|cause| FileError { verb: "read", path: path.into(), cause })
}

/// Replaces a file, and returns once the new one is on disk.
///
/// Whenever it fails or the process dies, the path holds the old bytes or the new, whole. Of two
/// writers at once, the last to finish wins.
///
/// ```
/// # use farfield_core::*;
/// # use farfield_replay::*;
/// # let path = std::env::temp_dir().join(format!("doc-{}.farfield", std::process::id()));
/// let world = World::new(7, Settings::default())?;
/// file::write(&path, &save(&world))?;
/// assert_eq!(load(&file::read(&path)?)?.checksum(), world.checksum());
/// # std::fs::remove_file(path)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), FileError> {
    let path = path.as_ref();
    replace(path, bytes).map_err(|cause| FileError { verb: "write", path: path.into(), cause })
}

fn ordinary(metadata: fs::Metadata) -> io::Result<fs::Metadata> {
    if metadata.is_file() {
        return Ok(metadata);
    }
    Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not an ordinary file"))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok().map(ordinary).transpose()?;
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    // A link is followed, so that it stays a link.
    let path = &if old.is_some() { fs::canonicalize(path)? } else { path.into() };
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    sweep(folder);

    let (temporary, mut file) = create_in(folder)?;
    let mut fill = || {
        // Where locks are not supported, a sweep cannot take one either, and leaves the file alone.
        let _ = file.lock();
        if let Some(old) = &old {
            // Some file systems have no permissions to keep.
            let _ = file.set_permissions(old.permissions());
        }
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&temporary, path)
    };
    fill().inspect_err(|_| drop(fs::remove_file(&temporary)))?;
    drop(file);
    sync_folder(folder)
}

fn create_in(folder: &Path) -> io::Result<(PathBuf, File)> {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    loop {
        let count = COUNT.fetch_add(1, Ordering::Relaxed);
        let path = folder.join(format!(".{}-{count}{SUFFIX}", std::process::id()));
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => return created.map(|file| (path, file)),
        }
    }
}

/// Removes what killed writers have left. A live one locks its file before it writes a byte.
fn sweep(folder: &Path) {
    let is_ours =
        |name: &OsStr| name.to_str().is_some_and(|name| name.starts_with('.') && name.ends_with(SUFFIX));
    for entry in
        fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| is_ours(&entry.file_name()))
    {
        let Ok(metadata) = entry.metadata().and_then(ordinary) else { continue };
        let age = metadata.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default();
        if (metadata.len() > 0 || age > Duration::from_secs(60))
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Makes the rename itself last. Only Unix lets a folder be synced, and not on every file system.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if !cfg!(unix) {
        return Ok(());
    }
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        Err(error) if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) => {
            Ok(())
        }
        outcome => outcome,
    }
}
