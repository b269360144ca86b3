#include "runtime/board/devices.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>

namespace qpulab::board {
namespace {

/// So that two readings always differ, and a loop that waits for a time ends.
constexpr double clock_reading_seconds = 1e-6;
constexpr double longest_sleep_seconds = 1e7;

}  // namespace

DeviceFiles::DeviceFiles() {
    for (std::size_t device = 0; device < files_.size(); ++device) {
        const int file =
            checked(memfd_create(board_devices[device], MFD_CLOEXEC | MFD_ALLOW_SEALING), "make the board's memory");
        files_.at(device) = Descriptor(file);
        // All are this large, since Python checks a mapping against the size of its file.
        checked(ftruncate(file, emulator::Memory::capacity), "size the board's memory");
        checked(fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL), "seal the board's memory");
        struct stat status{};
        checked(fstat(file, &status), "examine the board's memory");
        inodes_.at(device) = status.st_ino;
    }
    void* start =
        mmap(nullptr, emulator::Memory::capacity, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor(BOARD_MEM), 0);
    checked(start == MAP_FAILED ? -1 : 0, "map the board's memory");
    memory_ = {static_cast<std::byte*>(start), emulator::Memory::capacity};
}

DeviceFiles::~DeviceFiles() { munmap(memory_.data(), memory_.size()); }

std::optional<BoardDevice> DeviceFiles::device_with(std::uint64_t inode) const {
    const auto* found = std::ranges::find(inodes_, inode);
    if (found == inodes_.end()) return std::nullopt;
    return static_cast<BoardDevice>(found - inodes_.begin());
}

Devices::Devices(VirtualPi& pi, const DeviceFiles& files) : pi_(pi), files_(files), firmware_(pi), vcsm_(pi) {
    for (std::size_t id = 0; id < origins_.size(); ++id) {
        timespec now{};
        const bool counts_cpu_time = id == CLOCK_PROCESS_CPUTIME_ID || id == CLOCK_THREAD_CPUTIME_ID;
        if (!counts_cpu_time) clock_gettime(static_cast<clockid_t>(id), &now);
        origins_.at(id) = now.tv_sec;
    }
}

int Devices::answer(BoardMessage& message) {
    const std::size_t payload_size = std::min<std::size_t>(std::exchange(message.payload_size, 0), BOARD_PAYLOAD_BYTES);
    message.error = 0;
    switch (message.call) {
        case BOARD_OPEN:
            return open(message);
        case BOARD_MAP:
            return map(message);
        case BOARD_IOCTL:
            control(message, payload_size);
            break;
        case BOARD_READ:
            read_registers(message);
            break;
        case BOARD_WRITE:
            pi_.write_register(message.address, message.value);
            break;
        case BOARD_CLOCK:
            message.value = read_clock(message.value);
            break;
        case BOARD_SLEEP:
            pi_.wait(std::min(static_cast<double>(message.value) * 1e-9, longest_sleep_seconds));
            break;
        default:
            message.error = ENOSYS;
    }
    return -1;
}

int Devices::open(BoardMessage& message) {
    if (message.value < BOARD_SIMULATED_DEVICES) return files_.descriptor(static_cast<BoardDevice>(message.value));
    message.error = ENOENT;
    return -1;
}

int Devices::map(BoardMessage& message) {
    const auto device = files_.device_with(message.inode);
    const std::uint64_t offset = message.value;
    const std::uint64_t peripherals = pi_.board().peripheral_base;
    const auto lies_in = [&](std::uint64_t start, std::uint64_t size) {
        return message.size != 0 && offset % page_bytes == 0 && offset - start < size &&
               message.size <= size - (offset - start);
    };

    std::optional<std::uint64_t> physical;
    if (device == BOARD_VCSM) physical = vcsm_.map(offset, message.size, message.address);
    if (device == BOARD_MEM) {
        if (lies_in(peripherals, BOARD_PERIPHERAL_BYTES)) {
            message.value = offset - peripherals;
            return -1;
        }
        if (lies_in(0, peripherals)) physical = offset;
        if (peripherals == pi1_peripheral_base &&
            lies_in(peripherals + gpu_memory_start, peripherals - gpu_memory_start)) {
            physical = offset - peripherals;
        }
    }
    if (physical) {
        message.value = *physical;
        return files_.descriptor(BOARD_MEM);
    }
    if (device == BOARD_MEM) {
        pi_.warn("out-of-bounds",
                 fmt::format("the program tried to map {} bytes at {:#x}, where a {} has neither memory "
                             "nor peripherals",
                             message.size, offset, pi_.board().name));
    }
    message.error = device ? EINVAL : ENODEV;
    return -1;
}

void Devices::control(BoardMessage& message, std::size_t payload_size) {
    const auto device = files_.device_with(message.inode);
    Vcsm::Fields words{};
    std::memcpy(words.data(), message.payload, payload_size);
    if (device == BOARD_VCIO && _IOC_TYPE(message.value) == BOARD_MAILBOX_IOCTL_TYPE && _IOC_NR(message.value) == 0) {
        firmware_.answer(std::span(words).first(payload_size / sizeof(std::uint32_t)));
    } else if (device == BOARD_VCSM && _IOC_TYPE(message.value) == BOARD_VCSM_IOCTL_TYPE) {
        message.error = vcsm_.control(_IOC_NR(message.value), words);
    } else {
        message.error = ENODEV;
    }
    std::memcpy(message.payload, words.data(), payload_size);
    message.payload_size = payload_size;
}

void Devices::read_registers(BoardMessage& message) {
    if (message.value == 0) pi_.poll();
    for (std::uint32_t offset = 0; offset < BOARD_ACCESS_BYTES; offset += sizeof(std::uint32_t)) {
        const std::uint32_t word = pi_.read_register(message.address + offset);
        std::memcpy(&message.payload[offset], &word, sizeof word);
    }
    message.payload_size = BOARD_ACCESS_BYTES;
}

std::uint64_t Devices::read_clock(std::uint64_t id) {
    pi_.wait(clock_reading_seconds);
    const std::uint64_t origin = id < origins_.size() ? origins_.at(id) : 0;
    return origin * 1'000'000'000 + std::llround(pi_.now() * 1e9);
}

}  // namespace qpulab::board
