//! Keyed draws, against golden vectors and a ChaCha8 that shares no code with ours.

use farfield_scheduler::Random;

fn chacha8_block(key: [u64; 4], block: u32) -> [u64; 8] {
    let mut input =
        [0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574, 0, 0, 0, 0, 0, 0, 0, 0, block, 0, 0, 0];
    for half in 0..8 {
        input[4 + half] = (key[half / 2] >> (half % 2 * 32)) as u32;
    }
    let mut state = input;
    for round in 0..8 {
        for column in 0..4 {
            let [a, b, c, d] = [0, 1, 2, 3].map(|row| 4 * row + (column + row * (round % 2)) % 4);
            for (sum, addend, mixed, turn) in [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)] {
                state[sum] = state[sum].wrapping_add(state[addend]);
                state[mixed] = (state[mixed] ^ state[sum]).rotate_left(turn);
            }
        }
    }
    let half = |index: usize| u64::from(state[index].wrapping_add(input[index]));
    std::array::from_fn(|word| half(2 * word) | half(2 * word + 1) << 32)
}

#[test]
fn words_are_chacha8_of_the_key() {
    // The start of ChaCha8's stream for a zero key, and three FNV-1a hashes, as published.
    assert_eq!(chacha8_block([0; 4], 0)[0].to_le_bytes(), [0x3e, 0x00, 0xef, 0x2f, 0x89, 0x5f, 0x40, 0xd6]);
    let systems =
        [("", 0xcbf2_9ce4_8422_2325), ("a", 0xaf63_dc4c_8601_ec8c), ("foobar", 0x8594_4171_f739_67e8)];
    for (system, hash) in systems {
        for (seed, entity, occurrence) in [(0, 0, 0), (1, 2, 3), (u64::MAX, 1 << 63, 1 << 32)] {
            let mut random = Random::new(seed, system, entity, occurrence);
            for word in (0..200).flat_map(|block| chacha8_block([seed, hash, entity, occurrence], block)) {
                assert_eq!(random.word(), word);
            }
        }
    }
}

#[test]
fn draws_match_the_golden_vectors() {
    let mut random = Random::new(42, "ambush", 7, 3);
    let lines: Vec<_> = include_str!("draws.txt").lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(lines.len(), 128);
    for line in lines {
        let (word, below, range) = (random.word(), random.below((1 << 63) + 1), random.range(-1000, 1000));
        let (chance, index) = (random.chance(1, 3), random.weighted(&[1, 0, 2, 5]).unwrap());
        assert_eq!(format!("{word:016x} {below} {range} {chance} {index}"), line);
    }
}

#[test]
fn draws_are_even_where_shortcuts_are_not() {
    // Below 3 × 2⁶², a remainder favours the first third, and a bare product every third number.
    let draws: [fn(&mut Random) -> usize; 4] = [
        |random| (random.below(3 << 62) >> 62) as usize,
        |random| (random.below(3 << 62) % 3) as usize,
        |random| (random.range(-1, 1) + 1) as usize,
        |random| random.weighted(&[u64::MAX; 3]).unwrap(),
    ];
    for draw in draws {
        let (mut random, mut counts) = (Random::new(5, "even", 0, 0), [0; 3]);
        (0..30_000).for_each(|_| counts[draw(&mut random)] += 1);
        assert!(counts.iter().all(|count| (9600..10_400).contains(count)), "{counts:?}");
    }
}

#[test]
fn degenerate_draws_have_answers() {
    let mut random = Random::new(0, "", 0, 0);
    assert_eq!((random.below(0), random.below(1)), (0, 0));
    assert_eq!((random.range(4, 4), random.range(i64::MAX, i64::MIN)), (4, i64::MAX));
    assert_eq!(
        [(0, 5), (5, 0), (5, 5), (9, 5)].map(|(n, d)| random.chance(n, d)),
        [false, false, true, true]
    );
    assert_eq!([&[][..], &[0, 0], &[0, 3, 0]].map(|weights| random.weighted(weights)), [None, None, Some(1)]);
    assert_eq!(random.clone().range(i64::MIN, i64::MAX), (random.word() ^ 1 << 63) as i64);
}
