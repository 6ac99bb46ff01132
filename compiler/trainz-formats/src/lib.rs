//! The text formats of Trainz, which the TrainzScript compiler and its library both read.

pub mod config;
mod kuid;
pub mod number;

pub use kuid::Kuid;
