//! The inequalities that `docs/promise.md` asks of the ledger's integers, checked in big integers
//! with every root rounded against the claim.

use std::{sync::LazyLock, vec::Vec};

use num_bigint::BigUint;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;
use crate::{AnswerRate, Delta, Epsilon, Settings, auditor::grid::Reliability};

const MAX_LEVEL: u8 = grid::MAX_LEVEL + grid::MAX_EXTENSION;
const BILLION: u32 = 1_000_000_000;
/// Real numbers are held in units of 2⁻¹²⁸.
const PRECISION: u32 = 128;
/// The fraction bits of a rate.
const RATE_BITS: u32 = 30;
/// The ends of the range, round figures, and both sides of the steps in which a rate is held.
const ANSWER_RATES: [u32; 9] = [
    10_000_000,
    10_253_906,
    10_254_336,
    123_456_789,
    499_999_999,
    500_000_000,
    900_000_000,
    999_999_999,
    BILLION,
];

fn big(value: impl Into<BigUint>) -> BigUint {
    value.into()
}

fn one() -> BigUint {
    big(1u8) << PRECISION
}

/// 2^(`exponent` / 2^`bits`), rounded down.
fn power_below(exponent: i128, bits: u32) -> BigUint {
    static ROOTS: LazyLock<Vec<BigUint>> = LazyLock::new(|| {
        let halve_exponent = |root: &BigUint| Some((root << PRECISION).sqrt());
        core::iter::successors(Some(one() * 2u8), halve_exponent).skip(1).take(64).collect()
    });
    let places = (0..bits).rev().zip(ROOTS.iter());
    let roots = places.filter(|(place, _)| (exponent >> place) & 1 == 1);
    let mantissa = roots.fold(one(), |product, (_, root)| (product * root) >> PRECISION);
    match (exponent >> bits).clamp(-200, 200) {
        whole @ 0.. => mantissa << whole,
        whole => mantissa >> -whole,
    }
}

/// 2^(`exponent` / 2^`bits`), rounded up.
fn power_above(exponent: i128, bits: u32) -> BigUint {
    (one() << PRECISION) / power_below(-exponent, bits) + 1u8
}

/// How many of the 2³² coins ask at this level, and how many infer.
fn coins(level: u8) -> (u64, u64) {
    let (mut asking, mut inferring) = (0, u32::MAX);
    assert!(grid::asks(level, asking) && !grid::asks(level, inferring));
    while inferring - asking > 1 {
        let middle = asking.midpoint(inferring);
        *(if grid::asks(level, middle) { &mut asking } else { &mut inferring }) = middle;
    }
    (inferring.into(), (1 << 32) - u64::from(inferring))
}

fn steps() -> core::ops::RangeInclusive<u8> {
    ACCOUNTS[0].0..=grid::MAX_STEP + grid::MAX_EXTENSION
}

fn parameters(promise: Promise, epsilon: u32, delta: u32, answer_rate: Option<u32>) -> Parameters {
    Parameters::new(&Settings {
        promise,
        epsilon: Epsilon::from_ppb(epsilon).unwrap(),
        delta: Delta::from_ppb(delta).unwrap(),
        answer_rate: answer_rate.map(|ppb| AnswerRate::from_ppb(ppb).unwrap()),
        ..Settings::new(1)
    })
}

/// Numbers from `least` to `most`, some 800 for each factor of two.
fn sweep(least: u32, most: u32) -> impl Iterator<Item = u32> {
    core::iter::successors(Some(least), move |&x| (x < most).then(|| most.min(x + 1 + x / 1153)))
}

#[test]
fn the_powers_enclose_known_values() {
    assert_eq!(power_below(3 << 8, 8), one() * 8u8);
    let (below, above) = (power_below(-5, 3), power_above(-5, 3));
    assert!(below.pow(8) * 32u8 < one().pow(8) && one().pow(8) < above.pow(8) * 32u8);
    assert!(above - below < big(100u8));
}

