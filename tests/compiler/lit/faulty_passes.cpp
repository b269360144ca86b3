// Passes that are wrong on purpose, for `qpulab bisect` and the verifier to find.

#include <cstdlib>
#include <stdexcept>

#include "compiler/plugin.h"

namespace {

using namespace qpulab::mir;

Changed subtract_instead(Function& function, Remarks& /*remarks*/) {
    for (Block& block : function.blocks) {
        for (Instruction& instruction : block.instructions) {
            if (instruction.opcode == Opcode::fadd) instruction.opcode = Opcode::fsub;
        }
    }
    return Changed::yes;
}

Changed forget_the_end(Function& function, Remarks& /*remarks*/) {
    function.blocks.back().instructions.pop_back();
    return Changed::yes;
}

Changed throw_an_error(Function& /*function*/, Remarks& /*remarks*/) { throw std::runtime_error("no idea"); }

Changed give_up(Function& /*function*/, Remarks& /*remarks*/) { std::abort(); }

constexpr int only_when_enabled = 4;

}  // namespace

extern "C" const qpulab::Plugin qpulab_plugin{{
    {.name = "subtract-instead", .summary = "Changes results", .after = "predicate", .run = subtract_instead},
    {.name = "forget-the-end", .summary = "Breaks the IR", .after = "predicate", .level = 3, .run = forget_the_end},
    {.name = "throws", .summary = "Throws", .after = "predicate", .level = only_when_enabled, .run = throw_an_error},
    {.name = "aborts", .summary = "Aborts", .after = "predicate", .level = only_when_enabled, .run = give_up},
}};
