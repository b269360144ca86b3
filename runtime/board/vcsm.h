#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include "runtime/board/protocol.h"
#include "runtime/board/virtual_pi.h"

namespace qpulab::board {

/// The VideoCore shared memory driver, behind /dev/vcsm (vmcs_sm_ioctl.h in the Raspberry Pi kernel).
class Vcsm {
public:
    /// The structure of a request, followed by zeros.
    using Fields = std::array<std::uint32_t, BOARD_PAYLOAD_BYTES / sizeof(std::uint32_t)>;

    explicit Vcsm(VirtualPi& pi) : pi_(pi) {}

    /// Answers the request with this number in place. Returns 0 or an errno.
    [[nodiscard]] int control(std::uint32_t number, Fields& fields);

    /// Notes where the program maps a block, and gives the block's physical address.
    [[nodiscard]] std::optional<emulator::Address> map(std::uint64_t handle, std::uint64_t size,
                                                       std::uint64_t user_address);

private:
    struct Block {
        std::uint32_t handle = 0;
        emulator::Address bus_address = 0;
        std::uint32_t size = 0;
        std::uint32_t caching = 0;
        std::uint32_t user_address = 0;
    };

    [[nodiscard]] int allocate(Fields& fields);
    [[nodiscard]] int control_block(std::uint32_t number, Fields& fields);
    [[nodiscard]] int look_up(std::uint32_t number, Fields& fields);
    [[nodiscard]] std::uint64_t bytes_in_list(std::uint32_t number, const Fields& fields);
    [[nodiscard]] std::uint64_t cached_bytes(std::uint64_t user_address, std::uint64_t bytes);
    /// The ARM's caches are not simulated, but cleaning and invalidating them takes time.
    void maintain_caches(std::uint64_t bytes);
    [[nodiscard]] Block* with_handle(std::uint64_t handle);
    [[nodiscard]] Block* mapped_at(std::uint64_t user_address);

    VirtualPi& pi_;
    std::map<std::uint64_t, Block> blocks_;
};

}  // namespace qpulab::board
