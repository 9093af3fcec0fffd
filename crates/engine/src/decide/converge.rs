//! Brings a resource that we own, or one that does not exist, to what the spec asks for.

use connectflow_connect::{Change, Entry, Resource, tag};
use connectflow_manifest::{Applied, Origin, Status};
use itertools::Itertools;

use super::{
    Facts, Need, Outcome, Purpose, Write, association, consent, deletion, drift,
    gaps::{self, Field, Gap},
    ownership, record, refusal, stop_at, undo,
};
use crate::{
    Object, Reason, Revision, Verdict,
    observed::{Live, Observed},
    plan::Desired,
    usage::{Goal, Query},
};

pub fn absent(facts: &Facts<'_>, observed: &Observed, status: &mut Status) -> Outcome {
    let (object, plan, noun) = (facts.object, facts.plan()?, facts.noun());
    if let (Some(parent), None) = (object.id.kind.parent(), &observed.parent) {
        facts.need_desired()?;
        let message = format!("The {} is gone from Connect.", parent.kind.noun());
        return Err(Reason::DependencyNotReady.because(message).into());
    }
    if status.id.is_some() {
        missing(facts, "present", status)?;
    }
    let is_in_the_way = |other: &&Live| status.id.is_some() || other.name == object.spec.name;
    if let Some(other) = observed.live.as_ref().filter(is_in_the_way) {
        let rest = "is not the one that this object had. To take it over, delete this object and \
                    apply it again with an adoptionPolicy";
        return Err(ownership::name_taken(facts, &other.name, &other.arn, rest).into());
    }

    let (spec, stub) = (&object.spec, object.id.kind.descriptor().stub);
    let summary = format!("create the {noun} \"{}\"", spec.name);
    let (content, hash, summary) = match (&plan.desired, &plan.blocked, stub, &plan.unlinked) {
        (Ok(it), None, ..) => (it.content.clone(), it.digest.exact.clone(), summary),
        (_, _, Some(stub), _) if plan.may_stub => {
            let summary = summary + " as a stub, so that its cycle can refer to it";
            (stub(spec.flow_type.as_deref()), String::new(), summary)
        }
        (.., Some(content)) => {
            let summary = summary + " with empty lists, so that its cycle can refer to it";
            (content.clone(), String::new(), summary)
        }
        (Err(verdict), ..) | (_, Some(verdict), ..) => return Err(verdict.clone().into()),
    };
    let (mut tags, owner) = (spec.tags.clone(), &facts.related.owner);
    tags.extend(ownership::tags(object, owner, Origin::Created));
    let replaced = status.id.clone().filter(|_| spec.parent.is_none());
    tags.extend(replaced.map(|id| (tag::REPLACES.into(), id)));
    let resource = Resource {
        name: spec.name.clone(),
        description: facts.description(),
        tags,
        flow_type: spec.flow_type.clone(),
        external_invocation: spec.external_invocation,
        ..Resource::default()
    };
    let purpose = Purpose::Create(hash);
    let mut write = Write::content(purpose, resource, content, !spec.publish, summary);
    write.change = Change::Create;
    Ok(write)
}

/// Records that what should be `desired` was deleted in the console, and stops unless it may be
/// created again.
pub fn missing(facts: &Facts<'_>, desired: &str, status: &mut Status) -> Outcome<()> {
    let (object, noun) = (facts.object, facts.noun());
    status.drift = vec![drift::entry(None, noun, Some(desired), Some("deleted"))];
    let offer = consent::offer(object, status, None);
    let message = format!(
        "The {noun} was deleted in Connect. Delete this object, or have a new one created, with a \
         new ARN, with {offer}"
    );
    let may_create = facts.corrects() || consent::is_given(object, status, None);
    stop_at((!may_create).then(|| Reason::Missing.because(message).polling()))
}

