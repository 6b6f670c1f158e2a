// Your own classifier behind the auditor, which keeps the promise even when the classifier fails.
//
// The model here is a fixed threshold. An emlearn or TensorFlow Lite Micro model takes its place: the
// guess is its likeliest class, and the risk is one minus that class's probability. For a while the
// sensor slips and the model is confidently wrong, so the auditor asks more.

#include <stdio.h>

#include "askless.h"

enum { STRETCH = 20000 };

static int32_t predict(int level, float *risk) {
    int margin = level - 128;
    *risk = 1.0f / (float)(2 + margin * margin);
    return level >= 128;
}

int main(void) {
    static const askless_settings settings = ASKLESS_SETTINGS_INIT;
    static uint64_t memory[ASKLESS_AUDITOR_WORDS(4)];
    const uint64_t seed = 2024; // On a device, a fresh random number at each boot.
    askless_labeler *auditor;
    askless_status status = askless_init_auditor(&auditor, &settings, memory, sizeof memory, seed);

    const int true_thresholds[] = {128, 200, 128};
    int wrong = 0;
    for (int stretch = 0; stretch < 3; stretch++) {
        int asked = 0;
        for (int tick = 0; tick < STRETCH && status == ASKLESS_OK; tick++) {
            int level = tick * 37 % 251;
            int32_t truth = level >= true_thresholds[stretch];

            float risk;
            int32_t guess = predict(level, &risk);
            askless_decision decision = ASKLESS_DECISION_INIT;
            status = askless_audit(auditor, guess, risk, &decision);
            if (decision.action == ASKLESS_ASK) {
                status = askless_answer(auditor, decision.ticket, truth);
                asked++;
            } else {
                wrong += decision.label != truth;
            }
        }
        printf("%d asked, %d wrong so far\n", asked, wrong);
    }
    puts(askless_message(status));
    return status != ASKLESS_OK || wrong > 3 * STRETCH / 20;
}
