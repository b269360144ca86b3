// The program's clocks, which show simulated time.

#include "runtime/board/preload/clocks.h"

#include <errno.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "runtime/board/preload/client.h"

static const int64_t second = 1000000000;

int64_t nanoseconds_of(const struct timespec* span) {
    const int64_t longest = 1000000000;  // in seconds; more would overflow
    return (span->tv_sec < longest ? span->tv_sec : longest) * second + span->tv_nsec;
}

struct timespec timespec_of(int64_t nanoseconds) {
    return (struct timespec){.tv_sec = nanoseconds / second, .tv_nsec = nanoseconds % second};
}

int64_t now_on(clockid_t id) {
    struct BoardMessage message = {.call = BOARD_CLOCK, .value = id};
    call_board(&message);
    return (int64_t)message.value;
}

int64_t time_until(clockid_t id, const struct timespec* deadline) {
    const struct timespec now = timespec_of(now_on(id));
    if (deadline->tv_sec < now.tv_sec) return 0;
    const int64_t span =
        nanoseconds_of(&(struct timespec){deadline->tv_sec - now.tv_sec, deadline->tv_nsec - now.tv_nsec});
    return span > 0 ? span : 0;
}

void pass_time(int64_t span) {
    if (span > 0) call_board(&(struct BoardMessage){.call = BOARD_SLEEP, .value = span});
}

INTERPOSED int clock_gettime(clockid_t id, struct timespec* now) {
    if (REAL(clock_gettime)(id, now) != 0) return -1;
    *now = timespec_of(now_on(id));
    return 0;
}

INTERPOSED int timespec_get(struct timespec* now, int base) {
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, now) == 0 ? base : 0;
}

INTERPOSED int gettimeofday(struct timeval* now, void* zone) {
    const struct timespec precise = timespec_of(now_on(CLOCK_REALTIME));
    if (now != NULL) *now = (struct timeval){.tv_sec = precise.tv_sec, .tv_usec = precise.tv_nsec / 1000};
    if (zone != NULL) memset(zone, 0, sizeof(struct timezone));
    return 0;
}

INTERPOSED time_t time(time_t* copy) {
    const time_t now = now_on(CLOCK_REALTIME) / second;
    if (copy != NULL) *copy = now;
    return now;
}

INTERPOSED clock_t clock(void) { return now_on(CLOCK_PROCESS_CPUTIME_ID) / (second / CLOCKS_PER_SEC); }

/// Sleeps in earnest too, for the program may be waiting for something other than the GPU.
INTERPOSED int clock_nanosleep(clockid_t id, int flags, const struct timespec* wanted, struct timespec* remaining) {
    if (wanted->tv_sec < 0 || wanted->tv_nsec < 0 || wanted->tv_nsec >= second) return EINVAL;
    const bool absolute = (flags & TIMER_ABSTIME) != 0;
    const int64_t span = absolute ? time_until(id, wanted) : nanoseconds_of(wanted);
    if (span == 0) return 0;

    const struct timespec relative = timespec_of(span);
    struct timespec left = {0};
    const int error = REAL(clock_nanosleep)(CLOCK_MONOTONIC, 0, &relative, &left);
    if (error == EINTR && !absolute && remaining != NULL) *remaining = left;
    pass_time(error == 0 ? span : span - nanoseconds_of(&left));
    return error;
}

INTERPOSED int nanosleep(const struct timespec* wanted, struct timespec* remaining) {
    const int error = clock_nanosleep(CLOCK_MONOTONIC, 0, wanted, remaining);
    if (error != 0) errno = error;
    return error == 0 ? 0 : -1;
}

INTERPOSED int usleep(useconds_t microseconds) {
    const struct timespec wanted = timespec_of((int64_t)microseconds * 1000);
    return nanosleep(&wanted, NULL);
}

INTERPOSED unsigned sleep(unsigned seconds) {
    struct timespec left = {0};
    nanosleep(&(struct timespec){.tv_sec = seconds}, &left);
    return left.tv_sec;
}
