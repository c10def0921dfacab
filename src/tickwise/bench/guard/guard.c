/* The guard by hand in C. It reads one buffer and writes another, and counts time in ticks. */
#include <stdint.h>

enum { IDLE, PATROL, INVESTIGATE, SEARCH, CHASE, ATTACK, STUNNED };

typedef struct {
    double x, sign, walked;
    int32_t timer;
    uint8_t state, step, swung;
} Guard;

static const double DT = 1.0 / 60;
/* For each step of the combo: its length, and the first and last tick of its window. */
static const uint8_t STEPS[5][3] = {{0, 0, 0}, {30, 12, 24}, {36, 15, 29}, {42, 17, 34}, {48, 1, 0}};

static inline double walk(Guard *guard, double distance, int hit) {
    int state = guard->state, target = state, timer = ++guard->timer;
    double speed = 0;
    switch (state) {
    case IDLE:
        target = distance < 20 ? INVESTIGATE : timer >= 60 ? PATROL : state;
        break;
    case PATROL:
        guard->walked += 1.5 * DT;
        if (guard->walked >= 2) {
            guard->walked = 0;
            guard->sign = -guard->sign;
        }
        speed = 1.5 * guard->sign;
        target = distance < 20 ? INVESTIGATE : timer >= 180 ? IDLE : state;
        break;
    case INVESTIGATE:
        speed = 2;
        target = distance < 10 ? CHASE : timer >= 120 ? SEARCH : state;
        break;
    case SEARCH:
        speed = 1;
        target = distance < 10 ? CHASE : timer >= 60 && distance >= 20 ? PATROL : state;
        break;
    case CHASE:
        speed = 4;
        target = distance < 2 ? ATTACK : distance > 15 ? SEARCH : state;
        break;
    case ATTACK:
        target = distance >= 2 ? CHASE : state;
        break;
    case STUNNED:
        target = timer >= 30 ? SEARCH : state;
        break;
    }
    if (hit && state != STUNNED) target = STUNNED;
    if (target != state) {
        guard->state = target;
        guard->timer = 0;
        guard->sign = 1;
        guard->walked = 0;
    }
    return speed;
}

static inline double swing(Guard *guard, int attack) {
    if (!guard->step) {
        guard->step = attack;
        guard->swung = 0;
        return 1;
    }
    const uint8_t *step = STEPS[guard->step];
    guard->swung++;
    if (attack && step[1] <= guard->swung && guard->swung <= step[2]) {
        guard->step++;
        guard->swung = 0;
    } else if (guard->swung >= step[0]) {
        guard->step = 0;
    }
    return 0.25;
}

#ifdef _WIN32
__declspec(dllexport)
#endif
void tick(int64_t count, const Guard *restrict before, Guard *restrict after,
          const double *restrict distance, const uint8_t *restrict hit,
          const uint8_t *restrict attack) {
    for (int64_t i = 0; i < count; i++) {
        Guard guard = before[i];
        double speed = walk(&guard, distance[i], hit[i]);
        guard.x += speed * swing(&guard, attack[i]) * DT;
        after[i] = guard;
    }
}
