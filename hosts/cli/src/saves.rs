//! Opening and writing saves. Nothing else knows how they are kept.

use std::{fs::File, io::Read, path::Path};

use farfield_core::{Mechanics, World};
use farfield_replay::{OpenError, Recorder, Recording, ReplayError, file, is_envelope, load_with};

use crate::failure::Failure;

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|it| found.eq_ignore_ascii_case(it)))
}

/// A save is known by its name even when its first bytes are damaged. A pipe is never looked into,
/// since that would take bytes from a scenario.
pub(crate) fn is_save(path: &Path) -> bool {
    let mut front = [0; 8];
    let mut peek = || File::open(path).and_then(|mut file| file.read_exact(&mut front)).is_ok();
    has_extension(path, &["farfield"]) || (path.is_file() && peek() && is_envelope(&front))
}

fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    if has_extension(path, &["toml", "json"]) && path.is_file() && !is_save(path) {
        let advice = "make one with `farfield run SCENARIO --save FILE.farfield`";
        return Err(Failure::Input(format!("{} is not a save; {advice}", path.display())));
    }
    file::read(path).map_err(|error| Failure::Input(error.to_string()))
}

fn not_opened(path: &Path, error: OpenError) -> Failure {
    let message = format!("{}: {error}", path.display());
    match error {
        OpenError::Io(_) => Failure::Input(message),
        _ if error.is_unsupported() => Failure::Unsupported(message),
        _ => Failure::Damaged(message),
    }
}

pub(crate) fn not_replayed(path: &Path, error: ReplayError) -> Failure {
    let message = format!("{}: {error}", path.display());
    match error {
        ReplayError::Open(error) => not_opened(path, error),
        ReplayError::Refused { .. } => Failure::Diverged(message),
        _ if error.is_unsupported() => Failure::Unsupported(message),
        _ => Failure::Input(message),
    }
}

/// The state as it was saved.
pub(crate) fn world(path: &Path, mechanics: Mechanics) -> Result<World, Failure> {
    load_with(&read(path)?, mechanics).map_err(|error| not_opened(path, error))
}

/// The recording, to go on with.
pub(crate) fn recorder(path: &Path, mechanics: Mechanics) -> Result<Recorder, Failure> {
    Recorder::resume(&read(path)?, mechanics).map_err(|error| not_opened(path, error))
}

/// The recording, to run again.
pub(crate) fn recording(path: &Path, mechanics: Mechanics) -> Result<Recording, Failure> {
    Recording::open(&read(path)?, mechanics).map_err(|error| not_replayed(path, error))
}

pub(crate) fn write(path: &Path, recorder: &Recorder) -> Result<(), Failure> {
    file::write(path, &recorder.save()).map_err(|error| Failure::Input(error.to_string()))
}
