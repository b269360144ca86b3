#pragma once

// Simulated time, in nanoseconds.

#include <stdint.h>
#include <time.h>

/// A span of more than about 30 years counts as that long.
int64_t nanoseconds_of(const struct timespec* span);
struct timespec timespec_of(int64_t nanoseconds);

int64_t now_on(clockid_t id);
/// Zero if the deadline has passed.
int64_t time_until(clockid_t id, const struct timespec* deadline);
/// Does nothing unless `span` is positive.
void pass_time(int64_t span);
