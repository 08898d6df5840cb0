//! The leader: turns committed writes into epochs, publishes a snapshot after each, and starts
//! refits and checkpoints on threads of their own.
//!
//! Invariant: a snapshot is published only between writes, so no reader sees half of one.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, after, bounded, never, select};
use relflow_core::table::{SpillStore, spill_to};
use relflow_names::Findings;
use tracing::{debug, trace};

use super::command::{Follower, LeaderCommand, Touched};
use super::pacing::{Burst, Previews};
use super::published::Published;
use super::refit::{Depth, Due, RefitOutcome, refit};
use super::saver::Saver;
use super::tracker::Tracker;
use super::workers::Workers;
use crate::error::{Crash, Error, Result};
use crate::platform::priority::{Work, give_way};
use crate::platform::{guarded, release_memory, spawn};
use crate::store::ResumeState;
use crate::view::Snapshot;

/// While writes keep coming, an epoch gathers them for this long.
const GATHERING: Duration = Duration::from_millis(100);

/// How the leader behaves when nothing asks for anything.
#[derive(Clone)]
pub struct LeaderOptions {
    /// Publish, refit and save unasked. Otherwise the leader only counts until somebody waits,
    /// and a refit that is due then spares it the incremental assignment.
    pub background: bool,
    /// Whether a refit may start because it is due.
    pub refits: bool,
    /// How many threads its own work may take.
    pub threads: usize,
    /// Each background refit waits for a message here before it finishes.
    #[cfg(test)]
    pub refit_gate: Option<Receiver<()>>,
    /// Counts the background refits that have taken their snapshot.
    #[cfg(test)]
    pub refits_begun: Arc<std::sync::atomic::AtomicUsize>,
}

impl Default for LeaderOptions {
    fn default() -> Self {
        Self {
            background: true,
            refits: true,
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            #[cfg(test)]
            refit_gate: None,
            #[cfg(test)]
            refits_begun: Arc::default(),
        }
    }
}

/// Those who wait for a reply from the leader.
#[derive(Default)]
struct Waiters {
    /// Whether any has come since the last epoch.
    are_new: bool,
    readers: Vec<Sender<Arc<Snapshot>>>,
    followers: Vec<(Follower, Sender<Touched>)>,
    /// They asked after the running refit had taken its snapshot, so it will not do for them.
    next_refit: Vec<(Depth, Sender<()>)>,
    running_refit: Vec<Sender<()>>,
}

/// What a refit's thread gives. A whole refit joins names first, since that changes the counts.
enum RefitPart {
    Names(Findings),
    Rest(Box<RefitOutcome>),
}

/// The leader thread's state.
pub struct Leader {
    tracker: Tracker,
    published: Arc<Published>,
    saver: Saver,
    options: LeaderOptions,
    spill_store: Arc<dyn SpillStore>,
    /// How many writes have begun and not ended.
    open_writes: usize,
    /// When the first write of this epoch began.
    writing_since: Option<Instant>,
    burst: Burst,
    previews: Previews,
    waiters: Waiters,
    /// Where the result of the running part of a refit will come.
    running_refit: Option<Receiver<Result<RefitPart, Crash>>>,
    /// That result, while the workers take it in between writes.
    finished_refit: Option<RefitPart>,
}

impl Leader {
    /// Starts a leader that goes on from `snapshot`, and follows `commands` until they end. A
    /// refit that is still running then is abandoned.
    pub fn spawn(
        workers: Workers,
        snapshot: Snapshot,
        resume_state: ResumeState,
        saver: Saver,
        published: Arc<Published>,
        options: LeaderOptions,
        commands: Receiver<LeaderCommand>,
    ) -> JoinHandle<()> {
        spawn("leader", move || {
            // Queries share these cores, and a person is waiting for them.
            if options.background {
                give_way(Work::Stream);
            }
            let spill_store = workers.spill_store.clone();
            in_pool("leader", options.threads, spill_store.clone(), || {
                match outcome_of(|| {
                    Tracker::new(workers, snapshot, resume_state, options.background)
                }) {
                    Ok(tracker) => {
                        let leader = Self {
                            tracker,
                            published,
                            saver,
                            options,
                            spill_store,
                            open_writes: 0,
                            writing_since: None,
                            burst: Burst::default(),
                            previews: Previews::default(),
                            waiters: Waiters::default(),
                            running_refit: None,
                            finished_refit: None,
                        };
                        leader.run(&commands);
                    }
                    Err(error) => published.note_end(error),
                }
            });
            // If the leader has given up, dropping what is asked of it tells those who wait.
            for command in commands {
                drop(command);
            }
        })
    }

    fn run(mut self, commands: &Receiver<LeaderCommand>) {
        // The cause is noted while the waiters still wait, so that they find it when they wake.
        if let Err(error) = outcome_of(|| self.follow(commands)) {
            self.published.note_end(error);
        }
        self.saver.finish();
    }

