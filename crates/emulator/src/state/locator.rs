use super::Kind;

/// An id or a Connect ARN, taken apart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Locator<'a> {
    /// All but the qualifier, if the text is an ARN.
    pub arn: Option<&'a str>,
    pub instance: Option<&'a str>,
    pub kind: Option<Kind>,
    pub id: &'a str,
    /// `$SAVED`, a version or an alias.
    pub qualifier: Option<&'a str>,
}

impl<'a> Locator<'a> {
    pub fn parse(text: &'a str) -> Self {
        let path = text
            .strip_prefix("arn:")
            .and_then(|_| text.splitn(6, ':').nth(5));
        let resource = path.unwrap_or(text);
        let (resource, qualifier) = match resource.split_once(':') {
            Some((resource, qualifier)) => (resource, Some(qualifier)),
            None => (resource, None),
        };
        if path.is_none() {
            return Self {
                arn: None,
                instance: None,
                kind: None,
                id: resource,
                qualifier,
            };
        }
        let mut from_end = resource.rsplit('/');
        Self {
            arn: text.get(..text.len() - qualifier.map_or(0, |qualifier| qualifier.len() + 1)),
            instance: resource
                .strip_prefix("instance/")
                .and_then(|rest| rest.split('/').next()),
            id: from_end.next().unwrap_or_default(),
            kind: from_end.next().and_then(Kind::from_arn_segment),
            qualifier,
        }
    }
}
