//! Replays the golden recordings, which are compiled in so that it runs where there are no files.

use farfield::{Budget, campaign::mechanics, load_with, replay::verify, save};

macro_rules! golden {
    ($($name:literal),+) => {[$((
        $name,
        &include_bytes!(concat!("../../../fixtures/golden/", $name, ".farfield"))[..],
        include_str!(concat!("../../../fixtures/golden/", $name, ".txt")),
    )),+]};
}

fn main() {
    for (name, recording, expected) in
        golden!("island", "outpost", "scale", "standby", "strait", "town", "trade", "war")
    {
        let saved = load_with(recording, mechanics()).expect("the recording opens");
        for budget in [Budget::jobs(1), Budget::jobs(8), Budget::UNLIMITED] {
            let verdict = verify(recording, mechanics(), budget).expect("the recording replays");
            assert!(verdict.divergence.is_none(), "{name} diverges");
            let (checksum, world_checksum) = (verdict.world.checksum(), verdict.world.world_checksum());
            let found = format!("checksum {checksum}\nworld_checksum {world_checksum}\n");
            assert!(expected.ends_with(&found), "{name} gives {found}");
        }
        assert_eq!(
            load_with(&save(&saved), mechanics()).expect("a new save opens").checksum(),
            saved.checksum()
        );
        println!("{name}: {}", saved.checksum());
    }
}