    fn follow(&mut self, commands: &Receiver<LeaderCommand>) -> Result<()> {
        let mut timer = never();
        loop {
            select! {
                recv(commands) -> command => {
                    let Ok(command) = command else { return Ok(()) };
                    self.gather(command, commands)?;
                }
                recv(self.running_refit.as_ref().unwrap_or(&never())) -> refit => {
                    self.running_refit = None;
                    self.finished_refit = refit.ok().transpose()?;
                }
                recv(self.tracker.life()) -> _ => self.tracker.recover()?,
                recv(timer) -> _ => {}
            }
            timer = never();
            let is_wanted = self.options.background || self.waiters.are_new;
            if self.open_writes == 0
                && is_wanted
                && let Some(wait) = self.advance()?
            {
                timer = after(wait);
            }
        }
    }

    /// Obeys `first`, and what else has come, so that a stream of small writes makes few epochs.
    fn gather(&mut self, first: LeaderCommand, commands: &Receiver<LeaderCommand>) -> Result<()> {
        let start = Instant::now();
        self.obey(first)?;
        while self.open_writes > 0 || start.elapsed() < GATHERING {
            let Ok(command) = commands.try_recv() else { break };
            self.obey(command)?;
        }
        Ok(())
    }

    fn obey(&mut self, command: LeaderCommand) -> Result<()> {
        self.waiters.are_new |= command.awaits_epoch();
        match command {
            LeaderCommand::Begin => {
                if self.may_preview() && self.previews.claim() {
                    self.preview()?;
                }
                self.writing_since.get_or_insert_with(Instant::now);
                self.open_writes += 1;
            }
            LeaderCommand::Read(changes) => {
                for change in changes {
                    self.published.progress.take(change.edition.size());
                    self.previews.note(&change);
                    self.tracker.read(change)?;
                }
            }
            LeaderCommand::Click(clicks) => self.tracker.click(&clicks)?,
            LeaderCommand::Watch(rules) => self.tracker.watch(rules)?,
            LeaderCommand::Teach(label_set) => {
                self.burst.note(Instant::now());
                self.tracker.snapshot.label_set = label_set;
            }
            LeaderCommand::Encoded(encodings) => self.tracker.encode(encodings),
            LeaderCommand::Reached(position) => {
                assert!(
                    position.epoch >= self.tracker.snapshot.position.epoch,
                    "the log went back"
                );
                self.tracker.snapshot.position = position;
            }
            LeaderCommand::End => {
                assert!(self.open_writes > 0, "a write ended that had not begun");
                self.open_writes -= 1;
            }
            #[cfg(feature = "probes")]
            LeaderCommand::Count(reply) => {
                self.tracker.count()?;
                reply.send(()).ok();
            }
            LeaderCommand::Versions(keys, reply) => {
                self.tracker.count()?;
                reply.send(self.tracker.snapshot.view.names.versions(&keys)).ok();
            }
            LeaderCommand::Publish(reply) => self.waiters.readers.push(reply),
            LeaderCommand::Touched(follower, reply) => {
                self.waiters.followers.push((follower, reply))
            }
            LeaderCommand::Refit(depth, reply) => self.waiters.next_refit.push((depth, reply)),
            LeaderCommand::Save(reply) => self.saver.waiters.push(reply),
        }
        Ok(())
    }

    /// Without the network, reading is too quick to need previews.
    fn may_preview(&self) -> bool {
        let LeaderOptions { background, refits, .. } = self.options;
        !background
            && refits
            && self.open_writes == 0
            && self.tracker.snapshot.rules.reads_sentences
    }

    fn preview(&mut self) -> Result<()> {
        let last_refit = self.tracker.snapshot.generation.time;
        let was_provisional = std::mem::take(&mut self.previews.is_provisional);
        // Nobody hears of a failure, since the last save will meet it too.
        self.saver.waiters.push(bounded(1).0);
        self.advance()?;
        self.previews.is_provisional =
            was_provisional || self.tracker.snapshot.generation.time != last_refit;
        Ok(())
    }

    /// Finishes the epoch and does what is due. Returns how long until more is.
    fn advance(&mut self) -> Result<Option<Duration>> {
        self.waiters.are_new = false;
        self.tracker.count()?;
        let has_new_generation = self.renew_generation()?;
        self.tracker.settle()?;
        self.publish();
        if has_new_generation {
            for waiter in self.waiters.running_refit.drain(..) {
                waiter.send(()).ok();
            }
            // The allocator would keep what the refit took, and a server's heap would creep up.
            release_memory();
        }

        let next_save =
            self.saver.advance(&mut self.tracker, &self.published, self.options.background);
        if !self.options.background {
            return Ok(next_save);
        }
        if let Some(depth) = self.claim_refit() {
            if depth == Depth::Whole && self.tracker.snapshot.matcher.watchlist().discover {
                let snapshot = self.tracker.snapshot.clone();
                self.spawn_part(move || RefitPart::Names(snapshot.find_joins()));
            } else {
                self.spawn_refit(depth);
            }
        }
        let next_refit = match self.finished_refit {
            Some(_) => Some(Duration::ZERO),
            None => self.due().filter(|_| self.running_refit.is_none()).map(|due| due.wait),
        };
        Ok(next_save.into_iter().chain(next_refit).min())
    }

