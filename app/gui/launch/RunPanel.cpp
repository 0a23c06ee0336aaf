#include "gui/launch/RunPanel.h"

#include "gui/state/Wording.h"

#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

namespace fuelscope::gui {

RunPanel::RunPanel(Session& session, Runner& runner, const Appearance& appearance)
    : m_session(session), m_runner(runner), m_appearance(appearance), m_form(new LaunchForm(session, runner)),
      m_button(new QPushButton), m_headline(plainLabel()), m_detail(plainLabel()), m_figures(new QFormLayout),
      m_buffers(new BufferView) {
    QFont bold = font();
    bold.setBold(true);
    m_headline->setFont(bold);
    m_headline->setObjectName("runHeadline");
    m_detail->setObjectName("runDetail");
    m_figures->setVerticalSpacing(2);
    m_figures->setHorizontalSpacing(12);

    auto* content = new QWidget;
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins(6, 6, 6, 6);
    layout->addWidget(m_form);
    layout->addWidget(m_button);
    layout->addWidget(m_headline);
    layout->addWidget(m_detail);
    layout->addLayout(m_figures);
    layout->addWidget(m_buffers, 1);
    layout->addStretch();
    setWidget(content);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setFocusProxy(m_button);

    connect(m_button, &QPushButton::clicked, this, [this] {
        if (m_runner.isRunning())
            m_runner.cancel();
        else
            Q_EMIT requested();
    });
    connect(&runner, &Runner::changed, this, &RunPanel::showState);
    connect(&runner, &Runner::devicesChanged, this, &RunPanel::showState);
    connect(&session, &Session::built, this, &RunPanel::showState);
    connect(&appearance, &Appearance::changed, this, &RunPanel::showState);
    showState();
}

void RunPanel::launch() {
    if (const Result<void> committed = m_form->commit(); committed) {
        m_runner.start();
    } else {
        m_runner.refuse(committed.error());
    }
}

void RunPanel::showVerdict(const QString& headline, const QString& detail, const QColor& colour) {
    QPalette colours;
    if (colour.isValid())
        colours.setColor(QPalette::WindowText, colour);
    m_headline->setPalette(colours);
    m_headline->setText(headline);
    m_headline->setVisible(!headline.isEmpty());
    m_detail->setText(detail);
    m_detail->setVisible(!detail.isEmpty());
}

void RunPanel::showState() {
    const auto& outcome = m_runner.outcome();
    const auto& devices = m_runner.devices();
    m_button->setText(m_runner.isRunning() ? tr("Cancel") : tr("▶ Run"));
    m_button->setEnabled(m_runner.isRunning() || m_form->isEnabled());
    m_buffers->setResult(outcome ? outcome->value_or(nullptr) : nullptr);
    while (m_figures->rowCount() > 0)
        m_figures->removeRow(0);

    if (m_runner.isRunning())
        showVerdict(tr("Running…"), {}, {});
    else if (outcome && *outcome)
        showResult(***outcome);
    else if (outcome && outcome->error().kind == ErrorKind::Cancelled)
        showVerdict(tr("Cancelled"), {}, {});
    else if (outcome)
        showVerdict(tr("Cannot run"), errorText(outcome->error()), m_appearance.bad());
    else if (devices && !*devices)
        showVerdict({}, errorText(devices->error()), {});
    else
        showVerdict({},
                    m_form->isEnabled() ? tr("Runs the kernel plain and metered, on equal inputs.")
                                        : tr("There is no kernel to run."),
                    {});
}

void RunPanel::showResult(const run::RunResult& result) {
    if (result.status != run::Status::Ok) {
        const QStringList headlines{{}, tr("Out of fuel"), tr("Fault"), tr("Timed out")};
        return showVerdict(headlines[std::to_underlying(result.status)], toQt(result.message), m_appearance.bad());
    }
    QStringList doubts;
    if (!result.buffersMatch())
        doubts << tr("Atomics, races and clocks can make buffers differ between any two launches.");
    if (!result.stable)
        doubts << tr("Fuel or signature changed between launches, so the kernel's path is not fixed.");
    showVerdict(result.buffersMatch() ? tr("✓ Metered buffers equal the plain ones")
                                      : tr("Metered and plain buffers differ"),
                doubts.join(' '), result.buffersMatch() ? m_appearance.good() : m_appearance.bad());

    const auto add = [this](const QString& name, const QString& value, const QString& tip = {}) {
        QLabel* label = plainLabel(value);
        label->setAccessibleName(name);
        label->setToolTip(plainToolTip(tip));
        label->setWordWrap(false);
        label->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
        m_figures->addRow(name, label);
    };
    const auto limit = m_session.project().meter.fuelLimit;
    add(tr("Fuel"), numberText(*result.fuel));
    if (limit && *limit > 0)
        add(tr("Of the limit"), percentText(static_cast<double>(*result.fuel) / static_cast<double>(*limit)));
    add(tr("Signature"), toQt(hex64(*result.signature)));
    for (const auto& [name, form] : {std::pair{tr("Plain"), &result.plain}, {tr("Metered"), &result.metered}})
        add(name, tr("%1 ms, %2 registers").arg(form->median(), 0, 'f', 3).arg(form->registers),
            tr("The median of %1 launches, which spread over %2 ms. Occupancy %3.")
                .arg(form->milliseconds.size())
                .arg(form->spread(), 0, 'f', 4)
                .arg(percentText(form->occupancy)));
    add(tr("Overhead"), QString("%1×").arg(result.overhead(), 0, 'f', 2) +
                            (result.blockCounts.empty() ? QString() : tr(", with profiling")));
}

} // namespace fuelscope::gui