/// Whether (1 − p) 2^λ + p (1 − R) + p R 2^−c ≤ 1, given 2^λ and R in parts per billion.
fn is_fair(level: u8, growth: &BigUint, charge: u64, answered: u32) -> bool {
    let (asking, inferring) = coins(level);
    let shrinkage = power_above(-i128::from(charge), FRACTION_BITS);
    let if_asked = one() * (BILLION - answered) + shrinkage * answered;
    growth * inferring * BILLION + if_asked * asking <= (one() * BILLION) << 32
}

#[test]
fn every_charge_is_at_least_the_real_one_and_less_than_twice_it() {
    for answered in ANSWER_RATES {
        for step in steps() {
            let rate = Reliability::new(answered).rate(step);
            let growth = power_above(rate.into(), RATE_BITS);
            for level in 0..=grid::max_level_at(step).min(MAX_LEVEL.into()) as u8 {
                let charge = grid::charge(level, step);
                assert!(is_fair(level, &growth, charge, answered), "{answered} {step} {level}");
                // The least rates and charges are a few units, much of which is rounding.
                let is_coarse = rate < 1024 || charge < 8;
                assert!(
                    is_coarse || !is_fair(level, &growth, charge / 2, answered),
                    "{answered} {step} {level}"
                );
            }
        }
    }
}

#[test]
fn a_level_too_high_for_its_rate_is_charged_everything() {
    for step in steps() {
        assert_eq!(grid::charge(grid::max_level_at(step) as u8 + 1, step), u64::MAX);
    }
}

#[test]
fn every_debit_is_at_least_the_real_one_and_within_a_twentieth_of_it() {
    for level in 0..=MAX_LEVEL {
        let (asking, inferring) = coins(level);
        // The real debit is (1 − p)/(p R), and both sides are multiplied out.
        let real = (u128::from(inferring) * u128::from(BILLION)) << FRACTION_BITS;
        for answered in sweep(10_000_000, BILLION).chain(ANSWER_RATES) {
            let debit = Reliability::new(answered).debit(level);
            let taken = u128::from(debit) * u128::from(asking) * u128::from(answered);
            assert!(real <= taken && taken < real + real / 19, "{level} {answered}");
        }
    }
}

#[test]
fn rates_fall_with_the_step_and_costs_rise_with_the_level() {
    for reliability in sweep(10_000_000, BILLION).map(Reliability::new) {
        assert!(steps().rev().map(|step| reliability.rate(step)).is_sorted());
        assert!((0..=MAX_LEVEL).map(|level| reliability.debit(level)).is_sorted());
    }
}

#[test]
fn without_a_horizon_no_coin_asks_less_than_one_time_in_500() {
    assert!((0..=grid::MAX_LEVEL).all(|level| coins(level).0 * 500 > 1 << 32));
}

#[test]
fn a_label_never_earns_more_than_epsilon() {
    for epsilon in sweep(100_000, 500_000_000) {
        let earning = u64::from(parameters(Promise::Sure, epsilon, 1, None).earning);
        let most = (u64::from(epsilon) << FRACTION_BITS) / u64::from(BILLION);
        assert!(earning <= most && most <= earning + 1, "{epsilon}");
    }
}

#[test]
fn the_accounts_open_with_at_most_delta_between_them() {
    for delta in sweep(1, 500_000_000) {
        let ledger = Ledger::open(&parameters(Promise::Sure, 50_000_000, delta, None), true);
        let shares = ledger.charges.map(|bits| power_above(-i128::from(bits), FRACTION_BITS));
        let (shared, allowed) = (shares.iter().sum::<BigUint>() * BILLION, one() * delta);
        assert!(shared <= allowed && shared * 25u8 > allowed * 24u8, "{delta}");
        assert_eq!(ledger.earnings, 0);
    }
}

/// Σ 2^(rate · allowance − charges) over the accounts, rounded down.
fn real_wealth(parameters: &Parameters, allowance: u64, charges: &[u64], step: u8) -> BigUint {
    let account = |(&charges, (first, _)): (&u64, (u8, u8))| {
        let gain = i128::from(allowance) * i128::from(parameters.reliability.rate(step.max(first)));
        power_below(gain - (i128::from(charges) << RATE_BITS), RATE_BITS + FRACTION_BITS)
    };
    charges.iter().zip(ACCOUNTS).map(account).sum()
}

