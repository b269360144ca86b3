#pragma once

// The parts of the preloaded library that its files share. None of this is visible to the host program.

#include <dlfcn.h>
#include <stdbool.h>

#include "runtime/board/protocol.h"

#define INTERPOSED __attribute__((visibility("default")))

/// The C library's own version of a function that this library replaces.
#define REAL(function) (__extension__(__typeof__(&(function))) dlsym(RTLD_NEXT, #function))

/// Sends `message` and replaces it with the answer. Returns the descriptor that came with that, or -1.
/// Safe in a signal handler. Ends the program if the simulator is gone.
int call_board(struct BoardMessage* message);

/// Ends the program with a message.
_Noreturn void give_up(const char* reason);

/// Address space that nothing can touch, low enough for a pointer to survive a cast to int. NULL if there is none.
void* reserve_low(size_t size);

/// The process's one view of the peripherals, in which every access traps. NULL if there is no room for it.
char* peripheral_window(void);

bool is_in_peripheral_window(const void* address);
