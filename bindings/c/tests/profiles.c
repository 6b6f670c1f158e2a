// Making a labeler: from too little memory, and from profiles that are wrong.

#include "check.h"
#include "every_part.h"
#include "walk.h"

static uint64_t memory[EVERY_PART_WORDS + WALK_WORDS];

static askless_status start(const askless_profile *profile) {
    askless_labeler *labeler;
    askless_status status = askless_init(&labeler, profile, memory, sizeof memory, 1);
    CHECK((labeler != NULL) == (status == ASKLESS_OK));
    return status;
}

static bool is_refused_for(const askless_profile *profile, const char *reason) {
    return start(profile) == ASKLESS_ERROR_PROFILE && strstr((const char *)memory, reason);
}

static void the_stated_memory_is_just_enough(const askless_profile *profile, size_t bytes) {
    askless_labeler *labeler;
    for (size_t size = 1; size <= bytes; size += size < bytes - 64 ? 61 : 1) {
        void *block = allocate(size);
        askless_status expected = size < bytes ? ASKLESS_ERROR_MEMORY : ASKLESS_OK;
        EXPECT(expected, askless_init(&labeler, profile, block, size, 1));
        free(block);
    }
}

static void arguments(void) {
    askless_labeler *labeler;
    void *odd = (char *)memory + 4;
    EXPECT(ASKLESS_ERROR_NULL, askless_init(NULL, walk_profile(), memory, sizeof memory, 1));
    EXPECT(ASKLESS_ERROR_NULL, askless_init(&labeler, NULL, memory, sizeof memory, 1));
    EXPECT(ASKLESS_ERROR_NULL, askless_init(&labeler, walk_profile(), NULL, sizeof memory, 1));
    EXPECT(ASKLESS_ERROR_ALIGNMENT, askless_init(&labeler, walk_profile(), odd, WALK_BYTES, 1));
    EXPECT(ASKLESS_ERROR_LENGTH, askless_init(&labeler, walk_profile(), memory, (size_t)-1, 1));
    EXPECT(ASKLESS_ERROR_NULL, askless_init_auditor(&labeler, NULL, memory, sizeof memory, 1));

    // The labeler that was there is gone, and says so.
    OK(askless_init(&labeler, walk_profile(), memory, sizeof memory, 1));
    EXPECT(ASKLESS_ERROR_NULL, start(NULL));
    EXPECT(ASKLESS_ERROR_HANDLE, askless_decline(labeler, 0));
}

// Runs `change` on a copy of a sound profile, and then checks `outcome`.
#define AFTER(change, outcome)                                                                      \
    do {                                                                                            \
        askless_profile profile = *every_part_profile();                                            \
        askless_settings settings = *profile.settings;                                              \
        profile.settings = &settings;                                                               \
        change;                                                                                     \
        CHECK(outcome);                                                                             \
    } while (0)

static void faults_are_named(void) {
    AFTER(profile.size = 0, start(&profile) == ASKLESS_ERROR_STRUCT_SIZE);
    AFTER(settings.size += 8, start(&profile) == ASKLESS_ERROR_STRUCT_SIZE);
    AFTER(profile.code = NULL, start(&profile) == ASKLESS_ERROR_NULL);
    AFTER(profile.ranges = NULL, start(&profile) == ASKLESS_ERROR_NULL);
    AFTER(profile.kernels = NULL, start(&profile) == ASKLESS_ERROR_NULL);
    AFTER(settings.protect = NULL, start(&profile) == ASKLESS_ERROR_NULL);
    AFTER(settings.memory = 500, start(&profile) == ASKLESS_ERROR_MEMORY);
    AFTER(settings.epsilon_ppb = ASKLESS_PPB(0.9), is_refused_for(&profile, "epsilon must be"));
    AFTER(settings.method = 3, is_refused_for(&profile, "no such method"));
    AFTER(settings.tickets = 0, is_refused_for(&profile, "one ticket"));
    AFTER(settings.join = 1, is_refused_for(&profile, "join excludes follow"));
    AFTER(settings.budget_samples = 0, is_refused_for(&profile, "a budget must"));
    AFTER(profile.kernel_bytes--, is_refused_for(&profile, "kernels are damaged"));
    AFTER(profile.warm_bytes--, is_refused_for(&profile, "warm point"));
    AFTER(profile.window_hop = 0, is_refused_for(&profile, "length and hop"));
    AFTER(profile.bands++, is_refused_for(&profile, "one range for each"));
    AFTER(settings.method = ASKLESS_METHOD_DYADIC, is_refused_for(&profile, "does not list"));
}

