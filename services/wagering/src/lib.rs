//! Owns the tables: rounds, timers and seat credit
