//! A run's real command stations.

use std::path::Path;

use railyard_layout::{Layout, RailwayService};
use railyard_stations::{Connection, Host, Stations};
use railyard_vm::Vm;

use super::guard::{Guard, poll};
use super::warner;
use crate::Error;
use crate::host::Tell;

pub(super) struct Real {
    stations: Stations,
    guard: Guard,
}

impl Real {
    /// Returns once trains may safely move. Sound files are in `folder`.
    pub fn connect(
        layout: &Layout,
        folder: &Path,
        vm: &mut Vm,
        tell: Tell,
    ) -> Result<(Self, Connection), Error> {
        let machine = vm.enter(|ctx| ctx.event_sender());
        let waker = machine.clone();
        let host = Host {
            wake: Box::new(move || _ = waker.send(poll)),
            warn: warner(&tell),
            folder: folder.to_owned(),
        };
        let (stations, mut connection) = Stations::open(layout, host);
        let mut real = Self { guard: Guard::over(stations.safety(), tell)?, stations };
        connection.prepare(layout, &real.stations.safety()).map_err(Error::failed)?;
        real.guard.watch(machine, vm.enter(|ctx| ctx.halter()));
        // A real railway can always bring news, so the run lasts while a script might hear it.
        vm.enter(|ctx| {
            ctx.on_idle(|ctx| {
                if RailwayService::of(ctx).has_audience() {
                    ctx.await_events(true);
                }
                Ok(())
            });
        });
        Ok((real, connection))
    }

    pub fn stop(&self) {
        self.stations.stop();
    }

    pub fn close(mut self, went_well: bool) -> Result<(), String> {
        self.guard.stop_watching();
        let safety = self.stations.safety();
        self.stations.close(went_well)?;
        if went_well && safety.is_tripped() {
            Err("the run was interrupted".to_owned())
        } else {
            Ok(())
        }
    }
}
