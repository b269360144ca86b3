#include "runtime/board/vcsm.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "runtime/memory_costs.h"

namespace qpulab::board {
namespace {

/// The numbers of the requests, each with the 32-bit fields of its structure.
enum Request : std::uint8_t {
    allocate_block = 0x5a,     // size, count, caching, a name of 8 words, handle
    lock = 0x5c,               // handle, user address
    unlock = 0x5e,             // handle, user address
    free_block = 0x61,         // handle
    flush = 0x62,              // handle, user address, size
    invalidate = 0x63,         // handle, user address, size
    size_of_handle = 0x64,     // handle, size
    check_handle = 0x65,       // handle, user address, size, caching
    handle_of_address = 0x66,  // pid, handle, address, size; and so for the next four
    address_of_handle = 0x67,
    gpu_handle_of_address = 0x68,
    gpu_handle_of_handle = 0x69,
    bus_address_of_handle = 0x6a,
    clean_or_invalidate = 0x6f,  // eight of: operation, handle, user address, size
    clean_or_invalidate_2d = BOARD_VCSM_CLEAN_INVALID2,
};

constexpr std::uint32_t cached_by_arm = 1;
constexpr std::uint32_t cached_by_gpu = 2;
constexpr std::size_t most_2d_blocks = (BOARD_PAYLOAD_BYTES - BOARD_VCSM_HEADER_BYTES) / BOARD_VCSM_BLOCK_BYTES;

/// Where the ARM shares the system L2, memory that the GPU is not to cache must still be coherent with it. Published
/// timings of QMKL on a Pi Zero show no hits in that cache.
emulator::Address alias_for(std::uint32_t caching, const emulator::Board& board) {
    constexpr emulator::Address allocating = 0x40000000;
    constexpr emulator::Address coherent = 0x80000000;
    if ((caching & cached_by_gpu) != 0) return allocating;
    return board.alias == allocating ? coherent : board.alias;
}

}  // namespace

int Vcsm::control(std::uint32_t number, Fields& fields) {
    switch (number) {
        case allocate_block:
            return allocate(fields);
        case lock:
        case unlock:
        case free_block:
        case flush:
        case invalidate:
        case size_of_handle:
        case check_handle:
            return control_block(number, fields);
        case handle_of_address:
        case address_of_handle:
        case gpu_handle_of_address:
        case gpu_handle_of_handle:
        case bus_address_of_handle:
            return look_up(number, fields);
        case clean_or_invalidate:
        case clean_or_invalidate_2d:
            maintain_caches(bytes_in_list(number, fields));
            return 0;
        default:
            pi_.warn("unsupported", fmt::format("the VCSM request {:#x} is not simulated", number));
            return EINVAL;
    }
}

std::optional<emulator::Address> Vcsm::map(std::uint64_t handle, std::uint64_t size, std::uint64_t user_address) {
    Block* block = with_handle(handle);
    if (block == nullptr || size > block->size) return std::nullopt;
    block->user_address = user_address;
    return emulator::physical(block->bus_address);
}

int Vcsm::allocate(Fields& fields) {
    const std::uint64_t size = (std::uint64_t{fields[0]} * fields[1] + page_bytes - 1) / page_bytes * page_bytes;
    const std::uint32_t caching = fields[2];
    const auto start = size < emulator::Memory::capacity ? pi_.allocate(size, page_bytes) : std::nullopt;
    if (!start) return ENOMEM;
    // A handle is also the offset at which the block is mapped, so its address serves.
    blocks_[*start] = {*start, *start | alias_for(caching, pi_.board()), static_cast<std::uint32_t>(size), caching};
    fields[11] = *start;
    return 0;
}

int Vcsm::control_block(std::uint32_t number, Fields& fields) {
    const Block* block = with_handle(fields[0]);
    if (block == nullptr) return EINVAL;
    if (number == lock || number == check_handle) fields[1] = block->user_address;
    if (number == size_of_handle) fields[1] = block->size;
    if (number == flush || number == invalidate) maintain_caches(cached_bytes(fields[1], fields[2]));
    if (number == check_handle) {
        fields[2] = block->size;
        fields[3] = block->caching;
    }
    if (number == free_block) {
        pi_.release(block->bus_address);
        blocks_.erase(fields[0]);
    }
    return 0;
}

int Vcsm::look_up(std::uint32_t number, Fields& fields) {
    const bool by_address = number == handle_of_address || number == gpu_handle_of_address;
    const Block* block = by_address ? mapped_at(fields[2]) : with_handle(fields[1]);
    if (block == nullptr) return EINVAL;
    fields[1] = block->handle;
    fields[2] = number == bus_address_of_handle ? block->bus_address : block->user_address;
    fields[3] = block->size;
    return 0;
}

std::uint64_t Vcsm::bytes_in_list(std::uint32_t number, const Fields& fields) {
    std::uint64_t bytes = 0;
    if (number == clean_or_invalidate) {
        for (std::size_t at = 0; at < 32; at += 4) {
            if (fields[at] != 0) bytes += cached_bytes(fields[at + 2], fields[at + 3]);
        }
        return bytes;
    }
    // Each block is a 16-bit operation, a 16-bit count of rows, a pointer, and the size and pitch of a row.
    for (std::size_t i = 0; i < (fields[0] & 0xff) && i < most_2d_blocks; ++i) {
        const std::span block = std::span(fields).subspan((BOARD_VCSM_HEADER_BYTES + i * BOARD_VCSM_BLOCK_BYTES) / 4);
        if ((block[0] & 0xffff) != 0) bytes += cached_bytes(block[2], std::uint64_t{block[0] >> 16} * block[4]);
    }
    return bytes;
}

std::uint64_t Vcsm::cached_bytes(std::uint64_t user_address, std::uint64_t bytes) {
    const Block* block = mapped_at(user_address);
    return block != nullptr && (block->caching & cached_by_arm) != 0 ? std::min<std::uint64_t>(bytes, block->size) : 0;
}

void Vcsm::maintain_caches(std::uint64_t bytes) {
    if (bytes != 0) pi_.wait(runtime::cache_maintenance_seconds(pi_.board(), bytes));
}

Vcsm::Block* Vcsm::with_handle(std::uint64_t handle) {
    const auto found = blocks_.find(handle);
    return found == blocks_.end() ? nullptr : &found->second;
}

Vcsm::Block* Vcsm::mapped_at(std::uint64_t user_address) {
    for (auto& [handle, block] : blocks_) {
        if (block.user_address != 0 && user_address - block.user_address < block.size) return &block;
    }
    return nullptr;
}

}  // namespace qpulab::board
