//! The dispatcher and the simulator, by the commands and events that they give.

use railyard_layout::*;
use railyard_source::{Goal, MemoryFiles, Session};

/// West, then Upper or Lower, then East. At step 50 a millimetre takes 10 ms.
const LOOP: &str = r#"
feedback = [{ name = "W1" }, { name = "W2" }, { name = "U" }]
accessory = [{ name = "T", address = 1 }, { name = "S", kind = "signal", address = 2 }]
block = [
  { name = "West", length = 1000, feedbacks = ["W1", "W2"], sections = [800, 200] },
  { name = "Upper", length = 1000, feedbacks = ["U"] },
  { name = "Lower", length = 1000 },
  { name = "East", length = 1000 },
]
link = [
  { from = "West", to = "Lower", set = { T = "STRAIGHT" }, twoWay = true },
  { from = "West", to = "Upper", set = { T = "DIVERGING" }, signal = "S", twoWay = true },
  { from = "Upper", to = "East", twoWay = true },
  { from = "Lower", to = "East", twoWay = true },
]
route = [{ name = "Up", blocks = ["West", "Upper"] }, { name = "Back", blocks = ["Upper", "West"] }]
locomotive = [{ name = "A", address = 1 }, { name = "B", address = 2 }]
train = [
  { name = "First", locomotive = "A", block = "West" },
  { name = "Second", locomotive = "B", block = "East", direction = "REVERSE" },
]
timer = [{ name = "beat", durationMillis = 2000, repeat = true }]
"#;

const FIRST: TrainId = TrainId(0);
const SECOND: TrainId = TrainId(1);

fn railway(scenario: &str) -> Railway {
    let files = MemoryFiles::default().with("l.toml", LOOP).with("s.toml", scenario);
    let mut session = Session::new(&files, Goal::Build);
    let layout = Layout::load(&mut session, "l.toml".as_ref()).unwrap();
    let scenario = Scenario::load(&mut session, "s.toml".as_ref(), &layout).unwrap();
    Railway::simulated(layout, scenario)
}

fn id<I: Named>(railway: &Railway, name: &str) -> I {
    railway.layout.find(name).unwrap()
}

/// Describes the last change, and each that is due up to `end`.
fn run(
    railway: &mut Railway,
    end: Millis,
    describe: impl Fn(&Change, &State) -> Vec<String>,
) -> Vec<String> {
    let (mut lines, mut change) = (Vec::new(), Change::default());
    loop {
        railway.take_change(&mut change);
        lines.extend(describe(&change, railway));
        if railway.next_due().is_none_or(|due| due > end) {
            return lines;
        }
        railway.advance().unwrap();
    }
}

fn trace(change: &Change, state: &State) -> Vec<String> {
    change
        .commands
        .iter()
        .map(|command| command.trace(state))
        .chain(change.warnings.clone())
        .collect()
}

fn events(change: &Change, state: &State) -> Vec<String> {
    let tell = |event: &Event| {
        format!("{} {} {}", state.now, state.layout.name(event.object), event.kind.name())
    };
    change.events.iter().map(tell).collect()
}

#[test]
fn a_queued_route_turns_the_train_and_starts_on_arrival() {
    let mut railway = railway("");
    railway.drive_via(FIRST, id(&railway, "Up"), false).unwrap();
    railway.drive_via(FIRST, id(&railway, "Back"), true).unwrap();
    assert_eq!(
        run(&mut railway, Millis::MAX, trace),
        [
            r#"@0 accessory "T" DIVERGING"#,
            r#"@0 accessory "S" GREEN"#,
            r#"@0 speed "A" 50 FORWARD"#,
            r#"@0 accessory "S" RED"#,
            r#"@10000 speed "A" 0 FORWARD"#,
            r#"@10000 speed "A" 50 REVERSE"#,
            r#"@28000 speed "A" 0 REVERSE"#,
        ]
    );
    assert!(!railway.any_train_has_a_route());
}

