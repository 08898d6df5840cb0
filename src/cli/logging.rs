//! Writes the library's events to standard error.

use std::fmt;
use std::time::Instant;

use crate::platform::printable;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::util::SubscriberInitExt;

use super::usage::misuse;

const VARIABLE: &str = "RELFLOW_LOG";

/// Shows warnings; with `verbosity`, also what the engine does. `RELFLOW_LOG` overrules both.
pub fn start(verbosity: u8) {
    let level = match verbosity {
        0 => Level::WARN,
        1 => Level::DEBUG,
        _ => Level::TRACE,
    };
    let targets = match std::env::var(VARIABLE) {
        Ok(text) if !text.is_empty() => {
            text.parse().unwrap_or_else(|cause| misuse(&format!("{VARIABLE}: {cause}")))
        }
        _ => Targets::new().with_target("relflow", level),
    };
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .log_internal_errors(false)
        .event_format(OneLine { start: Instant::now() });
    tracing_subscriber::registry().with(lines).with(targets).init();
}

/// A warning as a person expects it, and anything finer with its time and its module.
struct OneLine {
    start: Instant,
}

impl<S, N> FormatEvent<S, N> for OneLine
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut line: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let mut fields = String::new();
        context.format_fields(Writer::new(&mut fields), event)?;
        let fields = printable(&fields);

        let seconds = self.start.elapsed().as_secs_f64();
        match *event.metadata().level() {
            Level::ERROR => writeln!(line, "error: {fields}"),
            Level::WARN => writeln!(line, "warning: {fields}"),
            _ => writeln!(line, "[{seconds:8.3}s {}] {fields}", event.metadata().target()),
        }
    }
}
