//! Decides which of the services' tasks run, and in what order.
//!
//! tokio wakes a `watch` channel's waiters in an order that cannot be seeded. So every wake is held
//! here and passed on in an order of the seed's choosing. A task whose process is dead gets no more
//! turns and runs no destructor, as after `kill -9`.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    future::poll_fn,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    task::{Poll, Wake, Waker},
};

use boxman_ledger::simulated::{GATES, Gate, scheduled};
use parking_lot::Mutex;
use tokio::task::JoinHandle;

use crate::{Check, world::World};

/// Hundreds of times what a run takes. Virtual time stands still while anything spins.
const MOST_TURNS: usize = 2_000_000;

thread_local! {
    /// The process whose task is running, and so the owner of any task that it starts.
    static RUNNING: RefCell<Weak<Life>> = const { RefCell::new(Weak::new()) };
}

#[derive(Default)]
pub(crate) struct Scheduler {
    woken: Mutex<BTreeMap<u64, Waker>>,
    dispatcher: Mutex<Option<Waker>>,
    tasks: AtomicU64,
}

/// Whether a process's tasks may run.
pub(crate) struct Life {
    scheduler: Arc<Scheduler>,
    is_dead: AtomicBool,
    /// While it is frozen, the tasks that have missed a turn.
    frozen: Mutex<Option<Vec<Waker>>>,
    /// What happens after so many more turns.
    fuse: Mutex<Option<(u32, Blow)>>,
}

type Blow = Box<dyn FnOnce() + Send>;

struct Task {
    number: u64,
    scheduler: Arc<Scheduler>,
    tokio: Waker,
}

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.scheduler.woken.lock().entry(self.number).or_insert_with(|| self.tokio.clone());
        if let Some(dispatcher) = self.scheduler.dispatcher.lock().take() {
            dispatcher.wake();
        }
    }
}

impl Scheduler {
    /// Takes charge of this thread's services, and passes wakes on for as long as the run lasts.
    pub fn start(world: Arc<World>) {
        GATES.set(Some(gate));
        let mut turns = 0;
        tokio::spawn(poll_fn(move |context| {
            *world.scheduler.dispatcher.lock() = Some(context.waker().clone());
            let woken = std::mem::take(&mut *world.scheduler.woken.lock());
            let mut woken = Vec::from_iter(woken.into_values());
            turns += woken.len();
            if turns > MOST_TURNS {
                world.judge(Err(Check::Alarm.failed("a task spins without waiting")));
                return Poll::Ready(());
            }
            world.random(|random| random.shuffle(&mut woken));
            woken.into_iter().for_each(Waker::wake);
            Poll::Pending
        }));
    }

    pub fn stop() {
        GATES.set(None);
    }
}

fn gate() -> Gate {
    let life = RUNNING.with_borrow(Weak::upgrade).expect("only a process starts a service's task");
    let (number, mut own) = (life.scheduler.tasks.fetch_add(1, Relaxed), None);
    Box::new(move |tokio| {
        let task = || Task { number, scheduler: life.scheduler.clone(), tokio: tokio.clone() };
        let own = own.get_or_insert_with(|| Waker::from(Arc::new(task())));
        life.may_run(own).then(|| own.clone())
    })
}

impl Life {
    pub fn new(scheduler: Arc<Scheduler>) -> Arc<Self> {
        let (is_dead, frozen, fuse) = Default::default();
        Arc::new(Self { scheduler, is_dead, frozen, fuse })
    }

    pub fn spawn<T: Send + 'static>(
        self: &Arc<Self>,
        task: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        let running = RUNNING.replace(Arc::downgrade(self));
        let task = tokio::spawn(scheduled(task));
        RUNNING.set(running);
        task
    }

    fn may_run(self: &Arc<Self>, task: &Waker) -> bool {
        let burnt = self.fuse.lock().take_if(|(turns, _)| {
            *turns = turns.saturating_sub(1);
            *turns == 0
        });
        if let Some((_, blow)) = burnt {
            blow();
        }
        if let Some(missed) = &mut *self.frozen.lock() {
            missed.push(task.clone());
            return false;
        }
        RUNNING.set(Arc::downgrade(self));
        !self.is_dead()
    }

    pub fn after_turns(&self, turns: u32, blow: impl FnOnce() + Send + 'static) {
        *self.fuse.lock() = Some((turns, Box::new(blow)));
    }

    pub fn is_dead(&self) -> bool {
        self.is_dead.load(Relaxed)
    }

    /// False if it had ended already.
    pub fn end(&self) -> bool {
        self.fuse.lock().take();
        !self.is_dead.swap(true, Relaxed)
    }

    pub fn freeze(&self) {
        self.frozen.lock().get_or_insert_default();
    }

    pub fn thaw(&self) {
        let missed = self.frozen.lock().take();
        missed.into_iter().flatten().for_each(Waker::wake);
    }
}
