//! The catalog's data, by topic, and the shorthand that it is written in.
//!
//! Summaries are what `kubectl explain` shows, so they use the manifest's names for fields.

mod contact;
mod control;
mod integrations;
mod media;
mod participant;
mod profiles;
mod routing;

use super::{
    ActionSpec, Bounds, Channel, Conditions, Constraint, ErrorSpec, Keys, Kind, Next, Parameter,
    Shape, When,
};
use crate::ConnectType::{
    self, AgentHold, AgentTransfer, AgentWhisper, ContactFlow, CustomerHold, CustomerQueue,
    CustomerWhisper, Module, OutboundWhisper, QueueTransfer,
};
use crate::RefType;

pub(super) static GROUPS: &[&[ActionSpec]] = &[
    participant::ACTIONS,
    control::ACTIONS,
    routing::ACTIONS,
    contact::ACTIONS,
    media::ACTIONS,
    integrations::ACTIONS,
    profiles::ACTIONS,
];

/// The flows that run before a contact joins a queue.
const BEFORE_QUEUE: &[ConnectType] = &[ContactFlow, AgentTransfer, QueueTransfer, Module];
/// The same, and the flow that runs while it waits.
const BEFORE_AGENT: &[ConnectType] = &[
    ContactFlow,
    CustomerQueue,
    AgentTransfer,
    QueueTransfer,
    Module,
];
/// Every type but the hold flows.
const NOT_ON_HOLD: &[ConnectType] = &[
    ContactFlow,
    CustomerQueue,
    CustomerWhisper,
    AgentWhisper,
    OutboundWhisper,
    AgentTransfer,
    QueueTransfer,
    Module,
];

const AGENT_ID: Parameter = optional(
    "AgentId",
    Kind::Ref(RefType::Queue),
    "An agent whose own queue is used in place of queueId: a queue: key or a JSONPath.",
);

const CATCH_ALL: ErrorSpec = error("NoMatchingError", When::Always);

/// Most actions: usable anywhere, with one way on and one way to fail.
const PLAIN: ActionSpec = ActionSpec {
    name: "",
    summary: "",
    typed: true,
    in_provider_0_1: false,
    terminal: false,
    waits: false,
    flow_types: &[],
    channels: &[],
    parameters: &[],
    constraints: &[],
    shapes: &[],
    next: Next::Required,
    conditions: Conditions::None,
    operands: &[],
    min_conditions: 0,
    errors: &[CATCH_ALL],
    texts: &[],
    announces: &[],
    records: None,
};

const fn required(key: &'static str, kind: Kind, summary: &'static str) -> Parameter {
    Parameter {
        key,
        kind,
        required: true,
        summary,
    }
}

const fn optional(key: &'static str, kind: Kind, summary: &'static str) -> Parameter {
    Parameter {
        key,
        kind,
        required: false,
        summary,
    }
}

const fn one_of(values: &'static [&'static str]) -> Kind {
    Kind::Enum {
        values,
        dynamic: false,
    }
}

const fn digits(bounds: Bounds) -> Kind {
    Kind::IntegerString {
        bounds,
        dynamic: false,
    }
}

const fn object(fields: &'static [Parameter]) -> Kind {
    Kind::Object {
        fields,
        constraints: &[],
    }
}

const fn list(of: &'static Kind) -> Kind {
    Kind::List {
        of,
        size: Bounds::ANY,
        known: Keys::ANY,
    }
}

const fn map(of: &'static Kind) -> Kind {
    Kind::Map {
        of,
        size: Bounds::ANY,
        known: Keys::ANY,
        key_ref: None,
    }
}

const fn named(names: &'static [&'static str]) -> Keys {
    Keys {
        names,
        prefixes: &[],
    }
}

const fn between(min: i64, max: i64) -> Bounds {
    Bounds {
        min: Some(min),
        max: Some(max),
    }
}

const fn at_least(min: i64) -> Bounds {
    Bounds {
        min: Some(min),
        max: None,
    }
}

const fn at_most(max: i64) -> Bounds {
    Bounds {
        min: None,
        max: Some(max),
    }
}

const fn exactly_one(groups: &'static [&'static [&'static str]]) -> Constraint {
    Constraint {
        groups,
        required: true,
    }
}

const fn at_most_one(groups: &'static [&'static [&'static str]]) -> Constraint {
    Constraint {
        groups,
        required: false,
    }
}

const fn error(error_type: &'static str, required: When) -> ErrorSpec {
    ErrorSpec {
        error_type,
        required,
    }
}

const fn shape(when: When) -> Shape {
    Shape {
        when,
        requires_parameters: &[],
        requires_errors: &[],
        forbids_parameters: &[],
        forbids_errors: &[],
        forbids_conditions: false,
    }
}
