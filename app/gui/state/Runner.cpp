#include "gui/state/Runner.h"

namespace fuelscope::gui {

Runner::Runner(Session& session) : m_session(session) {
    m_search.start([this](const std::stop_token& stop) { return m_worker.devices(stop); },
                   [this](Result<std::vector<run::DeviceInfo>> devices) {
                       m_devices = std::move(devices);
                       Q_EMIT devicesChanged();
                   });
    connect(&session, &Session::opened, this, [this] { m_waitsForBuild = false; });
    connect(&session, &Session::built, this, [this] {
        m_launch.cancel();
        m_outcome.reset();
        if (std::exchange(m_waitsForBuild, false))
            start();
        Q_EMIT changed();
    });
}

void Runner::setDevice(int device) {
    m_device = device;
    m_session.setDevice(device);
}

void Runner::start() {
    m_waitsForBuild = m_session.isBuilding();
    if (!m_waitsForBuild && m_session.snapshot()) {
        m_outcome.reset();
        m_lastLaunch = m_session.project().launch;
        m_launch.start(
            [this, snapshot = m_session.snapshot(), launch = m_session.project().launch,
             device = m_device](const std::stop_token& stop) -> Outcome {
                run::RunJob job = FS_TRY(run::prepareRun(snapshot->analysis, snapshot->metered, launch));
                job.device = device;
                job.returnsWholeBuffers = true;
                return std::make_shared<run::RunResult>(FS_TRY(m_worker.run(std::move(job), stop)));
            },
            [this](Outcome outcome) { finish(std::move(outcome)); });
    }
    Q_EMIT changed();
}

void Runner::cancel() {
    if (isRunning())
        refuse(cancelled().error());
}

void Runner::refuse(Error error) {
    m_waitsForBuild = false;
    m_launch.cancel();
    finish(std::unexpected(std::move(error)));
}

void Runner::finish(Outcome outcome) {
    // The counts of a run that was cut short would pass for the whole.
    if (outcome)
        m_session.setProfile((*outcome)->status == run::Status::Ok ? (*outcome)->blockCounts
                                                                   : std::vector<std::uint64_t>());
    m_outcome = std::move(outcome);
    Q_EMIT changed();
}

} // namespace fuelscope::gui
