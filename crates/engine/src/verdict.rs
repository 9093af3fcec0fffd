//! Where an object stands, and why.

use connectflow_connect::{Class, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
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
    QuotaExceeded,
    AccessDenied,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub reason: Reason,
    pub message: String,
    /// Whether to look again each interval, as nothing that we watch will say when the cause is gone.
    pub(crate) polls: bool,
}

impl Reason {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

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
                | Self::QuotaExceeded
                | Self::AccessDenied
        )
    }

    pub(crate) fn because(self, message: impl Into<String>) -> Verdict {
        Verdict {
            reason: self,
            message: message.into(),
            polls: false,
        }
    }
}

impl Verdict {
    pub(crate) fn polling(self) -> Self {
        Self {
            polls: true,
            ..self
        }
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
            _ => Reason::ProgressingWithRetry.because(format!("{error}. Trying again.")),
        }
    }
}
