//! One run of a program, and its account with the VM's limits.

use railyard_vm::{Ctx, Interrupt};

use super::Setup;
use super::variables::Variables;
use crate::{Builder, Command, Dialect, Origin, Refusal, Settings, Track};

const HOW_TO_CHOOSE: &str = "for the mod's angles, make the first line '-- dialect: shipped', \
                             or give --dialect shipped";

pub struct Run {
    builder: Builder,
    file_name: String,
    /// Whether neither an option nor the program chose the dialect.
    dialect_is_assumed: bool,
    pub(super) variables: Variables,
    pub(super) bytes_charged: usize,
    pub(super) has_ended: bool,
}

pub struct Finished {
    pub track: Track,
    pub file_name: String,
    /// For when the program turned, and might have been meant for the other dialect.
    pub dialect_note: Option<String>,
}

impl Run {
    pub(super) fn begin(
        setup: Setup,
        file_name: &str,
        own_dialect: Option<Dialect>,
        first_word: Origin,
    ) -> Result<Run, String> {
        let Setup { dialect, start, mirror, pole, refs, variables } = setup;
        let chosen = dialect.or(own_dialect);
        let settings = Settings { dialect: chosen.unwrap_or_default(), start, mirror, pole, refs };
        let builder = Builder::new(settings, first_word);
        Ok(Run {
            builder: builder.map_err(|refusal| explain(&refusal, chosen.is_none()))?,
            file_name: file_name.to_owned(),
            dialect_is_assumed: chosen.is_none(),
            variables: Variables::new(variables),
            bytes_charged: 0,
            has_ended: false,
        })
    }

    /// One word lays about a thousand rails at most, so it is soon enough to pay afterwards.
    pub(super) fn obey(
        &mut self,
        ctx: &mut Ctx<'_>,
        command: Command<'_>,
        origin: Origin,
    ) -> Result<(), Interrupt> {
        let rails_before = self.builder.rails_driven();
        let obeyed = self.builder.obey(command, self.variables.outermost_use().unwrap_or(origin));
        obeyed.map_err(|refusal| ctx.error(explain(&refusal, self.dialect_is_assumed)))?;
        ctx.pay_for_work((self.builder.rails_driven() - rails_before) as usize)?;
        let owed = self.builder.bytes_held().saturating_sub(self.bytes_charged);
        ctx.charge_memory(owed)?;
        self.bytes_charged += owed;
        Ok(())
    }

    /// As it stands, before the rules for a program's end.
    pub fn track(&self) -> &Track {
        self.builder.track()
    }

    pub fn file_name(&self) -> &str {
        &self.file_name
    }

    /// Applies the rules for a program's end. A breach comes with the word to blame.
    pub fn finish(self) -> Result<Finished, (Origin, String)> {
        let dialect_note = (self.dialect_is_assumed && self.builder.has_turned()).then(|| {
            format!(
                "this ran in the proposal dialect, where l and r turn 45 degrees; {HOW_TO_CHOOSE}"
            )
        });
        match self.builder.finish() {
            Ok(track) => Ok(Finished { track, file_name: self.file_name, dialect_note }),
            Err(refusal) => Err((refusal.origin, explain(&refusal, self.dialect_is_assumed))),
        }
    }
}

fn explain(refusal: &Refusal, dialect_is_assumed: bool) -> String {
    if dialect_is_assumed && refusal.reason.is_curve_rule() {
        return format!("{refusal}. That dialect ran because none was stated; {HOW_TO_CHOOSE}");
    }
    refusal.to_string()
}
