// ThreadSanitizer cannot see the locks inside a Qt that was built without it. In such a build, these definitions take
// the place of Qt's, tell it where work passes from one thread to another, and then call Qt's own.

#include <QCoreApplication>
#include <QThreadPool>

#include <dlfcn.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void __tsan_acquire(void* channel);
extern "C" void __tsan_release(void* channel);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace {

char postedCalls = 0;

template <typename Function>
Function* ofQt(const char* mangledName) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, mangledName));
}

class Relay : public QRunnable {
public:
    Relay(QThreadPool* pool, QRunnable* work) : m_pool(pool), m_work(work) {}

    void run() override {
        __tsan_acquire(this);
        m_work->run();
        if (m_work->autoDelete())
            delete m_work;
        __tsan_release(m_pool);
    }

private:
    QThreadPool* m_pool;
    QRunnable* m_work;
};

const bool watchesPostedCalls =
    QInternal::registerCallback(QInternal::EventNotifyCallback, [](void** receiverAndEvent) {
        if (static_cast<QEvent*>(receiverAndEvent[1])->type() == QEvent::MetaCall)
            __tsan_acquire(&postedCalls);
        return false;
    });

} // namespace

void QThreadPool::start(QRunnable* runnable, int priority) {
    auto* relay = new Relay(this, runnable);
    __tsan_release(relay);
    ofQt<void(QThreadPool*, QRunnable*, int)>("_ZN11QThreadPool5startEP9QRunnablei")(this, relay, priority);
}

bool QThreadPool::waitForDone(QDeadlineTimer deadline) {
    const bool done =
        ofQt<bool(QThreadPool*, QDeadlineTimer)>("_ZN11QThreadPool11waitForDoneE14QDeadlineTimer")(this, deadline);
    __tsan_acquire(this);
    return done;
}

bool QMetaObject::invokeMethodImpl(QObject* object, QtPrivate::QSlotObjectBase* slotObj, Qt::ConnectionType type,
                                   qsizetype parameterCount, const void* const* params, const char* const* names,
                                   const QtPrivate::QMetaTypeInterface* const* metaTypes) {
    __tsan_release(&postedCalls);
    return ofQt<bool(QObject*, void*, Qt::ConnectionType, qsizetype, decltype(params), decltype(names),
                     decltype(metaTypes))>(
        "_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeExPKPKvPKPKcPKPK"
        "NS2_18QMetaTypeInterfaceE")(object, slotObj, type, parameterCount, params, names, metaTypes);
}
