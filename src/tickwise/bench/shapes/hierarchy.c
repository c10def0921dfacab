/* The hierarchy by hand in C. State n has the children 2n and 2n + 1; 0 has not started. */
#include <stdint.h>

typedef struct {
    double x;
    int64_t leaf, unused[2];
} Climber;

static const double DT = 1.0 / 60;

static inline void enter(Climber *climber, int64_t leaf, int levels) {
    for (int shift = levels - 1; shift >= 0; shift--) climber->x += leaf >> shift;
    climber->leaf = leaf;
}

#ifdef _WIN32
__declspec(dllexport)
#endif
void tick(int64_t count, const Climber *restrict before, Climber *restrict after,
          const uint8_t *restrict sign) {
    for (int64_t i = 0; i < count; i++) {
        Climber climber = before[i];
        if (!climber.leaf) enter(&climber, 32, 6);
        int64_t leaf = climber.leaf;
        for (int shift = 5; shift >= 0; shift--) climber.x += (leaf >> shift) * DT;
        if (sign[i]) {
            int64_t target = 32 + (leaf * 5 + 3) % 32;
            int levels = 0;
            for (; leaf >> levels != target >> levels; levels++) climber.x -= (leaf >> levels) / 2.0;
            enter(&climber, target, levels);
        }
        after[i] = climber;
    }
}
