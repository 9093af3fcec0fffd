//! Where an object stands, and why.

use connectflow_connect::{Class, Error};

/// The reason of an object's `Ready` condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString)]
pub enum Reason {
    Succeeded,
    Progressing,
    ProgressingWithRetry,
    DependencyNotReady,
    InUse,
    Held,
    ReadOnly,
    Suspended,
    InvalidSpec,
    Rejected,
    NameTaken,
    ClaimedElsewhere,
    Conflict,
    Missing,
    TestFailed,
    QuotaExceeded,
    AccessDenied,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub reason: Reason,
    pub message: String,
    pub(crate) retry: Retry,
}

/// When to reconcile again, if no change wakes the object first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Retry {
    Never,
    /// Each drift interval, as nothing that we watch will say when the cause is gone.
    Poll,
    /// With no backoff to speak of, as callers may be affected meanwhile.
    Shortly,
    /// With a backoff, for a failure that should pass in a moment.
    Soon,
    /// As `Soon`, but backing off much further, as each attempt costs a scan.
    Sparingly,
    /// With a backoff, for a failure that a person has to mend.
    Slowly,
}

impl Reason {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Whether it takes a person to move on.
    pub fn is_stalled(self) -> bool {
        matches!(
            self,
            Self::InvalidSpec
                | Self::Rejected
                | Self::NameTaken
                | Self::ClaimedElsewhere
                | Self::Conflict
                | Self::Missing
                | Self::TestFailed
                | Self::QuotaExceeded
                | Self::AccessDenied
        )
    }

    pub(crate) fn because(self, message: impl Into<String>) -> Verdict {
        let retry = match self {
            Self::ProgressingWithRetry => Retry::Soon,
            Self::QuotaExceeded | Self::AccessDenied => Retry::Slowly,
            _ => Retry::Never,
        };
        Verdict {
            reason: self,
            message: message.into(),
            retry,
        }
    }
}

impl Verdict {
    pub(crate) fn retrying(self, retry: Retry) -> Self {
        Self { retry, ..self }
    }

    pub(crate) fn polling(self) -> Self {
        self.retrying(Retry::Poll)
    }

    /// The same verdict, with one more sentence.
    pub(crate) fn and(self, sentence: impl std::fmt::Display) -> Self {
        let message = format!("{} {sentence}", self.message);
        Self { message, ..self }
    }

    /// What a failed call means when nothing more is known of it.
    pub(crate) fn of_failure(error: &Error) -> Self {
        match error.class {
            Class::Denied => Reason::AccessDenied.because(format!(
                "{error}. Check the AWS credentials, and allow them connect:{}.",
                error.operation
            )),
            Class::QuotaFull => Reason::QuotaExceeded.because(format!(
                "{error}. The instance is full: delete what is unused (archived ones count too), \
                 or raise its limit in Service Quotas."
            )),
            _ => Self::trying_again(error),
        }
    }

    pub(crate) fn trying_again(error: impl std::fmt::Display) -> Self {
        Reason::ProgressingWithRetry.because(format!("{error}. Trying again."))
    }
}
