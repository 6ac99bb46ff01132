//! The driver for real stations: commands become orders, and news becomes reports.

mod check;
mod sound;
mod stations;
mod tracker;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender};
use std::time::Duration;

use railyard_layout::*;

use crate::equipment::{Equipment, Outputs, pulse, track_direction, wire_speed};
use crate::link::{Entry, Letter, Notice, Safety};
use crate::wire::{News, Order, Pulse, Track};
pub use check::check;
use sound::Sounds;
pub use stations::{Host, Stations};
use tracker::Tracker;

pub struct Connection {
    equipment: Table<StationId, Equipment>,
    inboxes: Table<StationId, SyncSender<Letter>>,
    notices: Receiver<(StationId, Notice)>,
    next_notice: Option<(StationId, Notice)>,
    tracker: Tracker,
    outputs: Outputs,
    /// Accessories that were sent a command without power, which their decoders cannot have heard.
    unpowered: BTreeSet<AccessoryId>,
    /// How things stood at the end of `prepare`.
    first_reports: Option<Vec<Report>>,
    sounds: Sounds,
    host: Arc<Host>,
}

impl Connection {
    fn new(
        layout: &Layout,
        equipment: Table<StationId, Equipment>,
        inboxes: Table<StationId, SyncSender<Letter>>,
        notices: Receiver<(StationId, Notice)>,
        host: Arc<Host>,
    ) -> Self {
        Self {
            equipment,
            inboxes,
            notices,
            next_notice: None,
            tracker: Tracker::new(layout),
            outputs: Outputs::default(),
            unpowered: BTreeSet::new(),
            first_reports: None,
            sounds: Sounds::in_folder(&host.folder),
            host,
        }
    }

    /// Does all that must come before anything moves, and waits for it. It never switches the
    /// power on. An error is a sentence for the user.
    pub fn prepare(&mut self, layout: &Layout, safety: &Safety) -> Result<(), String> {
        let mut start = Start { tracks: layout.stations.map(|_| Track::On), reports: Vec::new() };
        self.await_notices(layout.stations.len(), &mut start, layout, safety)?;
        self.check_trains(&start, layout)?;
        for locomotive in layout.locomotives.values() {
            let direction = locomotive
                .train
                .map_or(Direction::Forward, |train| layout.trains[train].first_direction);
            let speed = wire_speed(locomotive, 0, direction);
            self.order(locomotive.station, Order::Speed { address: locomotive.address, speed });
        }
        for (id, accessory) in layout.accessories.iter() {
            self.throw(
                id,
                accessory.first_position,
                start.tracks[accessory.station] != Track::Off,
                layout,
            );
        }
        self.await_notices(layout.accessories.len(), &mut start, layout, safety)?;
        for (station, &track) in start.tracks.iter() {
            report_track(station, track, &mut start.reports);
            if track == Track::Halted {
                let name = layout.name(station);
                (self.host.warn)(&format!(
                    "command station '{name}' is under an emergency stop; switching its power on lifts it"
                ));
            }
        }
        let occupied = self.tracker.occupied_feedbacks();
        start.reports.extend(occupied.map(|feedback| Report::Detects { feedback, occupied: true }));
        self.first_reports = Some(start.reports);
        Ok(())
    }

    /// Waits for `count` stations to be ready, or accessories to be thrown.
    fn await_notices(
        &mut self,
        mut count: usize,
        start: &mut Start,
        layout: &Layout,
        safety: &Safety,
    ) -> Result<(), String> {
        while count > 0 {
            let (station, notice) = match self.notices.recv_timeout(Duration::from_millis(100)) {
                Ok(received) => received,
                Err(RecvTimeoutError::Timeout) if !safety.is_tripped() => continue,
                Err(_) => return Err("the run was stopped before it began".to_owned()),
            };
            let equipment = &self.equipment[station];
            match notice {
                Notice::Failed(failure) => return Err(failure),
                Notice::Thrown(_) => count -= 1,
                Notice::Ready(unheard) => {
                    count -= 1;
                    let unheard: BTreeSet<_> =
                        unheard.iter().flat_map(|sensor| &equipment.sensors[sensor]).collect();
                    let names: Vec<_> =
                        unheard.into_iter().map(|&id| format!("'{}'", layout.name(id))).collect();
                    if !names.is_empty() {
                        (self.host.warn)(&format!(
                            "these feedbacks have not reported, and count as free: {}",
                            names.join(", ")
                        ));
                    }
                }
                Notice::News(News::Track(track)) => start.tracks[station] = track,
                Notice::News(News::Sensor { sensor, occupied }) => {
                    equipment.sensors[&sensor]
                        .iter()
                        .for_each(|&id| self.tracker.survey(id, occupied));
                }
                Notice::News(News::Functions { address, mask, bits }) => {
                    report_functions(
                        equipment.locomotives[&address].0,
                        mask,
                        bits,
                        &mut start.reports,
                    );
                }
                Notice::News(News::Warning(text)) => {
                    (self.host.warn)(&warning(station, &text, layout))
                }
                Notice::News(_) | Notice::Alert(_) => {}
            }
        }
        Ok(())
    }

