// The auditor around a classifier of the caller's.

#include <math.h>

#include "check.h"

static uint64_t memory[ASKLESS_AUDITOR_WORDS(4)];

static askless_labeler *start(const askless_settings *settings, uint64_t seed) {
    askless_labeler *auditor;
    OK(askless_init_auditor(&auditor, settings, memory, sizeof memory, seed));
    return auditor;
}

static askless_decision audit(askless_labeler *auditor, int32_t guess) {
    askless_decision decision = ASKLESS_DECISION_INIT;
    OK(askless_audit(auditor, guess, 0.001f, &decision));
    return decision;
}

// The classifier is sure of itself throughout. It is right at first, and then wrong a third of the time.
static void the_promise_holds_when_the_classifier_fails(void) {
    const askless_settings settings = ASKLESS_SETTINGS_INIT;
    int failures = 0;
    for (uint64_t seed = 0, random = 1; seed < 40; seed++) {
        askless_labeler *auditor = start(&settings, seed);
        askless_tally tally = ASKLESS_TALLY_INIT;
        askless_bound bound = ASKLESS_BOUND_INIT;
        uint64_t wrong = 0;
        bool has_failed = false;
        for (uint64_t labels = 1; labels <= 20000; labels++) {
            int32_t truth = labels > 10000 && next_random(&random) % 3 == 0;
            askless_decision decision = audit(auditor, 0);
            CHECK(decision.sample == labels - 1);
            if (decision.action == ASKLESS_ASK) OK(askless_answer(auditor, decision.ticket, truth));
            if (decision.action == ASKLESS_INFER) wrong += decision.label != truth;
            has_failed |= wrong * 20 > labels;
            if (labels == 10000) OK(askless_get_tally(auditor, &tally));
        }
        OK(askless_get_bound(auditor, &bound));
        CHECK(tally.inferred > 9000 && bound.most_wrong <= 1000);
        failures += has_failed || wrong > bound.most_wrong;
    }
    CHECK(failures <= 5);
}

static void questions_stay_open_until_they_are_settled(void) {
    askless_settings settings = ASKLESS_SETTINGS_INIT;
    settings.tickets = 1;
    askless_labeler *auditor = start(&settings, 1);
    askless_decision asked = audit(auditor, ASKLESS_NO_LABEL), passed = audit(auditor, 7);
    uint32_t ticket;
    CHECK(asked.action == ASKLESS_ASK && asked.label == ASKLESS_NO_LABEL);
    CHECK(passed.action == ASKLESS_UNLABELED && passed.label == 7);
    OK(askless_get_open_ticket(auditor, &ticket));
    CHECK(ticket == asked.ticket);
    OK(askless_check_ticket(auditor, ticket));
    OK(askless_decline(auditor, ticket));
    EXPECT(ASKLESS_ERROR_STALE_TICKET, askless_check_ticket(auditor, ticket));
    EXPECT(ASKLESS_ERROR_STALE_TICKET, askless_get_open_ticket(auditor, &ticket));

    OK(askless_set_attended(auditor, false));
    CHECK(audit(auditor, 7).action == ASKLESS_UNLABELED);
    OK(askless_set_attended(auditor, true));
    CHECK(audit(auditor, 7).action == ASKLESS_ASK);
}

static void samples_join_a_question_through_a_restore(void) {
    askless_settings settings = ASKLESS_SETTINGS_INIT;
    settings.join = true;
    askless_labeler *auditor = start(&settings, 1);
    askless_tally tally = ASKLESS_TALLY_INIT;
    askless_decision asked = audit(auditor, 1), joined = audit(auditor, 1);
    CHECK(joined.action == ASKLESS_JOIN && joined.ticket == asked.ticket);
    size_t size;
    uint8_t *saved = snapshot(auditor, &size);
    auditor = start(&settings, 2);
    OK(askless_restore(auditor, 0, saved, size));
    OK(askless_restore_finish(auditor));
    OK(askless_answer(auditor, asked.ticket, 1));
    OK(askless_get_tally(auditor, &tally));
    CHECK(tally.samples == 2 && tally.answered == 1 && tally.joined == 1 && tally.unlabeled == 0);
    free(saved);
}

static void the_stated_sizes_serve_the_largest_settings(void) {
    static const askless_protection classes[] = {
        {0, ASKLESS_PPB(0.1), 100}, {1, ASKLESS_PPB(0.2), 200},
        {2, ASKLESS_PPB(0.3), 300}, {3, ASKLESS_PPB(0.4), 400},
    };
    askless_settings settings = ASKLESS_SETTINGS_INIT;
    settings.follow = true;
    settings.budget_questions = settings.budget_samples = 10;
    settings.protect = classes;
    settings.protect_count = 4;
    for (size_t tickets = 1; tickets < 3000; tickets += tickets / 4 + 1) {
        settings.tickets = (uint16_t)tickets;
        size_t size = 8 * ASKLESS_AUDITOR_WORDS(tickets), length;
        void *block = allocate(size);
        uint8_t ledger[ASKLESS_LEDGER_BYTES];
        askless_bound bound = ASKLESS_BOUND_INIT;
        askless_labeler *auditor;
        OK(askless_init_auditor(&auditor, &settings, block, size, 1));
        OK(askless_save_ledger(auditor, ledger, sizeof ledger, &length));
        OK(askless_get_class_bound(auditor, 2, &bound));
        CHECK(bound.horizon == 300);
        free(block);
    }
}

static void bad_guesses_are_refused(void) {
    const askless_settings settings = ASKLESS_SETTINGS_INIT;
    askless_labeler *auditor = start(&settings, 1);
    askless_decision decision = ASKLESS_DECISION_INIT;
    const float value = 0;
    EXPECT(ASKLESS_ERROR_RANGE, askless_audit(auditor, 256, 0.5f, &decision));
    EXPECT(ASKLESS_ERROR_RANGE, askless_audit(auditor, -2, 0.5f, &decision));
    EXPECT(ASKLESS_ERROR_RANGE, askless_audit(auditor, 0, 5.0f, &decision));
    EXPECT(ASKLESS_ERROR_NOT_FINITE, askless_audit(auditor, 0, NAN, &decision));
    EXPECT(ASKLESS_ERROR_UNSUPPORTED, askless_push(auditor, &value, 1, &decision));
    EXPECT(ASKLESS_ERROR_UNSUPPORTED, askless_teach(auditor, &value, 1, 0));
    CHECK(audit(auditor, 0).sample == 0);
}

int main(void) {
    the_promise_holds_when_the_classifier_fails();
    questions_stay_open_until_they_are_settled();
    samples_join_a_question_through_a_restore();
    the_stated_sizes_serve_the_largest_settings();
    bad_guesses_are_refused();
    return 0;
}
