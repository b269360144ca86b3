#include "runtime/board/preload/client.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static struct sockaddr_un simulator;

/// The socket lies beside this library, so a program may change its environment as it likes.
__attribute__((constructor)) static void find_simulator(void) {
    Dl_info library;
    if (simulator.sun_family == AF_UNIX || dladdr(&simulator, &library) == 0) return;
    const int folder = (int)(strrchr(library.dli_fname, '/') - library.dli_fname);
    snprintf(simulator.sun_path, sizeof simulator.sun_path, "%.*s/%s", folder, library.dli_fname, BOARD_SOCKET_NAME);
    simulator.sun_family = AF_UNIX;
}

void give_up(const char* reason) {
    dprintf(STDERR_FILENO, "qpulab exec: %s\n", reason);
    _exit(125);
}

int call_board(struct BoardMessage* message) {
    find_simulator();  // another library's constructor can call before ours has run
    const int saved_errno = errno;
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof(int))];
    } control = {0};
    struct iovec buffer = {message, sizeof *message};
    struct msghdr answer = {
        .msg_iov = &buffer, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};

    const int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    const size_t size = offsetof(struct BoardMessage, payload) + message->payload_size;
    if (TEMP_FAILURE_RETRY(connect(connection, (struct sockaddr*)&simulator, sizeof simulator)) < 0 ||
        TEMP_FAILURE_RETRY(send(connection, message, size, MSG_NOSIGNAL)) < 0 ||
        TEMP_FAILURE_RETRY(recvmsg(connection, &answer, MSG_CMSG_CLOEXEC)) <= 0) {
        give_up("the simulator cannot be reached");
    }
    close(connection);

    int descriptor = -1;
    if (answer.msg_controllen != 0) memcpy(&descriptor, CMSG_DATA(&control.header), sizeof descriptor);
    errno = saved_errno;
    return descriptor;
}

void* reserve_low(size_t size) {
    enum { lowest = 0x10000000, highest = 0x7fff0000, step = 0x10000 };
    static _Atomic uintptr_t cursor = lowest;
    uintptr_t address = cursor;
    for (int tries = 0; size <= highest - lowest && tries < (highest - lowest) / step; ++tries, address += step) {
        if (address + size > highest) address = lowest;
        void* wanted = (void*)address;  // NOLINT(performance-no-int-to-ptr): the address is the point
        const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
        if (REAL(mmap)(wanted, size, PROT_NONE, flags, -1, 0) == wanted) {
            cursor = (address + size + step) & ~(uintptr_t)(step - 1);
            return wanted;
        }
    }
    return NULL;
}
