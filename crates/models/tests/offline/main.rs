//! Tests with tiny models and a hub on the loopback interface.

mod downloads;
mod mock_hub;
mod running;
mod tiny;
