//! The drivers against our own servers, each on a loopback port that the test was given.

mod journeys;
mod rig;
mod safety;
