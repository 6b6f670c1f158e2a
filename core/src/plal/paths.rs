//! The answered points of uncertified cells, as their paths down the tree.

/// The deepest level, which is the number of bits in a [`Path`].
pub(super) const MAX_DEPTH: u32 = Path::BITS;

/// The side that a point takes at each level, the root's in the highest bit.
pub(super) type Path = u64;

/// The path of `point` when level k halves the axis `order[k mod d]`.
pub(super) fn path(point: &[u8], order: &[u8]) -> Path {
    let coordinates = || order.iter().filter_map(|&axis| point.get(usize::from(axis)));
    let sides = (0..u8::BITS).rev().flat_map(|bit| coordinates().map(move |x| (x >> bit) & 1));
    sides.zip((0..MAX_DEPTH).rev()).fold(0, |path, (side, place)| path | Path::from(side) << place)
}

/// A cell of the tree: the points whose paths share `depth` bits with `path`.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub(super) path: Path,
    pub(super) depth: u32,
}

impl Cell {
    /// The child, 0 or 1, that the path goes on to.
    pub(super) fn side(self) -> usize {
        (self.path.unbounded_shl(self.depth) >> (MAX_DEPTH - 1)) as usize
    }

    pub(super) fn child(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}

/// A sorted list, in which each cell's points therefore stand together. They all have their
/// cell's label, or it would have split, so no label is stored.
pub(super) struct Store<'a> {
    pub(super) pool: &'a mut [Path],
    pub(super) len: &'a mut u32,
}

impl Store<'_> {
    fn span(&self, cell: Cell) -> (usize, usize) {
        let paths = self.pool.get(..*self.len as usize).unwrap_or_default();
        let free_bits = Path::MAX.unbounded_shr(cell.depth);
        let start = paths.partition_point(|&path| path < cell.path & !free_bits);
        (start, paths.partition_point(|&path| path <= cell.path | free_bits).max(start))
    }

    pub(super) fn count(&self, cell: Cell) -> u32 {
        let (start, end) = self.span(cell);
        (end - start) as u32
    }

    /// Says whether there was room.
    pub(super) fn insert(&mut self, path: Path) -> bool {
        let (_, place) = self.span(Cell { path, depth: MAX_DEPTH });
        let Some(tail) = self.pool.get_mut(place..(*self.len as usize).saturating_add(1)) else {
            return false;
        };
        tail.iter_mut().fold(path, |carried, slot| core::mem::replace(slot, carried));
        *self.len += 1;
        true
    }

    pub(super) fn remove(&mut self, cell: Cell) {
        let (start, end) = self.span(cell);
        let Some(tail) = self.pool.get_mut(start..*self.len as usize).filter(|_| start < end)
        else {
            return;
        };
        let tail = core::cell::Cell::from_mut(tail).as_slice_of_cells();
        tail.iter().zip(tail.iter().skip(end - start)).for_each(|(to, from)| to.set(from.get()));
        *self.len -= (end - start) as u32;
    }
}
