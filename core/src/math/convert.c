#include <sage/math.h>

int32_t sage_to_i32(double value)
{
    return isnan(value) ? 0 : (int32_t)sage_min(sage_max(value, INT32_MIN), INT32_MAX);
}

uint32_t sage_to_u32(double value)
{
    return isnan(value) ? 0 : (uint32_t)sage_min(sage_max(value, 0), UINT32_MAX);
}

int64_t sage_to_i64(double value)
{
    // INT64_MAX is no double, so it cannot be clamped to.
    if (value >= 0x1p63) return INT64_MAX;
    return isnan(value) ? 0 : (int64_t)sage_max(value, -0x1p63);
}
