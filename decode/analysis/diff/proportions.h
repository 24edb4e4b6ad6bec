/* Whether two samples of rays hit something equally often. */
#ifndef PIXLOG_DIFF_PROPORTIONS_H
#define PIXLOG_DIFF_PROPORTIONS_H

#include <stdbool.h>
#include <stddef.h>

/* Sums over threads, of each one's rays and hits. */
struct proportion {
    double rays, hits;
    double rays_squared, hits_squared, products;
};

struct judgement {
    bool differs;
    double detectable; /* the least change from the first's rate that is found 9 times in 10 */
};

/* In standard deviations: by chance, any of so many comparisons passes it once in 1,000 runs. */
double proportions_limit(size_t comparisons);

struct judgement proportions_judge(const struct proportion pair[2], double limit);

#endif
