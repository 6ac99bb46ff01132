//! What can be found wrong with a program, a layout and a scenario together, before anything runs.

use std::path::PathBuf;

use railyard_layout::{Action, Layout, Object, Scenario, ScriptStep};
use railyard_namespace::{ObjectType, Outline, Site, Start};
use railyard_source::LineColumn;

use crate::namespace::find_script;

pub struct Finding {
    pub at: Where,
    pub message: String,
}

pub enum Where {
    Script(Site),
    Scenario(PathBuf, LineColumn),
}

/// On the simulator a missing object is an error only if a script gets to it. Before real trains
/// move, every literal selector must find its object.
pub fn preflight(
    outline: &Outline,
    layout: &Layout,
    scenario: Option<&Scenario>,
    is_armed: bool,
    is_connected: bool,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(entry) =
        outline.entry.filter(|_| !is_armed).map(|entry| &outline.scripts[entry as usize])
        && let Start::Never(site) = entry.start
    {
        findings.push(Finding { at: Where::Script(site), message: needs_arguments(&entry.name) });
    }
    for (scenario, step) in
        scenario.iter().flat_map(|it| it.steps.iter().map(move |step| (it, step)))
    {
        let Action::Script(action) = &step.action else { continue };
        let is_run = matches!(action, ScriptStep::Run { .. });
        let cause =
            match find_script(outline, action.script()).map(|index| outline.scripts[index].start) {
                Err(cause) => cause,
                Ok(Start::Never(_)) if is_run => needs_arguments(action.script()),
                Ok(_) => continue,
            };
        let message =
            format!("'{}' of this step is wrong: {cause}", if is_run { "run" } else { "script" });
        findings.push(Finding { at: Where::Scenario(scenario.path.clone(), step.place), message });
    }
    for selector in outline.selectors.iter().filter(|_| is_connected) {
        let found =
            ObjectType::from_number(selector.ty).map(|ty| find_object(layout, ty, &selector.name));
        if let Some(Err(message)) = found {
            findings.push(Finding { at: Where::Script(selector.site), message });
        }
    }
    findings
}

/// What a selector gives, or why it gives nothing.
pub fn find_object(layout: &Layout, ty: ObjectType, selector: &str) -> Result<Object, String> {
    match layout.find_in(ty.domain(), selector) {
        Some(object) if layout.is_a(object, ty) => Ok(object),
        Some(_) => Err(format!(
            "no {} is named '{selector}': that accessory is of another kind",
            ty.noun()
        )),
        None => Err(layout.explain_missing(ty.domain(), selector)),
    }
}

pub(crate) fn needs_arguments(script: &str) -> String {
    format!(
        "the script '{script}' has PARAMS that only RUN or CALL can give, so it cannot be started by hand"
    )
}
