#pragma once

#include "gui/state/Session.h"

namespace fuelscope::gui {

/// Owns the GPU: lists the devices, and launches what the session has built. It only ever launches when asked.
class Runner : public QObject {
    Q_OBJECT
public:
    using Outcome = Result<std::shared_ptr<const run::RunResult>>;

    explicit Runner(Session& session);

    /// Nothing while they are being looked for.
    const std::optional<Result<std::vector<run::DeviceInfo>>>& devices() const { return m_devices; }
    int device() const { return m_device; }
    void setDevice(int device);

    /// If a build is under way, it waits for that.
    void start();
    void cancel();
    /// Shows why a run could not even be asked for.
    void refuse(Error error);
    bool isRunning() const { return m_waitsForBuild || m_launch.isRunning(); }
    /// The last run of the current build.
    const std::optional<Outcome>& outcome() const { return m_outcome; }
    const run::Launch& lastLaunch() const { return m_lastLaunch; }

Q_SIGNALS:
    void devicesChanged();
    void changed();

private:
    void finish(Outcome outcome);

    Session& m_session;
    std::optional<Result<std::vector<run::DeviceInfo>>> m_devices;
    int m_device = 0;
    bool m_waitsForBuild = false;
    std::optional<Outcome> m_outcome;
    run::Launch m_lastLaunch;
    worker::Worker m_worker;
    LatestJob m_search;
    LatestJob m_launch;
};

} // namespace fuelscope::gui
