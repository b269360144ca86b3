#pragma once

// Keeps a host program from the real devices even when it gets past the preloaded library, as a static child
// process or a direct system call does.

#include <sys/types.h>

namespace qpulab::board {

struct Identity {
    uid_t user = 0;
    gid_t group = 0;
};

/// Whom a host program runs as: the caller, or in place of root whoever called sudo, or else `nobody`.
[[nodiscard]] Identity unprivileged_identity();

/// For this process and all that it starts: becomes `identity`, drops every capability and the means to regain one,
/// and has the kernel refuse the Pi's ioctls and, where it has Landlock, the opening of the Pi's devices.
/// Throws InputError if a step fails.
void confine(const Identity& identity);

}  // namespace qpulab::board
