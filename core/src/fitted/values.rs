//! The fitted constants. Logs are to base 2.
//!
//! `fit/run` writes this file, and `docs/methods.md` says what the values were fitted to. To add a
//! constant, add an entry in the same form and read it with `fitted!(NAME)`. No combination of
//! values within the ranges may overflow the core, and no proof may depend on any of them.

declare! {
    /// The log of the factor in front of the risk threshold under `average`. That threshold is
    /// 2^THRESHOLD · ε^EPSILON_EXPONENT · (credit / allowance^ALLOWANCE_EXPONENT)^CREDIT_EXPONENT.
    AVERAGE_THRESHOLD: q8 = -0.04, in -3.0..=3.0;
    /// The power of ε in that threshold.
    AVERAGE_EPSILON_EXPONENT: q8 = 0.75, in 0.0..=1.5;
    /// The power of the allowance by which that threshold divides the credit.
    AVERAGE_ALLOWANCE_EXPONENT: q8 = 0.31, in 0.0..=1.0;
    /// The power of the credit in that threshold.
    AVERAGE_CREDIT_EXPONENT: q8 = 0.75, in 0.0..=2.0;
    /// Below the threshold, the chance of asking is risk / threshold to this power.
    AVERAGE_RISK_EXPONENT: q8 = 2.04, in 0.5..=5.0;
    /// A catch may debit at most the credit over 2^DEBIT_MARGIN · √risk.
    AVERAGE_DEBIT_MARGIN: q8 = 2.84, in 0.0..=8.0;
    /// An audit may take the spare credit over this power of the answers' delay.
    AVERAGE_DELAY_MARGIN_EXPONENT: q8 = 0.25, in 0.0..=0.75;

    /// The log of the factor in front of the risk threshold under `sure`. That threshold is
    /// 2^THRESHOLD · ε · wealth^WEALTH_EXPONENT.
    SURE_THRESHOLD: q8 = 0.14, in -3.0..=3.0;
    /// The power of the wealth in that threshold.
    SURE_WEALTH_EXPONENT: q8 = 1.11, in 0.0..=3.0;
    /// The threshold falls with this power of the answers' delay.
    SURE_DELAY_EXPONENT: q8 = 0.254, in -0.5..=1.0;
    /// The log of the factor by which audits are rarer than the policy's formula has them.
    SURE_ODDS: q8 = 0.0, in -2.0..=2.0;
    /// The ledger lowers its rate if enough wealth is left afterwards. The log of that wealth is
    /// RESERVE − RATE_EXPONENT · log(rate · allowance^ALLOWANCE_EXPONENT).
    SURE_RESERVE: q8 = 1.07, in -2.0..=5.0;
    /// How fast the wealth to keep grows as the rate falls.
    SURE_RESERVE_RATE_EXPONENT: q8 = 0.81, in 0.0..=3.0;
    /// The rate falls with this power of the allowance.
    SURE_RESERVE_ALLOWANCE_EXPONENT: q8 = 0.4, in 0.0..=1.0;
    /// The log of the least wealth to keep.
    SURE_RESERVE_MIN: q8 = 1.09, in 0.0..=4.0;
    /// The wealth to keep grows with this power of the answers' delay.
    SURE_RESERVE_DELAY_EXPONENT: q8 = 0.321, in 0.0..=1.0;
    /// As AVERAGE_DELAY_MARGIN_EXPONENT, under `sure`.
    SURE_DELAY_MARGIN_EXPONENT: q8 = 0.172, in 0.0..=0.75;

    /// The log of the least risk over the share of questions that went unanswered.
    MISSING_RISK: q8 = 0.32, in -6.0..=4.0;
    /// The log of the weight with which that share counts as caught wrong, under a horizon.
    MISSING_HARDNESS: q8 = 2.114, in -6.0..=6.0;

    /// Under a horizon, credit is paced as if the stream were longer by 2^−SLACK of the horizon.
    HORIZON_SLACK: q8 = 5.43, in 1.0..=10.0;
    /// The log of the samples in which the predictor warms up, and a horizon's credit is spared.
    HORIZON_WARM_UP: q8 = 9.661, in 7.0..=13.0;
    /// The log of the risk threshold over ε, under a horizon and `sure`. Four weighted terms follow.
    HORIZON_SURE_THRESHOLD: q8 = 4.3, in -1.0..=7.0;
    /// The weight of the log of the allowance over 1,024, which raises it.
    HORIZON_SURE_SIZE: q8 = 0.16, in -0.5..=1.0;
    /// The weight of the log of the share of samples caught wrong over ε, which lowers it.
    HORIZON_SURE_HARDNESS: q8 = 0.15, in -0.25..=1.5;
    /// The weight of the log of the warm-up over the samples so far, which lowers it until then.
    HORIZON_SURE_YOUTH: q8 = 0.48, in -0.25..=1.5;
    /// The weight of the log of the credit for each label left over ε, which raises it.
    HORIZON_SURE_SURPLUS: q8 = 2.84, in 0.5..=6.0;
    /// As SURE_ODDS, under a horizon.
    HORIZON_SURE_ODDS: q8 = -0.844, in -2.0..=2.0;
    /// The share of the log of the wealth that one catch may take.
    HORIZON_SURE_STAKE: q8 = 0.38, in 0.05..=1.0;
    /// Minus the log of the rate to which the ledger goes down. The same four terms follow.
    HORIZON_RATE: q8 = 7.383, in 3.0..=10.0;
    /// The weight of the allowance.
    HORIZON_RATE_SIZE: q8 = 0.942, in 0.0..=1.5;
    /// The weight of the share caught wrong.
    HORIZON_RATE_HARDNESS: q8 = 0.036, in -0.25..=1.5;
    /// The weight of the warm-up.
    HORIZON_RATE_YOUTH: q8 = -0.141, in -0.25..=1.5;
    /// The weight of the credit for each label left.
    HORIZON_RATE_SURPLUS: q8 = 2.35, in 0.0..=6.0;
    /// The log of the least wealth to keep when the rate is lowered.
    HORIZON_RESERVE: q8 = 5.805, in 0.25..=10.0;
    /// As HORIZON_SURE_THRESHOLD, under `average`.
    HORIZON_AVERAGE_THRESHOLD: q8 = 3.0, in -1.0..=7.0;
    /// The weight of the allowance.
    HORIZON_AVERAGE_SIZE: q8 = 0.14, in -0.5..=1.0;
    /// The weight of the share caught wrong.
    HORIZON_AVERAGE_HARDNESS: q8 = 0.372, in -0.25..=1.5;
    /// The weight of the warm-up.
    HORIZON_AVERAGE_YOUTH: q8 = 0.24, in -0.25..=1.5;
    /// The weight of the credit for each label left.
    HORIZON_AVERAGE_SURPLUS: q8 = 3.004, in 0.5..=6.0;
    /// Under a horizon, the credit counts for 2^ODDS times as much against AVERAGE_DEBIT_MARGIN.
    HORIZON_AVERAGE_ODDS: q8 = -1.93, in -7.0..=2.0;
    /// The weight of the allowance in that log.
    HORIZON_AVERAGE_ODDS_SIZE: q8 = 0.016, in -1.0..=0.5;
    /// The weight of the share caught wrong.
    HORIZON_AVERAGE_ODDS_HARDNESS: q8 = 0.09, in -0.25..=1.5;
    /// The weight of the warm-up.
    HORIZON_AVERAGE_ODDS_YOUTH: q8 = 0.793, in -0.25..=1.5;
    /// Whatever the risk, a catch may debit at most the credit over 2^MARGIN.
    HORIZON_AVERAGE_MARGIN: q8 = 1.4, in 0.0..=5.0;

    /// As SURE_THRESHOLD, for the ledger of a protected class.
    PROTECT_SURE_THRESHOLD: q8 = -2.946, in -8.0..=3.0;
    /// What that gains for each doubling of the ledger's allowance, from 32.
    PROTECT_SURE_SIZE: q8 = -0.262, in -1.0..=1.0;
    /// What it gains for each doubling of the samples for each label of the class, from 32.
    PROTECT_SURE_RARITY: q8 = -1.08, in -1.5..=0.5;
    /// As SURE_WEALTH_EXPONENT, for that ledger.
    PROTECT_SURE_WEALTH_EXPONENT: q8 = 0.395, in 0.0..=3.0;
    /// As SURE_ODDS, for that ledger.
    PROTECT_SURE_ODDS: q8 = -0.22, in -2.0..=2.0;
    /// The share of the log of its wealth that one catch may take.
    PROTECT_SURE_STAKE: q8 = 0.97, in 0.05..=1.0;
    /// The log of the wealth that it keeps when it lowers its rate.
    PROTECT_RESERVE: q8 = 2.743, in 0.25..=8.0;
    /// What that gains as the allowance doubles.
    PROTECT_RESERVE_SIZE: q8 = 0.141, in -1.0..=1.5;
    /// What that gains as the class's rarity doubles.
    PROTECT_RESERVE_RARITY: q8 = 0.274, in -1.0..=1.5;
    /// What that gains as the answers' delay doubles.
    PROTECT_RESERVE_DELAY: q8 = 0.895, in 0.0..=2.0;
    /// What it adds to the log of the risk threshold under `average`.
    PROTECT_AVERAGE_THRESHOLD: q8 = -4.55, in -8.0..=3.0;
    /// What that gains as the allowance doubles.
    PROTECT_AVERAGE_SIZE: q8 = 0.73, in -1.0..=1.0;
    /// What that gains as the class's rarity doubles.
    PROTECT_AVERAGE_RARITY: q8 = -0.8, in -1.5..=0.5;
    /// What it takes off AVERAGE_DEBIT_MARGIN.
    PROTECT_AVERAGE_ODDS: q8 = -0.43, in -5.0..=3.0;
    /// There a catch may debit at most its credit over 2^MARGIN.
    PROTECT_AVERAGE_MARGIN: q8 = 0.0, in 0.0..=5.0;

    /// The initial bias of the follow model, which gives the odds that two answers differ.
    FOLLOW_BIAS: q8 = -2.563, in -7.9..=2.0;
    /// Its initial weight for the log of the open question's distance over the nearest stored point's.
    FOLLOW_OVER_NEAREST: q8 = 2.262, in -1.0..=4.0;
    /// Its initial weight for the log of that distance over the usual step.
    FOLLOW_OVER_STEP: q8 = 1.23, in -2.0..=3.0;
    /// Its initial weight for the log of the question's age.
    FOLLOW_AGE: q8 = 2.141, in -2.0..=4.0;
    /// Its initial weight for the chance that a step since then has changed the class.
    FOLLOW_CLASS_CHANGE: q8 = 0.684, in -1.0..=4.0;
    /// Its initial weight for the two samples having different guesses.
    FOLLOW_OTHER_GUESS: q8 = 1.114, in -1.0..=4.0;
    /// Its initial weight for the log of the risk of the sample's own guess.
    FOLLOW_RISK_NOW: q8 = 3.235, in -2.0..=4.0;
    /// Its initial weight for the log of the risk of the question's guess.
    FOLLOW_RISK_THEN: q8 = 0.754, in -2.0..=4.0;
    /// Its initial weight for how sure the sample's guess is, if it differs from the question's.
    FOLLOW_CONFIDENT_CHANGE: q8 = 1.594, in -1.0..=4.0;
    /// Its AdaGrad learning rate.
    FOLLOW_LEARNING_RATE: q8 = 0.481, in 0.0..=1.0;
    /// The initial value of its AdaGrad accumulators.
    FOLLOW_INITIAL_ACCUMULATOR: q8 = 0.532, in 0.05..=8.0;
    /// A sample follows if the log of that risk is lower than its own guess's by more than this.
    FOLLOW_MARGIN: q8 = 0.321, in 0.0..=4.0;

    /// The share of the spare questions that a coin needs, if it asks as often as the budget allows.
    BUDGET_AUDIT_RESERVE: q8 = 0.051, in -1.0..=1.0;
    /// How that share rises with the log of the coin's chance.
    BUDGET_AUDIT_SLOPE: q8 = 0.086, in 0.0..=0.5;
    /// The largest share that a coin needs, which is that of a question without one.
    BUDGET_MAX_RESERVE: q8 = 0.481, in 0.0..=0.75;

    /// A neighbour's vote falls with this power of its squared distance.
    VOTE_DISTANCE_EXPONENT: q8 = 1.55, in 0.0..=4.0;
    /// A point whose squared distance is more than this many times the nearest's has no vote.
    VOTE_MAX_DISTANCE_RATIO: integer = 16, in 2..=64;
    /// The log of the votes that every class has to begin with.
    VOTE_PRIOR: q8 = -2.0, in -10.0..=0.0;

    /// The class model's initial weight for how near a class's nearest point is.
    CLASS_NEARNESS: q8 = 0.42, in 0.0..=3.0;
    /// Its initial weight for the log of a class's votes.
    CLASS_VOTES: q8 = 0.54, in 0.0..=3.0;
    /// Its initial weight for being the last answer, times the signs of no change since.
    CLASS_LAST_ANSWER: q8 = 0.66, in -1.0..=3.0;
    /// Its initial weight for being the last answer, times that answer's recency.
    CLASS_RECENCY: q8 = 0.6, in 0.0..=4.0;
    /// Its initial weight for being the last answer, times how well noise explains the sample.
    CLASS_WITHIN_NOISE: q8 = 0.51, in -1.0..=2.0;
    /// What it adds to the score of the classes that are no candidates.
    CLASS_OTHERS: q8 = 0.25, in -2.0..=5.0;
    /// Its AdaGrad learning rate.
    CLASS_LEARNING_RATE: q8 = 0.2, in 0.0..=1.0;
    /// The initial value of its AdaGrad accumulators.
    CLASS_INITIAL_ACCUMULATOR: q8 = 1.0, in 0.05..=8.0;
    /// The least temporal score that makes a class with no neighbour a candidate.
    CLASS_MIN_TEMPORAL_SCORE: q8 = 0.08, in 0.0..=1.0;

    /// The risk model's initial bias.
    RISK_BIAS: q8 = 0.26, in -3.0..=3.0;
    /// Its initial weight for the log of the class model's odds against the guess.
    RISK_OTHER_CLASSES: q8 = 1.59, in 0.0..=3.0;
    /// Its initial weight for the log of how much further than usual the nearest point is.
    RISK_NOVELTY: q8 = 0.88, in -1.0..=2.0;
    /// Its initial weight for the log of the recent guesses' mean chance of being wrong.
    RISK_DOUBT: q8 = 0.11, in -1.0..=2.5;
    /// Its initial weight for the running mean of how much further than usual the nearest point is.
    RISK_RECENT_NOVELTY: q8 = 1.28, in -1.0..=3.0;
    /// Its initial weight for the chance that the class has changed since the last answer.
    RISK_CLASS_CHANGE: q8 = 0.51, in -1.0..=3.0;
    /// Its AdaGrad learning rate.
    RISK_LEARNING_RATE: q8 = 0.14, in 0.0..=0.5;
    /// The initial value of its AdaGrad accumulators.
    RISK_INITIAL_ACCUMULATOR: q8 = 3.56, in 0.05..=12.0;

    /// A step whose log is further than this above the usual one may be a change of class.
    TEMPORAL_HAZARD_ONSET: q8 = 3.62, in 0.0..=7.0;
    /// The hazard of such a change, for each unit of the step's log beyond that onset.
    TEMPORAL_HAZARD_SLOPE: q8 = 1.6, in 0.0..=6.0;
    /// An answer's recency is a half after this many samples.
    TEMPORAL_RECENCY_SCALE: integer = 13, in 1..=32;
    /// The factor of the last answer's inputs, on a stream whose answers are all the same.
    TEMPORAL_PERSISTENCE: q8 = 1.56, in 0.0..=4.0;
    /// What it loses if each recent answer has differed from the one before.
    TEMPORAL_PERSISTENCE_SLOPE: q8 = 0.33, in 0.0..=6.0;
    /// The most that one sample changes the evidence against the last answer, in bits.
    TEMPORAL_MAX_EVIDENCE: q8 = 3.16, in 0.1..=8.0;
    /// A long step is a sign of noise, up to this log over the usual one. Four terms go with it.
    TEMPORAL_NOISE_MAX_JUMP: q8 = 0.99, in -1.0..=7.0;
    /// The constant term.
    TEMPORAL_NOISE_BIAS: q8 = 0.92, in -3.0..=3.0;
    /// The weight of the log of the distance from the answered point over the usual step, taken off.
    TEMPORAL_NOISE_DISTANCE: q8 = 0.26, in -0.5..=1.5;
    /// The weight of the log of how much further than usual the nearest point is, taken off.
    TEMPORAL_NOISE_NOVELTY: q8 = 0.86, in -1.0..=1.5;
    /// The weight of there being no evidence against the last answer, taken off.
    TEMPORAL_NOISE_UNOPPOSED: q8 = 0.91, in -3.0..=3.0;
    /// Each sample's share in the running mean of the chance of a wrong guess.
    TEMPORAL_DOUBT_RATE: q8 = 0.07, in 0.02..=0.75;
    /// Its share in the running mean of the novelty.
    TEMPORAL_NOVELTY_RATE: q8 = 0.3, in 0.02..=1.0;

    /// A point that was guessed right is still stored while the store is less full than this.
    STORE_FILL: q8 = 0.32, in 0.0..=1.0;
    /// The same for a point whose label was given unasked, and whose novelty is therefore unknown.
    STORE_FILL_TAUGHT: q8 = 0.75, in 0.0..=1.0;
    /// Such a point is also stored if the log of its novelty is above this.
    STORE_NOVELTY: q8 = 2.24, in 0.0..=7.0;
    /// It is also stored if the log of its near hit's distance over its near miss's is above this.
    STORE_MARGIN: q8 = 0.21, in -3.0..=3.0;
    /// If it is not stored, its near hit moves this share of the way to it.
    STORE_LEARNING_RATE: q8 = 0.38, in 0.0..=1.0;
    /// At an eviction, twice the vote weight counts as having been used this many answers later.
    STORE_EVICTION_BONUS: integer = 147, in 0..=600;

    /// Each answer moves the log of its nearest point's vote weight this share of the way to a limit.
    POINT_WEIGHT_LEARNING_RATE: q8 = 0.16, in 0.0..=1.0;
    /// That limit, if the point has the answer's class.
    POINT_WEIGHT_MAX: q8 = 3.45, in 0.0..=7.0;
    /// That limit, if it has another class.
    POINT_WEIGHT_MIN: q8 = -2.79, in -7.0..=0.0;

    /// The size of the first gradient steps in the logs of the features' weights.
    METRIC_LEARNING_RATE: q8 = 2.36, in 0.0..=6.0;
    /// Later steps shrink with the square root of the number of updates, in units of this many.
    METRIC_DECAY_UPDATES: integer = 393, in 16..=2000;
    /// The log of the least learnt weight, relative to the largest, so that a feature can recover.
    METRIC_MIN_WEIGHT: q8 = -11.59, in -15.0..=-2.0;

    /// The log of the prefilter's squared radius, relative to the expected nearest squared distance.
    SEARCH_RADIUS: q8 = -0.7, in -4.0..=3.0;
    /// That radius is wider by this power of the reference work over the work of a full search.
    SEARCH_RADIUS_EXPONENT: q8 = 0.52, in 0.0..=1.0;
    /// The log of that reference, in stored points times coordinates.
    SEARCH_REFERENCE_WORK: q8 = 12.5, in 10.0..=15.0;
    /// The log of the largest squared distance of a neighbour, relative to the expected nearest.
    SEARCH_BOUND: q8 = 3.77, in 1.0..=7.0;
    /// The search ends if the log of the nearest squared distance over the expected is below this.
    SEARCH_EARLY_EXIT: q8 = 1.61, in 0.0..=5.0;
    /// The log of the factor by which the second pass raises the expected squared distance.
    SEARCH_WIDENING: q8 = 1.48, in 0.0..=5.0;
    /// The most that is added to every squared distance, in squared steps on every axis.
    SEARCH_MAX_SMOOTHING: integer = 10, in 1..=40;

    /// The factor by which a leaf's hits and misses decay at each answer.
    DYADIC_DECAY: q8 = 0.97, in 0.75..=0.997;
    /// The hits that every leaf has to begin with, in sixteenths of an answer.
    DYADIC_PRIOR_HITS: integer = 6, in 0..=64;
    /// The misses that every leaf has to begin with, in the same unit.
    DYADIC_PRIOR_MISSES: integer = 13, in 1..=64;
    /// The share of a leaf's counts that each child inherits.
    DYADIC_INHERITANCE: q8 = 0.22, in 0.0..=1.0;
    /// The risk is the leaf's share of misses to this power.
    DYADIC_RISK_EXPONENT: q8 = 1.35, in 0.5..=3.0;
}
