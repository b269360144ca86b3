#include "runtime/capture/capture_file.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>

#include "support/error.h"
#include "support/format_version.h"

namespace qpulab::runtime {
namespace {

constexpr std::string_view magic = "QCAP";
constexpr std::uint32_t version = 1;

std::uint32_t checksum(std::string_view bytes) {
    return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

struct Writer {
    std::string file{magic};

    template <typename Number>
    void put(Number number) {
        file.append(reinterpret_cast<const char*>(&number), sizeof number);
    }

    void put_bytes(std::string_view bytes) {
        put<std::uint32_t>(bytes.size());
        file += bytes;
    }
};

struct Reader {
    std::string_view rest;
    const std::string& path;

    void require(bool condition) const {
        if (!condition) throw InputError({path}, "the capture is damaged or cut short");
    }

    std::string_view take(std::size_t size) {
        require(size <= rest.size());
        const std::string_view taken = rest.substr(0, size);
        rest.remove_prefix(size);
        return taken;
    }

    template <typename Number>
    Number get() {
        Number number{};
        take(sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
        return number;
    }

    std::string get_bytes() { return std::string(take(get<std::uint32_t>())); }
};

/// A setting that this release lacks is passed over, and one that the file lacks keeps its default.
emulator::Board read_board(Reader& reader) {
    emulator::Board board{.name = reader.get_bytes()};
    const auto known = emulator::settings(board);
    for (auto count = reader.get<std::uint32_t>(); count != 0; --count) {
        const std::string key = reader.get_bytes();
        const auto value = reader.get<double>();
        if (std::ranges::any_of(known, [&](const auto& setting) { return setting.first == key; })) {
            emulator::change_setting(board, key, value);
        }
    }
    return board;
}

Action read_action(Reader& reader) {
    Action action{static_cast<Action::Kind>(reader.get<std::uint8_t>()), reader.get<std::uint32_t>(),
                  reader.get<std::uint64_t>(), reader.get_bytes()};
    reader.require(action.kind >= Action::Kind::allocate && action.kind <= Action::Kind::power_on);
    return action;
}

}  // namespace

std::size_t Capture::launch_count() const {
    return std::ranges::count(actions, Action::Kind::end_launch, &Action::kind);
}

std::size_t stored_size(const Action& action) {
    return sizeof action.kind + sizeof action.address + sizeof action.value + sizeof(std::uint32_t) +
           action.bytes.size();
}

std::string to_capture_file(const Capture& capture) {
    Writer writer;
    writer.put(version);
    writer.put_bytes(capture.program);
    writer.put_bytes(capture.board.name);
    const auto settings = emulator::settings(capture.board);
    writer.put<std::uint32_t>(settings.size());
    for (const auto& [key, value] : settings) {
        writer.put_bytes(key);
        writer.put(value);
    }
    writer.put<std::uint8_t>(capture.options.timed ? 1 : 0);
    writer.put<std::uint8_t>(capture.options.qpus);
    writer.put<std::uint64_t>(capture.options.max_cycles);
    for (const Action& action : capture.actions) {
        writer.put(action.kind);
        writer.put(action.address);
        writer.put(action.value);
        writer.put_bytes(action.bytes);
    }
    writer.put(checksum(writer.file));
    return std::move(writer.file);
}

Capture parse_capture_file(std::string_view file, const std::string& path) {
    if (!file.starts_with(magic)) throw InputError({path}, "this is not a capture");
    Reader reader{file.substr(magic.size()), path};
    if (const auto fault = version_fault("capture", reader.get<std::uint32_t>(), version))
        throw InputError({path}, *fault);
    const std::size_t checksum_size = sizeof(std::uint32_t);
    reader.require(reader.rest.size() >= checksum_size);
    reader.rest.remove_suffix(checksum_size);
    Reader trailer{file.substr(file.size() - checksum_size), path};
    reader.require(trailer.get<std::uint32_t>() == checksum(file.substr(0, file.size() - checksum_size)));

    Capture capture{.program = reader.get_bytes(), .board = read_board(reader)};
    capture.options = {.timed = reader.get<std::uint8_t>() != 0,
                       .qpus = reader.get<std::uint8_t>(),
                       .max_cycles = reader.get<std::uint64_t>()};
    reader.require(capture.options.qpus >= 1 && capture.options.qpus <= emulator::qpu_count);
    while (!reader.rest.empty()) capture.actions.push_back(read_action(reader));
    return capture;
}

}  // namespace qpulab::runtime
