#include "src/picture/colour.h"

#include <math.h>

static uint32_t
encode_srgb(double linear)
{
    linear = fmin(fmax(linear, 0), 1);
    return (uint32_t)lround(
        255 * (linear < 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055));
}

/* The coefficients are those of Björn Ottosson's definition of Oklab. */
static uint32_t
from_oklch(double lightness, double chroma, double degrees)
{
    const double radians = degrees * 3.141592653589793 / 180;
    double a = chroma * cos(radians), b = chroma * sin(radians);
    double l = pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
    double m = pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
    double s = pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);

    return encode_srgb(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s) << 16 |
           encode_srgb(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s) << 8 |
           encode_srgb(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s);
}

uint32_t
colour_of_amount(double fraction)
{
    double from_middle = fraction - 0.42;

    return from_oklch(0.33 + 0.6 * fraction, 0.1 + 0.24 * from_middle * from_middle,
                      310 - 207 * fraction);
}

uint32_t
colour_of_index(uint64_t index)
{
    static const double lightness[] = {0.74, 0.52, 0.86, 0.63};
    const double golden_angle = 137.50776;

    return from_oklch(lightness[index % 4], 0.14, 70 + golden_angle * (double)(index % 1000003));
}