impl Ledger {
    /// A ledger that has already earned `allowance`, and spent it all.
    pub(in crate::auditor) fn aged(parameters: &Parameters, allowance: u64, step: u8) -> Self {
        let mut ledger = Self { earnings: allowance, step, ..Self::open(parameters, true) };
        for (charges, (first, _)) in ledger.charges.iter_mut().zip(ACCOUNTS) {
            let rate = parameters.reliability.rate(step.max(first));
            *charges += match parameters.promise {
                Promise::Sure => ((u128::from(allowance) * u128::from(rate)) >> RATE_BITS) as u64,
                Promise::Average => allowance,
            };
        }
        ledger
    }

    pub(in crate::auditor) fn is_aged(&self) -> bool {
        self.earnings >> FRACTION_BITS > u32::MAX.into()
    }

    /// The allowance at which earning stops.
    pub(in crate::auditor) const LIMIT: u64 = ALLOWANCE_LIMIT;
}

#[test]
fn wealth_is_never_overestimated() {
    let mut random = Random::seed_from_u64(1);
    let mut near_one = 0;
    for answered in ANSWER_RATES.into_iter().cycle().take(20_000) {
        let parameters = parameters(Promise::Sure, 50_000_000, 500_000_000, Some(answered));
        let allowance = random.random_range(0..=ALLOWANCE_LIMIT) >> random.random_range(0..40);
        let mut ledger = Ledger::aged(&parameters, allowance, random.random_range(steps()));
        for charges in &mut ledger.charges {
            let change = match random.random_range(0..20) {
                0 => random.random::<i64>() >> random.random_range(0..36),
                _ => random.random_range(-2 << FRACTION_BITS..1 << FRACTION_BITS),
            };
            *charges = charges.saturating_add_signed(change);
        }
        let found = ledger.wealth::<true>(&parameters, allowance, ledger.step).total;
        let real = real_wealth(&parameters, allowance, &ledger.charges, ledger.step);
        assert!(one() * found <= real * ONE, "{allowance} {:?}", ledger.charges);
        near_one += u32::from(found.abs_diff(ONE) < ONE / 50);
    }
    assert!(near_one > 100, "only {near_one} cases were close");
}

/// The ledger as the proofs define it: every audit is charged at once, and nothing is deferred.
struct ReferenceLedger {
    parameters: Parameters,
    labels: u64,
    charges: [u64; ACCOUNTS.len()],
    step: u8,
    /// The last state that was found solvent, which spares most of the big powers.
    solvent: Option<(u64, [u64; ACCOUNTS.len()], u8)>,
}

impl ReferenceLedger {
    fn enter(&mut self, audit: Audit, sign: i64) {
        for (total, (first, _)) in self.charges.iter_mut().zip(ACCOUNTS) {
            let cost = match self.parameters.promise {
                Promise::Sure => grid::charge(audit.level, audit.step.max(first)),
                Promise::Average => self.parameters.reliability.debit(audit.level),
            };
            *total = total.checked_add_signed(sign * i64::try_from(cost).unwrap()).unwrap();
        }
    }

    fn check(&mut self, allowance: u64, proposed: Audit) {
        let labels = self.labels.max(self.parameters.horizon.into());
        assert!(allowance <= labels * u64::from(self.parameters.earning));
        assert!(self.step <= proposed.step && steps().contains(&proposed.step));
        assert!(proposed.level <= MAX_LEVEL);
        self.step = proposed.step;
        let state = Some((allowance, self.charges, self.step));
        if self.parameters.promise == Promise::Average {
            assert!(
                self.charges[0] + self.parameters.reliability.debit(proposed.level) <= allowance
            );
        } else {
            assert!(i32::from(proposed.level) <= grid::max_level_at(proposed.step));
            let wealth = || real_wealth(&self.parameters, allowance, &self.charges, self.step);
            assert!(self.solvent == state || wealth() >= one());
            self.solvent = state;
        }
    }
}

