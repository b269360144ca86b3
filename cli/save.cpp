#include "cli/save.h"

#include <fmt/core.h>

#include "runtime/launch/pictures.h"
#include "runtime/run.h"
#include "support/files.h"

namespace qpulab::cli {
namespace {

void save_pictures(const Request& request, const OutputGuard& guard, const runtime::LaunchFile& launch,
                   const std::vector<runtime::Buffer>& buffers) {
    const bool is_png = request.save_as == "png";
    const std::vector<runtime::Drawing> drawings = runtime::draw_buffers(launch, buffers);
    const auto path_of = [&](std::size_t i) {
        const char* netpbm = drawings[i].picture.channels == 1 ? ".pgm" : ".ppm";
        return runtime::saved_path(buffers[i], *request.save_folder).replace_extension(is_png ? ".png" : netpbm);
    };
    for (std::size_t i = 0; i < buffers.size(); ++i) guard.check(path_of(i));
    create_folder(*request.save_folder);
    for (std::size_t i = 0; i < buffers.size(); ++i) {
        const auto& [picture, stretched] = drawings[i];
        write_file(path_of(i), is_png ? runtime::encode_png(picture) : runtime::encode_netpbm(picture));
        if (!stretched) continue;
        print_message(
            format_message({path_of(i).string()}, "note",
                           fmt::format("black is {:g} and white is {:g}\n", stretched->first, stretched->second)));
    }
}

}  // namespace

void save(const Request& request, const OutputGuard& guard, const runtime::LaunchFile& launch,
          const std::vector<runtime::Buffer>& buffers) {
    if (request.save_as.value_or("npy") != "npy") {
        save_pictures(request, guard, launch, buffers);
        return;
    }
    for (const runtime::Buffer& buffer : buffers) guard.check(runtime::saved_path(buffer, *request.save_folder));
    runtime::save_buffers(buffers, *request.save_folder);
}

}  // namespace qpulab::cli
