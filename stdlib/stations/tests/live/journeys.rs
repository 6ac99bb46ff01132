//! Ordinary running.

use std::num::NonZero;

use railyard_layout::*;
use railyard_stations::{Dialect, Mischief};

use crate::rig::*;

fn begin_the_evening(railway: &mut Railway) {
    for number in [0, 6, 10, 20, 28] {
        railway.write(Write::Function(BLUE, number, true)).unwrap();
    }
    railway.write(Write::MaximumSpeed(BlockId(2), 45)).unwrap();
    railway.drive_via(LOCAL, RouteId(0), false).unwrap();
    railway.drive_via(LOCAL, RouteId(1), true).unwrap();
}

fn simulated_commands() -> Vec<String> {
    let (mut railway, mut change) =
        (Railway::simulated(line(&[""]), Scenario::default()), Change::default());
    begin_the_evening(&mut railway);
    while railway.any_train_has_a_route() {
        railway.advance().unwrap();
    }
    railway.take_change(&mut change);
    change.commands.iter().map(|command| without_time(&command.trace(&railway))).collect()
}

/// Accessories have a queue of their own, so on the wire a speed may overtake them. And LocoNet
/// turns a locomotive in a message of its own, before it gives the step.
fn on_the_wire(commands: &[String]) -> (Vec<String>, Vec<String>) {
    let is_turn = |command: &String| command == r#"speed "Blue" 0 REVERSE"#;
    let (rest, last) = commands.split_at(commands.len() - 1);
    let commands = rest.iter().filter(|command| !is_turn(command)).chain(last).cloned();
    commands.partition(|command| command.starts_with("accessory"))
}

fn drive_the_evening(shed: &Shed, url: &str) {
    let mut rig = Rig::connect(&[url]).unwrap();
    shed.log.wait_for(r#""S" RED"#);
    assert_eq!(
        shed.log.all(),
        [r#"speed "Blue" 0 FORWARD"#, r#"accessory "T" STRAIGHT"#, r#"accessory "S" RED"#]
    );
    shed.log.clear();
    begin_the_evening(&mut rig.railway);
    rig.run_until(|state| !state.any_train_has_a_route()).unwrap();
    let simulated = simulated_commands();
    assert_eq!(simulated.len(), 14);
    assert_eq!(rig.sent, simulated);
    assert_eq!(rig.warnings.all(), [""; 0]);
    rig.finish(false).unwrap();
    // A last command shows that the server has logged all those before it.
    shed.handset("<!>", &[0x80], "85 7A");
    shed.log.wait_for("stop");
    let mut arrived = shed.log.all();
    arrived.pop();
    assert_eq!(on_the_wire(&arrived), on_the_wire(&simulated));
}

#[test]
fn an_evening_gives_the_same_commands_through_each_driver() {
    for_each_dialect(|dialect| {
        let shed = Shed::new(dialect, Mischief { splits: true, ..Mischief::default() });
        drive_the_evening(&shed, &shed.url);
    });
}

#[cfg(unix)]
#[test]
fn an_evening_gives_the_same_commands_over_a_serial_line() {
    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
    let shed = Shed::new(Dialect::DccEx, Mischief::default());
    let terminal = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&terminal).and_then(|()| unlockpt(&terminal)).unwrap();
    let device = ptsname(&terminal, Vec::new()).unwrap().into_string().unwrap();
    let (mut cable, mut socket) = (
        std::fs::File::from(terminal),
        std::net::TcpStream::connect(shed.server.address()).unwrap(),
    );
    let (mut cable_back, mut socket_back) =
        (cable.try_clone().unwrap(), socket.try_clone().unwrap());
    std::thread::spawn(move || std::io::copy(&mut cable, &mut socket));
    std::thread::spawn(move || std::io::copy(&mut socket_back, &mut cable_back));
    drive_the_evening(&shed, &format!("dccex+serial://{device}"));
}

#[test]
fn speeds_and_feedbacks_get_through_although_datagrams_are_lost() {
    let (shed, mut rig) = Rig::on(Dialect::Z21);
    shed.server.set_mischief(Mischief { drops_every: NonZero::new(3), ..Mischief::default() });
    for step in 1..=4 {
        rig.railway.write(Write::Speed(SPARE, step)).unwrap();
        shed.log.wait_for(&format!(r#"speed "Spare" {step} "#));
    }
    shed.server.set_mischief(Mischief { drops_every: NonZero::new(1), ..Mischief::default() });
    shed.server.write(Write::FeedbackOccupied(FeedbackId(3), true));
    shed.server.set_mischief(Mischief::default());
    rig.run_until(|state| state.feedbacks[FeedbackId(3)].is_occupied()).unwrap();
}

#[test]
fn a_handset_makes_changes_and_our_own_echo_does_not() {
    for_each_dialect(|dialect| {
        let (shed, mut rig) = Rig::on(dialect);
        (1..=20).for_each(|step| rig.railway.write(Write::Speed(SPARE, step)).unwrap());
        shed.log.wait_for(r#"speed "Spare" 20 "#);
        shed.server.write(Write::FeedbackOccupied(BUTTON, true));
        rig.run_until(|state| {
            assert_eq!(state.locomotives[SPARE].step, 20);
            state.feedbacks[BUTTON].is_occupied()
        })
        .unwrap();

        shed.handset("<t 3 64 1>", &[0xE4, 0x13, 0, 3, 0xC1], "A0 01 41 1F");
        shed.handset("<F 3 5 1>", &[0xE4, 0xF8, 0, 3, 0x45], "A2 01 01 5D");
        shed.handset("<0>", &[0x21, 0x80], "82 7D");
        rig.run_until(|state| !state.stations[StationId(0)].power).unwrap();
        assert_eq!(
            rig.railway.locomotives[SPARE],
            LocomotiveState { step: 64, direction: Direction::Forward, functions: 1 << 5 }
        );
        assert_eq!(rig.sent.len(), 20);
    });
}

#[test]
fn accessories_that_were_set_without_power_are_set_again() {
    let (shed, mut rig) = Rig::on(Dialect::DccEx);
    rig.railway.write(Write::Power(StationId(0), false)).unwrap();
    rig.railway.write(Write::Position(TURNOUT, Position::Diverging)).unwrap();
    shed.log.wait_for("DIVERGING");
    shed.log.clear();
    rig.railway.write(Write::Power(StationId(0), true)).unwrap();
    shed.log.wait_for("DIVERGING");
}
