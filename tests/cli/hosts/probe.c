// Says what a program under `qpulab exec` finds when it tries one thing.

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

static int say(const char* what) { return puts(what) < 0; }

/// The board's devices are in no folder.
static int describe(long descriptor) {
    struct stat file;
    if (descriptor < 0 || fstat((int)descriptor, &file) != 0) return say(strerrorname_np(errno));
    return say(file.st_nlink == 0 ? "simulated" : "host");
}

static int open_stream(const char* path) {
    FILE* stream = fopen(path, "r");
    return describe(stream != NULL ? fileno(stream) : -1);
}

static void wait_2500_us(const char* way, const struct timeval* now) {
    const struct timespec deadline = {now->tv_sec + (now->tv_usec + 2500) / 1000000,
                                      (now->tv_usec + 2500) % 1000000 * 1000};
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    sem_t semaphore;
    pthread_mutex_lock(&mutex);
    sem_init(&semaphore, 0, 0);
    if (strcmp(way, "sleep") == 0) usleep(2500);
    if (strcmp(way, "select") == 0) select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = 2500});
    if (strcmp(way, "ppoll") == 0) ppoll(NULL, 0, &(struct timespec){.tv_nsec = 2500000}, NULL);
    if (strcmp(way, "condition") == 0) pthread_cond_timedwait(&condition, &mutex, &deadline);
    if (strcmp(way, "semaphore") == 0) sem_timedwait(&semaphore, &deadline);
}

static int time_a_sleep(const char* way) {
    struct timeval start;
    struct timeval end;
    gettimeofday(&start, NULL);
    wait_2500_us(way, &start);
    gettimeofday(&end, NULL);
    timersub(&end, &start, &end);
    return printf("%ld\n", end.tv_sec * 1000000 + end.tv_usec) < 0;
}

static int crash_after_mapping_registers(void) {
    if (mmap(NULL, 4096, PROT_READ, MAP_SHARED, open("/dev/mem", O_RDWR), 0x3fc00000) == MAP_FAILED) return 1;
    return *(volatile int*)mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static int read_register_with_signals_blocked(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    const volatile unsigned* v3d = mmap(NULL, 4096, PROT_READ, MAP_SHARED, open("/dev/mem", O_RDWR), 0x3fc00000);
    return printf("%08x\n", *v3d) < 0;
}

int main(int argc, char** argv) {
    const char* what = argv[1];
    const char* path = argv[argc - 1];
    if (strcmp(what, "open") == 0) return describe(open(path, O_RDONLY));
    if (strcmp(what, "openat") == 0) return describe(openat(open("/dev", O_PATH), path, O_RDONLY));
    if (strcmp(what, "fopen") == 0) return open_stream(path);
    if (strcmp(what, "syscall") == 0) return describe(syscall(SYS_openat, AT_FDCWD, path, O_RDONLY));
    if (strcmp(what, "ioctl") == 0)
        return describe(syscall(SYS_ioctl, open(path, O_RDONLY), _IOWR(100, 0, char*), NULL));
    if (strcmp(what, "dlopen") == 0) return say(dlopen(path, RTLD_NOW) != NULL ? "loaded" : dlerror());
    if (strcmp(what, "sleep") == 0) return time_a_sleep(path);
    if (strcmp(what, "blocked") == 0) return read_register_with_signals_blocked();
    if (strcmp(what, "crash") == 0) return crash_after_mapping_registers();
    return 2;
}
