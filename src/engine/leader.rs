//! The leader: turns committed writes into epochs, publishes a snapshot after each, and starts
//! refits and checkpoints on threads of their own.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, after, bounded, never, select};

use super::board::Board;
use super::dataflow::Reading;
use super::refit::{Refit, due_in, refit};
use super::saver::Saver;
use super::tracker::Tracker;
use super::vital;
use crate::Result;
use crate::clicks::Click;
use crate::id::PairId;
use crate::label::Lessons;
use crate::parallel::{Work, give_way};
use crate::text::Matcher;
use crate::view::{Encoding, Position, Snapshot};

/// While writes keep coming, an epoch gathers them for this long.
const GATHERING: Duration = Duration::from_millis(100);

/// What the leader is told, in the order of the log.
pub enum Command {
    /// A write begins. Nothing is published until every one that has begun has ended.
    Begin,
    /// Editions come or go.
    Read(Vec<Reading>),
    /// Clicks come or are taken back.
    Click(Vec<Click>),
    /// The watchlist changes.
    Watch(Arc<Matcher>),
    /// The labels change.
    Teach(Arc<Lessons>),
    /// The encoder has results.
    Encoded(Vec<Encoding>),
    /// Everything up to this position has been told.
    Reached(Position),
    /// A write ends.
    End,
    /// Reply when everything told so far is counted.
    Count(Sender<()>),
    /// Reply with a snapshot of everything told so far.
    Publish(Sender<Arc<Snapshot>>),
    /// As `Publish`, with the links whose evidence has changed since this was last asked.
    Touched(Sender<(Arc<Snapshot>, Vec<PairId>)>),
    /// Refit, on a snapshot no older than now, and reply when it is published.
    Refit(Sender<()>),
    /// Save a checkpoint and reply.
    Save(Sender<Result<()>>),
}

/// How the leader behaves when nothing asks for anything.
#[derive(Clone)]
pub struct Habits {
    /// Publish, refit and save unasked. Otherwise the leader only counts until somebody waits,
    /// and a refit that is due then spares it the incremental assignment.
    pub background: bool,
    /// Whether a refit may start because it is due.
    pub refits: bool,
    /// Each background refit waits for a message here before it finishes.
    #[cfg(test)]
    pub refit_gate: Option<Receiver<()>>,
}

impl Default for Habits {
    fn default() -> Self {
        Self {
            background: true,
            refits: true,
            #[cfg(test)]
            refit_gate: None,
        }
    }
}

/// The leader thread's state.
pub struct Leader {
    tracker: Tracker,
    board: Arc<Board>,
    habits: Habits,
    open_writes: usize,
    is_awaited: bool,
    readers: Vec<Sender<Arc<Snapshot>>>,
    lookout: Option<Sender<(Arc<Snapshot>, Vec<PairId>)>>,
    /// Those who wait for the next refit, and for the running one.
    refit_waiters: [Vec<Sender<()>>; 2],
    running: Option<Receiver<Refit>>,
    finished: Option<Refit>,
    saver: Saver,
}

impl Leader {
    /// A leader that publishes to `board`.
    pub fn new(tracker: Tracker, board: Arc<Board>, saver: Saver, habits: Habits) -> Self {
        let (refit_waiters, running, finished) = Default::default();
        Self {
            tracker,
            board,
            habits,
            open_writes: 0,
            is_awaited: false,
            readers: Vec::new(),
            lookout: None,
            refit_waiters,
            running,
            finished,
            saver,
        }
    }

    /// Follows `commands` until they end. A refit that is still running then is abandoned.
    pub fn run(mut self, commands: &Receiver<Command>) {
        self.follow(commands).unwrap_or_else(|error| self.board.note_end(&error));
        self.saver.finish();
    }

