//! Whole files, written so that a crash leaves the old one or the new one.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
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
    let bytes = fs::metadata(path).and_then(ordinary).and_then(|_| patiently(|| fs::read(path)));
    bytes.map_err(|cause| FileError { verb: "read", path: path.into(), cause })
}

/// Replaces a file, and returns once the new one is on disk.
///
/// Whenever it fails or the process dies, the path holds the old bytes or the new, whole. Of two
/// writers at once, the last to finish wins. Links are followed, and the file keeps its owner and
/// permissions. To keep another user as its owner it may have to be written in place, and until that
/// is done the new bytes are whole in `NAME.farfield-new`.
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

/// The file that [`write`] would make or replace: the end of any links, whether or not it exists.
#[doc(hidden)]
pub fn target(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (fs::canonicalize(&path), path.parent().zip(path.file_name())) {
        // A ring of links is another error, so this ends.
        (Err(error), Some((folder, name))) if error.kind() == io::ErrorKind::NotFound => {
            match fs::read_link(&path) {
                Ok(next) => target(&folder.join(next)),
                Err(_) if path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes()) => {
                    Ok(fs::canonicalize(folder)?.join(name))
                }
                // It ends with a separator, and so names a folder.
                Err(_) => Err(error),
            }
        }
        (real, _) => real,
    }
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
    let path = &target(path)?;
    let folder = path.parent().unwrap_or(path);
    sweep(folder);

    let mut new =
        tempfile::Builder::new().prefix(".").suffix(SUFFIX).make_in(folder, |it| File::create_new(it))?;
    // Where locks are not supported, a sweep cannot take one either, and leaves the file alone.
    let _ = new.as_file().lock();
    let same_owner = old.as_ref().is_none_or(|old| inherit(new.as_file(), old));
    new.as_file_mut().write_all(bytes)?;
    sync(new.as_file())?;
    if !same_owner {
        return write_in_place(path, bytes, new.path());
    }
    patiently(|| rename(new.path(), path))?;
    new.disable_cleanup(true);
    drop(new);
    sync_folder(folder)
}

/// Windows cannot sync a folder, so there the rename itself is written through.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(windows)]
    return atomicwrites::replace_atomic(from, to);
    #[cfg(not(windows))]
    fs::rename(from, to)
}

/// On Windows a virus scanner or an indexer holds a new file for a moment, so this tries for about two seconds.
fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    /// Access is denied, a sharing violation, and a lock violation.
    const HELD: [i32; 3] = [5, 32, 33];
    let mut pauses = (0..11).map(|doubling| Duration::from_millis(1 << doubling));
    loop {
        match (attempt(), pauses.next()) {
            (Err(error), Some(pause))
                if cfg!(windows) && error.raw_os_error().is_some_and(|it| HELD.contains(&it)) =>
            {
                std::thread::sleep(pause);
            }
            (outcome, _) => return outcome,
        }
    }
}

/// Gives a new file the owner and permissions of the old, and says whether the owner could be given.
fn inherit(new: &File, old: &fs::Metadata) -> bool {
    #[cfg(unix)]
    let same_owner = {
        use std::os::unix::fs::{MetadataExt, fchown};
        let owner = |file: &fs::Metadata| (file.uid(), file.gid());
        new.metadata().is_ok_and(|new| owner(&new) == owner(old))
            || fchown(new, Some(old.uid()), Some(old.gid())).is_ok()
    };
    #[cfg(not(unix))]
    let same_owner = true;
    // Some file systems have no permissions to keep.
    let _ = new.set_permissions(old.permissions());
    same_owner
}

/// A crash can leave the file half written, so `copy` stays until the end, under a name that no sweep takes.
fn write_in_place(path: &Path, bytes: &[u8], copy: &Path) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    let _ = file.lock();
    let kept = path.with_added_extension("farfield-new");
    fs::rename(copy, &kept)?;
    let written = sync_folder(path.parent().unwrap_or(path))
        .and_then(|()| file.write_all(bytes))
        .and_then(|()| file.set_len(bytes.len() as u64))
        .and_then(|()| sync(&file));
    written.map_err(|error| {
        io::Error::new(error.kind(), format!("{error}; the new bytes are whole in {}", kept.display()))
    })?;
    let _ = fs::remove_file(kept);
    Ok(())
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

/// Waits for the disk, as far as the file system is able to.
fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        // On macOS that was a full sync, which a network drive may refuse and still honour a plain one.
        #[cfg(unix)]
        Err(error) if cannot_sync(&error) => match rustix::fs::fsync(file).map_err(io::Error::from) {
            Err(error) if cannot_sync(&error) => Ok(()),
            outcome => outcome,
        },
        outcome => outcome,
    }
}

#[cfg(unix)]
fn cannot_sync(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported)
        || error.raw_os_error() == Some(rustix::io::Errno::NOTSUP.raw_os_error())
}

/// Makes a rename last. That takes opening the folder, which Windows and a mode such as 0300 forbid.
fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder).map_or(Ok(()), |folder| sync(&folder))
}
