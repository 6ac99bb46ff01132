//! Each client against the bytes that the protocols' own documents and sources give.

use std::time::{Duration, Instant};

use railyard_layout::{Bus, LocomotiveId, LoconetFunctions, Output, Protocol, StationId};

use crate::Dialect;
use crate::equipment::Equipment;
use crate::wire::*;

/// A client whose layout has locomotives 3 and 1234, with a clock that the test moves.
struct Bench {
    dialect: Dialect,
    client: Box<dyn Client>,
    exchange: Exchange,
}

impl Bench {
    fn new(dialect: Dialect, adjust: impl FnOnce(&mut Equipment)) -> Self {
        let mut equipment = Equipment::none();
        equipment
            .locomotives
            .extend([3, 1234].map(|address| (address, (LocomotiveId(0), Protocol::Dcc))));
        adjust(&mut equipment);
        Self { dialect, client: dialect.client(&equipment), exchange: Exchange::at(Instant::now()) }
    }

    /// What has been written: hexadecimal for a Z21, and each SEND's bytes for LocoNet.
    fn written(&mut self) -> Vec<String> {
        let mut written = Vec::new();
        while !self.exchange.writes.is_empty() {
            let bytes = self.exchange.writes.remove(0);
            let text = String::from_utf8_lossy(&bytes);
            written.push(match self.dialect {
                Dialect::DccEx => text.into_owned(),
                Dialect::Z21 => {
                    bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ")
                }
                Dialect::LbServer => {
                    let message = text.strip_prefix("SEND ").unwrap().trim_end();
                    self.client.receive(
                        format!("RECEIVE {message}\nSENT OK\n").as_bytes(),
                        &mut self.exchange,
                    );
                    message.to_owned()
                }
            });
        }
        self.exchange.news.clear();
        written
    }

    fn order(&mut self, order: Order) -> Vec<String> {
        self.client.order(order, &mut self.exchange);
        self.written()
    }

    fn after(&mut self, millis: u64) -> Vec<String> {
        self.exchange.now += Duration::from_millis(millis);
        self.client.tick(&mut self.exchange);
        self.written()
    }

    fn hear(&mut self, text: &str) -> Vec<News> {
        let bytes = match self.dialect {
            Dialect::DccEx => text.as_bytes().to_vec(),
            Dialect::Z21 => {
                text.split(' ').map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect()
            }
            Dialect::LbServer => format!("RECEIVE {text}\r").into_bytes(),
        };
        self.client.receive(&bytes, &mut self.exchange);
        self.exchange.news.drain(..).filter(|news| *news != News::Alive).collect()
    }
}

fn drive(address: u16, step: u8, is_forward: bool) -> Order {
    Order::Speed { address, speed: Speed { step, is_forward } }
}

fn function(address: u16, number: u8) -> Order {
    Order::Function { address, number, active: true }
}

fn pulse(output: Output, activate: bool, millis: u64) -> Order {
    Order::Output { pulse: Pulse { number: 17, protocol: Protocol::Dcc, output, millis }, activate }
}

fn driven(address: u16, step: u8, is_forward: bool) -> News {
    News::Speed { address, speed: Speed { step, is_forward } }
}

fn sensed(bus: Bus, number: u16, occupied: bool) -> News {
    News::Sensor { sensor: Sensor { bus, number }, occupied }
}

const NOTHING: [&str; 0] = [];

#[test]
fn dcc_ex_commands() {
    let mut bench = Bench::new(Dialect::DccEx, |equipment| equipment.pins.push((7, 22)));
    for (order, text) in [
        (Order::Greet, "<s>"),
        (Order::Prepare, "<=><S 7 22 1>"),
        (Order::KeepAlive, "<#>"),
        (Order::Survey, "<Q>"),
        (Order::Power(true), "<1 MAIN>"),
        (Order::Power(false), "<0>"),
        (Order::EmergencyStop, "<!>"),
        (drive(3, 64, true), "<t 3 64 1>"),
        (drive(1234, 10, false), "<t 1234 10 0>"),
        (function(3, 3), "<F 3 3 1>"),
        (pulse(Output::Green, true, 100), "<a 17 1>"),
        (pulse(Output::Red, true, 100), "<a 17 0>"),
        (pulse(Output::Green, false, 100), ""),
        (pulse(Output::Green, true, 250), "<a 5 0 1 1>"),
        (pulse(Output::Green, false, 250), "<a 5 0 1 0>"),
    ] {
        assert_eq!(bench.order(order).concat(), text);
    }
}

