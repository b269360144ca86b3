// Waits with a time limit. The kernel keeps real time and the program simulated time, so a deadline is moved from the
// one to the other, and a wait that runs out lets that much simulated time pass, as a sleep does.

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "runtime/board/preload/client.h"
#include "runtime/board/preload/clocks.h"

/// Passes on the count of ready descriptors.
static int after_polling(int ready, int64_t limit) {
    if (ready == 0) pass_time(limit);
    return ready;
}

static int64_t limit_of(const struct timespec* span) { return span != NULL ? nanoseconds_of(span) : 0; }

static int64_t limit_of_milliseconds(int span) { return (int64_t)span * 1000000; }

INTERPOSED int poll(struct pollfd* descriptors, nfds_t count, int limit) {
    return after_polling(REAL(poll)(descriptors, count, limit), limit_of_milliseconds(limit));
}

INTERPOSED int ppoll(struct pollfd* descriptors, nfds_t count, const struct timespec* limit, const sigset_t* signals) {
    return after_polling(REAL(ppoll)(descriptors, count, limit, signals), limit_of(limit));
}

INTERPOSED int select(int count, fd_set* reads, fd_set* writes, fd_set* errors, struct timeval* limit) {
    const int64_t span = limit != NULL ? nanoseconds_of(&(struct timespec){limit->tv_sec, limit->tv_usec * 1000}) : 0;
    return after_polling(REAL(select)(count, reads, writes, errors, limit), span);
}

INTERPOSED int pselect(int count, fd_set* reads, fd_set* writes, fd_set* errors, const struct timespec* limit,
                       const sigset_t* signals) {
    return after_polling(REAL(pselect)(count, reads, writes, errors, limit, signals), limit_of(limit));
}

INTERPOSED int epoll_pwait(int set, struct epoll_event* events, int most, int limit, const sigset_t* signals) {
    return after_polling(REAL(epoll_pwait)(set, events, most, limit, signals), limit_of_milliseconds(limit));
}

INTERPOSED int epoll_wait(int set, struct epoll_event* events, int most, int limit) {
    return epoll_pwait(set, events, most, limit, NULL);
}

/// The same distance ahead on the kernel's monotonic clock.
static struct timespec real_deadline(clockid_t id, const struct timespec* deadline) {
    struct timespec now;
    REAL(clock_gettime)(CLOCK_MONOTONIC, &now);
    return timespec_of(nanoseconds_of(&now) + time_until(id, deadline));
}

/// Passes on the error. Another thread may have let some of the time pass already.
static int after_waiting(int error, clockid_t id, const struct timespec* deadline) {
    if (error == ETIMEDOUT) pass_time(time_until(id, deadline));
    return error;
}

INTERPOSED int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t id,
                                      const struct timespec* deadline) {
    const struct timespec real = real_deadline(id, deadline);
    return after_waiting(REAL(pthread_cond_clockwait)(condition, mutex, CLOCK_MONOTONIC, &real), id, deadline);
}

/// A condition does not say which clock it has, but the two are decades apart.
INTERPOSED int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                      const struct timespec* deadline) {
    const bool is_of_the_calendar = deadline->tv_sec > timespec_of(now_on(CLOCK_REALTIME)).tv_sec / 2;
    return pthread_cond_clockwait(condition, mutex, is_of_the_calendar ? CLOCK_REALTIME : CLOCK_MONOTONIC, deadline);
}

INTERPOSED int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t id, const struct timespec* deadline) {
    const struct timespec real = real_deadline(id, deadline);
    return after_waiting(REAL(pthread_mutex_clocklock)(mutex, CLOCK_MONOTONIC, &real), id, deadline);
}

INTERPOSED int pthread_mutex_timedlock(pthread_mutex_t* mutex, const struct timespec* deadline) {
    return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, deadline);
}

INTERPOSED int sem_clockwait(sem_t* semaphore, clockid_t id, const struct timespec* deadline) {
    const struct timespec real = real_deadline(id, deadline);
    if (REAL(sem_clockwait)(semaphore, CLOCK_MONOTONIC, &real) == 0) return 0;
    errno = after_waiting(errno, id, deadline);
    return -1;
}

INTERPOSED int sem_timedwait(sem_t* semaphore, const struct timespec* deadline) {
    return sem_clockwait(semaphore, CLOCK_REALTIME, deadline);
}
