// Opening, mapping and controlling the Pi's devices.

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "runtime/board/preload/client.h"

enum { not_a_device = -1, most_links = 8, old_mailbox_major = 100 };

static int fail(int error) {
    errno = error;
    return -1;
}

/// Whether the first `length` characters of `path` lead to /dev.
static bool is_in_dev(int folder, const char* path, int length) {
    char parent[PATH_MAX + 2];
    struct stat found;
    struct stat dev;
    snprintf(parent, sizeof parent, "%.*s.", length, path);
    return fstatat(folder, parent, &found, 0) == 0 && stat("/dev", &dev) == 0 && found.st_dev == dev.st_dev &&
           found.st_ino == dev.st_ino;
}

/// An index into board_devices, however the path is spelt or linked.
static int find_device(int folder, const char* path, int links_left) {
    if (path == NULL || strlen(path) >= PATH_MAX) return not_a_device;
    const char* slash = strrchr(path, '/');
    const char* name = slash != NULL ? slash + 1 : path;
    // Before /dev/vcio, programs had their users make a node of this name.
    if (strcmp(name, "char_dev") == 0) return BOARD_VCIO;
    for (size_t device = 0; device < sizeof board_devices / sizeof *board_devices; ++device) {
        if (strcmp(name, board_devices[device]) == 0 && is_in_dev(folder, path, name - path)) return device;
    }

    struct stat file;
    if (fstatat(folder, path, &file, AT_SYMLINK_NOFOLLOW) != 0) return not_a_device;
    if (S_ISCHR(file.st_mode) && major(file.st_rdev) == old_mailbox_major) return BOARD_VCIO;
    if (!S_ISLNK(file.st_mode) || links_left == 0) return not_a_device;
    char target[2 * PATH_MAX] = {0};
    const size_t prefix = name - path;
    memcpy(target, path, prefix);
    if (readlinkat(folder, path, target + prefix, PATH_MAX) < 0) return not_a_device;
    return find_device(folder, target[prefix] == '/' ? target + prefix : target, links_left - 1);
}

static int device_at(int folder, const char* path) {
    const int saved_errno = errno;
    const int device = find_device(folder, path, most_links);
    errno = saved_errno;
    return device;
}

static int open_device(int device, int flags) {
    struct BoardMessage message = {.call = BOARD_OPEN, .value = device};
    const int descriptor = call_board(&message);
    if (message.error != 0) return fail(message.error);
    if ((flags & O_CLOEXEC) == 0) fcntl(descriptor, F_SETFD, 0);
    return descriptor;
}

static int open_file(int folder, const char* path, int flags, mode_t mode) {
    const int device = device_at(folder, path);
    return device == not_a_device ? REAL(openat64)(folder, path, flags, mode) : open_device(device, flags);
}

/// The body of a variadic function whose last named parameter is `flags`.
#define OPEN_WITH_MODE(folder)                                                       \
    va_list rest;                                                                    \
    va_start(rest, flags);                                                           \
    const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE; \
    const mode_t mode = creates ? va_arg(rest, mode_t) : 0;                          \
    va_end(rest);                                                                    \
    return open_file(folder, path, flags, mode)

INTERPOSED int open(const char* path, int flags, ...) { OPEN_WITH_MODE(AT_FDCWD); }
INTERPOSED int open64(const char* path, int flags, ...) { OPEN_WITH_MODE(AT_FDCWD); }
INTERPOSED int openat(int folder, const char* path, int flags, ...) { OPEN_WITH_MODE(folder); }
INTERPOSED int openat64(int folder, const char* path, int flags, ...) { OPEN_WITH_MODE(folder); }

// What _FORTIFY_SOURCE turns those into.
INTERPOSED int __open_2(const char* path, int flags) { return open_file(AT_FDCWD, path, flags, 0); }
INTERPOSED int __open64_2(const char* path, int flags) { return open_file(AT_FDCWD, path, flags, 0); }
INTERPOSED int __openat_2(int folder, const char* path, int flags) { return open_file(folder, path, flags, 0); }
INTERPOSED int __openat64_2(int folder, const char* path, int flags) { return open_file(folder, path, flags, 0); }