#[test]
fn dcc_ex_replies() {
    let mut bench = Bench::new(Dialect::DccEx, |_| {});
    let functions = |bits| News::Functions { address: 3, mask: 0x1FFF_FFFF, bits };
    assert_eq!(bench.hear("<iDCC-EX V-5.6.0 / MEGA / STANDARD_MOTOR_SHIELD G-0>"), [News::Greeted]);
    assert_eq!(bench.hear("<l 3 0 193 0>"), [driven(3, 64, true), functions(0)]);
    assert_eq!(bench.hear("<l 3 0 129 9>"), [driven(3, 0, true), functions(9)]);
    assert_eq!(bench.hear("<l 1234 0 11 0>")[0], driven(1234, 10, false));
    assert_eq!(bench.hear("<l 9 -1 128 0>")[0], driven(9, 0, true));
    assert_eq!(bench.hear("<Q 7><q 7>"), [sensed(Bus::RBus, 7, true), sensed(Bus::RBus, 7, false)]);
    assert_eq!(bench.hear("<# 50><O><@ 0 2 \"PWR Off\"><* <p0> *>"), []);
    assert!(matches!(bench.hear("<X>")[..], [News::Warning(_)]));
    assert_eq!(bench.hear("<p0 A><p0 B><p0>"), [News::Track(Track::Off)]);
    assert_eq!(bench.hear("<p1 A><p0 B><p1 MAIN>"), [News::Track(Track::On)]);
    assert_eq!(bench.hear("<= A MAIN><= B PROG><p0 B>"), []);
    assert_eq!(bench.hear("<p0 A>"), [News::Track(Track::Off)]);
    assert_eq!(bench.hear("<p1 JOIN>"), [News::Track(Track::On)]);
}

#[test]
fn z21_commands() {
    let mut bench = Bench::new(Dialect::Z21, |equipment| {
        equipment
            .sensors
            .extend([Bus::RBus, Bus::Loconet].map(|bus| (Sensor { bus, number: 2 }, vec![])));
    });
    assert_eq!(bench.order(pulse(Output::Green, true, 100)), ["06 00 70 00 00 10"]);
    bench.hear("07 00 70 00 00 10 00");
    assert_eq!(bench.written(), ["09 00 40 00 53 00 10 89 CA"]);
    let status = "07 00 40 00 21 24 05";
    for (order, records) in [
        (Order::Greet, &["08 00 50 00 03 00 01 08", "04 00 18 00", status][..]),
        (Order::KeepAlive, &[status, "05 00 81 00 00"]),
        (Order::Survey, &["05 00 81 00 00", "07 00 A4 00 80 00 00"]),
        (Order::Part, &["04 00 30 00"]),
        (Order::Power(true), &["07 00 40 00 21 81 A0"]),
        (Order::Power(false), &["07 00 40 00 21 80 A1"]),
        (Order::EmergencyStop, &["06 00 40 00 80 80"]),
        (drive(3, 64, true), &["0A 00 40 00 E4 13 00 03 C1 35"]),
        (drive(1234, 10, false), &["0A 00 40 00 E4 13 C4 D2 0B EA"]),
        (drive(3, 0, true), &["0A 00 40 00 E4 13 00 03 80 74"]),
        (function(3, 3), &["0A 00 40 00 E4 F8 00 03 43 5C"]),
        (pulse(Output::Green, false, 100), &["09 00 40 00 53 00 10 81 C2"; 2]),
        (pulse(Output::Red, true, 100), &["09 00 40 00 53 00 10 88 CB"]),
        (pulse(Output::Red, false, 100), &["09 00 40 00 53 00 10 80 C3"; 2]),
    ] {
        assert_eq!(bench.order(order), records);
    }
}

