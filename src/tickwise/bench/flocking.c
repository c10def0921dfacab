/* The birds of flocking.py by hand: a counting sort into cells as wide as the sight, and then
   the three lines of three cells around each bird. It keeps no history. */

#include <math.h>
#include <stdint.h>
#include <string.h>

#define SIGHT 15.0

typedef struct {
    double x, y, vx, vy;
} Bird;

static inline double shortest(double way, double size) {
    return way > 0.5 * size ? way - size : way < -0.5 * size ? way + size : way;
}

static inline double wrapped(double value, double size) {
    return value < 0 ? value + size : value >= size ? value - size : value;
}

/* `starts` has room for the cells and one more, and `origins` and `keys` for the birds. */
void tick(int64_t count, double size, Bird *restrict birds, Bird *restrict sorted,
          int32_t *restrict starts, int32_t *restrict origins, int32_t *restrict keys) {
    const int side = (int)(size / SIGHT), cells = side * side;
    const double scale = side / size * (1 - 1e-15);
    memset(starts, 0, (cells + 1) * sizeof *starts);
    for (int64_t i = 0; i < count; i++)
        starts[keys[i] = (int)(birds[i].y * scale) * side + (int)(birds[i].x * scale)]++;
    for (int cell = 0; cell < cells; cell++)
        starts[cell + 1] += starts[cell];
    for (int64_t i = count - 1; i >= 0; i--) {
        const int32_t place = --starts[keys[i]];
        sorted[place] = birds[i];
        origins[place] = i;
    }
    /* In order of cell, so that the neighbours are already in the cache. */
    for (int32_t place = 0; place < count; place++) {
        const Bird me = sorted[place];
        const int column = (int)(me.x * scale), line = (int)(me.y * scale);
        int spans[2][2] = {{column - 1, column + 2}, {0, 0}}, seen = 0;
        if (column == 0)
            spans[0][0] = 0, spans[1][0] = side - 1, spans[1][1] = side;
        else if (column == side - 1)
            spans[0][1] = side, spans[1][1] = 1;
        double cx = 0, cy = 0, sx = 0, sy = 0, mx = 0, my = 0;
        for (int y = line - 1; y <= line + 1; y++) {
            const int32_t *row = starts + (y < 0 ? side - 1 : y == side ? 0 : y) * side;
            for (int span = 0; span < 2; span++)
                for (int32_t j = row[spans[span][0]]; j < row[spans[span][1]]; j++) {
                    const double dx = shortest(sorted[j].x - me.x, size);
                    const double dy = shortest(sorted[j].y - me.y, size);
                    const double square = dx * dx + dy * dy;
                    if (square > SIGHT * SIGHT || j == place)
                        continue;
                    seen++, cx += dx, cy += dy, mx += sorted[j].vx, my += sorted[j].vy;
                    if (square < 1.0)
                        sx -= dx, sy -= dy;
                }
        }
        const double share = 1.0 / (seen ? seen : 1);
        double vx = me.vx + (cx * 0.03 + sx * 0.015 + mx * 0.05) * share;
        double vy = me.vy + (cy * 0.03 + sy * 0.015 + my * 0.05) * share;
        const double length = sqrt(vx * vx + vy * vy);
        vx /= length, vy /= length;
        birds[origins[place]] = (Bird){wrapped(me.x + vx, size), wrapped(me.y + vy, size), vx, vy};
    }
}
