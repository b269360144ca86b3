#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "runtime/board/virtual_pi.h"

namespace qpulab::board {

/// The firmware's property mailbox, behind /dev/vcio (raspberrypi/firmware wiki, "Mailbox property interface").
class Firmware {
public:
    explicit Firmware(VirtualPi& pi) : pi_(pi) {}

    /// Answers a message in place.
    void answer(std::span<std::uint32_t> message);

private:
    using Words = std::vector<std::uint32_t>;

    /// Nothing, for a tag that is not known.
    std::optional<Words> answer_tag(std::uint32_t tag, const std::array<std::uint32_t, 4>& request);
    std::uint32_t allocate(std::uint32_t size, std::uint32_t alignment, std::uint32_t flags);
    std::uint32_t release(std::uint32_t handle);
    std::uint32_t execute(std::uint32_t count, emulator::Address control, std::uint32_t timeout_ms);
    [[nodiscard]] std::uint32_t clock_rate(std::uint32_t clock) const;

    VirtualPi& pi_;
    std::map<std::uint32_t, emulator::Address> blocks_;  ///< Bus addresses, by handle.
    std::uint32_t last_handle_ = 0;
};

}  // namespace qpulab::board