#[test]
fn z21_replies() {
    let mut bench = Bench::new(Dialect::Z21, |_| {});
    assert!(matches!(bench.hear("05 00 18 00 01")[..], [News::Unusable(_)]));
    assert_eq!(bench.hear("08 00 40 00 62 22 00 40"), [News::Greeted, News::Track(Track::On)]);
    let joined = "07 00 40 00 61 01 60 07 00 40 00 61 00 61 07 00 40 00 81 00 81";
    assert_eq!(bench.hear(joined), [Track::On, Track::Off, Track::Halted].map(News::Track));
    assert!(matches!(
        bench.hear("07 00 40 00 61 08 69")[..],
        [News::Warning(_), News::Track(Track::Off)]
    ));
    assert_eq!(bench.hear("07 00 40 00 61 82 E3"), []);
    assert_eq!(
        bench.hear("0F 00 40 00 EF 00 03 04 C1 14 00 00 00 00 3D"),
        [driven(3, 64, true), News::Functions { address: 3, mask: 0x1FFF_FFFF, bits: 9 }]
    );
    assert_eq!(bench.hear("0A 00 40 00 EF 00 03 02 9F 71"), [driven(3, 126, true)]);
    assert_eq!(
        bench.hear("09 00 40 00 43 00 10 02 51"),
        [News::Output { number: 17, output: Output::Green }]
    );
    assert_eq!(bench.hear("0F 00 80 00 00 00 00 00 00 00 00 00 00 00 00").len(), 80);
    let group = "0F 00 80 00 00 02 01 00 00 00 00 00 00 00 00";
    assert_eq!(bench.hear(group), [sensed(Bus::RBus, 2, true), sensed(Bus::RBus, 9, true)]);
    assert_eq!(bench.hear("08 00 A4 00 01 11 00 01"), [sensed(Bus::Loconet, 18, true)]);
    for damaged in ["07 00 40 00 61 01 61", "09 00 40 00 61 01 60", "00 00 40 00 61 01 60"] {
        assert_eq!(bench.hear(damaged), []);
    }
}

#[test]
fn z21_writes_a_protocol_only_where_it_differs() {
    let mut bench = Bench::new(Dialect::Z21, |equipment| {
        equipment.locomotives.insert(3, (LocomotiveId(0), Protocol::Mm));
        equipment.locomotives.insert(4, (LocomotiveId(0), Protocol::Dcc));
        let decoder =
            railyard_layout::Decoder { station: StationId(0), protocol: Protocol::Mm, address: 17 };
        equipment.decoders.insert(17, decoder);
    });
    assert_eq!(
        bench.order(Order::Prepare),
        ["06 00 60 00 00 03", "06 00 60 00 00 04", "06 00 70 00 00 10"]
    );
    bench.hear("07 00 60 00 00 03 00 07 00 60 00 00 04 00 07 00 70 00 00 10 00");
    assert_eq!(bench.written(), ["07 00 61 00 00 03 01", "07 00 71 00 00 10 01"]);
}

#[test]
fn z21_repeats_a_speed_three_times_or_until_it_is_confirmed() {
    let mut bench = Bench::new(Dialect::Z21, |_| {});
    let sent = bench.order(drive(3, 64, true));
    assert_eq!(bench.after(249), NOTHING);
    let repeats = [1, 250, 250, 250].map(|millis| bench.after(millis).contains(&sent[0]));
    assert_eq!(repeats, [true, true, true, false]);

    bench.order(drive(3, 64, true));
    bench.hear("0F 00 40 00 EF 00 03 04 C1 14 00 00 00 00 3D");
    assert_eq!(bench.after(250), NOTHING);

    bench.order(drive(3, 64, true));
    let stop = bench.order(Order::EmergencyStop);
    assert_eq!(bench.after(250), stop);
}

const SLOT_5_IN_USE: &str = "E7 0E 05 33 03 00 00 07 00 00 00 00 00 24";

/// Locomotive 3 has taken slot 5.
fn loconet(functions: LoconetFunctions) -> Bench {
    let mut bench = Bench::new(Dialect::LbServer, |equipment| {
        equipment.locomotives.remove(&1234);
        equipment.loconet_functions = functions;
    });
    assert_eq!(bench.order(Order::Prepare), ["BF 00 03 43"]);
    bench.hear("E7 0E 05 13 03 00 00 07 00 00 00 00 00 04");
    assert_eq!(bench.written(), ["BA 05 05 45"]);
    bench.hear(SLOT_5_IN_USE);
    bench
}

