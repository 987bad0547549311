use farfield_scenario::map::{ReadErrorKind::*, decode_text, limits};

use crate::assert_refused;

#[test]
fn every_way_of_saving_gives_the_same_text() {
    let clean = "Julià’s\n€\n";
    for text in
        [clean.into(), clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), format!("\u{feff}{clean}")]
    {
        let little: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<_> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes(), &little, &big] {
            assert_eq!(decode_text(bytes).unwrap(), clean, "{bytes:?}");
        }
    }
    assert_eq!(decode_text(b"Juli\xe0\x92s\r\n\x80\r\n\x1a").unwrap(), clean);
}

#[test]
fn what_is_not_text_is_named() {
    assert_refused(decode_text(b"PK\x03\x04...."), Encoding, 0, "export the sheet as CSV");
    assert_refused(decode_text(b"name\nab\0cdefgh"), Encoding, 2, "zero byte");
    assert_refused(decode_text(b"Juli\xc3\xa0\nL\xc3\xb2ria\n\xff"), Encoding, 3, "UTF-8");
    assert_refused(decode_text(b"\xff\xfea\0b"), Encoding, 1, "UTF-16");
    assert_refused(decode_text(&vec![0; limits::TEXT_BYTES + 1]), Limit, 0, "128 MiB");
}
