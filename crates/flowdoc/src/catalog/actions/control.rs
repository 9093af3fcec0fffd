//! Branching, waiting, and passing control to other flows and modules.

use super::*;

const QUEUE_ID: Parameter = optional(
    "QueueId",
    Kind::Ref(RefType::Queue),
    "The queue to look at, such as queue:support, or a JSONPath. Without it or agentId, the target queue.",
);

pub(super) const ACTIONS: &[ActionSpec] = &[
    ActionSpec {
        name: "Compare",
        summary: "Branches on a value: takes the first condition that holds, else the error NoMatchingCondition.",
        in_provider_0_1: true,
        parameters: &[required(
            "ComparisonValue",
            Kind::JsonPath,
            "A JSONPath to the value to test, such as $.Attributes.tier.",
        )],
        next: Next::MirrorsError("NoMatchingCondition"),
        conditions: Conditions::Custom,
        errors: &[error("NoMatchingCondition", When::Always)],
        ..PLAIN
    },
    ActionSpec {
        name: "CheckHoursOfOperation",
        summary: "Branches on whether it is within opening hours: the condition \"True\" when open, \"False\" when closed.",
        in_provider_0_1: true,
        flow_types: BEFORE_AGENT,
        parameters: &[optional(
            "HoursOfOperationId",
            Kind::Ref(RefType::Hours),
            "The hours to check, such as hours:main-line, or a JSONPath. Without it, those of the target queue.",
        )],
        next: Next::MirrorsCondition("False"),
        conditions: Conditions::Fixed,
        operands: &["True", "False"],
        ..PLAIN
    },
    ActionSpec {
        name: "CheckMetricData",
        summary: "Branches on a live figure of a queue, such as its staffing or its longest wait, by numeric conditions.",
        in_provider_0_1: true,
        flow_types: BEFORE_AGENT,
        parameters: &[
            required(
                "MetricType",
                one_of(&[
                    "NumberOfAgentsAvailable",
                    "NumberOfAgentsStaffed",
                    "NumberOfAgentsOnline",
                    "OldestContactInQueueAgeSeconds",
                    "NumberOfContactsInQueue",
                ]),
                "The figure that the conditions test.",
            ),
            QUEUE_ID,
            AGENT_ID,
        ],
        constraints: &[at_most_one(&[&["QueueId"], &["AgentId"]])],
        next: Next::MirrorsError("NoMatchingError"),
        conditions: Conditions::Numeric,
        min_conditions: 1,
        errors: &[CATCH_ALL, error("NoMatchingCondition", When::Always)],
        ..PLAIN
    },
    ActionSpec {
        name: "GetMetricData",
        summary: "Loads a queue's live figures into $.Metrics, for later messages and comparisons.",
        in_provider_0_1: true,
        parameters: &[
            QUEUE_ID,
            AGENT_ID,
            optional(
                "QueueChannel",
                Kind::Enum {
                    values: &["Voice", "Chat"],
                    dynamic: true,
                },
                "Counts only this channel's contacts; without it, all. May be a JSONPath.",
            ),
        ],
        constraints: &[at_most_one(&[&["QueueId"], &["AgentId"]])],
        ..PLAIN
    },
    ActionSpec {
        name: "CheckOutboundCallStatus",
        summary: "Branches on who answered an outbound campaign call: a person, a voicemail, or it could not be told.",
        channels: &[Channel::Voice],
        next: Next::MirrorsError("NoMatchingError"),
        conditions: Conditions::Enum,
        operands: &[
            "CallAnswered",
            "VoicemailBeep",
            "VoicemailNoBeep",
            "NotDetected",
        ],
        min_conditions: 1,
        ..PLAIN
    },
    ActionSpec {
        name: "DistributeByPercentage",
        summary: "Splits contacts at random, as for an A/B test: draws 1 to 100 and takes the first NumberLessThan condition that holds.",
        in_provider_0_1: true,
        flow_types: BEFORE_AGENT,
        next: Next::MirrorsError("NoMatchingCondition"),
        conditions: Conditions::Numeric,
        errors: &[error("NoMatchingCondition", When::Always)],
        ..PLAIN
    },
    ActionSpec {
        name: "Loop",
        summary: "Counts passes: takes the condition ContinueLooping until the count is used up, then DoneLooping.",
        in_provider_0_1: true,
        parameters: &[required(
            "LoopCount",
            Kind::IntegerString {
                bounds: between(0, 100),
                dynamic: true,
            },
            "How many times to take ContinueLooping. May be a JSONPath.",
        )],
        next: Next::MirrorsCondition("DoneLooping"),
        conditions: Conditions::Fixed,
        operands: &["ContinueLooping", "DoneLooping"],
        errors: &[error("NoMatchingError", When::Never)],
        ..PLAIN
    },
    ActionSpec {
        name: "Wait",
        summary: "Pauses a chat until time runs out (the condition WaitCompleted) or one of the events happens.",
        in_provider_0_1: true,
        channels: &[Channel::Chat],
        parameters: &[
            required(
                "TimeLimitSeconds",
                Kind::IntegerString {
                    bounds: between(1, 604_800),
                    dynamic: true,
                },
                "Seconds to wait. May be a JSONPath.",
            ),
            optional(
                "Events",
                list(&one_of(&["CustomerReturned", "BotParticipantDisconnected"])),
                "What ends the wait early; each needs a condition of the same name.",
            ),
        ],
        next: Next::MirrorsError("NoMatchingError"),
        conditions: Conditions::Enum,
        operands: &[
            "WaitCompleted",
            "CustomerReturned",
            "BotParticipantDisconnected",
        ],
        errors: &[CATCH_ALL, error("ParticipantNotFound", When::Never)],
        ..PLAIN
    },
    ActionSpec {
        name: "TransferToFlow",
        summary: "Continues in another flow, and does not come back.",
        in_provider_0_1: true,
        flow_types: BEFORE_QUEUE,
        parameters: &[required(
            "ContactFlowId",
            Kind::Ref(RefType::Flow),
            "The flow to continue in, such as flow:billing, or a JSONPath.",
        )],
        ..PLAIN
    },
    ActionSpec {
        name: "InvokeFlowModule",
        summary: "Runs a module, and goes on from here when it returns.",
        in_provider_0_1: true,
        flow_types: &[ContactFlow, Module],
        parameters: &[required(
            "FlowModuleId",
            Kind::Ref(RefType::Module),
            "The module: module:survey for its current content, module:survey@prod for an alias, or a JSONPath.",
        )],
        ..PLAIN
    },
    ActionSpec {
        name: "EndFlowModuleExecution",
        summary: "Returns from a module to the flow that invoked it.",
        in_provider_0_1: true,
        terminal: true,
        flow_types: &[Module],
        next: Next::None,
        errors: &[],
        ..PLAIN
    },
    ActionSpec {
        name: "EndFlowExecution",
        summary: "Ends a whisper or queue flow and leaves the contact connected.",
        in_provider_0_1: true,
        terminal: true,
        flow_types: &[
            CustomerQueue,
            CustomerWhisper,
            AgentWhisper,
            OutboundWhisper,
            Module,
        ],
        next: Next::None,
        errors: &[],
        ..PLAIN
    },
    ActionSpec {
        name: "UpdateFlowAttributes",
        summary: "Sets variables that last only as long as this flow, and are read as $.FlowAttributes.NAME.",
        in_provider_0_1: true,
        parameters: &[required(
            "FlowAttributes",
            map(&object(&[required(
                "Value",
                Kind::StringOrJsonPath,
                "The variable's value: text or a JSONPath.",
            )])),
            "The variables to set, by name.",
        )],
        ..PLAIN
    },
    ActionSpec {
        name: "UpdateFlowLoggingBehavior",
        summary: "Turns flow logs in CloudWatch on or off for the rest of the contact.",
        in_provider_0_1: true,
        parameters: &[required(
            "FlowLoggingBehavior",
            one_of(&["Enabled", "Disabled"]),
            "Whether the actions that follow are logged.",
        )],
        errors: &[],
        ..PLAIN
    },
];