#[test]
fn ties_go_to_the_block_that_is_first_in_the_file() {
    let mut railway = railway("");
    railway.drive_to(FIRST, id(&railway, "East"), Some("Up")).unwrap();
    let route = &railway.layout.routes[id::<RouteId>(&railway, "Up")];
    assert_eq!(route.blocks, ["West", "Upper", "East"].map(|name| id(&railway, name)));
    assert_eq!(railway.layout.all(Domain::Route).len(), 2);
}

#[test]
fn turning_on_a_boundary_changes_what_the_train_covers() {
    let mut railway = railway("");
    railway.write(Write::Direction(LocomotiveId(0), Direction::Reverse)).unwrap();
    assert_eq!(run(&mut railway, 0, events), ["0 W1 onOccupied", "0 First onFeedback"]);
    railway.write(Write::Direction(LocomotiveId(0), Direction::Forward)).unwrap();
    assert_eq!(run(&mut railway, 0, events), ["0 W1 onFree"]);
}

#[test]
fn trains_come_before_steps_and_steps_before_timers() {
    let mut railway = railway("step = [{ at = 2000, feedback = 'W1', occupied = true }]");
    railway.write(Write::Running(TimerId(0), true)).unwrap();
    railway.drive_via(FIRST, id(&railway, "Up"), false).unwrap();
    run(&mut railway, 1999, events);
    assert_eq!(
        run(&mut railway, 2000, events),
        [
            "2000 W2 onFree",
            "2000 West onFree",
            "2000 West onTrainLeft",
            "2000 W1 onOccupied",
            "2000 West onOccupied",
            "2000 beat onExpired"
        ]
    );
}

#[test]
fn a_train_that_has_got_to_a_mark_stays_due_when_it_is_stopped() {
    let mut railway = railway("");
    railway.drive_via(FIRST, id(&railway, "Up"), false).unwrap();
    run(&mut railway, 0, events);
    railway.set_clock(2000);
    railway.write(Write::Speed(LocomotiveId(0), 0)).unwrap();
    assert!(railway.blocks[BlockId(0)].is_occupied());
    assert!(run(&mut railway, 2000, events).contains(&"2000 West onTrainLeft".to_owned()));
    assert_eq!(
        railway.why_waiting(FIRST).unwrap(),
        "train 'First' waits in block 'Upper' for a speed above 0"
    );
}

#[test]
fn a_deadlock_is_named_once_when_it_forms() {
    let mut railway = railway("");
    railway.drive_to(FIRST, id(&railway, "East"), None).unwrap();
    railway.drive_to(SECOND, id(&railway, "West"), None).unwrap();
    assert_eq!(
        run(&mut railway, Millis::MAX, trace)[4..],
        [
            r#"@10000 speed "A" 0 FORWARD"#,
            "deadlock: train 'First' waits in block 'Upper' for block 'East', which is occupied by train 'Second'; \
             train 'Second' waits in block 'East' for block 'Upper', which is occupied by train 'First'",
        ]
    );
}

#[test]
fn the_history_tells_claims_from_stays() {
    let mut railway = railway("");
    let history = std::cell::RefCell::new(History::starting_from(&railway));
    railway.set_clock(5);
    railway.drive_via(FIRST, id(&railway, "Up"), false).unwrap();
    run(&mut railway, Millis::MAX, |change, state| {
        history.borrow_mut().record(change, state);
        Vec::new()
    });
    let history = history.into_inner();
    let holdings = history.holdings().iter().filter(|holding| holding.train == FIRST);
    let told: Vec<_> = holdings
        .map(|it| (railway.layout.name(it.block), it.is_inside, it.from, it.until))
        .collect();
    assert_eq!(
        told,
        [("West", true, 0, Some(2005)), ("Upper", false, 5, Some(5)), ("Upper", true, 5, None)]
    );
}
