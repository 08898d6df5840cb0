//! A signal to stop, which ends every wait at once.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::lock::locked;
use crate::error::{Error, Result};

/// Clones share one signal.
#[derive(Clone, Default)]
pub struct Stop(Arc<(Mutex<bool>, Condvar)>);

impl Stop {
    /// Gives the signal.
    pub fn raise(&self) {
        *locked(&self.0.0) = true;
        self.0.1.notify_all();
    }

    /// Waits for `duration`, unless the signal comes or has come.
    pub fn sleep(&self, duration: Duration) -> Result<()> {
        let waited = self.0.1.wait_timeout_while(locked(&self.0.0), duration, |raised| !*raised);
        if *waited.unwrap_or_else(PoisonError::into_inner).0 { Err(Error::Stopped) } else { Ok(()) }
    }
}
