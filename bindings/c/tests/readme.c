// Runs the README's labeler over the smartwatch recording, whose path is the one argument.

#include "check.h"
#include "walk.h"

static FILE *recording;
static int32_t truth;
static unsigned samples, asked, inferred, wrong;

// A row is the task, the features and the class.
static bool read_sensor(float *reading) {
    char line[256], *cell;
    if (!fgets(line, sizeof line, recording)) return false;
    strtok(line, ",");
    for (int value = 0; value < WALK_VALUES; value++) reading[value] = strtof(strtok(NULL, ","), NULL);
    for (cell = strtok(NULL, "\n"), truth = 0; strcmp(walk_class_name(truth), cell) != 0;) truth++;
    samples++;
    return true;
}

static int32_t ask_oracle(void) {
    asked++;
    return truth;
}

static void record(uint64_t sample, int32_t label) {
    CHECK(sample == samples - 1);
    inferred++;
    wrong += label != truth;
}

#include "readme_labeler.h"

int main(int count, char **arguments) {
    char header[256];
    CHECK(count == 2);
    recording = fopen(arguments[1], "r");
    CHECK(recording && fgets(header, sizeof header, recording));
    label_all(1);
    printf("%u samples: %u asked, %u wrong\n", samples, asked, wrong);
    CHECK(samples == 23091 && asked + inferred == samples && asked < samples / 10 && wrong <= samples / 20);
    return fclose(recording);
}
