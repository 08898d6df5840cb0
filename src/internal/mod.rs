//! What the command and the benchmarks need. It is no part of the API, and changes without notice.

mod probes;

pub use probes::*;

/// Makes the public items of private modules reachable here.
macro_rules! expose {
    ($($module:ident),*) => {$(
        pub mod $module {
            pub use crate::$module::*;
        }
    )*};
}

expose!(catalog, engine, error, live, models, platform, query, records, sources, store);
#[cfg(feature = "server")]
expose!(server);
