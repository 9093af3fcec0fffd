//! Tags.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Request;
use crate::{
    Error,
    error::Result,
    state::{Locator, Record, Scope, Tags},
};

const MOST_TAGS: usize = 50;

pub fn read(value: &Value) -> Result<Tags> {
    if value.is_null() {
        return Ok(Tags::new());
    }
    let is_allowed = |c: char| c.is_alphanumeric() || " _.:/=+-@".contains(c);
    let is_valid = |(key, value): (&String, &String)| {
        (1..=128).contains(&key.chars().count())
            && !key.starts_with("aws:")
            && key.chars().all(is_allowed)
            && value.chars().count() <= 256
    };
    let tags = Tags::deserialize(value)
        .ok()
        .filter(|tags| (1..=MOST_TAGS).contains(&tags.len()) && tags.iter().all(is_valid));
    tags.ok_or_else(|| {
        Error::invalid_parameter(
            "Tags must be 1 to 50 valid keys, with values of at most 256 characters",
        )
    })
}

pub fn tag(scope: &mut Scope<'_>, request: &Request) -> Result<Value> {
    let mut record = tagged(scope, request)?.clone();
    record.tags.extend(read(super::fields::required(
        "tags",
        request.body.get("tags"),
    )?)?);
    if record.tags.len() > MOST_TAGS {
        return Err(Error::invalid_request(format!(
            "A resource holds at most {MOST_TAGS} tags"
        )));
    }
    scope.put_unmodified(record);
    Ok(json!({}))
}

pub fn untag(scope: &mut Scope<'_>, request: &Request) -> Result<Value> {
    let mut record = tagged(scope, request)?.clone();
    super::fields::required("tagKeys", request.queries("tagKeys").next())?;
    record
        .tags
        .retain(|key, _| request.queries("tagKeys").all(|unwanted| unwanted != key));
    scope.put_unmodified(record);
    Ok(json!({}))
}

pub fn list(scope: &mut Scope<'_>, request: &Request) -> Result<Value> {
    Ok(json!({"tags": tagged(scope, request)?.tags}))
}

fn tagged<'a>(scope: &'a Scope<'_>, request: &Request) -> Result<&'a Record> {
    match Locator::parse(request.id()) {
        Locator {
            kind: Some(kind),
            qualifier: None,
            ..
        } => scope.get(kind, request.id()),
        _ => Err(Error::invalid_parameter(format!(
            "{} cannot be tagged",
            request.id()
        ))),
    }
}
