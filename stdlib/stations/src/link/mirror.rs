//! The link's picture of its station, which sifts news for what the railway does not know.

use std::collections::BTreeMap;
use std::time::Instant;

use ahash::{AHashMap, AHashSet};
use railyard_layout::{LAST_FUNCTION, Output};

use super::echo::Echo;
use crate::equipment::Equipment;
use crate::wire::*;

/// It holds the layout's equipment only, so no station can make it grow.
pub(crate) struct Mirror {
    pub track: Echo<Track>,
    pub locomotives: BTreeMap<u16, Decoder>,
    outputs: AHashMap<u16, Echo<Output>>,
    sensors: AHashSet<Sensor>,
    /// Sensors that have never reported.
    pub unheard: AHashSet<Sensor>,
}

#[derive(Default)]
pub(crate) struct Decoder {
    pub speed: Echo<Speed>,
    functions: [Echo<bool>; LAST_FUNCTION as usize + 1],
}

impl Mirror {
    pub fn of(equipment: &Equipment) -> Self {
        let sensors: AHashSet<_> = equipment.sensors.keys().copied().collect();
        Self {
            track: Echo::default(),
            locomotives: equipment
                .locomotives
                .keys()
                .map(|&address| (address, Decoder::default()))
                .collect(),
            outputs: equipment.decoders.keys().map(|&number| (number, Echo::default())).collect(),
            unheard: sensors.clone(),
            sensors,
        }
    }

    pub fn note(&mut self, order: Order, now: Instant) -> Option<()> {
        match order {
            Order::Speed { address, speed } => {
                self.locomotives.get_mut(&address)?.speed.send(speed, now)
            }
            Order::Function { address, number, active } => {
                self.locomotives.get_mut(&address)?.functions[usize::from(number)]
                    .send(active, now);
            }
            Order::Output { pulse, activate: true } => {
                self.outputs.get_mut(&pulse.number)?.send(pulse.output, now)
            }
            Order::Power(on) => self.track.send(Track::powered(on), now),
            _ => {}
        }
        Some(())
    }

    /// What is left of the news without echoes, repeats and other people's equipment.
    pub fn sift(&mut self, news: News, now: Instant) -> Option<News> {
        let is_new = match news {
            News::Track(track) => self.track.hear(track, now),
            News::Speed { address, speed } => {
                self.locomotives.get_mut(&address)?.speed.hear(speed, now)
            }
            News::Functions { address, mask, bits } => {
                let functions = self.locomotives.get_mut(&address)?.functions.iter_mut().zip(0..);
                let mut new = 0;
                for (echo, number) in functions.filter(|(_, number)| mask >> number & 1 == 1) {
                    echo.believed.get_or_insert(false);
                    new = with_bit(new, number, echo.hear(bits >> number & 1 == 1, now));
                }
                return (new != 0).then_some(News::Functions { address, mask: new, bits });
            }
            News::Output { number, output } => self.outputs.get_mut(&number)?.hear(output, now),
            News::Sensor { sensor, .. } => {
                self.unheard.remove(&sensor);
                self.sensors.contains(&sensor)
            }
            News::Alive | News::Greeted => false,
            News::Warning(_) | News::Unusable(_) => true,
        };
        is_new.then_some(news)
    }

    /// An order of step 0 for each locomotive. Whatever was heard before no longer counts.
    pub fn begin_stop(&mut self) -> Vec<Order> {
        self.track.heard = None;
        let stop = |(&address, decoder): (&u16, &mut Decoder)| {
            decoder.speed.heard = None;
            Order::Speed {
                address,
                speed: decoder.speed.believed.unwrap_or(Speed::AT_REST).stopped(),
            }
        };
        self.locomotives.iter_mut().map(stop).collect()
    }

    pub fn is_stop_confirmed(&self) -> bool {
        let is_at_rest =
            |decoder: &Decoder| decoder.speed.heard.is_some_and(|speed| speed.step == 0);
        matches!(self.track.heard, Some(Track::Halted | Track::Off))
            || self.locomotives.values().all(is_at_rest)
    }
}