/// Drives a ledger with audits that settle in any order. Returns the number of coins tossed.
fn toss_and_settle(parameters: Parameters, random: &mut Random) -> u32 {
    let mut ledger = Ledger::open(&parameters, true);
    let (charges, step) = (ledger.charges, ledger.step);
    let mut reference = ReferenceLedger { parameters, labels: 0, charges, step, solvent: None };
    let (mut open, mut tosses) = (Vec::new(), 0);
    let (caught, prompt) = (random.random_range(0.0..0.2), random.random_range(0.05..1.0));
    for _ in 0..10_000 {
        let proposed = ledger.propose_audit::<true>(
            &parameters,
            Risk::from_log(random.random_range(-16 * OCTAVE..0)),
            &Tally::default(),
        );
        if let Some(audit) = proposed {
            reference.check(ledger.allowance(&parameters), audit);
            tosses += 1;
        }
        if let Some(audit) = proposed.filter(|audit| grid::asks(audit.level, random.random())) {
            ledger.charge(audit);
            reference.enter(audit, 1);
            open.push(audit);
        } else {
            ledger.earn(1);
            reference.labels += 1;
        }
        while !open.is_empty() && random.random_bool(prompt) {
            let audit = open.swap_remove(random.random_range(0..open.len()));
            if !random.random_bool(caught) {
                ledger.settle(&parameters, audit, Some(false));
                reference.enter(audit, -1);
            }
        }
    }
    tosses
}

#[test]
fn a_coin_is_tossed_only_while_the_reference_ledger_is_solvent() {
    let mut random = Random::seed_from_u64(2);
    for promise in [Promise::Sure, Promise::Average] {
        for answer_rate in [None, Some(900_000_000), Some(300_000_000)] {
            for epsilon in [20_000_000, 50_000_000, 200_000_000, 500_000_000] {
                let parameters = parameters(promise, epsilon, 50_000_000, answer_rate);
                let tosses = toss_and_settle(parameters, &mut random);
                assert!(tosses > 1000, "{promise:?} {answer_rate:?} {epsilon}: {tosses}");
            }
        }
    }
}

#[test]
fn the_same_holds_before_and_after_a_horizon_and_for_a_class() {
    let mut random = Random::seed_from_u64(3);
    for promise in [Promise::Sure, Promise::Average] {
        for horizon in [1, 300, 5000, 1_000_000, u32::MAX] {
            for (answer_rate, is_class) in [(None, false), (Some(300_000_000), false), (None, true)]
            {
                let plain = parameters(promise, 200_000_000, 50_000_000, answer_rate);
                let tosses =
                    toss_and_settle(Parameters { horizon, is_class, ..plain }, &mut random);
                assert!(
                    tosses > 1000,
                    "{promise:?} {horizon} {answer_rate:?} {is_class}: {tosses}"
                );
            }
        }
    }
}

#[test]
fn the_bound_is_never_below_the_allowance_that_is_really_solvent() {
    let mut random = Random::seed_from_u64(4);
    let parameters = parameters(Promise::Sure, 50_000_000, 50_000_000, None);
    for _ in 0..300 {
        let spent = random.random_range(0..1 << 50) >> random.random_range(0..26);
        let mut ledger = Ledger::aged(&parameters, spent, random.random_range(steps()));
        ledger.earnings = ALLOWANCE_LIMIT;
        let bound = ledger.wrong_labels(&parameters, 0, u64::MAX).bound;
        let wealth = |labels: u64| {
            real_wealth(&parameters, labels << FRACTION_BITS, &ledger.charges, ledger.step)
        };
        assert!(wealth(bound + 1) >= one() && wealth(bound) * 49u8 < one() * 50u8, "{spent}");
    }
}

#[test]
fn a_saturated_account_stays_insolvent_after_refunds() {
    let parameters = parameters(Promise::Sure, 500_000_000, 500_000_000, None);
    let mut ledger = Ledger::open(&parameters, true);
    (ledger.earnings, ledger.charges) = (ALLOWANCE_LIMIT, [u64::MAX; ACCOUNTS.len()]);
    let costliest = Audit { level: grid::max_level_at(ledger.step) as u8, step: ledger.step };
    for _ in 0..=u16::MAX {
        ledger.settle(&parameters, costliest, Some(false));
        ledger.earn(1);
        assert_eq!(
            ledger.propose_audit::<true>(
                &parameters,
                Risk::from_log(Log2Q8::MIN),
                &Tally::default()
            ),
            None
        );
    }
}
