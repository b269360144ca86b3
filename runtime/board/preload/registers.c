// The peripherals' registers. An access to them faults; the handler fills in the values, lets that one instruction run,
// and sends on what it wrote. Decoding the instruction instead would miss some of the ways that compilers reach memory.

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "runtime/board/preload/client.h"

enum { page_bytes = 4096, word_bytes = 4 };

static char* _Atomic window;

/// The handlers that the program has asked for, which get every signal that is not ours.
static struct sigaction programs_fault_handler;
static struct sigaction programs_trap_handler;

/// The access being stepped over. One thread at a time has its pages open.
static atomic_flag stepping = ATOMIC_FLAG_INIT;
static _Thread_local __attribute__((tls_model("initial-exec"))) struct {
    char* address;
    bool writes;
    sigset_t blocked;
    uint32_t before[BOARD_ACCESS_BYTES / word_bytes];
} access_in_progress;

#if defined(__x86_64__)
static bool is_write(const ucontext_t* context) { return (context->uc_mcontext.gregs[REG_ERR] & 2) != 0; }

static void set_single_step(ucontext_t* context, bool on) {
    const greg_t trap_flag = 0x100;
    greg_t* flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = on ? *flags | trap_flag : *flags & ~trap_flag;
}
#else
static bool is_write(const ucontext_t* context) {
    (void)context;
    give_up("a program can reach the V3D's registers only on an x86-64 host");
}

static void set_single_step(ucontext_t* context, bool on) { (void)context, (void)on; }
#endif

static struct sigaction* programs_handler(int number) {
    if (window == NULL) return NULL;
    return number == SIGSEGV ? &programs_fault_handler : number == SIGTRAP ? &programs_trap_handler : NULL;
}

static void pass_on(int number, siginfo_t* info, void* context) {
    const struct sigaction* handler = programs_handler(number);
    if (handler->sa_handler == SIG_DFL || handler->sa_handler == SIG_IGN) {
        REAL(signal)(number, SIG_DFL);
        raise(number);
    } else if ((handler->sa_flags & SA_SIGINFO) != 0) {
        handler->sa_sigaction(number, info, context);
    } else {
        handler->sa_handler(number);
    }
}

static void protect_access(int protection) {
    char* address = access_in_progress.address;
    const size_t within_page = (uintptr_t)address % page_bytes;
    mprotect(address - within_page, within_page + BOARD_ACCESS_BYTES, protection);
}

static void on_fault(int number, siginfo_t* info, void* context) {
    ucontext_t* interrupted = context;
    if (!is_in_peripheral_window(info->si_addr)) {
        pass_on(number, info, context);
        return;
    }
    if (access_in_progress.address != NULL) give_up("one instruction reached two pages of registers");
    while (atomic_flag_test_and_set(&stepping)) continue;
    char* address = (char*)info->si_addr - (uintptr_t)info->si_addr % word_bytes;
    struct BoardMessage message = {.call = BOARD_READ, .value = is_write(interrupted), .address = address - window};
    access_in_progress.address = address;
    access_in_progress.writes = message.value != 0;
    call_board(&message);

    protect_access(PROT_READ | PROT_WRITE);
    memcpy(address, message.payload, BOARD_ACCESS_BYTES);
    memcpy(access_in_progress.before, message.payload, BOARD_ACCESS_BYTES);
    // No other handler may run while the pages are open.
    access_in_progress.blocked = interrupted->uc_sigmask;
    sigfillset(&interrupted->uc_sigmask);
    sigdelset(&interrupted->uc_sigmask, SIGTRAP);
    sigdelset(&interrupted->uc_sigmask, SIGSEGV);
    set_single_step(interrupted, true);
}

static void on_trap(int number, siginfo_t* info, void* context) {
    ucontext_t* interrupted = context;
    if (access_in_progress.address == NULL) {
        pass_on(number, info, context);
        return;
    }
    uint32_t after[BOARD_ACCESS_BYTES / word_bytes];
    memcpy(after, access_in_progress.address, sizeof after);
    protect_access(PROT_NONE);
    // Writing the value that a register already reads as is still a write, so the first word always counts.
    for (size_t i = 0; access_in_progress.writes && i < sizeof after / word_bytes; ++i) {
        if (i != 0 && after[i] == access_in_progress.before[i]) continue;
        const uint64_t offset = access_in_progress.address - window + i * word_bytes;
        call_board(&(struct BoardMessage){.call = BOARD_WRITE, .value = after[i], .address = offset});
    }
    set_single_step(interrupted, false);
    interrupted->uc_sigmask = access_in_progress.blocked;
    access_in_progress.address = NULL;
    atomic_flag_clear(&stepping);
}

static void install(int number, void (*handler)(int, siginfo_t*, void*), struct sigaction* programs) {
    struct sigaction ours = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&ours.sa_mask);
    REAL(sigaction)(number, &ours, programs);
}

char* peripheral_window(void) {
    while (atomic_flag_test_and_set(&stepping)) continue;
    if (window == NULL) {
        window = reserve_low(BOARD_PERIPHERAL_BYTES + page_bytes);
        if (window != NULL) {
            install(SIGSEGV, on_fault, &programs_fault_handler);
            install(SIGTRAP, on_trap, &programs_trap_handler);
        }
    }
    atomic_flag_clear(&stepping);
    return window;
}

bool is_in_peripheral_window(const void* address) {
    return window != NULL && (uintptr_t)address - (uintptr_t)window < BOARD_PERIPHERAL_BYTES;
}

INTERPOSED int sigaction(int number, const struct sigaction* wanted, struct sigaction* previous) {
    struct sigaction* kept = programs_handler(number);
    if (kept == NULL) return REAL(sigaction)(number, wanted, previous);
    const struct sigaction replaced = *kept;
    if (wanted != NULL) *kept = *wanted;
    if (previous != NULL) *previous = replaced;
    return 0;
}

INTERPOSED sighandler_t signal(int number, sighandler_t handler) {
    if (programs_handler(number) == NULL) return REAL(signal)(number, handler);
    struct sigaction previous = {0};
    sigaction(number, &(struct sigaction){.sa_handler = handler}, &previous);
    return previous.sa_handler;
}

/// The kernel kills a program that faults while it blocks the signal, so ours are never blocked.
static const sigset_t* without_ours(int how, const sigset_t* wanted, sigset_t* copy) {
    if (wanted == NULL || how == SIG_UNBLOCK) return wanted;
    *copy = *wanted;
    sigdelset(copy, SIGSEGV);
    sigdelset(copy, SIGTRAP);
    return copy;
}

INTERPOSED int sigprocmask(int how, const sigset_t* wanted, sigset_t* previous) {
    sigset_t copy;
    return REAL(sigprocmask)(how, without_ours(how, wanted, &copy), previous);
}

INTERPOSED int pthread_sigmask(int how, const sigset_t* wanted, sigset_t* previous) {
    sigset_t copy;
    return REAL(pthread_sigmask)(how, without_ours(how, wanted, &copy), previous);
}
