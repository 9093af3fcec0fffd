//! An administrator's work on a phone line: its number, holidays, agents, functions and bots.

use serde_json::{Value, json};

use super::{
    Instance, Resource, find,
    inventory::{keep, plain},
};
use crate::{
    Error, Kind,
    error::Result,
    state::{Locator, QUEUES},
};

impl Instance {
    /// Leads a number to a flow, or to none. A version or an alias's id may follow an id or ARN.
    pub fn lead_number(&self, number: &str, flow: Option<&str>) -> Result<()> {
        self.change(&[Kind::PhoneNumber], number, |scope, number| {
            let Some(key) = flow else {
                number.lead_to(None);
                return Ok(());
            };
            let flow = find(scope, &[Kind::Flow], key)?;
            let qualifier = Locator::parse(key).qualifier.filter(|_| flow.name != key);
            let suffix = qualifier.map(|it| format!(":{it}")).unwrap_or_default();
            number.lead_to(Some((flow, &suffix)));
            Ok(())
        })
    }

    /// Adds an override with these fields, which have the API's names.
    pub fn add_override(&self, hours: &str, mut fields: Value) -> Result<Resource> {
        let mut take = |field| Some(fields.as_object_mut()?.remove(field)?.as_str()?.to_owned());
        let (name, description) = (take("Name"), take("Description"));
        let name = name.ok_or_else(|| Error::invalid_request("An override needs a Name"))?;
        self.with(|scope| {
            let mut record = scope.new_record(Kind::Override, &name);
            record.links = vec![find(scope, &[Kind::Hours], hours)?.id.clone()];
            (record.description, record.fields) = (description, fields);
            Ok(keep(scope, record))
        })
    }

    /// None if there are no such hours.
    pub fn overrides(&self, hours: &str) -> Vec<Resource> {
        self.with(|scope| {
            (find(scope, &[Kind::Hours], hours).into_iter())
                .flat_map(|hours| scope.table(Kind::Override).users_of(&hours.id))
                .map(Resource::of)
                .collect()
        })
    }

    /// A routing profile for voice, with no inbound queue yet.
    pub fn add_routing_profile(&self, name: &str, outbound_queue: &str) -> Result<Resource> {
        self.with(|scope| {
            let mut profile = plain(scope, Kind::RoutingProfile, name);
            profile.fields["DefaultOutboundQueueId"] =
                json!(find(scope, &[Kind::Queue], outbound_queue)?.id);
            profile.link_queues();
            Ok(keep(scope, profile))
        })
    }

    /// Replaces a routing profile's queues. Each has its channel, priority and delay.
    pub fn set_profile_queues(
        &self,
        profile: &str,
        queues: &[(&str, &str, u32, u32)],
    ) -> Result<()> {
        self.change(&[Kind::RoutingProfile], profile, |scope, profile| {
            let ranked = |&(queue, channel, priority, delay): &(&str, &str, u32, u32)| {
                let mut queue = find(scope, &[Kind::Queue], queue)?.as_profile_queue(channel);
                (queue["Priority"], queue["Delay"]) = (priority.into(), delay.into());
                Ok(queue)
            };
            profile.fields[QUEUES] = queues.iter().map(ranked).collect::<Result<_>>()?;
            profile.link_queues();
            Ok(())
        })
    }

    /// A user who has this routing profile, which then cannot be deleted.
    pub fn add_agent(&self, name: &str, profile: &str) -> Result<Resource> {
        self.with(|scope| {
            let mut user = plain(scope, Kind::User, name);
            user.links = vec![find(scope, &[Kind::RoutingProfile], profile)?.id.clone()];
            Ok(keep(scope, user))
        })
    }

    /// Makes a Lambda function or a bot exist in the account, without associating it.
    /// Returns its ARN.
    pub fn deploy(&self, kind: Kind, name: &str) -> String {
        self.with(|scope| plain(scope, kind, name).arn)
    }
}
