//! The files that commands write besides saves.

use std::{fs, io::Write, path::Path};

use farfield_replay::file;

use crate::failure::Failure;

/// Refuses before a long run what would fail, or destroy an input, after it.
pub(crate) fn check(output: &Path, others: &[&Path]) -> Result<(), Failure> {
    if output == Path::new("-") {
        return match others.contains(&output) {
            true => Err(Failure::Input("standard output cannot take two results; give one a file".into())),
            false => Ok(()),
        };
    }
    let folder = output.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let folder = folder.canonicalize().map_err(|error| Failure::writing(output.display(), &error))?;
    let real = output.canonicalize().unwrap_or_else(|_| folder.join(output.file_name().unwrap_or_default()));
    let clashes = |other: &&Path| *other == output || other.canonicalize().is_ok_and(|other| other == real);
    if others.iter().any(clashes) || crate::saves::is_save(output) {
        return Err(Failure::Input(format!(
            "writing {} would overwrite a save, or a file of this command",
            output.display()
        )));
    }
    Ok(())
}

/// Replaces a file whole or not at all. `-` is standard output.
pub(crate) fn write(path: &Path, text: &str) -> Result<(), Failure> {
    let written = if path == Path::new("-") {
        let mut out = std::io::stdout().lock();
        out.write_all(text.as_bytes()).and_then(|()| out.flush())
    } else if path.exists() && !path.is_file() {
        fs::write(path, text)
    } else {
        return file::write(path, text.as_bytes()).map_err(|error| Failure::Input(error.to_string()));
    };
    written.map_err(|error| Failure::writing(path.display(), &error))
}

/// Text as it must be written to stay text in HTML.
pub(crate) fn html(text: &str) -> String {
    let text = crate::terminal::one_line(text);
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
