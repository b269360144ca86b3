#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "emulator/types.h"

namespace qpulab::emulator {

/// Memory that the host has set aside. An access outside every region is diagnosed.
struct Region {
    std::string name;
    Address start = 0;  ///< Physical.
    std::uint32_t size = 0;
};

/// The GPU's 1 GiB of physical memory. Every function takes any alias of an address, and no address can reach
/// outside the simulated space. Memory starts as zeros; a copy shares its pages until either side writes one.
class Memory {
public:
    static constexpr std::uint32_t capacity = 1U << 30;

    /// allocate() returns addresses with bits 31:30 of `alias`.
    explicit Memory(Address alias = 0) : alias_(alias & ~(capacity - 1)) {}

    /// Memory that lives in the caller's `mapping`, which must outlive it and stands at `start`. Both are multiples
    /// of 64. Copies share the mapping. Outside it, reads give zeros and writes are dropped.
    Memory(std::span<std::byte> mapping, Address start, Address alias = 0);

    /// Adds a region at the lowest free address, `clearance` bytes from its neighbours so that an overrun is seen,
    /// and returns its bus address. Throws InputError when there is no room.
    Address allocate(std::string name, std::uint64_t size, std::uint32_t alignment = 4096,
                     std::uint32_t clearance = line_bytes);

    /// Adds a region where the caller says. Throws InputError if it overlaps another or lies outside memory.
    void add_region(std::string name, Address start, std::uint64_t size);

    /// Forgets the region that starts at `start`, if there is one. The bytes stay.
    void release(Address start);

    /// In order of address.
    [[nodiscard]] const std::vector<Region>& regions() const { return regions_; }

    /// The first region that holds any of these bytes.
    [[nodiscard]] const Region* region_at(Address address, std::uint32_t size = 1) const;

    /// The address, and where it lies in or beside the nearest region: for messages.
    [[nodiscard]] std::string describe(Address address) const;

    void read(Address address, std::span<std::byte> bytes) const;
    void write(Address address, std::span<const std::byte> bytes);

    [[nodiscard]] std::uint32_t read_word(Address address) const;
    void write_word(Address address, std::uint32_t word);

    /// The 64 bytes of the cache line that holds `address`. Valid until the next write.
    [[nodiscard]] const std::byte* line(Address address) const;

    /// How much of the host's memory it takes, beyond the pages that it shares with a copy.
    [[nodiscard]] std::size_t bytes_beyond(const Memory& copy) const;

private:
    static constexpr std::uint32_t page_bytes = 1U << 16;
    using Page = std::array<std::byte, page_bytes>;

    [[nodiscard]] std::byte* writable_line(Address address);

    Address alias_;
    std::vector<Region> regions_;
    std::vector<std::shared_ptr<Page>> pages_;
    std::span<std::byte> mapping_;
    Address mapping_start_ = 0;
};

}  // namespace qpulab::emulator
