#pragma once

#include <cstdint>
#include <vector>

#include "compiler/mir/operand.h"

namespace qpulab::mir {

/// A set of values whose operations cost the same however many values the function has.
class ValueSet {
public:
    explicit ValueSet(ValueId value_count) : position_(value_count, absent) {}

    [[nodiscard]] bool contains(ValueId value) const { return position_[value] != absent; }
    [[nodiscard]] std::size_t size() const { return members_.size(); }
    [[nodiscard]] const std::vector<ValueId>& members() const { return members_; }

    /// Says whether it was new.
    bool insert(ValueId value) {
        if (contains(value)) return false;
        position_[value] = members_.size();
        members_.push_back(value);
        return true;
    }

    /// Says whether it was there.
    bool erase(ValueId value) {
        if (!contains(value)) return false;
        members_[position_[value]] = members_.back();
        position_[members_.back()] = position_[value];
        members_.pop_back();
        position_[value] = absent;
        return true;
    }

    void assign(const std::vector<ValueId>& values) {
        for (const ValueId member : members_) position_[member] = absent;
        members_.clear();
        for (const ValueId value : values) insert(value);
    }

private:
    static constexpr std::uint32_t absent = UINT32_MAX;

    std::vector<std::uint32_t> position_;
    std::vector<ValueId> members_;
};

}  // namespace qpulab::mir
