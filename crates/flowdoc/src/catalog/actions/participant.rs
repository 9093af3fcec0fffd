//! What is said to a participant, and asked of them.

use super::*;

const PROMPT_ID: Parameter = optional(
    "PromptId",
    Kind::Ref(RefType::Prompt),
    "A recorded prompt to play, such as prompt:welcome, or a JSONPath. Voice only.",
);
const TEXT: Parameter = optional(
    "Text",
    Kind::String,
    "Text to speak or send, up to 3,000 characters. JSONPaths in it, such as $.Attributes.name, are filled in.",
);
const SSML: Parameter = optional(
    "SSML",
    Kind::String,
    "Speech markup in <speak> tags, for control of pauses and pronunciation. A chat shows the tags as they are.",
);
const MEDIA: Parameter = optional(
    "Media",
    object(&[
        required(
            "Uri",
            Kind::String,
            "Where the file is, as an S3 URI or a JSONPath.",
        ),
        required("SourceType", one_of(&["S3"]), "Where the file is kept."),
        required("MediaType", one_of(&["Audio"]), "What the file holds."),
    ]),
    "An audio file in S3, played in place of a prompt.",
);

pub(super) const ACTIONS: &[ActionSpec] = &[
    ActionSpec {
        name: "MessageParticipant",
        summary: "Plays a prompt or speaks text to a caller, or sends the text in a chat. Give one of text, ssml, promptId and media.",
        in_provider_0_1: true,
        flow_types: NOT_ON_HOLD,
        parameters: &[PROMPT_ID, TEXT, SSML, MEDIA],
        constraints: &[exactly_one(&[&["PromptId"], &["Text"], &["SSML"]])],
        errors: &[error("NoMatchingError", When::Never)],
        texts: &["Text", "SSML"],
        announces: &["PromptId", "Text", "SSML", "Media.Uri"],
        ..PLAIN
    },
    ActionSpec {
        name: "MessageParticipantIteratively",
        summary: "Plays messages in a loop while a contact waits in a queue or on hold.",
        in_provider_0_1: true,
        waits: true,
        flow_types: &[CustomerQueue, CustomerHold, AgentHold, Module],
        parameters: &[
            required(
                "Messages",
                Kind::List {
                    of: &Kind::Object {
                        fields: &[TEXT, PROMPT_ID, SSML, MEDIA],
                        constraints: &[exactly_one(&[
                            &["Text"],
                            &["PromptId"],
                            &["SSML"],
                            &["Media"],
                        ])],
                    },
                    size: at_least(1),
                    known: Keys::ANY,
                },
                "The messages, played in order and then again. Each has one of text, ssml, promptId and media.",
            ),
            optional(
                "InterruptFrequencySeconds",
                digits(at_least(1)),
                "Leaves the loop after this many seconds, by the condition MessagesInterrupted. Without it the loop never ends.",
            ),
        ],
        next: Next::None,
        conditions: Conditions::Enum,
        operands: &["MessagesInterrupted"],
        errors: &[error("NoMatchingError", When::Never)],
        texts: &["Messages[].Text", "Messages[].SSML"],
        announces: &[
            "Messages[].Text",
            "Messages[].PromptId",
            "Messages[].SSML",
            "Messages[].Media.Uri",
        ],
        ..PLAIN
    },
    ActionSpec {
        name: "GetParticipantInput",
        summary: "Plays a message and reads the keypad: one key to choose a condition (a menu), or several digits to store.",
        in_provider_0_1: true,
        flow_types: BEFORE_AGENT,
        parameters: &[
            PROMPT_ID,
            TEXT,
            SSML,
            MEDIA,
            required(
                "InputTimeLimitSeconds",
                digits(between(1, 180)),
                "Seconds to wait for the first key.",
            ),
            required(
                "StoreInput",
                one_of(&["True", "False"]),
                "\"False\" makes a menu that branches on one key. \"True\" stores the digits in $.StoredCustomerInput and needs inputValidation.",
            ),
            optional(
                "InputValidation",
                Kind::Object {
                    fields: &[
                        optional(
                            "PhoneNumberValidation",
                            object(&[
                                required(
                                    "NumberFormat",
                                    one_of(&["Local", "E164"]),
                                    "Local is a number within countryCode; E164 includes the country's calling code.",
                                ),
                                optional(
                                    "CountryCode",
                                    Kind::String,
                                    "The two-letter country of a Local number, such as US.",
                                ),
                            ]),
                            "Accepts only a phone number; anything else takes the error InvalidPhoneNumber.",
                        ),
                        optional(
                            "CustomValidation",
                            object(&[required(
                                "MaximumLength",
                                digits(Bounds::ANY),
                                "The most digits to read.",
                            )]),
                            "Accepts any digits, up to a length.",
                        ),
                    ],
                    constraints: &[exactly_one(&[
                        &["PhoneNumberValidation"],
                        &["CustomValidation"],
                    ])],
                },
                "What stored digits must look like. Give one of its two fields, and only when storeInput is \"True\".",
            ),
            optional(
                "InputEncryption",
                object(&[
                    required(
                        "EncryptionKeyId",
                        Kind::String,
                        "The id of a flow security key of the instance.",
                    ),
                    required(
                        "Key",
                        Kind::String,
                        "The certificate, in PEM, whose public key encrypts the digits.",
                    ),
                ]),
                "Encrypts the stored digits, so that a card number is never held in the clear.",
            ),
            optional(
                "DTMFConfiguration",
                object(&[
                    optional(
                        "InputTerminationSequence",
                        Kind::String,
                        "The keys that end the input, such as \"#\"; at most five.",
                    ),
                    optional(
                        "DisableCancelKey",
                        one_of(&["True", "False"]),
                        "\"True\" makes * an ordinary key, where it would otherwise cancel the input.",
                    ),
                    optional(
                        "InterdigitTimeLimitSeconds",
                        digits(between(1, 20)),
                        "Seconds to wait for each key after the first.",
                    ),
                ]),
                "How a run of digits is ended or cancelled.",
            ),
        ],
        constraints: &[at_most_one(&[&["PromptId"], &["Text"], &["SSML"]])],
        shapes: &[
            Shape {
                requires_parameters: &["InputValidation"],
                forbids_errors: &["NoMatchingCondition", "InputTimeLimitExceeded"],
                forbids_conditions: true,
                ..shape(When::Equals("StoreInput", "True"))
            },
            Shape {
                requires_parameters: &["StoreInput"],
                requires_errors: &["InputTimeLimitExceeded", "NoMatchingCondition"],
                forbids_parameters: &["InputValidation"],
                forbids_errors: &["InvalidPhoneNumber"],
                ..shape(When::Differs("StoreInput", "True"))
            },
        ],
        next: Next::MirrorsError("NoMatchingCondition"),
        conditions: Conditions::Dtmf,
        errors: &[
            error("InputTimeLimitExceeded", When::Never),
            error("NoMatchingCondition", When::Never),
            error("InvalidPhoneNumber", When::Never),
            CATCH_ALL,
        ],
        texts: &["Text", "SSML"],
        announces: &["PromptId", "Text", "SSML", "Media.Uri"],
        ..PLAIN
    },
    ActionSpec {
        name: "ConnectParticipantWithLexBot",
        summary: "Hands the conversation to an Amazon Lex bot, then takes the condition named after the intent that it found.",
        in_provider_0_1: true,
        flow_types: BEFORE_AGENT,
        parameters: &[
            PROMPT_ID,
            TEXT,
            SSML,
            MEDIA,
            optional(
                "LexV2Bot",
                object(&[required(
                    "AliasArn",
                    Kind::Ref(RefType::Lex),
                    "The bot's alias, such as lex:support-bot, or a JSONPath.",
                )]),
                "The Lex V2 bot to talk to. Give this or lexBot.",
            ),
            optional(
                "LexBot",
                object(&[
                    required("Name", Kind::String, "The bot's name."),
                    required("Region", Kind::String, "The AWS Region that the bot is in."),
                    required("Alias", Kind::String, "The bot's alias."),
                ]),
                "A Lex V1 (classic) bot to talk to. Give this or lexV2Bot.",
            ),
            optional(
                "LexSessionAttributes",
                map(&Kind::String),
                "Session attributes that the bot starts with; each value is text or a JSONPath.",
            ),
            optional(
                "LexInitializationData",
                object(&[required(
                    "InitialMessage",
                    Kind::String,
                    "What the bot is told first, as if the customer had typed it.",
                )]),
                "Starts the bot off without waiting for the customer.",
            ),
            optional(
                "LexTimeoutSeconds",
                object(&[required(
                    "Text",
                    digits(between(60, 604_800)),
                    "Seconds to wait in a chat.",
                )]),
                "How long the bot waits for a silent customer before the error InputTimeLimitExceeded.",
            ),
        ],
        constraints: &[
            at_most_one(&[&["PromptId"], &["Text"], &["SSML"]]),
            exactly_one(&[&["LexBot"], &["LexV2Bot"]]),
        ],
        next: Next::MirrorsError("NoMatchingCondition"),
        conditions: Conditions::Enum,
        errors: &[
            error("InputTimeLimitExceeded", When::Never),
            CATCH_ALL,
            error("NoMatchingCondition", When::Never),
        ],
        texts: &["Text", "SSML"],
        announces: &["PromptId", "Text", "SSML"],
        ..PLAIN
    },
    ActionSpec {
        name: "ShowView",
        summary: "Shows a form or guide to an agent or chat customer, then takes the condition named after what they chose.",
        in_provider_0_1: true,
        flow_types: &[ContactFlow, CustomerQueue, Module],
        channels: &[Channel::Chat],
        parameters: &[
            required(
                "ViewResource",
                object(&[
                    required(
                        "Id",
                        Kind::Ref(RefType::View),
                        "The view, such as view:form or, with its version, view:form@1; or a JSONPath.",
                    ),
                    optional(
                        "Version",
                        Kind::String,
                        "The view's version, where id does not carry it.",
                    ),
                ]),
                "The view to show.",
            ),
            required(
                "InvocationTimeLimitSeconds",
                digits(at_least(1)),
                "Seconds to wait for an answer before the error TimeLimitExceeded.",
            ),
            optional(
                "ViewData",
                Kind::Json,
                "The values for the view's inputs, by name.",
            ),
            optional(
                "SensitiveDataConfiguration",
                object(&[required(
                    "HideResponseOn",
                    list(&Kind::String),
                    "The records to keep the answer out of, such as TRANSCRIPT.",
                )]),
                "Keeps what is entered out of the contact's records.",
            ),
        ],
        next: Next::MirrorsError("NoMatchingError"),
        conditions: Conditions::Enum,
        errors: &[
            error("NoMatchingCondition", When::Always),
            CATCH_ALL,
            error("TimeLimitExceeded", When::Always),
        ],
        ..PLAIN
    },
    ActionSpec {
        name: "DisconnectParticipant",
        summary: "Hangs up on the caller, or ends the chat or task. Nothing follows it.",
        in_provider_0_1: true,
        terminal: true,
        flow_types: BEFORE_AGENT,
        next: Next::None,
        errors: &[],
        ..PLAIN
    },
    ActionSpec {
        name: "AuthenticateParticipant",
        summary: "Asks a chat customer to sign in with an identity provider.",
        typed: false,
        next: Next::None,
        errors: &[],
        ..PLAIN
    },
];
