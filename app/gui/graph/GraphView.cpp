#include "gui/graph/GraphView.h"

#include <QKeyEvent>

#include <cmath>

namespace fuelscope::gui {

GraphView::GraphView() {
    setScene(&m_scene);
    setAccessibleName(tr("Control-flow graph"));
    setFrameShape(QFrame::NoFrame);
    setDragMode(ScrollHandDrag);
    setTransformationAnchor(AnchorUnderMouse);
    setRenderHint(QPainter::Antialiasing);
}

void GraphView::setGraph(const std::string& svg, const std::vector<std::uint32_t>& blocks) {
    m_boxes.clear();
    if (!svg.empty() && m_picture.load(QByteArray::fromStdString(svg))) {
        for (const std::uint32_t block : blocks) {
            const QString id = QString("B%1").arg(block);
            m_boxes[block] = m_picture.transformForElement(id).mapRect(m_picture.boundsOnElement(id));
        }
        setSceneRect(m_picture.viewBoxF());
    }
    viewport()->update();
}

void GraphView::mark(std::uint32_t block) {
    m_marked = block;
    if (m_boxes.contains(block))
        ensureVisible(m_boxes[block], 30, 30);
    viewport()->update();
}

void GraphView::zoomBy(double factor) {
    const double wanted = std::clamp(transform().m11() * factor, 0.03, 6.0) / transform().m11();
    scale(wanted, wanted);
}

void GraphView::fit(double smallest) {
    constexpr double largest = 1.4;
    const QSizeF room = maximumViewportSize().shrunkBy({4, 4, 4, 4});
    const double factor = std::clamp(std::min(room.width() / sceneRect().width(), room.height() / sceneRect().height()),
                                     smallest, largest);
    setTransform(QTransform::fromScale(factor, factor));
}

void GraphView::drawBackground(QPainter* painter, const QRectF& /*area*/) {
    if (!m_boxes.empty())
        m_picture.render(painter, m_picture.viewBoxF());
}

void GraphView::drawForeground(QPainter* painter, const QRectF& /*area*/) {
    if (!m_boxes.contains(m_marked))
        return;
    painter->setPen(QPen(palette().highlight(), 2.5));
    painter->drawRoundedRect(m_boxes[m_marked], 11, 11);
}

void GraphView::wheelEvent(QWheelEvent* event) {
    if (event->modifiers().testFlag(Qt::ControlModifier))
        zoomBy(std::pow(1.0015, event->angleDelta().y()));
    else
        QGraphicsView::wheelEvent(event);
}

void GraphView::mousePressEvent(QMouseEvent* event) {
    QGraphicsView::mousePressEvent(event);
    const QPointF point = mapToScene(event->pos());
    if (const auto hit = std::ranges::find_if(m_boxes, [&](const auto& box) { return box.second.contains(point); });
        hit != m_boxes.end())
        Q_EMIT picked(hit->first);
}

void GraphView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (m_boxes.contains(m_marked) && m_boxes[m_marked].contains(mapToScene(event->pos())))
        Q_EMIT activated();
}

void GraphView::keyPressEvent(QKeyEvent* event) {
    const auto next = m_boxes.upper_bound(m_marked);
    const auto current = m_boxes.lower_bound(m_marked);
    if (event->key() == Qt::Key_Plus || event->key() == Qt::Key_Equal || event->key() == Qt::Key_Minus)
        zoomBy(event->key() == Qt::Key_Minus ? 0.8 : 1.25);
    else if (event->key() == Qt::Key_Down && next != m_boxes.end())
        Q_EMIT picked(next->first);
    else if (event->key() == Qt::Key_Up && current != m_boxes.begin())
        Q_EMIT picked(std::prev(current)->first);
    else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        Q_EMIT activated();
    else
        QGraphicsView::keyPressEvent(event);
}

} // namespace fuelscope::gui
