//! Pages. A token holds a position, so that a change between two pages neither repeats nor skips a row.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::Request;
use crate::{Error, Limits, error::Result};

const DEFAULT_PAGE: usize = 100;

pub struct Page {
    pub start: u64,
    size: usize,
    operation: &'static str,
}

impl Page {
    /// `most` is the largest page that the operation allows.
    pub fn of(request: &Request, limits: &Limits, most: usize) -> Result<Self> {
        let operation = request.route.operation;
        let asked = match (
            request.queries("maxResults").next(),
            &request.body["MaxResults"],
        ) {
            (Some(text), _) => text.parse().ok(),
            (None, Value::Null) => Some(DEFAULT_PAGE.min(most)),
            (None, number) => number.as_u64().and_then(|number| number.try_into().ok()),
        };
        let size = asked.filter(|size| (1..=most).contains(size));
        let size = size.ok_or_else(|| {
            Error::invalid_parameter(format!("MaxResults must be from 1 to {most}"))
        })?;
        let position = |token: &str| {
            String::from_utf8(BASE64_STANDARD.decode(token).ok()?)
                .ok()?
                .strip_prefix(operation)?
                .parse()
                .ok()
        };
        let start = match request
            .queries("nextToken")
            .next()
            .or(request.body["NextToken"].as_str())
        {
            Some(token) => {
                position(token).ok_or_else(|| Error::invalid_parameter("NextToken is not valid"))?
            }
            None => 0,
        };
        Ok(Self {
            start,
            size: size.min(limits.page_size.max(1)),
            operation,
        })
    }

    /// The reply, with the items under `field`. `rows` are in the order of their positions.
    pub fn fill<T>(
        &self,
        field: &str,
        rows: impl Iterator<Item = (u64, T)>,
        item: impl Fn(u64, T) -> Value,
    ) -> Value {
        let mut rows = rows.skip_while(|(position, _)| *position < self.start);
        let items: Value = rows
            .by_ref()
            .take(self.size)
            .map(|(position, row)| item(position, row))
            .collect();
        let token = rows
            .next()
            .map(|(position, _)| BASE64_STANDARD.encode(format!("{}{position}", self.operation)));
        json!({field: items, "NextToken": token})
    }
}