pub fn present(facts: &Facts<'_>, live: &Live, status: &mut Status) -> Outcome {
    let (object, plan, noun) = (facts.object, facts.plan()?, facts.noun());
    record::ask_for_baseline(facts, live, status)?;
    record::own(facts, live, status);
    if let Some(write) = undo::next(facts, live, status) {
        return Ok(write);
    }
    let applied = status.applied.clone().unwrap_or_default();
    let mut gaps = gaps::find(facts, &applied, live)?;
    let is_current = |mark: &String| {
        let desired = facts.desired();
        !gaps.is_empty() && desired.is_none_or(|it| *mark == refusal::mark(object, it, live))
    };
    status.rejected.take_if(|it| !is_current(&it.mark));
    // What Connect made of our own write is not an edit.
    if status.rejected.is_none() {
        status.drift = drift::bounded(gaps.iter().flat_map(|it| it.drift.clone()).collect());
    }
    if let Some(difference) = ownership::immutable_difference(object, live) {
        let message = format!("The {noun} in Connect {difference}, which cannot change.");
        return Err(Reason::InvalidSpec.because(message).into());
    }

    let has_consent =
        consent::is_given(object, status, Some(live)) || status.overwriting.contains(&live.hash());
    let may_overwrite = has_consent || facts.corrects();
    if plan.desired.is_err() && plan.may_stub {
        if !may_overwrite && has_foreign_draft(facts, &applied, live)? {
            let edit = "In Connect, its draft was edited.";
            return Err(conflict(object, status, live, edit).into());
        }
        let summary = "publish a stub, so that its cycle can refer to it";
        let backups = gaps::at_risk(facts, &applied, live, false);
        if let Some(write) = stub_over(facts, live, Purpose::Stub, summary, backups) {
            return Ok(write.with_consent(has_consent));
        }
    }
    // Half a change could be worse than none, so nothing is written while the content has to wait.
    let desired = facts.need_desired()?;
    stop_at((status.rejected.as_ref()).map(|it| Reason::Rejected.because(&it.message)))?;
    if !may_overwrite && let Some(sides) = clash(facts, &applied, live, &gaps)? {
        return Err(conflict(object, status, live, &sides).into());
    }
    gaps.retain(|gap| may_overwrite || !gap.is_edited());
    let due = gaps.into_iter().map(|gap| gap.field).collect_vec();
    if due.is_empty() {
        status.overwriting.clear();
        let ready = || Reason::Succeeded.because(ready_message(facts, live, status));
        return Err(plan.not_ready.clone().unwrap_or_else(ready).into());
    }
    stop_at(obstacle(facts, live, &due)?)?;
    Ok(edit(facts, &applied, live, desired, &due)?.with_consent(has_consent))
}

fn ready_message(facts: &Facts<'_>, live: &Live, status: &Status) -> String {
    let noun = facts.noun();
    if !status.drift.is_empty() {
        let offer = consent::offer(facts.object, status, Some(live));
        if association::is_vacant(facts, live) {
            return format!(
                "The {noun} was taken off its flow in Connect, so nothing answers its calls. Lead it \
                 back with {offer}"
            );
        }
        let to_keep = how_to_keep(facts.object);
        format!(
            "The {noun} was edited in Connect, and is left as it is. {to_keep}, or overwrite it with {offer}"
        )
    } else if live.published.is_some() && facts.object.spec.publish {
        format!("The {noun} in Connect is equal to this object.")
    } else {
        "The draft in Connect is equal to this object.".into()
    }
}

/// What can be known beforehand to stop an edit, so that none of it is written.
fn obstacle(facts: &Facts<'_>, live: &Live, due: &[Field]) -> Result<Option<Verdict>, Need> {
    let plan = facts.plan()?;
    if due.contains(&Field::Content) && plan.blocked.is_some() {
        return Ok(plan.blocked.clone());
    }
    if due.contains(&Field::Content) && facts.object.id.kind.is_association() {
        return association::unfit_destination(facts);
    }
    if !due.contains(&Field::Name) {
        return Ok(None);
    }
    let namesakes = facts.gathered.namesakes.as_ref().ok_or(Need::Namesakes)?;
    let rest = "has the new name, so nothing of this change is written. Choose another name; to swap \
                two names, give one a third name first";
    let other = namesakes.iter().find(|other| other.id != live.id);
    Ok(other.map(|it| ownership::name_taken(facts, &it.name, &it.arn, rest).polling()))
}

