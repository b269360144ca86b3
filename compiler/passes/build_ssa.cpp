#include "compiler/passes/build_ssa.h"

#include "compiler/mir/clean_up.h"
#include "compiler/mir/ssa.h"

namespace qpulab::passes {

using namespace mir;

Changed build_ssa(Function& function, Remarks& /*remarks*/) {
    rename_into_ssa(function);
    function.stage = Stage::ssa;
    propagate_values(function);
    remove_dead_code(function);
    simplify_control_flow(function);
    return Changed::yes;
}

}  // namespace qpulab::passes
