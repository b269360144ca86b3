#include "gui/model/project.h"

#include <utility>

namespace qpulab::gui {
namespace {

constexpr std::size_t survey_history_budget = std::size_t{128} << 20;

}  // namespace

void Project::post(debug::Worker& worker, const std::string& tag, std::function<bool()> is_current, Job job) {
    // A job counts until it is dropped, or all that it delivered has arrived.
    ++*jobs_;
    const std::shared_ptr<void> counted(nullptr, [jobs = jobs_](void*) { --*jobs; });
    const Deliver deliver = [this, counted, is_current = std::move(is_current)](std::function<void()> use) {
        QMetaObject::invokeMethod(
            this,
            [counted, is_current, use = std::move(use)] {
                if (is_current()) use();
            },
            Qt::QueuedConnection);
    };
    worker.post(
        [this, deliver, job = std::move(job)](const std::stop_token& token) {
            try {
                job(token, deliver);
            } catch (const std::exception& error) {
                deliver([this, messages = debug::messages_of(error)] {
                    messages_ = messages;
                    has_failed_ = true;
                    is_building_ = false;
                    emit status_changed();
                });
            }
        },
        tag);
}

void Project::analyse(debug::Worker& worker, const std::string& tag, Job job) {
    post(worker, tag, [this, subject = build()] { return subject == build(); }, std::move(job));
}

void Project::open(const debug::Request& request) {
    request_ = request;
    messages_.clear();
    has_failed_ = false;
    emit opened();
    accept({});
    previous_cycles_.reset();
    rebuild(request);
}

void Project::rebuild(const debug::Request& request) {
    request_ = request;
    is_building_ = true;
    post(
        compiler_, "build", [this, attempt = ++attempts_] { return attempt == attempts_; },
        [this, request](const std::stop_token&, const Deliver& deliver) {
            Findings findings{{debug::make_build(request)}};
            findings.lives = std::make_shared<debug::LifeChart>(
                debug::chart_allocated(findings.build->variant, findings.build->code));
            deliver([this, findings] {
                messages_ = debug::parse_messages(findings.build->warnings);
                is_building_ = has_failed_ = false;
                accept(findings);
                emit status_changed();
            });
        });
    emit status_changed();
}

void Project::accept(Findings findings) {
    if (findings_.survey && findings_.survey->is_whole) previous_cycles_ = findings_.survey->report.results.cycles;
    findings_ = std::move(findings);
    asked_ = {};
    surveyor_.interrupt();
    weigher_.interrupt();
    if (build()) start_survey();
    emit built();
}

void Project::start_survey() {
    surveyed_cycles_ = 0;
    has_surveyed_enough_ = false;
    history_ = std::make_shared<debug::History>(build()->start, survey_history_budget);
    analyse(surveyor_, "survey",
            [this, subject = build(), history = history_](const std::stop_token& token, const Deliver& deliver) {
                auto survey = debug::survey(*subject, *history, token, [&](debug::Cycle now) {
                    surveyed_cycles_ = now;
                    return !has_surveyed_enough_;
                });
                if (!survey) return;
                deliver([this, found = std::make_shared<debug::Survey>(std::move(*survey))] {
                    findings_.survey = found;
                    emit surveyed();
                });
            });
}

void Project::want_pipeline() {
    if (!build() || std::exchange(asked_.pipeline, true)) return;
    analyse(compiler_, "trace", [this, subject = build()](const std::stop_token& token, const Deliver& deliver) {
        auto pipeline = debug::trace_pipeline(*subject, token);
        if (token.stop_requested()) return;
        deliver([this, found = std::make_shared<debug::Pipeline>(std::move(pipeline).value_or(debug::Pipeline{}))] {
            findings_.pipeline = found;
            emit found_more();
        });
    });
}

void Project::want_worths() {
    if (!findings_.survey || std::exchange(asked_.worths, true)) return;
    analyse(weigher_, "weigh", [this, subject = build()](const std::stop_token& token, const Deliver& deliver) {
        debug::weigh_passes(
            *subject,
            [&](const debug::PassWorth& worth) {
                deliver([this, worth] {
                    findings_.worths.push_back(worth);
                    emit found_more();
                });
            },
            token);
    });
}

void Project::want_overview() {
    if (!findings_.survey || std::exchange(asked_.overview, true)) return;
    record("overview", 0, findings_.survey->report.results.cycles, &Findings::overview);
}

void Project::want_detail(debug::Cycle begin, debug::Cycle end) {
    if (findings_.survey) record("detail", begin, end, &Findings::detail);
}

void Project::record(const std::string& tag, debug::Cycle begin, debug::Cycle end,
                     Shared<debug::Activity> Findings::* into) {
    analyse(surveyor_, tag,
            [this, history = history_, begin, end, into](const std::stop_token& token, const Deliver& deliver) {
                auto activity = debug::Activity::record(*history, begin, end, token);
                if (!activity) return;
                deliver([this, into, found = std::make_shared<debug::Activity>(std::move(*activity))] {
                    findings_.*into = found;
                    emit found_more();
                });
            });
}

void Project::set_baseline(Measured baseline) {
    baseline_ = std::move(baseline);
    emit found_more();
}

}  // namespace qpulab::gui