/// The next write of an edit. What callers cannot notice goes first, so that if a write is refused,
/// undoing those before it disturbs nobody.
fn edit(
    facts: &Facts<'_>,
    applied: &Applied,
    live: &Live,
    desired: &Desired,
    due: &[Field],
) -> Outcome {
    let (spec, noun) = (&facts.object.spec, facts.noun());
    let purpose = Purpose::Edit(desired.digest.exact.clone());
    if live.archived && due.iter().any(needs_restoring) {
        return Ok(Write::state(purpose, live, false, noun));
    }
    let content = || {
        let drafting = record::is_drafting(facts, live);
        let places = (live.compared(drafting).filter(|it| !it.digest.is_stub))
            .map(|live| format!(" ({})", drift::places(live.content, &desired.content)));
        let summary = match (desired.content.version(), drafting) {
            _ if facts.object.id.kind.is_association() => association::summary(facts, live),
            (Some(number), _) => format!("point the {noun} at version {number}"),
            (None, true) => format!("save the draft{}", places.unwrap_or_default()),
            (None, false) => format!("update the content{}", places.unwrap_or_default()),
        };
        let content = desired.content.clone();
        Write::content(purpose.clone(), live.resource(), content, drafting, summary)
            .backing_up(gaps::at_risk(facts, applied, live, drafting))
    };
    let writes_content = due.contains(&Field::Content);
    // What was refused last time goes first: if it is refused again, there is nothing to undo.
    let mut refused = (facts.memory.refusals.iter()).filter(|it| it.purpose == purpose);
    if writes_content && refused.any(|it| matches!(it.change, Change::Publish | Change::SaveDraft))
    {
        return Ok(content());
    }
    let early = metadata(facts, live, due, purpose.clone()).or_else(|| tags(live, due, &purpose));
    if let Some(write) = early.or_else(|| writes_content.then(content)) {
        return Ok(write);
    }
    if spec.archived {
        let query = Query::new(Goal::Archive, [Entry::id_in(&live.arn)]);
        stop_at(deletion::wait(facts, Goal::Archive, facts.usage(query)?))?;
    }
    Ok(Write::state(purpose, live, spec.archived, noun))
}

fn metadata(facts: &Facts<'_>, live: &Live, due: &[Field], purpose: Purpose) -> Option<Write> {
    let (spec, mut after) = (&facts.object.spec, live.resource());
    let description = facts.description();
    // Connect may refuse to clear a description. So that travels alone, and a first description
    // waits for the content, as it could not be undone.
    let is_clearing = description.is_empty() && spec.parent.is_none();
    let describes = due.contains(&Field::Description)
        && !(live.description.is_empty() && due.contains(&Field::Content));
    let renames = due.contains(&Field::Name) && !(describes && is_clearing);
    let summary = match (renames, describes) {
        (true, true) => format!("rename it to \"{}\", with a new description", spec.name),
        (true, false) => format!("rename it to \"{}\"", spec.name),
        (false, true) if is_clearing => "clear the description".into(),
        (false, true) => "change the description".into(),
        (false, false) => return None,
    };
    if renames {
        after.name.clone_from(&spec.name);
    }
    if describes {
        after.description = description;
    }
    Some(Write::new(purpose, Change::Metadata, after, summary))
}

pub fn tags(live: &Live, due: &[Field], purpose: &Purpose) -> Option<Write> {
    let tags = due.iter().filter_map(|field| match field {
        Field::Tag(key, value) => Some((key.clone(), value.clone())),
        _ => None,
    });
    let (set, unset): (Vec<_>, Vec<_>) = tags.partition(|(_, value)| value.is_some());
    // Removing first makes room, should the resource have all the tags that it may.
    let mut steps = [(Change::Untag, "remove", unset), (Change::Tag, "set", set)].into_iter();
    let (change, verb, tags) = steps.find(|(.., tags)| !tags.is_empty())?;
    let summary = format!("{verb} tags ({})", tags.iter().map(|it| &it.0).join(", "));
    let mut after = live.resource();
    for (key, value) in tags {
        after.tags.remove(&key);
        after.tags.extend(value.map(|value| (key, value)));
    }
    Some(Write::new(purpose.clone(), change, after, summary))
}