    fn follow(&mut self, commands: &Receiver<Command>) -> Result<()> {
        let mut alarm = never();
        loop {
            select! {
                recv(commands) -> command => {
                    let Ok(command) = command else { return Ok(()) };
                    let start = Instant::now();
                    self.obey(command)?;
                    while (self.open_writes > 0 || start.elapsed() < GATHERING) && let Ok(command) = commands.try_recv() {
                        self.obey(command)?;
                    }
                }
                recv(self.running.as_ref().unwrap_or(&never())) -> refit => {
                    (self.running, self.finished) = (None, refit.ok());
                }
                recv(self.tracker.life()) -> _ => self.tracker.recover()?,
                recv(alarm) -> _ => {}
            }
            let advances = self.open_writes == 0
                && (self.habits.background || std::mem::take(&mut self.is_awaited));
            alarm = if advances { self.advance()?.map_or_else(never, after) } else { never() };
        }
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        self.is_awaited |= matches!(
            command,
            Command::Publish(_) | Command::Touched(_) | Command::Refit(_) | Command::Save(_)
        );
        match command {
            Command::Publish(reply) => self.readers.push(reply),
            Command::Count(reply) => {
                self.tracker.count()?;
                reply.send(()).ok();
            }
            Command::Touched(reply) => self.lookout = Some(reply),
            Command::Begin => self.open_writes += 1,
            Command::Read(readings) => self.tracker.read(readings)?,
            Command::Click(clicks) => self.tracker.click(&clicks)?,
            Command::Watch(matcher) => self.tracker.watch(matcher)?,
            Command::Teach(lessons) => self.tracker.snapshot.lessons = lessons,
            Command::Encoded(encodings) => self.tracker.encode(encodings),
            Command::Reached(position) => self.tracker.snapshot.position = position,
            Command::End => self.open_writes -= 1,
            Command::Refit(reply) => self.refit_waiters[0].push(reply),
            Command::Save(reply) => self.saver.waiters.push(reply),
        }
        Ok(())
    }

    /// Finishes the epoch and does what is due. Returns how long until more is.
    fn advance(&mut self) -> Result<Option<Duration>> {
        self.tracker.count()?;
        let swapped = match self.finished.take() {
            Some(refit) => self.tracker.swap(refit).map(|()| true)?,
            None if self.habits.background || !self.start_refit() => false,
            None => self.tracker.refit().map(|()| true)?,
        };
        self.tracker.settle()?;
        self.board.publish(&self.tracker.snapshot);
        self.readers.drain(..).for_each(|reader| _ = reader.send(self.board.latest()));
        if let Some(lookout) = self.lookout.take() {
            let touched = self.tracker.touched.replace(Vec::new()).unwrap_or_default();
            lookout.send((self.board.latest(), touched)).ok();
        }
        if swapped {
            self.refit_waiters[1].drain(..).for_each(|waiter| _ = waiter.send(()));
        }
        let next_save = self.saver.advance(&mut self.tracker, &self.board, self.habits.background);
        if self.habits.background && self.start_refit() {
            self.spawn_refit();
        }
        let next_refit =
            self.refit_due_in().filter(|_| self.habits.background && self.running.is_none());
        Ok(next_save.into_iter().chain(next_refit).min())
    }

    fn refit_due_in(&self) -> Option<Duration> {
        due_in(&self.tracker.snapshot).filter(|_| self.habits.refits)
    }

    /// Whether a refit should start now. If so, it serves everyone who has asked so far.
    fn start_refit(&mut self) -> bool {
        let is_due = self.refit_due_in() == Some(Duration::ZERO);
        let [next, current] = &mut self.refit_waiters;
        let starts = self.running.is_none() && (is_due || !next.is_empty());
        if starts {
            current.append(next);
        }
        starts
    }

    fn spawn_refit(&mut self) {
        let ((done, running), snapshot) = (bounded(1), self.tracker.snapshot.clone());
        #[cfg(test)]
        let gate = self.habits.refit_gate.clone();
        self.running = Some(running);
        self.tracker.unseen_by_refit = Some(Default::default());
        vital::spawn("refit", move || {
            give_way(Work::Chore);
            let refit = refit(snapshot);
            #[cfg(test)]
            gate.map(|gate| gate.recv());
            done.send(refit).ok();
        });
    }
}
