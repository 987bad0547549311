//! Bytes to text, however the file was saved.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{ReadError, ReadErrorKind, limits};

const SAVE_AS_UTF8: &str = "save the file as UTF-8 text";

/// Decodes UTF-8, UTF-16 or Windows-1252, drops any byte-order mark, and ends every line with `\n`
/// alone. Clean UTF-8 is borrowed.
///
/// ```
/// use farfield_scenario::map::decode_text;
///
/// assert_eq!(decode_text(b"Sant Juli\xe0\r\n")?, "Sant Julià\n");
/// assert_eq!(decode_text(b"\xff\xfeh\0i\0")?, "hi");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    decode(bytes, limits::TEXT_BYTES, WINDOWS_1252)
}

/// `legacy` is the encoding assumed for bytes that are not Unicode.
pub(super) fn decode<'a>(
    bytes: &'a [u8],
    max_bytes: usize,
    legacy: &'static Encoding,
) -> Result<Cow<'a, str>, ReadError> {
    if bytes.len() > max_bytes {
        let cause = format!("the file is over the limit of {} MiB", max_bytes >> 20);
        return Err(ReadError::new(ReadErrorKind::Limit, cause, "cut it down to what the map needs"));
    }
    refuse_other_formats(bytes)?;
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes, legacy), 0));
    let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
    let text = tidy(text);
    if damaged {
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let cause = format!("the file is {}, but these bytes are not", encoding.name());
        return Err(ReadError::new(ReadErrorKind::Encoding, cause, SAVE_AS_UTF8).at(&text, at..at + 1));
    }
    if let Some(at) = text.find('\0') {
        let cause = "the file holds a zero byte, so it is not text";
        return Err(ReadError::new(ReadErrorKind::Encoding, cause, SAVE_AS_UTF8).at(&text, at..at + 1));
    }
    Ok(text)
}

fn refuse_other_formats(bytes: &[u8]) -> Result<(), ReadError> {
    let (what, help) = match bytes {
        [b'P', b'K', 3, 4, ..] => ("a zip archive or a workbook", "unpack it, or export the sheet as CSV"),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => ("an Excel workbook", "export the sheet as CSV"),
        [0x1f, 0x8b, ..] => ("compressed with gzip", "unpack it"),
        [0, 0, 0x27, 0x0a, ..] => ("a shapefile", "export the layer as GeoJSON"),
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => ("UTF-32", SAVE_AS_UTF8),
        _ => return Ok(()),
    };
    Err(ReadError::new(ReadErrorKind::Encoding, format!("the file is {what}"), help))
}

fn guess(bytes: &[u8], legacy: &'static Encoding) -> &'static Encoding {
    // These formats are mostly ASCII, which in UTF-16 leaves every other byte zero.
    let head = &bytes[..bytes.len().min(512)];
    let mostly_zero = |from| 4 * head.iter().skip(from).step_by(2).filter(|&&b| b == 0).count() > head.len();
    match (mostly_zero(0), mostly_zero(1)) {
        (true, false) => return UTF_16BE,
        (false, true) => return UTF_16LE,
        _ => {}
    }
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    // Legacy text seldom forms a UTF-8 sequence by chance. Where such sequences are the majority,
    // the file is damaged UTF-8, and reading it as legacy text would garble every one of them.
    let (mut sequences, mut faults) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sequences += chunk.valid().bytes().filter(|&byte| byte >= 0xc0).count();
        faults += usize::from(!chunk.invalid().is_empty());
    }
    if sequences >= faults { UTF_8 } else { legacy }
}

fn tidy(text: Cow<'_, str>) -> Cow<'_, str> {
    // Tools add a mark to a file that has one, and DOS ends a file with Ctrl-Z.
    let body = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    if body.len() == text.len() && !body.contains('\r') {
        return text;
    }
    let mut pieces = body.split('\r');
    let mut tidied = String::with_capacity(body.len());
    tidied.extend(pieces.next());
    for piece in pieces {
        tidied.push('\n');
        tidied.push_str(piece.strip_prefix('\n').unwrap_or(piece));
    }
    Cow::Owned(tidied)
}
