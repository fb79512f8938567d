//! Replays a ledger through the engine and names every difference
