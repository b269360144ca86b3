#include "runtime/bench/shards.h"

#include <fmt/core.h>

#include <map>

#include "runtime/bench/document.h"
#include "runtime/words.h"
#include "support/error.h"

namespace qpulab::bench {
namespace {

struct Part {
    std::string file;
    Results contents;
};

Results interleave(std::vector<Part>& parts) {
    const Part& first = parts.front();
    std::map<std::uint32_t, Part*> by_index;
    std::size_t longest = 0;
    for (Part& part : parts) {
        const auto [other, is_new] = by_index.emplace(part.contents.shard.index, &part);
        if (!is_new) {
            throw InputError({part.file},
                             fmt::format("this is shard {}, as is '{}'", other->first, other->second->file));
        }
        longest = std::max(longest, part.contents.results.size());
    }
    for (std::uint32_t index = 1; index <= first.contents.shard.count; ++index) {
        if (!by_index.contains(index)) {
            throw InputError(fmt::format("shard {}/{} is missing", index, first.contents.shard.count));
        }
    }
    Results whole{.conditions = first.contents.conditions};
    for (std::size_t round = 0; round < longest; ++round) {
        for (const auto& [index, part] : by_index) {
            if (round < part->contents.results.size())
                whole.results.push_back(std::move(part->contents.results[round]));
        }
    }
    return whole;
}

Results concatenate(std::vector<Part>& parts) {
    Results whole{.conditions = parts.front().contents.conditions};
    std::map<std::string, std::string> files_by_name;
    for (Part& part : parts) {
        if (part.contents.conditions != whole.conditions) whole.conditions = "various conditions";
        for (Result& result : part.contents.results) {
            const auto [other, is_new] = files_by_name.emplace(result.name(), part.file);
            if (!is_new)
                throw InputError({part.file}, fmt::format("'{}' is also in '{}'", other->first, other->second));
            whole.results.push_back(std::move(result));
        }
    }
    return whole;
}

}  // namespace

Shard parse_shard(const std::string& text) {
    const std::vector<std::string> parts = runtime::split(text, "/");
    const Shard shard{runtime::parse_decimal<std::uint32_t>(parts.front()).value_or(0),
                      runtime::parse_decimal<std::uint32_t>(parts.back()).value_or(0)};
    if (parts.size() != 2 || shard.index < 1 || shard.index > shard.count) {
        throw InputError(fmt::format("--shard takes I/N, with I from 1 to N, not '{}'", text));
    }
    return shard;
}

Results merge_files(const std::vector<std::string>& files) {
    std::vector<Part> parts;
    parts.reserve(files.size());
    for (const std::string& file : files) {
        const Results& read = parts.emplace_back(Part{file, read_results(file)}).contents;
        const Part& first = parts.front();
        if (read.plan != first.contents.plan || read.shard.count != first.contents.shard.count) {
            throw InputError({file}, fmt::format("this is not a shard of the same run as '{}': their launches, options "
                                                 "or numbers of shards differ",
                                                 first.file));
        }
    }
    return parts.at(0).contents.shard.count > 1 ? interleave(parts) : concatenate(parts);
}

}  // namespace qpulab::bench
