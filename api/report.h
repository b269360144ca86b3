#pragma once

#include "qpulab/emulator.h"
#include "runtime/report/report.h"

namespace qpulab::api {

[[nodiscard]] Report public_report(const runtime::Report& report);

}  // namespace qpulab::api
