//! The facts of plans. Only a plan of steps gives them.

use alloc::string::String;

use serde::{Deserialize, Serialize};

use crate::{Interruption, mechanic::Event};

/// A step ended, and its force has `announce`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepDone {
    /// The step, from 0.
    pub index: u32,
    /// The plan's label.
    pub label: Option<String>,
}

impl Event for StepDone {
    const NAME: &'static str = "ff_step_done";
}

/// The last step of a plan's last repeat ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlanDone {
    /// The plan's label.
    pub label: Option<String>,
}

impl Event for PlanDone {
    const NAME: &'static str = "ff_plan_done";
}

/// A step cannot be done. The force holds, and drops whatever was appended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlanFailed {
    /// The step, from 0.
    pub index: u32,
    /// A stable code, such as `target_gone`, `other_location`, `no_road`, `not_there`, `ring`, `out_of_time` or `no_time`.
    pub reason: String,
    /// The plan's label.
    pub label: Option<String>,
}

impl Event for PlanFailed {
    const NAME: &'static str = "ff_plan_failed";
}

/// Something took a force from its steps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interrupted {
    /// What did.
    pub by: Interruption,
}

impl Event for Interrupted {
    const NAME: &'static str = "ff_interrupted";
}

/// A force has taken up its step again, from where it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Resumed {
    /// What had taken it away.
    pub by: Interruption,
}

impl Event for Resumed {
    const NAME: &'static str = "ff_resumed";
}