static void no_part_is_ignored_for_want_of_its_code(void) {
    const askless_profile *whole = every_part_profile();
    const askless_code *code[8];
    CHECK(whole->code_count == 5);
    for (size_t missing = 0; missing < whole->code_count; missing++) {
        for (size_t index = 0; index < whole->code_count; index++) {
            code[index] = whole->code[index == missing ? (missing + 1) % whole->code_count : index];
        }
        AFTER(profile.code = code, is_refused_for(&profile, "does not list"));
    }
}

// Whatever the numbers are, a labeler is refused or works.
static void random_settings(void) {
    uint64_t random = 5;
    int made = 0;
    for (int round = 0; round < 3000; round++) {
        askless_profile profile = *every_part_profile();
        askless_settings settings = *profile.settings;
        askless_counters counters = *profile.counters;
        profile.settings = &settings;
        profile.counters = &counters;
        uint32_t shift = next_random(&random) % 32;
        uint8_t byte = (uint8_t)(next_random(&random) >> shift);
        uint32_t place = next_random(&random);
        switch (round % 3) {
        case 0: ((uint8_t *)&settings)[place % offsetof(askless_settings, protect_count)] = byte; break;
        case 1: ((uint8_t *)&counters)[place % sizeof counters] = byte; break;
        default: profile.window_length = byte, profile.window_hop = (uint16_t)(place % 9);
        }
        askless_labeler *labeler;
        if (askless_init(&labeler, &profile, memory, sizeof memory, 1) != ASKLESS_OK) continue;
        run(labeler, EVERY_PART_VALUES, 100);
        made++;
    }
    CHECK(made > 500 && made < 2900);
}

static bool ending_a_task_changes_the_state(bool across_tasks) {
    askless_profile profile = *every_part_profile();
    askless_counters counters = *profile.counters;
    askless_labeler *labeler;
    size_t size;
    counters.across_tasks = across_tasks;
    profile.counters = &counters;
    OK(askless_init(&labeler, &profile, memory, sizeof memory, 1));
    run(labeler, EVERY_PART_VALUES, 500);
    uint8_t *before = snapshot(labeler, &size);
    OK(askless_end_task(labeler));
    uint8_t *after = snapshot(labeler, &size);
    bool is_changed = memcmp(before, after, size) != 0;
    free(before);
    free(after);
    return is_changed;
}

static void the_defaults_are_the_commands(void) {
    static const askless_settings defaults = ASKLESS_SETTINGS_INIT;
    askless_profile profile = *walk_profile();
    askless_labeler *labeler;
    size_t size;
    OK(askless_init(&labeler, &profile, memory, sizeof memory, 1));
    uint8_t *saved = snapshot(labeler, &size);
    profile.settings = &defaults;
    OK(askless_init(&labeler, &profile, memory, sizeof memory, 1));
    OK(askless_restore(labeler, 0, saved, size));
    free(saved);
}

static void names_are_kept(void) {
    CHECK(strcmp(every_part_value_name(0), "tilt */ ?\?/") == 0);
    CHECK(strcmp(every_part_class_name(0), "a \"quote\" \\") == 0);
    CHECK(strcmp(every_part_class_name(1), "größe 1") == 0);
    CHECK(strcmp(every_part_class_name(2), "what?\?!") == 0);
    CHECK(strcmp(every_part_class_name(3), "two\nlines") == 0);
    CHECK(!every_part_class_name(EVERY_PART_CLASSES) && !every_part_class_name(ASKLESS_NO_LABEL));
}

int main(void) {
    the_stated_memory_is_just_enough(walk_profile(), WALK_BYTES);
    the_stated_memory_is_just_enough(every_part_profile(), EVERY_PART_BYTES);
    arguments();
    faults_are_named();
    no_part_is_ignored_for_want_of_its_code();
    random_settings();
    CHECK(ending_a_task_changes_the_state(true) && !ending_a_task_changes_the_state(false));
    the_defaults_are_the_commands();
    names_are_kept();
    return 0;
}
