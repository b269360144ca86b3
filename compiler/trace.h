#pragma once

// What a compilation did, pass by pass, for the debugger.

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "isa/debug_info.h"
#include "support/error.h"

namespace qpulab::mir {
struct Function;
}

namespace qpulab::compiler {

/// Machine IR as the register allocator is given it, with a row for each phi and instruction.
struct UnallocatedCode {
    struct Row {
        std::string label;  ///< Of the block that starts here.
        std::string text;
        isa::SourceLine line;
    };

    struct Value {
        /// It is live as each of the rows `begin` to `end - 1` is about to run.
        struct Segment {
            std::uint32_t begin = 0;
            std::uint32_t end = 0;
            bool only_for_masks = false;
        };

        std::uint32_t number = 0;
        std::string variable;
        std::uint32_t definition = 0;
        std::vector<std::uint32_t> uses;
        std::vector<Segment> segments;
    };

    std::vector<Row> rows;
    std::vector<Value> values;
    std::uint32_t registers = 0;  ///< That the allocator can give out.
};

/// Is filled in by a compilation of one kernel whose Options::trace points to it.
class Trace {
public:
    struct Remark {
        SourcePosition position;
        std::string message;
    };

    struct Step {
        std::string ir;  ///< After the pass. The choices that `select` makes have none of their own.
        std::vector<Remark> remarks;
    };

    struct Variant {
        std::map<std::string, Step, std::less<>> steps;  ///< By the name of the pass.
        UnallocatedCode unallocated;
    };

    std::vector<Variant> variants;

    // All variants are selected, one after another, before the code of any is generated.
    void note_ir(std::string_view pass, std::string ir) { step(pass).ir = std::move(ir); }
    void note_remarks(std::string_view pass, const std::vector<Remark>& remarks);
    void note_selected(std::string_view pass, std::string ir);
    void start_generating();
    void note_unallocated(const mir::Function& function);

private:
    Step& step(std::string_view pass);

    /// The next variant, as far as it is selected. It shares the steps that are not run again with the one before.
    Variant selecting_;
    std::set<std::string, std::less<>> run_again_;
    std::size_t generated_ = 0;
};

}  // namespace qpulab::compiler
