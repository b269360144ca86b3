#pragma once

// What every pass over machine IR has in common.

#include <string>
#include <utility>
#include <vector>

#include "compiler/mir/function.h"

namespace qpulab::mir {

enum class Changed : bool { no, yes };

[[nodiscard]] constexpr Changed changed_if(bool changed) { return changed ? Changed::yes : Changed::no; }

/// What a pass did, or why it could not.
struct Remark {
    isa::SourceLine line;
    std::string message;
};

class Remarks {
public:
    void add(const Origin& origin, std::string message) { remarks_.push_back({origin.line, std::move(message)}); }
    [[nodiscard]] const std::vector<Remark>& all() const { return remarks_; }

private:
    std::vector<Remark> remarks_;
};

}  // namespace qpulab::mir
