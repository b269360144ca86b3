#pragma once

#include <QCommandLineParser>

#include "runtime/debug/build.h"

namespace qpulab::gui {

/// The options of `qpulab-gui`. It needs no display, so that --help works anywhere. Whatever reads a value throws
/// InputError.
class CommandLine {
public:
    explicit CommandLine(const QStringList& words);

    [[nodiscard]] bool has(const QString& option) const { return parser_.isSet(option); }
    [[nodiscard]] QString text(const QString& option) const { return parser_.value(option); }
    [[nodiscard]] QString file() const { return parser_.positionalArguments().value(0); }
    [[nodiscard]] QString help() const { return parser_.helpText(); }

    [[nodiscard]] std::uint64_t number(const QString& option, std::uint64_t least, std::uint64_t most) const;

    /// The first name is the default.
    template <typename Enum>
    [[nodiscard]] Enum choice(const QString& option, const std::vector<std::string>& names) const {
        return static_cast<Enum>(index_of_choice(option, names));
    }

    /// With no path.
    [[nodiscard]] debug::Request request() const;

private:
    [[nodiscard]] std::vector<std::string> values(const QString& option) const;
    /// One value may name several, between commas.
    [[nodiscard]] std::vector<std::string> passes(const QString& option) const;
    [[nodiscard]] std::size_t index_of_choice(const QString& option, const std::vector<std::string>& names) const;

    QCommandLineParser parser_;
};

}  // namespace qpulab::gui
