//! Sorting a few items in a few bytes of code, with no path to a panic.

/// A stable insertion sort.
pub(crate) fn by_key<T: Copy, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    for end in 1..=items.len() {
        let Some((last, sorted)) = items.get_mut(..end).and_then(<[T]>::split_last_mut) else {
            return;
        };
        let (item, mut hole) = (*last, last);
        let own = key(&item);
        for earlier in sorted.iter_mut().rev().take_while(|earlier| key(earlier) > own) {
            *hole = *earlier;
            hole = earlier;
        }
        *hole = item;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn sorts_stably() {
        let mut items = [(3, 'a'), (1, 'b'), (3, 'c'), (0, 'd'), (1, 'e')];
        super::by_key(&mut items, |item| item.0);
        assert_eq!(items, [(0, 'd'), (1, 'b'), (1, 'e'), (3, 'a'), (3, 'c')]);
    }
}
