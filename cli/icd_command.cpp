#include "cli/commands.h"
#include "cli/installation.h"
#include "support/error.h"

namespace qpulab::cli {

int locate_icd(const Request& /*request*/) {
    const std::filesystem::path library = private_libraries() / "libqpulab_opencl.so";
    if (!std::filesystem::exists(library)) throw InputError({library.string()}, "the OpenCL device is not built");
    print(library.string() + '\n');
    return success;
}

}  // namespace qpulab::cli
