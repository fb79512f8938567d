//! The wagering service. It owns the tables and their clocks; the engine makes every decision.

mod attend;
mod dome;
mod publish;
mod service;
mod stickman;
mod submit;
mod timers;
mod view;

pub use service::WageringService;
pub use timers::Pace;
