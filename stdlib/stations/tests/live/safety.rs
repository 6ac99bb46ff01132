//! Trains stop when something is wrong.

use railyard_layout::*;
use railyard_stations::{Dialect, Mischief};

use crate::rig::*;

const SILENT: Mischief = Mischief { splits: false, drops_every: None, silent_from: Some(0) };
const STOPPED: &str = r#"speed "Spare" 0 FORWARD"#;

fn moving(dialect: Dialect) -> (Shed, Rig) {
    let (shed, mut rig) = Rig::on(dialect);
    rig.railway.write(Write::Speed(SPARE, 30)).unwrap();
    shed.log.wait_for("30");
    shed.log.clear();
    (shed, rig)
}

#[test]
fn a_stop_needs_nothing_from_the_railways_thread_and_is_final() {
    for_each_dialect(|dialect| {
        let (shed, mut rig) = moving(dialect);
        let safety = rig.stations.safety();
        std::thread::spawn(move || safety.stop_all()).join().unwrap();
        shed.log.wait_for(STOPPED);
        rig.railway.write(Write::Speed(SPARE, 40)).unwrap();
        rig.finish(true).unwrap();
        assert_eq!(shed.log.all(), ["stop", STOPPED]);
    });
}

#[test]
fn a_normal_end_stops_what_moves_and_still_throws_what_is_queued() {
    for_each_dialect(|dialect| {
        let (shed, mut rig) = moving(dialect);
        rig.railway.write(Write::Position(TURNOUT, Position::Diverging)).unwrap();
        rig.railway.write(Write::Position(AccessoryId(1), Position::Yellow)).unwrap();
        rig.finish(false).unwrap();
        shed.log.wait_for("YELLOW");
        assert!(shed.log.has("stop") && shed.log.has(STOPPED) && !shed.log.has("OFF"));
    });
}

#[test]
fn a_stop_that_is_not_confirmed_cuts_the_power() {
    for_each_dialect(|dialect| {
        let (shed, rig) = moving(dialect);
        shed.server.set_mischief(SILENT);
        rig.stations.safety().stop_all();
        shed.log.wait_for("OFF");
        rig.warnings.wait_for("did not confirm");
        shed.server.set_mischief(Mischief::default());
    });
}

#[test]
fn a_silent_station_stops_the_others_and_is_stopped_when_it_answers_again() {
    for_each_dialect(|dialect| {
        let (quiet, other) = (
            Shed::new(dialect, Mischief::default()),
            Shed::new(Dialect::DccEx, Mischief::default()),
        );
        let mut rig = Rig::connect(&[&quiet.url, &other.url]).unwrap();
        quiet.server.set_mischief(SILENT);
        other.log.wait_for("stop");
        rig.warnings.wait_for("TRAINS MAY STILL BE MOVING");
        assert!(rig.run_until(|_| false).unwrap_err().contains("is lost"));
        quiet.server.set_mischief(Mischief::default());
        rig.warnings.wait_for("answers again");
        assert!(rig.finish(true).unwrap_err().contains(&quiet.url));
    });
}

#[test]
fn the_first_command_after_a_closed_connection_is_a_stop() {
    for dialect in [Dialect::DccEx, Dialect::LbServer] {
        let (shed, rig) = moving(dialect);
        shed.server.hang_up();
        rig.warnings.wait_for("answers again");
        assert!(rig.finish(true).unwrap_err().contains("is lost"));
        shed.log.wait_for(STOPPED);
        assert_eq!(shed.log.all(), ["stop", STOPPED]);
    }
}

#[test]
fn garbage_is_skipped() {
    for_each_dialect(|dialect| {
        let (shed, mut rig) = moving(dialect);
        let noise: Vec<u8> =
            (0..1400u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
        for garbage in
            [noise, b"<l 3 0".to_vec(), b"RECEIVE A0".to_vec(), vec![b'x'; 60_000], b"\n".to_vec()]
        {
            shed.server.say(garbage);
        }
        shed.server.write(Write::FeedbackOccupied(BUTTON, true));
        rig.run_until(|state| state.feedbacks[BUTTON].is_occupied()).unwrap();
        rig.finish(true).unwrap();
        shed.log.wait_for(STOPPED);
    });
}

#[test]
fn a_locked_turnout_that_is_moved_from_outside_is_a_fault() {
    for dialect in [Dialect::Z21, Dialect::LbServer] {
        let (shed, mut rig) = Rig::on(dialect);
        rig.railway.write(Write::CruiseSpeed(LOCAL, 0)).unwrap();
        rig.railway.drive_via(LOCAL, RouteId(0), false).unwrap();
        shed.log.wait_for("GREEN");
        shed.handset("", &[0x53, 0, 20, 0x89], "B0 14 30 6B");
        assert_eq!(
            rig.run_until(|_| false).unwrap_err(),
            "accessory 'T' was moved from outside while locked for train 'Local' in block 'West'"
        );
    }
}

#[test]
fn somebody_elses_emergency_stop_holds_until_the_power_is_switched_on() {
    for dialect in [Dialect::Z21, Dialect::LbServer] {
        let (shed, mut rig) = Rig::on(dialect);
        shed.handset("", &[0x80], "85 7A");
        rig.run_until(|state| state.stations[StationId(0)].is_halted).unwrap();
        rig.railway.write(Write::Speed(SPARE, 30)).unwrap();
        rig.railway.write(Write::Function(SPARE, 5, true)).unwrap();
        shed.log.wait_for("function");
        assert!(!shed.log.has("speed"));
        rig.railway.write(Write::Power(StationId(0), true)).unwrap();
        shed.log.wait_for(r#"speed "Spare" 30"#);
    }
}

#[test]
fn nothing_moves_unless_each_train_is_where_the_layout_says() {
    let shed = Shed::new(Dialect::DccEx, Mischief::default());
    shed.server.write(Write::Position(TURNOUT, Position::Diverging));
    shed.server.write(Write::Speed(BLUE, 126));
    // The server's clock starts with its first client.
    shed.handset("", &[], "");
    std::thread::sleep(std::time::Duration::from_millis(100));
    let failure = Rig::connect(&[&shed.url]).err().unwrap();
    assert_eq!(failure, "train 'Local' should be in block 'West', which reads free");
    assert!(!shed.log.has("accessory"));
}

#[test]
fn a_station_that_never_answers_is_given_up() {
    let shed = Shed::new(Dialect::Z21, SILENT);
    assert!(Rig::connect(&[&shed.url]).err().unwrap().contains("did not answer within 10 seconds"));
}
