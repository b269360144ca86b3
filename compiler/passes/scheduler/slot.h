#pragma once

// One machine instruction while the scheduler fills it. It may read one register of each file, and none that the
// instruction before has written; every other operand has to be in an accumulator. A variable is given one only when a
// read needs that, and then for all the time since it was written, if one has been free that long.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/passes/scheduler/file_split.h"
#include "compiler/passes/scheduler/steps.h"

namespace qpulab::passes {

/// What a schedule has done with a variable so far. A position counts steps as they are issued, from 1.
struct VariableState {
    FileSplit::Member member = 0;
    bool may_take_accumulator = false;
    bool is_uniform = false;
    bool is_live_out = false;
    bool is_in_r4 = false;
    std::uint32_t reads_left = 0;
    std::int32_t last_deadline = 0;  ///< Of its readers.
    std::uint32_t born_at = 0;       ///< The position of its first write.
    std::int32_t written_in = -2;    ///< The slot of its latest.
};

struct Accumulator {
    std::uint32_t index = 0;
    VariableId holder = no_variable;
    std::uint32_t free_from = 0;  ///< A position.
};

/// r3 and r5 come last, since `lower` may turn out to need them.
using Accumulators = std::array<Accumulator, 5>;
inline constexpr Accumulators free_accumulators{{{0}, {1}, {2}, {3}, {5}}};

/// The parts of a machine instruction that steps take, other than the ports of the files.
struct Demand {
    std::uint8_t add_alu = 0;
    std::uint8_t mul_alu = 0;
    std::uint8_t alus = 0;
    std::uint8_t units = 0;
    bool signal = false;
    bool immediate = false;

    [[nodiscard]] static Demand of(const Step& step);
    [[nodiscard]] bool fits() const {
        return add_alu <= 1 && mul_alu <= 1 && alus <= 2 && units <= 1 && !(signal && immediate);
    }
    [[nodiscard]] Demand operator+(Demand other) const {
        other.add_alu += add_alu;
        other.mul_alu += mul_alu;
        other.alus += alus;
        other.units += units;
        other.signal |= signal;
        other.immediate |= immediate;
        return other;
    }
};

class Slot {
public:
    struct Context {
        const std::vector<VariableState>& variables;
        const FileSplit& split;
        std::int32_t slot = 0;
    };

    enum class Fit : std::uint8_t {
        yes,
        full,      ///< The ALU, the signal or the way to the units is taken.
        too_soon,  ///< An operand cannot be read yet.
        no_ports,  ///< The files cannot deliver the operands, or take the results.
    };

    explicit Slot(const Accumulators& accumulators) : accumulators_(accumulators) {}

    /// A quick test, which `add` repeats.
    [[nodiscard]] bool has_room_for(const Demand& demand) const { return (taken_ + demand).fits(); }
    /// Changes nothing unless it fits.
    Fit add(const Step& step, std::int32_t deadline, const Context& context);
    /// Gives an accumulator to what this slot writes, until its last read.
    bool reserve(VariableId variable, const Context& context);

    [[nodiscard]] bool holds(VariableId variable) const;
    /// Call once VariableState::reads_left no longer counts the reads of the steps so far.
    void forget_mentions() { mentions_ = {}; }

    /// Records which operands, and which results, have to be in different files.
    void commit(FileSplit& split) const;
    [[nodiscard]] const Accumulators& accumulators() const { return accumulators_; }

private:
    /// A use of a file's port.
    struct Access {
        VariableId variable = no_variable;
        std::uint32_t constant = 0;
        FileSplit::Member member = 0;
        bool is_stream = false;  ///< Either file will do.

        bool operator==(const Access&) const = default;
    };

    template <typename T, std::size_t capacity>
    class ShortList {
    public:
        void push_back(const T& item) { items_[size_++] = item; }
        void remove(std::size_t index) { items_[index] = items_[--size_]; }
        [[nodiscard]] std::span<const T> items() const { return std::span(items_).first(size_); }

    private:
        std::array<T, capacity> items_{};
        std::size_t size_ = 0;
    };

    Fit add_read(const mir::Operand& operand, VariableId variable, const Context& context);
    Fit add_reads(const Step& step, const Context& context);
    bool claim(VariableId variable, const Context& context);
    bool fit_reads(const Context& context);
    bool fit_writes(const Context& context);

    Accumulators accumulators_;
    ShortList<Access, 5> reads_;
    ShortList<Access, 5> writes_;
    ShortList<VariableId, 8> mentions_;  ///< One for each operand, in whatever register.
    std::int32_t deadline_ = 0;
    Demand taken_;
};

}  // namespace qpulab::passes
