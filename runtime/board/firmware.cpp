#include "runtime/board/firmware.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace qpulab::board {
namespace {

constexpr std::uint32_t answered = 0x80000000;
constexpr std::uint32_t malformed = 0x80000001;
constexpr std::uint32_t timed_out = 0x80000000;
constexpr std::size_t message_header_words = 2;
constexpr std::size_t tag_header_words = 3;

namespace tags {
constexpr std::uint32_t firmware_revision = 0x00001;
constexpr std::uint32_t board_model = 0x10001;
constexpr std::uint32_t board_revision = 0x10002;
constexpr std::uint32_t board_serial = 0x10004;
constexpr std::uint32_t arm_memory = 0x10005;
constexpr std::uint32_t gpu_memory = 0x10006;
constexpr std::uint32_t clock_state = 0x30001;
constexpr std::uint32_t clock_rate = 0x30002;
constexpr std::uint32_t max_clock_rate = 0x30004;
constexpr std::uint32_t min_clock_rate = 0x30007;
constexpr std::uint32_t allocate = 0x3000c;
constexpr std::uint32_t lock = 0x3000d;
constexpr std::uint32_t unlock = 0x3000e;
constexpr std::uint32_t release = 0x3000f;
constexpr std::uint32_t execute_qpu = 0x30011;
constexpr std::uint32_t enable_qpu = 0x30012;
constexpr std::uint32_t throttled = 0x30046;
constexpr std::uint32_t measured_clock_rate = 0x30047;
constexpr std::uint32_t set_clock_rate = 0x38002;
}  // namespace tags

enum Clock : std::uint8_t { core_clock = 4, v3d_clock = 5, sdram_clock = 8 };

/// Bits 3:2 of an allocation's flags choose among these.
constexpr std::array<emulator::Address, 4> aliases{0x00000000, 0xc0000000, 0x80000000, 0x40000000};

}  // namespace

void Firmware::answer(std::span<std::uint32_t> message) {
    if (message.size() < message_header_words) return;
    message[1] = answered;
    std::span rest = message.subspan(message_header_words);
    while (!rest.empty() && rest[0] != 0) {
        const std::size_t words = rest.size() < tag_header_words ? rest.size() : (std::size_t{rest[1]} + 3) / 4;
        if (tag_header_words + words > rest.size()) {
            message[1] = malformed;
            return;
        }
        const std::span values = rest.subspan(tag_header_words, words);
        std::array<std::uint32_t, 4> request{};
        std::copy_n(values.begin(), std::min(words, request.size()), request.begin());
        if (const auto response = answer_tag(rest[0], request)) {
            std::copy_n(response->begin(), std::min(words, response->size()), values.begin());
            rest[2] = answered | response->size() * sizeof(std::uint32_t);
        } else {
            pi_.warn("unsupported",
                     fmt::format("the mailbox tag {:#x} is not simulated, and was left unanswered", rest[0]));
        }
        rest = rest.subspan(tag_header_words + words);
    }
}

std::optional<Firmware::Words> Firmware::answer_tag(std::uint32_t tag, const std::array<std::uint32_t, 4>& request) {
    switch (tag) {
        case tags::firmware_revision:
        case tags::board_model:
        case tags::throttled:
            return Words{0};
        case tags::enable_qpu:
            pi_.set_power(request[0] != 0);
            return Words{0};
        case tags::board_revision:
            return Words{revision_code(pi_.board())};
        case tags::board_serial:
            return Words{0, 0};
        case tags::arm_memory:
            return Words{0, gpu_memory_start};
        case tags::gpu_memory:
            return Words{gpu_memory_start, pi_.board().peripheral_base - gpu_memory_start};
        case tags::clock_state:
            return Words{request[0], 1};
        case tags::clock_rate:
        case tags::max_clock_rate:
        case tags::min_clock_rate:
        case tags::measured_clock_rate:
        case tags::set_clock_rate:
            return Words{request[0], clock_rate(request[0])};
        case tags::allocate:
            return Words{allocate(request[0], request[1], request[2])};
        case tags::lock:
            return Words{blocks_.contains(request[0]) ? blocks_[request[0]] : 0};
        case tags::unlock:
            return Words{blocks_.contains(request[0]) ? 0U : 1U};
        case tags::release:
            return Words{release(request[0])};
        case tags::execute_qpu:
            return Words{execute(request[0], request[1], request[3])};
        default:
            return std::nullopt;
    }
}

std::uint32_t Firmware::allocate(std::uint32_t size, std::uint32_t alignment, std::uint32_t flags) {
    const auto start = pi_.allocate(size, alignment);
    if (!start) return 0;
    blocks_[++last_handle_] = *start | aliases.at(flags >> 2 & 3);
    return last_handle_;
}

std::uint32_t Firmware::release(std::uint32_t handle) {
    const auto block = blocks_.extract(handle);
    if (block) pi_.release(block.mapped());
    return block ? 0 : 1;
}

std::uint32_t Firmware::execute(std::uint32_t count, emulator::Address control, std::uint32_t timeout_ms) {
    if (count == 0 || count > emulator::qpu_count) {
        pi_.warn("unsupported", fmt::format("the firmware launches 1 to 12 programs, not {}", count));
        return timed_out;
    }
    return pi_.execute(count, control, timeout_ms * 1e-3) ? 0 : timed_out;
}

std::uint32_t Firmware::clock_rate(std::uint32_t clock) const {
    const emulator::Board& board = pi_.board();
    const double mhz = clock == core_clock    ? board.core_mhz
                       : clock == v3d_clock   ? board.v3d_mhz
                       : clock == sdram_clock ? board.sdram_mhz
                                              : 0;
    return std::llround(mhz * 1e6);
}

}  // namespace qpulab::board