    fn check_trains(&self, start: &Start, layout: &Layout) -> Result<(), String> {
        let missing = layout.trains.iter().filter_map(|(train, described)| {
            let block = described.first_block.filter(|&block| !self.tracker.senses_in(&layout.blocks[block]))?;
            let hint = match start.tracks[layout.station_of(train)] {
                Track::Off => " (the track power is off, and many detectors then sense nothing: switch it on first)",
                _ => "",
            };
            Some(format!("train '{}' should be in block '{}', which reads free{hint}", layout.name(train), layout.name(block)))
        });
        let missing: Vec<_> = missing.collect();
        if missing.is_empty() { Ok(()) } else { Err(missing.join("; ")) }
    }

    /// A link that has ended has said why, so a letter that it cannot take is no news.
    fn post(&self, station: StationId, letter: Letter) {
        self.inboxes[station].send(letter).ok();
    }

    fn order(&self, station: StationId, order: Order) {
        self.post(station, Letter::Order(order));
    }

    fn pulse(&mut self, decoder: Decoder, output: Output, millis: Millis, layout: &Layout) {
        self.outputs.set(decoder, output);
        if let Some(pulse) = pulse(decoder, output, millis, layout) {
            self.post(decoder.station, Letter::Throw(Entry::Pulse(pulse)));
        }
    }

    fn throw(&mut self, id: AccessoryId, position: Position, has_power: bool, layout: &Layout) {
        let accessory = &layout.accessories[id];
        for (decoder, output) in accessory.outputs(position) {
            self.pulse(decoder, output, accessory.pulse, layout);
        }
        self.post(accessory.station, Letter::Throw(Entry::Thrown(id)));
        self.unpowered.extend((!has_power).then_some(id));
    }

    fn change_power(
        &mut self,
        station: StationId,
        on: bool,
        state: &State,
        reports: &mut Vec<Report>,
    ) {
        if !on {
            return self.tracker.lose_power(station, &state.layout);
        }
        let is_here = |&id: &AccessoryId| state.layout.accessories[id].station == station;
        for accessory in self.unpowered.extract_if(.., is_here).collect::<Vec<_>>() {
            self.throw(accessory, state.accessories[accessory].position, true, &state.layout);
            reports.push(Report::Throwing { accessory, is_over: false });
        }
    }

    fn hear(&mut self, station: StationId, news: News, state: &State, reports: &mut Vec<Report>) {
        let equipment = &self.equipment[station];
        match news {
            News::Track(track) => {
                self.change_power(station, track != Track::Off, state, reports);
                report_track(station, track, reports);
            }
            News::Speed { address, speed } => {
                let (locomotive, _) = equipment.locomotives[&address];
                let direction = track_direction(&state.layout.locomotives[locomotive], speed);
                reports.push(Report::Overheard(Command::Speed {
                    locomotive,
                    step: speed.step,
                    direction,
                }));
            }
            News::Functions { address, mask, bits } => {
                report_functions(equipment.locomotives[&address].0, mask, bits, reports)
            }
            News::Output { number, output } => {
                let decoder = equipment.decoders[&number];
                self.outputs.set(decoder, output);
                for &accessory in state.layout.accessories_at(decoder) {
                    let position = self.outputs.position(accessory, decoder, state);
                    reports.push(Report::Moved { accessory, position });
                }
            }
            News::Sensor { sensor, occupied } => {
                equipment.sensors[&sensor]
                    .iter()
                    .for_each(|&id| self.tracker.sense(id, occupied, state, reports));
            }
            News::Warning(text) => {
                reports.push(Report::Warning(warning(station, &text, &state.layout)))
            }
            News::Alive | News::Greeted | News::Unusable(_) => {}
        }
    }
}