static FILE* open_stream(const char* path, const char* mode) {
    const int device = device_at(AT_FDCWD, path);
    if (device == not_a_device) return REAL(fopen64)(path, mode);
    const int descriptor = open_device(device, 0);
    return descriptor < 0 ? NULL : fdopen(descriptor, mode);
}

INTERPOSED FILE* fopen(const char* path, const char* mode) { return open_stream(path, mode); }
INTERPOSED FILE* fopen64(const char* path, const char* mode) { return open_stream(path, mode); }

/// The board's devices are sealed memory files, so they are known however they were duplicated or inherited.
/// Returns 0 for any other kind of file.
static uint64_t sealed_inode(int descriptor) {
    const int saved_errno = errno;
    struct stat file;
    const int seals = fcntl(descriptor, F_GET_SEALS);
    const bool sealed = seals > 0 && (seals & F_SEAL_SHRINK) != 0 && fstat(descriptor, &file) == 0;
    errno = saved_errno;
    return sealed ? file.st_ino : 0;
}

static size_t argument_size(unsigned long request, const void* argument) {
    if (_IOC_TYPE(request) == BOARD_MAILBOX_IOCTL_TYPE) return *(const uint32_t*)argument;
    if (_IOC_NR(request) != BOARD_VCSM_CLEAN_INVALID2) return _IOC_SIZE(request);
    return BOARD_VCSM_HEADER_BYTES + *(const uint8_t*)argument * BOARD_VCSM_BLOCK_BYTES;
}

INTERPOSED int ioctl(int descriptor, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void* argument = va_arg(rest, void*);
    va_end(rest);

    const bool of_the_pi =
        _IOC_TYPE(request) == BOARD_MAILBOX_IOCTL_TYPE || _IOC_TYPE(request) == BOARD_VCSM_IOCTL_TYPE;
    const uint64_t inode = of_the_pi ? sealed_inode(descriptor) : 0;
    if (inode == 0) return REAL(ioctl)(descriptor, request, argument);

    struct BoardMessage message = {.call = BOARD_IOCTL, .inode = inode, .value = (uint32_t)request};
    if (argument == NULL) return fail(EFAULT);
    message.payload_size = argument_size(request, argument);
    if (message.payload_size > sizeof message.payload) return fail(EINVAL);
    memcpy(message.payload, argument, message.payload_size);
    call_board(&message);
    memcpy(argument, message.payload, message.payload_size);
    return message.error == 0 ? 0 : fail(message.error == ENODEV ? ENOTTY : message.error);
}

static void* fail_to_map(int error) {
    errno = error;
    return MAP_FAILED;
}

static void* map_file(void* hint, size_t size, int protection, int flags, int descriptor, off64_t offset) {
    const uint64_t inode = (flags & MAP_ANONYMOUS) == 0 ? sealed_inode(descriptor) : 0;
    if (inode == 0) return REAL(mmap64)(hint, size, protection, flags, descriptor, offset);

    const bool fixed = (flags & MAP_FIXED) != 0;
    void* place = fixed ? hint : reserve_low(size);
    struct BoardMessage message = {
        .call = BOARD_MAP, .inode = inode, .value = offset, .address = (uintptr_t)place, .size = size};
    const int memory = call_board(&message);
    if (memory >= 0) {
        void* mapped = place == NULL ? fail_to_map(ENOMEM)
                                     : REAL(mmap64)(place, size, protection, flags | MAP_FIXED, memory, message.value);
        close(memory);
        return mapped;
    }
    if (!fixed && place != NULL) munmap(place, size);
    if (message.error == ENODEV) return REAL(mmap64)(hint, size, protection, flags, descriptor, offset);
    if (message.error != 0 || fixed) return fail_to_map(fixed ? EINVAL : message.error);
    char* window = peripheral_window();
    return window != NULL ? window + message.value : fail_to_map(ENOMEM);
}

INTERPOSED void* mmap(void* hint, size_t size, int protection, int flags, int descriptor, off_t offset) {
    return map_file(hint, size, protection, flags, descriptor, offset);
}

INTERPOSED void* mmap64(void* hint, size_t size, int protection, int flags, int descriptor, off64_t offset) {
    return map_file(hint, size, protection, flags, descriptor, offset);
}

INTERPOSED int munmap(void* address, size_t size) {
    return is_in_peripheral_window(address) ? 0 : REAL(munmap)(address, size);
}
