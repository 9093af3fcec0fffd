//! What a document is to Connect: one of its flow types, or a module.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// A flow's `Type` in the Connect API, or `MODULE`.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum ConnectType {
    ContactFlow,
    CustomerQueue,
    CustomerHold,
    CustomerWhisper,
    AgentHold,
    AgentWhisper,
    OutboundWhisper,
    AgentTransfer,
    QueueTransfer,
    /// Known to Connect, but not to FlowDoc 0.3's schema or to the Terraform provider.
    Campaign,
    Module,
}

impl ConnectType {
    pub const ALL: &'static [Self] = Self::VARIANTS;

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub fn is_module(self) -> bool {
        self == Self::Module
    }

    /// FlowDoc's `kind`: `flow` or `module`.
    pub fn kind(self) -> &'static str {
        if self.is_module() { "module" } else { "flow" }
    }
}
