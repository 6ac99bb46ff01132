//! The tracker under a railway, with detectors that report on a script and a virtual clock.

use std::collections::VecDeque;

use railyard_source::{Goal, MemoryFiles, Session};

use super::*;

/// At step 50 a millimetre takes 10 ms.
const LINE: &str = r#"
feedback = [{ name = "A" }, { name = "B1" }, { name = "B2" }, { name = "C" }]
block = [{ name = "A", length = 1000, feedbacks = ["A"] },
         { name = "B", length = 1000, feedbacks = ["B1", "B2"] },
         { name = "C", length = 1000, feedbacks = ["C"] }]
link = [{ from = "A", to = "B" }, { from = "B", to = "C" }]
locomotive = [{ name = "L", address = 3 }]
train = [{ name = "T", locomotive = "L", block = "A" }]
"#;

type Readings = [(Millis, &'static str, bool)];

struct Detectors(Tracker, VecDeque<(Millis, &'static str, bool)>);

impl Driver for Detectors {
    fn send(&mut self, _: Command, _: &State, _: &mut Vec<Report>) {}

    fn follow(&mut self, train: TrainId, state: &State, reports: &mut Vec<Report>) {
        self.0.follow(train, state, reports);
    }

    fn next_due(&mut self) -> Option<Millis> {
        self.1.front().map(|reading| reading.0).into_iter().chain(self.0.next_due()).min()
    }

    fn report(&mut self, state: &State, reports: &mut Vec<Report>) {
        match self.1.pop_front_if(|reading| reading.0 <= state.now) {
            Some((_, name, occupied)) => {
                self.0.sense(state.layout.find(name).unwrap(), occupied, state, reports)
            }
            None => self.0.report(state, reports),
        }
    }

    fn head(&self, train: TrainId, now: Millis) -> f64 {
        self.0.head(train, now)
    }
}

/// Sends the train to a block, and tells what it enters and leaves, its speeds, and any fault.
fn drive_to(block: &str, readings: &Readings, scenario: &str) -> Vec<String> {
    let files = MemoryFiles::default().with("l.toml", LINE).with("s.toml", scenario);
    let mut session = Session::new(&files, Goal::Build);
    let layout = Layout::load(&mut session, "l.toml".as_ref()).unwrap();
    let scenario = Scenario::load(&mut session, "s.toml".as_ref(), &layout).unwrap();
    let mut tracker = Tracker::new(&layout);
    tracker.survey(FeedbackId(0), true);
    let mut railway = Railway::new(
        layout,
        scenario,
        Box::new(Detectors(tracker, readings.iter().copied().collect())),
    );
    railway.drive_to(TrainId(0), railway.layout.find(block).unwrap(), None).unwrap();
    let (mut told, mut change) = (Vec::new(), Change::default());
    railway.take_change(&mut change);
    while railway.next_due().is_some() {
        if let Err(fault) = railway.advance() {
            told.push(format!("{} {fault}", railway.now));
            break;
        }
        railway.take_change(&mut change);
        told.extend(change.events.iter().filter_map(|event| {
            let what = match event.kind {
                EventKind::BlockTrainEntered => {
                    format!("enters {}", railway.layout.name(event.object))
                }
                EventKind::BlockTrainLeft => {
                    format!("leaves {}", railway.layout.name(event.object))
                }
                EventKind::LocomotiveSpeedChanged => {
                    format!("step {}", railway.locomotives[LocomotiveId(0)].step)
                }
                _ => return None,
            };
            Some(format!("{} {what}", railway.now))
        }));
    }
    told
}

#[test]
fn a_late_feedback_corrects_the_estimate_and_a_bounce_frees_nothing() {
    let readings = [
        (100, "B1", true),
        (2000, "A", false),
        (2400, "A", true),
        (2450, "A", false),
        (12_000, "B2", true),
    ];
    assert_eq!(drive_to("B", &readings, ""), ["100 enters B", "2950 leaves A", "16000 step 0"]);
}

#[test]
fn a_train_is_overdue_after_three_times_the_estimate_and_five_seconds() {
    let told = drive_to("B", &[(100, "B1", true)], "");
    assert_eq!(told[1], "20100 train 'T' in block 'B' is overdue at its next feedback");
}

#[test]
fn without_power_the_clocks_stand_still_and_detectors_are_not_believed() {
    let scenario = "step = [{ at = 1000, commandStation = 'Simulator', power = false },
                            { at = 61000, commandStation = 'Simulator', power = true }]";
    let told =
        drive_to("B", &[(100, "B1", true), (1100, "A", false), (1100, "B1", false)], scenario);
    assert_eq!(told[1], "80100 train 'T' in block 'B' is overdue at its next feedback");
}

#[test]
fn rolling_into_a_block_that_is_not_claimed_is_a_fault() {
    let told = drive_to("B", &[(100, "B1", true), (5000, "B2", true), (9500, "C", true)], "");
    assert_eq!(
        told[1..],
        [
            "9000 step 0",
            "9500 train 'T' in block 'B' has overrun into block 'C', which it has not claimed"
        ]
    );
}

#[test]
fn a_wagon_that_is_put_down_ahead_is_not_taken_for_the_train() {
    let readings = [
        (100, "B1", true),
        (1000, "C", true),
        (5000, "B2", true),
        (30_000, "C", false),
        (31_000, "C", true),
    ];
    let told = drive_to("C", &readings, "");
    assert_eq!(
        told,
        ["100 enters B", "9000 step 0", "30500 step 50", "31000 enters C", "40000 step 0"]
    );
}

#[test]
fn a_moving_train_that_vanishes_is_a_fault() {
    let told = drive_to("B", &[(100, "A", false)], "");
    assert_eq!(
        told,
        [
            "600 train 'T' in block 'A' is no longer sensed there, and has not entered the next block"
        ]
    );
}
