//! The scenario reader, in TOML and JSON, and the world that it gives.

#![no_main]

use farfield::scenario::Reader;
use libfuzzer_sys::{Corpus, fuzz_target};

/// A scenario names files. With no way to spell a slash, it can name only those among the seeds.
fn may_leave_the_folder(bytes: &[u8]) -> bool {
    let text: Vec<_> = bytes.iter().filter(|&&byte| byte != 0).map(u8::to_ascii_lowercase).collect();
    text.contains(&b'/') || text.windows(2).any(|pair| pair == b"2f")
}

fuzz_target!(|bytes: &[u8]| -> Corpus {
    if may_leave_the_folder(bytes) {
        return Corpus::Reject;
    }
    let file = if bytes.starts_with(b"{") { "seeds/input.json" } else { "seeds/input.toml" };
    match Reader::new().parse(file, bytes) {
        Ok(scenario) => farfield_fuzz::assert_sound(scenario.world().expect("what was read is taken")),
        Err(error) => assert!(!error.errors().is_empty() && !error.to_string().is_empty()),
    }
    Corpus::Keep
});