    /// Puts a new generation in place if there is one to be had now, and says whether there was.
    fn renew_generation(&mut self) -> Result<bool> {
        let start = Instant::now();
        // Between long writes, a rollout gets as much time as they took, or it would never end.
        let allowance = self.writing_since.take().map_or(Duration::ZERO, |since| since.elapsed());
        if let Some(part) = self.finished_refit.take() {
            self.take_in(part)?;
            while let Some(part) = self.finished_refit.take_if(|_| start.elapsed() < allowance) {
                self.take_in(part)?;
            }
            if self.finished_refit.is_some() || self.running_refit.is_some() {
                return Ok(false);
            }
        } else if !self.options.background
            && let Some(depth) = self.claim_refit()
        {
            // Nothing else is going on, so a thread of its own would only cost memory.
            self.tracker.refit(depth)?;
        } else {
            return Ok(false);
        }
        debug!(generation = self.tracker.snapshot.generation.number, stall = ?start.elapsed(), "refitted");
        Ok(true)
    }

    /// Takes the next step with `part`.
    fn take_in(&mut self, part: RefitPart) -> Result<()> {
        match part {
            RefitPart::Names(findings) => {
                self.tracker.adopt_findings(findings)?;
                self.tracker.settle()?;
                self.spawn_refit(Depth::Whole);
            }
            RefitPart::Rest(refit) => {
                let unfinished = self.tracker.advance_to(*refit)?;
                self.finished_refit = unfinished.map(|refit| RefitPart::Rest(refit.into()));
            }
        }
        Ok(())
    }

    fn publish(&mut self) {
        self.published.publish(&self.tracker.snapshot);
        let snapshot = self.published.latest();
        trace!(epoch = snapshot.position.epoch, work = snapshot.work, "published");
        // A waiter may have given up, so a failed reply is no error.
        for reader in self.waiters.readers.drain(..) {
            reader.send(snapshot.clone()).ok();
        }
        for (follower, reply) in self.waiters.followers.drain(..) {
            let links = self.tracker.take_touched(follower);
            reply.send(Touched { snapshot: snapshot.clone(), links }).ok();
        }
    }

    fn due(&self) -> Option<Due> {
        let LeaderOptions { background, refits, .. } = self.options;
        let due = Due::of(&self.tracker.snapshot, background).filter(|_| refits)?;
        let pause = if background { self.burst.wait(Instant::now()) } else { Duration::ZERO };
        Some(Due { wait: due.wait.max(pause), ..due })
    }

    /// The depth of the refit that should start now, if any. It serves all who have asked so far.
    fn claim_refit(&mut self) -> Option<Depth> {
        if self.running_refit.is_some() || self.finished_refit.is_some() {
            return None;
        }
        let (asked, waiters): (Vec<_>, Vec<_>) = self.waiters.next_refit.drain(..).unzip();
        self.waiters.running_refit.extend(waiters);
        let owed = std::mem::take(&mut self.previews.is_provisional).then_some(Depth::Whole);
        let depth = asked.into_iter().chain(owed).chain(self.due().and_then(Due::now)).max()?;
        self.burst = Burst::default();
        Some(depth)
    }

    fn spawn_refit(&mut self, depth: Depth) {
        let snapshot = self.tracker.begin_refit();
        debug!(epoch = snapshot.position.epoch, ?depth, "a refit starts");
        #[cfg(test)]
        self.options.refits_begun.fetch_add(1, std::sync::atomic::Ordering::SeqCst);
        #[cfg(test)]
        let gate = self.options.refit_gate.clone();
        self.spawn_part(move || {
            let refit = refit(snapshot, depth);
            #[cfg(test)]
            if let Some(gate) = gate {
                gate.recv().ok();
            }
            RefitPart::Rest(refit.into())
        });
    }

    fn spawn_part(&mut self, work: impl FnOnce() -> RefitPart + Send + 'static) {
        let (spill_store, threads) = (self.spill_store.clone(), self.options.threads);
        let (done, result) = bounded(1);
        self.running_refit = Some(result);
        spawn("refit", move || {
            give_way(Work::Chore);
            done.send(in_pool("refit", threads, spill_store, || guarded(work))).ok();
        });
    }
}

/// What `work` gives, or its panic as an error.
fn outcome_of<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    guarded(work).map_err(Error::from)?
}

/// Does `work` among `threads` new ones, which have this one's priority and spill to `spill_store`. In the
/// process's own pool, queries would have to wait for it.
fn in_pool<R: Send>(
    name: &'static str,
    threads: usize,
    spill_store: Arc<dyn SpillStore>,
    work: impl FnOnce() -> R + Send,
) -> R {
    let builder =
        rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(move |_| name.into());
    let pool = builder.start_handler(move |_| spill_to(spill_store.clone())).build();
    pool.expect("the system refused a thread").install(work)
}
