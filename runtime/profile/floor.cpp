#include "runtime/profile/floor.h"

#include <cmath>

#include "emulator/observer.h"
#include "isa/instruction.h"
#include "runtime/profile/arithmetic.h"

namespace qpulab::profile {
namespace {

/// The bytes of the buffers that a launch must fetch and must store. What it reads back after writing is not among
/// them.
class Footprint : public emulator::Observer {
public:
    explicit Footprint(const std::vector<emulator::Region>& buffers) {
        for (const emulator::Region& buffer : buffers) {
            buffers_.push_back({buffer.start, std::vector<bool>(buffer.size), std::vector<bool>(buffer.size)});
        }
    }

    void read_uniform(const emulator::Site& /*site*/, Address address) override { touch(address, word_bytes, false); }

    void looked_up(const emulator::Site& /*site*/, unsigned /*tmu*/, const emulator::Lanes& addresses,
                   Cycle /*ready*/) override {
        for (const Address address : addresses) touch(address & ~(word_bytes - 1), word_bytes, false);
    }

    void started_transfer(const emulator::Site& /*site*/, const emulator::Transfer& transfer, Cycle /*done*/) override {
        for (unsigned row = 0; row < transfer.rows(); ++row) {
            touch(transfer.address(row), transfer.row_bytes(), transfer.direction() == emulator::Direction::write);
        }
    }

    std::uint64_t bytes_read = 0;
    std::uint64_t bytes_written = 0;

private:
    static constexpr std::uint32_t word_bytes = 4;

    struct Marks {
        Address start = 0;
        std::vector<bool> touched;
        std::vector<bool> written;
    };

    void touch(Address address, std::uint32_t size, bool writes) {
        for (Marks& buffer : buffers_) {
            const std::size_t first = emulator::physical(address) - buffer.start;
            for (std::size_t byte = first; byte < std::min(first + size, buffer.touched.size()); ++byte) {
                (writes ? bytes_written : bytes_read) += (writes ? buffer.written : buffer.touched)[byte] ? 0 : 1;
                buffer.touched[byte] = true;
                if (writes) buffer.written[byte] = true;
            }
        }
    }

    std::vector<Marks> buffers_;
};

void add_arithmetic(Floor& floor, const Subject& subject, const emulator::Results& results,
                    const runtime::Report& report) {
    const std::vector<OwnWork> work = find_own_work(subject.variant);
    const double useful = std::min(subject.occupancy, report.lanes_in_mask.value_or(1));
    const auto count = [&](bool OwnWork::* unit) {
        std::uint64_t executed = 0;
        for (const emulator::InstructionResults& instruction : results.instructions) {
            const std::size_t index = (instruction.address - subject.code) / isa::instruction_bytes;
            if (index < work.size() && work[index].*unit) executed += instruction.executed;
        }
        return std::llround(static_cast<double>(executed) * useful);
    };
    floor.add_operations = count(&OwnWork::add);
    floor.mul_operations = count(&OwnWork::mul);
    floor.sfu_operations = count(&OwnWork::sfu);

    const unsigned slices = (subject.qpus + emulator::qpus_per_slice - 1) / emulator::qpus_per_slice;
    const auto alus = static_cast<double>(std::max(floor.add_operations, floor.mul_operations) * emulator::slot_clocks);
    const double sfus = report.timed ? static_cast<double>(floor.sfu_operations) * report.board.timing.sfu_clocks : 0;
    floor.arithmetic = std::llround(std::max(alus / subject.qpus, sfus / slices));
}

void add_memory(Floor& floor, const emulator::Board& board) {
    const auto time = [](std::uint64_t bytes, double rate) {
        return rate > 0 ? std::llround(static_cast<double>(bytes) / rate) : 0;
    };
    floor.bandwidth = measure_bandwidth(board);
    floor.memory =
        std::max({time(floor.bytes_read, floor.bandwidth.read), time(floor.bytes_written, floor.bandwidth.write),
                  time(floor.bytes_read + floor.bytes_written, floor.bandwidth.both)});
}

}  // namespace

Bound find_bound(const Subject& subject, const runtime::Report& report) {
    Footprint footprint(subject.buffers);
    const emulator::Results results = subject.run({.observer = &footprint}).results();
    Floor floor{.bytes_read = footprint.bytes_read, .bytes_written = footprint.bytes_written};
    add_arithmetic(floor, subject, results, report);
    if (report.timed) add_memory(floor, report.board);
    return {limit_of(results.instructions_executed() * emulator::slot_clocks, results.stalls()), floor};
}

}  // namespace qpulab::profile