#[test]
fn loconet_commands() {
    let mut bench = loconet(LoconetFunctions::Immediate);
    for (order, messages) in [
        (Order::Power(true), &["83 7C"][..]),
        (Order::Power(false), &["82 7D"]),
        (Order::EmergencyStop, &["85 7A"]),
        (Order::KeepAlive, &["BB 00 00 44"]),
        (drive(3, 64, true), &["A0 05 41 1B"]),
        (function(3, 0), &["A1 05 10 4B"]),
        (function(3, 3), &["A1 05 14 4F"]),
        (drive(3, 0, false), &["A1 05 34 6F", "A0 05 00 5A"]),
        (function(3, 5), &["A2 05 01 59"]),
        (function(3, 9), &["ED 0B 7F 23 22 03 21 00 00 00 45"]),
        (function(3, 13), &["ED 0B 7F 33 22 03 5E 01 00 00 2B"]),
        (pulse(Output::Green, true, 100), &["B0 10 30 6F"]),
        (pulse(Output::Green, false, 100), &["B0 10 20 7F"]),
        (pulse(Output::Red, true, 100), &["B0 10 10 4F"]),
        (pulse(Output::Red, false, 100), &["B0 10 00 5F"]),
        (Order::Part, &["B5 05 13 5C"]),
    ] {
        assert_eq!(bench.order(order), messages);
    }
    assert_eq!(bench.after(60_000), ["A0 05 00 5A"]);

    let mut bench = loconet(LoconetFunctions::Uhlenbrock);
    assert_eq!(bench.order(function(3, 9)), ["A3 05 01 58"]);
    assert_eq!(bench.order(function(3, 13)), ["D4 20 05 08 01 07"]);
}

#[test]
fn loconet_replies() {
    let mut bench = loconet(LoconetFunctions::Immediate);
    assert_eq!(bench.hear("B2 08 70 35"), [sensed(Bus::Loconet, 18, true)]);
    assert_eq!(bench.hear("B2 08 60 25"), [sensed(Bus::Loconet, 18, false)]);
    assert_eq!(bench.hear("B2 00 50 1D"), [sensed(Bus::Loconet, 1, true)]);
    assert_eq!(bench.hear("A0 05 41 1B"), [driven(3, 64, true)]);
    assert_eq!(bench.hear("A0 05 01 5B"), [driven(3, 0, true)]);
    assert_eq!(
        bench.hear("A1 05 34 6F"),
        [driven(3, 0, false), News::Functions { address: 3, mask: 0x1F, bits: 9 }]
    );
    assert_eq!(bench.hear("85 7A"), [News::Track(Track::Halted)]);
    for damaged in ["B2 08 70 34", "B2 08 70", "B2 88 70 B5", "E7 00", "zz"] {
        assert_eq!(bench.hear(damaged), []);
    }
    let sent = bench.order(pulse(Output::Green, true, 100));
    bench.hear("B4 30 00 7B");
    assert_eq!(bench.written(), sent);
}

#[test]
fn loconet_shares_a_slot_in_use_and_gives_up_when_none_is_free() {
    let mut bench = Bench::new(Dialect::LbServer, |_| {});
    bench.order(Order::Prepare);
    assert!(matches!(bench.hear(SLOT_5_IN_USE).last(), Some(News::Warning(_))));
    assert_eq!(bench.written(), ["BF 09 52 1B"]);
    assert!(matches!(bench.hear("B4 3F 00 74")[..], [News::Unusable(_)]));
}

#[test]
fn loconet_interrogates_detectors_twice_a_second() {
    let mut bench = loconet(LoconetFunctions::Immediate);
    bench.order(Order::Survey);
    assert_eq!(bench.after(0), ["B0 78 27 10"]);
    let rest: Vec<_> =
        (0..9).flat_map(|_| bench.after(500)).map(|message| message[3..8].to_owned()).collect();
    assert_eq!(rest, ["79 27", "7A 27", "7B 27", "78 07", "79 07", "7A 07", "7B 07"]);
}

#[test]
fn loconet_keeps_one_send_open_and_tries_it_three_times() {
    let Bench { mut client, mut exchange, .. } = loconet(LoconetFunctions::Immediate);
    client.order(Order::Power(true), &mut exchange);
    client.order(Order::KeepAlive, &mut exchange);
    client.receive(b"SENT ERROR collision\n", &mut exchange);
    exchange.now += Duration::from_secs(1);
    client.tick(&mut exchange);
    assert_eq!(exchange.writes, [b"SEND 83 7C\r\n"; 3]);
    client.receive(b"SENT ERROR collision\n", &mut exchange);
    assert!(matches!(exchange.news[..], [News::Unusable(_)]));
}

#[test]
fn loconet_stops_ahead_of_what_waits() {
    let mut bench = loconet(LoconetFunctions::Immediate);
    for order in [
        Order::KeepAlive,
        drive(3, 64, true),
        function(3, 5),
        Order::EmergencyStop,
        drive(3, 0, true),
    ] {
        bench.client.order(order, &mut bench.exchange);
    }
    assert_eq!(bench.written(), ["BB 00 00 44", "85 7A", "A0 05 00 5A", "A2 05 01 59"]);
}
