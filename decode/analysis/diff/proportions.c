#include "decode/analysis/diff/proportions.h"

#include <math.h>

#define FALSE_ALARMS 1e-3
#define NINE_IN_TEN 1.2816 /* standard deviations */

double
proportions_limit(size_t comparisons)
{
    double low = 0, high = 16;

    while (high - low > 1e-6) {
        double middle = (low + high) / 2;

        if (erfc(middle / sqrt(2)) * (double)comparisons > FALSE_ALARMS)
            low = middle;
        else
            high = middle;
    }
    return high;
}

/* A thread's rays share its random numbers, and tend to hit or miss together.  This is how many of
 * them say as much as one ray on its own.  One more thread, whose rays all agree, stands in for
 * what a sample with few hits or few misses cannot show. */
static double
rays_per_trial(const struct proportion *of)
{
    double rate = of->hits / of->rays, typical = of->rays_squared / of->rays;
    double observed = of->hits_squared - 2 * rate * of->products + rate * rate * of->rays_squared;
    double independent = of->hits * (1 - rate);

    return fmax(1, (observed + typical * typical) / (independent + typical));
}

static double
deviance(double seen, double expected)
{
    return seen > 0 ? 2 * seen * log(seen / expected) : 0;
}

/* The likelihood ratio with Yates's correction, which unlike a z-test holds for rare hits and
 * unequal samples. */
static double
squared_deviations(const double rates[2], const double trials[2])
{
    double pooled = (rates[0] * trials[0] + rates[1] * trials[1]) / (trials[0] + trials[1]);
    double sum = 0;

    for (size_t i = 0; pooled > 0 && pooled < 1 && i < 2; i++) {
        double expected = pooled * trials[i], excess = rates[i] * trials[i] - expected;
        double hits = expected + copysign(fmax(0, fabs(excess) - 0.5), excess);

        sum += deviance(hits, expected) + deviance(trials[i] - hits, trials[i] - expected);
    }
    return sum;
}

/* Toward one half, where it takes the most. */
static double
least_change(double rate, const double trials[2], double deviations)
{
    double rates[2] = {fmin(rate, 1 - rate), 0}, low = 0, high = 1;

    while (high - low > 1e-4 * high) {
        double middle = (low + high) / 2;

        rates[1] = fmin(1, rates[0] + middle);
        if (squared_deviations(rates, trials) > deviations * deviations)
            high = middle;
        else
            low = middle;
    }
    return high;
}

struct judgement
proportions_judge(const struct proportion pair[2], double limit)
{
    double rates[2], trials[2];

    for (size_t i = 0; i < 2; i++) {
        if (pair[i].rays == 0)
            return (struct judgement){false, 1};
        rates[i] = pair[i].hits / pair[i].rays;
        trials[i] = pair[i].rays / rays_per_trial(&pair[i]);
    }
    return (struct judgement){squared_deviations(rates, trials) > limit * limit,
                              least_change(rates[0], trials, limit + NINE_IN_TEN)};
}
