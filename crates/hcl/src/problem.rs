//! What is wrong with a Terraform file, and where.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

/// The 21 codes of the provider's HCL contract, then those for what the contract leaves open.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    LiteralArn,
    RefExpressionRefused,
    RefSugarUnsupportedType,
    RefKeyMalformed,
    UnknownBlock,
    UnknownAttribute,
    MultipleTypeBlocks,
    NoTypeBlock,
    DuplicateActionId,
    InvalidIdentifier,
    PositionNotInteger,
    StartUnknown,
    NonLiteralValue,
    LoneSurrogate,
    LabelMismatch,
    SecondResource,
    CountOrForEach,
    ModuleWithType,
    FlowWithSettings,
    UnknownLintRule,
    DuplicateAttribute,

    Syntax,
    LimitExceeded,
    MissingAttribute,
    InvalidValue,
    /// Only Terraform can tell what the expression is worth.
    NeedsTerraform,
    /// A local or a template variable that nothing defines.
    Undefined,
    /// The `content` of a hashicorp/aws resource cannot be had, or is no flow.
    InvalidContent,

    /// A warning: `refs` binds a key that no action uses.
    UnusedRef,
    /// A warning: an address or a token stood where its key belongs.
    Normalized,
    /// A warning: something was left out, or must be bound by other means.
    NotCarried,
}

impl Code {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub code: Code,
    /// An index into the files that were read.
    pub file: usize,
    /// The template or other file, loaded by that one, in which `span` lies.
    pub loaded: Option<PathBuf>,
    /// In bytes.
    pub span: Range<usize>,
    /// Within the resource, as in `action[welcome].message_participant.text`. May be empty.
    pub path: String,
    pub message: String,
    pub help: Option<String>,
}

impl Problem {
    pub(crate) fn new(code: Code, file: usize, span: Range<usize>, message: String) -> Self {
        Self {
            code,
            file,
            loaded: None,
            span,
            path: String::new(),
            message,
            help: None,
        }
    }

    pub(crate) fn help(&mut self, help: impl Into<String>) {
        self.help = Some(help.into());
    }

    pub fn is_error(&self) -> bool {
        !matches!(
            self.code,
            Code::UnusedRef | Code::Normalized | Code::NotCarried
        )
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.code)?;
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}
