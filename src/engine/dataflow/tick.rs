//! The dataflow's time, and operators that work a tick at a time.
//!
//! Invariant: only one tick is under way at once.

use timely::ExchangeData;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::StreamVec;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::vec::Map;
use timely::dataflow::operators::{Exchange, OkErr, Operator};

use super::report::Report;

/// The dataflow's timestamp, which counts the leader's orders.
pub type Tick = u32;

/// A stream over ticks.
pub type Stream<'s, D> = StreamVec<'s, Tick, D>;

/// What an operator has for the leader.
pub type Reports<'s> = Stream<'s, Report>;

/// Whether `tick` loads saved state. The view has all that follows from that, so the operators only
/// take it in.
pub fn is_loading(tick: Tick) -> bool {
    tick % 2 == 1
}

/// An operator that calls `logic` once a tick in which anything arrives is complete, with all of it.
pub fn collecting<'s, A: Clone + 'static, B: Clone + 'static, D: Clone + 'static>(
    name: &str,
    first: Stream<'s, A>,
    second: Stream<'s, B>,
    mut logic: impl FnMut(Tick, Vec<A>, Vec<B>) -> Vec<D> + 'static,
) -> Stream<'s, D> {
    let mut arrived = (Vec::new(), Vec::new());
    // The right to give results in the tick that those belong to.
    let mut held = None;
    first.binary_frontier::<_, CapacityContainerBuilder<Vec<_>>, _, _, _, _>(
        second,
        Pipeline,
        Pipeline,
        name,
        |_, _| {
            move |(first, first_frontier), (second, second_frontier), output| {
                first.for_each(|capability, items| {
                    held = Some(capability.retain_stamp(0));
                    arrived.0.append(items);
                });
                second.for_each(|capability, items| {
                    held = Some(capability.retain_stamp(0));
                    arrived.1.append(items);
                });
                let is_open = |tick: &Tick| {
                    first_frontier.less_equal(tick) || second_frontier.less_equal(tick)
                };
                if let Some(held) = held.take_if(|held| !is_open(held[0].time())) {
                    let (first, second) = std::mem::take(&mut arrived);
                    let results = logic(*held[0].time(), first, second);
                    output.session(&held[0]).give_iterator(results.into_iter());
                }
            }
        },
    )
}

/// The same for `logic` that also writes a report, which is a second output.
pub fn reporting<'s, A: Clone + 'static, B: Clone + 'static, D: Clone + 'static>(
    name: &str,
    first: Stream<'s, A>,
    second: Stream<'s, B>,
    mut logic: impl FnMut(Tick, Vec<A>, Vec<B>, &mut Report) -> Vec<D> + 'static,
) -> (Stream<'s, D>, Reports<'s>) {
    let both = collecting(name, first, second, move |tick, first, second| {
        let mut report = Report::default();
        let results = logic(tick, first, second, &mut report);
        results.into_iter().map(Ok).chain([Err(Box::new(report))]).collect()
    });
    let (results, reports) = both.ok_err(|result| result);
    (results, reports.map(|report| *report))
}

/// Sends each of the lists in `by_owner` to the worker whose number is its place.
pub fn at_owners<'s, D: ExchangeData + Clone>(
    by_owner: Stream<'s, Vec<Vec<D>>>,
) -> Stream<'s, Vec<D>> {
    let addressed =
        by_owner.flat_map(|lists| (0_u64..).zip(lists).filter(|(_, list)| !list.is_empty()));
    addressed.exchange(|(owner, _)| *owner).map(|(_, list)| list)
}
