#include "emulator/vpm.h"

#include <cstring>

namespace qpulab::emulator {
namespace {

constexpr unsigned run_bytes = sizeof(Lanes);

/// The low bits of a setup's address that choose a half or a byte.
constexpr unsigned part_bits(const isa::VpmSetup& setup) {
    return setup.size == isa::VpmSize::bits8 ? 2 : setup.size == isa::VpmSize::bits16 ? 1 : 0;
}

constexpr VpmRun whole_vector(const isa::VpmSetup& setup) {
    const unsigned index = (setup.address >> part_bits(setup)) % vpm_rows;
    return setup.horizontal ? VpmRun{.y = index} : VpmRun{.y = index & 48, .x = index & 15, .vertical = true};
}

/// Where a lane's half or byte lies in the 16 words of a vector.
struct Field {
    unsigned word;
    unsigned shift;
    std::uint32_t mask;
};

constexpr Field field_of(const isa::VpmSetup& setup, unsigned lane) {
    const unsigned parts = 1U << part_bits(setup);
    const unsigned bits = 32 >> part_bits(setup);
    const unsigned part = setup.address & (parts - 1);
    const unsigned element = setup.laned ? lane * parts + part : part * lane_count + lane;
    return {element >> part_bits(setup), (element & (parts - 1)) * bits, ~0U >> (32 - bits)};
}

void step(isa::VpmSetup& setup) { setup.address = (setup.address + setup.stride) & 255; }

constexpr bool is_row_of_words(const isa::VpmSetup& setup) { return setup.horizontal && part_bits(setup) == 0; }

constexpr bool is_whole_row(const VpmRun& run) { return !run.vertical && run.x == 0 && run.words >= lane_count; }

}  // namespace

VpmRun words_of(const isa::VpmSetup& setup) {
    VpmRun run = whole_vector(setup);
    if (!setup.laned) {
        (run.vertical ? run.y : run.x) += field_of(setup, 0).word;
        run.words >>= part_bits(setup);
    }
    return run;
}

Vpm::Vpm(const Timing& timing) : port_time_(duration(timing.vpm_port_clocks)) {
    for (unsigned word = 0; word < vpm_rows * lane_count; ++word) {
        rows_[word / lane_count][word % lane_count] = word * 0x9e3779b1 + 0xdeadbeef;
    }
}

Lanes Vpm::gather(const VpmRun& run) const {
    if (is_whole_row(run)) return rows_[run.row(0)];
    Lanes words{};
    for (unsigned word = 0; word < std::min(run.words, lane_count); ++word) {
        words[word] = rows_[run.row(word)][run.column(word)];
    }
    return words;
}

void Vpm::scatter(const VpmRun& run, const Lanes& words) {
    if (is_whole_row(run)) {
        if (run.row(0) < user_rows) rows_[run.row(0)] = words;
        return;
    }
    for (unsigned word = 0; word < std::min(run.words, lane_count); ++word) {
        if (run.row(word) < user_rows) rows_[run.row(word)][run.column(word)] = words[word];
    }
}

Lanes Vpm::read_parts(const isa::VpmSetup& setup) const {
    const Lanes words = gather(whole_vector(setup));
    Lanes lanes;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const Field field = field_of(setup, lane);
        lanes[lane] = words[field.word] >> field.shift & field.mask;
    }
    return lanes;
}

void Vpm::write_parts(const isa::VpmSetup& setup, const Lanes& lanes) {
    Lanes words = gather(whole_vector(setup));
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const auto [word, shift, mask] = field_of(setup, lane);
        words[word] = (words[word] & ~(mask << shift)) | (lanes[lane] & mask) << shift;
    }
    scatter(whole_vector(setup), words);
}

Lanes Vpm::read_vector(isa::VpmSetup& setup) const {
    const isa::VpmSetup current = setup;
    step(setup);
    if (is_row_of_words(current)) return rows_[current.address % vpm_rows];
    return part_bits(current) == 0 ? gather(whole_vector(current)) : read_parts(current);
}

void Vpm::write_vector(isa::VpmSetup& setup, const Lanes& lanes) {
    if (is_row_of_words(setup)) {
        if (setup.address % vpm_rows < user_rows) rows_[setup.address % vpm_rows] = lanes;
    } else if (part_bits(setup) == 0) {
        scatter(whole_vector(setup), lanes);
    } else {
        write_parts(setup, lanes);
    }
    step(setup);
}

void Vpm::read_bytes(const VpmRun& run, unsigned offset, std::span<std::byte> bytes) const {
    const Lanes words = gather(run);
    const auto source = std::as_bytes(std::span(words));
    for (; !bytes.empty(); offset = 0) {
        const std::size_t size = std::min<std::size_t>(bytes.size(), run_bytes - offset);
        std::memcpy(bytes.data(), &source[offset], size);
        bytes = bytes.subspan(size);
    }
}

void Vpm::write_bytes(const VpmRun& run, std::span<const std::byte> bytes) {
    Lanes words = gather(run);
    const auto target = std::as_writable_bytes(std::span(words));
    std::memcpy(target.data(), bytes.data(), std::min(bytes.size(), target.size()));
    scatter(run, words);
}

}  // namespace qpulab::emulator
