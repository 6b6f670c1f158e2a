//! The inner loops of the exact counter, compiled for each kind of vector unit and chosen at run
//! time. They are plain loops over arrays of a fixed length, which the compiler vectorises.
//! They index rather than `zip`, which not every kind of build inlines.

use multiversion::{multiversion, target::target_cfg_f};

/// The points whose sums stay in registers at once.
const BLOCK: usize = 64;
/// The most points in a stripe. With sixteen features they fill half of a first-level cache.
pub(super) const STRIPE: usize = 4 * BLOCK;

/// One number for each point of a stripe. NaN stands where there is no pair to count.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Floats(pub(super) [f32; STRIPE]);

impl Floats {
    pub(super) const EMPTY: Self = Self([f32::NAN; STRIPE]);
}

/// How a step along an axis enters a sum.
#[derive(Clone, Copy)]
pub(super) enum Norm {
    Squares,
    WeightedSquares,
    WeightedLengths,
}

#[inline(always)]
fn accumulate(
    columns: &[Floats],
    point: &[(f32, f32)],
    out: &mut Floats,
    add: impl Fn(f32, f32, f32) -> f32,
) {
    for (block, out) in out.0.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
        let mut sums = [0.0; BLOCK];
        for (axis, &(at, weight)) in point.iter().enumerate() {
            let others = &columns[axis].0.as_chunks::<BLOCK>().0[block];
            for (lane, sum) in sums.iter_mut().enumerate() {
                *sum = add(*sum, at - others[lane], weight);
            }
        }
        *out = sums;
    }
}

/// The weighted sums from `point`, given as (coordinate, weight), to each point of a stripe.
#[multiversion(targets("x86_64+avx512f+avx512vl+fma", "x86_64+avx2+fma"))]
pub(super) fn sums(norm: Norm, columns: &[Floats], point: &[(f32, f32)], out: &mut Floats) {
    // Where it is not an instruction, a fused multiply-add is a slow library call.
    const FUSED: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    let fused = |a: f32, b: f32, sum: f32| if FUSED { a.mul_add(b, sum) } else { a * b + sum };
    match norm {
        Norm::Squares => accumulate(columns, point, out, |sum, d, _| fused(d, d, sum)),
        Norm::WeightedSquares => accumulate(columns, point, out, |sum, d, w| fused(d * w, d, sum)),
        Norm::WeightedLengths => {
            accumulate(columns, point, out, |sum, d, w| fused(d.abs(), w, sum))
        }
    }
}

/// Keys below `lo` are surely close, and keys above `hi` surely not. Both are a number's bits.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub(super) lo: i32,
    pub(super) hi: i32,
}

/// A key's bits, which order as the keys do, with every NaN above infinity.
#[inline(always)]
pub(super) fn rank(key: f32) -> i32 {
    key.abs().to_bits() as i32
}

/// Adds to each of `close` the keys that are surely within its limit, lists the limits with a
/// doubtful key, and gives the least key.
#[multiversion(targets("x86_64+avx512f+avx512vl+fma", "x86_64+avx2+fma"))]
pub(super) fn tally(
    keys: &Floats,
    limits: &[Limit],
    close: &mut [u64],
    doubts: &mut Vec<usize>,
) -> i32 {
    let mut ranks = [0; STRIPE];
    let (mut least, mut most) = (i32::MAX, 0);
    for (lane, slot) in ranks.iter_mut().enumerate() {
        *slot = rank(keys.0[lane]);
        (least, most) = (least.min(*slot), most.max(*slot));
    }
    for (index, limit) in limits.iter().enumerate() {
        if most < limit.lo {
            close[index] += STRIPE as u64;
        } else if least <= limit.hi {
            let (mut within, mut beyond) = (0u32, 0u32);
            for &rank in &ranks {
                within += u32::from(rank < limit.lo);
                beyond += u32::from(rank > limit.hi);
            }
            close[index] += u64::from(within);
            if within + beyond < STRIPE as u32 {
                doubts.push(index);
            }
        }
    }
    least
}

/// Lowers each of `least` to the rank of its key.
#[multiversion(targets("x86_64+avx512f+avx512vl+fma", "x86_64+avx2+fma"))]
pub(super) fn lower(least: &mut [i32; STRIPE], keys: &Floats) {
    for (lane, least) in least.iter_mut().enumerate() {
        *least = rank(keys.0[lane]).min(*least);
    }
}
