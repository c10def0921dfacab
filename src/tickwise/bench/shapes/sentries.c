/* The sentries by hand in C. An alarm is a flag that the partner reads in the next tick. */
#include <stdint.h>

enum { WALK, LOOK, SHOUT, WATCH, RUN, SEARCH };

typedef struct {
    double x;
    int64_t state, taken, shouted;
} Sentry;

static const struct {
    double speed;
    int ticks, following;
} LEGS[] = {{0.125, 30, LOOK}, {0, 10, WALK},     {0, 1, WATCH},
            {0, 20, WALK},     {0.5, 12, SEARCH}, {-0.25, 15, WALK}};

#ifdef _WIN32
__declspec(dllexport)
#endif
void tick(int64_t count, const Sentry *restrict before, Sentry *restrict after,
          const uint8_t *restrict sign) {
    for (int64_t i = 0; i < count; i++) {
        Sentry sentry = before[i];
        int64_t state = sentry.state;
        sentry.x += LEGS[state].speed;
        sentry.taken++;
        sentry.shouted = state == SHOUT;
        if (state <= LOOK && (sign[i] || before[i ^ 1].shouted)) {
            sentry.state = sign[i] ? SHOUT : RUN;
            sentry.taken = 0;
        } else if (sentry.taken >= LEGS[state].ticks) {
            sentry.state = LEGS[state].following;
            sentry.taken = 0;
        }
        after[i] = sentry;
    }
}
