#pragma once

// What the library inside a host program and the simulator say to each other. Both C and C++ include this.
//
// Each call is a new connection to a socket beside the library, with one message each way. The library therefore
// keeps no state that a thread, a fork or a signal could spoil.

#include <stddef.h>
#include <stdint.h>

#define BOARD_SOCKET_NAME "socket"
#define BOARD_PAYLOAD_BYTES 4096
#define BOARD_PERIPHERAL_BYTES 0x1000000
/// A trapped instruction can reach this many bytes of registers.
#define BOARD_ACCESS_BYTES 64

enum BoardCall {  // NOLINT(performance-enum-size): C17 cannot give an enumeration a type
    /// `value` is an index into board_devices. A descriptor comes back.
    BOARD_OPEN,
    /// `size` bytes from the offset `value` of `inode`, which will appear at `address`. Back come the descriptor and
    /// the offset to map; or, with no descriptor, the offset among the peripherals.
    BOARD_MAP,
    /// The request `value` on `inode`, with its structure as the payload both ways.
    BOARD_IOCTL,
    /// The registers from the offset `address` come back as the payload. `value` is 1 when they are to be written.
    BOARD_READ,
    /// `value` to the register at the offset `address`.
    BOARD_WRITE,
    /// The clock whose id is `value` comes back in `value`, in nanoseconds.
    BOARD_CLOCK,
    /// `value` nanoseconds pass.
    BOARD_SLEEP,
};

struct BoardMessage {
    uint32_t call;
    int32_t error;  ///< In an answer: 0, or an errno. ENODEV says that `inode` is none of the board's devices.
    uint64_t inode;
    uint64_t value;
    uint64_t address;
    uint64_t size;
    uint64_t payload_size;
    uint8_t payload[BOARD_PAYLOAD_BYTES];
};

enum BoardDevice { BOARD_MEM, BOARD_VCIO, BOARD_VCSM, BOARD_SIMULATED_DEVICES };  // NOLINT(performance-enum-size)

/// The names in /dev that never reach the host. Those after the simulated ones do not exist on the virtual Pi.
static const char* const board_devices[] = {"mem",    "vcio",    "vcsm", "vcsm-cma", "vchiq",
                                            "vc-mem", "gpiomem", "kmem", "port",     "dma_heap"};

#define BOARD_MAILBOX_IOCTL_TYPE 100
#define BOARD_VCSM_IOCTL_TYPE 'I'
#define BOARD_VCSM_CLEAN_INVALID2 0x70
/// That request's structure is this header, whose first byte counts the blocks that follow.
#define BOARD_VCSM_HEADER_BYTES 8
#define BOARD_VCSM_BLOCK_BYTES 24
