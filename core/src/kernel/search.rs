//! Finding a key among the few sorted items of a page or a shelf.
//!
//! A look-up waits on cache misses and on branches that cannot be predicted, so each way of counting here
//! has few of both.

use super::pages::Key;

/// So many items are counted with no guess.
pub(super) const FEW: usize = 16;
/// Items of up to this many bytes share cache lines, so reading a few too many costs little.
const NARROW: usize = 32;

/// Where `key` would be among `count` keys spread evenly from `low` up to `high`.
#[inline(always)]
pub(super) fn guess<K: Key>(key: K, low: K, high: K, count: usize) -> Option<usize> {
    let low = low.number()?;
    let (ahead, span) = (key.number()?.saturating_sub(low), high.number()?.saturating_sub(low));
    let spare = 32_u32.saturating_sub(span.leading_zeros());
    Some(if ahead < span { ((ahead >> spare) * count as u64 / (span >> spare)) as usize } else { count })
}

/// How many of the sorted `items` are `before`.
#[inline(always)]
pub(super) fn count_before<T>(
    items: &[T],
    guess: impl FnOnce() -> Option<usize>,
    before: impl Fn(&T) -> bool,
) -> usize {
    if size_of::<T>() <= NARROW && items.len() <= FEW {
        return count_few(items, before);
    }
    match guess() {
        Some(guess) if size_of::<T>() <= NARROW => count_about(items, guess, before),
        Some(guess) => count_in_steps(items, guess, before),
        None => count_in_strides(items, before),
    }
}

/// Counts up to [`FEW`] items in two rounds, with no branch.
#[inline(always)]
fn count_few<T>(items: &[T], before: impl Fn(&T) -> bool) -> usize {
    let Some(last) = items.len().checked_sub(1) else { return 0 };
    let (mut runs, mut within) = (0, 0);
    for at in [3, 7, 11] {
        runs += usize::from(before(&items[last.min(at)]));
    }
    for at in 0..4 {
        within += usize::from(before(&items[last.min(4 * runs + at)]));
    }
    (4 * runs + within).min(items.len())
}

/// The same for the few about a guess, if the answer is among them.
#[inline(always)]
fn count_about<T>(items: &[T], guess: usize, before: impl Fn(&T) -> bool) -> usize {
    let start = guess.saturating_sub(FEW / 2).min(items.len().saturating_sub(FEW));
    let brackets = |few: &&[T; FEW]| {
        ((start == 0) | before(&few[0])) & ((start + FEW == items.len()) | !before(&few[FEW - 1]))
    };
    match items[start..].first_chunk().filter(brackets) {
        Some(few) => start + count_few(few, &before),
        None => items.partition_point(&before),
    }
}

/// Walks from a guess, which reads the fewest items.
#[inline(always)]
pub(super) fn count_in_steps<T>(items: &[T], guess: usize, before: impl Fn(&T) -> bool) -> usize {
    const STEPS: usize = 12;
    let (behind, ahead) = items.split_at(guess.min(items.len()));
    if behind.last().is_some_and(|last| !before(last)) {
        let far = &behind[..behind.len().saturating_sub(STEPS)];
        let near = behind[far.len()..].iter().rposition(&before);
        near.map_or_else(|| far.partition_point(&before), |at| far.len() + at + 1)
    } else {
        let (near, far) = ahead.split_at(ahead.len().min(STEPS));
        let at = near.iter().position(|item| !before(item));
        behind.len() + at.unwrap_or_else(|| near.len() + far.partition_point(&before))
    }
}

/// For keys that allow no guess. Each step of a binary search waits for the last one's miss; the reads of
/// each of these two rounds overlap.
#[inline(always)]
fn count_in_strides<T>(items: &[T], before: impl Fn(&T) -> bool) -> usize {
    const STRIDE: usize = 8;
    if items.len() > FEW * STRIDE {
        return items.partition_point(before);
    }
    let passed = items.as_chunks::<STRIDE>().0.iter().take_while(|run| before(&run[STRIDE - 1])).count();
    passed * STRIDE + items[passed * STRIDE..].iter().take_while(|item| before(item)).count()
}

/// Which of these shelves or pages a key belongs to. The first takes all that is below its floor.
#[inline(always)]
pub(super) fn holder_of<T, K: Key>(holders: &[T], floor: impl Fn(&T) -> K, key: K) -> usize {
    let before = |holder: &T| floor(holder) <= key;
    match holders {
        [_, rest @ ..] if rest.len() < 4 => rest.iter().filter(|holder| before(holder)).count(),
        [first, rest @ .., last] => {
            count_before(&holders[1..], || guess(key, floor(first), floor(last), rest.len() + 1), before)
        }
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    fn counts_whatever_the_guess<const WORDS: usize>() {
        for len in (0..40).chain([64, 128, 129]) {
            let items: Vec<_> = (0..len).map(|at| [at; WORDS]).collect();
            for below in 0..=len {
                for guess in (0..=len + 1).map(Some).chain([None]) {
                    assert_eq!(
                        count_before(&items, || guess, |item| item[0] < below),
                        below,
                        "{len} {guess:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_wrong_guess_changes_no_count() {
        counts_whatever_the_guess::<1>();
        counts_whatever_the_guess::<16>();
    }
}
