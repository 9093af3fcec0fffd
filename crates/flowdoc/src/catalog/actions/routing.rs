//! Queues, transfers, callbacks and new contacts.

use super::*;

pub(super) const ACTIONS: &[ActionSpec] = &[
    ActionSpec {
        name: "UpdateContactTargetQueue",
        summary: "Chooses the queue that later checks and transfers use. It does not move the contact.",
        in_provider_0_1: true,
        flow_types: BEFORE_QUEUE,
        parameters: &[
            optional(
                "QueueId",
                Kind::Ref(RefType::Queue),
                "The queue, such as queue:support, or a JSONPath.",
            ),
            AGENT_ID,
        ],
        constraints: &[at_most_one(&[&["QueueId"], &["AgentId"]])],
        ..PLAIN
    },
    ActionSpec {
        name: "TransferContactToQueue",
        summary: "Puts the contact in its target queue, to wait for an agent.",
        in_provider_0_1: true,
        flow_types: BEFORE_QUEUE,
        errors: &[error("QueueAtCapacity", When::Always), CATCH_ALL],
        ..PLAIN
    },
    ActionSpec {
        name: "DequeueContactAndTransferToQueue",
        summary: "Moves a contact that is already waiting to another queue.",
        in_provider_0_1: true,
        flow_types: &[CustomerQueue, Module],
        parameters: &[
            optional(
                "QueueId",
                Kind::Ref(RefType::Queue),
                "The queue to move to, such as queue:overflow, or a JSONPath.",
            ),
            AGENT_ID,
        ],
        constraints: &[at_most_one(&[&["QueueId"], &["AgentId"]])],
        errors: &[error("QueueAtCapacity", When::Always), CATCH_ALL],
        ..PLAIN
    },
    ActionSpec {
        name: "TransferContactToAgent",
        summary: "Ends a transfer flow by passing the contact to the agent that the quick connect names.",
        in_provider_0_1: true,
        terminal: true,
        flow_types: &[AgentTransfer, QueueTransfer, Module],
        next: Next::None,
        errors: &[],
        ..PLAIN
    },
    ActionSpec {
        name: "RouteContactToAgent",
        summary: "Offers the contact directly to one agent.",
        typed: false,
        next: Next::None,
        errors: &[],
        ..PLAIN
    },
    ActionSpec {
        name: "TransferParticipantToThirdParty",
        summary: "Transfers the caller to a phone number outside Connect.",
        flow_types: BEFORE_AGENT,
        channels: &[Channel::Voice],
        parameters: &[
            required(
                "ThirdPartyPhoneNumber",
                Kind::StringOrJsonPath,
                "The number to call, in E.164 such as \"+12065550100\", or a JSONPath.",
            ),
            required(
                "ThirdPartyConnectionTimeLimitSeconds",
                Kind::IntegerString {
                    bounds: at_least(1),
                    dynamic: true,
                },
                "Seconds to let it ring. May be a JSONPath.",
            ),
            required(
                "ContinueFlowExecution",
                one_of(&["True", "False"]),
                "\"True\" returns the caller to this flow when the call ends or fails, and needs the errors CallFailed and ConnectionTimeLimitExceeded.",
            ),
        ],
        shapes: &[
            Shape {
                requires_errors: &["CallFailed", "ConnectionTimeLimitExceeded"],
                ..shape(When::Equals("ContinueFlowExecution", "True"))
            },
            Shape {
                forbids_errors: &["CallFailed", "ConnectionTimeLimitExceeded"],
                ..shape(When::Equals("ContinueFlowExecution", "False"))
            },
        ],
        errors: &[
            error("CallFailed", When::Never),
            error("ConnectionTimeLimitExceeded", When::Never),
            CATCH_ALL,
        ],
        ..PLAIN
    },
    ActionSpec {
        name: "UpdateContactRoutingBehavior",
        summary: "Moves the contact up or down in the queue that it will join, by priority or by age.",
        in_provider_0_1: true,
        flow_types: &[ContactFlow, Module],
        parameters: &[
            optional(
                "QueuePriority",
                digits(at_least(1)),
                "1 is served first; contacts start at 5.",
            ),
            optional(
                "QueueTimeAdjustmentSeconds",
                digits(Bounds::ANY),
                "Seconds to add to the time that the contact seems to have waited; negative moves it back.",
            ),
        ],
        constraints: &[at_most_one(&[
            &["QueuePriority"],
            &["QueueTimeAdjustmentSeconds"],
        ])],
        errors: &[],
        ..PLAIN
    },
    ActionSpec {
        name: "UpdateContactRoutingCriteria",
        summary: "Limits which agents may take the contact by their proficiencies, in steps that can widen over time.",
        flow_types: BEFORE_AGENT,
        parameters: &[required(
            "RoutingCriteria",
            object(&[required(
                "Steps",
                Kind::List {
                    of: &object(&[
                        required(
                            "Expression",
                            Kind::Json,
                            "The proficiencies to require: an AttributeCondition, or an AndExpression of several.",
                        ),
                        optional(
                            "Expiry",
                            object(&[required(
                                "DurationInSeconds",
                                digits(Bounds::ANY),
                                "Seconds to look for a matching agent.",
                            )]),
                            "When to give up on this step; without it, never.",
                        ),
                    ]),
                    size: at_least(1),
                    known: Keys::ANY,
                },
                "Tried in order; after the last has expired, any agent of the queue will do.",
            )]),
            "The requirements on the agent.",
        )],
        ..PLAIN
    },
    ActionSpec {
        name: "UpdateContactCallbackNumber",
        summary: "Sets the number that a callback will dial.",
        in_provider_0_1: true,
        flow_types: BEFORE_AGENT,
        parameters: &[required(
            "CallbackNumber",
            Kind::JsonPath,
            "A JSONPath to the number, such as $.StoredCustomerInput. A fixed number is not allowed.",
        )],
        errors: &[
            error("InvalidCallbackNumber", When::Always),
            error("CallbackNumberNotDialable", When::Always),
        ],
        ..PLAIN
    },
    ActionSpec {
        name: "CreateCallbackContact",
        summary: "Queues a callback, so that the caller can hang up and be called when an agent is free.",
        in_provider_0_1: true,
        flow_types: BEFORE_AGENT,
        parameters: &[
            optional(
                "QueueId",
                Kind::Ref(RefType::Queue),
                "The queue that the callback waits in, such as queue:support, or a JSONPath. Without it or agentId, the target queue.",
            ),
            AGENT_ID,
            required(
                "InitialCallDelaySeconds",
                digits(between(1, 259_200)),
                "Seconds before the callback joins the queue.",
            ),
            required(
                "MaximumConnectionAttempts",
                digits(at_least(1)),
                "How many times to dial before giving up.",
            ),
            required(
                "RetryDelaySeconds",
                digits(between(1, 259_200)),
                "Seconds between an unanswered attempt and the next.",
            ),
            optional(
                "ContactFlowId",
                Kind::Ref(RefType::Flow),
                "A flow to run when the callback is created, such as flow:callback, or a JSONPath.",
            ),
            optional(
                "CallerId",
                Kind::StringOrJsonPath,
                "The number that the customer sees: one of the instance's, or a JSONPath.",
            ),
        ],
        constraints: &[at_most_one(&[&["QueueId"], &["AgentId"]])],
        ..PLAIN
    },
    ActionSpec {
        name: "CompleteOutboundCall",
        summary: "Dials the customer from an outbound whisper flow, with a chosen caller id.",
        flow_types: &[OutboundWhisper],
        channels: &[Channel::Voice],
        parameters: &[
            optional(
                "CallerId",
                object(&[required(
                    "Number",
                    Kind::StringOrJsonPath,
                    "One of the instance's numbers in E.164, or a JSONPath.",
                )]),
                "The number that the customer sees; without it, the queue's.",
            ),
            optional(
                "ConnectionTimeLimitSeconds",
                Kind::IntegerString {
                    bounds: between(1, 600),
                    dynamic: true,
                },
                "Seconds to let it ring. May be a JSONPath.",
            ),
        ],
        errors: &[],
        ..PLAIN
    },
    ActionSpec {
        name: "CreateTask",
        summary: "Creates a task for an agent, which runs in a flow of its own.",
        parameters: &[
            optional(
                "ContactFlowId",
                Kind::Ref(RefType::Flow),
                "The flow that routes the task, such as flow:follow-up, or a JSONPath.",
            ),
            optional(
                "Attributes",
                map(&Kind::String),
                "Contact attributes that the task starts with.",
            ),
            required(
                "Name",
                Kind::String,
                "The task's title, as the agent sees it.",
            ),
            optional("Description", Kind::String, "What the agent is to do."),
            optional(
                "References",
                Kind::Json,
                "Links and other references shown with the task, by name.",
            ),
            optional(
                "DelaySeconds",
                Kind::IntegerString {
                    bounds: between(1, 518_400),
                    dynamic: true,
                },
                "Starts the task after this many seconds. May be a JSONPath; not with scheduledTime.",
            ),
            optional(
                "ScheduledTime",
                Kind::StringOrJsonPath,
                "Starts the task at this time. May be a JSONPath; not with delaySeconds.",
            ),
            optional(
                "TaskTemplateId",
                Kind::Ref(RefType::TaskTemplate),
                "The template that gives the task its fields, such as tasktemplate:refund.",
            ),
        ],
        constraints: &[at_most_one(&[&["DelaySeconds"], &["ScheduledTime"]])],
        ..PLAIN
    },
    ActionSpec {
        name: "StartOutboundChatContact",
        summary: "Starts an SMS conversation with a customer, as a new contact.",
        parameters: &[
            required(
                "SourceEndpoint",
                object(&[
                    required(
                        "Address",
                        Kind::Ref(RefType::PhoneNumber),
                        "The number, such as phonenumber:sms-line, or a JSONPath.",
                    ),
                    required(
                        "Type",
                        one_of(&["CONNECT_PHONENUMBER_ARN"]),
                        "What kind of address it is.",
                    ),
                ]),
                "The instance's number to send from.",
            ),
            required(
                "DestinationEndpoint",
                object(&[
                    required(
                        "Address",
                        Kind::StringOrJsonPath,
                        "The number in E.164, or a JSONPath such as $.CustomerEndpoint.Address.",
                    ),
                    required(
                        "Type",
                        one_of(&["TELEPHONE_NUMBER"]),
                        "What kind of address it is.",
                    ),
                ]),
                "The customer's number to send to.",
            ),
            required(
                "ContactFlowArn",
                Kind::Ref(RefType::Flow),
                "The flow that handles the new contact, such as flow:sms-replies, or a JSONPath.",
            ),
            required(
                "ContactSubtype",
                one_of(&["connect:SMS"]),
                "The kind of conversation.",
            ),
            optional(
                "InitialSystemMessage",
                object(&[required(
                    "Content",
                    Kind::StringOrJsonPath,
                    "Its text, or a JSONPath.",
                )]),
                "The first message to send.",
            ),
            optional(
                "RelatedContact",
                one_of(&["CURRENT"]),
                "CURRENT links the new contact to this one.",
            ),
        ],
        ..PLAIN
    },
    ActionSpec {
        name: "ResumeContact",
        summary: "Resumes a task that was paused.",
        channels: &[Channel::Task],
        ..PLAIN
    },
    ActionSpec {
        name: "UpdatePreviousContactParticipantState",
        summary: "Puts the customer or the agent on hold during a transfer, or takes both off hold.",
        flow_types: BEFORE_QUEUE,
        channels: &[Channel::Voice],
        parameters: &[required(
            "PreviousContactParticipantState",
            one_of(&["AgentOnHold", "CustomerOnHold", "OffHold"]),
            "Who is on hold from here on.",
        )],
        ..PLAIN
    },
];
