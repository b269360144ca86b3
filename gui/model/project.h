#pragma once

#include <QObject>
#include <atomic>
#include <memory>
#include <optional>

#include "runtime/debug/activity.h"
#include "runtime/debug/messages.h"
#include "runtime/debug/pipeline.h"
#include "runtime/debug/survey.h"
#include "runtime/debug/worker.h"

namespace qpulab::gui {

/// The launch that is open: its latest build, and what other threads have found out about that so far.
class Project : public QObject {
    Q_OBJECT

public:
    template <typename T>
    using Shared = std::shared_ptr<const T>;

    struct Measured {
        Shared<debug::Build> build;
        Shared<debug::Survey> survey;
    };

    /// Each is empty until it is known. They belong to one build, and go with it.
    struct Findings : Measured {
        Shared<debug::LifeChart> lives;
        Shared<debug::Pipeline> pipeline;
        Shared<debug::Activity> overview;
        Shared<debug::Activity> detail;
        std::vector<debug::PassWorth> worths;
    };

    void open(const debug::Request& request);
    /// A build that fails leaves the one before in place.
    void rebuild(const debug::Request& request);

    [[nodiscard]] const std::optional<debug::Request>& request() const { return request_; }
    [[nodiscard]] const Shared<debug::Build>& build() const { return findings_.build; }
    [[nodiscard]] const Findings& findings() const { return findings_; }
    /// Of the latest attempt to build.
    [[nodiscard]] const std::vector<debug::Message>& messages() const { return messages_; }
    [[nodiscard]] bool is_building() const { return is_building_; }
    [[nodiscard]] bool has_failed() const { return has_failed_; }
    /// Whether nothing that was asked for is still being worked out.
    [[nodiscard]] bool is_idle() const { return *jobs_ == 0; }
    [[nodiscard]] debug::Cycle surveyed_cycles() const { return surveyed_cycles_; }
    /// Makes do with a survey of the launch so far.
    void stop_surveying() { has_surveyed_enough_ = true; }
    /// Of the latest build before this one that ran to its end.
    [[nodiscard]] std::optional<debug::Cycle> previous_cycles() const { return previous_cycles_; }

    // These cost too much to find unasked. To ask again costs nothing.
    void want_pipeline();
    void want_worths();
    void want_overview();
    void want_detail(debug::Cycle begin, debug::Cycle end);

    [[nodiscard]] const Measured& baseline() const { return baseline_; }
    void set_baseline(Measured baseline);

signals:
    void opened();
    /// A build has started, succeeded or failed.
    void status_changed();
    void built();
    void surveyed();
    /// Anything else has been found, or the baseline has changed.
    void found_more();

private:
    /// Runs a function on the window's thread, unless the result is out of date by then.
    using Deliver = std::function<void(std::function<void()>)>;
    using Job = std::function<void(const std::stop_token&, const Deliver&)>;

    void post(debug::Worker& worker, const std::string& tag, std::function<bool()> is_current, Job job);
    /// For a job about the present build.
    void analyse(debug::Worker& worker, const std::string& tag, Job job);
    void accept(Findings findings);
    void start_survey();
    void record(const std::string& tag, debug::Cycle begin, debug::Cycle end, Shared<debug::Activity> Findings::* into);

    std::optional<debug::Request> request_;
    Findings findings_;
    Measured baseline_;
    std::vector<debug::Message> messages_;
    std::optional<debug::Cycle> previous_cycles_;
    std::shared_ptr<debug::History> history_;  ///< The surveyor's.
    struct {
        bool pipeline = false;
        bool worths = false;
        bool overview = false;
    } asked_;
    unsigned attempts_ = 0;
    bool is_building_ = false;
    bool has_failed_ = false;
    std::shared_ptr<std::atomic<int>> jobs_ = std::make_shared<std::atomic<int>>();
    std::atomic<debug::Cycle> surveyed_cycles_ = 0;
    std::atomic<bool> has_surveyed_enough_ = false;

    // Last, so that their threads end first.
    debug::Worker compiler_;
    debug::Worker surveyor_;
    debug::Worker weigher_;
};

}  // namespace qpulab::gui