/// What has been heard before the railway exists.
struct Start {
    tracks: Table<StationId, Track>,
    reports: Vec<Report>,
}

impl Driver for Connection {
    fn send(&mut self, command: Command, state: &State, reports: &mut Vec<Report>) {
        let layout = &state.layout;
        match command {
            Command::Speed { locomotive, step, direction } => {
                let locomotive = &layout.locomotives[locomotive];
                let speed = wire_speed(locomotive, step, direction);
                self.order(locomotive.station, Order::Speed { address: locomotive.address, speed });
            }
            Command::Function { locomotive, number, active } => {
                let Locomotive { station, address, .. } = layout.locomotives[locomotive];
                self.order(station, Order::Function { address, number, active });
            }
            Command::Accessory { accessory, position } => {
                self.throw(
                    accessory,
                    position,
                    state.stations[layout.accessories[accessory].station].power,
                    layout,
                );
                reports.push(Report::Throwing { accessory, is_over: false });
            }
            Command::Switch { decoder, output } => {
                self.pulse(decoder, output, Pulse::USUAL_MILLIS, layout);
                for &accessory in layout.accessories_at(decoder) {
                    self.post(decoder.station, Letter::Throw(Entry::Thrown(accessory)));
                    self.unpowered
                        .extend((!state.stations[decoder.station].power).then_some(accessory));
                    reports.push(Report::Throwing { accessory, is_over: false });
                }
            }
            Command::Power { station, on } => {
                self.order(station, Order::Power(on));
                self.change_power(station, on, state, reports);
            }
            Command::Sound(sound) => {
                let host = self.host.clone();
                self.sounds.play(&layout.sounds[sound].file, move |warning| (host.warn)(&warning));
            }
            Command::Stop => {
                layout.stations.ids().for_each(|station| self.post(station, Letter::Stop))
            }
        }
    }

    fn follow(&mut self, train: TrainId, state: &State, reports: &mut Vec<Report>) {
        self.tracker.follow(train, state, reports);
    }

    fn next_due(&mut self) -> Option<Millis> {
        self.next_notice = self.next_notice.take().or_else(|| self.notices.try_recv().ok());
        if self.next_notice.is_some() { Some(0) } else { self.tracker.next_due() }
    }

    fn report(&mut self, state: &State, reports: &mut Vec<Report>) {
        if let Some(first) = self.first_reports.take() {
            return reports.extend(first);
        }
        match self.next_notice.take() {
            Some((station, Notice::News(news))) => self.hear(station, news, state, reports),
            Some((_, Notice::Thrown(accessory))) => {
                reports.push(Report::Throwing { accessory, is_over: true })
            }
            Some((_, Notice::Failed(failure))) => reports.push(Report::Fault(failure)),
            Some((_, Notice::Ready(_) | Notice::Alert(_))) => {}
            None => self.tracker.report(state, reports),
        }
    }

    fn head(&self, train: TrainId, now: Millis) -> f64 {
        self.tracker.head(train, now)
    }
}

fn report_track(station: StationId, track: Track, reports: &mut Vec<Report>) {
    reports.push(Report::Overheard(Command::Power { station, on: track != Track::Off }));
    reports.extend((track == Track::Halted).then_some(Report::Halted(station)));
}

fn report_functions(locomotive: LocomotiveId, mask: u32, bits: u32, reports: &mut Vec<Report>) {
    let function =
        |number| Command::Function { locomotive, number, active: bits >> number & 1 == 1 };
    reports.extend(
        (0..=LAST_FUNCTION)
            .filter(|number| mask >> number & 1 == 1)
            .map(function)
            .map(Report::Overheard),
    );
}

fn warning(station: StationId, text: &str, layout: &Layout) -> String {
    format!("command station '{}' {text}", layout.name(station))
}
