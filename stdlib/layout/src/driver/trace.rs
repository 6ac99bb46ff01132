//! Commands as `--trace` prints them.

use super::Command;
use crate::{Decoder, State};

impl Command {
    pub fn trace(self, state: &State) -> String {
        let layout = &state.layout;
        let on_or_off = |on| if on { "ON" } else { "OFF" };
        let what = match self {
            Self::Speed { locomotive, step, direction } => {
                format!("speed \"{}\" {step} {direction}", layout.name(locomotive))
            }
            Self::Function { locomotive, number, active } => {
                format!("function \"{}\" {number} {}", layout.name(locomotive), on_or_off(active))
            }
            Self::Accessory { accessory, position } => {
                let aspect = state.accessories[accessory].own_aspect.as_deref();
                let aspect = aspect.map_or_else(|| position.to_string(), str::to_owned);
                format!("accessory \"{}\" {aspect}", layout.name(accessory))
            }
            Self::Switch { decoder: Decoder { station, protocol, address }, output } => {
                format!("switch \"{}\" {protocol} {address} {output}", layout.name(station))
            }
            Self::Power { station, on } => {
                format!("power \"{}\" {}", layout.name(station), on_or_off(on))
            }
            Self::Sound(sound) => format!("sound \"{}\"", layout.name(sound)),
            Self::Stop => "stop".to_owned(),
        };
        format!("@{} {what}", state.now)
    }
}