/// The next write towards a published stub, if the kind has stubs.
pub fn stub_over(
    facts: &Facts<'_>,
    live: &Live,
    purpose: Purpose,
    summary: &str,
    backups: Vec<Revision>,
) -> Option<Write> {
    let stub = facts.object.id.kind.descriptor().stub?(live.flow_type.as_deref());
    Some(match live.archived {
        true => Write::state(purpose, live, false, facts.noun()),
        false => Write::content(purpose, live.resource(), stub, false, summary).backing_up(backups),
    })
}

/// Whether an archived resource takes updates is not documented.
fn needs_restoring(field: &Field) -> bool {
    matches!(field, Field::Content | Field::Name | Field::Description)
}

/// Whether there is a draft with an edit that Git lacks.
fn has_foreign_draft(facts: &Facts<'_>, applied: &Applied, live: &Live) -> Result<bool, Need> {
    let draft = (live.edition(true)).filter(|draft| !gaps::is_ours(facts, applied, draft));
    let (Some(draft), Some(desired)) = (draft, facts.desired()) else {
        return Ok(draft.is_some());
    };
    let base = gaps::last_applied(facts, applied)?;
    Ok(!base.is_some_and(|base| drift::is_taken_in(&base, draft.content, &desired.content)))
}

/// If a change in Git would overwrite an edit made in Connect: what each side has changed.
fn clash(
    facts: &Facts<'_>,
    applied: &Applied,
    live: &Live,
    gaps: &[Gap],
) -> Result<Option<String>, Need> {
    let requested = gaps.iter().filter(|gap| gap.is_requested);
    let requested = requested.map(|gap| &gap.field).collect_vec();
    let is_in_the_way = |gap: &&Gap| match gap.field {
        _ if gap.is_requested => true,
        Field::State => live.archived && requested.iter().any(|it| needs_restoring(it)),
        // Without our tags it may be somebody else's by now.
        _ => gap.is_ownership() && !requested.is_empty(),
    };
    let edits = gaps.iter().filter(is_in_the_way);
    let edits = edits.flat_map(|gap| gap.drift.clone()).collect_vec();
    let writes_content = requested.contains(&&Field::Content);
    let in_connect = if !edits.is_empty() {
        drift::describe(&edits)
    } else if writes_content && has_foreign_draft(facts, applied, live)? {
        "it has an unpublished draft".into()
    } else {
        return Ok(None);
    };
    let content = match writes_content {
        true => match gaps::last_applied(facts, applied)?.zip(facts.desired()) {
            Some((base, desired)) => drift::places(&base, &desired.content),
            None => {
                return Ok(Some(format!(
                    "What was last applied is not on record, so either side may have changed. In \
                     Connect, {in_connect}."
                )));
            }
        },
        false => String::new(),
    };
    let label = |field: &&Field| match field {
        Field::Content => format!("the content ({content})"),
        Field::Name => "the name".into(),
        Field::Description => "the description".into(),
        Field::State => "the state".into(),
        Field::Tag(key, _) => format!("the tag {key}"),
    };
    let in_git = requested.iter().map(label).join(", ");
    Ok(Some(format!(
        "In Connect, {in_connect}. Git changes {in_git}."
    )))
}

/// `pull` does not take the edits of a child, such as a moved alias.
fn how_to_keep(object: &Object) -> &'static str {
    match object.spec.parent {
        Some(_) => "Make the same change in Git",
        None => "Take the edit into Git with `connectflow pull`",
    }
}

fn conflict(object: &Object, status: &Status, live: &Live, sides: &str) -> Verdict {
    let to_keep = how_to_keep(object);
    let draft = (live.draft.as_ref()).map_or("", |_| ", with `--draft` for a draft");
    Reason::Conflict.because(format!(
        "Applying this would overwrite an edit made in Connect, so nothing is written. {sides} \
         {to_keep}{draft}, or overwrite it with {}",
        consent::offer(object, status, Some(live))
    ))
}
