#include "emulator/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>

#include "support/error.h"

namespace qpulab::emulator {
namespace {

/// Address 0 disables a uniform stream, and a null pointer should be outside every region.
constexpr std::uint64_t lowest_allocation = 0x10000;

constexpr std::array<std::byte, line_bytes> zero_line{};

std::uint64_t end_of(const Region& region) { return std::uint64_t{region.start} + region.size; }

auto first_ending_after(const std::vector<Region>& regions, Address start) {
    return std::ranges::partition_point(regions, [&](const Region& region) { return end_of(region) <= start; });
}

/// Calls `visit` with each part of a span that lies in one line.
void for_each_line(Address address, auto bytes, auto visit) {
    while (!bytes.empty()) {
        const std::size_t size = std::min<std::size_t>(bytes.size(), line_bytes - address % line_bytes);
        visit(address, bytes.first(size));
        bytes = bytes.subspan(size);
        address += size;
    }
}

}  // namespace

Memory::Memory(std::span<std::byte> mapping, Address start, Address alias) : Memory(alias) {
    if (mapping.empty() || mapping.size() % line_bytes != 0 || start % line_bytes != 0 ||
        mapping.size() > capacity - physical(start)) {
        throw std::logic_error("a mapping must be whole cache lines within the GPU's memory");
    }
    mapping_ = mapping;
    mapping_start_ = physical(start);
}

Address Memory::allocate(std::string name, std::uint64_t size, std::uint32_t alignment, std::uint32_t clearance) {
    const std::uint64_t unit = std::bit_ceil(std::uint64_t{alignment});
    const auto aligned = [&](std::uint64_t address) { return (address + unit - 1) & ~(unit - 1); };
    const std::uint64_t limit = mapping_.empty() ? capacity : mapping_start_ + mapping_.size();
    std::uint64_t start = aligned(std::max<std::uint64_t>(lowest_allocation, mapping_start_));
    for (const Region& region : regions_) {
        if (start + clearance <= region.start && size <= region.start - clearance - start) break;
        start = std::max(start, aligned(end_of(region) + clearance));
    }
    if (start >= limit || size > limit - start) {
        throw InputError(fmt::format("the GPU's memory has no room for '{}', which needs {} bytes", name, size));
    }
    add_region(std::move(name), static_cast<Address>(start), size);
    return static_cast<Address>(start) | alias_;
}

void Memory::add_region(std::string name, Address start, std::uint64_t size) {
    start = physical(start);
    if (size > capacity - start) throw InputError(fmt::format("'{}' does not fit in the GPU's memory", name));
    const auto next = first_ending_after(regions_, start);
    if (next != regions_.end() && next->start < start + size) {
        throw InputError(fmt::format("'{}' overlaps '{}' in the GPU's memory", name, next->name));
    }
    regions_.insert(next, {std::move(name), start, static_cast<std::uint32_t>(size)});
}

void Memory::release(Address start) {
    std::erase_if(regions_, [&](const Region& region) { return region.start == physical(start); });
}

const Region* Memory::region_at(Address address, std::uint32_t size) const {
    const auto region = first_ending_after(regions_, physical(address));
    const bool overlaps = region != regions_.end() && region->start < std::uint64_t{physical(address)} + size;
    return overlaps && region->size != 0 ? &*region : nullptr;
}

std::string Memory::describe(Address address) const {
    constexpr std::uint64_t nearby = 1 << 19;
    const Address place = physical(address);
    const auto next = first_ending_after(regions_, place);
    if (next != regions_.end() && next->start <= place) {
        return fmt::format("{:#010x} (byte {} of '{}')", address, place - next->start, next->name);
    }
    const std::uint64_t before = next == regions_.end() ? nearby : next->start - place;
    const std::uint64_t after = next == regions_.begin() ? nearby : place - end_of(next[-1]);
    if (std::min(before, after) >= nearby) return fmt::format("{:#010x}", address);
    if (before < after)
        return fmt::format("{:#010x} ({} byte{} before '{}')", address, before, before == 1 ? "" : "s", next->name);
    return fmt::format("{:#010x} (byte {} of '{}', which has {})", address, place - next[-1].start, next[-1].name,
                       next[-1].size);
}

const std::byte* Memory::line(Address address) const {
    const Address start = physical(address) & ~(line_bytes - 1);
    if (!mapping_.empty()) {
        return start - mapping_start_ < mapping_.size() ? &mapping_[start - mapping_start_] : zero_line.data();
    }
    const std::size_t page = start / page_bytes;
    return page < pages_.size() && pages_[page] ? &(*pages_[page])[start % page_bytes] : zero_line.data();
}

std::size_t Memory::bytes_beyond(const Memory& copy) const {
    std::size_t bytes = std::span(pages_).size_bytes();
    for (std::size_t index = 0; index < pages_.size(); ++index) {
        if (pages_[index] && (index >= copy.pages_.size() || pages_[index] != copy.pages_[index])) bytes += page_bytes;
    }
    return bytes;
}

std::byte* Memory::writable_line(Address address) {
    const Address start = physical(address) & ~(line_bytes - 1);
    if (!mapping_.empty())
        return start - mapping_start_ < mapping_.size() ? &mapping_[start - mapping_start_] : nullptr;
    const std::size_t index = start / page_bytes;
    if (index >= pages_.size()) pages_.resize(index + 1);
    std::shared_ptr<Page>& page = pages_[index];
    if (page.use_count() != 1) page = page ? std::make_shared<Page>(*page) : std::make_shared<Page>();
    return &(*page)[start % page_bytes];
}

void Memory::read(Address address, std::span<std::byte> bytes) const {
    for_each_line(address, bytes, [&](Address at, std::span<std::byte> part) {
        std::memcpy(part.data(), line(at) + at % line_bytes, part.size());
    });
}

void Memory::write(Address address, std::span<const std::byte> bytes) {
    for_each_line(address, bytes, [&](Address at, std::span<const std::byte> part) {
        if (std::byte* target = writable_line(at)) std::memcpy(target + at % line_bytes, part.data(), part.size());
    });
}

std::uint32_t Memory::read_word(Address address) const {
    std::uint32_t word = 0;
    read(address, std::as_writable_bytes(std::span(&word, 1)));
    return word;
}

void Memory::write_word(Address address, std::uint32_t word) { write(address, std::as_bytes(std::span(&word, 1))); }

}  // namespace qpulab::emulator
